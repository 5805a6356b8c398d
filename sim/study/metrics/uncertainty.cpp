#include "study/metrics/uncertainty.hpp"

#include <algorithm>

#include "support/words.hpp"

namespace smsp {
namespace {

double width_for(const Guess& guess, const RangeWidths& widths) {
  if (is_one_of(guess.kind, {"loop_trips", "random_addresses", "unknown_tensor_load", "unknown_tensor_store",
                             "unknown_mbarrier", "outside_call", "texture", "random_case", "case_order"})) {
    return widths.guessed_work;
  }
  return guess.address && guess.kind != "counter_starts_at_zero" ? widths.guessed_branch : widths.known_path;
}

}  // namespace

Range range_of_duration(double microseconds, std::span<const Guess> guesses, const Arch& arch) {
  const RangeWidths& widths = arch.range;
  double width = widths.known_path;
  for (const Guess& guess : guesses) width = std::max(width, width_for(guess, widths));
  if (!arch.measured) width *= widths.unmeasured_gpu;
  return {std::max(microseconds / width - widths.microseconds, 0.0), microseconds * width + widths.microseconds};
}

}  // namespace smsp
