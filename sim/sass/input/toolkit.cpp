#include "sass/input/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "sass/input/compile.hpp"
#include "sass/input/cubin_functions.hpp"
#include "sass/input/kernel_choice.hpp"
#include "sass/input/scanner.hpp"
#include "support/parallel.hpp"

namespace smsp {
namespace {

namespace fs = std::filesystem;

/// The cubins of an executable or a library, or those of them that are for one target.
class FatBinary {
 public:
  FatBinary(const std::string& path, const std::optional<std::string>& target, ScratchFolder& scratch)
      : path_(path), target_(target), scratch_(scratch) {
    std::string cubin_target;
    for_each_line_of(cuobjdump("-symbols"), [&](Scanner line) {
      if (line.accept("Fatbin elf code")) ++cubins_;
      if (line.accept("arch =")) cubin_target = line.word();
      if (cubins_ == 0 || !line.accept_word("STT_FUNC")) return;
      line.token();
      if (!line.accept_word("STO_ENTRY") || line.accept_word("U")) return;
      kernels_.push_back({std::string(trimmed(line.rest())), cubin_target});
      cubin_of_.push_back(cubins_ - 1);
    });
  }

  [[nodiscard]] bool holds_kernel(const ReadOptions& options) const {
    return std::ranges::any_of(kernels_, [&](const auto& kernel) { return name_match(kernel.name, options) > 0; });
  }

  /// Takes out the one cubin with the kernel.
  Compiled extract(const ReadOptions& options) {
    require_kernels();
    const std::size_t chosen = choose_function(kernels_, path_, options);
    const std::string name = names_of_cubins()[cubin_of_[chosen]];
    cuobjdump("-xelf=" + name);
    return {scratch_.folder() / fs::path(name).filename(), kernels_[chosen].name};
  }

  /// Takes out those with any kernel that the options match.
  std::vector<fs::path> extract_all(const ReadOptions& options) {
    require_kernels();
    const std::vector<std::string> names = names_of_cubins();
    std::set<fs::path> cubins;
    for (const std::size_t kernel : choose_each_function(kernels_, path_, options)) {
      cubins.insert(scratch_.folder() / fs::path(names[cubin_of_[kernel]]).filename());
    }
    cuobjdump("-xelf=all");
    return {cubins.begin(), cubins.end()};
  }

 private:
  void require_kernels() const {
    if (kernels_.empty()) {
      throw InputError({path_}, "holds no SASS; if it holds PTX, give what cuobjdump -xptx all extracts");
    }
  }

  std::vector<std::string> names_of_cubins() {
    std::vector<std::string> names;
    for_each_line_of(cuobjdump("-lelf"), [&](Scanner line) {
      if (!line.accept("ELF file")) return;
      line.until(":");
      names.emplace_back(trimmed(line.rest()));
    });
    if (names.size() != cubins_) {
      throw InputError({path_}, "cuobjdump lists its cubins in an unknown way; give the output of cuobjdump -sass");
    }
    return names;
  }

  fs::path cuobjdump(const std::string& option) {
    std::vector<std::string> command = {"cuobjdump", option, fs::absolute(path_)};
    if (target_) command.push_back("-arch=" + *target_);
    return scratch_.run(command);
  }

  template <typename Visit>
  void for_each_line_of(const fs::path& output, Visit visit) const {
    std::ifstream stream(output);
    LineReader reader(stream, path_);
    for (Line line; reader.next(line);) visit(Scanner(line, path_));
  }

  const std::string& path_;
  std::optional<std::string> target_;
  ScratchFolder& scratch_;
  std::size_t cubins_ = 0;
  std::vector<FunctionName> kernels_;
  std::vector<std::size_t> cubin_of_;  ///< as `kernels_`
};

/// cuobjdump unpacks every cubin that it looks at, so a large library is first searched for the wanted target alone.
Compiled extract_cubin(const std::string& path, const ReadOptions& options, ScratchFolder& scratch) {
  constexpr std::uintmax_t kLargeLibrary = 32 << 20;
  std::error_code ignored;
  if (options.kernel && fs::file_size(path, ignored) > kLargeLibrary) {
    try {
      FatBinary part(path, options.target.value_or("sm_90"), scratch);
      if (part.holds_kernel(options)) return part.extract(options);
    } catch (const ToolFailure&) {
      // This cuobjdump may not know that target. The search of all says what else is wrong.
    }
  }
  return FatBinary(path, std::nullopt, scratch).extract(options);
}

/// The symbols of the wanted kernel and of every device function that it might call. Names that kernel in `options`.
std::vector<std::size_t> symbols_to_disassemble(const fs::path& cubin, const std::string& path, ReadOptions& options) {
  const std::vector<CubinFunction> functions = functions_in_cubin(cubin);
  std::vector<FunctionName> names;
  names.reserve(functions.size());
  for (const CubinFunction& function : functions) names.push_back({function.name, "", function.is_kernel});
  if (names.empty()) return {};
  options.kernel = names[choose_function(names, path, options)].name;
  std::vector<std::size_t> symbols;
  for (const CubinFunction& function : functions) {
    if (!function.is_kernel || function.name == options.kernel) symbols.push_back(function.symbol);
  }
  return symbols;
}

Compiled cubin_of(const std::string& path, Form form, const ReadOptions& options, ScratchFolder& scratch) {
  if (form == Form::cuda) return compile_cuda(path, options, scratch);
  if (form == Form::ptx) return assemble_ptx(path, options, scratch);
  return is_cubin(path) ? Compiled{fs::absolute(path), options.kernel} : extract_cubin(path, options, scratch);
}

}  // namespace

Disassembly disassemble(const std::string& path, Form form, const ReadOptions& options, ScratchFolder& scratch) {
  constexpr std::size_t kMostSymbols = 10'000;  // that fit one word of a command line
  const Compiled compiled = cubin_of(path, form, options, scratch);
  Disassembly result{.options = {.kernel = compiled.kernel, .target = options.target},
                     .assumptions = compiled.assumptions};
  std::vector<std::string> command = {"nvdisasm", "-gi", "-hex", compiled.cubin};
  const std::vector<std::size_t> symbols = symbols_to_disassemble(compiled.cubin, path, result.options);
  if (!symbols.empty() && symbols.size() <= kMostSymbols)
    command.push_back(fmt::format("-fun={}", fmt::join(symbols, ",")));
  result.listing = scratch.run(command);
  return result;
}

std::vector<fs::path> disassemble_all(const std::string& path, Form form, const ReadOptions& options,
                                      ScratchFolder& scratch) {
  const bool is_fat = form == Form::binary && !is_cubin(path);
  const std::vector<fs::path> cubins = is_fat ? FatBinary(path, std::nullopt, scratch).extract_all(options)
                                              : std::vector{cubin_of(path, form, options, scratch).cubin};
  std::vector<fs::path> listings(cubins.size());
  for_each_index(cubins.size(), [&](std::size_t index) {
    ScratchFolder own(path);
    listings[index] = scratch.folder() / fmt::format("listing{}", index);
    fs::rename(own.run({"nvdisasm", "-hex", cubins[index]}), listings[index]);
  });
  return listings;
}

}  // namespace smsp
