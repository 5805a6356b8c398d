#include "exec/compute/fault_text.hpp"

#include <fmt/core.h>

#include <boost/core/demangle.hpp>

#include "support/text.hpp"

namespace smsp::exec::computing {
namespace {

std::string_view outcome_of(Fault fault) {
  switch (fault) {
    case Fault::illegal_address: return "fails with cudaErrorIllegalAddress";
    case Fault::deadlock: return "never ends";
    case Fault::failed_assertion: return "fails with cudaErrorAssert";
    case Fault::stack_overflow: return "fails with cudaErrorHardwareStackError";
    case Fault::illegal_instruction: return "fails with cudaErrorIllegalInstruction";
    case Fault::misaligned_address: return "fails with cudaErrorMisalignedAddress";
    case Fault::invalid_address_space: return "fails with cudaErrorInvalidAddressSpace";
    case Fault::invalid_pc: return "fails with cudaErrorInvalidPc";
    default: return "fails with cudaErrorLaunchFailure";
  }
}

}  // namespace

std::string failure_of(const Program& program, Fault fault) {
  constexpr std::size_t kLongestName = 80;
  const std::string name = program.name.starts_with("_Z") ? boost::core::demangle(program.name.c_str()) : program.name;
  return fmt::format("{} {}", name.empty() ? "the kernel" : short_kernel_name(name, kLongestName), outcome_of(fault));
}

std::string location_in(const Program& program, std::size_t instruction) {
  const Instruction& at = program.instructions[std::min(instruction, program.instructions.size() - 1)];
  const std::string source = at.source.line > 0 ? fmt::format(", {}:{}", at.source.file, at.source.line) : "";
  return fmt::format("at {:#x}{}: {}", at.address, source, at.text);
}

}  // namespace smsp::exec::computing
