// A benchmark may make a kernel's inputs anew for each of a thousand repeats, and the same ones every time. Once that
// has cost seconds, timing takes them to be the same again, and computes them at longer and longer intervals.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "program/device/digest.hpp"

namespace smsp::device {

/// An `array` names one input of the launches of one kernel and shape.
class RecurringData {
 public:
  /// `least_effort` is in warp instructions. Up to that, the same content is computed every time.
  explicit RecurringData(std::uint64_t least_effort) : least_effort_(least_effort) {}

  /// The file with the content that the array had last, unless it is time to compute it again.
  std::optional<std::string> take_as_before(Digest array);
  void note_computed(Digest array, const std::string& file, std::uint64_t effort);

 private:
  /// The launches in a row that have found the same.
  struct Streak {
    std::string file;
    std::uint64_t effort = 0;
    std::uint64_t interval = 0;  ///< the launches that are spared between two that compute
    std::uint64_t left = 0;      ///< of the interval
  };

  std::uint64_t least_effort_;
  std::unordered_map<Digest, Streak> streaks_;
};

}  // namespace smsp::device
