// Runs a loop over a warp's lanes in the widest vector registers that this processor has. Each width gives the same
// bits, since the compiler is not allowed to fuse or to reorder floating-point arithmetic.
#pragma once

#include <array>
#include <cstdint>

namespace smsp::exec {

enum class VectorWidth : std::uint8_t { baseline, avx2, avx512 };

/// Starts as the widest that there is. A test may lower it.
extern VectorWidth vector_width;

#if defined(__x86_64__)

template <auto Body, typename... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,popcnt")]] void in_avx512(
    Arguments... arguments) {
  Body(arguments...);
}

template <auto Body, typename... Arguments>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,popcnt")]] void in_avx2(Arguments... arguments) {
  Body(arguments...);
}

template <auto Body, typename... Arguments>
[[gnu::noinline]] void in_baseline(Arguments... arguments) {
  Body(arguments...);
}

/// `Body`, with all that it calls, is compiled once for each width. `Arguments` are the types of its parameters,
/// of which those up to the last reference have to be given.
template <auto Body, typename... Arguments>
[[gnu::always_inline]] inline void in_widest_vectors(Arguments... arguments) {
  if (vector_width == VectorWidth::avx2) return in_avx2<Body, Arguments...>(arguments...);
  if (vector_width == VectorWidth::avx512) return in_avx512<Body, Arguments...>(arguments...);
  in_baseline<Body, Arguments...>(arguments...);
}

/// By VectorWidth, for a caller that chooses once.
template <auto Body, typename... Arguments>
inline constexpr std::array kInEachWidth = {in_baseline<Body, Arguments...>, in_avx2<Body, Arguments...>,
                                            in_avx512<Body, Arguments...>};

#else

template <auto Body, typename... Arguments>
inline constexpr std::array kInEachWidth = {Body, Body, Body};

template <auto Body, typename... Arguments>
void in_widest_vectors(Arguments... arguments) {
  Body(arguments...);
}

#endif

}  // namespace smsp::exec
