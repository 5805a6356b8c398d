// The mode of an action that compares.
#pragma once

#include "exec/values/formats.hpp"

namespace smsp::exec {

// The outcomes for which it holds.
inline constexpr Word kLess = 1;
inline constexpr Word kEqual = 2;
inline constexpr Word kGreater = 4;
inline constexpr Word kUnordered = 8;
inline constexpr Word kOutcomes = 0xf;
inline constexpr Word kFlushed = 0x10;
inline constexpr Word kOfBf16 = 0x100;
inline constexpr Word kFirstIsSingle = 0x200;  ///< though halves are compared
inline constexpr Word kSecondIsSingle = 0x400;

// What its operands stand for, which matters only when one of them is unknown.
inline constexpr Word kTypicalReal = 0x20;
inline constexpr Word kTypicalCount = 0x40;
inline constexpr Word kTypicalHalf = 0x80;

/// Gives the outcome for one lane. Sources 0 and 1 are compared; a double has its high word two sources on.
using Order = Word (*)(Lane);

inline const FloatFormat& compared_format(Word mode) { return (mode & kOfBf16) != 0 ? kBf16 : kFp16; }

}  // namespace smsp::exec
