// The barriers of a block, of a warpgroup and of a cluster.
#include "exec/compute/warp.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec::computing {
namespace {

Operation decode_block_barrier(OperationDecoder& d) {
  if (d.has("SCAN")) return refuse(d);
  const Source number = d.integer();
  const Source threads = d.at_end() || d.at_predicate() ? Source{} : d.integer();
  // Where both are registers they are one and the same, with the threads in its upper half.
  const int shift = number.slot != kZero && threads.slot != kZero ? 16 : 0;
  const Condition vote = d.condition();
  return [=, waits = !d.has("ARV"), counts = d.has("RED"), need_all = d.has("AND")](Warp& warp, LaneMask lanes) {
    const int lane = first_lane(lanes);
    const auto count = [](LaneMask some) { return static_cast<Word>(std::popcount(some)); };
    warp.arrive(
        {.barrier = static_cast<int>(warp.registers.read(number, lane) % Block::kNamedBarriers),
         .warps = static_cast<int>(((warp.registers.read(threads, lane) >> shift & 0xfff) + 31) / kWarpLanes),
         .waits = waits,
         .votes = counts ? Votes{count(lanes), count(lanes & warp.registers.test(vote).bits), need_all} : Votes{}});
  };
}

Operation decode_barrier_result(OperationDecoder& d) {
  if (!d.has("RESULT")) return refuse(d);
  const Slot count = d.result();
  return [count, flag = d.flag_result()](Warp& warp, LaneMask lanes) {
    const Votes votes = warp.votes();
    warp.registers.write(count, votes.ayes, kAllLanes, lanes);
    warp.registers.write(flag, {all_or_none(votes.need_all ? votes.ayes == votes.voters : votes.ayes > 0)}, lanes);
  };
}

/// Each warp computes its own part of a wgmma at once. But code takes the end of one warp's wait to mean that all four
/// have read their operands, so they meet here.
Operation decode_warpgroup(OperationDecoder& /*d*/) {
  return [](Warp& warp, LaneMask /*lanes*/) { warp.meet_warpgroup(); };
}

Operation decode_cluster_arrive(OperationDecoder& /*d*/) {
  return [](Warp& warp, LaneMask /*lanes*/) { warp.arrive_in_cluster(); };
}

Operation decode_cluster_wait(OperationDecoder& /*d*/) {
  return [](Warp& warp, LaneMask /*lanes*/) { warp.wait_for_cluster(); };
}

}  // namespace

std::span<const OperationSemantics> barrier_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"BAR", decode_block_barrier},
      {"B2R", decode_barrier_result},
      {"WARPGROUP", decode_warpgroup},
      {"UCGABAR_ARV", decode_cluster_arrive},
      {"UCGABAR_WAIT", decode_cluster_wait},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
