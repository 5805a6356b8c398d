#include "study/commands/doubt.hpp"

#include <algorithm>
#include <cmath>

#include "study/metrics/figures.hpp"

namespace smsp {
namespace {

// Both are from the steps of the ladders in validation/h100, and from its loops.
constexpr double kDoubtUnderOneLimit = 0.05;
constexpr double kDoubtOfLoops = 0.01;
/// A resource that is less busy than this does not set the time by itself.
constexpr double kLeastShareOfLimit = 0.6;

bool have_one_limit(const Result& first, const Result& second) {
  const Throughput one = busiest_resource(first);
  const Throughput other = busiest_resource(second);
  return first.arch == second.arch && one.resource == other.resource &&
         std::min(one.share, other.share) >= kLeastShareOfLimit;
}

}  // namespace

double doubt_of(const Result& launch) {
  return launch.microseconds_range ? launch.microseconds_range->highest / launch.microseconds - 1 : kDoubtOfLoops;
}

double doubt_between(const Result& first, const Result& second) {
  const double of_either = std::max(doubt_of(first), doubt_of(second));
  const bool errors_cancel = first.gpu && second.gpu && std::isfinite(of_either) && have_one_limit(first, second);
  return errors_cancel ? kDoubtUnderOneLimit : of_either;
}

}  // namespace smsp
