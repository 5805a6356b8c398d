#include "timing/lowering/lowering_memory.hpp"

#include <algorithm>

#include "sass/isa/effects.hpp"
#include "sass/isa/operand_widths.hpp"
#include "sass/isa/tcgen05.hpp"

namespace smsp {
namespace {

int general_registers(const std::vector<RegisterUse>& uses) {
  int count = 0;
  for (const RegisterUse& use : uses) count += use.first.file == RegisterFile::general ? use.count : 0;
  return count;
}

int address_registers(const Instruction& instruction) {
  int count = 0;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != OperandKind::address || operand.reg.file != RegisterFile::general) continue;
    const bool wide = std::find(operand.modifiers.begin(), operand.modifiers.end(), "64") != operand.modifiers.end();
    if (!operand.reg.is_fixed()) count += wide ? 2 : 1;
  }
  return count;
}

/// A thread's indices lie beside shared memory, and are fetched the same way.
bool reads_thread_id(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& each) {
    return each.name.starts_with("SR_TID") || each.name == "SR_LANEID";
  });
}

void lower_tcgen05(const Instruction& instruction, MemoryOp& op) {
  if (op.role == Role::tcgen05_mma) op.tcgen05 = tcgen05_form_of(instruction);
  if (op.role != Role::tcgen05_copy) return;
  const TensorCopySource source = copy_source_of(instruction);
  op.copied_bytes = instruction.opcode == "UTCCP" ? source.rows * source.row_bytes : 0;
  op.tcgen05.on_pair = instruction.has("2CTA");
}

void lower_warpgroup(const Instruction& instruction, MemoryOp& op) {
  const std::vector<Operand>& operands = instruction.operands;
  if (op.role == Role::wgmma_wait && !operands.empty()) op.pending = std::clamp<int>(operands.back().value, 0, 255);
  if (op.role != Role::wgmma) return;
  op.columns = shape_of(instruction).n;
  op.closes_group = !operands.empty() && operands.back().name == "gsb0";
  op.data_registers = operands.size() > 1 && operands[1].kind == OperandKind::reg ? 4 : 0;
}

}  // namespace

MemoryOp lower_memory(const Instruction& instruction, Role role) {
  MemoryOp op{.role = role,
              .handled = goes_to_memory_side(role) || (role == Role::special && reads_thread_id(instruction))};
  if (!op.handled) return op;
  if (goes_to_tensor_cores(role)) {
    lower_warpgroup(instruction, op);
    lower_tcgen05(instruction, op);
    return op;
  }
  const Effects effects = effects_of(instruction);
  const int sources = general_registers(effects.reads);
  op.address_registers = std::min(address_registers(instruction), sources);
  op.data_registers = sources - op.address_registers;
  op.result_registers = general_registers(effects.writes);
  op.matrices = instruction.opcode == "LDSM";
  op.local = instruction.traits().space == AddressSpace::local;
  if (role == Role::global_store && !op.local) op.stored_bytes = access_bytes(instruction);
  // Volta and Turing print a scope for every access, but only a strong one is coherent.
  const bool strong = role == Role::fence || instruction.has("STRONG") || instruction.has("MMIO");
  op.bypasses_l1 = instruction.has("BYPASS") || (strong && (instruction.has("GPU") || instruction.has("SYS")));
  op.bypasses_l1 |= instruction.opcode == "UBLKCP";
  op.reduces = instruction.opcode == "UBLKRED" || instruction.opcode == "UTMAREDG";
  op.arrives_only = instruction.has("ARV");
  op.after_copies = instruction.opcode == "ARRIVES";
  return op;
}

/// A wavefront's registers are written together. Those of LDSM are not gathered first, and come at its pace.
void plan_write_back(const Instruction& instruction, const Arch& arch, MemoryOp& op) {
  const bool gives_way = arch.registers.load_wait > 0 && arch.registers.latches;
  if (!gives_way || op.result_registers == 0) return;
  const int pace = op.matrices ? arch.memory.load_store.matrix_interval : 1;
  for (const RegisterUse& use : effects_of(instruction).writes) {
    if (use.first.file != RegisterFile::general) continue;
    const int registers = std::min(use.count, ResultParts::kMost);
    for (int wavefronts = 1; wavefronts <= ResultParts::kMost; ++wavefronts) {
      for (int i = 0; i < registers; ++i) {
        const int part = i * std::min(wavefronts, registers) / registers;
        op.parts_by_wavefronts[wavefronts - 1].add(part * pace, arch.bank_of(use.first.index + i));
      }
    }
  }
}

}  // namespace smsp
