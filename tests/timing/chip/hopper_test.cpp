// Clusters, mbarriers, tensor maps and what else a launch's path depends on.
#include "timing/chip/launches.hpp"

namespace smsp {
namespace {

/// Of the loop in `work`.
double instructions_per_iteration() {
  return (instructions_of(launch_of("uneven", 1, 32, {"ptr", "i32=200", "i32=0"})) -
          instructions_of(launch_of("uneven", 1, 32, {"ptr", "i32=100", "i32=0"}))) /
         100;
}

TEST_CASE("An mbarrier counts the arrivals of the cluster's other blocks") {
  CHECK(simulate(launch_of("gather", 2, 64, {"i32=2"})).guesses.empty());
  CHECK(is_refused_with(launch_of("gather", 2, 64, {"i32=3"}), "wait for each other"));
}

TEST_CASE("The cubin's cluster size holds, and the grid must be a multiple of it") {
  CHECK(instructions_of(launch_of("by_cluster_size", 128, 32, {"ptr"})) ==
        Approx(128 * 8000 * instructions_per_iteration()).epsilon(0.001));
  CHECK(is_refused_with(launch_of("by_cluster_size", 127, 32, {"ptr"}), "cluster"));
}

TEST_CASE("The cluster barrier waits for arrivals, and not for waits") {
  const double one_loop = cycles_of(launch_of("uneven", 1, 32, {"ptr", "i32=1000", "i32=0"}));
  CHECK(cycles_of(launch_of("split", 1, 64, {"ptr"})) == Approx(one_loop).epsilon(0.1));
}

TEST_CASE("A test of an mbarrier does not block, and fails while the phase is open") {
  CHECK(instructions_of(launch_of("peek", 1, 64, {"ptr"})) < 1000);
}

TEST_CASE("An SM has 64 named barriers for its blocks") {
  CHECK(simulate(launch_of("sixteen_barriers", 1, 64)).kernels.front().occupancy.value_or(Residency{}).blocks_at_once ==
        4);
  CHECK(simulate(launch_of("three_barriers", 1, 64)).kernels.front().occupancy.value_or(Residency{}).blocks_at_once ==
        21);
}

TEST_CASE("The warp's slot and the size of shared memory are known") {
  const Result result = simulate(with_shared_bytes(launch_of("by_registers", 1, 32, {"ptr"}), 4096));
  CHECK(result.guesses.empty());
  CHECK(static_cast<double>(result.instructions) == Approx(4096 * instructions_per_iteration()).epsilon(0.01));
}

TEST_CASE("A cuda::barrier waits as __syncthreads does") {
  const std::string target = GENERATE("sm_80", "sm_90");
  CHECK(cycles_of(launch_of("with_barrier_object", 1, 64, {"ptr", "i32=20"}, target)) ==
        Approx(cycles_of(launch_of("with_syncthreads", 1, 64, {"ptr", "i32=20"}, target))).epsilon(0.15));
}

TEST_CASE("No what-if lets a warp arrive at an mbarrier before it is set up") {
  Request request = launch_of("with_barrier_object", 1, 64, {"ptr", "i32=4"});
  request.explain = true;
  CHECK_FALSE(simulate(request).limits.empty());
}

TEST_CASE("The largest parameters are found, wherever the target puts them") {
  const std::string target = GENERATE("sm_80", "sm_90");
  const Request request = launch_of("large_parameter", 1, 32, {"ptr", "bytes=32752:4", "i32=500"}, target);
  CHECK(instructions_of(request) == Approx(500 * instructions_per_iteration()).epsilon(0.03));
}

TEST_CASE("A tensor map decides which lines TMA reads") {
  const auto read_bytes = [](const std::string& dimensions) {
    const Request request =
        launch_of("load_box", 256, 32, {"tensormap=f32:" + dimensions + ":64x64", "i32=16384", "i32=64"});
    return static_cast<double>(gpu_of(cold(with_shared_bytes(request, 17'000))).device_read_bytes);
  };
  CHECK(read_bytes("64x16384") == Approx(256 * 16384).epsilon(0.02));
  // Boxes outside the tensor are filled with zeros, and still complete their mbarriers.
  CHECK(read_bytes("64x8192") == Approx(128 * 16384).epsilon(0.02));
}

TEST_CASE("Blocks that draw tiles from a counter do each tile once") {
  const auto instructions = [](int tiles) {
    return instructions_of(launch_of("draw_tiles", 132, 32, {"ptr", "ptr", "i32=" + std::to_string(tiles)}));
  };
  CHECK((instructions(1500) - instructions(500)) / 1000 == Approx(100 * instructions_per_iteration()).epsilon(0.1));
}

TEST_CASE("A launch that CUDA refuses, or that fails, is an error") {
  CHECK(gpu_of(launch_of("bounded", 1, 128, {"ptr"})).blocks == 1);
  CHECK(is_refused_with(launch_of("bounded", 1, 129, {"ptr"}), "128"));
  CHECK(gpu_of(launch_of("asserted", 1, 32)).blocks == 1);
  CHECK(is_refused_with(launch_of("asserted", 1, 128), "fails an assertion"));
  Request tall = launch_of("asserted", 1, 1);
  tall.kernels.front().block = {1, 1, 128};
  CHECK(is_refused_with(tall, "64"));
}

TEST_CASE("The accesses show how much dynamic shared memory a block needs") {
  const Request request = launch_of("dynamic_shared", 1, 64, {"ptr", "i32=24000"});
  CHECK(simulate(request).kernels.front().occupancy.value_or(Residency{}).blocks_at_once == 2);
  CHECK(simulate(with_shared_bytes(request, 96'000)).kernels.front().occupancy.value_or(Residency{}).blocks_at_once ==
        2);
  CHECK(is_refused_with(with_shared_bytes(request, 48'000), "shared memory"));
}

}  // namespace
}  // namespace smsp
