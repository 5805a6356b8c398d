#include "exec/values/vector_width.hpp"

#include <hwy/targets.h>

namespace smsp::exec {
namespace {

VectorWidth widest_vectors() noexcept {
  const std::int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX3) != 0) return VectorWidth::avx512;
  return (targets & HWY_AVX2) != 0 ? VectorWidth::avx2 : VectorWidth::baseline;
}

}  // namespace

VectorWidth vector_width = widest_vectors();

}  // namespace smsp::exec
