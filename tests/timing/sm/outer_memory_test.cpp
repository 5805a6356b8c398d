// What lies beyond L1: latencies, and the SM's share of the chip's rates.
#include <numeric>

#include "timing/sm/memory_rig.hpp"

namespace smsp::rig {
namespace {

constexpr int kLines = 2000;
constexpr int kSms = 132;

Job busy_chip(L2Service service = {}) { return {.surroundings = {.l2 = {service}, .busy_sms = kSms}}; }

/// One SM's view of the memory beyond L1.
struct Beyond {
  explicit Beyond(Job of_job, const std::vector<Setting>& settings = {})
      : job(std::move(of_job)), outer(load_arch("h100", settings), {&job, 1}) {}

  Cycle read(std::optional<MemoryLevel> level, std::uint64_t line = 0, unsigned sectors = 0xf, bool merges = false) {
    return outer.read({}, {line, sectors}, level, merges, 0);
  }

  /// In the cycles that `kLines` more lines take.
  template <typename Access>
  static double bytes_per_cycle(int line_bytes, Access access) {
    std::array<Cycle, 2> ends{};
    for (int line = 0; line < 2 * kLines; ++line) ends[line / kLines] = std::max(ends[line / kLines], access(line));
    return 1.0 * kLines * line_bytes / static_cast<double>(ends[1] - ends[0]);
  }

  Job job;
  mio::Outer outer;
};

double read_rate(const Job& job, MemoryLevel level, unsigned sectors = 0xf, bool merges = false) {
  Beyond beyond(job);
  return Beyond::bytes_per_cycle(32 * std::popcount(sectors),
                                 [&](int line) { return beyond.read(level, line, sectors, merges); });
}

double write_rate(MemoryLevel level) {
  Beyond beyond(busy_chip());
  return Beyond::bytes_per_cycle(128, [&](std::uint64_t line) {
    return beyond.outer.write({}, {line, 0xf}, level, 0);
  });
}

auto about(double value) { return Approx(value).epsilon(0.01); }

TEST_CASE("Each level has its latency") {
  CHECK(Beyond({}).read(MemoryLevel::l2) == 255);
  CHECK(Beyond({}).read(MemoryLevel::device) == 660);
  CHECK(Beyond({}).read(MemoryLevel::system) == 2150);
  CHECK(Beyond({}).outer.read_atomic({}, {0, 1}, MemoryLevel::l2, 0) == 360);
}

/// The latency of each of many lines, which are read so far apart in time that none waits for another.
std::vector<Cycle> latencies(Beyond& beyond, std::uint64_t lines = kLines) {
  std::vector<Cycle> all;
  for (std::uint64_t line = 0; line < lines; ++line) {
    const auto now = static_cast<Cycle>(line) * 1000;
    all.push_back(beyond.outer.read({}, {line, 0xf}, {}, false, now) - now);
  }
  return all;
}

const Job kAllMiss{.surroundings = {.l2 = {{.miss_rate = 1}}}};
const Setting kNoSpread{"memory.device.spread", "0"};
const Setting kNoRefresh{"memory.device.refresh", "0"};
const Setting kNoHalves{"memory.l2.far", "0"};

TEST_CASE("The hit rate picks the lines that come from device memory") {
  Beyond beyond({.surroundings = {.l2 = {{.miss_rate = 0.25}}}});
  CHECK(static_cast<double>(std::ranges::count(latencies(beyond), 255)) == Approx(0.75 * kLines).epsilon(0.03));
}

TEST_CASE("The 32 lines of each 4 KiB are all 90 cycles nearer than the mean, or all 90 further") {
  Beyond beyond(kAllMiss, {kNoSpread, kNoRefresh});
  const std::vector<Cycle> all = latencies(beyond);
  for (std::size_t line = 0; line < all.size(); ++line) REQUIRE(all[line] == all[line / 32 * 32]);
  CHECK(std::ranges::min(all) == 660 - 90);
  CHECK(std::ranges::max(all) == 660 + 90);
}

TEST_CASE("One read in ten waits up to 450 cycles for a refresh, which the mean latency includes") {
  constexpr int kMany = 40'000;
  Beyond beyond(kAllMiss, {kNoSpread, kNoHalves});
  const std::vector<Cycle> all = latencies(beyond, kMany);
  const auto [least, most] = std::ranges::minmax(all);
  CHECK(static_cast<double>(std::ranges::count(all, least)) == about(0.9 * kMany));
  CHECK(most - least == Approx(450).margin(2));
  CHECK(std::accumulate(all.begin(), all.end(), 0.0) / kMany == Approx(660).margin(2));
}

namespace {

/// Channels that are never busy leave only the turnaround to wait for.
Beyond with_only_turnarounds() {
  Job job = busy_chip({.miss_rate = 1});
  job.surroundings.l2.push_back({});
  job.surroundings.write_backs_per_store = 1;
  return Beyond(job, {kNoSpread,
                      kNoRefresh,
                      kNoHalves,
                      {"memory.device.write_batch", "1"},
                      {"memory.device.write_percent", "1"},
                      {"memory.device.channels", "1"}});
}

}  // namespace

TEST_CASE("Writes at 28% of the peak rate make 63% of the reads wait for a turnaround, and none once they have ended") {
  Beyond beyond = with_only_turnarounds();
  const double cycles_per_write = 128.0 * kSms / 1690 / 0.28;
  const auto is_delayed = [&](std::uint64_t line, Cycle now) {
    return beyond.outer.read({}, {4 * line, 0xf}, {}, false, now) - now > 660 + 2;
  };
  int delayed = 0;
  Cycle now = 0;
  for (std::uint64_t line = 0; line < 20 * kLines; ++line) {
    now = std::llround(static_cast<double>(line) * cycles_per_write);
    beyond.outer.write({.instruction = 1}, {line, 0xf}, {}, now);
    delayed += is_delayed(line, now + 20) ? 1 : 0;
  }
  CHECK(delayed / (20.0 * kLines) == Approx(0.63).margin(0.02));
  for (std::uint64_t line = 1; line <= 100; ++line) REQUIRE_FALSE(is_delayed(line, now += 100'000));
}

TEST_CASE("A turnaround lasts up to 600 cycles, and 2.3 times as long from 80% of the peak rate on") {
  const auto longest_wait = [](double load) {
    Beyond beyond = with_only_turnarounds();
    const double cycles_per_pair = 2 * 128.0 * kSms / 1690 / load;
    Cycle longest = 0;
    for (std::uint64_t line = 0; line < 20 * kLines; ++line) {
      const Cycle now = std::llround(static_cast<double>(line) * cycles_per_pair);
      beyond.outer.write({.instruction = 1}, {line, 0xf}, {}, now);
      longest = std::max(longest, beyond.outer.read({}, {4 * line, 0xf}, {}, false, now + 10) - now - 10 - 660);
    }
    return static_cast<double>(longest);
  };
  CHECK(longest_wait(0.2) == Approx(600).epsilon(0.02));
  CHECK(longest_wait(0.7) < 1.7 * 600);
  CHECK(longest_wait(0.8) == Approx(2.3 * 600).epsilon(0.02));
  CHECK(longest_wait(0.9) == Approx(2.3 * 600).epsilon(0.02));
}

TEST_CASE("A line in the other half of L2 takes 180 cycles more, and a bulk copy waits for its slowest line") {
  const Job far{.surroundings = {.l2 = {{.far_rate = 1}}}};
  CHECK(Beyond(far).read({}) == 255 + 180);
  const Job half_far{.surroundings = {.l2 = {{.far_rate = 0.5}}}};
  CHECK(Beyond(half_far).outer.read_bulk({}, {64, 256}, true, 0) ==
        Beyond({}).outer.read_bulk({}, {64, 256}, true, 0) + 180);
}

TEST_CASE("TMA takes in 107 bytes a cycle alone, and the SMs of a GPC 1,320 in all") {
  const auto rate = [](const Job& job) {
    Beyond beyond(job);
    return Beyond::bytes_per_cycle(128, [&](int /*line*/) { return beyond.outer.read_bulk({}, {1, 4}, true, 0); });
  };
  CHECK(rate({}) == about(107));
  CHECK(rate(busy_chip({.sharers = 16})) == about(1320.0 * 8 / kSms));
}

TEST_CASE("A row of half a line holds the way into a GPC as long as a whole line") {
  Beyond beyond(busy_chip({.sharers = 16}));
  const auto read_row = [&](int /*line*/) { return beyond.outer.read_bulk({}, {1, 2}, true, 0); };
  CHECK(Beyond::bytes_per_cycle(64, read_row) == about(1320.0 / 2 * 8 / kSms));
}

TEST_CASE("A lone SM is held to its port, and a busy chip to its rates") {
  CHECK(read_rate({}, MemoryLevel::l2) == about(78));
  CHECK(read_rate({}, MemoryLevel::l2, 0x1) == about(78.0 / 4));
  CHECK(read_rate(busy_chip(), MemoryLevel::l2) == about(4300.0 / kSms));
  CHECK(read_rate(busy_chip(), MemoryLevel::l2, 0x1) == about(72.0 * 32 / kSms));
  CHECK(read_rate(busy_chip(), MemoryLevel::device) == about(1690.0 / kSms));
  CHECK(write_rate(MemoryLevel::l2) == about(2190.0 / kSms));
  CHECK(write_rate(MemoryLevel::device) == about(1690 / 1.12 / kSms));
}

TEST_CASE("Stores to local memory go through to L2, at the rate of any others") {
  const auto cycles_of = [](const std::string& store) {
    Rig rig(1, busy_chip());
    rig.repeat(kLines, store, lines(std::nullopt));
    return static_cast<double>(rig.now);
  };
  CHECK(cycles_of("STL [R1], R0") == Approx(kLines * 128.0 * kSms / 2190).epsilon(0.06));
  CHECK(cycles_of("STL [R1], R0") == about(cycles_of("STG.E [R2.64], R0")));
}

TEST_CASE("Stores that leave a quarter of their sectors unwritten go at the rate of reductions") {
  const auto bytes_a_cycle = [](const std::string& store, std::uint32_t lanes) {
    Rig rig(1, busy_chip());
    Step step = lines(std::nullopt, 2);
    step.details.lanes = lanes;
    rig.repeat(kLines, store, step);
    return kLines * 256.0 * kSms / static_cast<double>(rig.now);
  };
  CHECK(bytes_a_cycle("STG.E.64 [R2.64], R0", 0x0fff'ffff) == Approx(2190).epsilon(0.06));
  CHECK(bytes_a_cycle("STG.E.64 [R2.64], R0", 0x00ff'ffff) == Approx(1660).epsilon(0.06));
  CHECK(bytes_a_cycle("STG.E.128 [R2.64], R4", 0xff) == Approx(2190).epsilon(0.06));
}

TEST_CASE("With a burst, an SM runs that far ahead of its share of device memory, and no further") {
  // Its share is a line in every 128 cycles.
  Beyond beyond(busy_chip(), {{"memory.device.bytes", "132"},
                              {"memory.device.channels", "1"},
                              {"memory.device.burst", "384"},
                              {"memory.l2.requests", "1000000"}});
  for (int line = 0; line < 4; ++line) CHECK(beyond.read(MemoryLevel::device) == 660);
  CHECK(beyond.read(MemoryLevel::device) == 660 + 128);
}

TEST_CASE("Scattered writes hold device memory for longer") {
  Job job = busy_chip();
  job.surroundings.write_cost = 1.15;
  Beyond beyond(job);
  const auto write = [&](std::uint64_t line) { return beyond.outer.write({}, {line, 0xf}, MemoryLevel::device, 0); };
  CHECK(Beyond::bytes_per_cycle(128, write) == about(write_rate(MemoryLevel::device) / 1.15));
}

TEST_CASE("Device memory moves sectors in pairs") {
  CHECK(read_rate(busy_chip(), MemoryLevel::device, 0x3) == about(1690.0 / kSms));
  CHECK(read_rate(busy_chip(), MemoryLevel::device, 0x5) == about(1690.0 / kSms / 2));
}

TEST_CASE("SMs that read the same lines at once share the cost, if their reads merge") {
  const Job pairs = busy_chip({.sharers = 2});
  CHECK(read_rate(pairs, MemoryLevel::l2, 0xf, true) == about(2 * 4300.0 / kSms));
  CHECK(read_rate(pairs, MemoryLevel::l2, 0xf, false) == about(4300.0 / kSms));
}

TEST_CASE("Writes fill one channel after another, and the SM only waits for a batch to start") {
  Beyond beyond(busy_chip(), {{"memory.device.channels", "2"},
                              {"memory.device.write_batch", "10"},
                              {"memory.device.write_percent", "110"},
                              {"memory.l2.write_bytes", "1000000"}});
  std::vector<Cycle> gone;
  for (std::uint64_t line = 0; line < 21; ++line) {
    gone.push_back(beyond.outer.write({}, {line, 0xf}, MemoryLevel::device, 0));
  }
  // The SM sends a line every 3.67 cycles, and a channel takes 22 for it.
  CHECK(gone[19] == 73);
  CHECK(gone[20] == 3 + 10 * 22);
}

TEST_CASE("Stores run up to 2,500 cycles ahead of their write-backs, and no further") {
  Job job = busy_chip();
  job.surroundings.write_backs_per_store = 1;
  // A line takes the SM 8 cycles, and its share of device memory 512.
  Beyond beyond(job, {{"memory.l2.write_bytes", "2112"},
                      {"memory.device.bytes", "33"},
                      {"memory.device.channels", "1"},
                      {"memory.device.write_batch", "1"},
                      {"memory.device.write_percent", "100"}});
  std::vector<Cycle> gone;
  for (std::uint64_t line = 0; line < 6; ++line) gone.push_back(beyond.outer.write({}, {line, 0xf}, {}, 0));
  CHECK(gone[4] == 5 * 8);
  CHECK(gone[5] == 8 + 5 * 512 - 2500);
}

TEST_CASE("A read of device memory waits for the writes before it") {
  Beyond beyond(busy_chip(), {{"memory.device.channels", "1"}, {"memory.device.write_percent", "110"}});
  for (std::uint64_t line = 0; line < 10; ++line) beyond.outer.write({}, {line, 0xf}, MemoryLevel::device, 0);
  // The first write reaches L2 after 7 cycles, and each keeps the channel for 11.
  CHECK(beyond.read(MemoryLevel::device) == 7 + 10 * 11 + 660);
}

}  // namespace
}  // namespace smsp::rig
