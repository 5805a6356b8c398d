// The MMAs of one warp. PTX documents which lane holds which element.
#include <algorithm>
#include <cmath>

#include "exec/compute/matrices/product.hpp"
#include "exec/compute/warp.hpp"
#include "exec/values/formats.hpp"
#include "sass/isa/operand_widths.hpp"

namespace smsp::exec::computing {
namespace {

struct BlockScaling {
  Slot of_rows = kZero;
  Slot of_columns = kZero;
  Source selectors;  ///< from the lowest bit: A's byte (2 bits) and pair of lanes (1), B's byte (2) and lane (2)
  int count = 1;     ///< along k
  bool are_powers_of_two = true;
};

struct WarpMma {
  ProductKind kind;
  Slot result = kSink;
  Slot addend = kZero;
  Register a;
  Register b;
  bool negates = false;
  Slot metadata = kZero;
  Word selector = 0;
  std::optional<BlockScaling> scaling;
};

/// Each row's scales are in one of its lanes, from some byte on.
[[gnu::noinline]] Scales scales_of(const WarpMma& mma, const LaneWords& words, Word lane_in_row, Word first_byte) {
  Scales scales{};
  for (int along = 0; along < mma.kind.fragments; ++along) {
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const int block = (kRowLanes * along + lane % kRowLanes) * mma.scaling->count / (kRowLanes * mma.kind.fragments);
      const Word scale = words[lane / kRowLanes * kRowLanes + lane_in_row] >> 8 * ((first_byte + block) % 4);
      scales[along][lane] = mma.scaling->are_powers_of_two ? kUe8m0.decode(scale) : kUe4m3.decode(scale);
    }
  }
  return scales;
}

void run_mma(Warp& warp, const WarpMma& mma) {
  Registers& registers = warp.registers;
  const ProductKind& kind = mma.kind;
  alignas(64) std::array<Fragments, 2> rows;
  alignas(64) Fragments columns;
  for (int along = 0; along < kind.fragments_of_a(); ++along) {
    for (int half = 0; half < kind.halves; ++half) {
      rows[half][along] = registers.lanes(slot_of(mma.a, kind.halves * along + half));
    }
  }
  for (int along = 0; along < kind.fragments; ++along) columns[along] = registers.lanes(slot_of(mma.b, along));
  Product product(kind, rows, registers.lanes(mma.metadata), mma.selector);
  if (mma.negates) product.negate();
  if (!mma.scaling) return product.add_columns(columns, registers, mma.addend, mma.result);

  const Word selectors = registers.read(mma.scaling->selectors, 0);
  for (int half = 0; half < kind.halves; ++half) {
    const Word lane = (selectors >> 1 & 2) + half;
    product.scale_rows(half, scales_of(mma, registers.lanes(mma.scaling->of_rows), lane, selectors & 3));
  }
  const Scales scales =
      scales_of(mma, registers.lanes(mma.scaling->of_columns), selectors >> 5 & 3, selectors >> 3 & 3);
  product.add_columns(columns, registers, mma.addend, mma.result, &scales);
}

/// An m8n8k4 of halves is four products, each in two quads of lanes. A step gives two registers of the result.
Operation decode_quad_pair_step(OperationDecoder& d) {
  const std::vector<std::string>& modifiers = d.instruction.modifiers;
  if (modifiers.size() != 4 || modifiers[1] != modifiers[2] || !modifiers[3].starts_with("STEP")) return refuse(d);
  const std::array<Slot, 2> results = d.result_pair();
  const std::array<Operand, 3> in = {d.take(), d.take(), d.take()};
  return [=, step = (modifiers[3].back() - '0') % 4, sums_singles = d.has("F32")](Warp& warp, LaneMask /*lanes*/) {
    const auto half_in = [&](Register first, int lane, int index) {
      return kFp16.decode(warp.registers.word(slot_of(first, index / 2), lane) >> 16 * (index % 2));
    };
    // A row of A or a column of B lies in one lane, unless the operand is the other way round.
    const auto factor = [&](const Operand& operand, std::string_view along_k, int quad, int outer, int k) {
      const int first = quad + outer / 4 * 16;
      return has_modifier(operand, along_k) ? half_in(operand.reg, first + outer % 4, k)
                                            : half_in(operand.reg, first + k, outer % 4);
    };
    std::array<LaneWords, 2> words{};
    const int count = sums_singles ? 2 : 4;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      for (int number = 0; number < count; ++number) {
        const int index = count * step % 8 + number;
        const int row = (sums_singles ? (lane & 1) + (index & 2) : lane % 4) + lane / 16 * 4;
        const int column = sums_singles ? (index & 5) + (lane & 2) : index;
        float sum = sums_singles ? to_single(warp.registers.word(slot_of(in[2].reg, number), lane))
                                 : half_in(in[2].reg, lane, number);
        for (int k = 0; k < 4; ++k)
          sum += factor(in[0], "ROW", lane & 12, row, k) * factor(in[1], "COL", lane & 12, column, k);
        words[2 * number / count][lane] |= sums_singles ? from_single(sum) : kFp16.encode(sum) << 16 * (number % 2);
      }
    }
    for (int word = 0; word < 2; ++word) warp.registers.write(results[word], words[word], kAllLanes, kAllLanes);
  };
}

/// A sparse MMA has the scales of its rows in the register after its metadata.
BlockScaling decode_scaling(OperationDecoder& d, WarpMma& mma) {
  const Register first = d.take().reg;
  if (mma.kind.is_sparse) mma.metadata = slot_of(first);
  return {.of_rows = slot_of(first, mma.kind.is_sparse ? 1 : 0),
          .of_columns = slot_of(d.take().reg),
          .selectors = d.integer(),
          .count = d.has("4X")            ? 4
                   : mma.kind.a.bits == 4 ? 2
                                          : 1,
          .are_powers_of_two = !d.has("UE4M3")};
}

Operation decode_mma(OperationDecoder& d) {
  if (d.instruction.opcode == "HMMA" && d.has("884")) return decode_quad_pair_step(d);
  const std::optional<ProductKind> kind = product_kind_of(d.instruction);
  const std::array<Operand, 4> operands = {d.take(), d.take(), d.take(), d.take()};
  const auto& [result, a, b, addend] = operands;
  if (!kind || kind->columns != 8 || addend.negated || !fits_register_file(result.reg, kind->sum_registers()) ||
      !fits_register_file(addend.reg, kind->sum_registers())) {
    return refuse(d);
  }
  WarpMma mma{*kind, result_slot_of(result.reg), slot_of(addend.reg), a.reg, b.reg, a.negated != b.negated};
  if (d.has("SF")) {
    mma.scaling = decode_scaling(d, mma);
  } else if (kind->is_sparse) {
    mma.metadata = slot_of(d.take().reg);
  }
  if (kind->is_sparse) mma.selector = d.integer().flip;
  if (!d.at_end()) return refuse(d);
  return [mma](Warp& warp, LaneMask /*lanes*/) { in_widest_vectors<run_mma, Warp&, const WarpMma&>(warp, mma); };
}

using LaneDoubles = std::array<double, kWarpLanes>;

/// Four values of k, for the even columns or the odd ones.
void add_doubles(const LaneDoubles& rows, const LaneDoubles& columns, int odd, LaneDoubles& sums) {
  for (int k = 0; k < kRowLanes; ++k) {
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const int column = 2 * (lane % kRowLanes) + odd;
      sums[lane] = std::fma(rows[lane / kRowLanes * kRowLanes + k], columns[kRowLanes * column + k], sums[lane]);
    }
  }
}

/// Each sum is a chain of fused multiply-adds in the order of k.
Operation decode_double_mma(OperationDecoder& d) {
  const MatrixShape shape = shape_of(d.instruction);
  const std::array<Operand, 4> operands = {d.take(), d.take(), d.take(), d.take()};
  const int halves = shape.m / kFragmentRows;
  if (d.instruction.modifiers.size() != 1 || halves < 1 || halves > 2 || shape.k > 16 || !d.at_end()) return refuse(d);
  return [=](Warp& warp, LaneMask /*lanes*/) {
    const auto read = [&](const Operand& operand, int pair) {
      const LaneWords& low = warp.registers.lanes(slot_of(operand.reg, 2 * pair));
      const LaneWords& high = warp.registers.lanes(slot_of(operand.reg, 2 * pair + 1));
      LaneDoubles values;
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const double value =
            operand.absolute ? std::abs(to_double(low[lane], high[lane])) : to_double(low[lane], high[lane]);
        values[lane] = operand.negated ? -value : value;
      }
      return values;
    };
    std::array<LaneDoubles, 4> sums;
    for (int number = 0; number < 2 * halves; ++number) sums[number] = read(operands[3], number);
    for (int along = 0; along < shape.k / kRowLanes; ++along) {
      const LaneDoubles columns = read(operands[2], along);
      for (int number = 0; number < 2 * halves; ++number) {
        in_widest_vectors<add_doubles, const LaneDoubles&, const LaneDoubles&, int, LaneDoubles&>(
            read(operands[1], halves * along + number / 2), columns, number % 2, sums[number]);
      }
    }
    for (int word = 0; word < 4 * halves; ++word) {
      LaneWords words;
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        words[lane] = low_word(std::bit_cast<Wide>(sums[word / 2][lane]) >> 32 * (word % 2));
      }
      warp.registers.write(result_slot_of(operands[0].reg, word), words, kAllLanes, kAllLanes);
    }
  };
}

}  // namespace

std::span<const OperationSemantics> mma_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"HMMA", decode_mma},
      {"QMMA", decode_mma},
      {"OMMA", decode_mma},
      {"IMMA", decode_mma},
      {"BMMA", decode_mma},
      {"DMMA", decode_double_mma},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
