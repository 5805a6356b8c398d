#include "timing/sm/mio/memory/outer.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "timing/sm/base/scatter.hpp"

namespace smsp::mio {
namespace {

constexpr int kLineSectors = kLineBytes / kSectorBytes;

enum Draw : int { kMisses, kChannel, kDistance, kEvicts, kFar, kRefresh, kTurnaround, kDraws };

/// Where the line falls in [0, 1). Each `use` is a draw of its own, and so many `neighbours` share one.
double draw(LineAccess line, Draw use, std::uint64_t neighbours = 1) {
  return scatter(std::uint64_t{line.line} / neighbours * kDraws + use) * 0x1p-32;
}

/// A read meets a pause of that length with that chance, at any point in it.
double wait_for_pause(double drawn, double chance, double cycles) {
  return drawn < chance ? drawn / chance * cycles : 0;
}

Ticks serve(Ticks& free, Ticks now, Ticks cost) { return free = std::max(free, now) + cost; }

Ticks start_serving(Ticks& free, Ticks now, Ticks cost) { return serve(free, now, cost) - cost; }

int sectors_of(LineAccess line) { return std::popcount(static_cast<unsigned>(line.sectors)); }

/// Device memory moves sectors in pairs.
int device_sectors_of(LineAccess line) {
  return ((line.sectors & 3) != 0 ? 2 : 0) + ((line.sectors & 12) != 0 ? 2 : 0);
}

}  // namespace

Outer::Outer(const Arch& arch, std::span<const Job> jobs)
    : system_(arch.memory.outer),
      jobs_(jobs),
      gpcs_(static_cast<double>(arch.chip.gpcs.size())),
      port_line_(ticks_for(kLineBytes, system_.port_bytes)),
      channels_(system_.device_channels),
      writing_(system_.device_write_window),
      reading_(system_.device_write_window) {
  for (const Job& job : jobs) costs_.push_back(costs_of(job.surroundings, job.surroundings.busy_sms));
}

Ticks Outer::ticks_for(double amount, double per_cycle) const {
  return Ticks(std::llround(Ticks::period::den * amount / per_cycle));
}

Outer::Costs Outer::costs_of(const Surroundings& surroundings, double competitors) const {
  const double bytes = kSectorBytes * competitors;
  const Ticks own_port = ticks_for(kSectorBytes, system_.port_bytes);
  const double beyond_l2 = (system_.device_latency - system_.l2_latency) * surroundings.clock_share;
  const double channel_bytes = bytes * system_.device_channels * surroundings.clock_share;
  const double write_cost = surroundings.write_cost * system_.device_write_percent / 100.0;
  return {.request = ticks_for(competitors, system_.l2_requests),
          .read_sector = ticks_for(bytes, system_.l2_read_bytes),
          .gpc_line = ticks_for(kLineSectors * bytes / gpcs_, system_.l2_gpc_bytes),
          .write_sector = std::max(own_port, ticks_for(bytes, system_.l2_write_bytes)),
          .update_sector = std::max(own_port, ticks_for(bytes, system_.l2_update_bytes)),
          .channel_sector = ticks_for(channel_bytes, system_.device_bytes),
          .channel_write_sector = ticks_for(channel_bytes * write_cost, system_.device_bytes),
          .device_latency = system_.l2_latency + std::lround(beyond_l2)};
}

void Outer::start_block(int job, std::uint64_t block) {
  const Surroundings& surroundings = jobs_[job].surroundings;
  if (block < surroundings.competitors.size()) costs_[job] = costs_of(surroundings, surroundings.competitors[block]);
}

L2Service Outer::service_for(Requester from) const {
  const std::vector<L2Service>& by_instruction = jobs_[from.job].surroundings.l2;
  return by_instruction.empty() ? L2Service{} : by_instruction[from.instruction];
}

Cycle Outer::read(Requester from, LineAccess line, std::optional<MemoryLevel> level, bool merges, Cycle now) {
  const float far_rate = level ? 0 : service_for(from).far_rate;
  const bool is_far = far_rate > 0 && draw(line, kFar, system_.l2_home_lines) < far_rate;
  return answer(from, line, level, merges, {port_line_, system_.l2_latency + (is_far ? system_.l2_far : 0)}, now);
}

Cycle Outer::answer(Requester from, LineAccess line, std::optional<MemoryLevel> level, bool merges, Path path,
                    Cycle now) {
  const Costs& costs = costs_[from.job];
  const float sharers = merges ? service_for(from).sharers : 1;
  const auto shared = [sharers](Ticks cost) {
    return sharers == 1 ? cost : std::chrono::duration_cast<Ticks>(cost / sharers);
  };
  const Ticks sent = start_serving(outward_, in_parts(now), shared(costs.request));
  const Ticks passed = start_serving(port_, sent, path.port_time);
  const Ticks afforded = serve(share_, sent, shared(sectors_of(line) * costs.read_sector)) - in_parts(system_.l2_burst);
  const Cycle from_l2 = whole_cycles(std::max(passed, afforded)) + path.latency;
  if (level == MemoryLevel::system) return from_l2 - path.latency + system_.system_latency;
  return std::max(from_l2, fetch(from, line, level, sent));
}

/// When device memory has answered, or 0 if the line hits in L2.
Cycle Outer::fetch(Requester from, LineAccess line, std::optional<MemoryLevel> level, Ticks sent) {
  const Costs& costs = costs_[from.job];
  const float miss_rate = level ? static_cast<float>(level == MemoryLevel::device) : service_for(from).miss_rate;
  if (miss_rate == 0 || draw(line, kMisses) >= miss_rate) return 0;
  // A trace's lines have no addresses: they take the first channel that is free, at the mean distance.
  Ticks& channel = level ? *std::min_element(channels_.begin(), channels_.end())
                         : channels_[static_cast<std::size_t>(draw(line, kChannel) * system_.device_channels)];
  const Cycle distance = level ? 0 : beyond_mean_latency(from.job, line, whole_cycles(sent));
  const auto cost = device_sectors_of(line) * costs.channel_sector * std::max(miss_rate, 1.0F);
  const Ticks start = start_serving(channel, sent, std::chrono::duration_cast<Ticks>(cost));
  if (writing_.at(whole_cycles(sent)) > 0) note_use(reading_, from.job, device_sectors_of(line), whole_cycles(sent));
  const float evictions = jobs_[from.job].surroundings.write_backs_per_miss;
  if (evictions > 0 && draw(line, kEvicts) < evictions) {
    write_back(from.job, device_sectors_of(line), sent);
    note_use(writing_, from.job, device_sectors_of(line), whole_cycles(sent));
  }
  return whole_cycles(std::max(sent, start - in_parts(system_.device_burst))) + costs.device_latency + distance;
}

/// How much later this line comes than the mean line of an idle GPU, apart from the queue of its channel.
Cycle Outer::beyond_mean_latency(int job, LineAccess line, Cycle now) const {
  const double side = (draw(line, kFar, system_.l2_home_lines) < 0.5 ? 0.5 : -0.5) * system_.l2_far;
  const double distance = (2 * draw(line, kDistance) - 1) * system_.device_spread;
  const double refreshing = system_.device_refresh_percent / 100.0;
  const double refresh =
      wait_for_pause(draw(line, kRefresh, system_.device_bank_lines), refreshing, system_.device_refresh) -
      refreshing * system_.device_refresh / 2;
  // The other SMs write as this one does. Few writes each turn their channel round, and many share one turnaround.
  const double writing = 1 - std::exp(-writing_.at(now) * 100 / system_.device_turnaround_percent);
  const double turnaround =
      wait_for_pause(draw(line, kTurnaround, system_.device_bank_lines), writing, longest_turnaround(now));
  return std::lround(side + distance + (refresh + turnaround) * jobs_[job].surroundings.clock_share);
}

/// A busy channel gathers more writes before it turns round, and has more reads to catch up on afterwards.
double Outer::longest_turnaround(Cycle now) const {
  constexpr double kSteepness = 6;
  const double load = std::min((writing_.at(now) + reading_.at(now)) * 100 / system_.device_loaded_percent, 1.0);
  return system_.device_turnaround *
         std::lerp(1.0, system_.device_loaded_turnaround_percent / 100.0, std::pow(load, kSteepness));
}

void Outer::note_use(RecentShare& share, int job, int sectors, Cycle now) {
  const std::chrono::duration<double> busy = sectors * costs_[job].channel_sector;
  share.add(busy.count() / system_.device_channels, now);
}

/// Writes go in batches, one channel after another, and a read that meets a batch waits for it. L2 holds the lines of a
/// batch, so this returns when its first starts.
Ticks Outer::write_back(int job, int sectors, Ticks now) {
  const int batch = system_.device_write_batch;
  const int position = std::exchange(written_, (written_ + 1) % (system_.device_channels * batch));
  const Ticks cost = sectors * costs_[job].channel_write_sector;
  return start_serving(channels_[position / batch], now, cost) - position % batch * cost;
}

Cycle Outer::send(Requester from, LineAccess line, std::optional<MemoryLevel> level, Ticks sector_cost, Cycle now) {
  const Ticks cost = std::max(system_.l2_write_requests * costs_[from.job].request, sectors_of(line) * sector_cost);
  const Ticks sent = serve(outward_, in_parts(now), cost);
  const float write_backs = jobs_[from.job].surroundings.write_backs_per_store;
  const bool goes_on = level ? level >= MemoryLevel::device : draw(line, kEvicts) < write_backs;
  const int sectors =
      level ? device_sectors_of(line)
            : static_cast<int>(std::lround(static_cast<float>(sectors_of(line)) * std::max(write_backs, 1.0F)));
  if (!goes_on) return whole_cycles(sent);
  if (!level) note_use(writing_, from.job, sectors, whole_cycles(sent));
  // L2 takes a store in before it has written back what that displaces, so the SM may run somewhat ahead.
  const Ticks backlog = level ? Ticks{} : in_parts(system_.device_write_backlog);
  return whole_cycles(std::max(sent, write_back(from.job, sectors, sent) - backlog));
}

Cycle Outer::write(Requester from, LineAccess line, std::optional<MemoryLevel> level, Cycle now) {
  // Sectors that are only partly written are fetched before they are written back.
  if (!level) fetch(from, line, level, in_parts(now));
  return send(from, line, level, costs_[from.job].write_sector, now);
}

Cycle Outer::update(Requester from, LineAccess line, std::optional<MemoryLevel> level, Cycle now) {
  const Cycle fetched = level ? 0 : fetch(from, line, level, in_parts(now));
  const Cycle sent = send(from, line, level, costs_[from.job].update_sector, now);
  const Cycle longest_latency = costs_[from.job].device_latency + system_.l2_far / 2 + system_.device_spread +
                                system_.device_refresh +
                                system_.device_turnaround * system_.device_loaded_turnaround_percent / 100;
  // L2 holds the update while its line comes, so the SM waits only when device memory falls behind.
  return std::max(sent, fetched - longest_latency);
}

/// Calls `visit` with lines that hold the copy's sectors evenly, and returns the latest time that it gives.
template <typename Visit>
Cycle Outer::for_each_line(Requester from, BulkSize size, Cycle now, Visit visit) {
  // Lines that all stay in L2 need not differ, and so leave a steady state steady.
  const bool lines_differ = service_for(from).miss_rate > 0 || jobs_[from.job].surroundings.write_backs_per_store > 0;
  Cycle last = now;
  for (std::uint32_t left = size.lines; left > 0; --left) {
    const std::uint32_t sectors = std::clamp<std::uint32_t>(size.sectors / left, 1, kLineSectors);
    size.sectors -= std::min(sectors, size.sectors);
    bulk_line_ += lines_differ ? 1 : 0;
    last = std::max(last, visit(LineAccess{bulk_line_, (1U << sectors) - 1}));
  }
  return last;
}

Ticks Outer::bulk_port_time(int job, int sectors) const {
  return std::max({ticks_for(1, system_.bulk_requests), ticks_for(sectors * kSectorBytes, system_.bulk_load_bytes),
                   costs_[job].gpc_line});
}

Cycle Outer::read_bulk(Requester from, BulkSize size, bool merges, Cycle now) {
  // The copy waits for its slowest line.
  const double any_is_far = 1 - std::pow(1 - service_for(from).far_rate, size.lines);
  const Cycle latency = system_.l2_latency + std::lround(any_is_far * system_.l2_far);
  return for_each_line(from, size, now, [&](LineAccess line) {
    return answer(from, line, std::nullopt, merges, {bulk_port_time(from.job, sectors_of(line)), latency}, now);
  });
}

Cycle Outer::write_bulk(Requester from, BulkSize size, bool reduces, Cycle now) {
  const Costs& costs = costs_[from.job];
  const Ticks sector_cost =
      std::max(reduces ? costs.update_sector : costs.write_sector, ticks_for(kSectorBytes, system_.bulk_store_bytes));
  return for_each_line(from, size, now, [&](LineAccess line) {
    fetch(from, line, std::nullopt, in_parts(now));
    return send(from, line, std::nullopt, sector_cost, now);
  });
}

Cycle Outer::receive_multicast(int job, BulkSize size, Cycle now) {
  const Ticks cost = size.lines * bulk_port_time(job, static_cast<int>(size.sectors / std::max(size.lines, 1U)));
  return whole_cycles(serve(port_, in_parts(now), cost)) + system_.l2_latency;
}

void Outer::prefetch(Requester from, BulkSize size, Cycle now) {
  for_each_line(from, size, now, [&](LineAccess line) {
    return fetch(from, line, std::nullopt, start_serving(outward_, in_parts(now), costs_[from.job].request));
  });
}

void Outer::describe(Description& state) const {
  // The first five change only when a block starts.
  const auto& [system, jobs, gpcs, port_line, costs, outward, port, share, channels, written, bulk_line, writing,
               reading] = *this;
  for (const Ticks free : {outward, port, share}) state.time(free);
  for (const Ticks free : channels) state.time(free);
  state.values(written, bulk_line);
  writing.describe(state);
  reading.describe(state);
}

}  // namespace smsp::mio
