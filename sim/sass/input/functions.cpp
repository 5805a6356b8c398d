#include "sass/input/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>
#include <tuple>

#include "sass/input/accel_sim.hpp"
#include "sass/input/attributes.hpp"
#include "sass/input/code_digest.hpp"
#include "sass/input/kernel_choice.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/nsight.hpp"
#include "sass/input/prose.hpp"
#include "sass/input/statement.hpp"
#include "sass/input/target.hpp"
#include "sass/input/trace.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

/// Recognises PTX by its directives or by a register such as %r1, and CUDA source by its keywords.
std::optional<Form> source_form_of(const Line& line, const Statement& statement) {
  Scanner body = statement.body;
  if (statement.kind == Statement::Kind::directive) {
    return is_one_of(body.word(), {"version", "visible", "entry", "reg"}) ? std::optional(Form::ptx) : std::nullopt;
  }
  if (statement.kind != Statement::Kind::prose) return std::nullopt;
  const auto holds = [&](std::string_view part) { return line.text.find(part) != std::string::npos; };
  if (holds(";") && (holds("%r") || holds("%f"))) return Form::ptx;
  return holds("__global__") ? std::optional(Form::cuda) : std::nullopt;
}

/// Tracks the name that matches --kernel best so far. A tie is an error, so only the first such function's text is
/// kept.
class BestName {
 public:
  bool offer(const std::string& name, const ReadOptions& options) {
    const int match = name_match(name, options);
    if (match > match_) {
      match_ = match;
      name_ = name;
    }
    return name == name_;
  }

 private:
  std::string name_;
  int match_ = 0;
};

class FunctionFinder {
 public:
  /// With `chosen`, it keeps the functions with those indices in place of the one that the options name. If those are
  /// none, it takes a digest of every function.
  FunctionFinder(const std::string& file, const ReadOptions& options, const std::set<std::size_t>* chosen = nullptr)
      : file_(file), options_(options), chosen_(chosen), form_(form_asked_for(options)) {
    begin_function("");
  }

  void read(const Line& line) {
    Scanner scanner(line, file_);
    if (scanner.at_end()) return;
    // Most lines of a large listing start with an address or an encoding, and need no closer look.
    const bool plain = has_tool_headings_ && in_code_ && scanner.sees("/*");
    if (form_ != Form::trace && !plain && read_heading(line, scanner)) return;
    if (chosen_ != nullptr) {
      if (in_code_ && chosen_->empty()) digests_.back().add(line.text);
      if (in_code_ && chosen_->contains(names_.size() - 1)) keep(line);
    } else if (in_code_ && keeping_) {
      keep(line);
    } else if (in_code_ && may_be_called_) {
      keep_for_callers(line);
    }
  }

  FunctionText finish() && {
    if (!form_ && source_form_ && !has_code_ && names_.size() == 1) return {*source_form_};
    const std::size_t chosen = choose();
    FunctionText text = take_text(chosen);
    for (std::size_t other = 0; other < names_.size(); ++other) {
      if (other == chosen || names_[other].is_kernel || names_[other].target != text.program.target) continue;
      if (!texts_[other].empty()) text.device_functions.emplace(names_[other].name, std::move(texts_[other]));
    }
    const auto copies = std::count_if(names_.begin(), names_.end(), [&](const FunctionName& other) {
      return other.name == text.program.name && other.target == text.program.target;
    });
    if (copies > 1)
      text.assumptions.push_back(fmt::format("The file holds this kernel {} times; the first was read.", copies));
    return text;
  }

  FunctionText take_text(std::size_t index) {
    FunctionText text{form_.value_or(Form::listing),
                      {.name = names_.at(index).name, .file = file_, .target = names_[index].target},
                      std::move(texts_[index])};
    attributes_.fill_in(text.program);
    return text;
  }

  std::vector<FunctionDigest> digests() {
    std::vector<FunctionDigest> all;
    for (std::size_t index = 0; index < names_.size() && form_ != Form::trace; ++index) {
      const Program program = take_text(index).program;
      const std::tuple whole(digests_[index].value(), program.registers.value_or(0), program.shared_bytes.value_or(0),
                             program.max_threads.value_or(0));
      all.push_back({names_[index], boost::hash_value(whole)});
    }
    return all;
  }

  [[nodiscard]] bool has_found_nothing() const { return !form_ && !has_code_; }
  [[nodiscard]] bool is_ptx() const { return !form_ && source_form_ == Form::ptx && !has_code_; }

 private:
  /// Returns the index of the function to read. Code with no name is taken whatever --kernel says.
  [[nodiscard]] std::size_t choose() const {
    if (form_ == Form::trace) return names_.size() - 1;
    const bool nameless = names_.back().name.empty();
    return choose_function(names_, file_, nameless ? ReadOptions{.target = options_.target} : options_);
  }

  /// True for a line that is no part of a function's text.
  bool read_heading(const Line& line, Scanner scanner) {
    if (form_ != Form::listing && read_nsight_heading(line)) return true;
    if (form_ == Form::nsight) return false;
    scanner.accept(">");
    if (read_target(scanner) || read_function_heading(scanner)) return true;
    if (scanner.sees("Fatbin ") || scanner.sees("Resource usage:")) {
      has_tool_headings_ = true;
      in_code_ = false;
    }
    if (scanner.accept_word(".section")) read_section_heading(scanner);
    if (in_code_ && scanner.sees(".other") && upper_case(scanner.rest()).find("STO_CUDA_ENTRY") != std::string::npos)
      mark_kernel();
    if (!in_code_) attributes_.read(line, file_, target_);
    if (has_tool_headings_) return false;
    const Statement statement = split_statement(line, file_);
    if (!source_form_) source_form_ = source_form_of(line, statement);
    if (Scanner body = statement.body;
        statement.kind == Statement::Kind::directive && !form_ && is_trace_directive(body.word())) {
      form_ = Form::trace;
      keeping_ = true;
    }
    follow_bare_code(line, statement);
    return false;
  }

  bool read_nsight_heading(const Line& line) {
    const auto name = nsight_kernel_name(line);
    if (name) begin_listed_function(*name);
    if (name || (!form_ && is_nsight_header(line))) form_ = Form::nsight;
    return name.has_value();
  }

  bool read_target(const Scanner& scanner) {
    const auto target = target_on_line(scanner);
    if (!target) return false;
    // A header's flags repeat what cuobjdump has said, but may leave out the a of sm_90a.
    if (!target_.starts_with(*target) || !scanner.sees(".headerflags")) target_ = *target;
    if (names_.back().name.empty() || names_.back().target.empty()) names_.back().target = target_;
    return !scanner.sees(".target");  // a trace reads that too
  }

  /// Reads a function's heading as cuobjdump, Triton, cuda-gdb or ncu's plain-text source page writes it.
  bool read_function_heading(Scanner scanner) {
    Scanner debugger = scanner;
    Scanner profiler = scanner;
    if (debugger.accept("Dump of assembler code for function")) {
      begin_listed_function(debugger.rest().substr(0, debugger.rest().rfind(':')));
    } else if (profiler.accept("Kernel Name") && profiler.is_set_apart() && !profiler.at_end()) {
      begin_listed_function(trimmed(profiler.rest()));
    } else if (scanner.accept_word("Function") && scanner.accept(":") && !scanner.at_end()) {
      begin_listed_function(trimmed(scanner.rest()));
    } else {
      return false;
    }
    return true;
  }

  /// Reads the .section directive with which nvdisasm and CuAssembler start a function.
  void read_section_heading(Scanner scanner) {
    has_tool_headings_ = true;
    in_code_ = false;
    if (!scanner.accept(".text.")) return;
    begin_listed_function(section_name(scanner));
    may_be_called_ = true;
  }

  void mark_kernel() {
    names_.back().is_kernel = true;
    keeping_ |= best_kernel_.offer(names_.back().name, options_);
    may_be_called_ = false;
    if (!keeping_ && chosen_ == nullptr) texts_.back().clear();
  }

  void begin_listed_function(std::string_view name) {
    // What looked like a label above the first heading was a title.
    if (!has_function_heading_ && names_.size() == 1) {
      names_.back().name.clear();
      best_ = {};
    }
    form_ = Form::listing;
    has_tool_headings_ = has_function_heading_ = true;
    begin_function(name);
  }

  /// With no headings, as in Compiler Explorer, a function starts at a label that no code runs into.
  void follow_bare_code(const Line& line, const Statement& statement) {
    const std::string_view text = trimmed(line.text);
    const bool signature =
        text.ends_with("):") && text.find(';') == std::string_view::npos && !at_comment_or_end(statement.body);
    const std::string_view label = signature ? text.substr(0, text.size() - 1) : statement.label;
    const bool local = label.empty() || label[0] == '.' || label[0] == '$' || same_word(label.substr(0, 3), "LBB");
    const bool plainly_function = signature || label.starts_with("_Z");
    if (!local && (!has_code_ || padded_ || (exited_ && plainly_function))) {
      if (has_code_) {
        begin_function(label);
        may_be_called_ = true;
      } else {
        rename_function(label);
      }
    }
    if (statement.kind != Statement::Kind::instruction) {
      if (!label.empty()) last_label_ = label;
      return;
    }
    const Scanner& body = statement.body;
    const bool to_itself = !last_label_.empty() && body.rest().find(last_label_ + ")") != std::string_view::npos;
    padded_ = padded_ || (body.sees("BRA") && to_itself);
    exited_ = body.sees("EXIT") || body.sees("RET") || (exited_ && (body.sees("BRA") || body.sees("NOP")));
    has_code_ = true;
    last_label_.clear();
  }

  void begin_function(std::string_view name) {
    const bool only_preamble = !names_.empty() && names_.back().name.empty();
    if (only_preamble) {
      names_.clear();
      texts_.clear();
      digests_.clear();
    }
    name_bytes_ += name.size();
    if (names_.size() == limits::kFunctions || name_bytes_ > limits::kFunctionBytes) {
      throw InputError({file_}, fmt::format("more than the limit of {} functions, or of {} MiB of names",
                                            limits::kFunctions, limits::kFunctionBytes >> 20));
    }
    names_.push_back({std::string(name), target_});
    texts_.emplace_back();
    digests_.emplace_back();
    if (chosen_ != nullptr) kept_bytes_ = kept_lines_ = 0;
    in_code_ = true;
    has_code_ = padded_ = exited_ = may_be_called_ = false;
    keeping_ = name.empty() || best_.offer(names_.back().name, options_);
  }

  /// Until code comes, a label may as well be a title, and the function goes on being kept.
  void rename_function(std::string_view name) {
    names_.back().name = name;
    if (names_.size() == 1) best_ = {};
    keeping_ = best_.offer(names_.back().name, options_) || names_.size() == 1;
  }

  /// A function that no longer fits is dropped whole, and a call to it is then reported as leading outside.
  void keep_for_callers(const Line& line) {
    callee_bytes_ += line.text.size() + sizeof(Line);
    may_be_called_ = callee_bytes_ <= limits::kFunctionBytes;
    may_be_called_ ? texts_.back().push_back(line) : texts_.back().clear();
  }

  void keep(const Line& line) {
    kept_bytes_ += line.text.size();
    if (++kept_lines_ > limits::kFunctionLines || kept_bytes_ > limits::kFunctionBytes) {
      throw InputError({file_, line.number}, fmt::format("one kernel's text is past the limit of {} lines or {} MiB",
                                                         limits::kFunctionLines, limits::kFunctionBytes >> 20));
    }
    texts_.back().push_back(line);
  }

  const std::string& file_;
  const ReadOptions& options_;
  const std::set<std::size_t>* chosen_;
  std::optional<Form> form_;
  std::optional<Form> source_form_;    ///< what the text is if it turns out to hold no SASS
  bool has_tool_headings_ = false;     ///< they alone then say where functions start
  bool has_function_heading_ = false;  ///< a tool's heading has named a function
  AttributeReader attributes_;
  std::string target_;
  std::vector<FunctionName> names_;
  std::vector<std::vector<Line>> texts_;  ///< as `names_`; empty for a function that is neither wanted nor a callee
  std::vector<CodeDigest> digests_;       ///< as `names_`
  BestName best_;
  BestName best_kernel_;
  std::size_t callee_bytes_ = 0;
  std::size_t name_bytes_ = 0;
  std::size_t kept_lines_ = 0;
  std::size_t kept_bytes_ = 0;

  // The function being read.
  bool in_code_ = true;
  bool keeping_ = true;
  bool may_be_called_ = false;  ///< by name, which cuobjdump's calls do not give
  bool has_code_ = false;
  bool exited_ = false;
  bool padded_ = false;  ///< past the branch to itself that ends every compiled function
  std::string last_label_;
};

}  // namespace

FunctionText find_function(LineReader& reader, const ReadOptions& options) {
  FunctionFinder finder(reader.file(), options);
  const bool must_be_accel_sim = form_asked_for(options) == Form::accel_sim;
  for (Line line; !finder.is_ptx() && reader.next(line);) {
    if (must_be_accel_sim || finder.has_found_nothing()) {
      if (const auto name = accel_sim_kernel_name(line, reader.file())) {
        choose_function(std::array{FunctionName{*name}}, reader.file(), options);
        FunctionText text{Form::accel_sim};
        text.kernel = read_accel_sim(reader, *name, text.assumptions);
        return text;
      }
    }
    if (!must_be_accel_sim) finder.read(line);
  }
  if (must_be_accel_sim) throw InputError({reader.file()}, "an Accel-Sim trace starts with '-kernel name = ...'");
  return std::move(finder).finish();
}

std::vector<FunctionDigest> digest_functions(LineReader& reader) {
  const ReadOptions options;
  const std::set<std::size_t> none;
  FunctionFinder finder(reader.file(), options, &none);
  for (Line line; reader.next(line);) finder.read(line);
  return finder.digests();
}

std::map<std::size_t, FunctionText> find_functions(LineReader& reader, const std::set<std::size_t>& indices) {
  const ReadOptions options;
  FunctionFinder finder(reader.file(), options, &indices);
  for (Line line; reader.next(line);) finder.read(line);
  std::map<std::size_t, FunctionText> texts;
  for (const std::size_t index : indices) texts.emplace(index, finder.take_text(index));
  return texts;
}

}  // namespace smsp
