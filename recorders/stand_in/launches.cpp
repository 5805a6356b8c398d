#include "stand_in/launches.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstring>
#include <span>
#include <utility>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"

namespace smsp::record {
namespace {

constexpr Sizes kLargestGrid = {0x7fffffff, 0xffff, 0xffff};
constexpr Sizes kLargestBlock = {1024, 1024, 64};

bool is_within(const Sizes& sizes, const Sizes& largest) {
  return std::ranges::equal(sizes, largest, [](auto size, auto most) { return size >= 1 && size <= most; });
}

/// A benchmark that checks no errors would print the time of nothing, so the reason is told as well.
void check_launch(const Kernel& kernel, const LaunchRecord& launch) {
  const auto check = [&](bool condition, cudaError_t error, const char* reason) {
    if (condition) return;
    tell_once("A GPU would refuse this launch of " + boost::core::demangle(kernel.name.c_str()) + ": " + reason + '.');
    throw Refusal{error};
  };
  const cudaError_t bad_shape = kernel.module->is_of_cuda_12 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  const std::uint64_t threads = product_of(launch.block);
  check(is_within(launch.grid, kLargestGrid), bad_shape, "its grid is empty or too large");
  check(is_within(launch.block, kLargestBlock) && std::cmp_less_equal(threads, device().threads_per_block), bad_shape,
        "its block is empty or has too many threads");
  check(std::cmp_less_equal(threads, kernel.code->most_threads.value_or(device().threads_per_block)),
        cudaErrorInvalidValue, "its block has more threads than its launch bounds allow");
  check(std::cmp_less_equal(launch.dynamic_shared_bytes, kernel.dynamic_shared_limit()), cudaErrorInvalidValue,
        "it has more shared memory than cudaFuncSetAttribute has allowed");
  const int blocks = kernel.occupancy(static_cast<int>(threads), launch.dynamic_shared_bytes).blocks;
  check(blocks > 0, cudaErrorLaunchOutOfResources, "its block needs too many registers");
  check(!launch.cooperative || std::cmp_less_equal(product_of(launch.grid), blocks * device().sms),
        cudaErrorCooperativeLaunchTooLarge, "its blocks do not all fit at once");
  if (!launch.cluster) return;
  check(is_within(*launch.cluster, kLargestGrid) &&
            std::cmp_less_equal(product_of(*launch.cluster), kernel.largest_cluster()),
        cudaErrorInvalidClusterSize, "its cluster is empty or too large");
  check(!kernel.code->cluster || kernel.code->cluster == launch.cluster, cudaErrorInvalidClusterSize,
        "it was compiled for another size of cluster");
  check(std::ranges::equal(launch.grid, *launch.cluster, [](auto grid, auto cluster) { return grid % cluster == 0; }),
        cudaErrorInvalidClusterSize, "its grid is not a whole number of clusters");
}

/// `extra` has pairs of a key and a value.
std::string_view buffer_in(void** extra) {
  const char* buffer = nullptr;
  const std::size_t* bytes = nullptr;
  for (; address_of(*extra) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (address_of(*extra) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = static_cast<const char*>(extra[1]);
    if (address_of(*extra) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) bytes = static_cast<const std::size_t*>(extra[1]);
  }
  return {&result(buffer), result(bytes)};
}

}  // namespace

void apply_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, LaunchRecord& launch) {
  constexpr int kPreferredCarveout = 14;  // which CUDA 12.4 has no name for
  if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value.clusterDim.x > 0) {
    launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  } else if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
    launch.cooperative = value.cooperative != 0;
  } else if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
    launch.programmatic = value.programmaticStreamSerializationAllowed != 0;
  } else if (static_cast<int>(id) == kPreferredCarveout) {
    std::memcpy(&launch.shared_carveout_percent, &value, sizeof launch.shared_carveout_percent);
  }
}

LaunchRecord shape_in(const CUlaunchConfig& config) {
  LaunchRecord shape{.grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                     .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                     .dynamic_shared_bytes = config.sharedMemBytes};
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs))
    apply_attribute(attribute.id, attribute.value, shape);
  return shape;
}

void complete_launch(const Kernel& kernel, LaunchRecord& launch) {
  launch.kernel = kernel.name;
  launch.cubin = kernel.module->blob;
  launch.registers = kernel.code->registers;
  launch.static_shared_bytes = kernel.static_shared_bytes();
  if (launch.shared_carveout_percent < 0) launch.shared_carveout_percent = kernel.carveout_percent();
  if (!launch.cluster && product_of(kernel.required_cluster) > 0) launch.cluster = kernel.required_cluster;
  check_launch(kernel, launch);
}

std::string parameters_of(const Kernel& kernel, void** arguments, void** extra) {
  const std::vector<Extent>& parameters = kernel.code->parameters;
  if (parameters.empty()) return {};
  require((arguments == nullptr) != (extra == nullptr));
  std::string area(parameters.back().offset + parameters.back().bytes, '\0');
  if (extra != nullptr) {
    buffer_in(extra).copy(area.data(), area.size());
    return area;
  }
  for (const Extent& parameter : parameters) {
    require(*arguments != nullptr && parameter.offset + parameter.bytes <= area.size());
    std::memcpy(area.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return area;
}

}  // namespace smsp::record
