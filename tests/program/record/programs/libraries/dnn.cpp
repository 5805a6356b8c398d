// Calls cuDNN as PyTorch does. dnn.txt is what it prints on an H100. With an argument it takes the same convolutions
// from the older API.
#include <cudnn.h>

#include <cstdint>

#include "arrays.hpp"

namespace {

cudnnHandle_t handle;
bool takes_older_api = false;
using Descriptor = cudnnBackendDescriptor_t;
using Sizes = std::vector<std::int64_t>;

class Builder {
 public:
  explicit Builder(cudnnBackendDescriptorType_t type) { cudnnBackendCreateDescriptor(type, &descriptor_); }

  template <class Value>
  Builder& all(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<Value>& values) {
    cudnnBackendSetAttribute(descriptor_, name, type, static_cast<std::int64_t>(values.size()), values.data());
    return *this;
  }
  template <class Value>
  Builder& one(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, Value value) {
    return all(name, type, std::vector{value});
  }
  Builder& part(cudnnBackendAttributeName_t name, Descriptor other) {
    return one(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other);
  }
  Descriptor done() { return cudnnBackendFinalize(descriptor_) == CUDNN_STATUS_SUCCESS ? descriptor_ : nullptr; }

 private:
  Descriptor descriptor_ = nullptr;
};

Descriptor tensor(std::int64_t id, const Sizes& sizes, bool has_channels_last) {
  const std::int64_t c = sizes[1], h = sizes[2], w = sizes[3];
  const Sizes strides = has_channels_last ? Sizes{c * h * w, 1, w * c, c} : Sizes{c * h * w, h * w, w, 1};
  return Builder(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .one(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .all(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, sizes)
      .all(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides)
      .one(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, id)
      .one(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, std::int64_t{16})
      .done();
}

/// With the first engine that takes it. The tensors have the ids 0, 1 and 2.
int execute(Descriptor operation, const std::vector<float*>& pointers) {
  static const Array<float> workspace(1 << 21);
  const Descriptor graph = Builder(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                               .part(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
                               .one(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
                               .done();
  const Descriptor heuristics = Builder(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                                    .part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                                    .one(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A)
                                    .done();
  std::vector<Descriptor> engines(20);
  for (Descriptor& engine : engines) cudnnBackendCreateDescriptor(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, &engine);
  std::int64_t count = 0;
  cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 20, &count,
                           engines.data());
  Descriptor plan = nullptr;
  for (int index = 0; index < count && plan == nullptr; ++index) {
    plan = Builder(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
               .one(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
               .part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engines[index])
               .done();
  }
  return cudnnBackendExecute(handle, plan,
                             Builder(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                                 .all(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
                                 .all(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, Sizes{0, 1, 2})
                                 .one(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace.data)
                                 .done());
}

void fill_again(const Array<float>& array) {
  cudaMemcpy(array, Array<float>(array.size), array.size * sizeof(float), cudaMemcpyDeviceToDevice);
}

void older_convolutions(cudnnTensorFormat_t format, int groups, int stride, int dilation) {
  cudnnTensorDescriptor_t of_x = nullptr, of_y = nullptr;
  cudnnFilterDescriptor_t of_w = nullptr;
  cudnnConvolutionDescriptor_t how = nullptr;
  cudnnCreateTensorDescriptor(&of_x);
  cudnnCreateTensorDescriptor(&of_y);
  cudnnCreateFilterDescriptor(&of_w);
  cudnnCreateConvolutionDescriptor(&how);
  cudnnSetTensor4dDescriptor(of_x, format, CUDNN_DATA_FLOAT, 2, 8, 11, 9);
  cudnnSetFilter4dDescriptor(of_w, CUDNN_DATA_FLOAT, format, 16, 8 / groups, 3, 2);
  cudnnSetConvolution2dDescriptor(how, 1, 0, stride, stride, dilation, dilation, CUDNN_CROSS_CORRELATION,
                                  CUDNN_DATA_FLOAT);
  cudnnSetConvolutionGroupCount(how, groups);
  int images = 0, channels = 0, rows = 0, columns = 0, count = 0;
  cudnnGetConvolution2dForwardOutputDim(how, of_x, of_w, &images, &channels, &rows, &columns);
  cudnnSetTensor4dDescriptor(of_y, format, CUDNN_DATA_FLOAT, images, channels, rows, columns);
  cudnnConvolutionFwdAlgoPerf_t best{};
  cudnnGetConvolutionForwardAlgorithm_v7(handle, of_x, of_w, how, of_y, 1, &count, &best);

  const Array<float> x(2 * 8 * 11 * 9), w(16 * 8 / groups * 3 * 2), y(images * channels * rows * columns);
  // The other way draws its workspace's numbers at this point.
  static const Array<float> workspace(1 << 21);
  const float one = 1, zero = 0;
  show("forward",
       cudnnConvolutionForward(handle, &one, of_x, x, of_w, w, how, best.algo, workspace, best.memory, &zero, of_y, y),
       y, false);
  fill_again(y);
  show("to the data", cudnnConvolutionBackwardData(handle, &one, of_w, w, of_y, y, how, {}, nullptr, 0, &zero, of_x, x),
       x, false);
  fill_again(x);
  show("to the filter",
       cudnnConvolutionBackwardFilter(handle, &one, of_x, x, of_y, y, how, {}, nullptr, 0, &zero, of_w, w), w, false);
}

void convolutions(bool has_channels_last, int groups, int stride, int dilation) {
  if (takes_older_api)
    return older_convolutions(has_channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW, groups, stride, dilation);
  const int rows = (11 + 2 - 2 * dilation - 1) / stride + 1, columns = (9 - dilation - 1) / stride + 1;
  const Array<float> x(2 * 8 * 11 * 9), w(16 * 8 / groups * 3 * 2), y(2 * 16 * rows * columns);
  const Descriptor how =
      Builder(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .one(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
          .one(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
          .one(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, std::int64_t{2})
          .all(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, Sizes{1, 0})
          .all(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, Sizes{1, 0})
          .all(CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, Sizes{dilation, dilation})
          .all(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, Sizes{stride, stride})
          .done();
  // The attributes of the three passes lie in the same order, from their alpha on.
  const auto pass = [&](cudnnBackendDescriptorType_t type, int alpha, int of_x, int of_w, int of_y) {
    const auto name = [](int number) { return static_cast<cudnnBackendAttributeName_t>(number); };
    return execute(Builder(type)
                       .one(name(alpha), CUDNN_TYPE_FLOAT, 1.0F)
                       .one(name(alpha + 1), CUDNN_TYPE_FLOAT, 0.0F)
                       .part(name(alpha + 2), how)
                       .part(name(of_x), tensor(0, {2, 8, 11, 9}, has_channels_last))
                       .part(name(of_w), tensor(1, {16, 8 / groups, 3, 2}, has_channels_last))
                       .part(name(of_y), tensor(2, {2, 16, rows, columns}, has_channels_last))
                       .done(),
                   {x, w, y});
  };
  show("forward",
       pass(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
            CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y),
       y, false);
  fill_again(y);
  show("to the data",
       pass(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY),
       x, false);
  fill_again(x);
  show("to the filter",
       pass(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY),
       w, false);
}

void batch_norm(cudnnTensorFormat_t format, cudnnBatchNormMode_t mode) {
  constexpr int kAll = 3 * 8 * 5 * 4;
  const int count = mode == CUDNN_BATCHNORM_PER_ACTIVATION ? kAll / 3 : 8;
  cudnnTensorDescriptor_t images = nullptr, channels = nullptr;
  cudnnCreateTensorDescriptor(&images);
  cudnnCreateTensorDescriptor(&channels);
  cudnnSetTensor4dDescriptor(images, format, CUDNN_DATA_FLOAT, 3, 8, 5, 4);
  cudnnDeriveBNTensorDescriptor(channels, images, mode);
  const Array<float> x(kAll, -5, 9), y(kAll), dy(kAll), dx(kAll), workspace(1 << 18);
  const Array<float> scale(count, 1, 3), bias(count), mean(count), variance(count, 1, 4), saved_mean(count),
      saved_inverse(count), dscale(count), dbias(count);
  const float one = 1, zero = 0;
  show("inference",
       cudnnBatchNormalizationForwardInference(handle, mode, &one, &zero, images, x, images, y, channels, scale, bias,
                                               mean, variance, 1e-3),
       y, false);
  show("training",
       cudnnBatchNormalizationForwardTrainingEx(handle, mode, CUDNN_BATCHNORM_OPS_BN, &one, &zero, images, x, nullptr,
                                                nullptr, images, y, channels, scale, bias, 0.25, mean, variance, 1e-3,
                                                saved_mean, saved_inverse, nullptr, workspace, 1 << 20, nullptr, 0),
       y, false);
  for (const Array<float>* array : {&mean, &variance, &saved_mean, &saved_inverse}) show("its sums", 0, *array, false);
  show("backward",
       cudnnBatchNormalizationBackwardEx(handle, mode, CUDNN_BATCHNORM_OPS_BN, &one, &zero, &one, &one, images, x,
                                         nullptr, nullptr, images, dy, nullptr, nullptr, images, dx, channels, scale,
                                         nullptr, dscale, dbias, 1e-3, saved_mean, saved_inverse, nullptr, workspace,
                                         1 << 20, nullptr, 0),
       dx, false);
  for (const Array<float>* array : {&dscale, &dbias}) show("its sums", 0, *array, false);
}

}  // namespace

int main(int words, char**) {
  takes_older_api = words > 1;
  show("Create", cudnnCreate(&handle));
  convolutions(false, 1, 1, 1);
  convolutions(true, 2, 2, 1);
  convolutions(true, 8, 1, 2);
  batch_norm(CUDNN_TENSOR_NCHW, CUDNN_BATCHNORM_SPATIAL);
  batch_norm(CUDNN_TENSOR_NHWC, CUDNN_BATCHNORM_SPATIAL);
  batch_norm(CUDNN_TENSOR_NCHW, CUDNN_BATCHNORM_PER_ACTIVATION);
  std::printf("%s\n", cudnnGetErrorString(CUDNN_STATUS_BAD_PARAM));
  show("Destroy", cudnnDestroy(handle));
}
