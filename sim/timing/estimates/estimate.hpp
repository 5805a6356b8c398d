// The time of a closed library's call, which has no code to simulate. A few formulas of its shape and of the GPU's
// peaks give it, with numbers that are fitted to measurements for each family of the library's kernels.
#pragma once

#include <string>

#include "arch/arch.hpp"
#include "timing/estimates/shapes.hpp"

namespace smsp::estimates {

struct Estimate {
  std::string family;  ///< whose numbers it rests on
  double microseconds = 0;
};

/// For one call among like ones that follow each other in a stream, which is how the libraries were measured. Throws
/// InputError for a shape that no library has.
Estimate back_to_back(const Shape& shape, const Arch& arch);

/// The same without the gap to the next call, as a profiler gives a kernel's duration.
double duration_microseconds(const Shape& shape, const Arch& arch);

/// A few words for a table: "half TN 4096x4096x4096".
std::string describe(const Shape& shape);

}  // namespace smsp::estimates
