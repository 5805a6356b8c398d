// How TMA and wgmma spread the rows of a tile over the banks of shared memory.
#pragma once

#include "exec/values/registers.hpp"

namespace smsp::exec {

/// The pieces of a 128-byte line change places, by the low bits of the line's number.
class Swizzle {
 public:
  static constexpr Word kPieceBytes = 16;

  /// `mode` is a CUtensorMapSwizzle. The pattern starts at a line whose number ends in `first_line`.
  explicit Swizzle(int mode, Word first_line = 0)
      : lines_(kLines.at(mode)), shift_(kShifts.at(mode)), first_line_(first_line) {}

  /// Of the rows that it is meant for.
  [[nodiscard]] Word row_bytes() const { return (lines_ + 1) << shift_; }
  Word operator()(Word address) const { return address ^ (((address >> 7) - first_line_) & lines_) << shift_; }

 private:
  static constexpr std::array<Word, 7> kLines = {0, 1, 3, 7, 3, 3, 1};
  static constexpr std::array<int, 7> kShifts = {4, 4, 4, 4, 5, 5, 6};

  Word lines_;
  int shift_;
  Word first_line_;
};

}  // namespace smsp::exec
