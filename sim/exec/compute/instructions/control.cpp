// Branches, calls and the reconvergence of lanes.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "exec/compute/instructions/driver_functions.hpp"
#include "exec/launch/side_effect.hpp"
#include "exec/values/lanewise.hpp"
#include "sass/isa/layout.hpp"

namespace smsp::exec::computing {
namespace {

constexpr std::size_t kDeepestCalls = 1 << 16;

SideEffect effect_of(OperationDecoder& d) { return decode_side_effect(d, d.index, d.launch.kernel.roles[d.index]); }

LaneMask holding(const Warp& warp, Condition condition, LaneMask lanes) {
  return lanes & warp.registers.test(condition).bits;
}

/// The lanes that any of `lanes` names in its mask.
LaneMask named_by_any(Warp& warp, const Source& mask, LaneMask lanes) {
  if (are_alike(warp.registers.lanes(mask.slot))) return warp.registers.read(mask, 0);
  LaneMask all = 0;
  for_each_lane(lanes, [&](int lane) { all |= warp.registers.read(mask, lane); });
  return all;
}

/// Of `lanes`, those whose `key` is the first one's. The others are set aside, and run the instruction again later.
template <typename Key>
LaneMask first_alike(Warp& warp, LaneMask lanes, Key key) {
  const auto wanted = key(first_lane(lanes));
  LaneMask others = 0;
  for_each_lane(lanes, [&](int lane) { others |= key(lane) != wanted ? kLaneBit[lane] : 0; });
  warp.lanes.suspend(others, warp.instruction());
  return lanes & ~others;
}

Operation branch_of(const SideEffect& effect) {
  const Condition condition = effect.condition;
  const std::uint32_t target = effect.target;
  if (effect.kind == SideEffect::Kind::branch) {
    return [=](Warp& warp, LaneMask lanes) {
      if (const LaneMask taken = holding(warp, condition, lanes); taken != 0) warp.branch(taken, target);
    };
  }
  return [=, kind = effect.kind, mask = effect.operand](Warp& warp, LaneMask lanes) {
    lanes = holding(warp, condition, lanes);
    if (lanes == 0) return;
    const bool diverged = (named_by_any(warp, mask, lanes) & warp.lanes.alive() & ~lanes) != 0;
    if (kind == SideEffect::Kind::branch_together || diverged == (kind == SideEffect::Kind::branch_if_diverged)) {
      warp.branch(warp.lanes.active(), target);
    }
  };
}

Operation decode_branch(OperationDecoder& d) { return branch_of(effect_of(d)); }

/// The register has come from a table of constants. With the immediate it gives the distance from the next instruction.
Operation decode_branch_by_table(OperationDecoder& d) {
  const SideEffect effect = effect_of(d);
  if (effect.cases.empty()) d.reads_unknown_constant = true;
  const auto base = static_cast<Word>(d.instruction.address + kInstructionBytes + d.instruction.operands.back().value);
  std::map<Word, std::uint32_t> targets;
  for (const std::uint32_t target : effect.cases)
    targets[d.launch.program.instructions[target].address - base] = target;
  return [effect, targets](Warp& warp, LaneMask lanes) {
    lanes = holding(warp, effect.condition, lanes);
    if (lanes == 0) return;
    const auto target_of = [&](int lane) {
      const auto target = targets.find(warp.registers.read(effect.operand, lane));
      if (target == targets.end()) warp.fail(Fault::invalid_pc, lane, "jumps to none of the cases of its table");
      return target->second;
    };
    lanes = first_alike(warp, lanes, target_of);
    warp.branch(lanes, target_of(first_lane(lanes)));
  };
}

void call(Warp& warp, LaneMask lanes, std::uint32_t target) {
  if (warp.lanes.call_depth() >= kDeepestCalls) {
    warp.fail(Fault::stack_overflow, first_lane(lanes), fmt::format("nests more than {} calls", kDeepestCalls));
  }
  warp.lanes.call(lanes, target);
}

void call_by_name(Warp& warp, LaneMask lanes, const std::string& name) {
  const std::map<std::string, int>& labels = warp.launch().program.labels;
  const auto entry = labels.find(name);
  entry != labels.end() ? call(warp, lanes, entry->second) : call_driver(warp, lanes, name);
}

/// A pointer holds an offset from `base`, or with no base a `function_address`.
void call_by_pointer(Warp& warp, LaneMask lanes, std::uint64_t pointer, std::optional<int> base) {
  const LoadedLaunch& launch = warp.launch();
  const std::vector<Instruction>& instructions = launch.program.instructions;
  if (base) {
    const std::uint64_t address = instructions[*base].address + pointer;
    const auto entry = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
    // The kernel itself lies at offset 0, and is no function to call.
    if (pointer != 0 && entry != instructions.end() && entry->address == address) {
      return call(warp, lanes, entry - instructions.begin());
    }
  } else if (const auto function = launch.functions.find(pointer); function != launch.functions.end()) {
    return call_by_name(warp, lanes, function->second);
  }
  warp.fail(Fault::invalid_pc, first_lane(lanes), "calls through a pointer that leads to no function");
}

Operation decode_call(OperationDecoder& d) {
  const SideEffect effect = effect_of(d);
  if (effect.kind == SideEffect::Kind::branch) return branch_of(effect);
  std::function<void(Warp&, LaneMask)> go;
  if (effect.kind == SideEffect::Kind::call) {
    go = [target = effect.target](Warp& warp, LaneMask lanes) { call(warp, lanes, target); };
  } else if (d.peek().kind != OperandKind::reg) {
    go = [name = d.peek().name](Warp& warp, LaneMask lanes) { call_driver(warp, lanes, name); };
  } else {
    // cuobjdump gives the kernel's start as an address, which the listing may not resolve.
    const std::optional<int> base = d.has("ABS") ? std::nullopt : std::optional(d.instruction.target().value_or(0));
    go = [pointer = d.integer_pair(), base](Warp& warp, LaneMask lanes) {
      const auto pointer_of = [&](int lane) {
        return join(warp.registers.read(pointer[0], lane), warp.registers.read(pointer[1], lane));
      };
      lanes = first_alike(warp, lanes, pointer_of);
      call_by_pointer(warp, lanes, pointer_of(first_lane(lanes)), base);
    };
  }
  return [go, condition = effect.condition](Warp& warp, LaneMask lanes) {
    if (const LaneMask taken = holding(warp, condition, lanes); taken != 0) go(warp, taken);
  };
}

Operation decode_return(OperationDecoder& d) {
  return [condition = d.condition()](Warp& warp, LaneMask lanes) {
    if (warp.lanes.ret(holding(warp, condition, lanes)) == Flow::exit) return warp.exit(0);
    warp.after_switch();
  };
}

Operation decode_exit(OperationDecoder& d) {
  return [condition = d.condition()](Warp& warp, LaneMask lanes) { warp.exit(holding(warp, condition, lanes)); };
}

Operation decode_trap(OperationDecoder& /*d*/) {
  return [](Warp& warp, LaneMask lanes) { warp.fail(Fault::trap, first_lane(lanes), "traps"); };
}

Operation decode_convergence_setup(OperationDecoder& d) {
  return [barrier = effect_of(d).barrier](Warp& warp, LaneMask lanes) {
    warp.registers.write(barrier, lanes, kAllLanes, kAllLanes);
  };
}

Operation decode_convergence_break(OperationDecoder& d) {
  const SideEffect effect = effect_of(d);
  return [barrier = effect.barrier, condition = effect.condition](Warp& warp, LaneMask lanes) {
    lanes = holding(warp, condition, lanes);
    warp.registers.write(barrier, warp.registers.word(barrier, 0) & ~lanes, kAllLanes, kAllLanes);
    warp.lanes.break_from(lanes, barrier);
  };
}

Operation decode_convergence_sync(OperationDecoder& d) {
  return [barrier = effect_of(d).barrier](Warp& warp, LaneMask lanes) {
    warp.lanes.converge(lanes, barrier, warp.registers.word(barrier, 0));
    warp.after_switch();
  };
}

/// Keeps the lanes that name the first one's mask, and returns that mask.
LaneMask take_one_mask(Warp& warp, const Source& mask, LaneMask lanes) {
  const auto mask_of = [&](int lane) { return warp.registers.read(mask, lane); };
  const LaneMask kept = first_alike(warp, lanes, mask_of);
  return mask_of(first_lane(kept)) | kept;
}

Operation decode_warp_sync(OperationDecoder& d) {
  const Source mask = effect_of(d).operand;
  if (d.has("COLLECTIVE")) {
    const std::vector<Instruction>& instructions = d.launch.program.instructions;
    const auto end = std::find_if(instructions.begin() + d.index, instructions.end(),
                                  [](const Instruction& each) { return each.opcode == "ENDCOLLECTIVE"; });
    if (end == instructions.end()) return refuse(d);
    return [mask, sequel = static_cast<std::uint32_t>(end + 1 - instructions.begin())](Warp& warp, LaneMask lanes) {
      warp.lanes.collect(take_one_mask(warp, mask, lanes), sequel);
      warp.after_switch();
    };
  }
  return [mask, is_exclusive = d.has("EXCLUSIVE")](Warp& warp, LaneMask lanes) {
    if (!is_exclusive && (named_by_any(warp, mask, lanes) & warp.lanes.alive() & ~lanes) == 0) return;
    const LaneMask members = take_one_mask(warp, mask, lanes);
    warp.lanes.converge(lanes & warp.lanes.active(), kAtWarpSync, members);
    warp.after_switch();
  };
}

Operation decode_yield(OperationDecoder& /*d*/) {
  return [](Warp& warp, LaneMask /*lanes*/) { warp.allow_overtaking(); };
}

}  // namespace

std::span<const OperationSemantics> control_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"BRA", decode_branch},
      {"JMP", decode_branch},
      {"BRX", decode_branch_by_table},
      {"BRXU", decode_branch_by_table},
      {"CALL", decode_call},
      {"RET", decode_return},
      {"ENDCOLLECTIVE", decode_return},
      {"EXIT", decode_exit},
      {"BPT", decode_trap},
      {"BSSY", decode_convergence_setup},
      {"BREAK", decode_convergence_break},
      {"BSYNC", decode_convergence_sync},
      {"WARPSYNC", decode_warp_sync},
      {"YIELD", decode_yield},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
