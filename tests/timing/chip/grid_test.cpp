// Blocks on all SMs, L2 and device memory, and the duration.
#include "timing/chip/launches.hpp"

namespace smsp {
namespace {

constexpr std::uint32_t kSms = 132;
constexpr double kMebibyte = 1 << 20;

Request uneven(std::uint32_t blocks, int first, int step) {
  return launch_of("uneven", blocks, 256, {"ptr", "i32=" + std::to_string(first), "i32=" + std::to_string(step)});
}

Request copy_of(int mebibytes, bool with_table = false) {
  return launch_of("copy", mebibytes * 512, 128, {"ptr", "ptr", with_table ? "ptr" : "u64=0"});
}

double mebibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / kMebibyte; }

TEST_CASE("The longest block sets the time, wherever it lies in the grid") {
  const double longest = cycles_of(uneven(1, 16 * kSms, 0));
  CHECK(cycles_of(uneven(kSms, 16, 16)) == Approx(longest).epsilon(0.01));
  CHECK(cycles_of(uneven(kSms, 16 * kSms, -16)) == Approx(longest).epsilon(0.01));
}

TEST_CASE("One block more than a wave takes a second wave") {
  const auto microseconds = [](std::uint32_t blocks) {
    return simulate(with_shared_bytes(uneven(blocks, 2000, 0), 200'000)).microseconds;
  };
  CHECK(microseconds(kSms) == Approx(microseconds(1)).epsilon(0.02));
  CHECK(microseconds(kSms + 1) == Approx(2 * microseconds(1)).epsilon(0.03));
}

TEST_CASE("Idle SMs count in the mean of the active cycles") {
  const Result half = simulate(uneven(kSms / 2, 2000, 0));
  const GpuResult gpu = half.gpu.value_or(GpuResult{});
  CHECK(gpu.busy_sms == kSms / 2);
  CHECK(static_cast<double>(gpu.active_cycles) == Approx(static_cast<double>(half.cycles) / 2).epsilon(0.01));
}

TEST_CASE("Clusters of 8 leave some SMs of each GPC idle") {
  CHECK(gpu_of(with_shared_bytes(launch_of("by_cluster_size", 128, 32, {"ptr"}), 200'000)).busy_sms == 120);
}

TEST_CASE("The duration adds the launch's own cost to the cycles, at a clock that can be fixed") {
  Request request = uneven(1, 1000, 0);
  request.settings = {"fixed_clock_mhz=1000"};
  const Result result = simulate(request);
  CHECK(result.microseconds == Approx(0.77 + static_cast<double>(result.cycles) / 1000).margin(0.005));
}

TEST_CASE("What fits in L2 stays there for the next launch, unless that is cold") {
  CHECK(gpu_of(copy_of(8)).device_read_bytes == 0);
  CHECK(gpu_of(copy_of(8)).device_write_bytes == 0);
  CHECK(mebibytes(gpu_of(cold(copy_of(8))).device_read_bytes) == Approx(8).epsilon(0.01));
  CHECK(mebibytes(gpu_of(copy_of(32)).device_read_bytes) == Approx(32).epsilon(0.01));
}

TEST_CASE("The first blocks of a sweep give the traffic of all, also where its last window is not whole") {
  const GpuResult gpu = gpu_of(cold(copy_of(101, true)));
  CHECK(mebibytes(gpu.device_read_bytes) == Approx(101).epsilon(0.005));
  CHECK(mebibytes(gpu.l2_write_bytes) == Approx(1.5 * 101).epsilon(0.01));
}

TEST_CASE("A stream writes back all that it stores, even if only the start of each block is executed", "[long]") {
  constexpr int kMebibytes = 1024;
  const GpuResult gpu = gpu_of({.kernels = {{.file = SMSP_SOURCE_DIR "/validation/h100/sass/copy_vectors.sass",
                                             .grid = {8 * kSms},
                                             .block = {256},
                                             .arguments = {"ptr", "ptr", "i32=" + std::to_string(kMebibytes << 16)}}},
                                .findings = false});
  CHECK(mebibytes(gpu.device_read_bytes) == Approx(kMebibytes).epsilon(0.01));
  CHECK(mebibytes(gpu.device_write_bytes) == Approx(kMebibytes).epsilon(0.01));
}

TEST_CASE("L2's slices take reads and writes in turn") {
  Request request = copy_of(8);
  // With slower slices, nothing else holds the copy up.
  request.settings = {"memory.l2.read_bytes=1000", "memory.l2.write_bytes=1000", "chip.block_spread=0"};
  CHECK(cycles_of(request) == Approx(2 * 8 * kMebibyte / 1000).epsilon(0.01));
}

TEST_CASE("The last SM lags little while blocks wait for L2, and hardly at all once device memory is full") {
  const auto lag_of = [](Request request, std::vector<std::string> settings = {}) {
    request.settings = std::move(settings);
    const double with_lag = microseconds_of(request);
    request.settings.emplace_back("chip.block_spread=0");
    return with_lag - microseconds_of(request);
  };
  const double as_for_device_memory = lag_of(copy_of(4), {"chip.spread_in_l2_percent=100"});
  CHECK(as_for_device_memory > 0.3);
  CHECK(lag_of(copy_of(4)) == Approx(std::sqrt(0.1) * as_for_device_memory).epsilon(0.01));
  CHECK(lag_of(cold(copy_of(4))) > 0.3);
  CHECK(lag_of(copy_of(256), {"memory.device.bytes=500", "memory.device.write_percent=100"}) <
        0.5 * lag_of(copy_of(256), {"memory.device.bytes=5000"}));
}

TEST_CASE("Half of a stream passes through both halves of L2") {
  CHECK(mebibytes(gpu_of(cold(copy_of(8))).l2_read_bytes) == Approx(12).epsilon(0.03));
}

TEST_CASE("A copy never beats device memory, and a table that it also reads does not speed it up") {
  const Result plain = simulate(copy_of(1536));
  const double bytes_per_cycle = 2 * 1536 * kMebibyte / static_cast<double>(plain.cycles);
  CHECK(bytes_per_cycle <= 1690);
  CHECK(bytes_per_cycle > 1400);
  CHECK(simulate(copy_of(1536, true)).microseconds > 0.99 * plain.microseconds);
}

TEST_CASE("L1 has only the sizes that the carve-outs leave") {
  const auto cycles = [](int shared_bytes) {
    return cycles_of(with_shared_bytes(launch_of("reread", 1, 1024, {"ptr", "ptr", "i32=45056"}), shared_bytes));
  };
  // Two blocks fit, so 100 KiB hold up to 50,176 bytes for each.
  CHECK(cycles(33'000) == cycles(50'176));
  CHECK(cycles(50'177) > cycles(50'176));
}

TEST_CASE("Reductions on one line take 5 cycles each for the whole GPU, and on one address 3.4 for each lane") {
  const auto cycles_per_warp = [](const std::string& lane_stride) {
    const std::string sass = "S2R R0, SR_LANEID\nLDC.64 R2, c[0x0][0x210]\nIMAD.WIDE R2, R0, " + lane_stride +
                             ", R2\nREDG.E.ADD.F32 [R2.64], R0\nEXIT";
    const Request request{
        .kernels = {{.file = "sum.sass", .text = sass, .grid = {10'000}, .block = {256}, .arguments = {"ptr"}}}};
    return static_cast<double>(gpu_of(request).elapsed_cycles) / 80'000;
  };
  CHECK(cycles_per_warp("0x4") == Approx(5).epsilon(0.01));
  CHECK(cycles_per_warp("0x0") == Approx(32 * 3.4).epsilon(0.01));
}

TEST_CASE("A few waves give the time of every block") {
  Request request = GENERATE(uneven(40 * kSms, 20, 0), uneven(20 * kSms, -2500, 1));
  const double sampled = simulate(request).microseconds;
  request.every_block = true;
  CHECK(sampled == Approx(simulate(request).microseconds).epsilon(0.03));
}

}  // namespace
}  // namespace smsp
