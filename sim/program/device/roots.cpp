#include "program/device/roots.hpp"

#include <algorithm>

#include "sass/isa/effects.hpp"

namespace smsp::device {
namespace {

/// The variable in "table" or in "(table + 0x8)".
std::string symbol_in(const std::string& expression) {
  const std::size_t begin = std::min(expression.find_first_not_of('('), expression.size());
  return expression.substr(begin, expression.find_first_of(" +)", begin) - begin);
}

}  // namespace

Origin Roots::origin_of(const Root& root) {
  const auto [entry, is_new] = indices_.try_emplace(root, reach_.roots.size());
  if (is_new) reach_.roots.push_back(root);
  return {entry->second};
}

/// The compiler reads the address of a function through a register that it has just set.
std::optional<int> Roots::offset_of(const Operand& constant, int instruction) const {
  if (!constant.uniform.is_fixed()) return std::nullopt;
  if (constant.reg.is_fixed()) return constant.value;
  if (constant.bank == 0 || constant.bank == kVariablesBank) return std::nullopt;
  const std::vector<Instruction>& code = kernel_.program.instructions;
  for (int index = instruction - 1; index >= 0 && !code[index].traits().jumps(); --index) {
    const Instruction& earlier = code[index];
    if (earlier.operands.empty() || earlier.operands.front().reg != constant.reg) continue;
    const bool is_move = earlier.opcode.ends_with("MOV") || earlier.has("MOV");
    if (!is_move || earlier.is_guarded() || earlier.operands.back().kind != OperandKind::integer) break;
    return constant.value + earlier.operands.back().value;
  }
  return std::nullopt;
}

void Roots::add_constant(int bank, std::optional<int> offset, Origins& origins) {
  const exec::DriverConstants& layout = kernel_.layout;
  const auto is_in = [&](exec::DriverConstants::Offset pointer) {
    return pointer && *offset >= *pointer && *offset < *pointer + kPointerBytes;
  };
  if (bank != 0 && bank != kVariablesBank) {
    const auto data = kernel_.program.constants.find(bank);
    if (data == kernel_.program.constants.end()) return;
    for (const auto& [at, name] : data->second.symbols) {
      if (offset && !is_in(at)) continue;
      reach_.variables[{bank, at}] = name;
      origins.insert(origin_of({.kind = Root::Kind::symbol, .symbol = name}));
    }
  } else if (!offset) {
    origins.insert(origin_of({Root::Kind::bank, bank}));
  } else if (bank != 0 || *offset >= layout.parameters) {
    origins.insert(origin_of({Root::Kind::word, bank, *offset - (bank == 0 ? layout.parameters : 0)}));
  } else if (is_in(layout.bank_address) || is_in(layout.parameters_address)) {
    origins.insert(origin_of({Root::Kind::parameters}));
  } else if (is_in(layout.shared_window) || is_in(layout.local_window) || is_in(layout.grid_workspace)) {
    origins.insert(origin_of({Root::Kind::on_chip}));
  }
}

Origins Roots::read_by(int instruction, int word) {
  const Instruction& reader = kernel_.program.instructions[instruction];
  Origins origins;
  for (int index = result_operands(reader); index < std::ssize(reader.operands); ++index) {
    const Operand& operand = reader.operands[index];
    if (operand.kind == OperandKind::constant) {
      const std::optional<int> offset = offset_of(operand, instruction);
      add_constant(operand.bank, offset ? std::optional(*offset + word * kWordBytes) : std::nullopt, origins);
    } else if (operand.name.starts_with("SR_SWIN") || operand.name.starts_with("SR_LWIN")) {
      origins.insert(origin_of({Root::Kind::on_chip}));
    } else if (!operand.name.empty() && !operand.name.starts_with("SR_") && operand.name != "SRZ") {
      origins.insert(origin_of({.kind = Root::Kind::symbol, .symbol = symbol_in(operand.name)}));
    }
  }
  return origins;
}

}  // namespace smsp::device
