// What a convolution's time depends on, in either of cuDNN's APIs.
#pragma once

#include "libraries/dnn/handle.hpp"

namespace smsp::libraries {

/// The type is that of `w`. Fails if the tensors do not go together.
estimates::Convolution convolution_shape(estimates::Pass pass, const Tensor& x, const Tensor& w, const Tensor& y,
                                         const Sizes& strides, bool allows_tf32);

}  // namespace smsp::libraries
