// The tensors and filters of cuDNN's older API, and what its calls have in common.
#pragma once

#include "libraries/dnn/handle.hpp"

namespace smsp::libraries {

/// Of a filter too.
struct TensorDescriptor {
  static constexpr int kBadHandle = CUDNN_STATUS_BAD_PARAM;

  Tensor tensor;
};

/// A descriptor with the memory that it describes.
struct Described {
  [[nodiscard]] Tensor tensor() const;

  const void* descriptor;
  const void* first;
};

/// The pointers to alpha and beta.
struct Blend {
  void write(Writer& let, Value value, const Tensor& to) const;

  const void* alpha;
  const void* beta;
};

/// Answers how much workspace a call needs.
cudnnStatus_t no_space(std::size_t* bytes);

}  // namespace smsp::libraries
