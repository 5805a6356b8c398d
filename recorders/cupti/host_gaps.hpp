// The host's own time between two calls that queue work. Recording a call leaves the program with cold caches, which
// makes the next gap several times too long. So where the program has made the same calls before the recording began,
// as in a step that warms up, their gap counts instead.
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>

#include "cupti/graphs.hpp"

namespace smsp::record {

struct HostGap {
  std::chrono::nanoseconds whole{};
  std::optional<std::chrono::nanoseconds> since_wait;  ///< the part after the host had waited for the GPU
  bool is_undisturbed = false;
};

/// All times are by HostTime.
class HostGaps {
 public:
  void note_wait(std::chrono::nanoseconds now);
  /// Returns the gap that this call ends.
  HostGap note_call(std::span<const Step> steps, std::chrono::nanoseconds now);

 private:
  std::deque<std::size_t> last_calls_;  ///< their hashes, which tell where in its step the program is
  std::chrono::nanoseconds last_call_at_{};
  bool was_last_recorded_ = false;
  std::optional<std::chrono::nanoseconds> waited_at_;
  std::unordered_map<std::size_t, HostGap> undisturbed_;  ///< the latest for each place in the step
};

}  // namespace smsp::record
