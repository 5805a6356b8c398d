// The result of a step, and how it comes from the device's memory and goes back. `Real` is float or double.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "exec/values/formats.hpp"
#include "program/libraries/rows.hpp"

namespace smsp::libraries {

/// It has no gaps, but its dimensions may lie in any order. Copies share the numbers.
template <class Real>
struct Array {
  Array() = default;
  /// The numbers start with any value.
  Array(Sizes all_sizes, Sizes all_strides)
      : sizes(std::move(all_sizes)), strides(std::move(all_strides)), numbers(new Real[count_of(sizes)]) {}
  explicit Array(const Sizes& all_sizes) : Array(all_sizes, packed_strides(all_sizes)) {}

  static Array filled(const Sizes& all_sizes, Real number) {
    Array array(all_sizes);
    std::fill_n(array.data(), count_of(all_sizes), number);
    return array;
  }

  [[nodiscard]] Real* data() const { return numbers.get(); }
  [[nodiscard]] Sizes strides_within(const Sizes& larger) const { return repeated_strides(sizes, strides, larger); }

  /// The same numbers, with the dimensions in the order of those strides.
  [[nodiscard]] Array laid_out(const Sizes& like) const {
    const Sizes wanted = packed_strides(sizes, like);
    if (repeated_strides(sizes, wanted, sizes) == strides_within(sizes)) return *this;
    Array copy(sizes, wanted);
    for_each_row(sizes, {wanted, strides}, Cores::all, [&](const Row& row) {
      const Run from = row.runs[1];
      for (std::int64_t at = 0; at < row.length; ++at)
        copy.data()[row.runs[0].start + at] = data()[from.start + at * from.stride];
    });
    return copy;
  }
  [[nodiscard]] Array packed() const { return laid_out(packed_strides(sizes)); }

  Sizes sizes;
  Sizes strides;
  std::shared_ptr<Real[]> numbers;
};

/// Integers and FP8 saturate, as the libraries' results do.
template <class Stored>
struct Plain {
  using Bits = Stored;
  static Stored decode(Stored bits) { return bits; }
  static Stored encode(double number) {
    using Limits = std::numeric_limits<Stored>;
    if (std::is_floating_point_v<Stored>) return static_cast<Stored>(number);
    if (std::isnan(number)) return 0;
    if (number >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<Stored>(std::max(std::nearbyint(number), static_cast<double>(Limits::min())));
  }
};

template <const exec::FloatFormat& kFormat>
struct Narrow {
  using Bits = std::conditional_t<kFormat.bits() == 8, std::uint8_t, std::uint16_t>;
  static float decode(Bits bits) { return kFormat.decode(bits); }
  static Bits encode(auto number) { return kFormat.encode(number, exec::Rounding::nearest, kFormat.bits() == 8); }
};

void with_format(Element element, const auto& work) {
  switch (element) {
    case Element::fp64: return work(Plain<double>());
    case Element::int64: return work(Plain<std::int64_t>());
    case Element::fp32: return work(Plain<float>());
    case Element::int32: return work(Plain<std::int32_t>());
    case Element::uint32: return work(Plain<std::uint32_t>());
    case Element::fp16: return work(Narrow<exec::kFp16>());
    case Element::bf16: return work(Narrow<exec::kBf16>());
    case Element::e4m3: return work(Narrow<exec::kE4m3>());
    case Element::e5m2: return work(Narrow<exec::kE5m2>());
    case Element::int8: return work(Plain<std::int8_t>());
    case Element::uint8: return work(Plain<std::uint8_t>());
  }
}

/// `first` is where the tensor's first element lies in this process.
template <class Real>
Array<Real> load(const Tensor& tensor, const std::byte* first) {
  Array<Real> array(tensor.sizes, packed_strides(tensor.sizes, tensor.strides));
  for_each_row(tensor.sizes, {array.strides, tensor.strides}, Cores::all, [&](const Row& row) {
    with_format(tensor.element, [&]<class Format>(Format) {
      typename Format::Bits bits{};
      constexpr std::int64_t kBytes = sizeof bits;
      Real* const to = array.data() + row.runs[0].start;
      for (std::int64_t at = 0; at < row.length; ++at) {
        std::memcpy(&bits, first + (row.runs[1].start + at * row.runs[1].stride) * kBytes, kBytes);
        to[at] = static_cast<Real>(Format::decode(bits));
      }
    });
  });
  return array;
}

template <class Real>
void store(const Array<Real>& array, const Tensor& tensor, std::byte* first) {
  // Elements that share a place are written in their order.
  const Cores cores = std::ranges::count(tensor.strides, 0) > 0 ? Cores::one : Cores::all;
  for_each_row(tensor.sizes, {tensor.strides, array.strides_within(tensor.sizes)}, cores, [&](const Row& row) {
    with_format(tensor.element, [&]<class Format>(Format) {
      const Run to = row.runs[0];
      const Run from = row.runs[1];
      for (std::int64_t at = 0; at < row.length; ++at) {
        const typename Format::Bits bits = Format::encode(array.data()[from.start + at * from.stride]);
        constexpr std::int64_t kBytes = sizeof bits;
        std::memcpy(first + (to.start + at * to.stride) * kBytes, &bits, kBytes);
      }
    });
  });
}

}  // namespace smsp::libraries
