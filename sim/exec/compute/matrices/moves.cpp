// ldmatrix, stmatrix and movmatrix.
#include <algorithm>

#include "exec/compute/matrices/fragment.hpp"
#include "exec/compute/memory/access.hpp"

namespace smsp::exec::computing {
namespace {

using Matrices = std::array<Fragment, 4>;

/// The first lanes each give the address of one row.
struct MatrixMove {
  Access rows;
  Register first;
  int fragments = 1;
};

MatrixMove decode_matrix_move(OperationDecoder& d, Use use) {
  MatrixMove move{.fragments = (d.has("4") ? 4 : d.has("2") ? 2 : 1) * (d.has("MT1616") ? 2 : 1)};
  if (use == Use::read) move.first = d.take().reg;
  move.rows = decode_access(d, kRowBytes, use);
  if (use == Use::write) move.first = d.take().reg;
  if (move.fragments > 4) d.refuse();
  return move;
}

/// `visit` gets each row in shared memory and in the fragments.
template <typename Visit>
void for_each_matrix_row(Warp& warp, const MatrixMove& move, Matrices& matrices, Visit visit) {
  const LaneMask lanes = kAllLanes >> (kWarpLanes - kFragmentRows * move.fragments);
  for_each_span(warp, move.rows, lanes, [&](const Span& span) {
    for_each_lane(span.lanes, [&](unsigned lane) {
      visit(span.at(lane), row_of(matrices[lane / kFragmentRows], lane % kFragmentRows));
    });
  });
}

/// Gives each of a row's 16 elements of 4 or 6 bits a byte.
void unpack_rows(Fragment& fragment, int bits) {
  for (int row = 0; row < kFragmentRows; ++row) {
    std::array<std::uint8_t, kRowBytes> packed{};
    std::memcpy(packed.data(), row_of(fragment, row), kRowBytes);
    for (int element = 0; element < kRowBytes; ++element) {
      const int bit = element * bits;
      const int around = packed[bit / 8] | packed[bit / 8 + 1] << 8;
      row_of(fragment, row)[element] = static_cast<std::byte>(around >> bit % 8 & ((1 << bits) - 1));
    }
  }
}

/// Each two fragments are a square of bytes.
void transpose_bytes(Matrices& matrices, int fragments) {
  const Matrices before = matrices;
  for (int row = 0; row < kFragmentRows * fragments; ++row) {
    for (int column = 0; column < kRowBytes; ++column) {
      const int from = row / kRowBytes * kRowBytes + column;
      row_of(matrices[row / kFragmentRows], row % kFragmentRows)[column] =
          row_of(before[from / kFragmentRows], from % kFragmentRows)[row % kRowBytes];
    }
  }
}

Operation decode_load_matrices(OperationDecoder& d) {
  const MatrixMove move = decode_matrix_move(d, Use::read);
  const int packed_bits = d.has("U4x16P64TO8") ? 4 : d.has("U6x16P32TO8") ? 6 : 0;
  const bool of_halves = d.has("16") && (d.has("M88") || d.has("MT88"));
  const bool of_bytes = (packed_bits != 0 || d.has("8")) && (d.has("M816") || d.has("MT1616"));
  if (!of_halves && !of_bytes) return refuse(d);
  return [=, transposes = d.has("MT88"), transposes_bytes = d.has("MT1616")](Warp& warp, LaneMask lanes) {
    alignas(64) Matrices matrices;
    for_each_matrix_row(warp, move, matrices,
                        [](const std::byte* in_memory, std::byte* row) { std::memcpy(row, in_memory, kRowBytes); });
    for (int number = 0; number < move.fragments; ++number) {
      if (packed_bits != 0) unpack_rows(matrices[number], packed_bits);
      if (transposes) transpose(matrices[number]);
    }
    if (transposes_bytes) transpose_bytes(matrices, move.fragments);
    for (int number = 0; number < move.fragments; ++number) {
      warp.registers.write(result_slot_of(move.first, number), matrices[number], kAllLanes, lanes);
    }
  };
}

/// The register holds 16 rows of 8 bytes, as the sums of an MMA lie. Each column becomes a row in memory.
void transpose_sums_of_bytes(Fragment& fragment) {
  const Fragment before = fragment;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    for (int byte = 0; byte < 4; ++byte) {
      row_of(fragment, 2 * (lane % kRowLanes) + byte % 2)[lane / kRowLanes + byte / 2 * kFragmentRows] =
          static_cast<std::byte>(before[lane] >> 8 * byte);
    }
  }
}

Operation decode_store_matrices(OperationDecoder& d) {
  const MatrixMove move = decode_matrix_move(d, Use::write);
  if (d.has("16") ? !d.has("M88") && !d.has("MT88") : !d.has("MT168")) return refuse(d);
  const auto rearrange = d.has("MT88") ? transpose : d.has("MT168") ? transpose_sums_of_bytes : nullptr;
  return [=](Warp& warp, LaneMask /*lanes*/) {
    alignas(64) Matrices matrices;
    for (int number = 0; number < move.fragments; ++number) {
      matrices[number] = warp.registers.lanes(slot_of(move.first, number));
      if (rearrange != nullptr) rearrange(matrices[number]);
    }
    for_each_matrix_row(warp, move, matrices,
                        [](std::byte* in_memory, const std::byte* row) { std::memcpy(in_memory, row, kRowBytes); });
  };
}

/// Gives each of a row's 32 elements of four bits a byte, in two fragments.
Operation widening_nibbles(std::array<Slot, 2> results, Slot source) {
  return [=](Warp& warp, LaneMask lanes) {
    const Fragment packed = warp.registers.lanes(source);
    for (int number = 0; number < 2; ++number) {
      Fragment fragment{};
      for (int row = 0; row < kFragmentRows; ++row)
        std::memcpy(row_of(fragment, row), row_of(packed, row) + 8 * number, 8);
      unpack_rows(fragment, 4);
      warp.registers.write(results[number], fragment, kAllLanes, lanes);
    }
  };
}

Operation decode_move_matrix(OperationDecoder& d) {
  const std::array<Slot, 2> results = d.result_pair();
  const Slot source = d.bits().slot;
  if (d.has("U4TO8") && d.has("M832")) return widening_nibbles(results, source);
  if (!d.has("16") || !d.has("MT88")) return refuse(d);
  return [=](Warp& warp, LaneMask lanes) {
    Fragment fragment = warp.registers.lanes(source);
    transpose(fragment);
    warp.registers.write(results[0], fragment, kAllLanes, lanes);
  };
}

}  // namespace

std::span<const OperationSemantics> matrix_move_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"LDSM", decode_load_matrices},
      {"STSM", decode_store_matrices},
      {"MOVM", decode_move_matrix},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
