// The driver's calls that say how many blocks fit.
#include <algorithm>

#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/launches.hpp"

using namespace smsp::record;

extern "C" {

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return driver_api([&] { result(blocks) = kernel_at(function).occupancy(threads, shared_bytes).blocks; });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t shared_bytes, unsigned) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

/// The largest block of those that keep the most threads on an SM.
CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit) {
  constexpr int kWarp = 32;
  return driver_api([&] {
    const Kernel& kernel = kernel_at(function);
    result(grid) = result(block) = 0;
    int most_resident = 0;
    for (int threads = limit > 0 ? std::min(limit, kernel.most_threads()) : kernel.most_threads(); threads > 0;
         threads = (threads - 1) / kWarp * kWarp) {
      const int blocks =
          kernel.occupancy(threads, shared_bytes_for != nullptr ? shared_bytes_for(threads) : shared_bytes).blocks;
      if (blocks * threads <= most_resident) continue;
      most_resident = blocks * threads;
      *grid = blocks * device().sms;
      *block = threads;
    }
  });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit,
                                                   unsigned) {
  return cuOccupancyMaxPotentialBlockSize(grid, block, function, shared_bytes_for, shared_bytes, limit);
}

/// As on a GPU, this overlooks the part of each block that CUDA reserves.
CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, CUfunction function, int blocks, int threads) {
  return driver_api([&] {
    const Kernel& kernel = kernel_at(function);
    require(blocks > 0 && kernel.occupancy(threads, 0).blocks >= blocks);
    result(shared_bytes) =
        std::min(kernel.dynamic_shared_limit(), device().shared_bytes / blocks - kernel.static_shared_bytes());
  });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
  return driver_api([&] {
    const Kernel& kernel = kernel_at(function);
    const LaunchRecord shape = shape_in(result(config));
    const Sizes cluster = shape.cluster.value_or(kernel.required_cluster);
    const auto blocks = static_cast<int>(product_of(cluster));
    require(blocks > 0 && blocks <= kernel.largest_cluster() && cluster == kernel.code->cluster.value_or(cluster),
            cudaErrorInvalidClusterSize);
    result(clusters) =
        kernel.occupancy(static_cast<int>(product_of(shape.block)), shape.dynamic_shared_bytes, blocks).clusters;
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig*) {
  return driver_api([&] {
    const Kernel& kernel = kernel_at(function);
    const auto required = static_cast<int>(product_of(kernel.required_cluster));
    result(blocks) = required > 0 ? required : kernel.largest_cluster();
  });
}
}
