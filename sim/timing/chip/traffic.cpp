#include "timing/chip/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace smsp::grid {
namespace {

using Use = L2Cache::Use;

constexpr double kLineSectors = static_cast<double>(exec::kLineBytes) / exec::kSectorBytes;

/// Sampled sectors.
struct Tally {
  std::vector<Demand> demand;
  std::vector<double> fetched;  ///< by instruction
  std::vector<double> far;      ///< likewise: reads that go on to the other half
  double written_back = 0;
  double read = 0;
  double stored = 0;
  double read_across = 0;
  double stored_across = 0;

  [[nodiscard]] double all_fetched() const { return std::accumulate(fetched.begin(), fetched.end(), 0.0); }

  void add(const Tally& other, double times) {
    demand.resize(other.demand.size());
    fetched.resize(other.fetched.size());
    far.resize(other.far.size());
    for (std::size_t index = 0; index < demand.size(); ++index) {
      for (const auto part : {&Demand::asked, &Demand::in_pairs, &Demand::sent, &Demand::delivered})
        demand[index].*part += other.demand[index].*part * times;
      fetched[index] += other.fetched[index] * times;
      far[index] += other.far[index] * times;
    }
    for (const auto part :
         {&Tally::written_back, &Tally::read, &Tally::stored, &Tally::read_across, &Tally::stored_across}) {
      this->*part += other.*part * times;
    }
  }
};

/// Where only the first part of each cluster was executed, every line that it fetches stands for more, which would
/// have pushed others out.
Tally run_phase(const Phase& phase, double depth, L2Cache& l2) {
  Tally tally{phase.demand, std::vector<double>(phase.demand.size()), std::vector<double>(phase.demand.size())};
  double unseen_lines = 0;
  for (const auto& [access, instruction] : phase.requests) {
    const L2Cache::Cost cost = l2.access(access);
    tally.fetched[instruction] += cost.device_reads;
    tally.far[instruction] += access.use == Use::read ? cost.crossings : 0;
    tally.written_back += cost.device_writes;
    (access.use == Use::read ? tally.read : tally.stored) += std::popcount(access.sectors);
    (access.use == Use::read ? tally.read_across : tally.stored_across) += cost.crossings;
    unseen_lines += cost.device_reads / kLineSectors * (1 / depth - 1);
    if (unseen_lines < 1) continue;
    tally.written_back += l2.pass_by(static_cast<std::uint64_t>(unseen_lines), Use::read).device_writes * depth;
    unseen_lines -= std::floor(unseen_lines);
  }
  return tally;
}

/// The clusters that were not executed bring in as many new lines as those of the steady phase did. Returns the sampled
/// sectors that they make L2 write back.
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

Tally tally_of(const Requests& requests, L2Cache& l2) {
  Tally total;
  const Tally first = run_phase(requests.first, requests.depth, l2);
  const Tally steady = run_phase(requests.steady, requests.depth, l2);
  const double executed = requests.first.sectors + requests.steady.sectors;
  if (executed == 0 || executed == requests.sectors) {
    total.add(first, 1);
    total.add(steady, 1);
    return total;
  }
  const double after_first = std::max(requests.sectors - requests.first.sectors / requests.depth, 0.0);
  const double repeats = requests.steady.sectors > 0 ? after_first / requests.steady.sectors : 0;
  total.add(first, (requests.sectors - repeats * requests.steady.sectors) / std::max(requests.first.sectors, 1.0));
  total.add(steady, repeats);
  total.stored = requests.stored_sectors / kLineSampling;
  total.stored_across = total.stored * (l2.has_halves() ? 0.5 : 0);

  // Write-backs begin only once the cache is full, so those of the steady phase do not stand for later ones.
  const Tally& last_seen = requests.steady.sectors > 0 ? steady : first;
  const double seen = (executed + requests.last.sectors) / requests.depth;
  const double unseen_fetches =
      last_seen.all_fetched() * std::max(requests.sectors - seen, 0.0) / std::max(requests.steady.sectors, 1.0);
  double stored_in_last = 0;
  for (const L2Request& request : requests.last.requests)
    stored_in_last += request.access.use == Use::read ? 0 : std::popcount(request.access.sectors);
  const double unseen_stores = std::max(total.stored - first.stored - steady.stored - stored_in_last, 0.0);
  total.written_back = first.written_back + steady.written_back + pass_unseen(unseen_fetches, unseen_stores, l2);
  total.written_back += run_phase(requests.last, requests.depth, l2).written_back;
  return total;
}

}  // namespace

Traffic pass_through_l2(const Requests& requests, L2Cache& l2) {
  const Tally tally = tally_of(requests, l2);
  const auto bytes = [](double sampled_sectors) { return sampled_sectors * kLineSampling * exec::kSectorBytes; };
  const double fetched = tally.all_fetched();
  const double by_stores = std::min(tally.written_back, tally.stored);
  const double write_cost = l2.take_cost_of_write_backs();
  Traffic traffic{
      .write_backs_per_store = static_cast<float>(tally.stored > 0 ? write_cost * by_stores / tally.stored : 0),
      .write_backs_per_miss = static_cast<float>(fetched > 0 ? (tally.written_back - by_stores) / fetched : 0),
      .device_read_bytes = bytes(fetched),
      .device_write_bytes = bytes(tally.written_back),
      .l2_read_bytes = bytes(tally.read + tally.read_across),
      .l2_write_bytes = bytes(tally.stored + tally.stored_across),
      .answered_bytes = bytes(tally.read),
      .stored_bytes = bytes(tally.stored)};
  for (std::size_t index = 0; index < tally.demand.size(); ++index) {
    const Demand& demand = tally.demand[index];
    L2Service& service = traffic.by_instruction.emplace_back();
    traffic.delivered_bytes += bytes(demand.delivered);
    if (demand.asked == 0) continue;
    service = {static_cast<float>(tally.fetched[index] / demand.in_pairs),
               static_cast<float>(tally.far[index] / std::max(demand.sent, 1.0)),
               static_cast<float>(demand.asked / std::max(demand.sent, 1.0))};
  }
  return traffic;
}

void pass_through_l2(std::span<const Buffer> buffers, L2Cache& l2) {
  constexpr std::uint64_t kRunBytes = exec::kLineBytes * kLineSampling;
  constexpr std::uint8_t kWholeLine = 0xf;
  double bytes = 0;
  for (const Buffer& buffer : buffers) bytes += static_cast<double>(buffer.bytes.value_or(0));
  const double share = std::min(1.0, static_cast<double>(l2.capacity() * kRunBytes) / std::max(bytes, 1.0));
  for (const Buffer& buffer : buffers) {
    const std::uint64_t end = buffer.address + buffer.bytes.value_or(0);
    const std::uint64_t start = end - static_cast<std::uint64_t>(share * static_cast<double>(buffer.bytes.value_or(0)));
    for (std::uint64_t run = start / kRunBytes; run * kRunBytes < end; ++run) {
      const std::uint64_t line = sampled_line(run);
      const auto half = static_cast<std::uint8_t>(l2.has_halves() ? run % 2 : 0);
      l2.access({.line = line, .sectors = kWholeLine, .half = half});
    }
  }
}

}  // namespace smsp::grid
