// Batch normalisation and the descriptors of its tensors, which PyTorch takes from cuDNN's older API.
#include <algorithm>

#include "libraries/dnn/handle.hpp"

namespace smsp::libraries {
namespace {

struct TensorDescriptor {
  static constexpr int kBadHandle = CUDNN_STATUS_BAD_PARAM;

  Tensor tensor;
};

/// A descriptor with the memory that it describes.
struct Described {
  [[nodiscard]] Tensor tensor() const {
    Tensor whole = object_of<TensorDescriptor>(descriptor)->tensor;
    expect(first != nullptr && whole.sizes.size() > 2, CUDNN_STATUS_BAD_PARAM);
    whole.address = address_in(first);
    return whole;
  }

  cudnnTensorDescriptor_t descriptor;
  const void* first;
};

/// The pointers to alpha and beta.
struct Blend {
  const void* alpha;
  const void* beta;
};

class Normalisation {
 public:
  /// `channels` describes the scale, the bias and the statistics.
  Normalisation(const Described& x, cudnnTensorDescriptor_t channels, double epsilon)
      : x_(x.tensor()),
        channels_(channels),
        epsilon_(epsilon),
        let(x_.element == Element::fp64),
        images(let.load(x_)) {}

  [[nodiscard]] Tensor of_channels(const void* first) const { return Described{channels_, first}.tensor(); }
  /// The elements that share a mean.
  [[nodiscard]] double count() const {
    const Tensor one = object_of<TensorDescriptor>(channels_)->tensor;
    return static_cast<double>(x_.sizes[0] * pixels_of(x_)) / static_cast<double>(pixels_of(one));
  }
  Value sum(Value value) { return let(Op::sum, {value}, object_of<TensorDescriptor>(channels_)->tensor.sizes); }
  Value times(Value value, double factor) { return let(Op::multiply, {value, let.constant(factor)}); }
  Value mean(Value value) { return times(sum(value), 1 / count()); }
  Value inverse_deviation(Value variance) {
    return let(Op::divide, {let.constant(1), let(Op::root, {let(Op::add, {variance, let.constant(epsilon_)})})});
  }
  void write(const Blend& blend, Value value, const Tensor& to) {
    let.blend(number_at(blend.alpha), value, number_at(blend.beta), to);
  }
  void write_result(const Blend& blend, Value centred, Value inverse, const void* scale, const void* bias,
                    const Described& y) {
    const Value slope = let(Op::multiply, {inverse, let.load(of_channels(scale))});
    write(blend, let(Op::add, {let(Op::multiply, {centred, slope}), let.load(of_channels(bias))}), y.tensor());
  }
  void queue(cudnnHandle_t handle, const char* name, estimates::Pass pass) const {
    let.queue("cuDNN", name,
              estimates::BatchNorm{pass, bytes_of(x_.element), has_channels_last(x_), x_.sizes[0], x_.sizes[1],
                                   pixels_of(x_)},
              object_of<Dnn>(handle)->stream);
  }

 private:
  [[nodiscard]] double number_at(const void* pointer) const {
    expect(pointer != nullptr, CUDNN_STATUS_BAD_PARAM);
    return x_.element == Element::fp64 ? *static_cast<const double*>(pointer) : *static_cast<const float*>(pointer);
  }

  Tensor x_;
  cudnnTensorDescriptor_t channels_;
  double epsilon_;

 public:
  Writer let;
  const Value images;
};

void refuse_fusion(cudnnBatchNormOps_t operations) {
  if (operations != CUDNN_BATCHNORM_OPS_BN) lacks_use("cuDNN's batch normalisation together with an activation");
}

cudnnStatus_t no_space(std::size_t* bytes) {
  if (bytes == nullptr) return CUDNN_STATUS_BAD_PARAM;
  *bytes = 0;
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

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

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t descriptor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  const int sizes[] = {n, c, h, w};
  const int by_plane[] = {c * h * w, h * w, w, 1};
  const int by_pixel[] = {c * h * w, 1, w * c, c};
  return cudnnSetTensorNdDescriptor(descriptor, type, 4, sizes, format == CUDNN_TENSOR_NHWC ? by_pixel : by_plane);
}

cudnnStatus_t cudnnDeriveBNTensorDescriptor(cudnnTensorDescriptor_t derived, cudnnTensorDescriptor_t images,
                                            cudnnBatchNormMode_t mode) {
  return dnn_api([&] {
    Tensor tensor = object_of<TensorDescriptor>(images)->tensor;
    if (tensor.element != Element::fp64) tensor.element = Element::fp32;
    std::int64_t stride = 1;
    for (std::size_t index = tensor.sizes.size(); index-- > 0; stride *= tensor.sizes[index]) {
      if (index == 0 || (index > 1 && mode != CUDNN_BATCHNORM_PER_ACTIVATION)) tensor.sizes[index] = 1;
      tensor.strides[index] = stride;
    }
    object_of<TensorDescriptor>(derived)->tensor = tensor;
  });
}

cudnnStatus_t cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(cudnnHandle_t, cudnnBatchNormMode_t,
                                                                       cudnnBatchNormOps_t, cudnnTensorDescriptor_t,
                                                                       cudnnTensorDescriptor_t, cudnnTensorDescriptor_t,
                                                                       cudnnTensorDescriptor_t,
                                                                       cudnnActivationDescriptor_t, size_t* bytes) {
  return no_space(bytes);
}

cudnnStatus_t cudnnGetBatchNormalizationBackwardExWorkspaceSize(cudnnHandle_t, cudnnBatchNormMode_t,
                                                                cudnnBatchNormOps_t, cudnnTensorDescriptor_t,
                                                                cudnnTensorDescriptor_t, cudnnTensorDescriptor_t,
                                                                cudnnTensorDescriptor_t, cudnnTensorDescriptor_t,
                                                                cudnnTensorDescriptor_t, cudnnActivationDescriptor_t,
                                                                size_t* bytes) {
  return no_space(bytes);
}

cudnnStatus_t cudnnGetBatchNormalizationTrainingExReserveSpaceSize(cudnnHandle_t, cudnnBatchNormMode_t,
                                                                   cudnnBatchNormOps_t, cudnnActivationDescriptor_t,
                                                                   cudnnTensorDescriptor_t, size_t* bytes) {
  return no_space(bytes);
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(cudnnHandle_t handle, cudnnBatchNormMode_t, const void* alpha,
                                                      const void* beta, cudnnTensorDescriptor_t of_x, const void* x,
                                                      cudnnTensorDescriptor_t of_y, void* y,
                                                      cudnnTensorDescriptor_t channels, const void* scale,
                                                      const void* bias, const void* mean, const void* variance,
                                                      double epsilon) {
  return dnn_api([&] {
    Normalisation norm({of_x, x}, channels, epsilon);
    const Value centred = norm.let(Op::subtract, {norm.images, norm.let.load(norm.of_channels(mean))});
    const Value inverse = norm.inverse_deviation(norm.let.load(norm.of_channels(variance)));
    norm.write_result({alpha, beta}, centred, inverse, scale, bias, {of_y, y});
    norm.queue(handle, "cudnn batch norm inference", estimates::Pass::inference);
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardTrainingEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t, cudnnBatchNormOps_t operations, const void* alpha, const void* beta,
    cudnnTensorDescriptor_t of_x, const void* x, cudnnTensorDescriptor_t, const void*, cudnnTensorDescriptor_t of_y,
    void* y, cudnnTensorDescriptor_t channels, const void* scale, const void* bias, double momentum, void* running_mean,
    void* running_variance, double epsilon, void* saved_mean, void* saved_inverse, cudnnActivationDescriptor_t, void*,
    size_t, void*, size_t) {
  return dnn_api([&] {
    refuse_fusion(operations);
    Normalisation norm({of_x, x}, channels, epsilon);
    Writer& let = norm.let;
    const Value mean = norm.mean(norm.images);
    const Value centred = let(Op::subtract, {norm.images, mean});
    const Value variance = norm.mean(let(Op::multiply, {centred, centred}));
    const Value inverse = norm.inverse_deviation(variance);
    norm.write_result({alpha, beta}, centred, inverse, scale, bias, {of_y, y});
    if (running_mean != nullptr) {
      const double unbiased = norm.count() / std::max(norm.count() - 1, 1.0);
      let.blend(momentum, mean, 1 - momentum, norm.of_channels(running_mean));
      let.blend(momentum * unbiased, variance, 1 - momentum, norm.of_channels(running_variance));
    }
    if (saved_mean != nullptr) {
      let.store(mean, norm.of_channels(saved_mean));
      let.store(inverse, norm.of_channels(saved_inverse));
    }
    norm.queue(handle, "cudnn batch norm", estimates::Pass::forward);
  });
}

cudnnStatus_t cudnnBatchNormalizationBackwardEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t, cudnnBatchNormOps_t operations, const void* alpha, const void* beta,
    const void* alpha_of_sums, const void* beta_of_sums, cudnnTensorDescriptor_t of_x, const void* x,
    cudnnTensorDescriptor_t, const void*, cudnnTensorDescriptor_t of_dy, const void* dy, cudnnTensorDescriptor_t, void*,
    cudnnTensorDescriptor_t of_dx, void* dx, cudnnTensorDescriptor_t channels, const void* scale, const void*,
    void* dscale, void* dbias, double epsilon, const void* saved_mean, const void* saved_inverse,
    cudnnActivationDescriptor_t, void*, size_t, void*, size_t) {
  return dnn_api([&] {
    refuse_fusion(operations);
    Normalisation norm({of_x, x}, channels, epsilon);
    Writer& let = norm.let;
    const bool was_saved = saved_mean != nullptr;
    const Value centred =
        let(Op::subtract, {norm.images, was_saved ? let.load(norm.of_channels(saved_mean)) : norm.mean(norm.images)});
    const Value inverse = was_saved ? let.load(norm.of_channels(saved_inverse))
                                    : norm.inverse_deviation(norm.mean(let(Op::multiply, {centred, centred})));
    const Value normal = let(Op::multiply, {centred, inverse});
    const Value gradient = let.load(Described{of_dy, dy}.tensor());
    const Value of_bias = norm.sum(gradient);
    const Value of_scale = norm.sum(let(Op::multiply, {gradient, normal}));
    const Value through_sums =
        norm.times(let(Op::add, {let(Op::multiply, {normal, of_scale}), of_bias}), 1 / norm.count());
    const Value slope = let(Op::multiply, {inverse, let.load(norm.of_channels(scale))});
    norm.write({alpha, beta}, let(Op::multiply, {let(Op::subtract, {gradient, through_sums}), slope}),
               Described{of_dx, dx}.tensor());
    norm.write({alpha_of_sums, beta_of_sums}, of_scale, norm.of_channels(dscale));
    norm.write({alpha_of_sums, beta_of_sums}, of_bias, norm.of_channels(dbias));
    norm.queue(handle, "cudnn batch norm backward", estimates::Pass::backward);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace smsp::libraries
