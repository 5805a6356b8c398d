#include "sass/isa/legality.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "sass/isa/effects.hpp"

namespace smsp {
namespace {

constexpr int kBlockBarriers = 16;

std::string mnemonic_of(const Instruction& instruction) {
  if (instruction.modifiers.empty()) return instruction.opcode;
  return fmt::format("{}.{}", instruction.opcode, fmt::join(instruction.modifiers, "."));
}

/// The widths of a texture's and a surface's operands are estimates, so they are not held against it.
std::optional<std::string> misaligned_register(const Instruction& instruction) {
  const AddressSpace space = instruction.traits().space;
  if (space == AddressSpace::texture || space == AddressSpace::surface) return std::nullopt;
  const Effects effects = effects_of(instruction);
  for (const std::vector<RegisterUse>* uses : {&effects.writes, &effects.reads}) {
    for (const RegisterUse& use : *uses) {
      const int alignment = use.count > 2 && use.first.file == RegisterFile::general ? 4 : std::min(use.count, 2);
      if (use.first.index % alignment == 0) continue;
      return fmt::format("{} takes {} registers from {} on, so that must be a multiple of {}", mnemonic_of(instruction),
                         use.count, name_of(use.first), alignment);
    }
  }
  return std::nullopt;
}

/// Only an address with no register in it is known here.
std::optional<std::string> misaligned_address(const Instruction& instruction) {
  const OpcodeTraits& traits = instruction.traits();
  if (traits.space != AddressSpace::shared && traits.space != AddressSpace::local) return std::nullopt;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != OperandKind::address || !operand.reg.is_fixed() || !operand.uniform.is_fixed()) continue;
    const int bytes = access_bytes(instruction);
    if (operand.value % bytes == 0) continue;
    return fmt::format("{} needs an address that is a multiple of {}; {:#x} is not", mnemonic_of(instruction), bytes,
                       operand.value);
  }
  return std::nullopt;
}

std::optional<std::string> missing_barrier(const Instruction& instruction) {
  if (instruction.opcode != "BAR" || instruction.operands.empty()) return std::nullopt;
  const Operand& number = instruction.operands.front();
  if (number.kind != OperandKind::integer || (number.value >= 0 && number.value < kBlockBarriers)) return std::nullopt;
  return fmt::format("a block has the barriers 0 to {}, and no barrier {}", kBlockBarriers - 1, number.value);
}

}  // namespace

std::optional<std::string> why_illegal(const Instruction& instruction) {
  for (const auto check : {misaligned_register, misaligned_address, missing_barrier}) {
    if (auto cause = check(instruction)) return cause;
  }
  return std::nullopt;
}

std::string name_of(Register reg) {
  constexpr std::array<std::string_view, 5> kPrefixes = {"R", "UR", "P", "UP", "B"};
  return fmt::format("{}{}", kPrefixes.at(static_cast<std::size_t>(reg.file)), reg.index);
}

}  // namespace smsp
