#include "timing/sm/mio/barriers/barriers.hpp"

namespace smsp::mio {

Barriers::Barriers(const Arch& arch, Agenda& agenda)
    : times_(arch.memory.barrier),
      agenda_(agenda),
      blocks_(arch.capacity.blocks),
      waits_at_(agenda.warps.size(), kNowhere) {}

void Barriers::end_warp(int warp, Cycle now) {
  Block& block = blocks_[agenda_.warps[warp].block];
  --block.running;
  for (int number = 0; number < kNamedBarriers; ++number) release_if_complete(block, number, now);
}

void Barriers::arrive(int warp, const Step::Details& details, bool waits, Cycle now) {
  Block& block = blocks_[agenda_.warps[warp].block];
  const int number = static_cast<int>(details.barrier % kNamedBarriers);
  unit_free_ = std::max(unit_free_, now) + times_.interval;
  ++block.barriers[number].arrived;
  block.barriers[number].needed = static_cast<int>(details.count / kWarpLanes);
  if (waits) {
    waits_at_[warp] = number;
    block.waiting.push_back(warp);
  }
  release_if_complete(block, number, now);
}

void Barriers::release_if_complete(Block& block, int number, Cycle now) {
  Barrier& barrier = block.barriers[number];
  if (barrier.arrived < (barrier.needed == 0 ? block.running : barrier.needed)) return;
  if (barrier.arrived > 0) ++agenda_.barriers_passed[&block - blocks_.data()];
  barrier = {};
  std::erase_if(block.waiting, [&](int warp) {
    if (waits_at_[warp] != number) return false;
    waits_at_[warp] = kNowhere;
    agenda_.add(std::max(unit_free_, now) + times_.latency, Event::Kind::unheld, warp);
    return true;
  });
}

void Barriers::describe(Description& state) const {
  state.time(unit_free_);
  for (const int number : waits_at_) state.value(number);
  for (const Block& block : blocks_) {
    state.value(block.running);
    if (block.running == 0) continue;
    for (const Barrier& barrier : block.barriers) state.value(std::int64_t{barrier.needed} << 32 | barrier.arrived);
  }
}

}  // namespace smsp::mio
