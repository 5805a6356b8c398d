#include "sass/input/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

#include "sass/input/functions.hpp"
#include "sass/input/kernel_choice.hpp"
#include "sass/input/listing.hpp"
#include "sass/input/ncu_report.hpp"
#include "sass/input/nsight.hpp"
#include "sass/input/program_builder.hpp"
#include "sass/input/prose.hpp"
#include "sass/input/toolkit.hpp"
#include "sass/input/trace.hpp"

namespace smsp {
namespace {

bool needs_toolkit(Form form) {
  return form == Form::cuda || form == Form::ptx || form == Form::binary || form == Form::ncu_report;
}

[[noreturn]] void refuse_as_text(const std::string& file, Form form) {
  if (form == Form::ncu_report) throw InputError({file}, "ncu reads a report only from a file; give that by name");
  const std::string_view what = form == Form::ptx ? "PTX" : form == Form::cuda ? "CUDA source" : "a binary";
  throw InputError(
      {file},
      fmt::format("this is {}, not SASS; save it to a file and give that by name, with the CUDA Toolkit on the PATH",
                  what));
}

bool is_for_kepler(const ReadOptions& options) { return is_kepler(options.target.value_or("")); }

Workload pick_from_trace(Workload kernels, const std::string& file, const ReadOptions& options) {
  if (!options.kernel) return kernels;
  std::vector<FunctionName> names;
  for (const Kernel& kernel : kernels) names.push_back({kernel.program.name});
  return {std::move(kernels[choose_function(names, file, options)])};
}

Input read_function(FunctionText text, const std::string& file, const ReadOptions& options) {
  if (needs_toolkit(text.form)) refuse_as_text(file, text.form);
  Input input{.form = std::string(name_of(text.form)), .is_trace = text.form == Form::trace};
  if (text.kernel) {
    input.kernels.push_back(std::move(*text.kernel));
  } else if (input.is_trace) {
    input.kernels =
        pick_from_trace(read_trace(text.lines, file, is_for_kepler(options), text.assumptions), file, options);
  } else {
    Program program = text.form == Form::nsight
                          ? read_nsight(text.lines, std::move(text.program), options, text.assumptions)
                          : read_listing(text, options);
    if (program.instructions.empty()) {
      throw InputError(
          {file}, "holds no SASS instructions; give a trace, a listing such as that of cuobjdump -sass, or a binary");
    }
    input.kernels.push_back({std::move(program), Script{}});
  }
  input.assumptions = std::move(text.assumptions);
  return input;
}

FunctionText find_in(std::istream& stream, const std::string& file, const ReadOptions& options) {
  if (const auto form = form_asked_for(options); form && needs_toolkit(*form)) return {*form};
  LineReader reader(stream, file);
  return find_function(reader, options);
}

Input read_through_toolkit(const std::string& path, Form form, const ReadOptions& options) {
  if (!options.may_compile && (form == Form::cuda || form == Form::ptx)) {
    throw InputError(
        {path},
        "is source code, and reading a capture starts no compiler; build it with nvcc -cubin, and name the cubin");
  }
  ScratchFolder scratch(path);
  const Disassembly disassembly = disassemble(path, form, options, scratch);
  std::ifstream stream(disassembly.listing);
  FunctionText text = find_in(stream, path, disassembly.options);
  if (text.program.name.empty())
    throw InputError({path}, "holds no kernel; name a template's instance, as in --kernel 'gemm<float, 128>'");
  Input input = read_function(std::move(text), path, disassembly.options);
  input.form = name_of(form);
  input.assumptions.insert(input.assumptions.begin(), disassembly.assumptions.begin(), disassembly.assumptions.end());
  // The listing was a temporary file, so its line numbers would mislead.
  for (Instruction& instruction : input.kernels.front().program.instructions) instruction.line = 0;
  return input;
}

Input read_any_file(const std::string& path, const ReadOptions& options) {
  if (path == "-") return read_function(find_in(std::cin, "<stdin>", options), "<stdin>", options);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError({path}, std::generic_category().message(errno));
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) throw InputError({path}, "is a folder; give a file");
  // A pipe can be read only once, so its form cannot be told from its first bytes, and no tool can be run on it.
  if (!std::filesystem::is_regular_file(path, error))
    return read_function(find_in(stream, path, options), path, options);

  const auto form = options.form ? form_asked_for(options) : form_of_file(path);
  if (form == Form::ncu_report) return read_ncu_report(path, options);
  if (form && needs_toolkit(*form)) return read_through_toolkit(path, *form, options);
  // Only the first blocks of an Accel-Sim trace are read, however long it is.
  if (!path.ends_with(".traceg")) check_file_size(std::filesystem::file_size(path, error), path);
  FunctionText text = find_in(stream, path, options);
  if (needs_toolkit(text.form)) return read_through_toolkit(path, text.form, options);
  return read_function(std::move(text), path, options);
}

/// One side of a comparison may be source and the other not, so this is no error.
Input noting_unused_options(Input input, const ReadOptions& options) {
  if (!options.nvcc_options.empty() && input.form != name_of(Form::cuda)) {
    input.assumptions.emplace_back("-I, -D and --nvcc change nothing here, since the input is not CUDA source.");
  }
  return input;
}

/// The opcode, with the modifiers that the GPU lacks it for: a shape, or a type.
std::string lacking_part(const Instruction& instruction, const Arch& arch) {
  if (const auto* const pattern = arch.pattern_of(instruction)) return pattern->first;
  std::string name = instruction.opcode;
  if (!arch.patterns.contains(name)) return name;
  for (const std::string& modifier : instruction.modifiers) {
    name += '.' + modifier;
    if (is_digit(modifier.front())) break;
  }
  return name;
}

}  // namespace

Input read_file(const std::string& path, const ReadOptions& options) {
  return noting_unused_options(read_any_file(path, options), options);
}

Input read_text(std::string_view text, const std::string& file, const ReadOptions& options) {
  std::istringstream stream{std::string(text)};
  return noting_unused_options(read_function(find_in(stream, file, options), file, options), options);
}

bool has_measured_accesses(const Program& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& at) {
    return at.profile && (at.memory.sectors || at.profile->shared_wavefronts > 0U);
  });
}

void check_opcodes(const Program& program, const Arch& arch) {
  for (const Instruction& instruction : program.instructions) {
    if (arch.class_of(instruction) != nullptr) continue;
    const int target = target_number(program.target);
    const bool foreign = target > 0 && std::ranges::count(arch.targets, target, target_number) == 0;
    std::string cause = is_known_opcode(instruction.opcode)
                            ? fmt::format("{} has no {}", arch.name, lacking_part(instruction, arch))
                            : fmt::format("unknown opcode {} on {}", instruction.opcode, arch.name);
    if (foreign) {
      cause += fmt::format("; this code was compiled for {}", program.target);
    } else if (!is_known_opcode(instruction.opcode)) {
      cause += suggest_nearest(instruction.opcode, arch.opcodes());
    }
    throw InputError(program.location_of(instruction), cause, instruction.written);
  }
}

}  // namespace smsp
