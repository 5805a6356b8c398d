#include "libraries/dnn/handle.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <numeric>
#include <string>

namespace smsp::libraries {
namespace {

/// A program refuses a library that is older than its own headers, so this is no older than the one that was measured.
constexpr int kDnnVersion = std::max(CUDNN_VERSION, 91900);

}  // namespace

cudnnStatus_t dnn_api(const std::function<void()>& body) {
  return static_cast<cudnnStatus_t>(library_api(CUDNN_STATUS_EXECUTION_FAILED, body));
}

Element element_of(cudnnDataType_t type) {
  switch (type) {
    case CUDNN_DATA_DOUBLE: return Element::fp64;
    case CUDNN_DATA_FLOAT: return Element::fp32;
    case CUDNN_DATA_HALF: return Element::fp16;
    case CUDNN_DATA_BFLOAT16: return Element::bf16;
    case CUDNN_DATA_INT32: return Element::int32;
    case CUDNN_DATA_INT64: return Element::int64;
    default: lacks_use("cuDNN with the cudnnDataType_t " + std::to_string(type));
  }
}

bool has_channels_last(const Tensor& images) { return images.sizes[1] > 1 && images.strides[1] == 1; }

std::int64_t pixels_of(const Tensor& images) {
  return std::accumulate(images.sizes.begin() + 2, images.sizes.end(), std::int64_t{1}, std::multiplies());
}

extern "C" {

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return dnn_api([&] {
    expect(handle != nullptr, CUDNN_STATUS_BAD_PARAM);
    *handle = record::keep_new(Dnn{});
  });
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  return dnn_api([&] { destroy_object<Dnn>(handle); });
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
  return dnn_api([&] { object_of<Dnn>(handle)->stream = streamId; });
}

cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t* streamId) {
  return dnn_api([&] {
    expect(streamId != nullptr, CUDNN_STATUS_BAD_PARAM);
    *streamId = object_of<Dnn>(handle)->stream;
  });
}

size_t cudnnGetVersion() { return kDnnVersion; }
size_t cudnnGetCudartVersion() { return CUDART_VERSION; }

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  if (value == nullptr || type > PATCH_LEVEL) return CUDNN_STATUS_BAD_PARAM;
  *value = kDnnVersion / (type == MAJOR_VERSION ? 10000 : type == MINOR_VERSION ? 100 : 1) % 100;
  return CUDNN_STATUS_SUCCESS;
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  switch (CUDNN_STATUS_CATEGORY(status)) {
    case CUDNN_STATUS_SUCCESS: return "CUDNN_STATUS_SUCCESS";
    case CUDNN_STATUS_BAD_PARAM: return "CUDNN_STATUS_BAD_PARAM";
    case CUDNN_STATUS_NOT_SUPPORTED: return "CUDNN_STATUS_NOT_SUPPORTED";
    case CUDNN_STATUS_EXECUTION_FAILED: return "CUDNN_STATUS_EXECUTION_FAILED";
    default: return "CUDNN_STATUS_INTERNAL_ERROR";
  }
}

void cudnnGetLastErrorString(char* message, size_t max_size) {
  if (message != nullptr && max_size > 0) *message = '\0';
}
}

}  // namespace smsp::libraries
