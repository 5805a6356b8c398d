// What the instructions on integers share.
#pragma once

#include "exec/values/decoder.hpp"
#include "exec/values/formats.hpp"
#include "exec/values/modes.hpp"

namespace smsp::exec {

// Modes. The bits below these are each instruction's own.
inline constexpr Word kUnsigned = 0x100;
inline constexpr Word kHigh = 0x200;
inline constexpr Word kWrap = 0x400;
inline constexpr Word kVariant = 0x800;

/// All ones if the value is signed and negative.
inline Word sign_fill(Word value, Lane in) { return (as_signed(value) >> 31) & all_or_none(!in.has(kUnsigned)); }
constexpr Word low_bits(Word count) { return ~(~Word{0} << (count & 31)) | all_or_none(count >= 32); }

/// An instruction with one result and `Sources` sources.
template <auto Compute, int Sources>
void decode_simple(Decoder& d) {
  Action action{.run = lanewise<Compute, Sources>, .results = {d.result(), kSink}};
  if (d.flag_result() != kFlagSink) return d.refuse();
  for (int index = 0; index < Sources; ++index) action.sources[index] = d.integer();
  action.mode = d.bit_if("U32", kUnsigned) | d.bit_if("U8", kUnsigned) | d.bit_if("W", kWrap) |
                d.bit_if("SH", kVariant) | d.bit_if("ACC", kVariant);
  d.emit(action);
}

/// VIADD on parts of a word, or with saturation.
void decode_add_parts(Decoder& d);

}  // namespace smsp::exec
