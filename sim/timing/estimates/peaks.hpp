// A GPU's peak rates of matrix work, from the instructions that its architecture file has.
#pragma once

#include "arch/arch.hpp"
#include "timing/estimates/shapes.hpp"

namespace smsp::estimates {

/// Of one SM in one cycle, with the best instruction for those operands and sums in FP32 or wider.
double peak_multiply_adds(Math math, const Arch& arch);

}  // namespace smsp::estimates
