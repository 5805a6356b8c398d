#include "program/libraries/open_blas.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace smsp::libraries {
namespace {

/// It is loaded at its first use, since that takes longer than a small run of smsp does.
template <class Function>
Function* from_open_blas(const char* name) {
  static void* const library = [] {
    void* const loaded = dlopen("libopenblas.so.0", RTLD_NOW);
    if (loaded == nullptr)
      throw InputError(std::string("a library's call needs OpenBLAS, which Debian has in libopenblas0: ") + dlerror());
    // The work is shared out among smsp's own threads.
    reinterpret_cast<void (*)(int)>(dlsym(loaded, "openblas_set_num_threads"))(1);
    return loaded;
  }();
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

template <class Real>
void multiply(std::int64_t m, std::int64_t n, std::int64_t k, Factor<Real> a, Factor<Real> b, Real* c, bool adds) {
  // The names and the numbers of the CBLAS standard.
  using Gemm = void(int, int, int, int, int, int, Real, const Real*, int, const Real*, int, Real, Real*, int);
  constexpr int kRowMajor = 101;
  constexpr int kNoTrans = 111;
  constexpr int kTrans = 112;
  static Gemm* const gemm = from_open_blas<Gemm>(std::is_same_v<Real, float> ? "cblas_sgemm" : "cblas_dgemm");
  if (std::max({n, k, a.apart, b.apart}) > std::numeric_limits<int>::max())
    throw InputError("smsp cannot multiply a matrix that has a side of 2^31 or more");

  constexpr std::int64_t kRows = 512;
  constexpr std::int64_t kColumns = 2048;
  const std::int64_t across = (n + kColumns - 1) / kColumns;
  for_each_index((m + kRows - 1) / kRows * across, [&](std::size_t tile) {
    const std::int64_t row = static_cast<std::int64_t>(tile) / across * kRows;
    const std::int64_t column = static_cast<std::int64_t>(tile) % across * kColumns;
    gemm(kRowMajor, a.is_transposed ? kTrans : kNoTrans, b.is_transposed ? kTrans : kNoTrans, std::min(kRows, m - row),
         std::min(kColumns, n - column), k, 1, a.first + row * (a.is_transposed ? 1 : a.apart), a.apart,
         b.first + column * (b.is_transposed ? b.apart : 1), b.apart, adds ? 1 : 0, c + row * n + column, n);
  });
}

template void multiply(std::int64_t, std::int64_t, std::int64_t, Factor<float>, Factor<float>, float*, bool);
template void multiply(std::int64_t, std::int64_t, std::int64_t, Factor<double>, Factor<double>, double*, bool);

}  // namespace smsp::libraries
