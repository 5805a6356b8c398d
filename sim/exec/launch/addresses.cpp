#include "exec/launch/addresses.hpp"

#include <algorithm>

#include "exec/launch/texels.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

/// The size of the region in which addresses wrap around when their pointer was itself loaded from memory.
constexpr std::uint64_t kOtherRegionBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kUnknownWindowBytes = 1024;
constexpr std::uint64_t kFrameBytes = 1 << 16;
/// Between the local memory of two warps: an odd number of lines, so that they do not meet in the same cache sets.
constexpr std::uint64_t kFrameStride = kFrameBytes * kWarpLanes + 37 * kLineBytes;

enum class Space : std::uint8_t { shared, global, local };

/// One address operand of one execution.
class Access {
 public:
  Access(Execution& execution, const StepEnd& stop, Registers& registers, const Address& address, LaneMask lanes)
      : execution_(execution),
        stop_(stop),
        registers_(registers),
        address_(address),
        lanes_(lanes),
        first_(address_in_lane(address, registers, first_lane(lanes))),
        unknown_(lanes & ~lanes_with_address(address, registers)) {}

  [[nodiscard]] Space generic_space() const {
    const std::uint64_t region = region_of(first_);
    return region == kSharedRegion ? Space::shared : region == kLocalRegion ? Space::local : Space::global;
  }

  /// The other block whose shared memory a generic address lies in, as a mask.
  [[nodiscard]] std::uint16_t remote_ranks() const {
    const Word rank = rank_in(first_);
    const bool remote = unknown_ == 0 && rank != registers_.rank && rank < execution_.plan.shape.cluster.size();
    return remote ? kLaneBit[rank] : 0;
  }

  void describe(Space space, Word resident, AccessMemo& memo, Step& step) {
    const bool regular = unknown_ == 0 && registers_.uniform(address_.base[1].slot) && !swaps() &&
                         !stop_.meets_others && (space != Space::local || registers_.uniform(address_.base[0].slot));
    if (!regular) return compute_wavefronts_and_lines(space, lane_addresses(space, resident), step);
    const std::uint64_t first = place(space, resident, first_, first_lane(lanes_));
    // Shifting all addresses by whole elements only rotates the banks, and leaves the conflicts as they are.
    const Word kind = low_word(first & (width() - 1)) | static_cast<Word>(space) << 8;
    const LaneWords& base = registers_.lanes(address_.base[0].slot);
    if (memo.matches(base, lanes_, kind)) return memo.replay(first, step);
    const LaneAddresses addresses = lane_addresses(space, resident);
    compute_wavefronts_and_lines(space, addresses, step);
    memo.remember(base, kind, addresses, lanes_, step);
  }

 private:
  [[nodiscard]] bool swaps() const { return stop_.effect.shape.sharing == AccessShape::Sharing::one_wins; }
  [[nodiscard]] std::uint64_t width() const { return std::max(stop_.effect.shape.bytes, 4); }

  /// Local memory is interleaved, so that lanes at the same offset are coalesced.
  [[nodiscard]] std::uint64_t place(Space space, Word resident, std::uint64_t address, int lane) const {
    if (space != Space::local) return space == Space::shared ? address & kWindowMask : address;
    const std::uint64_t offset = address % kFrameBytes & ~(width() - 1);
    return start_of(kLocalRegion) + resident * kFrameStride + offset * kWarpLanes + lane * width();
  }

  /// Brings the addresses that came from stand-in data into the instruction's buffer, in the pattern that the user
  /// asked for, if any.
  void confine_to_buffer(Space space, LaneAddresses& addresses) const {
    execution_.assumptions.retract(stop_.instruction, Assumed::unused_flag);
    if (!stop_.pattern) execution_.assumptions.note(stop_.instruction, Assumed::random_data);
    const AccessShape& shape = stop_.effect.shape;
    const std::uint64_t row = shape.sharing == AccessShape::Sharing::matrices ? 16 : shape.bytes;
    std::uint64_t start = 0;
    std::uint64_t size = space == Space::local ? kUnknownWindowBytes : kWindowMask + 1;
    if (space == Space::global) {
      const Buffer* buffer = stop_.buffer != nullptr ? stop_.buffer : execution_.plan.buffers.around(first_);
      if (execution_.trial != nullptr && buffer != nullptr) execution_.buffer_of_access[stop_.instruction] = buffer;
      start = buffer != nullptr ? buffer->address : start_of(kOtherRegion);
      size = buffer != nullptr ? buffer->bytes.value_or(kDefaultBufferBytes) : kOtherRegionBytes;
      size = std::max(size / kLineBytes * kLineBytes, kLineBytes);
    }
    const bool masks = std::has_single_bit(size);  // far quicker than dividing
    const std::uint64_t first = first_ - start;
    for_each_lane(unknown_, [&](int lane) {
      std::uint64_t offset = addresses[lane] - start;
      if (stop_.pattern == AccessPattern::broadcast) offset = first;
      if (stop_.pattern == AccessPattern::coalesced) offset = (first & ~(kWarpLanes * row - 1)) + lane * row;
      if (stop_.pattern == AccessPattern::random) offset = scramble(scramble(low_word(first)) + lane) * row;
      addresses[lane] = start + ((masks ? offset & (size - 1) : offset % size) & ~(row - 1));
    });
  }

  [[nodiscard, gnu::noinline]] LaneAddresses lane_addresses(Space space, Word resident) const {
    const LaneWords& low = registers_.lanes(address_.base[0].slot);
    const LaneWords& high = registers_.lanes(address_.base[1].slot);
    const auto base = [&, shift = address_.shift](int lane) { return join(low[lane], high[lane]) << shift; };
    const std::uint64_t common = first_ - base(first_lane(lanes_));
    LaneAddresses addresses;
    for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = base(lane) + common;
    if (unknown_ != 0) confine_to_buffer(space, addresses);
    if (space == Space::global) return addresses;
    for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = place(space, resident, addresses[lane], lane);
    return addresses;
  }

  [[gnu::noinline]] void compute_wavefronts_and_lines(Space space, const LaneAddresses& addresses, Step& step) {
    AccessShape shape = stop_.effect.shape;
    if (space != Space::shared && shape.sharing == AccessShape::Sharing::pairs) {
      shape.sharing = AccessShape::Sharing::words;
    }
    count_wavefronts(addresses, lanes_, shape, step);
    if (space != Space::shared) coalesce(addresses, lanes_, step);
    if (stop_.meets_others || swaps()) execution_.met_at = addresses;
    if (!swaps()) return;
    execution_.assumptions.note(stop_.instruction, Assumed::uncontended);
    execution_.swapped = swap_winners(addresses, lanes_, shape);
    registers_.write(kSwapped, {execution_.swapped}, lanes_);
  }

  Execution& execution_;
  const StepEnd& stop_;
  Registers& registers_;
  const Address& address_;
  LaneMask lanes_;
  std::uint64_t first_;
  LaneMask unknown_;
};

/// For cp.async the step's lines describe the read from global memory, and its wavefronts the write to shared memory.
[[gnu::noinline]] void describe_async_copy(Execution& execution, const StepEnd& stop, Registers& registers,
                                           Step& step) {
  const SideEffect& effect = stop.effect;
  Access(execution, stop, registers, effect.shared, step.details.lanes)
      .describe(Space::shared, 0, execution.memos[stop.memo], step);
  const Step::Details written = step.details;
  const LaneMask reading = written.lanes & registers.test(effect.condition).passing();
  if (reading == 0) return;
  Access(execution, stop, registers, effect.address, reading)
      .describe(Space::global, 0, execution.memos[stop.memo + 1], step);
  step.details.wavefronts = written.wavefronts;
  step.details.ideal_wavefronts = written.ideal_wavefronts;
}

}  // namespace

LaneMask lanes_with_address(const Address& address, const Registers& registers) {
  return registers.known(address.base[0].slot) & registers.known(address.base[1].slot) &
         registers.known(address.uniform[0].slot) & registers.known(address.uniform[1].slot);
}

void note_shared_reach(Execution& execution, const StepEnd& stop, const Registers& registers, LaneMask lanes) {
  const SideEffect& effect = stop.effect;
  if (effect.kind != SideEffect::Kind::shared && effect.kind != SideEffect::Kind::async_copy) return;
  const Address& address = effect.kind == SideEffect::Kind::shared ? effect.address : effect.shared;
  // Only the first lanes of LDSM and STSM give rows, eight for each matrix.
  const bool matrices = effect.shape.sharing == AccessShape::Sharing::matrices;
  if (matrices) lanes &= kAllLanes >> (kWarpLanes - 2 * effect.shape.bytes);
  for_each_lane(lanes & lanes_with_address(address, registers) & registers.test(effect.guard).known, [&](int lane) {
    const Word end =
        (low_word(address_in_lane(address, registers, lane)) & kWindowMask) + (matrices ? 16 : effect.shape.bytes);
    if (end > execution.shared_reach.end) execution.shared_reach = {end, stop.instruction};
  });
}

/// Nearly every access matches its AccessMemo. The other cases are kept out of line, so that this path is short.
[[gnu::flatten]] void describe_access(Execution& execution, const StepEnd& stop, Registers& registers, Word resident,
                                      Step& step) {
  const SideEffect& effect = stop.effect;
  if (effect.kind == SideEffect::Kind::texture) return describe_texels(execution, stop, registers, step);
  if (effect.kind == SideEffect::Kind::async_copy) return describe_async_copy(execution, stop, registers, step);
  Access access(execution, stop, registers, effect.address, step.details.lanes);
  Space space = effect.kind == SideEffect::Kind::shared ? Space::shared : Space::global;
  if (effect.kind == SideEffect::Kind::local) space = Space::local;
  if (effect.kind == SideEffect::Kind::generic) {
    space = access.generic_space();
    step.details.in_shared_window = space == Space::shared;
    if (space == Space::shared) step.details.ranks = access.remote_ranks();
  }
  access.describe(space, resident, execution.memos[stop.memo], step);
  if (space == Space::global && execution.plan.buffers.is_on_host(step.lines[0].line * kLineBytes)) {
    step.details.level = MemoryLevel::system;
  }
}

}  // namespace smsp::exec
