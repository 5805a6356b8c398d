// Also the convolutions of cuDNN's older API. Whichever algorithm a program names, it is the same here.
#include "libraries/dnn/convolution.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <tuple>

#include "libraries/dnn/tensors.hpp"

namespace smsp::libraries {
namespace {

struct ConvolutionDescriptor {
  static constexpr int kBadHandle = CUDNN_STATUS_BAD_PARAM;

  Sizes paddings;
  Sizes strides;
  Sizes dilations;
  bool flips = false;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
};

Sizes output_sizes(const ConvolutionDescriptor& how, const Sizes& x, const Sizes& w) {
  expect(x.size() == how.strides.size() + 2 && w.size() == x.size(), CUDNN_STATUS_BAD_PARAM);
  Sizes y = {x[0], w[0]};
  for (std::size_t index = 0; index < how.strides.size(); ++index) {
    const std::int64_t room = x[index + 2] + 2 * how.paddings[index] - (w[index + 2] - 1) * how.dilations[index] - 1;
    expect(room >= 0, CUDNN_STATUS_BAD_PARAM);
    y.push_back(room / how.strides[index] + 1);
  }
  return y;
}

cudnnStatus_t convolve(const char* name, cudnnHandle_t handle, estimates::Pass pass,
                       cudnnConvolutionDescriptor_t descriptor, const std::array<Described, 3>& x_w_y,
                       const Blend& blend) {
  return dnn_api([&] {
    const ConvolutionDescriptor& how = *object_of<ConvolutionDescriptor>(descriptor);
    const Tensor x = x_w_y[0].tensor();
    const Tensor w = x_w_y[1].tensor();
    const Tensor y = x_w_y[2].tensor();
    expect(y.sizes == output_sizes(how, x.sizes, w.sizes), CUDNN_STATUS_BAD_PARAM);
    const estimates::Convolution shape = convolution_shape(pass, x, w, y, how.strides, how.math != CUDNN_FMA_MATH);
    Sizes numbers;
    for (const Sizes& part : {how.paddings, how.strides, how.dilations, Sizes{how.flips ? 1 : 0}})
      numbers.insert(numbers.end(), part.begin(), part.end());

    Writer let(w.element == Element::fp64);
    const auto write = [&](Op op, const Tensor& first, const Tensor& second, const Tensor& result) {
      blend.write(let, let(op, {let.load(first), let.load(second)}, result.sizes, numbers), result);
    };
    if (pass == estimates::Pass::forward) write(Op::convolve, x, w, y);
    if (pass == estimates::Pass::data) write(Op::convolve_to_data, y, w, x);
    if (pass == estimates::Pass::filter) write(Op::convolve_to_filter, x, y, w);
    let.queue("cuDNN", name, shape, object_of<Dnn>(handle)->stream);
  });
}

/// The first algorithm of each pass is an implicit GEMM. No time is given, as none has been taken.
template <class Performance>
cudnnStatus_t list_algorithms(int wanted, int* count, Performance* algorithms) {
  if (wanted < 1 || count == nullptr || algorithms == nullptr) return CUDNN_STATUS_BAD_PARAM;
  *count = 1;
  algorithms[0] = {.status = CUDNN_STATUS_SUCCESS, .time = -1, .determinism = CUDNN_DETERMINISTIC};
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

estimates::Convolution convolution_shape(estimates::Pass pass, const Tensor& x, const Tensor& w, const Tensor& y,
                                         const Sizes& strides, bool allows_tf32) {
  using estimates::Math;
  const std::size_t rank = strides.size() + 2;
  expect(x.sizes.size() == rank && w.sizes.size() == rank && y.sizes.size() == rank, CUDNN_STATUS_BAD_PARAM);
  const std::int64_t groups = x.sizes[1] / w.sizes[1];
  expect(
      x.sizes[0] == y.sizes[0] && w.sizes[0] == y.sizes[1] && x.sizes[1] % w.sizes[1] == 0 && w.sizes[0] % groups == 0,
      CUDNN_STATUS_BAD_PARAM);
  const int bytes = bytes_of(w.element);
  return {.pass = pass,
          .math = bytes == 2    ? Math::half
                  : bytes == 8  ? Math::fp64
                  : allows_tf32 ? Math::tf32
                                : Math::fp32,
          .has_channels_last = has_channels_last(x) || has_channels_last(y),
          .images = x.sizes[0],
          .input_channels = x.sizes[1],
          .output_channels = y.sizes[1],
          .groups = groups,
          .input_pixels = pixels_of(x),
          .output_pixels = pixels_of(y),
          .taps = pixels_of(w),
          .strides = std::accumulate(strides.begin(), strides.end(), std::int64_t{1}, std::multiplies()),
          .is_bf16 = w.element == Element::bf16};
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
extern "C" {

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* descriptor) {
  return dnn_api([&] {
    expect(descriptor != nullptr, CUDNN_STATUS_BAD_PARAM);
    *descriptor = record::keep_new(ConvolutionDescriptor{});
  });
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t descriptor) {
  return dnn_api([&] { record::forget<ConvolutionDescriptor>(descriptor); });
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t descriptor, int rank, const int paddings[],
                                              const int strides[], const int dilations[], cudnnConvolutionMode_t mode,
                                              cudnnDataType_t) {
  return dnn_api([&] {
    const auto from = [&](const int* numbers, int least) {
      expect(rank > 0 && rank <= CUDNN_DIM_MAX && numbers != nullptr &&
                 *std::min_element(numbers, numbers + rank) >= least,
             CUDNN_STATUS_BAD_PARAM);
      return Sizes(numbers, numbers + rank);
    };
    ConvolutionDescriptor& how = *object_of<ConvolutionDescriptor>(descriptor);
    how = {from(paddings, 0), from(strides, 1), from(dilations, 1), mode == CUDNN_CONVOLUTION, how.math};
  });
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t descriptor, int padding_h, int padding_w,
                                              int stride_h, int stride_w, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode, cudnnDataType_t type) {
  return cudnnSetConvolutionNdDescriptor(descriptor, 2, std::array{padding_h, padding_w}.data(),
                                         std::array{stride_h, stride_w}.data(),
                                         std::array{dilation_h, dilation_w}.data(), mode, type);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t descriptor, cudnnMathType_t math) {
  return dnn_api([&] { object_of<ConvolutionDescriptor>(descriptor)->math = math; });
}

/// The tensors' channels show the groups.
cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t, int groups) {
  return groups > 0 ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t w, int rank, int sizes[]) {
  return dnn_api([&] {
    const Sizes y =
        output_sizes(*object_of<ConvolutionDescriptor>(descriptor), object_of<TensorDescriptor>(x)->tensor.sizes,
                     object_of<TensorDescriptor>(w)->tensor.sizes);
    expect(rank == std::ssize(y) && sizes != nullptr, CUDNN_STATUS_BAD_PARAM);
    std::ranges::copy(y, sizes);
  });
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t w, int* images, int* channels, int* rows,
                                                    int* columns) {
  std::array<int, 4> sizes{};
  const cudnnStatus_t status = cudnnGetConvolutionNdForwardOutputDim(descriptor, x, w, 4, sizes.data());
  std::tie(*images, *channels, *rows, *columns) = std::tuple_cat(sizes);
  return status;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t of_x,
                                      const void* x, cudnnFilterDescriptor_t of_w, const void* w,
                                      cudnnConvolutionDescriptor_t how, cudnnConvolutionFwdAlgo_t, void*, size_t,
                                      const void* beta, cudnnTensorDescriptor_t of_y, void* y) {
  return convolve(__func__, handle, estimates::Pass::forward, how, {{{of_x, x}, {of_w, w}, {of_y, y}}}, {alpha, beta});
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha, cudnnFilterDescriptor_t of_w,
                                           const void* w, cudnnTensorDescriptor_t of_y, const void* y,
                                           cudnnConvolutionDescriptor_t how, cudnnConvolutionBwdDataAlgo_t, void*,
                                           size_t, const void* beta, cudnnTensorDescriptor_t of_x, void* x) {
  return convolve(__func__, handle, estimates::Pass::data, how, {{{of_x, x}, {of_w, w}, {of_y, y}}}, {alpha, beta});
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t of_x,
                                             const void* x, cudnnTensorDescriptor_t of_y, const void* y,
                                             cudnnConvolutionDescriptor_t how, cudnnConvolutionBwdFilterAlgo_t, void*,
                                             size_t, const void* beta, cudnnFilterDescriptor_t of_w, void* w) {
  return convolve(__func__, handle, estimates::Pass::filter, how, {{{of_x, x}, {of_w, w}, {of_y, y}}}, {alpha, beta});
}

/// The calls by which a program chooses an algorithm. The last three names are the kinds of the pass's descriptors.
#define SMSP_ALGORITHMS(pass, Short, First, Second, Result)                                                   \
  cudnnStatus_t cudnnGetConvolution##pass##AlgorithmMaxCount(cudnnHandle_t, int* count) {                     \
    cudnnConvolution##Short##AlgoPerf_t only{};                                                               \
    return list_algorithms(1, count, &only);                                                                  \
  }                                                                                                           \
  cudnnStatus_t cudnnGetConvolution##pass##Algorithm_v7(                                                      \
      cudnnHandle_t, cudnn##First##Descriptor_t, cudnn##Second##Descriptor_t, cudnnConvolutionDescriptor_t,   \
      cudnn##Result##Descriptor_t, int wanted, int* count, cudnnConvolution##Short##AlgoPerf_t* algorithms) { \
    return list_algorithms(wanted, count, algorithms);                                                        \
  }                                                                                                           \
  cudnnStatus_t cudnnFindConvolution##pass##Algorithm(                                                        \
      cudnnHandle_t, cudnn##First##Descriptor_t, cudnn##Second##Descriptor_t, cudnnConvolutionDescriptor_t,   \
      cudnn##Result##Descriptor_t, int wanted, int* count, cudnnConvolution##Short##AlgoPerf_t* algorithms) { \
    return list_algorithms(wanted, count, algorithms);                                                        \
  }                                                                                                           \
  cudnnStatus_t cudnnFindConvolution##pass##AlgorithmEx(                                                      \
      cudnnHandle_t, cudnn##First##Descriptor_t, const void*, cudnn##Second##Descriptor_t, const void*,       \
      cudnnConvolutionDescriptor_t, cudnn##Result##Descriptor_t, void*, int wanted, int* count,               \
      cudnnConvolution##Short##AlgoPerf_t* algorithms, void*, size_t) {                                       \
    return list_algorithms(wanted, count, algorithms);                                                        \
  }                                                                                                           \
  cudnnStatus_t cudnnGetConvolution##pass##WorkspaceSize(                                                     \
      cudnnHandle_t, cudnn##First##Descriptor_t, cudnn##Second##Descriptor_t, cudnnConvolutionDescriptor_t,   \
      cudnn##Result##Descriptor_t, cudnnConvolution##Short##Algo_t, size_t* bytes) {                          \
    return no_space(bytes);                                                                                   \
  }
SMSP_ALGORITHMS(Forward, Fwd, Tensor, Filter, Tensor)
SMSP_ALGORITHMS(BackwardData, BwdData, Filter, Tensor, Tensor)
SMSP_ALGORITHMS(BackwardFilter, BwdFilter, Tensor, Tensor, Filter)
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace smsp::libraries
