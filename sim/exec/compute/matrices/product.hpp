// What the MMAs of a warp and of a warpgroup share: one warp's 16 rows, times 8 columns at a time.
#pragma once

#include "exec/compute/matrices/fragment.hpp"
#include "exec/values/decoder.hpp"

namespace smsp::exec::computing {

/// A row of an operand has up to this many fragments along k.
inline constexpr int kMostFragments = 4;
using Fragments = std::array<Fragment, kMostFragments>;

/// What an MMA's opcode and modifiers say.
struct ProductKind {
  enum class Sum : std::uint8_t { f32, f16, s32, saturated_s32, count_both, count_differing };

  Element a;
  Element b;
  Sum sum = Sum::f32;
  int halves = 2;  ///< of eight rows
  int columns = 8;
  int fragments = 2;  ///< along k, of B
  bool is_sparse = false;

  [[nodiscard]] int fragments_of_a() const { return is_sparse ? fragments / 2 : fragments; }
  /// For eight columns.
  [[nodiscard]] int sum_registers() const { return sum == Sum::f16 ? halves : 2 * halves; }
};

/// Nothing for an unknown type, shape or modifier.
std::optional<ProductKind> product_kind_of(const Instruction& instruction);

/// The factor of each word of a fragment, for an MMA with block scaling.
using Scales = std::array<LaneFloats, kMostFragments>;

class Product {
 public:
  /// `rows` are the fragments of each half of A. With sparsity `metadata` has their positions, in the lanes that
  /// `selector` picks.
  Product(const ProductKind& kind, std::array<Fragments, 2>& rows, const LaneWords& metadata, Word selector);

  void negate();
  void scale_rows(int half, const Scales& scales);

  /// Multiplies by eight columns, adds the registers from `addend` on, and writes those from `result` on. The addend
  /// may be kZero.
  void add_columns(const Fragments& columns, Registers& registers, Slot addend, Slot result,
                   const Scales* scales = nullptr) const;

 private:
  using Planes = std::array<LaneFloats, 8 * kMostFragments>;
  using Sums = std::array<LaneWords, 4>;

  void count_bits(const Fragments& columns, Sums& sums) const;
  void finish(Sums& sums, Registers& registers, Slot addend, Slot result) const;

  const ProductKind& kind_;
  const std::array<Fragments, 2>& rows_;
  alignas(64) std::array<Planes, 2> planes_;
};

/// Whether that many registers from `first` on exist, or it is RZ.
bool fits_register_file(Register first, int count);

}  // namespace smsp::exec::computing
