// What a call of a closed library computes, as a few steps on tensors. Each library's replacement writes its calls so,
// and smsp computes them all in the same way.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "timing/estimates/shapes.hpp"

namespace smsp::libraries {

using Sizes = std::vector<std::int64_t>;

enum class Element : std::uint8_t { fp64, int64, fp32, int32, uint32, fp16, bf16, e4m3, e5m2, int8, uint8 };

constexpr int bytes_of(Element element) {
  return element <= Element::int64 ? 8 : element <= Element::uint32 ? 4 : element <= Element::bf16 ? 2 : 1;
}

/// Strides are in elements, and may be zero or negative.
struct Tensor {
  Element element = Element::fp32;
  std::uint64_t address = 0;
  Sizes sizes;
  Sizes strides;
  std::int64_t apart = 0;  ///< from one repeat of the recipe to the next
  bool is_table = false;   ///< `address` is that of a pointer for each repeat, to which `apart` is added once
};

/// The inputs of a step have the same number of dimensions, or none. A size of 1 goes with any other.
enum class Op : std::uint8_t {
  constant,  ///< its number holds the bits of a double
  load,      ///< the elements of its tensor
  store,
  view,            ///< lays its input out with the strides in its numbers, and reads that as its tensor
  index,           ///< the coordinates of its tensor along the dimension that its number gives
  random_numbers,  ///< its numbers are those of RandomNumbers
  bernoulli,       ///< from a probability, a seed and an offset, in the sizes of its tensor
  product,         ///< of the last two dimensions
  // The numbers of these three are the paddings, the strides and the dilations, and then whether the filter is flipped.
  convolve,            ///< x and w give y, in the sizes of its tensor
  convolve_to_data,    ///< y and w give x
  convolve_to_filter,  ///< x and y give w
  // These reduce to the sizes of their tensor.
  sum,
  largest,
  least,
  // The rest work element by element.
  negate,
  absolute,
  exponential,
  logarithm,
  root,
  tanh,
  gelu,  ///< with tanh
  gelu_slope,
  add,
  subtract,
  multiply,
  scale,  ///< multiplies, but where the first input is zero it ignores the second, even a NaN
  divide,
  maximum,
  minimum,
  equal,
  greater,
  greater_or_equal,
  select,  ///< the first input where the third is not zero, and the second elsewhere
};

struct Step {
  Op op = Op::constant;
  std::vector<int> inputs;  ///< earlier steps
  Tensor tensor;
  Sizes numbers;
};

struct Recipe {
  std::int64_t repeats = 1;  ///< which are independent of each other
  bool is_wide = false;      ///< it computes in FP64, and otherwise in FP32
  std::vector<Step> steps;
};

struct Call {
  std::string name;
  std::string library;
  estimates::Shape shape;
  Recipe recipe;
};

}  // namespace smsp::libraries
