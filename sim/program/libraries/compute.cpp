#include "program/libraries/compute.hpp"

#include <bit>
#include <numeric>
#include <vector>

#include "program/libraries/pointwise.hpp"
#include "program/libraries/products.hpp"
#include "program/libraries/random_numbers.hpp"
#include "support/parallel.hpp"

namespace smsp::libraries {
namespace {

template <class Real>
Array<Real> viewed(const Step& step, const Array<Real>& input) {
  if (count_of(input.sizes) != count_of(step.tensor.sizes))
    throw InputError("a library's call reshapes a tensor to another number of elements");
  Array<Real> view = input.laid_out(step.numbers);
  view.sizes = step.tensor.sizes;
  view.strides = packed_strides(view.sizes, step.tensor.strides);
  return view;
}

template <class Real>
Array<Real> coordinates(const Step& step) {
  Sizes sizes(step.tensor.sizes.size(), 1);
  sizes.at(step.numbers[0]) = step.tensor.sizes.at(step.numbers[0]);
  Array<Real> array(sizes);
  std::iota(array.data(), array.data() + count_of(sizes), std::int64_t{0});
  return array;
}

template <class Real>
Array<Real> random_array(const Step& step) {
  Array<Real> array(step.tensor.sizes);
  const RandomNumbers numbers{static_cast<Generator>(step.numbers[0]), static_cast<Distribution>(step.numbers[1]),
                              static_cast<std::uint64_t>(step.numbers[2]), static_cast<std::uint64_t>(step.numbers[3])};
  numbers.generate(count_of(array.sizes), [&](std::uint64_t index, double number) { array.data()[index] = number; });
  return array;
}

/// It depends only on its inputs and on each element's place, so a backward pass finds the forward one's.
template <class Real>
Array<Real> bernoulli(const Step& step, const std::vector<Array<Real>>& inputs, std::int64_t repeat) {
  const auto bits_of = [&](int input) { return std::bit_cast<std::uint64_t>(double{*inputs[input].data()}); };
  Array<Real> array(step.tensor.sizes);
  const std::int64_t count = count_of(array.sizes);
  for (std::int64_t index = 0; index < count; ++index)
    array.data()[index] = philox(bits_of(1), bits_of(2), repeat * count + index)[0] * 0x1p-32 < *inputs[0].data();
  return array;
}

template <class Real>
Array<Real> result_of(const Step& step, const std::vector<Array<Real>>& inputs, std::int64_t repeat) {
  switch (step.op) {
    case Op::constant: return Array<Real>::filled({}, static_cast<Real>(std::bit_cast<double>(step.numbers[0])));
    case Op::view: return viewed(step, inputs[0]);
    case Op::index: return coordinates<Real>(step);
    case Op::random_numbers: return random_array<Real>(step);
    case Op::bernoulli: return bernoulli(step, inputs, repeat);
    case Op::product: return product(inputs[0], inputs[1]);
    case Op::convolve:
    case Op::convolve_to_data:
    case Op::convolve_to_filter: return convolution(step, inputs[0], inputs[1]);
    case Op::sum:
    case Op::largest:
    case Op::least: return reduced(step.op, inputs[0], step.tensor.sizes);
    default: return pointwise(step.op, inputs);
  }
}

template <class Real>
void compute_once(const std::vector<Step>& steps, const Locate& locate, std::int64_t repeat) {
  std::vector<int> uses_left(steps.size());
  for (const Step& step : steps) {
    for (const int input : step.inputs) ++uses_left.at(input);
  }
  std::vector<Array<Real>> results(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    std::vector<Array<Real>> inputs;
    for (const int input : step.inputs)
      inputs.push_back(--uses_left[input] > 0 ? results[input] : std::move(results[input]));
    if (step.op == Op::store) {
      store(inputs[0], step.tensor, locate(index, repeat));
    } else {
      results[index] =
          step.op == Op::load ? load<Real>(step.tensor, locate(index, repeat)) : result_of(step, inputs, repeat);
    }
  }
}

}  // namespace

void compute(const Recipe& recipe, const Locate& locate) {
  for_each_index(recipe.repeats, [&](std::size_t repeat) {
    (recipe.is_wide ? compute_once<double> : compute_once<float>)(recipe.steps, locate, repeat);
  });
}

}  // namespace smsp::libraries
