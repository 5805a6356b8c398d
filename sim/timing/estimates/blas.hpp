// The formulas for cuBLAS, cuBLASLt and cuRAND.
#pragma once

#include "timing/estimates/estimate.hpp"

namespace smsp::estimates {

Estimate estimate_of(const Gemm& gemm, const Arch& arch);
Estimate estimate_of(const Sweep& sweep, const Arch& arch);

}  // namespace smsp::estimates
