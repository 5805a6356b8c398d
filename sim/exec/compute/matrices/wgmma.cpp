// The MMAs of a warpgroup. Each warp computes its own 16 rows, at once.
#include "exec/compute/matrices/product.hpp"
#include "exec/compute/memory/access.hpp"
#include "exec/launch/swizzle.hpp"
#include "exec/values/vector_width.hpp"

namespace smsp::exec::computing {
namespace {

/// A matrix in shared memory, as its descriptor lays it out.
class Tile {
 public:
  /// `is_transposed` says that neighbouring elements run along M or N, and not along k.
  Tile(Warp& warp, Register descriptor, int first_word, bool is_transposed)
      : warp_(warp),
        low_(warp.registers.word(slot_of(descriptor, first_word), 0)),
        high_(warp.registers.word(slot_of(descriptor, first_word + 1), 0)),
        // A descriptor numbers the swizzles from the widest.
        swizzle_(static_cast<int>(-(high_ >> 30) & 3), high_ >> 17 & 7),
        is_transposed_(is_transposed) {}

  /// The n-th eight rows of A or columns of B, and the n-th 16 bytes of those along k.
  void read(int outer, int along, Fragment& fragment) const {
    const Word first = start_of(outer, along);
    const Word pitch = swizzle_.row_bytes();
    alignas(32) std::array<Word, kFragmentRows> rows;
    Word last = 0;
#pragma GCC unroll 1  // as a loop it becomes one vector
    for (Word row = 0; row < kFragmentRows; ++row) {
      rows[row] = swizzle_(first + row * pitch);
      last = std::max(last, rows[row]);
    }
    const std::vector<std::byte>& shared = warp_.block.shared;
    if (last + kRowBytes > shared.size()) find_bytes(warp_, 0, Space::shared, last, kRowBytes, Use::read);
    const std::byte* const base = shared.data();
    for (int row = 0; row < kFragmentRows; ++row) std::memcpy(row_of(fragment, row), base + rows[row], kRowBytes);
    if (is_transposed_) transpose(fragment);
  }

 private:
  static Word bytes_in(Word field) { return (field & 0x3fff) * kRowBytes; }

  [[nodiscard]] Word start_of(Word outer, Word along) const {
    const Word leading = bytes_in(low_ >> 16);
    const Word stride = bytes_in(high_);
    const Word pieces = swizzle_.row_bytes() / kRowBytes;
    if (pieces == 1) return bytes_in(low_) + outer * stride + along * leading;
    if (!is_transposed_) return bytes_in(low_) + outer * stride + along * kRowBytes;
    return bytes_in(low_) + (outer >> std::countr_zero(pieces)) * leading + (outer & (pieces - 1)) * kRowBytes +
           along * stride;
  }

  Warp& warp_;
  Word low_;
  Word high_;
  Swizzle swizzle_;
  bool is_transposed_;
};

struct WarpgroupMma {
  ProductKind kind;
  Slot result = kSink;
  Slot addend = kZero;
  Condition adds;
  std::optional<Register> a;  ///< if it is not in shared memory
  Register descriptors;       ///< four uniform registers: A's, and then B's
  bool transposes_a = false;
  bool transposes_b = false;
  bool negates = false;
  Slot metadata = kZero;
  Word selector = 0;
};

void run_wgmma(Warp& warp, const WarpgroupMma& mma) {
  Registers& registers = warp.registers;
  const ProductKind& kind = mma.kind;
  alignas(64) std::array<Fragments, 2> rows;
  const Tile a(warp, mma.descriptors, 0, mma.transposes_a);
  for (int along = 0; along < kind.fragments_of_a(); ++along) {
    for (int half = 0; half < 2; ++half) {
      if (mma.a) {
        rows[half][along] = registers.lanes(slot_of(*mma.a, 2 * along + half));
      } else {
        a.read(2 * (warp.index % Block::kWarpgroupWarps) + half, along, rows[half][along]);
      }
    }
  }
  Product product(kind, rows, registers.lanes(mma.metadata), mma.selector);
  if (mma.negates) product.negate();

  const Tile b(warp, mma.descriptors, 2, mma.transposes_b);
  const bool adds = mma.addend != kZero && registers.test(mma.adds).bits != 0;
  alignas(64) Fragments columns;
  for (int outer = 0; outer < kind.columns / kFragmentRows; ++outer) {
    for (int along = 0; along < kind.fragments; ++along) b.read(outer, along, columns[along]);
    const auto sums_from = [&](Slot first) { return static_cast<Slot>(first + outer * kind.sum_registers()); };
    product.add_columns(columns, registers, adds ? sums_from(mma.addend) : kZero, sums_from(mma.result));
  }
}

Operation decode_wgmma(OperationDecoder& d) {
  const std::optional<ProductKind> kind = product_kind_of(d.instruction);
  const Register result = d.take().reg;
  // The compiler ends a group that has no product with one that writes nothing.
  if (result.is_fixed()) return [](Warp& /*warp*/, LaneMask /*lanes*/) {};
  if (!kind || kind->halves != 2) return refuse(d);
  WarpgroupMma mma{.kind = *kind, .result = result_slot_of(result)};
  if (d.peek().kind == OperandKind::reg) {
    mma.negates = d.peek().negated;
    mma.a = d.take().reg;
  }
  const Operand& descriptors = d.take();
  const Register addend = d.take().reg;
  const int sums = kind->columns / kFragmentRows * kind->sum_registers();
  if (!descriptors.descriptor || !fits_register_file(result, sums) || !fits_register_file(addend, sums))
    return refuse(d);
  mma.descriptors = *descriptors.descriptor;
  mma.transposes_a = has_modifier(descriptors, "tnspA");
  mma.transposes_b = has_modifier(descriptors, "tnspB");
  mma.negates ^= has_modifier(descriptors, "NEGA") != has_modifier(descriptors, "NEGB");
  mma.addend = slot_of(addend);
  mma.adds = d.condition();
  if (kind->is_sparse) mma.metadata = slot_of(d.take().reg);
  if (d.peek().kind == OperandKind::integer) mma.selector = d.integer().flip;
  return [mma](Warp& warp, LaneMask /*lanes*/) { in_widest_vectors<run_wgmma, Warp&, const WarpgroupMma&>(warp, mma); };
}

}  // namespace

std::span<const OperationSemantics> wgmma_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"HGMMA", decode_wgmma},
      {"QGMMA", decode_wgmma},
      {"IGMMA", decode_wgmma},
      {"BGMMA", decode_wgmma},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
