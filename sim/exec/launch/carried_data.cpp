#include "exec/launch/carried_data.hpp"

#include <algorithm>

#include "exec/launch/addresses.hpp"
#include "exec/launch/swizzle.hpp"

namespace smsp::exec {

void Carrier::copy_word(std::uint64_t to, std::uint64_t from) const {
  memory_.store(to, 4, memory_.load(from, 4, instruction_), instruction_);
}

void Carrier::copy_bytes(std::uint64_t to, std::uint64_t from, Word bytes) const {
  for (Word at = 0; at < bytes; at += 4) copy_word(to + at, from + at);
}

void Carrier::copy_by_lanes(const SideEffect& effect, const Registers& registers, LaneMask lanes,
                            bool is_partial) const {
  const Truth reads = registers.test(effect.condition);
  const LaneMask certain = reads.known & registers.test(effect.guard).known;
  const LaneMask has_source = lanes_with_address(effect.address, registers);
  const auto bytes = static_cast<Word>(effect.shape.bytes);
  for_each_lane(lanes & lanes_with_address(effect.shared, registers), [&](int lane) {
    const auto is_in = [&](LaneMask mask) { return (mask & kLaneBit[lane]) != 0; };
    const Word offset = static_cast<Word>(address_in_lane(effect.shared, registers, lane)) & kWindowMask;
    const std::uint64_t from = address_in_lane(effect.address, registers, lane);
    const Word zeros = !is_in(reads.bits) ? bytes : is_partial ? from % bytes : 0;
    const std::uint64_t to = in_shared_window(registers.rank, offset);
    for (Word at = 0; at < bytes; at += 4) {
      if (is_in(certain & has_source) && at + 4 <= bytes - zeros) {
        copy_word(to + at, from - zeros + at);
      } else {
        const bool is_zero = is_in(certain & (has_source | ~reads.bits)) && at >= bytes - zeros;
        memory_.store(to + at, 4, is_zero ? std::optional(Word{0}) : std::nullopt, instruction_);
      }
    }
  });
}

void Carrier::copy_box(std::uint64_t to, const TensorBox& box) const {
  const TensorMap& map = box.map;
  constexpr int kLastPlainType = 10;
  constexpr int kLastPlainSwizzle = 4;
  if (map.type > kLastPlainType || map.swizzle > kLastPlainSwizzle || map.interleave != 0) return;
  const Swizzle swizzle(map.swizzle);
  const auto row_bytes = static_cast<Word>(map.bytes_of(map.box[0]));
  const std::uint64_t window = to & ~std::uint64_t{kWindowMask};
  Word start = static_cast<Word>(to) & kWindowMask;
  for_each_row(map, box.first, box.offsets, [&](const BoxRow& row) {
    for (Word at = 0; at < row_bytes; at += 4) {
      const std::uint64_t place = window | swizzle(start + at);
      if (at >= row.skipped && at + 4 <= row.skipped + row.bytes) {
        copy_word(place, row.address + (at - row.skipped));
      } else if (!map.fills_with_nan && (at + 4 <= row.skipped || at >= row.skipped + row.bytes)) {
        memory_.store(place, 4, 0, instruction_);
      }
    }
    start += std::max(row_bytes, swizzle.row_bytes());
  });
}

}  // namespace smsp::exec
