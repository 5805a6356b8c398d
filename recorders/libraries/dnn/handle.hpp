// cuDNN's handle, and the frame of its calls.
#pragma once

#include <cudnn.h>

#include <functional>

#include "libraries/calls.hpp"

namespace smsp::libraries {

struct Dnn {
  static constexpr int kBadHandle = CUDNN_STATUS_BAD_PARAM;

  cudaStream_t stream = nullptr;
};

cudnnStatus_t dnn_api(const std::function<void()>& body);

/// Stops the program for a type that smsp lacks.
Element element_of(cudnnDataType_t type);

/// The tensor's sizes are the images, the channels, and then those of an image.
bool has_channels_last(const Tensor& images);
std::int64_t pixels_of(const Tensor& images);

}  // namespace smsp::libraries
