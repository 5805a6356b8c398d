#include "stand_in/launches.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstring>

#include "stand_in/host.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {
namespace {

constexpr Sizes kLargestGrid = {0x7fffffff, 0xffff, 0xffff};
constexpr Sizes kLargestBlock = {1024, 1024, 64};

std::uint64_t product_of(const Sizes& sizes) { return std::uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

bool is_within(const Sizes& sizes, const Sizes& largest) {
  return std::ranges::equal(sizes, largest, [](auto size, auto most) { return size >= 1 && size <= most; });
}

/// A benchmark that checks no errors would print the time of nothing, so the reason is told as well.
void check_launch(Kernel& kernel, const LaunchRecord& launch) {
  const auto check = [&](bool condition, cudaError_t error, const char* reason) {
    if (condition) return;
    tell_once("A GPU would refuse this launch of " + boost::core::demangle(kernel.name.c_str()) + ": " + reason + '.');
    throw Refusal{error};
  };
  check(is_within(launch.grid, kLargestGrid), cudaErrorInvalidValue, "its grid is empty or too large");
  const int most_threads = kernel.code->most_threads.value_or(device().threads_per_block);
  check(is_within(launch.block, kLargestBlock) && std::cmp_less_equal(product_of(launch.block), most_threads),
        cudaErrorInvalidValue, "its block is empty or has too many threads");
  check(std::cmp_less_equal(launch.dynamic_shared_bytes, kernel.dynamic_shared_limit()), cudaErrorInvalidValue,
        "it has more shared memory than cudaFuncSetAttribute has allowed");
  const int blocks = kernel.occupancy(static_cast<int>(product_of(launch.block)), launch.dynamic_shared_bytes).blocks;
  check(blocks > 0, cudaErrorLaunchOutOfResources, "its block needs too many registers");
  check(!launch.cooperative || std::cmp_less_equal(product_of(launch.grid), blocks * device().sms),
        cudaErrorCooperativeLaunchTooLarge, "its blocks do not all fit at once");
  if (!launch.cluster) return;
  check(is_within(*launch.cluster, kLargestGrid) &&
            std::cmp_less_equal(product_of(*launch.cluster), kernel.largest_cluster()),
        cudaErrorInvalidClusterSize, "its cluster is empty or too large");
  check(std::ranges::equal(launch.grid, *launch.cluster, [](auto grid, auto cluster) { return grid % cluster == 0; }),
        cudaErrorInvalidClusterSize, "its grid is not a whole number of clusters");
}

}  // namespace

LaunchRecord prepare_launch(Kernel& kernel, LaunchRecord shape, void** arguments) {
  LaunchRecord launch = std::move(shape);
  launch.kernel = kernel.name;
  launch.cubin = kernel.module->blob;
  launch.registers = kernel.code->registers;
  launch.static_shared_bytes = kernel.static_shared_bytes();
  if (launch.shared_carveout_percent < 0) launch.shared_carveout_percent = kernel.shared_carveout_percent;
  if (!launch.cluster && product_of(kernel.required_cluster) > 0) launch.cluster = kernel.required_cluster;
  check_launch(kernel, launch);
  require(arguments != nullptr || kernel.code->parameters.empty());
  for (const Extent& parameter : kernel.code->parameters) {
    launch.parameters.resize(std::max(launch.parameters.size(), parameter.offset + parameter.bytes));
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return launch;
}

}  // namespace smsp::record
