#include "study/metrics/uncertainty.hpp"

#include <algorithm>

namespace smsp {
namespace {

double width_for(exec::Assumed what, const RangeWidths& widths) {
  using exec::Assumed;
  switch (what) {
    case Assumed::trips:
    case Assumed::search_ends:
    case Assumed::frees_loop:
    case Assumed::random_data:
    case Assumed::tensor_load:
    case Assumed::tensor_store:
    case Assumed::mbarrier:
    case Assumed::outside_call:
    case Assumed::texture:
    case Assumed::random_case:
    case Assumed::case_order: return widths.guessed_work;
    case Assumed::ticket: return widths.known_path;
    default: return widths.guessed_branch;
  }
}

}  // namespace

Range range_of_duration(double microseconds, std::span<const exec::Assumption> guesses, const Arch& arch) {
  const RangeWidths& widths = arch.range;
  double width = widths.known_path;
  for (const exec::Assumption& guess : guesses) width = std::max(width, width_for(guess.what, widths));
  if (!arch.measured) width *= widths.unmeasured_gpu;
  return {std::max(microseconds / width - widths.microseconds, 0.0), microseconds * width + widths.microseconds};
}

}  // namespace smsp
