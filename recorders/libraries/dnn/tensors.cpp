#include "libraries/dnn/tensors.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace smsp::libraries {

Tensor Described::tensor() const {
  Tensor whole = object_of<TensorDescriptor>(descriptor)->tensor;
  expect(first != nullptr && whole.sizes.size() > 2, CUDNN_STATUS_BAD_PARAM);
  whole.address = address_in(first);
  return whole;
}

void Blend::write(Writer& let, Value value, const Tensor& to) const {
  const auto number_at = [&](const void* pointer) {
    expect(pointer != nullptr, CUDNN_STATUS_BAD_PARAM);
    return to.element == Element::fp64 ? *static_cast<const double*>(pointer) : *static_cast<const float*>(pointer);
  };
  let.blend(number_at(alpha), value, number_at(beta), to);
}

cudnnStatus_t no_space(std::size_t* bytes) {
  if (bytes == nullptr) return CUDNN_STATUS_BAD_PARAM;
  *bytes = 0;
  return CUDNN_STATUS_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* descriptor) {
  return dnn_api([&] {
    expect(descriptor != nullptr, CUDNN_STATUS_BAD_PARAM);
    *descriptor = record::keep_new(TensorDescriptor{});
  });
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t descriptor) {
  return dnn_api([&] { record::forget<TensorDescriptor>(descriptor); });
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t descriptor, cudnnDataType_t type, int rank,
                                         const int sizes[], const int strides[]) {
  return dnn_api([&] {
    expect(rank > 0 && rank <= CUDNN_DIM_MAX && sizes != nullptr && strides != nullptr &&
               *std::min_element(sizes, sizes + rank) > 0,
           CUDNN_STATUS_BAD_PARAM);
    object_of<TensorDescriptor>(descriptor)->tensor = {element_of(type), 0, Sizes(sizes, sizes + rank),
                                                       Sizes(strides, strides + rank)};
  });
}

cudnnStatus_t cudnnSetTensorNdDescriptorEx(cudnnTensorDescriptor_t descriptor, cudnnTensorFormat_t format,
                                           cudnnDataType_t type, int rank, const int sizes[]) {
  if (rank < 3 || rank > CUDNN_DIM_MAX || sizes == nullptr) return CUDNN_STATUS_BAD_PARAM;
  if (format == CUDNN_TENSOR_NCHW_VECT_C) return dnn_api([] { lacks_use("cuDNN with vectors of channels"); });
  std::vector<int> innermost_first;
  for (int index = rank - 1; index > 1; --index) innermost_first.push_back(index);
  innermost_first.insert(format == CUDNN_TENSOR_NHWC ? innermost_first.begin() : innermost_first.end(), 1);
  std::vector<int> strides(rank, 1);
  for (const int index : innermost_first) {
    strides[index] = strides[0];
    strides[0] *= sizes[index];
  }
  return cudnnSetTensorNdDescriptor(descriptor, type, rank, sizes, strides.data());
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t descriptor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  return cudnnSetTensorNdDescriptorEx(descriptor, format, type, 4, std::array{n, c, h, w}.data());
}

cudnnStatus_t cudnnSetTensor4dDescriptorEx(cudnnTensorDescriptor_t descriptor, cudnnDataType_t type, int n, int c,
                                           int h, int w, int of_n, int of_c, int of_h, int of_w) {
  return cudnnSetTensorNdDescriptor(descriptor, type, 4, std::array{n, c, h, w}.data(),
                                    std::array{of_n, of_c, of_h, of_w}.data());
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* descriptor) {
  return cudnnCreateTensorDescriptor(reinterpret_cast<cudnnTensorDescriptor_t*>(descriptor));
}

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t descriptor) {
  return cudnnDestroyTensorDescriptor(reinterpret_cast<cudnnTensorDescriptor_t>(descriptor));
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t descriptor, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int sizes[]) {
  return cudnnSetTensorNdDescriptorEx(reinterpret_cast<cudnnTensorDescriptor_t>(descriptor), format, type, rank, sizes);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t descriptor, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetFilterNdDescriptor(descriptor, type, format, 4, std::array{k, c, h, w}.data());
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace smsp::libraries
