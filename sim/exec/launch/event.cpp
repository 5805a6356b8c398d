#include "exec/launch/event.hpp"

#include <algorithm>

#include "isa/effects.hpp"
#include "isa/operand_widths.hpp"
#include "model/op.hpp"
#include "support/words.hpp"

namespace smsp::exec {
namespace {

using Kind = Event::Kind;
using Sharing = AccessShape::Sharing;

void decode_branch(Decoder& d, Event& event) {
  event.condition = d.condition();
  if (d.has("DIV") || d.has("CONV")) {
    event.kind = d.has("DIV") ? Kind::branch_if_diverged : Kind::branch_if_converged;
    event.operand = d.peek().kind == OperandKind::reg ? d.integer() : Source::immediate(kAllLanes);
  } else {
    event.kind = d.has("U") && d.has("ANY") ? Kind::branch_together : Kind::branch;
  }
}

void decode_call(Decoder& d, std::uint32_t index, Event& event) {
  event.condition = d.condition();
  if (event.target == kNowhere || d.peek().kind != OperandKind::target) {
    event.kind = Kind::call_outside;
  } else {
    // ptxas leaves a long loop by a call that never returns, over the branch that would repeat it.
    event.kind = event.is_conditional() && event.target == index + 2 ? Kind::branch : Kind::call;
  }
}

void decode_region(Decoder& d, Event& event) {
  const std::string& opcode = d.instruction.opcode;
  event.kind = opcode == "BSSY" ? Kind::open_region : opcode == "BREAK" ? Kind::leave_region : Kind::close_region;
  event.condition = d.condition();
  event.barrier = d.result();
}

void decode_block_barrier(Decoder& d, Event& event) {
  event.kind = d.has("ARV") ? Kind::block_arrive : Kind::block_barrier;
  event.operand = d.integer();
  if (!d.at_end() && !d.at_predicate()) event.amount = d.integer();
}

bool decode_control(Decoder& d, std::uint32_t index, Event& event) {
  const std::string_view opcode = d.instruction.opcode;
  const Transfer transfer = d.instruction.traits().transfer;
  if (transfer == Transfer::branch) {
    decode_branch(d, event);
  } else if (transfer == Transfer::computed) {
    event.kind = Kind::branch_by_table;
    event.cases.assign(d.instruction.cases.begin(), d.instruction.cases.end());
    event.condition = d.condition();
    event.operand = d.integer();
  } else if (transfer == Transfer::call) {
    decode_call(d, index, event);
  } else if (transfer == Transfer::ret || transfer == Transfer::exit) {
    event.kind = transfer == Transfer::ret ? Kind::ret : Kind::exit;
    event.condition = d.condition();
  } else if (opcode == "BPT") {
    event.kind = d.has("TRAP") ? Kind::trap : Kind::plain;
  } else if (is_one_of(opcode, {"BSSY", "BREAK", "BSYNC"})) {
    decode_region(d, event);
  } else if (opcode == "WARPSYNC") {
    event.kind = (d.has("COLLECTIVE") || d.has("EXCLUSIVE")) && !d.has("ALL") ? Kind::collective : Kind::warp_sync;
    event.operand = d.has("ALL") ? Source::immediate(kAllLanes) : d.integer();
  } else if (opcode == "BAR") {
    decode_block_barrier(d, event);
  } else if (opcode == "UCGABAR_ARV" || opcode == "UCGABAR_WAIT") {
    event.kind = Kind::cluster_barrier;
    event.signal = opcode == "UCGABAR_ARV" ? Signal::cluster_arrive : Signal::cluster_wait;
  } else {
    return false;
  }
  return true;
}

/// In A1T0 and its like, A is the arrivals and T the bytes: none, one, or R for those in the register.
void decode_arrival(Decoder& d, Event& event) {
  const Source counted = d.integer();
  event.drops = d.has("OPTOUT");
  event.reaches_cluster = d.has("RED");
  const bool arrives_once = !d.has("ART0") && !d.has("A0TR") && !d.has("A0T1") && !d.has("A0TX");
  event.operand = d.has("ART0") ? counted : Source::immediate(arrives_once ? 1 : 0);
  if (!d.has("A1T0") && !d.has("ART0")) event.amount = counted;
  // A0T1 is undone by the cp.async that it announces, and A0TX pays bytes as a copy does.
  event.signal = d.has("A0T1") ? Signal::none : d.has("A0TX") ? Signal::pay : Signal::arrive;
}

void decode_mbarrier(Decoder& d, Event& event) {
  if (d.has("PHASECHK")) event.condition.flag = d.flag_result();
  event.shared = d.address(false);
  if (d.has("EXCH")) {
    event.signal = Signal::init;
    const SourcePair state = d.integer_pair();
    event.operand = state[0];
    event.amount = state[1];
  } else if (d.has("PHASECHK")) {
    event.signal = Signal::wait;
    event.operand = d.integer();
  } else if (d.has("ARRIVE")) {
    decode_arrival(d, event);
  } else if (d.has("LDGSTSBAR")) {  // even with no arrival of its own, it holds the phase until the copies are done
    event.signal = Signal::arrive;
    event.operand = Source::immediate(d.bit_if("ARVCNT", 1));
  }
}

Source uniform_after(const Address& run, int registers) {
  const Slot first = run.uniform[0].slot;
  return {first == kZero || first + registers >= kFirstGeneral ? kZero : static_cast<Slot>(first + registers)};
}

/// The first run of uniform registers holds the place in shared memory, then a load's mbarrier, then the coordinates.
void decode_tensor_copy(Decoder& d, Event& event) {
  const std::string& opcode = d.instruction.opcode;
  event.signal = opcode == "UTMALDG" ? Signal::copy_in : opcode == "UTMAPF" ? Signal::prefetch : Signal::copy_out;
  event.has_tensor_map = true;
  const Address run = d.address(false);
  event.address = d.address(true);
  if (!d.at_end() && d.peek().kind == OperandKind::reg) event.operand = d.integer();
  if (event.signal == Signal::copy_in) {
    event.destination = uniform_after(run, 0);
    event.shared.uniform[0] = uniform_after(run, 1);
  }
  const int first = event.signal == Signal::copy_in ? 2 : event.signal == Signal::copy_out ? 1 : 0;
  for (int axis = 0; axis < dimensions_of(d.instruction); ++axis)
    event.coordinates[axis] = uniform_after(run, first + axis);
}

/// The first two modifiers name the spaces, the destination's first. In shared memory its mbarrier follows it.
void decode_linear_copy(Decoder& d, Event& event) {
  const std::vector<std::string>& modifiers = d.instruction.modifiers;
  const auto is_shared = [&](std::size_t side) { return side < modifiers.size() && modifiers[side] == "S"; };
  event.address = d.address(true);
  if (d.instruction.opcode == "UBLKPF") {
    event.signal = Signal::prefetch;
  } else if (const Address source = d.address(true); is_shared(0)) {
    event.signal = is_shared(1) ? Signal::pay : Signal::copy_in;
    event.destination = event.address.uniform[0];
    event.shared.uniform[0] = event.address.uniform[1];
    event.address = is_shared(1) ? Address{} : source;
  } else {
    event.signal = Signal::copy_out;
  }
  event.operand = d.integer();
  event.amount = {.slot = event.operand.slot, .keep = 0xffff};
}

Sharing sharing_of(const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (is_one_of(opcode, {"LDSM", "STSM"})) return Sharing::matrices;
  if (opcode == "ATOMS" && instruction.has("CAST")) return Sharing::one_wins;
  if (opcode.starts_with("ATOM") || opcode.starts_with("RED")) {
    return instruction.has("POPC") ? Sharing::words : Sharing::none;
  }
  if (opcode == "LDGSTS") return Sharing::none;
  return opcode.starts_with("LD") ? Sharing::pairs : Sharing::words;
}

Kind access_kind(const Instruction& instruction, Role role) {
  if (role == Role::async_copy) return Kind::async_copy;
  if (is_shared_access(role)) return Kind::shared;
  switch (instruction.traits().space) {
    case AddressSpace::local: return Kind::local;
    case AddressSpace::generic: return Kind::generic;
    case AddressSpace::global: return Kind::global;
    default: return Kind::texture;
  }
}

void decode_access(Decoder& d, Role role, Event& event) {
  event.kind = access_kind(d.instruction, role);
  event.shape = {std::clamp(access_bytes(d.instruction), 1, 16), sharing_of(d.instruction)};
  if (event.kind == Kind::async_copy) event.shared = d.address(false);
  if (event.kind != Kind::texture) event.address = d.address(event.kind != Kind::shared && event.kind != Kind::local);
  if (event.kind == Kind::async_copy) event.condition = d.condition();
  if (d.instruction.opcode == "STAS" || d.instruction.opcode == "REDAS") {  // these pay the mbarrier that follows
    event.kind = Kind::mbarrier;
    event.signal = Signal::pay;
    event.reaches_cluster = true;
    event.shared.base[0].slot = static_cast<Slot>(std::min<int>(event.address.base[0].slot + 1, kSlots - 1));
    event.address = {};
    event.amount = Source::immediate(event.shape.bytes);
  } else if (d.instruction.opcode == "ATOMS" && d.has("ARRIVE")) {
    event.kind = Kind::mbarrier;
    event.signal = Signal::arrive;
    event.in_plain_words = true;
    event.shared = std::exchange(event.address, {});
    event.operand = Source::immediate(1);
  }
}

void decode_by_role(Decoder& d, Role role, Event& event) {
  switch (role) {
    case Role::sleep:
      event.kind = Kind::sleep;
      // With .SYNCS an mbarrier wakes the warp, so the wait that follows stands for the sleep.
      if (!d.has("SYNCS")) event.operand = d.integer();
      break;
    case Role::shuffle: event.kind = Kind::shuffle; break;
    case Role::constant_load:
      event.kind = Kind::constant;
      d.take();
      event.operand.slot = slot_of(d.take().reg);
      break;
    case Role::shared_load:
    case Role::shared_store:
    case Role::shared_atomic:
    case Role::global_load:
    case Role::global_store:
    case Role::global_atomic:
    case Role::async_copy: decode_access(d, role, event); break;
    case Role::mbarrier:
      event.kind = Kind::mbarrier;
      decode_mbarrier(d, event);
      break;
    case Role::bulk_copy:
      event.kind = Kind::bulk_copy;
      event.multicasts = d.has("MULTICAST");
      (d.instruction.opcode.starts_with("UTMA") ? decode_tensor_copy : decode_linear_copy)(d, event);
      break;
    default: event.kind = ends_step(role) ? Kind::plain : Kind::none;
  }
}

}  // namespace

Event decode_event(Decoder& decoder, std::uint32_t index, Role role) {
  Event event{.guard = guard_of(decoder.instruction)};
  if (const std::optional<int> target = decoder.instruction.target()) event.target = *target;
  if (!decode_control(decoder, index, event)) decode_by_role(decoder, role, event);
  return event;
}

}  // namespace smsp::exec
