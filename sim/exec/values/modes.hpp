// A lane's function reads its modifiers from its mode. It is compiled once more for each mode that is common, which
// folds those tests away.
#pragma once

#include "exec/values/lanewise.hpp"

namespace smsp::exec {

/// The high half of a mode holds details, such as which part of a register is read. They are never compiled in.
inline constexpr int kDetailShift = 16;
inline constexpr Word kDetails = ~Word{0} << kDetailShift;

constexpr Word detail_of(Word mode, int nibble) { return mode >> (kDetailShift + 4 * nibble) & 0xf; }
constexpr Word as_detail(Word value, int nibble) { return value << (kDetailShift + 4 * nibble); }

template <auto Compute, Word Mode>
[[gnu::flatten]] auto in_mode(Lane in) {
  in.mode = (in.mode & kDetails) | Mode;
  return Compute(in);
}

/// Compiled once and not for each width of vectors, which keeps the build short.
template <auto Compute>
[[gnu::noinline, gnu::flatten]] auto rarely(Lane in) {
  return Compute(in);
}

template <auto Compute, int Sources, int Conditions, Word... Common>
Action::Run lanewise_for(Word mode) {
  Action::Run run = lanewise<Compute, Sources, Conditions>;
  ((run = (mode & ~kDetails) == Common ? lanewise<in_mode<Compute, Common>, Sources, Conditions> : run), ...);
  return run;
}

}  // namespace smsp::exec
