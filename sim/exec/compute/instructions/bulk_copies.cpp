// TMA: copies and reductions of a run of bytes, or of a box of a tensor. Each is over when its instruction is.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "exec/compute/cluster.hpp"
#include "exec/compute/instructions/mbarriers.hpp"
#include "exec/compute/instructions/swizzle.hpp"
#include "exec/compute/memory/access.hpp"
#include "exec/launch/addresses.hpp"
#include "exec/launch/plan.hpp"
#include "exec/launch/tensor_box.hpp"
#include "exec/values/formats.hpp"
#include "sass/isa/operand_widths.hpp"

namespace smsp::exec::computing {
namespace {

constexpr Word kUnit = Swizzle::kPieceBytes;
constexpr int kBoxAlignment = 128;
constexpr int kMulticastShift = 16;

// CUtensorMapDataType, and one CUtensorMapSwizzle.
enum TensorType : int { kU32 = 2, kS32, kU64, kS64, kF16, kF32, kF64, kBF16, kF32Flushed, kTF32, kTF32Flushed };
constexpr int kFlippingSwizzle = 5;

/// The n-th of a run of uniform registers.
Word in_run(const Warp& warp, const Address& run, int number) {
  const int slot = run.uniform[0].slot + number;
  return run.uniform[0].slot == kZero || slot >= kFirstGeneral ? 0 : warp.registers.scalar(static_cast<Slot>(slot));
}

/// Calls `deliver` with what to add to an address of this block to reach each receiver, and pays their mbarriers. The
/// run holds the destination and then the mbarrier.
template <typename Deliver>
void for_each_receiver(Warp& warp, int lane, const Address& run, std::optional<Word> multicast, std::uint64_t bytes,
                       Deliver deliver) {
  const Word destination = in_run(warp, run, 0);
  const Word mbarrier = in_run(warp, run, 1);
  if (!multicast) {
    deliver(destination);
    return complete_bytes(warp, lane, mbarrier, bytes);
  }
  const Word cluster = kLaneBit[warp.block.cluster->blocks.size()] - 1;
  for_each_lane(*multicast >> kMulticastShift & cluster, [&](Word rank) {
    deliver(rank << kWindowBits | (destination & kWindowMask));
    complete_bytes(warp, lane, rank << kWindowBits | (mbarrier & kWindowMask), bytes);
  });
}

void put(Warp& warp, int lane, Space space, std::uint64_t address, const std::byte* from, std::uint64_t bytes,
         const std::optional<Update>& update, int alignment = 1) {
  std::byte* const to = find_bytes(warp, lane, space, address, bytes, update ? Use::update : Use::write, alignment);
  update ? update->apply(to, from, bytes) : void(std::memmove(to, from, bytes));
  if (space == Space::global) ++warp.worker.changes;
}

/// The first two modifiers name the spaces, the destination's first.
Operation decode_linear_copy(OperationDecoder& d) {
  const std::vector<std::string>& modifiers = d.instruction.modifiers;
  std::optional<Update> update = update_of(d.instruction);
  if (modifiers.size() < 2 || (d.instruction.opcode == "UBLKRED") != update.has_value() || d.has("SP"))
    return refuse(d);
  // Unlike other sums of floats in memory, this one does not say that it flushes denormals.
  if (update && update->type == Update::Type::f32) update->type = Update::Type::f32_flushed;
  const bool to_shared = modifiers[0] == "S";
  const Space source_space = modifiers[1] == "S" ? Space::shared : Space::global;
  const Address to = d.address(!to_shared);
  const Address from = d.address(source_space == Space::global);
  return [=, size = d.integer(), multicasts = d.has("MULTICAST")](Warp& warp, LaneMask lanes) {
    const int lane = first_lane(lanes);
    const Word operand = warp.registers.read(size, lane);
    const Word bytes = (operand & 0xffff) * kUnit;
    if (bytes == 0) return;
    const std::byte* const source =
        find_bytes(warp, lane, source_space, address_in_lane(from, warp.registers, lane), bytes, Use::read, kUnit);
    if (!to_shared) {
      return put(warp, lane, Space::global, address_in_lane(to, warp.registers, lane), source, bytes, update, kUnit);
    }
    for_each_receiver(warp, lane, to, multicasts ? std::optional(operand) : std::nullopt, bytes,
                      [&](Word address) { put(warp, lane, Space::cluster, address, source, bytes, update, kUnit); });
  };
}

/// st.bulk, whose size counts words of eight bytes.
Operation decode_fill(OperationDecoder& d) {
  const Address to = d.address(false);
  if (d.integer().slot != kZero || !d.has("64")) return refuse(d);
  return [to, words = d.integer()](Warp& warp, LaneMask lanes) {
    const int lane = first_lane(lanes);
    const std::uint64_t bytes = std::uint64_t{8} * warp.registers.read(words, lane);
    const std::uint64_t address = address_in_lane(to, warp.registers, lane);
    std::memset(find_bytes(warp, lane, Space::shared, address, bytes, Use::write, 8), 0, bytes);
  };
}

struct TensorCopy {
  Address run;  ///< the address in shared memory, then a load's mbarrier, then the coordinates
  Address map;
  Source operand;  ///< the offsets of an im2col copy, and the receivers of a multicast
  int first_coordinate = 0;
  int rank = 0;
  bool is_im2col = false;
  bool picks_rows = false;  ///< gather4 and scatter4: four rows, which the last coordinates name
  bool multicasts = false;
  std::optional<Update> update;
};

/// One execution of a copy.
class Box {
 public:
  Box(Warp& warp, int lane, const TensorCopy& copy)
      : warp_(warp), lane_(lane), copy_(copy), map_(read_map()), swizzle_(map_.swizzle) {
    const Word bytes = map_.is_padded() ? map_.box[0] : static_cast<Word>(map_.bytes_of(map_.box[0]));
    row_bytes_ = (bytes + kUnit - 1) / kUnit * kUnit;
    // A row that is narrower than the swizzle still takes all of its width.
    pitch_ = map_.interleave != 0 ? row_bytes_ : std::max(row_bytes_, swizzle_.row_bytes());
    rows_ = (copy.picks_rows ? 4 : 1) * map_.box_bytes() / std::max<std::uint64_t>(map_.bytes_of(map_.box[0]), 1);
    row_.resize(row_bytes_);
  }

  void load() {
    const std::optional<Word> multicast = copy_.multicasts ? std::optional(operand()) : std::nullopt;
    for_each_receiver(warp_, lane_, copy_.run, multicast, rows_ * map_.bytes_of(map_.box[0]), [&](Word address) {
      for_each_piece(
          Space::cluster, address, [&](const BoxRow& row) { return fetch(row); },
          [](std::byte* in_shared, const std::byte* in_row) { std::memcpy(in_shared, in_row, kUnit); },
          [](const BoxRow& /*row*/) {});
    });
  }

  void store() {
    std::optional<Update> update = copy_.update;
    if (update) update->type = reduced_type();
    for_each_piece(
        Space::shared, in_run(warp_, copy_.run, 0), [&](const BoxRow& /*row*/) { return row_.data(); },
        [](const std::byte* in_shared, std::byte* in_row) { std::memcpy(in_row, in_shared, kUnit); },
        [&](const BoxRow& row) {
          if (row.bytes > 0) put(warp_, lane_, Space::global, row.address, &row_[row.skipped], row.bytes, update);
        });
  }

 private:
  [[nodiscard]] Word operand() const { return warp_.registers.read(copy_.operand, lane_); }

  TensorMap read_map() const {
    constexpr int kBytes = 4 * TensorMap::kUsedWords;
    const std::uint64_t address = address_in_lane(copy_.map, warp_.registers, lane_);
    TensorMap::Words words{};
    std::memcpy(words.data(), find_bytes(warp_, lane_, Space::global, address, kBytes, Use::read, kBytes), kBytes);
    const std::optional<TensorMap> map = TensorMap::decode(words);
    if (!map || map->address == 0 || map->rank != copy_.rank || map->im2col.has_value() != copy_.is_im2col) {
      warp_.fail(Fault::illegal_instruction, lane_,
                 fmt::format("finds no {} tensor map of rank {} at {:#x}", copy_.is_im2col ? "im2col" : "tiled",
                             copy_.rank, address));
    }
    if (map->swizzle == kFlippingSwizzle || (map->is_padded() && copy_.first_coordinate == 1)) {
      throw error_at(warp_.launch().program, warp_.instruction(),
                     "smsp cannot compute a copy whose swizzle flips 8 bytes, nor a store of padded elements");
    }
    return *map;
  }

  [[nodiscard]] Update::Type reduced_type() const {
    switch (map_.type) {
      case kU32: return Update::Type::u32;
      case kS32: return Update::Type::s32;
      case kU64: return Update::Type::u64;
      case kS64: return Update::Type::s64;
      case kF16: return Update::Type::f16;
      case kBF16: return Update::Type::bf16;
      case kF64: return Update::Type::f64;
      case kF32:
      case kTF32: return Update::Type::f32;
      case kF32Flushed:
      case kTF32Flushed: return Update::Type::f32_flushed;
      default: warp_.fail(Fault::illegal_instruction, lane_, "reduces a tensor whose elements have no reduction");
    }
  }

  /// For each row: `begin` gives its bytes, `move` gets each piece of them with its place in shared memory, and then
  /// comes `end`.
  template <typename Begin, typename Move, typename End>
  void for_each_piece(Space space, Word address, Begin begin, Move move, End end) {
    const std::uint64_t bytes = rows_ * pitch_;
    const std::uint64_t reach = map_.swizzle == 0 ? bytes : (bytes + kBoxAlignment - 1) / kBoxAlignment * kBoxAlignment;
    const Word start = address & kWindowMask;
    std::byte* const box = find_bytes(warp_, lane_, space, address, reach, Use::update, kBoxAlignment);
    Word at = start;
    const RowVisitor visit = [&](const BoxRow& row) {
      std::byte* const data = begin(row);
      for (Word piece = 0; piece < row_bytes_; piece += kUnit) move(box + (swizzle_(at + piece) - start), data + piece);
      end(row);
      at += pitch_;
    };
    Coordinates first{};
    for (int axis = 0; axis < copy_.rank; ++axis) first[axis] = as_signed(coordinate(axis));
    for (int picked = 0; picked < (copy_.picks_rows ? 4 : 1); ++picked) {
      if (copy_.picks_rows) first[1] = as_signed(coordinate(1 + picked));
      for_each_row(map_, first, copy_.is_im2col ? operand() : 0, visit);
    }
  }

  [[nodiscard]] Word coordinate(int number) const { return in_run(warp_, copy_.run, copy_.first_coordinate + number); }

  /// A row as it is to lie in shared memory.
  std::byte* fetch(const BoxRow& row) {
    std::byte* const source =
        row.bytes == 0 ? nullptr : find_bytes(warp_, lane_, Space::global, row.address, row.bytes, Use::read);
    const bool rounds = map_.type == kTF32 || map_.type == kTF32Flushed;
    if (row.bytes == row_bytes_ && !rounds) return source;
    fill_row();
    if (source != nullptr) std::memcpy(&row_[row.skipped], source, row.bytes);
    for (Word at = row.skipped; rounds && at < row.skipped + row.bytes; at += 4) {
      Word word = 0;
      std::memcpy(&word, &row_[at], sizeof word);
      word = kTf32.encode(to_single(word, map_.type == kTF32Flushed));
      std::memcpy(&row_[at], &word, sizeof word);
    }
    // Each 16 packed elements move up to a piece of their own, from the last.
    const std::uint64_t packed = map_.bytes_of(kUnit);
    for (Word piece = map_.is_padded() ? row_bytes_ / kUnit : 0; piece-- > 0;) {
      std::memmove(&row_[piece * kUnit], &row_[piece * packed], packed);
    }
    return row_.data();
  }

  /// With what stands for the elements outside the tensor.
  void fill_row() {
    constexpr std::uint16_t kNan = 0x7ff7;
    const std::uint16_t half = map_.fills_with_nan ? kNan : 0;
    for (Word at = 0; at < row_bytes_; at += sizeof half) std::memcpy(&row_[at], &half, sizeof half);
  }

  Warp& warp_;
  int lane_;
  const TensorCopy& copy_;
  TensorMap map_;
  Swizzle swizzle_;
  Word row_bytes_ = 0;  ///< in shared memory
  Word pitch_ = 0;
  std::uint64_t rows_ = 0;
  std::vector<std::byte> row_;
};

Operation decode_tensor_copy(OperationDecoder& d) {
  const bool loads = d.instruction.opcode == "UTMALDG";
  TensorCopy copy{.run = d.address(false),
                  .map = d.address(true),
                  .first_coordinate = loads ? 2 : 1,
                  .rank = dimensions_of(d.instruction),
                  .is_im2col = d.has("IM2COL"),
                  .picks_rows = d.has("GATHER4") || d.has("SCATTER4"),
                  .multicasts = d.has("MULTICAST"),
                  .update = update_of(d.instruction)};
  if (!d.at_end() && d.peek().kind == OperandKind::reg) copy.operand = d.integer();
  const int understood = 1 + int{copy.is_im2col} + int{copy.picks_rows} + int{copy.multicasts} + (copy.update ? 1 : 0);
  if (std::ssize(d.instruction.modifiers) != understood) return refuse(d);
  return [copy, loads](Warp& warp, LaneMask lanes) {
    Box box(warp, first_lane(lanes), copy);
    loads ? box.load() : box.store();
  };
}

}  // namespace

std::span<const OperationSemantics> bulk_copy_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"UBLKCP", decode_linear_copy},
      {"UBLKRED", decode_linear_copy},
      {"UMEMSETS", decode_fill},
      {"UTMALDG", decode_tensor_copy},
      {"UTMASTG", decode_tensor_copy},
      {"UTMAREDG", decode_tensor_copy},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
