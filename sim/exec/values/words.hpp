// The words that a load or a store moves, in whichever memory.
#pragma once

#include "exec/values/decoder.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {

// The low bits of its mode: its size, up to a word, and whether it extends a sign.
inline constexpr Word kAccessBytes = 0x7;
inline constexpr Word kExtendsSign = 0x8;

inline Word size_mode(const Decoder& d) {
  return d.has("U8") || d.has("S8")     ? 1 | d.bit_if("S8", kExtendsSign)
         : d.has("U16") || d.has("S16") ? 2 | d.bit_if("S16", kExtendsSign)
                                        : 4;
}

inline Word size_mask(Word mode) { return low_word((Wide{1} << 8 * (mode & kAccessBytes)) - 1); }

/// The part of a word that a load from `address` gives.
inline Word extract(Word word, Word address, Word mode) {
  const Word mask = size_mask(mode);
  const Word value = word >> 8 * (address & 3) & mask;
  return (mode & kExtendsSign) != 0 && value > mask / 2 ? value | ~mask : value;
}

inline int words_of(const Decoder& d) { return d.has("128") ? 4 : d.has("64") ? 2 : 1; }

/// Emits `make(slot, bytes after the first)` for each word of a load. The one that overwrites the address goes last.
template <typename Make>
void emit_words(Decoder& d, Register result, Slot address, Make make) {
  for (const bool overwrites : {false, true}) {
    for (int word = 0; word < words_of(d); ++word) {
      const Slot slot = result_slot_of(result, word);
      if ((slot == address) == overwrites) d.emit(make(slot, static_cast<Word>(4 * word)));
    }
  }
}

}  // namespace smsp::exec
