#include "exec/launch/access.hpp"

#include <algorithm>
#include <utility>

namespace smsp::exec {
namespace {

constexpr int kBanks = 32;
constexpr int kBankBytes = 4;
constexpr int kMatrixRows = 8;
constexpr int kMatrixRowBytes = 16;
constexpr int kSwapWavefronts = 2;  // it reads, then writes

/// A small hash filter. It shows quickly that most values have not been seen before, which spares a search for them.
class SeenFilter {
 public:
  /// Returns false if the value may have been seen before.
  bool is_new(std::uint64_t value) {
    return !std::exchange(seen_[static_cast<Word>(value) * 0x9e3779b9U >> (32 - kHashBits)], true);
  }

 private:
  static constexpr int kHashBits = 9;
  std::array<bool, 1 << kHashBits> seen_{};
};

/// Returns the N of an N-way bank conflict among these lanes. An access of 8 or 16 bytes covers adjacent banks, which
/// then count as one.
int conflict_degree(const LaneAddresses& addresses, LaneMask lanes, int width_log2, bool merges) {
  const std::uint64_t banks = kBanks * kBankBytes >> width_log2;
  std::array<LaneMask, kBanks> waiting{};
  int deepest = 0;
  std::array<std::uint8_t, kBanks> depth{};
  SeenFilter filter;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t element = addresses[lane] >> width_log2;
    const std::uint64_t bank = element & (banks - 1);
    for (LaneMask others = merges && !filter.is_new(element) ? waiting[bank] : 0; others != 0; others &= others - 1) {
      if (addresses[first_lane(others)] >> width_log2 == element) return;
    }
    waiting[bank] |= kLaneBit[lane];
    deepest = std::max<int>(deepest, ++depth[bank]);
  });
  return deepest;
}

bool neighbours_agree(const LaneAddresses& addresses, LaneMask lanes, int distance) {
  bool agree = true;
  for_each_lane(lanes, [&](int lane) {
    agree &= (lanes & kLaneBit[lane ^ distance]) == 0 || addresses[lane] == addresses[lane ^ distance];
  });
  return agree;
}

}  // namespace

void count_wavefronts(const LaneAddresses& addresses, LaneMask lanes, AccessShape shape, Step& step) {
  using Sharing = AccessShape::Sharing;
  int width = std::max(shape.bytes, kBankBytes);
  if (shape.sharing == Sharing::matrices) {
    lanes &= kAllLanes >> (kWarpLanes - width / kBankBytes * kMatrixRows);
    width = kMatrixRowBytes;
  }
  // Lanes go in groups that could fill the banks once: half-warps for 64 bits, quarter-warps for 128.
  int group = kBanks * kBankBytes / width;
  if (shape.sharing == Sharing::pairs && group < kWarpLanes &&
      (neighbours_agree(addresses, lanes, 1) || neighbours_agree(addresses, lanes, 2))) {
    group *= 2;
  }
  Step::Details& details = step.details;
  details.wavefronts = details.ideal_wavefronts = 0;
  for (int first = 0; first < kWarpLanes; first += group) {
    const LaneMask members = lanes & kAllLanes >> (kWarpLanes - group) << first;
    if (members == 0) continue;
    if (shape.sharing == Sharing::one_wins) {
      details.ideal_wavefronts = details.wavefronts += kSwapWavefronts;
      continue;
    }
    details.wavefronts +=
        conflict_degree(addresses, members, std::countr_zero(static_cast<Word>(width)), shape.sharing != Sharing::none);
    ++details.ideal_wavefronts;
  }
}

LaneMask swap_winners(const LaneAddresses& addresses, LaneMask lanes, AccessShape shape) {
  const int width = std::max(shape.bytes, kBankBytes);
  const int group = kBanks * kBankBytes / width;
  std::array<Word, kWarpLanes> banks_in_use{};  // by pass
  LaneMask winners = 0;
  for_each_lane(lanes, [&](int lane) {
    const Word bank = kLaneBit[addresses[lane] / width % group];
    bool loses = (banks_in_use[lane / group] & bank) != 0;
    banks_in_use[lane / group] |= bank;
    if (lane >= group) for_each_lane(winners, [&](int other) { loses |= addresses[other] == addresses[lane]; });
    if (!loses) winners |= kLaneBit[lane];
  });
  return winners;
}

void coalesce(const LaneAddresses& addresses, LaneMask lanes, Step& step) {
  SeenFilter filter;
  int count = 0;
  while (lanes != 0) {
    const std::uint64_t line = addresses[first_lane(lanes)] / kLineBytes;
    Word sectors = 0;
    for (; lanes != 0 && addresses[first_lane(lanes)] / kLineBytes == line; lanes &= lanes - 1) {
      sectors |= 1U << addresses[first_lane(lanes)] % kLineBytes / kSectorBytes;
    }
    int index = filter.is_new(line) ? -1 : count - 1;
    while (index >= 0 && step.lines[index].line != line) --index;
    if (index < 0) {
      step.lines[count++] = {line, sectors};
    } else {
      step.lines[index].sectors |= sectors;
    }
  }
  step.details.line_count = count;
}

void AccessMemo::remember(const LaneWords& base, Word kind, const LaneAddresses& addresses, LaneMask lanes,
                          const Step& step) {
  lanes_ = lanes;
  kind_ = kind;
  const std::uint64_t first = addresses[first_lane(lanes)];
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    offsets_[lane] = base[lane] - base[first_lane(lanes)];
    active_[lane] = all_or_none((lanes & kLaneBit[lane]) != 0);
    distances_[lane] = addresses[lane] - first;
  }
  remember_lines(first, step);
}

void AccessMemo::remember_lines(std::uint64_t first, const Step& step) {
  phase_ = first % kLineBytes;
  step_.details = step.details;
  std::copy_n(step.lines.begin(), step.details.line_count, step_.lines.begin());
}

void AccessMemo::replay_lines(std::uint64_t first, Step& step) {
  if (first % kLineBytes != phase_) {
    LaneAddresses addresses;
    for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = first + distances_[lane];
    coalesce(addresses, lanes_, step);
    return remember_lines(first, step);
  }
  step.details.line_count = step_.details.line_count;
  const std::uint64_t shift = first / kLineBytes - step_.lines[0].line;
  for (int index = 0; index < step_.details.line_count; ++index) {
    step.lines[index] = {step_.lines[index].line + shift, step_.lines[index].sectors};
  }
}

}  // namespace smsp::exec
