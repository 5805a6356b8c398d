#include "timing/sm/mio/memory/l1_cache.hpp"

#include "timing/sm/base/scatter.hpp"
#include "timing/sm/mio/memory/outer.hpp"

namespace smsp::mio {

L1Cache::L1Cache(const Arch& arch, std::span<const Job> jobs) {
  int shared = 0;
  for (const Job& job : jobs) shared = std::max(shared, job.block.carveout);
  sets_.resize(std::max((arch.memory.l1.bytes - shared) / kLineBytes / int{kWays}, 1));
}

L1Cache::Line& L1Cache::find(std::uint64_t line) {
  // Neighbouring lines fill the sets evenly, and strides do not pile up in a few of them.
  Set& set = sets_[(line + scatter(line / sets_.size())) % sets_.size()];
  std::size_t way = 0;
  while (way < kWays && set.tags[way] != 0 && set.tags[way] != line + 1) ++way;
  if (way == kWays) {
    std::uint32_t draws = scatter(fills_);
    way = draws % kWays;
    for (int candidate = 1; candidate < kCandidates; ++candidate) {
      draws /= kWays;
      if (set.last_uses[draws % kWays] < set.last_uses[way]) way = draws % kWays;
    }
  }
  set.last_uses[way] = ++uses_;
  if (set.tags[way] == line + 1) return set.lines[way];
  set.tags[way] = line + 1;
  return set.lines[way] = {};
}

void L1Cache::fill(Line& entry, unsigned sectors, Cycle arrival) {
  ++fills_;
  entry.sectors |= sectors;
  entry.filled = std::max(entry.filled, arrival);
  last_fill_ = std::max(last_fill_, arrival);
}

void L1Cache::describe(Description& state) const {
  state.value(static_cast<std::int64_t>(fills_));
  state.time(last_fill_);
}

}  // namespace smsp::mio
