// The library's typed interface: a kernel is read once, and takes typed values.
#include <thread>

#include "report/json.hpp"
#include "smsp/cancel.hpp"
#include "timing/chip/launches.hpp"

namespace smsp {
namespace {

LoadedKernel test_kernel(const std::string& name) {
  return load(SMSP_SOURCE_DIR "/tests/timing/chip/data/kernels.sm_90.sass", {.kernel = name});
}

TEST_CASE("Typed values give the result that the same options give as text") {
  const LoadedKernel uneven = test_kernel("uneven");
  CHECK(uneven.parameter_bytes == std::vector{8, 4, 4});
  const std::string expected = to_json(simulate(launch_of("uneven", 4, 32, {"ptr=4096", "i32=50", "i32=-10"})));
  for (const arg::Value& step : {arg::Value(-10), arg::Value(0xffff'fff6U), arg::Value(arg::by_value(-10))}) {
    CHECK(to_json(simulate(uneven, {.grid = {4}, .block = {32}, .arguments = {arg::pointer(4096), 50, step}})) ==
          expected);
  }
}

TEST_CASE("Typed values have the limits that text has") {
  const LoadedKernel uneven = test_kernel("uneven");
  CHECK_THROWS_WITH(simulate(uneven, {.block = {32}, .trips = {{0x150, 0}}}),
                    "--trips: the loop at 0x150 must run at least once");
  CHECK_THROWS_WITH(simulate(uneven, {.block = {32}, .taken = {{0x150, 1.5}}}),
                    "--taken: a share is from 0 to 1, got 1.5");
  CHECK_THROWS_WITH(simulate(uneven, {.block = {32, 0}}), "--block: expected X[,Y,Z], each at least 1");
  CHECK_THROWS_AS(simulate(uneven, {}, {.settings = {{"sms", ""}}}), InputError);
  CHECK_THROWS_AS(simulate(uneven, {}, {.settings = {{"", "1"}}}), InputError);
}

TEST_CASE("Each loop of a loaded kernel keeps its own addresses") {
  const std::string file = SMSP_SOURCE_DIR "/examples/row_sums.sass";
  const LoadedKernel loaded = load(file);
  for (const std::string loop : {"0xe0", "0x2a0", "0x410", "0x2a0"}) {
    CHECK(to_json(simulate(loaded, {.loop = loop})) ==
          to_json(simulate(Request{.kernels = {{.file = file, .loop = loop}}})));
  }
}

TEST_CASE("A run on a changed GPU leaves nothing behind in a loaded kernel") {
  const std::string file = SMSP_SOURCE_DIR "/examples/row_sums.sass";
  const LoadedKernel loaded = load(file);
  const Result fresh = simulate(Request{.kernels = {{.file = file}}});
  // The block with which addresses are sampled does not fit, so this run knows of no bank conflict.
  CHECK(simulate(loaded, {}, {.settings = {{"capacity.threads_per_block", "64"}}}).cycles < fresh.cycles);
  CHECK(to_json(simulate(loaded, {})) == to_json(fresh));
}

TEST_CASE("A number must fit its parameter, as a signed or as an unsigned one") {
  const LoadedKernel uneven = test_kernel("uneven");
  const auto run = [&](std::int64_t step) {
    return simulate(uneven, {.grid = {1}, .block = {32}, .arguments = {arg::Pointer{}, 1, step}});
  };
  CHECK_NOTHROW(run(0xffff'ffffLL));
  CHECK_NOTHROW(run(-0x8000'0000LL));
  CHECK_THROWS_WITH(run(0x1'0000'0000LL), "argument 3: 4294967296 does not suit a parameter of 4 bytes");
  CHECK_THROWS_AS(run(-0x8000'0001LL), InputError);
}

TEST_CASE("Arguments that point into one buffer share its lines") {
  const LoadedKernel copy = test_kernel("copy");
  const arg::Pointer whole = arg::pointer(1 << 20);
  const auto cycles_with = [&](const arg::Pointer& table) {
    const KernelOptions run{.grid = {1}, .block = {128}, .arguments = {arg::pointer(2048), whole, table}};
    return simulate(copy, run, {.cold = true}).cycles;
  };
  CHECK(cycles_with(whole) < cycles_with({whole.buffer, 2048}));
  CHECK_THROWS_WITH(cycles_with({whole.buffer, 1 << 21}),
                    "argument 3: offset 2097152 is outside a buffer of 1048576 bytes");
}

TEST_CASE("A run that would take hours stops when it is cancelled") {
  const LoadedKernel kernel = test_kernel("uneven");
  const bool launched = GENERATE(false, true);
  const KernelOptions run = launched ? KernelOptions{.block = {1024}, .arguments = {arg::Pointer{}, 1 << 30, 1}}
                                     : KernelOptions{.iterations = 1'000'000'000'000};
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    stop.request_stop();
  });
  {
    const CancelOn cancel(stop.get_token());
    CHECK_THROWS_AS(simulate(kernel, run, {.fast_forward = false, .max_instructions = std::uint64_t{1} << 60}),
                    Cancelled);
  }
  CHECK(simulate(kernel).cycles > 0);
}

}  // namespace
}  // namespace smsp
