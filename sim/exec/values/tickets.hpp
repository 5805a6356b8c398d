// A ticket is the old value that an atomic on a global counter returns: the next tile of a persistent kernel, say, or a
// block's place in a split-K semaphore.
//
// They depend on the order in which the whole grid asks, so they are drawn once, when the grid is surveyed. A cluster
// that is executed again, to be timed, gets the same ones from its log.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "exec/values/registers.hpp"

namespace smsp::exec {

/// The counters of a launch, by address.
using TicketCounters = std::unordered_map<std::uint64_t, Word>;

/// What each warp of a cluster has drawn, in order.
using TicketLog = std::map<int, std::vector<Word>>;

class Tickets {
 public:
  /// Each draw counts `clusters_alike` times, for a cluster that is run alone in the place of so many.
  explicit Tickets(TicketCounters& counters, TicketLog log = {}, Word clusters_alike = 1)
      : counters_(counters), log_(std::move(log)), clusters_alike_(clusters_alike) {}

  /// The counter's old value. One that nobody has drawn from holds `initial`. With `wraps`, as in atomicInc, it goes up
  /// by one and returns to 0 after `operand`.
  Word draw(int warp, std::uint64_t address, Word initial, Word operand, bool wraps) {
    std::vector<Word>& drawn = log_[warp];
    if (const std::size_t next = replayed_[warp]++; next < drawn.size()) return drawn[next];
    Word& counter = counters_.try_emplace(address, initial).first->second;
    drawn.push_back(counter);
    counter = !wraps ? counter + operand * clusters_alike_ : counter >= operand ? 0 : counter + clusters_alike_;
    return drawn.back();
  }

  [[nodiscard]] const TicketLog& log() const { return log_; }

  /// The instructions that have drawn from a counter whose content is not known.
  std::set<std::uint32_t> assumed_zero;

 private:
  TicketCounters& counters_;
  TicketLog log_;
  std::map<int, std::size_t> replayed_;
  Word clusters_alike_;
};

}  // namespace smsp::exec
