#include "program/device/recurring.hpp"

namespace smsp::device {

std::optional<std::string> RecurringData::take_as_before(Digest array) {
  const auto streak = streaks_.find(array);
  if (streak == streaks_.end() || streak->second.left == 0) return std::nullopt;
  --streak->second.left;
  return streak->second.file;
}

void RecurringData::note_computed(Digest array, const std::string& file, std::uint64_t effort) {
  constexpr std::uint64_t kGrowth = 4;
  Streak& streak = streaks_[array];
  if (streak.file != file) {
    streak = {file, effort};
    return;
  }
  streak.effort += effort;
  if (streak.effort > least_effort_) streak.left = streak.interval = kGrowth * (streak.interval + 1);
}

}  // namespace smsp::device
