#include "libraries/dnn/operations.hpp"

#include <algorithm>

#include "libraries/dnn/convolution.hpp"

namespace smsp::libraries {
namespace {

using estimates::Pass;

Sizes sizes_at(const Descriptor& operation, Descriptor::Name name) { return layout_of(operation.part(name)).sizes; }

GraphKind convolution_kind(const Descriptor& operation, const ConvolutionPass& pass, bool allows_tf32) {
  Tensor w = layout_of(operation.part(pass.w));
  w.element = element_of(static_cast<cudnnDataType_t>(operation.part(pass.w).one(CUDNN_ATTR_TENSOR_DATA_TYPE)));
  return {pass.name,
          convolution_shape(pass.pass, layout_of(operation.part(pass.x)), w, layout_of(operation.part(pass.y)),
                            operation.part(pass.how).all(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES), allows_tf32)};
}

GraphKind attention_kind(const Descriptor::Parts& operations, Pass pass, const Sizes& queries, std::int64_t keys) {
  expect(queries.size() == 4, CUDNN_STATUS_NOT_SUPPORTED);
  estimates::Attention shape{pass, queries[0] * queries[1], queries[2], keys, queries[3]};
  for (const auto& operation : operations) {
    shape.has_dropout |= operation->type == CUDNN_BACKEND_OPERATION_RNG_DESCRIPTOR;
    if (operation->type != CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR) continue;
    const std::int64_t mode =
        operation->part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR).one(CUDNN_ATTR_POINTWISE_MODE);
    // A causal mask keeps the scores whose row is no less than their column.
    shape.is_causal |= mode == CUDNN_POINTWISE_CMP_GE;
    if (mode != CUDNN_POINTWISE_ADD) continue;
    const Descriptor& added = operation->part(CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
    shape.has_bias |= !added.flag(CUDNN_ATTR_TENSOR_IS_VIRTUAL) && layout_of(added).sizes.back() == keys;
  }
  return {pass == Pass::forward ? "cudnn attention" : "cudnn attention backward", shape};
}

}  // namespace

const ConvolutionPass* pass_of(const Descriptor& operation) {
#define SMSP_ATTRIBUTES(pass, x, w, y)                                                                    \
  CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_BETA,        \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##x, \
      CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##w, CUDNN_ATTR_OPERATION_CONVOLUTION_##pass##_##y
  static constexpr ConvolutionPass kForward{Pass::forward, Op::convolve, "cudnn convolution",
                                            SMSP_ATTRIBUTES(FORWARD, X, W, Y)};
  static constexpr ConvolutionPass kData{Pass::data, Op::convolve_to_data, "cudnn convolution backward data",
                                         SMSP_ATTRIBUTES(BWD_DATA, DX, W, DY)};
  static constexpr ConvolutionPass kFilter{Pass::filter, Op::convolve_to_filter, "cudnn convolution backward filter",
                                           SMSP_ATTRIBUTES(BWD_FILTER, X, DW, DY)};
  switch (operation.type) {
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR: return &kForward;
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR: return &kData;
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR: return &kFilter;
    default: return nullptr;
  }
}

std::vector<const Descriptor*> results_of(const Descriptor& operation) {
  if (const ConvolutionPass* pass = pass_of(operation)) return {&operation.part(pass->result())};
  if (operation.type == sdpa::kType) {
    if (!operation.has(sdpa::kStats)) return {&operation.part(sdpa::kO)};
    return {&operation.part(sdpa::kO), &operation.part(sdpa::kStats)};
  }
  for (const Descriptor::Name name :
       {CUDNN_ATTR_OPERATION_POINTWISE_YDESC, CUDNN_ATTR_OPERATION_MATMUL_CDESC, CUDNN_ATTR_OPERATION_REDUCTION_YDESC,
        CUDNN_ATTR_OPERATION_RESHAPE_YDESC, CUDNN_ATTR_OPERATION_RNG_YDESC}) {
    if (operation.has(name)) return {&operation.part(name)};
  }
  lacks_use("cudnnBackendExecute with an operation of the cudnnBackendDescriptorType_t " +
            std::to_string(operation.type));
}

Tensor layout_of(const Descriptor& tensor) {
  return {.sizes = tensor.all(CUDNN_ATTR_TENSOR_DIMENSIONS), .strides = tensor.all(CUDNN_ATTR_TENSOR_STRIDES)};
}

GraphKind kind_of(const Descriptor::Parts& operations, bool allows_tf32) {
  std::vector<const Descriptor*> matmuls;
  for (const auto& operation : operations) {
    if (const ConvolutionPass* pass = pass_of(*operation)) return convolution_kind(*operation, *pass, allows_tf32);
    if (operation->type == sdpa::kType) {
      const Sizes values = sizes_at(*operation, sdpa::kV);
      expect(values.size() == 4, CUDNN_STATUS_BAD_PARAM);
      return attention_kind(operations, Pass::forward, sizes_at(*operation, sdpa::kQ), values[2]);
    }
    if (operation->type == CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR) matmuls.push_back(operation.get());
  }
  // Attention has two products forward and five backward. Those whose first factor is in memory, Q or dO, give scores.
  const auto scores = std::ranges::find_if(matmuls, [](const Descriptor* matmul) {
    return !matmul->part(CUDNN_ATTR_OPERATION_MATMUL_ADESC).flag(CUDNN_ATTR_TENSOR_IS_VIRTUAL);
  });
  if ((matmuls.size() != 2 && matmuls.size() != 5) || scores == matmuls.end())
    lacks_use("cudnnBackendExecute with a graph that is neither a convolution nor attention");
  return attention_kind(operations, matmuls.size() == 2 ? Pass::forward : Pass::backward,
                        sizes_at(**scores, CUDNN_ATTR_OPERATION_MATMUL_ADESC),
                        sizes_at(**scores, CUDNN_ATTR_OPERATION_MATMUL_CDESC).back());
}

}  // namespace smsp::libraries
