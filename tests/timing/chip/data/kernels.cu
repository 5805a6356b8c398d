// The kernels of the tests in this folder. refresh.sh disassembles them, so that the tests need no CUDA.
#include <cuda.h>

#include <cassert>
#include <cstdint>
#include <cuda/barrier>

#define KERNEL extern "C" __global__ void
#define INLINE __device__ __forceinline__

namespace {

/// A loop whose instructions show in the count.
INLINE float work(float x, int iterations) {
#pragma unroll 1
  for (int i = 0; i < iterations; ++i) x = x * x + 1;
  return x;
}

}  // namespace

KERNEL with_barrier_object(float* out, int steps) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> all;
  float x = out[0];
  // Only __syncthreads keeps the other warp from arriving before the barrier is set up.
  if (threadIdx.x == 0) {
    x = work(x, 20);
    init(&all, blockDim.x);
  }
  __syncthreads();
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    x = work(x, threadIdx.x / 32 == step % 2 ? 100 : 0);
    all.arrive_and_wait();
  }
  out[threadIdx.x] = x;
}

KERNEL with_syncthreads(float* out, int steps) {
  float x = out[0];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    x = work(x, threadIdx.x / 32 == step % 2 ? 100 : 0);
    __syncthreads();
  }
  out[threadIdx.x] = x;
}

struct Large {
  int words[8188];
};
KERNEL large_parameter(float* out, const __grid_constant__ Large large, int iterations) {
  out[threadIdx.x] = work(out[0], iterations) + large.words[7];
}

#if __CUDA_ARCH__ >= 900
namespace {

INLINE uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }
INLINE void init(uint64_t* mbarrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(mbarrier)), "r"(arrivals) : "memory");
}
INLINE void wait(uint64_t* mbarrier, int parity) {
  asm volatile("{.reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra L;}" ::"r"(shared(mbarrier)),
               "r"(parity)
               : "memory");
}
INLINE void cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
INLINE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

}  // namespace

/// Rank 0 waits for `arrivals`, and gets one from each block.
KERNEL __cluster_dims__(2, 1, 1) gather(int arrivals) {
  __shared__ uint64_t mbarrier;
  if (threadIdx.x == 0) init(&mbarrier, arrivals);
  cluster_arrive();
  cluster_wait();
  if (threadIdx.x == 0) {
    asm volatile(
        "{.reg .b32 r; mapa.shared::cluster.u32 r, %0, 0; "
        "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [r];}" ::"r"(shared(&mbarrier))
        : "memory");
  }
  if (__clusterRelativeBlockRank() == 0) wait(&mbarrier, 0);
  cluster_arrive();
  cluster_wait();
}

KERNEL __cluster_dims__(8, 1, 1) by_cluster_size(float* out) { out[0] = work(out[0], 1000 * __clusterSizeInBlocks()); }

/// One warp works between its arrival and its wait, and the other after its wait.
KERNEL __cluster_dims__(1, 1, 1) split(float* out) {
  float x = out[0];
  cluster_arrive();
  if (threadIdx.x >= 32) x = work(x, 1000);
  out[threadIdx.x] = x;
  cluster_wait();
  if (threadIdx.x < 32) x = work(x, 1000);
  out[threadIdx.x + 64] = x;
}

KERNEL peek(float* out) {
  __shared__ uint64_t mbarrier;
  if (threadIdx.x == 0) init(&mbarrier, blockDim.x);
  __syncthreads();
  uint32_t over;
  asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
               : "=r"(over)
               : "r"(shared(&mbarrier))
               : "memory");
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(&mbarrier)) : "memory");
  wait(&mbarrier, 0);
  out[threadIdx.x] = work(out[0], over * 1000);
}

KERNEL sixteen_barriers() { asm volatile("bar.sync 15;"); }
KERNEL three_barriers() { asm volatile("bar.sync 2;"); }

KERNEL by_registers(float* out) {
  uint32_t warp;
  uint32_t bytes;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  asm volatile("mov.u32 %0, %%total_smem_size;" : "=r"(bytes));
  out[threadIdx.x] = work(out[0], warp + bytes);
}

/// Block b copies box b of the tensor.
KERNEL load_box(const __grid_constant__ CUtensorMap map, int bytes, int rows) {
  extern __shared__ __align__(128) char tile[];
  __shared__ uint64_t mbarrier;
  if (threadIdx.x != 0) return;
  init(&mbarrier, 1);
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&mbarrier)), "r"(bytes) : "memory");
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];" ::"r"(
          shared(tile)),
      "l"(&map), "r"(shared(&mbarrier)), "r"(0), "r"(blockIdx.x * rows)
      : "memory");
  wait(&mbarrier, 0);
}

/// A persistent kernel, whose blocks draw tiles from a counter.
KERNEL draw_tiles(float* out, int* counter, int tiles) {
  __shared__ int tile;
  for (;;) {
    if (threadIdx.x == 0) tile = atomicAdd(counter, 1);
    __syncthreads();
    const int mine = tile;
    __syncthreads();
    if (mine >= tiles) return;
    out[mine] = work(out[mine], 100);
  }
}

KERNEL __launch_bounds__(128) bounded(float* out) { out[threadIdx.x] = 1; }

KERNEL asserted() { assert(blockDim.x == 32); }

KERNEL dynamic_shared(float* out, int words) {
  extern __shared__ float values[];
#pragma unroll 1
  for (int i = threadIdx.x; i < words; i += blockDim.x) values[i] = i;
  __syncthreads();
  out[threadIdx.x] = values[threadIdx.x];
}

/// Block b works (first + b * step) times.
KERNEL uneven(float* out, int first, int step) { out[blockIdx.x] = work(out[0], first + blockIdx.x * step); }

/// Each thread copies 16 bytes, and with a table also reads 16 of its first 2 KiB.
KERNEL copy(float4* out, const float4* in, const float4* table) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  float4 value = in[i];
  if (table != nullptr) value.x += table[threadIdx.x].x;
  out[i] = value;
}

KERNEL reread(const float* in, float* out, int words) {
  float sum = 0;
#pragma unroll 1
  for (int pass = 0; pass < 20; ++pass) {
#pragma unroll 1
    for (int i = threadIdx.x; i < words; i += blockDim.x) sum += in[i];
  }
  out[threadIdx.x] = sum;
}
#endif
