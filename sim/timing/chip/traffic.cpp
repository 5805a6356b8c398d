#include "timing/chip/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/ratio.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {
namespace {

using Use = L2Cache::Use;

constexpr double kLineSectors = static_cast<double>(exec::kLineBytes) / exec::kSectorBytes;

/// Sampled sectors of one instruction.
struct Passage {
  Demand demand;
  double fetched = 0;
  double read = 0;  ///< the sectors that were sent to L2 as reads
  double far = 0;   ///< the read sectors that go on to the other half

  void add(const Passage& other, double times) {
    for (const auto part : {&Demand::touched, &Demand::asked, &Demand::in_pairs, &Demand::sent, &Demand::delivered,
                            &Demand::delivered_lines})
      demand.*part += other.demand.*part * times;
    for (const auto part : {&Passage::fetched, &Passage::read, &Passage::far}) this->*part += other.*part * times;
  }
};

/// Sampled sectors.
struct Tally {
  std::vector<Passage> by_instruction;
  double written_back = 0;
  double stored = 0;
  double stored_across = 0;
  double stored_in_part = 0;
  double write_requests = 0;
  double of_hot_line = 0;  ///< read

  [[nodiscard]] double sum_of(double Passage::*part) const {
    double sum = 0;
    for (const Passage& passage : by_instruction) sum += passage.*part;
    return sum;
  }

  void add(const Tally& other, double times) {
    by_instruction.resize(other.by_instruction.size());
    for (std::size_t index = 0; index < by_instruction.size(); ++index)
      by_instruction[index].add(other.by_instruction[index], times);
    for (const auto part : {&Tally::written_back, &Tally::stored, &Tally::stored_across, &Tally::stored_in_part,
                            &Tally::write_requests, &Tally::of_hot_line})
      this->*part += other.*part * times;
  }
};

/// L2 as one launch sees it, whose arrays may have moved.
struct Target {
  L2Cache& l2;
  std::span<const Move> moves;

  /// The sampled line that stands for one which lies `further` on.
  [[nodiscard]] std::uint64_t place_of(std::uint64_t line, double further) const {
    constexpr double kRunBytes = exec::kLineBytes * kLineSampling;
    double runs = further / kLineSampling;
    const auto after = std::ranges::upper_bound(moves, (line + 1) * exec::kLineBytes - 1, {}, &Move::from);
    if (after != moves.begin())
      runs += static_cast<double>(static_cast<std::int64_t>(after[-1].to - after[-1].from)) / kRunBytes;
    return runs == 0 ? line : sampled_line(line / kLineSampling + std::llround(runs));
  }

  /// A launch that is repeated deals its clusters much as it did before, and one on other arrays in its own way.
  [[nodiscard]] std::uint64_t deal() const {
    std::uint64_t seed = 0;
    for (const Move& move : moves) seed = scatter(seed + move.to);
    return seed;
  }
};

/// One of the times that the clusters of a sweep do what those of a window did.
struct Repeat {
  double number = 0;
  std::span<const double> lines_further;
};

/// Where only a part was executed, every line that it fetches or stores stands for `growth` of them, which would have
/// pushed others out.
Tally run_window(const Window& window, double growth, const Target& target, const Repeat& repeat = {}) {
  L2Cache& l2 = target.l2;
  Tally tally{.of_hot_line = window.reads_of_hot_line};
  for (const Demand& demand : window.demand) tally.by_instruction.push_back({demand});
  double unseen_reads = 0;
  double unseen_stores = 0;
  const auto pass_by = [&](double& lines, int sectors, Use use) {
    lines += sectors / kLineSectors * (growth - 1);
    if (lines < 1) return;
    tally.written_back += l2.pass_by(static_cast<std::uint64_t>(lines), use).device_writes;
    lines -= std::floor(lines);
  };
  const std::uint64_t deal = target.deal() + static_cast<std::uint64_t>(repeat.number);
  for (auto [access, instruction, lot] : window.requests) {
    if (lot != 0) access.half = scatter(deal << 32 | lot) % 2;
    access.line =
        target.place_of(access.line, repeat.number > 0 ? repeat.number * repeat.lines_further[instruction] : 0);
    const L2Cache::Cost cost = l2.access(access);
    Passage& passage = tally.by_instruction[instruction];
    passage.fetched += cost.device_reads;
    tally.written_back += cost.device_writes;
    (access.use == Use::read ? passage.read : tally.stored) += std::popcount(access.sectors);
    (access.use == Use::read ? passage.far : tally.stored_across) += cost.crossings;
    if (access.use == Use::write) {
      ++tally.write_requests;
      if (access.fills_in_part) tally.stored_in_part += std::popcount(access.sectors);
    }
    pass_by(unseen_reads, cost.device_reads, Use::read);
    if (access.use == Use::write) pass_by(unseen_stores, std::popcount(access.sectors), Use::write);
  }
  return tally;
}

/// Makes each instruction move what it does in whole clusters, at the rates that it has shown.
void weigh_phases(Tally& tally, const Requests& requests, const Target& target) {
  const Tally late = run_window(requests.late, 1 / requests.late_share, target);
  for (std::size_t index = 0; index < tally.by_instruction.size(); ++index) {
    Passage seen = std::exchange(tally.by_instruction[index], {});
    seen.add(late.by_instruction[index], 1);
    tally.by_instruction[index].add(seen,
                                    ratio(requests.sectors_by_instruction[index] / kLineSampling, seen.demand.touched));
  }
}

/// The clusters that were not executed bring in as many new lines as those of the steady window did. Returns the
/// sampled sectors that they make L2 write back.
double pass_unseen(double fetched_sectors, double stored_sectors, L2Cache& l2) {
  constexpr int kRounds = 64;
  const double lines = (fetched_sectors + stored_sectors) / kLineSectors;
  // Beyond what fills the cache, each line that is stored pushes out one that was.
  const double needed = std::min(1.0, static_cast<double>(l2.capacity()) / std::max(lines, 1.0));
  double written_back = stored_sectors * (1 - needed);
  for (int round = 0; round < kRounds; ++round) {
    const auto part = [&](double sectors) {
      return static_cast<std::uint64_t>(std::llround(sectors * needed / kLineSectors / kRounds));
    };
    written_back += l2.pass_by(part(fetched_sectors), Use::read).device_writes;
    written_back += l2.pass_by(part(stored_sectors), Use::write).device_writes;
  }
  return written_back;
}

/// What the first `share` of its clusters ask for, which is that part of each instruction's lines.
Window first_part_of(const Window& window, double share, std::span<const double> lines_further) {
  std::vector<LineRange> ranges(window.demand.size());
  for (const L2Request& request : window.requests)
    ranges[request.instruction].extend_to({request.access.line, request.access.line});
  Window part{.reads_of_hot_line = share * window.reads_of_hot_line};
  for (const Demand& demand : window.demand) {
    Passage scaled;
    scaled.add({demand}, share);
    part.demand.push_back(scaled.demand);
  }
  for (std::size_t index = 0; index < window.requests.size(); ++index) {
    const auto& [access, instruction, lot] = window.requests[index];
    const double further = lines_further[instruction];
    const std::uint64_t start = further > 0 ? ranges[instruction].lowest : ranges[instruction].highest;
    // A sampled line stands for its whole run, and counts if the middle of that does.
    const std::uint64_t runs =
        std::max(access.line, start) / kLineSampling - std::min(access.line, start) / kLineSampling;
    const double place = further == 0 ? ratio(index, window.requests.size())
                                      : (static_cast<double>(runs) + 0.5) * kLineSampling / std::abs(further);
    if (place < share) part.requests.push_back(window.requests[index]);
  }
  return part;
}

/// Once the repeats have replaced all of L2 they fare alike, so those in the middle are passed over.
Tally tally_of_sweeps(const Requests& requests, const Target& target) {
  const std::uint64_t flushing = 3 * target.l2.capacity() / 2 / std::max<std::uint64_t>(requests.steady.lines, 1) + 1;
  const auto whole = static_cast<std::uint64_t>(requests.repeats) + 1;
  const auto run = [&](const Window& window, std::uint64_t number) {
    return run_window(window, 1, target, {static_cast<double>(number), requests.lines_further});
  };
  Tally seen = run(requests.first, 0);
  const auto add = [&](std::uint64_t first, std::uint64_t end, double times) {
    for (std::uint64_t number = first; number < end; ++number) seen.add(run(requests.steady, number), times);
  };
  // Write-backs come in bursts, so it takes several small windows to stand for the middle.
  const std::uint64_t middle = flushing / 2 + 1;
  if (whole > 2 * flushing + middle) {
    add(0, flushing, 1);
    add(flushing, flushing + middle, ratio(whole - 2 * flushing, middle));
    add(whole - flushing, whole, 1);
  } else {
    add(0, whole, 1);
  }
  seen.add(run(first_part_of(requests.steady, std::fmod(requests.repeats, 1), requests.lines_further), whole), 1);
  Tally total;
  total.add(seen, ratio(requests.sectors, requests.first.sectors + (requests.repeats + 1) * requests.steady.sectors));
  return total;
}

Tally tally_of(const Requests& requests, const Target& target) {
  if (requests.repeats > 0) return tally_of_sweeps(requests, target);
  L2Cache& l2 = target.l2;
  Tally total;
  const Tally first = run_window(requests.first, requests.growth, target);
  const Tally steady = run_window(requests.steady, requests.growth, target);
  const double executed = requests.first.sectors + requests.steady.sectors;
  if (requests.depth == 1 && (executed == 0 || executed == requests.sectors)) {
    total.add(first, 1);
    total.add(steady, 1);
    return total;
  }
  const double after_first = std::max(requests.sectors - requests.first.sectors / requests.depth, 0.0);
  const double repeats = requests.steady.sectors > 0 ? after_first / requests.steady.sectors : 0;
  total.add(first, (requests.sectors - repeats * requests.steady.sectors) / std::max(requests.first.sectors, 1.0));
  total.add(steady, repeats);
  if (requests.depth < 1) weigh_phases(total, requests, target);
  total.stored = requests.stored_sectors / kLineSampling;
  total.stored_across = total.stored * (l2.has_halves() ? 0.5 : 0);

  // Write-backs begin only once the cache is full, so those of the steady window do not stand for later ones.
  const Tally& last_seen = requests.steady.sectors > 0 ? steady : first;
  const double seen = (executed + requests.last.sectors) / requests.depth;
  const double unseen_fetches = last_seen.sum_of(&Passage::fetched) * std::max(requests.sectors - seen, 0.0) /
                                std::max(requests.steady.sectors, 1.0);
  double unseen_stores = total.stored;
  for (const Window* window : {&requests.first, &requests.steady, &requests.last}) {
    for (const auto& [access, instruction, lot] : window->requests) {
      if (access.use == Use::read) continue;
      unseen_stores -= std::popcount(access.sectors) * (access.use == Use::write ? requests.growth : 1);
    }
  }
  unseen_stores = std::max(unseen_stores, 0.0) * requests.fresh_stores;
  total.written_back = first.written_back + steady.written_back + pass_unseen(unseen_fetches, unseen_stores, l2);
  total.written_back += run_window(requests.last, requests.growth, target).written_back;
  return total;
}

/// `write_cost` is that of the write-backs, for each sector.
Traffic traffic_of(const Tally& tally, double write_cost) {
  const auto bytes = [](double sampled_sectors) { return sampled_sectors * kLineSampling * exec::kSectorBytes; };
  const double fetched = tally.sum_of(&Passage::fetched);
  const double read = tally.sum_of(&Passage::read);
  const double by_stores = std::min(tally.written_back, tally.stored);
  Traffic traffic{.write_backs_per_store = static_cast<float>(ratio(write_cost * by_stores, tally.stored)),
                  .write_backs_per_miss = static_cast<float>(ratio(tally.written_back - by_stores, fetched)),
                  .device_read_bytes = bytes(fetched),
                  .device_write_bytes = bytes(tally.written_back),
                  .l2_read_bytes = bytes(read + tally.sum_of(&Passage::far)),
                  .l2_write_bytes = bytes(tally.stored + tally.stored_across),
                  .answered_bytes = bytes(read),
                  .hot_line_requests = tally.of_hot_line,
                  .stored_bytes = bytes(tally.stored),
                  .share_stored_in_part = std::min(ratio(tally.stored_in_part, tally.stored), 1.0),
                  .requests_by_stored_byte = ratio(tally.write_requests, tally.stored * exec::kSectorBytes)};
  for (const Passage& passage : tally.by_instruction) {
    const Demand& demand = passage.demand;
    L2Service& service = traffic.by_instruction.emplace_back();
    traffic.bytes.push_back({bytes(demand.asked), bytes(passage.fetched), demand.delivered_lines * kLineSampling});
    traffic.delivered_bytes += bytes(demand.delivered);
    if (demand.asked == 0) continue;
    service = {static_cast<float>(passage.fetched / demand.in_pairs),
               static_cast<float>(passage.far / std::max(demand.sent, 1.0)),
               static_cast<float>(demand.asked / std::max(demand.sent, 1.0))};
  }
  return traffic;
}

}  // namespace

double Traffic::microseconds_of_slices(const Arch& arch) const {
  const OuterMemorySystem& outer = arch.memory.outer;
  const double cycles_by_stored_byte =
      std::lerp(1.0 / outer.l2_write_bytes, 1.0 / outer.l2_update_bytes, share_stored_in_part);
  return (l2_read_bytes / outer.l2_read_bytes + stored_bytes * cycles_by_stored_byte) / arch.clock_mhz;
}

double Traffic::cycles_of_one_gpc(const Arch& arch) const {
  const OuterMemorySystem& outer = arch.memory.outer;
  double delivered_lines = 0;
  for (const InstructionBytes& of_one : bytes) delivered_lines += of_one.delivered_lines;
  return std::max(answered_bytes * static_cast<double>(arch.chip.gpcs.size()) / outer.l2_read_bytes,
                  delivered_lines * exec::kLineBytes / outer.l2_gpc_bytes);
}

Traffic pass_through_l2(std::span<const Requests> stretches, L2Cache& l2, std::span<const Move> moves) {
  Tally total;
  std::vector<Traffic> parts;
  double write_cost = 1;
  for (const Requests& requests : stretches) {
    const Tally tally = tally_of(requests, {l2, moves});
    write_cost = l2.take_cost_of_write_backs();
    parts.push_back(traffic_of(tally, write_cost));
    total.add(tally, 1);
  }
  if (parts.size() == 1) return std::move(parts.front());
  Traffic traffic = traffic_of(total, write_cost);
  traffic.stretches = std::move(parts);
  return traffic;
}

void pass_through_l2(std::span<const Buffer> buffers, std::optional<std::uint64_t> written, L2Cache& l2) {
  constexpr std::uint64_t kRunBytes = exec::kLineBytes * kLineSampling;
  constexpr std::uint8_t kWholeLine = 0xf;
  constexpr std::uint64_t kRounds = 64;
  double bytes = 0;
  for (const Buffer& buffer : buffers) bytes += static_cast<double>(buffer.bytes.value_or(0));
  const double share = std::min(1.0, static_cast<double>(l2.capacity() * kRunBytes) / std::max(bytes, 1.0));
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    for (const Buffer& buffer : buffers) {
      const std::uint64_t end = buffer.address + buffer.bytes.value_or(0);
      const auto first = (end - std::llround(share * static_cast<double>(buffer.bytes.value_or(0)))) / kRunBytes;
      const std::uint64_t runs = (end + kRunBytes - 1) / kRunBytes - first;
      const Use use = buffer.address == written ? Use::write : Use::read;
      for (std::uint64_t run = first + runs * round / kRounds; run < first + runs * (round + 1) / kRounds; ++run)
        l2.access(
            {sampled_line(run), kWholeLine, exec::kSectorBytes, static_cast<std::uint8_t>(scatter(~run) % 2), use});
    }
  }
}

}  // namespace smsp::grid
