// Batch normalisation, which PyTorch takes from cuDNN's older API.
#include <algorithm>

#include "libraries/dnn/tensors.hpp"

namespace smsp::libraries {
namespace {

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
  void write_result(const Blend& blend, Value centred, Value inverse, const void* scale, const void* bias,
                    const Described& y) {
    const Value slope = let(Op::multiply, {inverse, let.load(of_channels(scale))});
    blend.write(let, let(Op::add, {let(Op::multiply, {centred, slope}), let.load(of_channels(bias))}), y.tensor());
  }
  void queue(cudnnHandle_t handle, const char* name, estimates::Pass pass) const {
    let.queue("cuDNN", name,
              estimates::BatchNorm{pass, bytes_of(x_.element), has_channels_last(x_), x_.sizes[0], x_.sizes[1],
                                   pixels_of(x_)},
              object_of<Dnn>(handle)->stream);
  }

 private:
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

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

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
    Blend{alpha, beta}.write(let, let(Op::multiply, {let(Op::subtract, {gradient, through_sums}), slope}),
                             Described{of_dx, dx}.tensor());
    Blend{alpha_of_sums, beta_of_sums}.write(let, of_scale, norm.of_channels(dscale));
    Blend{alpha_of_sums, beta_of_sums}.write(let, of_bias, norm.of_channels(dbias));
    norm.queue(handle, "cudnn batch norm backward", estimates::Pass::backward);
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha,
                                                     const void* beta, cudnnTensorDescriptor_t of_x, const void* x,
                                                     cudnnTensorDescriptor_t of_y, void* y,
                                                     cudnnTensorDescriptor_t channels, const void* scale,
                                                     const void* bias, double momentum, void* running_mean,
                                                     void* running_variance, double epsilon, void* saved_mean,
                                                     void* saved_inverse) {
  return cudnnBatchNormalizationForwardTrainingEx(
      handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, of_x, x, nullptr, nullptr, of_y, y, channels, scale, bias,
      momentum, running_mean, running_variance, epsilon, saved_mean, saved_inverse, nullptr, nullptr, 0, nullptr, 0);
}

cudnnStatus_t cudnnBatchNormalizationBackward(cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha,
                                              const void* beta, const void* alpha_of_sums, const void* beta_of_sums,
                                              cudnnTensorDescriptor_t of_x, const void* x,
                                              cudnnTensorDescriptor_t of_dy, const void* dy,
                                              cudnnTensorDescriptor_t of_dx, void* dx, cudnnTensorDescriptor_t channels,
                                              const void* scale, void* dscale, void* dbias, double epsilon,
                                              const void* saved_mean, const void* saved_inverse) {
  return cudnnBatchNormalizationBackwardEx(handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, alpha_of_sums,
                                           beta_of_sums, of_x, x, nullptr, nullptr, of_dy, dy, nullptr, nullptr, of_dx,
                                           dx, channels, scale, nullptr, dscale, dbias, epsilon, saved_mean,
                                           saved_inverse, nullptr, nullptr, 0, nullptr, 0);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace smsp::libraries
