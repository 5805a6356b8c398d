// Products of matrices, by OpenBLAS.
#pragma once

#include <cstdint>

namespace smsp::libraries {

template <class Real>
struct Factor {
  const Real* first = nullptr;
  std::int64_t apart = 1;      ///< elements from one row to the next
  bool is_transposed = false;  ///< it lies column by column, and `apart` leads to the next column
};

/// Gives `c`, which is m by n and lies row by row with no gaps, the product of `a` and `b`, or adds that to it. The
/// result does not depend on the number of cores. Throws InputError if OpenBLAS is not installed.
template <class Real>
void multiply(std::int64_t m, std::int64_t n, std::int64_t k, Factor<Real> a, Factor<Real> b, Real* c,
              bool adds = false);

}  // namespace smsp::libraries
