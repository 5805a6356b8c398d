#include "timing/sm/mio/barriers/cluster.hpp"

namespace smsp::mio {

void ClusterLink::arrive(BlockName block, std::int64_t& arrived_in, Cycle now) {
  Barrier& barrier = barriers_[block];
  barrier.phase.arrive(arrived_in);
  release_if_complete(barrier, now);
}

bool ClusterLink::wait(BlockName block, std::int64_t arrived_in, Agenda& agenda, int warp, Cycle now) {
  Barrier& barrier = barriers_[block];
  if (barrier.phase.holds(arrived_in)) {
    barrier.waiting.emplace_back(&agenda, warp);
    return true;
  }
  if (barrier.released > now) agenda.add(barrier.released, Event::Kind::unheld, warp);
  return barrier.released > now;
}

void ClusterLink::end_warp(BlockName block, std::int64_t arrived_in, Cycle now) {
  Barrier& barrier = barriers_[block];
  barrier.phase.end_warp(arrived_in);
  release_if_complete(barrier, now);
  if (barrier.phase.running == 0) barriers_.erase(block);
}

void ClusterLink::release_if_complete(Barrier& barrier, Cycle now) const {
  if (!barrier.phase.advance()) return;
  barrier.released = now + times_.barrier;
  for (const auto& [agenda, warp] : barrier.waiting) agenda->add(barrier.released, Event::Kind::unheld, warp);
  barrier.waiting.clear();
}

}  // namespace smsp::mio
