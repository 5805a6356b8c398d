#include "exec/compute/matrices/fragment.hpp"

#include <algorithm>

#include "exec/values/formats.hpp"

namespace smsp::exec::computing {
namespace {

/// `Decode` takes an element in the low bits of a word.
template <int kBits, auto Decode>
void widen_each(const Fragment& fragment, LaneFloats* planes) {
  const Fragment words = fragment;
  for (int element = 0; element < 32 / kBits; ++element) {
    for (int lane = 0; lane < kWarpLanes; ++lane) planes[element][lane] = Decode(words[lane] >> kBits * element);
  }
}

template <int kBits, auto Decode>
constexpr Element kElement = {kBits, in_widest_vectors<widen_each<kBits, Decode>, const Fragment&, LaneFloats*>};

template <const FloatFormat& kFormat, int kShift = 0>
float real(Word bits) {
  return kFormat.decode(bits >> kShift);
}

/// The sums of a product of integers are exact in floats, since they stay below 2^24.
template <int kBits, bool kIsSigned>
float integer(Word bits) {
  const Word top = bits << (32 - kBits);
  return static_cast<float>(kIsSigned ? as_signed(top) >> (32 - kBits) : as_signed(top >> (32 - kBits)));
}

}  // namespace

std::optional<Element> element_named(std::string_view name, bool is_packed) {
  static constexpr auto kElements = std::to_array<std::pair<std::string_view, Element>>({
      {"F16", kElement<16, real<kFp16>>},
      {"BF16", kElement<16, real<kBf16>>},
      {"TF32", kElement<32, real<kTf32>>},
      {"E4M3", kElement<8, real<kE4m3>>},
      {"E5M2", kElement<8, real<kE5m2>>},
      {"E3M2", kElement<8, real<kE3m2>>},
      {"E2M3", kElement<8, real<kE2m3>>},
      {"E2M1", kElement<8, real<kE2m1, 2>>},
      {"S8", kElement<8, integer<8, true>>},
      {"U8", kElement<8, integer<8, false>>},
      {"S4", kElement<4, integer<4, true>>},
      {"U4", kElement<4, integer<4, false>>},
  });
  if (is_packed && name == "E2M1") return kElement<4, real<kE2m1>>;
  const auto* found = std::ranges::find(kElements, name, &std::pair<std::string_view, Element>::first);
  return found == kElements.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace smsp::exec::computing
