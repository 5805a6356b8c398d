// Values that only a launch which is computed has: clocks, the addresses of symbols, and constants by index.
#include <algorithm>
#include <cstring>

#include "exec/compute/warp.hpp"
#include "exec/launch/addresses.hpp"
#include "exec/values/words.hpp"

namespace smsp::exec::computing {
namespace {

/// A uniform register is the whole warp's.
void set(Warp& warp, Slot slot, Word value, LaneMask lanes) {
  warp.registers.write(slot, value, kAllLanes, slot < kFirstGeneral ? kAllLanes : lanes);
}

Operation decode_clock(OperationDecoder& d) {
  std::array<Slot, 2> results = d.result_pair();
  const std::string& name = d.take().name;
  const bool in_nanoseconds = name.starts_with("SR_GLOBALTIMER");
  if (!in_nanoseconds && !name.starts_with("SR_CLOCK")) return {};
  if (!d.instruction.opcode.starts_with("CS2") || d.has("32")) results[1] = kSink;
  return [=, shift = name.ends_with("HI") ? 32 : 0](Warp& warp, LaneMask lanes) {
    const std::uint64_t cycles = warp.read_clock();
    const std::uint64_t time = (in_nanoseconds ? cycles * 1000 / warp.launch().arch.clock_mhz : cycles) >> shift;
    set(warp, results[0], low_word(time), lanes);
    set(warp, results[1], high_word(time), lanes);
  };
}

Operation decode_sleep(OperationDecoder& d) {
  return [nanoseconds = d.integer()](Warp& warp, LaneMask lanes) {
    constexpr Word kLongest = 1'000'000;
    const std::uint64_t time = std::min(warp.registers.read(nanoseconds, first_lane(lanes)), kLongest);
    warp.sleep(time * warp.launch().arch.clock_mhz / 1000);
  };
}

Operation setting(std::array<Slot, 2> results, std::uint64_t value) {
  return [=](Warp& warp, LaneMask lanes) {
    set(warp, results[0], low_word(value), lanes);
    set(warp, results[1], high_word(value), lanes);
  };
}

/// Calls keep a stack of their own, so a return address is never looked at.
Operation decode_return_address(OperationDecoder& d) { return setting(d.result_pair(), 0); }

Operation decode_symbol(OperationDecoder& d) {
  std::array<Slot, 2> results = d.result_pair();
  const Operand& operand = d.take();
  if (operand.kind != OperandKind::name || !operand.name.starts_with('(')) return {};
  if (!d.has("64")) results[1] = kSink;
  if (operand.name.find("@srel") != std::string::npos) return setting(results, 0);
  const std::optional<std::uint64_t> address = d.launch.address_of(operand.name);
  return address ? setting(results, *address >> (has_modifier(operand, "HI") ? 32 : 0)) : refuse(d);
}

Operation decode_return_address_move(OperationDecoder& d) {
  if (!d.has("32")) return refuse(d);
  if (d.peek().kind == OperandKind::name) {
    const int half = d.take().name.ends_with("HI") ? 1 : 0;
    return [half, source = d.integer()](Warp& warp, LaneMask lanes) {
      for_each_lane(lanes, [&](int lane) { warp.return_address[half][lane] = warp.registers.read(source, lane); });
    };
  }
  const Slot result = d.result();
  return [result, half = d.take().name.ends_with("HI") ? 1 : 0](Warp& warp, LaneMask lanes) {
    warp.registers.write(result, warp.return_address[half], kAllLanes, lanes);
  };
}

/// .S asks for the block's own shared memory, and .D for any of its cluster's.
Operation decode_query_space(OperationDecoder& d) {
  const Flag flag = d.flag_result();
  if (!d.has("S") || d.result() != kSink) return {};
  return [flag, address = d.address(true)](Warp& warp, LaneMask lanes) {
    LaneMask own = 0;
    for_each_lane(lanes, [&](int lane) {
      const std::uint64_t at = address_in_lane(address, warp.registers, lane);
      if (region_of(at) == kSharedRegion && std::cmp_equal(rank_in(at), warp.block.rank)) own |= kLaneBit[lane];
    });
    warp.registers.write(flag, {own}, lanes);
  };
}

Operation decode_indexed_constant(OperationDecoder& d) {
  const Register result = d.take().reg;
  const Operand& constant = d.take();
  const Slot index = slot_of(constant.reg.is_fixed() ? constant.uniform : constant.reg);
  const int words = words_of(d);
  if (constant.kind != OperandKind::constant || index == kZero) return {};
  const auto bank = d.launch.banks.find(constant.bank);
  d.reads_unknown_constant = bank == d.launch.banks.end() || !d.bank.knows_any_of(constant.bank);
  if (d.reads_unknown_constant) return {};
  return [=, bytes = bank->second.data(), offset = static_cast<Word>(constant.value), mode = size_mode(d)](
             Warp& warp, LaneMask lanes) {
    const bool is_uniform = are_alike(warp.registers.lanes(index));
    const LaneWords indices = warp.registers.lanes(index);
    for (int word = 0; word < words; ++word) {
      const auto load = [&](Word at) {
        at = (at + offset + 4 * word) % kConstantBankBytes;
        Word value = 0;
        std::memcpy(&value, bytes + (at & ~3U), sizeof value);
        return extract(value, at, mode);
      };
      if (is_uniform) {
        set(warp, result_slot_of(result, word), load(indices[0]), lanes);
        continue;
      }
      LaneWords values;
      std::ranges::transform(indices, values.begin(), load);
      warp.registers.write(result_slot_of(result, word), values, kAllLanes, lanes);
    }
  };
}

}  // namespace

std::span<const OperationSemantics> special_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"S2R", decode_clock},
      {"S2UR", decode_clock},
      {"CS2R", decode_clock},
      {"CS2UR", decode_clock},
      {"NANOSLEEP", decode_sleep},
      {"LEPC", decode_return_address},
      {"ULEPC", decode_return_address},
      {"RPCMOV", decode_return_address_move},
      {"MOV", decode_symbol},
      {"UMOV", decode_symbol},
      {"QSPC", decode_query_space},
      {"LDC", decode_indexed_constant},
      {"ULDC", decode_indexed_constant},
      {"LDCU", decode_indexed_constant},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
