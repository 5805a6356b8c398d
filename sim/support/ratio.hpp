// Division for shares and rates, whose denominator is often a count that may be zero.
#pragma once

namespace smsp {

/// Returns 0 when `whole` is 0.
template <class Part, class Whole>
double ratio(Part part, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace smsp
