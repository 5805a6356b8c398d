#include "program/record/stores.hpp"

#include <algorithm>
#include <boost/container/flat_set.hpp>

#include "sass/analysis/control_flow.hpp"
#include "sass/isa/effects.hpp"

namespace smsp::record {
namespace {

constexpr int kSlotBytes = 8;
constexpr int kRegisterBytes = 4;

/// The slots that a value may have been computed from.
using Origins = boost::container::flat_set<Slot>;
using RegisterOrigins = std::map<Register, Origins>;

bool absorb(Origins& into, const Origins& more) {
  const std::size_t before = into.size();
  into.insert(boost::container::ordered_unique_range, more.begin(), more.end());
  return into.size() != before;
}

bool holds_numbers(Register reg) { return reg.file == RegisterFile::general || reg.file == RegisterFile::uniform; }

Register nth(Register first, int index) { return {first.file, static_cast<std::uint8_t>(first.index + index)}; }

bool is_store(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  return opcode.starts_with("ST") || opcode.starts_with("ATOM") || opcode.starts_with("RED");
}

/// A bulk copy names its destination's memory first.
bool is_bulk_store(const Instruction& instruction) {
  const bool is_bulk = instruction.opcode == "UBLKCP" || instruction.opcode == "UBLKRED";
  return is_bulk && !instruction.modifiers.empty() && instruction.modifiers.front() == "G";
}

/// Its address is inside a tensor map.
bool is_tensor_store(const Instruction& instruction) {
  return instruction.opcode == "UTMASTG" || instruction.opcode == "UTMAREDG";
}

class StoreTracer {
 public:
  StoreTracer(const Program& program, int parameter_base)
      : program_(program), parameter_base_(parameter_base), successors_(successors_of(program)) {
    for (const Instruction& instruction : program.instructions) effects_.push_back(effects_of(instruction));
  }

  Stores trace() {
    // Origins only grow, so passes over the code come to an end. The last one has seen every path.
    do {
      changed_ = false;
      stores_.addresses.clear();
      RegisterOrigins registers;
      for (int index = 0; index < std::ssize(program_.instructions); ++index) visit(index, registers);
    } while (changed_);
    stores_.traced = true;
    return stores_;
  }

  std::map<int, Origins> address_origins;  ///< by instruction

 private:
  void visit(int index, RegisterOrigins& registers) {
    if (const auto arriving = jumped_to_.find(index); arriving != jumped_to_.end()) {
      for (const auto& [reg, origins] : arriving->second) absorb(registers[reg], origins);
    }
    address_origins[index] = origins_of_address(program_.instructions[index], registers);
    execute(program_.instructions[index], effects_[index], registers);
    for (const int next : successors_[index]) {
      if (next == index + 1) continue;
      for (const auto& [reg, origins] : registers) changed_ |= absorb(jumped_to_[next][reg], origins) && next <= index;
    }
    if (std::ranges::count(successors_[index], index + 1) == 0) registers.clear();
  }

  void execute(const Instruction& instruction, const Effects& effects, RegisterOrigins& registers) {
    const AddressSpace space = instruction.traits().space;
    const bool is_on_chip = space == AddressSpace::local || space == AddressSpace::shared;
    const bool is_global = space == AddressSpace::global || space == AddressSpace::generic;
    if (is_tensor_store(instruction)) stores_.addresses.emplace();
    if (is_bulk_store(instruction) || (is_global && is_store(instruction))) {
      const Origins address = origins_of_address(instruction, registers);
      stores_.addresses.emplace(address.begin(), address.end());
    }
    if (is_on_chip && is_store(instruction)) changed_ |= absorb(stored_[space], origins_of_sources(effects, registers));

    Origins result;
    if (is_on_chip) result = stored_[space];
    if (space == AddressSpace::none && !instruction.traits().is_mma()) result = origins_of_sources(effects, registers);
    // One loaded word is an index rather than a pointer, whatever the register held on the path that skips the load.
    const bool may_be_skipped = instruction.is_guarded() && !(is_global && access_bytes(instruction) < kSlotBytes);
    for (const RegisterUse& write : effects.writes) {
      if (!holds_numbers(write.first)) continue;
      for (int word = 0; word < write.count; ++word) {
        Origins origins = result;
        add_constants(instruction, space == AddressSpace::constant ? word : 0, origins);
        const Register reg = nth(write.first, word);
        if (may_be_skipped) absorb(origins, registers[reg]);
        registers.erase(reg);
        if (!origins.empty()) registers[reg] = std::move(origins);
      }
    }
  }

  void add_constants(const Instruction& instruction, int word, Origins& origins) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != OperandKind::constant) continue;
      const int offset =
          static_cast<int>(operand.value) + word * kRegisterBytes - (operand.bank == 0 ? parameter_base_ : 0);
      if (!operand.reg.is_fixed() || !operand.uniform.is_fixed()) {
        origins.emplace(operand.bank, kAnyOffset);
      } else if (offset >= 0) {
        origins.insert(*stores_.named.emplace(operand.bank, offset / kSlotBytes * kSlotBytes).first);
      }
    }
  }

  static void add_register(Register reg, const RegisterOrigins& registers, Origins& origins) {
    if (const auto found = registers.find(reg); found != registers.end()) absorb(origins, found->second);
  }

  static Origins origins_of_sources(const Effects& effects, const RegisterOrigins& registers) {
    Origins origins;
    for (const RegisterUse& read : effects.reads) {
      for (int word = 0; word < read.count; ++word) add_register(nth(read.first, word), registers, origins);
    }
    return origins;
  }

  /// Both words of an address come from the same pointer, so the first register of a pair is enough.
  static Origins origins_of_address(const Instruction& instruction, const RegisterOrigins& registers) {
    Origins origins;
    const auto address = std::ranges::find(instruction.operands, OperandKind::address, &Operand::kind);
    if (address == instruction.operands.end()) return origins;
    add_register(address->reg, registers, origins);
    add_register(address->uniform, registers, origins);
    return origins;
  }

  const Program& program_;
  int parameter_base_;
  Successors successors_;
  std::vector<Effects> effects_;
  std::map<int, RegisterOrigins> jumped_to_;
  std::map<AddressSpace, Origins> stored_;  ///< anywhere in local memory, and anywhere in shared memory
  bool changed_ = false;
  Stores stores_;
};

}  // namespace

Stores trace_stores(const Program& program, int parameter_base) {
  Stores stores = StoreTracer(program, parameter_base).trace();
  for (const auto& [bank, data] : program.constants) {
    for (const auto& [offset, name] : data.symbols) {
      if (stores.named.contains({bank, offset})) stores.variables[{bank, offset}] = name;
    }
  }
  return stores;
}

AddressOrigins trace_addresses(const Program& program, int parameter_base,
                               const std::set<std::uint32_t>& instructions) {
  if (instructions.empty()) return {};
  StoreTracer tracer(program, parameter_base);
  tracer.trace();
  AddressOrigins addresses;
  for (const std::uint32_t index : instructions) {
    const Origins& origins = tracer.address_origins.at(static_cast<int>(index));
    addresses.emplace(origins.begin(), origins.end());
  }
  return addresses;
}

}  // namespace smsp::record
