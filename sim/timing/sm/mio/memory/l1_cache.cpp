#include "timing/sm/mio/memory/l1_cache.hpp"

#include <algorithm>

#include "timing/sm/base/scatter.hpp"
#include "timing/sm/mio/memory/outer.hpp"

namespace smsp::mio {
namespace {

int largest_carveout(std::span<const Job> jobs) {
  int bytes = 0;
  for (const Job& job : jobs) bytes = std::max(bytes, job.block.carveout);
  return bytes;
}

int whole_sets(int bytes, int ways) { return std::max(bytes / kLineBytes / ways, 1) * ways; }

}  // namespace

L1Cache::L1Cache(const Arch& arch, std::span<const Job> jobs)
    : L1Cache(arch.memory.l1, whole_sets(arch.memory.l1.bytes - largest_carveout(jobs), arch.memory.l1.ways)) {}

L1Cache::L1Cache(const L1Shape& shape, int lines)
    : ways_(lines / std::max(lines / shape.ways, 1)),
      candidates_(shape.candidates),
      sets_(lines / ways_),
      tags_(sets_ * ways_),
      last_uses_(tags_.size()),
      lines_(tags_.size()) {}

L1Cache::Line& L1Cache::find(std::uint64_t line) {
  // Neighbouring lines fill the sets evenly, and strides do not pile up in a few of them.
  const std::size_t first = (line + scatter(line / sets_)) % sets_ * ways_;
  std::size_t index = first;
  while (index < first + ways_ && tags_[index] != 0 && tags_[index] != line + 1) ++index;
  if (index == first + ways_) {
    std::uint32_t draws = scatter(fills_);
    index = first + draws % ways_;
    for (int candidate = 1; candidate < candidates_; ++candidate) {
      draws /= ways_;
      if (const std::size_t other = first + draws % ways_; last_uses_[other] < last_uses_[index]) index = other;
    }
  }
  last_uses_[index] = ++uses_;
  if (tags_[index] == line + 1) return lines_[index];
  tags_[index] = line + 1;
  return lines_[index] = {};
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
