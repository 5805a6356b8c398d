#include "study/metrics/uncertainty.hpp"

#include <algorithm>

#include "support/words.hpp"

namespace smsp {
namespace {

// Each is a factor by which the range reaches above and below the prediction.
constexpr double kKnownPath = 1.15;
constexpr double kGuessedBranch = 1.2;
constexpr double kGuessedWork = 1.4;
constexpr double kUnmeasuredGpu = 1.15;
/// A launch's own cost varies by about this much, whatever its length.
constexpr double kMicrosecondsOfStart = 0.3;

double width_for(const Guess& guess) {
  if (is_one_of(guess.kind, {"loop_trips", "random_addresses", "unknown_tensor_load", "unknown_tensor_store",
                             "unknown_mbarrier", "outside_call", "texture", "random_case", "case_order"})) {
    return kGuessedWork;
  }
  return guess.address && guess.kind != "counter_starts_at_zero" ? kGuessedBranch : kKnownPath;
}

}  // namespace

Range range_of_duration(double microseconds, std::span<const Guess> guesses, bool measured_gpu) {
  double width = kKnownPath;
  for (const Guess& guess : guesses) width = std::max(width, width_for(guess));
  if (!measured_gpu) width *= kUnmeasuredGpu;
  return {std::max(microseconds / width - kMicrosecondsOfStart, 0.0), microseconds * width + kMicrosecondsOfStart};
}

}  // namespace smsp
