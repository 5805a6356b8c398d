// What the warp-specialised kernels have in common.
#pragma once

#include <cuda_bf16.h>

#include "cluster.cuh"
#include "tensor.cuh"

#define MAP const __grid_constant__ TensorMap

constexpr int kTileRowBytes = 128;  // 64 BF16 values, which is the widest that a swizzled tile can be

__device__ inline uint32_t packed(float low, float high) {
  const nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
  return reinterpret_cast<const uint32_t&>(pair);
}

__device__ inline void named_sync(int barrier, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

__device__ inline void named_arrive(int barrier, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/// Stages that a producer fills and consumers drain. Each side counts its own turns.
template <int Stages>
struct Pipeline {
  Mbarrier filled[Stages], drained[Stages];

  __device__ void init(int drains) {
    if (threadIdx.x < Stages) filled[threadIdx.x].init(1), drained[threadIdx.x].init(drains);
  }
  __device__ Mbarrier& claim(unsigned turn, int bytes) {
    drained[turn % Stages].wait(turn / Stages % 2 ^ 1);
    filled[turn % Stages].arrive_expecting(bytes);
    return filled[turn % Stages];
  }
  __device__ void await(unsigned turn) { filled[turn % Stages].wait(turn / Stages % 2); }

  /// One arrival from a warpgroup, at each of the cluster's blocks.
  template <int Cluster = 1>
  __device__ void release(unsigned turn) {
    const int thread = threadIdx.x % 128;
    if (Cluster == 1 && thread == 0) drained[turn % Stages].arrive();
    if (Cluster > 1 && thread < Cluster) arrive_at_peer(drained[turn % Stages], thread);
  }
};

/// A warpgroup writes its 64 rows of sums as BF16, straight from the registers.
template <int Sums>
__device__ void store_sums(nv_bfloat16* corner, int pitch, const float (&sums)[Sums]) {
  nv_bfloat16* const own = corner + (threadIdx.x % 128 / 32 * 16 + lane_index() / 4) * pitch + lane_index() % 4 * 2;
  UNROLLED for (int i = 0; i < Sums; i += 2) {
    *reinterpret_cast<uint32_t*>(own + i / 2 % 2 * 8 * pitch + i / 4 * 8) = packed(sums[i], sums[i + 1]);
  }
}
