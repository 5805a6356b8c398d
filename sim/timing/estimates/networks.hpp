// The formulas for cuDNN.
#pragma once

#include "timing/estimates/estimate.hpp"

namespace smsp::estimates {

Estimate estimate_of(const Convolution& shape, const Arch& arch);
Estimate estimate_of(const BatchNorm& shape, const Arch& arch);
Estimate estimate_of(const Attention& shape, const Arch& arch);

}  // namespace smsp::estimates
