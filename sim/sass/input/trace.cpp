#include "sass/input/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <utility>

#include "sass/input/code_reader.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/prose.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kTraceVersion = 1;
constexpr std::uint64_t kMostSubPartitions = 64;
constexpr std::array<std::string_view, 5> kLevelNames = {"shared", "l1", "l2", "device", "system"};
constexpr std::array<std::string_view, 10> kTraceDirectives = {
    "trace", "kernel", "warps", "subpartitions", "iterations", "repeat", "end", "memory", "sectors", "conflicts"};

/// A whole number, whose digits may be grouped with _ or '.
std::uint64_t parse_count(Scanner& scanner, std::uint64_t most) {
  const Scanner start = scanner;
  std::string digits(scanner.take_while([](char c) { return is_label_character(c) || c == '\'' || c == ','; }));
  std::erase_if(digits, [](char c) { return c == '_' || c == '\''; });
  const auto count = parse_unsigned(digits);
  if (!count || *count < 1 || *count > most) {
    start.fail(fmt::format("expected a whole number from 1 to {}, written as 1000 or 1_000", most));
  }
  return *count;
}

std::optional<MemoryLevel> parse_level(Scanner& scanner) {
  for (std::size_t i = 0; i < kLevelNames.size(); ++i) {
    if (scanner.accept_word(kLevelNames[i])) return static_cast<MemoryLevel>(i);
  }
  if (!scanner.accept_word("default")) scanner.fail("expected shared, l1, l2, device, system or default");
  return std::nullopt;
}

class TraceReader {
 public:
  TraceReader(const std::string& file, bool for_kepler, std::vector<std::string>& assumptions)
      : file_(file),
        for_kepler_(for_kepler),
        assumptions_(assumptions),
        code_(blank_program(std::filesystem::path(file).stem().string())) {}

  void read(const Line& line) {
    const Statement statement = split_statement(line, file_);
    if (statement.kind == Statement::Kind::fence) fenced_off_ = code_.size() > 0;
    // A directive that has lost its dot would pass for a remark.
    if (statement.kind == Statement::Kind::prose && begun_ && !fenced_off_) refuse_prose(statement.body);
    begun_ = begun_ || statement.kind == Statement::Kind::directive || statement.kind == Statement::Kind::instruction;
    const int before = code_.size();
    code_.read(statement, hint_);
    for (int added = before; added < code_.size(); ++added) count_instruction(statement.body);
    if (statement.kind == Statement::Kind::directive) read_directive(statement.body);
  }

  Workload finish() && {
    end_kernel();
    return std::move(workload_);
  }

 private:
  struct OpenRepeat {
    Scanner where;
    std::size_t index;         ///< in the script
    std::uint64_t iterations;  ///< with those of the repeats around it
  };

  [[nodiscard]] Program blank_program(std::string name) const { return {.name = std::move(name), .file = file_}; }

  void read_directive(Scanner scanner) {
    const Scanner start = scanner;
    const std::string name = lower_case(scanner.word());
    if (!read_setting(name, scanner) && !read_structure(name, scanner, start)) {
      std::vector<std::string> names = {".target"};
      for (const std::string_view known : kTraceDirectives) names.push_back(fmt::format(".{}", known));
      start.fail(fmt::format("unknown directive .{}{}", name, suggest_nearest("." + name, names)));
    }
    scanner.accept(";");
    if (!at_comment_or_end(scanner)) scanner.fail("expected the end of the directive");
  }

  bool read_setting(std::string_view name, Scanner& scanner) {
    if (name == "warps") {
      script_.warps = static_cast<int>(parse_count(scanner, limits::kTraceWarps));
    } else if (name == "subpartitions") {
      script_.sub_partitions = static_cast<int>(parse_count(scanner, kMostSubPartitions));
    } else if (name == "iterations") {
      iterations_directive_ = scanner;
      script_.iterations = parse_count(scanner, limits::kTraceSteps);
    } else if (name == "memory") {
      hint_.level = parse_level(scanner);
    } else if (name == "sectors") {
      hint_.sectors.reset();
      if (!scanner.accept_word("default")) hint_.sectors = static_cast<int>(parse_count(scanner, kWarpLanes));
    } else if (name == "conflicts") {
      hint_.conflict_ways = static_cast<int>(parse_count(scanner, kWarpLanes));
    } else {
      return false;
    }
    return true;
  }

  bool read_structure(std::string_view name, Scanner& scanner, const Scanner& start) {
    if (name == "trace") {
      const Scanner version = scanner;
      if (parse_unsigned(scanner.word()) != kTraceVersion) {
        version.fail(fmt::format("this smsp reads version {} of the trace format", kTraceVersion));
      }
    } else if (name == "target") {
      if (!workload_.empty() || code_.size() > 0) start.fail("the target must come before the first instruction");
      if (!is_word_character(scanner.peek())) scanner.fail("expected a GPU, such as sm_90 or h100");
      target_ = lower_case(scanner.word());
    } else if (name == "kernel") {
      begin_kernel(scanner);
    } else if (name == "repeat") {
      begin_repeat(scanner);
    } else if (name == "end") {
      end_repeat(start);
    } else {
      return false;
    }
    return true;
  }

  /// Settings above the first kernel hold for every kernel that does not change them.
  void begin_kernel(Scanner& scanner) {
    const Scanner start = scanner;
    while (!at_comment_or_end(scanner)) scanner.token();
    const std::string name(scanner.since(start));
    if (name.empty()) start.fail("expected the kernel's name");
    if (kernel_heading_ || code_.size() > 0 || !open_.empty()) {
      end_kernel();
      code_ = CodeReader(blank_program(name));
    } else {
      common_script_ = script_;
      common_hint_ = hint_;
    }
    if (workload_.size() == limits::kTraceKernels)
      start.fail(fmt::format("more than {} kernels", limits::kTraceKernels));
    name_ = name;
    kernel_heading_ = start;
    script_ = common_script_;
    hint_ = common_hint_;
    steps_ = 0;
  }

  void end_kernel() {
    if (!open_.empty()) open_.back().where.fail("this .repeat has no .end");
    if (code_.size() == 0 && kernel_heading_) kernel_heading_->fail("this kernel has no instructions");
    if (code_.size() == 0) throw InputError({file_}, "the trace has no instructions");
    if (iterations_directive_ && steps_ > limits::kTraceSteps / script_.iterations)
      refuse_length(*iterations_directive_);
    code_.builder().set_target(target_);
    if (for_kepler_ && target_.empty()) code_.builder().use_kepler_layout();
    Program program = std::move(code_).finish(assumptions_);
    if (!name_.empty()) program.name = name_;
    workload_.push_back({std::move(program), script_});
  }

  void begin_repeat(Scanner& scanner) {
    const Scanner start = scanner;
    if (open_.size() == limits::kRepeatDepth)
      start.fail(fmt::format("repeats nest at most {} deep", limits::kRepeatDepth));
    const std::uint64_t count = parse_count(scanner, limits::kTraceSteps);
    if (count > limits::kTraceSteps / iterations()) refuse_length(start);
    open_.push_back({start, script_.repeats.size(), iterations() * count});
    script_.repeats.push_back({.begin = code_.size(), .count = count});
  }

  void end_repeat(const Scanner& where) {
    if (open_.empty()) where.fail("this .end has no .repeat");
    Repeat& repeat = script_.repeats[open_.back().index];
    repeat.end = code_.size();
    if (repeat.begin == repeat.end) where.fail("this repeat has no instructions");
    open_.pop_back();
  }

  void count_instruction(const Scanner& where) {
    steps_ += iterations();
    if (steps_ > limits::kTraceSteps) refuse_length(where);
    if (++instructions_ > limits::kInstructions) {
      where.fail(fmt::format("more than the limit of {} instructions in one trace", limits::kInstructions));
    }
  }

  [[noreturn]] static void refuse_length(const Scanner& where) {
    where.fail(fmt::format("a warp would run more than the limit of {} instructions", limits::kTraceSteps));
  }

  [[nodiscard]] std::uint64_t iterations() const { return open_.empty() ? 1 : open_.back().iterations; }

  const std::string& file_;
  bool for_kepler_;
  std::vector<std::string>& assumptions_;
  Workload workload_;
  std::string target_;
  Script common_script_;
  MemoryHint common_hint_;
  std::size_t instructions_ = 0;
  bool begun_ = false;  ///< words may stand only above the trace, or below the fence that closes it
  bool fenced_off_ = false;

  // The kernel being read.
  CodeReader code_;
  std::string name_;
  Script script_;
  MemoryHint hint_;
  std::vector<OpenRepeat> open_;
  std::uint64_t steps_ = 0;  ///< instructions that a warp runs in one iteration
  std::optional<Scanner> kernel_heading_;
  std::optional<Scanner> iterations_directive_;
};

std::string memory_directives(const MemoryHint& from, const MemoryHint& to) {
  std::string text;
  if (to.level != from.level) {
    text += fmt::format(".memory {}\n", to.level ? kLevelNames[static_cast<std::size_t>(*to.level)] : "default");
  }
  if (to.sectors != from.sectors)
    text += fmt::format(".sectors {}\n", to.sectors ? std::to_string(*to.sectors) : "default");
  if (to.conflict_ways != from.conflict_ways) text += fmt::format(".conflicts {}\n", to.conflict_ways);
  return text;
}

/// A listing's function may have no name, or one that a trace would take for a comment.
std::string printable_name(const Program& program) {
  const Line line{.text = program.name};
  return at_comment_or_end(Scanner(line, program.file)) ? "kernel" : program.name;
}

std::string print_code(const Program& program, const std::vector<Repeat>& repeats) {
  std::multimap<int, std::string> labels;
  for (const auto& [label, index] : program.labels) labels.emplace(index, label);
  std::string text;
  MemoryHint hint;
  std::vector<int> ends;
  auto repeat = repeats.begin();
  for (int i = 0; i < std::ssize(program.instructions); ++i) {
    const Instruction& instruction = program.instructions[i];
    for (; repeat != repeats.end() && repeat->begin == i; ++repeat) {
      text += fmt::format(".repeat {}\n", repeat->count);
      ends.push_back(repeat->end);
    }
    text += memory_directives(std::exchange(hint, instruction.memory), instruction.memory);
    for (auto [label, end] = labels.equal_range(i); label != end; ++label) text += label->second + ":\n";
    text += fmt::format("  {:21} /*{:04x}*/ {} ;\n", instruction.control ? control_text(*instruction.control) : "",
                        instruction.address, instruction.text);
    for (; !ends.empty() && ends.back() == i + 1; ends.pop_back()) text += ".end\n";
  }
  return text;
}

}  // namespace

bool is_trace_directive(std::string_view name) {
  // A listing's directives are passed over, so one that is a trace's but for its last letter must not count as one.
  return std::any_of(kTraceDirectives.begin(), kTraceDirectives.end(), [&](std::string_view known) {
    return same_word(name, known) || same_word(name, known.substr(0, known.size() - 1));
  });
}

Workload read_trace(std::span<const Line> lines, const std::string& file, bool for_kepler,
                    std::vector<std::string>& assumptions) {
  TraceReader reader(file, for_kepler, assumptions);
  for (const Line& line : lines) reader.read(line);
  return std::move(reader).finish();
}

std::string print_trace(const Workload& workload) {
  std::string text = fmt::format(".trace {}\n", kTraceVersion);
  if (!workload.empty() && !workload.front().program.target.empty()) {
    text += fmt::format(".target {}\n", workload.front().program.target);
  }
  for (const Kernel& kernel : workload) {
    const auto* const given = std::get_if<Script>(&kernel.run);
    const Script script = given != nullptr ? *given : Script{};
    text += fmt::format("\n.kernel {}\n.warps {}\n.iterations {}\n", printable_name(kernel.program), script.warps,
                        script.iterations);
    if (script.sub_partitions) text += fmt::format(".subpartitions {}\n", *script.sub_partitions);
    text += print_code(kernel.program, script.repeats);
  }
  return text;
}

}  // namespace smsp
