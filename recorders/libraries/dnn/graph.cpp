#include "libraries/dnn/graph.hpp"

#include <bit>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "libraries/dnn/operations.hpp"
#include "stand_in/host.hpp"

namespace smsp::libraries {
namespace {

std::int64_t id_of(const Descriptor& tensor) { return tensor.one(CUDNN_ATTR_TENSOR_UNIQUE_ID); }

/// With the last dimension innermost.
Sizes falling_strides(std::size_t rank) {
  Sizes strides(rank);
  for (std::size_t index = 0; index < rank; ++index) strides[index] = static_cast<std::int64_t>(rank - index);
  return strides;
}

class GraphWriter {
 public:
  /// With more than one of `repeats`, each takes one index of the tensors' first dimension.
  GraphWriter(const Descriptor::Parts& operations, const Descriptor& pack, bool is_wide, std::int64_t repeats);

  Writer let;

 private:
  [[nodiscard]] Tensor shaped(const Descriptor& tensor) const;
  [[nodiscard]] Tensor placed(const Descriptor& tensor) const;
  Value input(const Descriptor& operation, Descriptor::Name name);
  void output(const Descriptor& tensor, Value value, double alpha = 1, double beta = 0);
  Value reshaped(Value value, const Sizes& laid_out, const Tensor& as);

  void add(const Descriptor& operation);
  void add_convolution(const Descriptor& operation, const ConvolutionPass& pass);
  void add_attention(const Descriptor& operation);
  Value pointwise(const Descriptor& operation);
  Value reduction(const Descriptor& operation);
  Value random_mask(const Descriptor& operation);

  std::int64_t repeats_;
  // These are by the tensors' ids.
  std::map<std::int64_t, std::uint64_t> addresses_;
  std::map<std::int64_t, const Descriptor*> producers_;  ///< that are yet to be added
  std::map<std::int64_t, Value> values_;
};

GraphWriter::GraphWriter(const Descriptor::Parts& operations, const Descriptor& pack, bool is_wide,
                         std::int64_t repeats)
    : let(is_wide, repeats), repeats_(repeats) {
  const Sizes ids = pack.all(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const Sizes pointers = pack.all(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
  expect(ids.size() == pointers.size(), CUDNN_STATUS_BAD_PARAM);
  for (std::size_t index = 0; index < ids.size(); ++index) addresses_[ids[index]] = pointers[index];
  for (const auto& operation : operations) {
    for (const Descriptor* result : results_of(*operation)) producers_[id_of(*result)] = operation.get();
  }
  for (const auto& operation : operations) {
    if (producers_.contains(id_of(*results_of(*operation).front()))) add(*operation);
  }
}

Tensor GraphWriter::shaped(const Descriptor& tensor) const {
  Tensor layout = layout_of(tensor);
  if (repeats_ > 1 && std::exchange(layout.sizes[0], 1) > 1) layout.apart = layout.strides[0];
  return layout;
}

Tensor GraphWriter::placed(const Descriptor& tensor) const {
  if (tensor.has(CUDNN_ATTR_TENSOR_RAGGED_OFFSET_DESC)) lacks_use("cudnnBackendExecute with a ragged tensor");
  expect(addresses_.contains(id_of(tensor)), CUDNN_STATUS_BAD_PARAM);
  Tensor whole = shaped(tensor);
  whole.element = element_of(static_cast<cudnnDataType_t>(tensor.one(CUDNN_ATTR_TENSOR_DATA_TYPE)));
  whole.address = addresses_.at(id_of(tensor));
  return whole;
}

Value GraphWriter::input(const Descriptor& operation, Descriptor::Name name) {
  const Descriptor& tensor = operation.part(name);
  const std::int64_t id = id_of(tensor);
  if (producers_.contains(id)) add(*producers_.at(id));
  if (values_.contains(id)) return values_.at(id);
  const Tensor whole = placed(tensor);
  if (!tensor.flag(CUDNN_ATTR_TENSOR_IS_BY_VALUE)) return values_[id] = let.load(whole);
  const auto* const number = std::bit_cast<const void*>(whole.address);
  expect(number != nullptr, CUDNN_STATUS_BAD_PARAM);
  switch (whole.element) {
    case Element::fp32: return let.constant(*static_cast<const float*>(number));
    case Element::fp64: return let.constant(*static_cast<const double*>(number));
    case Element::int32: return let.constant(*static_cast<const std::int32_t*>(number));
    case Element::int64: return let.constant(static_cast<double>(*static_cast<const std::int64_t*>(number)));
    default: lacks_use("cudnnBackendExecute with a number of 16 bits that is passed by value");
  }
}

void GraphWriter::output(const Descriptor& tensor, Value value, double alpha, double beta) {
  if (alpha != 1) value = let(Op::multiply, {value, let.constant(alpha)});
  if (!tensor.flag(CUDNN_ATTR_TENSOR_IS_VIRTUAL)) let.blend(1, value, beta, placed(tensor));
  values_[id_of(tensor)] = value;
}

Value GraphWriter::reshaped(Value value, const Sizes& laid_out, const Tensor& as) {
  return let.step({Op::view, {value}, as, laid_out});
}

void GraphWriter::add(const Descriptor& operation) {
  const std::vector<const Descriptor*> results = results_of(operation);
  for (const Descriptor* result : results) producers_.erase(id_of(*result));
  if (const ConvolutionPass* pass = pass_of(operation)) return add_convolution(operation, *pass);
  if (operation.type == sdpa::kType) return add_attention(operation);
  const Descriptor& result = *results.front();
  switch (operation.type) {
    case CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR: return output(result, pointwise(operation));
    case CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR: return output(result, reduction(operation));
    case CUDNN_BACKEND_OPERATION_RNG_DESCRIPTOR: return output(result, random_mask(operation));
    case CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR:
      return output(result,
                    reshaped(input(operation, CUDNN_ATTR_OPERATION_RESHAPE_XDESC),
                             layout_of(operation.part(CUDNN_ATTR_OPERATION_RESHAPE_XDESC)).strides, shaped(result)));
    default:
      if (operation.has(CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC))
        lacks_use("cudnnBackendExecute for attention on sequences of several lengths");
      return output(result, let(Op::product, {input(operation, CUDNN_ATTR_OPERATION_MATMUL_ADESC),
                                              input(operation, CUDNN_ATTR_OPERATION_MATMUL_BDESC)}));
  }
}

void GraphWriter::add_convolution(const Descriptor& operation, const ConvolutionPass& pass) {
  const Descriptor& how = operation.part(pass.how);
  const Descriptor& result = operation.part(pass.result());
  const Sizes sizes = layout_of(result).sizes;
  Sizes numbers;
  for (const Descriptor::Name name :
       {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_ATTR_CONVOLUTION_DILATIONS}) {
    expect(how.all(name).size() + 2 == sizes.size(), CUDNN_STATUS_BAD_PARAM);
    std::ranges::copy(how.all(name), std::back_inserter(numbers));
  }
  numbers.push_back(how.one(CUDNN_ATTR_CONVOLUTION_CONV_MODE) == CUDNN_CONVOLUTION ? 1 : 0);
  const Value first = input(operation, pass.op == Op::convolve_to_data ? pass.y : pass.x);
  const Value second = input(operation, pass.op == Op::convolve_to_filter ? pass.y : pass.w);
  output(result, let(pass.op, {first, second}, sizes, numbers), operation.real(pass.alpha, 1),
         operation.real(pass.beta, 0));
}

void GraphWriter::add_attention(const Descriptor& operation) {
  if (operation.attributes.rbegin()->first > sdpa::kScale)
    lacks_use("cudnnBackendExecute for attention as one operation, with a mask, pages or several lengths");
  Tensor turned = shaped(operation.part(sdpa::kK));
  Sizes rows = shaped(operation.part(sdpa::kQ)).sizes;
  expect(turned.sizes.size() == 4, CUDNN_STATUS_BAD_PARAM);
  const Sizes strides = turned.strides;
  std::swap(turned.sizes[2], turned.sizes[3]);
  std::swap(turned.strides[2], turned.strides[3]);
  rows.back() = 1;

  Value scores = let(Op::product, {input(operation, sdpa::kQ), reshaped(input(operation, sdpa::kK), strides, turned)});
  if (operation.has(sdpa::kScale)) scores = let(Op::multiply, {scores, input(operation, sdpa::kScale)});
  const Value largest = let(Op::largest, {scores}, rows);
  const Value weights = let(Op::exponential, {let(Op::subtract, {scores, largest})});
  const Value sums = let(Op::sum, {weights}, rows);
  output(operation.part(sdpa::kO), let(Op::divide, {let(Op::product, {weights, input(operation, sdpa::kV)}), sums}));
  if (operation.has(sdpa::kStats))
    output(operation.part(sdpa::kStats), let(Op::add, {largest, let(Op::logarithm, {sums})}));
}

Value GraphWriter::pointwise(const Descriptor& operation) {
  const Descriptor& how = operation.part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
  const std::int64_t mode = how.one(CUDNN_ATTR_POINTWISE_MODE);
  if (mode == CUDNN_POINTWISE_GEN_INDEX) {
    const Sizes sizes = shaped(operation.part(CUDNN_ATTR_OPERATION_POINTWISE_YDESC)).sizes;
    const std::int64_t axis = how.one(CUDNN_ATTR_POINTWISE_AXIS);
    expect(axis >= (repeats_ > 1 ? 1 : 0) && axis < std::ssize(sizes), CUDNN_STATUS_NOT_SUPPORTED);
    return let(Op::index, {}, sizes, {axis});
  }
  const auto scaled = [&](Descriptor::Name name, Descriptor::Name alpha) {
    const Value value = input(operation, name);
    return operation.real(alpha, 1) == 1 ? value : let(Op::scale, {let.constant(operation.real(alpha, 1)), value});
  };
  const Value x = scaled(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1);
  const auto b = [&] { return scaled(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2); };
  switch (mode) {
    case CUDNN_POINTWISE_IDENTITY: return x;
    case CUDNN_POINTWISE_EXP: return let(Op::exponential, {x});
    case CUDNN_POINTWISE_LOG: return let(Op::logarithm, {x});
    case CUDNN_POINTWISE_TANH_FWD: return let(Op::tanh, {x});
    case CUDNN_POINTWISE_RECIPROCAL: return let(Op::divide, {let.constant(1), x});
    case CUDNN_POINTWISE_ADD: return let(Op::add, {x, b()});
    case CUDNN_POINTWISE_SUB: return let(Op::subtract, {x, b()});
    case CUDNN_POINTWISE_MUL: return let(Op::multiply, {x, b()});
    case CUDNN_POINTWISE_DIV: return let(Op::divide, {x, b()});
    case CUDNN_POINTWISE_CMP_GT: return let(Op::greater, {x, b()});
    case CUDNN_POINTWISE_CMP_GE: return let(Op::greater_or_equal, {x, b()});
    case CUDNN_POINTWISE_CMP_LT: return let(Op::greater, {b(), x});
    case CUDNN_POINTWISE_CMP_LE: return let(Op::greater_or_equal, {b(), x});
    case CUDNN_POINTWISE_BINARY_SELECT:
      return let(Op::select, {x, b(), input(operation, CUDNN_ATTR_OPERATION_POINTWISE_TDESC)});
    case CUDNN_POINTWISE_RELU_FWD: {
      if (how.real(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE, 0) != 0)
        lacks_use("cudnnBackendExecute with a leaky ReLU");
      const Value above = let(Op::maximum, {x, let.constant(how.real(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP, 0))});
      if (!how.has(CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP)) return above;
      return let(Op::minimum, {above, let.constant(how.real(CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, 0))});
    }
    default: lacks_use("cudnnBackendExecute with the cudnnPointwiseMode_t " + std::to_string(mode));
  }
}

Value GraphWriter::reduction(const Descriptor& operation) {
  const std::int64_t mode = operation.part(CUDNN_ATTR_OPERATION_REDUCTION_DESC).one(CUDNN_ATTR_REDUCTION_OPERATOR);
  if (mode != CUDNN_REDUCE_TENSOR_ADD && mode != CUDNN_REDUCE_TENSOR_MAX)
    lacks_use("cudnnBackendExecute with the cudnnReduceTensorOp_t " + std::to_string(mode));
  const Sizes from = shaped(operation.part(CUDNN_ATTR_OPERATION_REDUCTION_XDESC)).sizes;
  const Sizes to = shaped(operation.part(CUDNN_ATTR_OPERATION_REDUCTION_YDESC)).sizes;
  expect(from.size() == to.size(), CUDNN_STATUS_BAD_PARAM);
  // A dimension may shrink to a divisor, as the heads of the queries do to those of the keys. So each is split in two.
  Sizes split;
  Sizes kept;
  for (std::size_t index = 0; index < from.size(); ++index) {
    split.insert(split.end(), {to[index], from[index] / to[index]});
    kept.insert(kept.end(), {to[index], 1});
  }
  const Value parts = reshaped(input(operation, CUDNN_ATTR_OPERATION_REDUCTION_XDESC), falling_strides(from.size()),
                               {.sizes = split, .strides = falling_strides(split.size())});
  return reshaped(let(mode == CUDNN_REDUCE_TENSOR_ADD ? Op::sum : Op::largest, {parts}, kept),
                  falling_strides(kept.size()), {.sizes = to, .strides = falling_strides(to.size())});
}

Value GraphWriter::random_mask(const Descriptor& operation) {
  const Descriptor& how = operation.part(CUDNN_ATTR_OPERATION_RNG_DESC);
  if (how.one(CUDNN_ATTR_RNG_DISTRIBUTION) != CUDNN_RNG_DISTRIBUTION_BERNOULLI ||
      !operation.has(CUDNN_ATTR_OPERATION_RNG_OFFSET_DESC)) {
    lacks_use("cudnnBackendExecute with random numbers that are not those of dropout");
  }
  record::tell_once(
      "cuDNN's dropout drops the right share of the attention weights, but not the same ones as the GPU.");
  return let(Op::bernoulli,
             {let.constant(how.real(CUDNN_ATTR_RNG_BERNOULLI_DIST_PROBABILITY, 0)),
              input(operation, CUDNN_ATTR_OPERATION_RNG_SEED), input(operation, CUDNN_ATTR_OPERATION_RNG_OFFSET_DESC)},
             shaped(operation.part(CUDNN_ATTR_OPERATION_RNG_YDESC)).sizes);
}

/// Attention is computed for one sequence at a time, so that its scores fit in memory, unless a result in memory is a
/// sum over the batch.
std::int64_t sequences_of(const Descriptor::Parts& operations) {
  std::optional<std::int64_t> batch;
  for (const auto& operation : operations) {
    for (const Descriptor* result : results_of(*operation)) {
      const std::int64_t size = layout_of(*result).sizes.front();
      if (!result->flag(CUDNN_ATTR_TENSOR_IS_VIRTUAL)) batch = batch.value_or(size) == size ? size : 1;
    }
  }
  return batch.value_or(1);
}

}  // namespace

void queue_graph(const Descriptor::Parts& operations, const Descriptor& pointers, bool allows_tf32,
                 cudaStream_t stream) {
  const GraphKind kind = kind_of(operations, allows_tf32);
  const auto* const convolution = std::get_if<estimates::Convolution>(&kind.shape);
  const GraphWriter graph(operations, pointers, convolution != nullptr && convolution->math == estimates::Math::fp64,
                          convolution != nullptr ? 1 : sequences_of(operations));
  graph.let.queue("cuDNN", kind.name, kind.shape, stream);
}

}  // namespace smsp::libraries
