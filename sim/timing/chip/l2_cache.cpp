#include "timing/chip/l2_cache.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "timing/chip/record.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {
namespace {

constexpr unsigned kAllSectors = 0xf;
/// Above every address of a launch.
constexpr std::uint64_t kFirstPassingLine = std::uint64_t{1} << 58;
/// Ordinary lines count as younger than all evict-first ones.
constexpr std::uint64_t kAfterEvictFirst = std::uint64_t{1} << 62;
/// Keeps the tags of an imagined L2 within a few hundred megabytes.
constexpr std::int64_t kLargestL2Bytes = std::int64_t{32} << 30;

}  // namespace

L2Cache::L2Cache(const Arch& arch)
    : halves_(arch.chip.l2_halves),
      ways_(arch.chip.l2_ways),
      dirty_ways_(arch.chip.l2_dirty_ways),
      stray_percent_(arch.chip.l2_stray_percent),
      sets_(std::max<std::size_t>(
          std::min(arch.memory.l2_bytes, kLargestL2Bytes) / exec::kLineBytes / kLineSampling / halves_ / ways_, 1)),
      lines_(halves_ * sets_ * ways_) {}

/// As the hardware's hash does, this spreads any dense buffer evenly over the halves.
int L2Cache::home_of(std::uint64_t line) const {
  const std::uint64_t sampled = line / kLineSampling;
  return static_cast<int>((sampled + scatter(sampled / halves_)) % halves_);
}

void L2Cache::write_back(Line& line, Cost& cost) {
  unsigned dirty = 0;
  for (int sector = 0; sector < std::ssize(line.written); ++sector) {
    if (line.written[sector] == 0) continue;
    dirty |= 1U << sector;
    ++cost.device_writes;
    // A sector goes to device memory whole, so the part that was never written is read first.
    if ((line.present >> sector & 1) == 0) ++cost.device_reads;
    line.present |= 1U << sector;
  }
  line.written = {};
  line.passed_over = false;
  written_sectors_ += std::popcount(dirty);
  written_in_pairs_ += std::popcount(in_pairs(dirty));
}

double L2Cache::take_cost_of_write_backs() {
  const auto sectors = static_cast<double>(std::exchange(written_sectors_, 0));
  const auto pairs = static_cast<double>(std::exchange(written_in_pairs_, 0));
  return sectors > 0 ? pairs / sectors : 1;
}

/// The line that is written back stays, clean.
void L2Cache::limit_dirty_lines(std::span<Line> set, Cost& cost) {
  if (std::ranges::count_if(set, &Line::is_dirty) <= dirty_ways_) return;
  write_back(
      *std::ranges::min_element(set, {}, [](const Line& line) { return std::pair(!line.is_dirty(), line.last_use); }),
      cost);
}

/// The pages of an array lie anywhere in device memory, so some sets get more of its lines than others.
std::span<L2Cache::Line> L2Cache::set_of(int half, std::uint64_t line) {
  const std::uint64_t pair = line / kLineSampling / halves_;
  const std::uint64_t draw = scatter(~pair);
  const std::size_t set = (draw % 100 < stray_percent_ ? draw / 100 : pair + scatter(pair / sets_)) % sets_;
  return {lines_.data() + (half * sets_ + set) * ways_, ways_};
}

/// The clean line that was used longest ago. A dirty line that was written before that is passed over, however lately
/// it has been read, and is written back the second time that this happens.
L2Cache::Line& L2Cache::victim_in(std::span<Line> set, Cost& cost) {
  Line* victim = &set.front();
  Line* stalest = nullptr;
  for (Line& line : set) {
    if (std::pair(line.is_dirty(), line.last_use) < std::pair(victim->is_dirty(), victim->last_use)) victim = &line;
    if (line.is_dirty() && (stalest == nullptr || line.last_write < stalest->last_write)) stalest = &line;
  }
  if (stalest != nullptr && stalest->last_write <= victim->last_use && std::exchange(stalest->passed_over, true))
    write_back(*stalest, cost);
  return *victim;
}

L2Cache::Line& L2Cache::find(int half, const Access& access, Cost& cost) {
  const std::span<Line> ways = set_of(half, access.line);
  const auto found = std::ranges::find(ways, access.line + 1, &Line::tag);
  Line& line = found != ways.end() ? *found : victim_in(ways, cost);
  if (found == ways.end()) {
    write_back(line, cost);
    line = {.tag = access.line + 1};
  }
  line.last_use = ++uses_ + (access.evict_first ? 0 : kAfterEvictFirst);
  return line;
}

void L2Cache::outdate_copy(int half, const Access& access) {
  const std::span<Line> ways = set_of(half, access.line);
  const auto copy = std::ranges::find(ways, access.line + 1, &Line::tag);
  if (copy != ways.end() && (copy->present &= ~access.sectors) == 0) *copy = {};
}

void L2Cache::read_at_home(Line& line, const Access& access, unsigned sectors, Cost& cost) {
  const unsigned missing = sectors & ~line.present;
  if (missing == 0) return;
  const unsigned fetched = (access.fetches_line ? kAllSectors : in_pairs(missing)) & ~line.present;
  cost.device_reads += std::popcount(fetched);
  line.present |= fetched;
}

L2Cache::Cost L2Cache::access(const Access& access) {
  Cost cost;
  const int home = home_of(access.line);
  unsigned sectors = access.sectors;
  // Only the home half can carry out an atomic.
  const bool passes_copy = home != access.half % halves_ && access.use != Use::update;
  if (has_halves() && access.use != Use::read && !passes_copy) outdate_copy(1 - home, access);
  if (home != access.half % halves_) {
    if (passes_copy) {
      Line& copy = find(1 - home, access, cost);
      if (access.use == Use::read) sectors &= ~copy.present;
      if (access.use == Use::read || access.bytes_per_sector == exec::kSectorBytes) copy.present |= sectors;
    }
    cost.crossings = std::popcount(sectors);
    if (sectors == 0) return cost;
  }
  Line& line = find(home, access, cost);
  if (access.use != Use::write) read_at_home(line, access, sectors, cost);
  for (int sector = 0; access.use != Use::read && sector < std::ssize(line.written); ++sector) {
    if ((sectors >> sector & 1) == 0) continue;
    line.written[sector] = std::min<int>(line.written[sector] + access.bytes_per_sector, exec::kSectorBytes);
    if (line.written[sector] == exec::kSectorBytes) line.present |= 1U << sector;
  }
  if (access.use == Use::read) return cost;
  line.last_write = line.last_use;
  limit_dirty_lines(set_of(home, access.line), cost);
  return cost;
}

L2Cache::Cost L2Cache::pass_by(std::uint64_t lines, Use use) {
  Cost sum;
  for (; lines > 0; --lines, ++passed_) {
    const auto half = static_cast<std::uint8_t>(scatter(passed_) % halves_);
    const Cost cost = access({kFirstPassingLine + passed_ * kLineSampling, kAllSectors, exec::kSectorBytes, half, use});
    sum = {sum.device_reads + cost.device_reads, sum.device_writes + cost.device_writes};
  }
  return sum;
}

}  // namespace smsp::grid
