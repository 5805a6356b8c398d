#include "exec/compute/matrices/product.hpp"

#include <algorithm>
#include <utility>

#include "exec/compute/matrices/kernels.hpp"
#include "exec/values/formats.hpp"
#include "sass/isa/operand_widths.hpp"
#include "support/words.hpp"

namespace smsp::exec::computing {
namespace {

using Sum = ProductKind::Sum;

/// The 16 bits of metadata that place one row's elements of four groups, counted along k.
Word positions_of(const LaneWords& metadata, Word selector, int unit_bytes, int lanes, int half, int row, int number) {
  const int first = kRowLanes * row + static_cast<int>(selector) * lanes % kRowLanes;
  // For bytes a lane has a row of its own. For wider types it has four groups of both rows.
  if (unit_bytes == 1) return metadata[first + half + number / 2 * 2] >> 16 * (number % 2) & 0xffff;
  return metadata[first + number] >> 16 * half & 0xffff;
}

/// Of each four units along k, a sparse matrix stores two. A unit is 16 bits, or for narrower types a byte.
[[gnu::noinline]] void expand(const ProductKind& kind, std::array<Fragments, 2>& rows, const LaneWords& metadata,
                              Word selector) {
  const int unit_bytes = kind.a.bits >= 16 ? 2 : 1;
  const int stored_units = kind.fragments_of_a() * kRowBytes / unit_bytes;
  for (int half = 0; half < 2; ++half) {
    const Fragments stored = std::exchange(rows[half], {});
    for (int row = 0; row < kFragmentRows; ++row) {
      for (int unit = 0; unit < stored_units; ++unit) {
        const Word positions = positions_of(metadata, selector, unit_bytes, stored_units / 8, half, row, unit / 8);
        const int from = unit * unit_bytes;
        const int to = (unit / 2 * 4 + static_cast<int>(positions >> 2 * (unit % 8) & 3)) * unit_bytes;
        std::memcpy(row_of(rows[half][to / kRowBytes], row) + to % kRowBytes,
                    row_of(stored[from / kRowBytes], row) + from % kRowBytes, unit_bytes);
      }
    }
  }
}

void scale_planes(const ProductKind& kind, LaneFloats* planes, const Scales& scales) {
  for (int plane = 0; plane < kind.fragments * kind.a.per_word(); ++plane) {
    for (int lane = 0; lane < kWarpLanes; ++lane) planes[plane][lane] *= scales[plane / kind.a.per_word()][lane];
  }
}

Slot after(Slot first, int count) {
  return first == kZero || first == kSink ? first : static_cast<Slot>(first + count);
}

void unpack_halves(const LaneWords& packed, LaneWords& low, LaneWords& high) {
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    low[lane] = std::bit_cast<Word>(kFp16.decode(packed[lane]));
    high[lane] = std::bit_cast<Word>(kFp16.decode(packed[lane] >> 16));
  }
}

void pack_halves(LaneWords& low, const LaneWords& high) {
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    low[lane] = kFp16.encode(to_single(low[lane])) | kFp16.encode(to_single(high[lane])) << 16;
  }
}

void add_integers(LaneWords& sums, const LaneWords& addends, bool saturates) {
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    const auto product = static_cast<std::int32_t>(to_single(sums[lane]));
    const Word sum = addends[lane] + static_cast<Word>(product);
    const bool overflows = as_signed((sum ^ addends[lane]) & (sum ^ static_cast<Word>(product))) < 0;
    sums[lane] = choose(saturates && overflows, INT32_MAX + (addends[lane] >> 31), sum);
  }
}

}  // namespace

std::optional<ProductKind> product_kind_of(const Instruction& instruction) {
  const char family = instruction.opcode.front();
  const bool of_reals = family == 'H' || family == 'Q' || family == 'O';
  const MatrixShape shape = shape_of(instruction);
  ProductKind kind{.sum = family == 'I' ? Sum::s32 : Sum::count_both,
                   .halves = shape.m == 8 ? 1 : 2,
                   .columns = shape.n,
                   .is_sparse = instruction.has("SP")};
  std::vector<Element> factors;
  bool has_sum = !of_reals;
  for (const std::string& modifier : instruction.modifiers) {
    if (!has_sum && (modifier == "F32" || modifier == "F16")) {
      kind.sum = modifier == "F32" ? Sum::f32 : Sum::f16;
      has_sum = true;
    } else if (const std::optional<Element> element = element_named(modifier, family == 'O')) {
      factors.push_back(*element);
    } else if (modifier == "SAT" && family == 'I') {
      kind.sum = Sum::saturated_s32;
    } else if (modifier == "XOR" && family == 'B') {
      kind.sum = Sum::count_differing;
    } else if (modifier.front() > '9' && !is_one_of(modifier, {"SP", "SF", "AND", "POPC", "E8", "UE4M3"})) {
      return std::nullopt;
    }
  }
  if (factors.empty() && family == 'H') factors.push_back(*element_named("F16"));
  if (factors.empty() && family == 'B') factors.push_back({.bits = 1});
  if (!has_sum || factors.empty()) return std::nullopt;
  kind.a = factors.front();
  kind.b = factors.back();
  kind.fragments = shape.k * kind.a.bits / (8 * kRowBytes);
  const bool is_whole = kind.a.bits == kind.b.bits && kind.fragments * 8 * kRowBytes == shape.k * kind.a.bits &&
                        kind.fragments_of_a() >= 1 && kind.fragments <= kMostFragments && shape.n % 8 == 0;
  const bool is_counted = kind.sum == Sum::count_both || kind.sum == Sum::count_differing;
  const bool can_be_sparse = !is_counted && kind.halves == 2 && kind.fragments % 2 == 0;
  if (!is_whole || is_counted != (kind.a.bits == 1) || (kind.is_sparse && !can_be_sparse)) return std::nullopt;
  return kind;
}

bool fits_register_file(Register first, int count) {
  return first.file == RegisterFile::general && (first.is_fixed() || first.index + count <= Register::kFixed);
}

Product::Product(const ProductKind& kind, std::array<Fragments, 2>& rows, const LaneWords& metadata, Word selector)
    : kind_(kind), rows_(rows) {
  if (kind.is_sparse) expand(kind, rows, metadata, selector);
  for (int half = 0; half < kind.halves && kind.a.widen != nullptr; ++half) {
    for (int along = 0; along < kind.fragments; ++along) {
      kind.a.widen(rows[half][along], &planes_[half][along * kind.a.per_word()]);
    }
  }
}

void Product::negate() {
  Scales minus_one;
  for (LaneFloats& scales : minus_one) scales.fill(-1);
  for (int half = 0; half < kind_.halves && kind_.a.widen != nullptr; ++half) scale_rows(half, minus_one);
}

void Product::scale_rows(int half, const Scales& scales) { scale_planes(kind_, planes_[half].data(), scales); }

[[gnu::noinline]] void Product::count_bits(const Fragments& columns, Sums& sums) const {
  for (int number = 0; number < kind_.sum_registers(); ++number) {
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const int column = 2 * (lane % kRowLanes) + number % 2;
      int count = 0;
      for (int word = 0; word < kind_.fragments * kRowLanes; ++word) {
        const Word a = rows_[number / 2][word / kRowLanes][lane / kRowLanes * kRowLanes + word % kRowLanes];
        const Word b = columns[word / kRowLanes][kRowLanes * column + word % kRowLanes];
        count += std::popcount(kind_.sum == Sum::count_both ? a & b : a ^ b);
      }
      sums[number][lane] = from_single(static_cast<float>(count));
    }
  }
}

void Product::add_columns(const Fragments& columns, Registers& registers, Slot addend, Slot result,
                          const Scales* scales) const {
  alignas(64) Sums sums;
  if (kind_.b.widen == nullptr) {
    count_bits(columns, sums);
    return finish(sums, registers, addend, result);
  }
  alignas(64) Planes planes;
  const int per_word = kind_.b.per_word();
  for (int along = 0; along < kind_.fragments; ++along) kind_.b.widen(columns[along], &planes[along * per_word]);
  if (scales != nullptr) scale_planes(kind_, planes.data(), *scales);
  const auto multiply_into = [&](const std::array<LaneWords*, 4>& rows) {
    multiply_add(planes_[0].data(), planes_[kind_.halves - 1].data(), planes.data(), kind_.fragments * per_word, rows);
  };
  if (kind_.sum == Sum::f32 && kind_.halves == 2 && addend == result) {
    const auto row = [&](int number) { return &registers.row_of(after(result, number)); };
    return multiply_into({row(0), row(1), row(2), row(3)});
  }
  sums = {};
  for (int number = 0; number < kind_.sum_registers(); ++number) {
    const LaneWords& addends = registers.lanes(after(addend, number));
    if (kind_.sum == Sum::f32) sums[number] = addends;
    if (kind_.sum != Sum::f16) continue;
    in_widest_vectors<unpack_halves, const LaneWords&, LaneWords&, LaneWords&>(addends, sums[2 * number],
                                                                               sums[2 * number + 1]);
  }
  multiply_into({sums.data(), &sums[1], &sums[2], &sums[3]});
  finish(sums, registers, addend, result);
}

/// `sums` are floats. Those of integers do not have their addend yet.
[[gnu::noinline]] void Product::finish(Sums& sums, Registers& registers, Slot addend, Slot result) const {
  const int step = kind_.sum == Sum::f16 ? 2 : 1;
  for (int number = 0; number < kind_.sum_registers(); ++number) {
    if (kind_.sum == Sum::f16) {
      in_widest_vectors<pack_halves, LaneWords&, const LaneWords&>(sums[2 * number], sums[2 * number + 1]);
    } else if (kind_.sum != Sum::f32) {
      in_widest_vectors<add_integers, LaneWords&, const LaneWords&, bool>(
          sums[number], registers.lanes(after(addend, number)), kind_.sum == Sum::saturated_s32);
    }
  }
  for (int number = 0; number < kind_.sum_registers(); ++number) {
    registers.write(after(result, number), sums[step * number], kAllLanes, kAllLanes);
  }
}

}  // namespace smsp::exec::computing
