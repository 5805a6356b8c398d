// Threads, warps and blocks that wait for each other, and calls.
#include <cooperative_groups.h>

#include "common.cuh"

namespace cg = cooperative_groups;

// launches: 2x100; arguments: zeros=32/thread bits=4/thread
KERNEL barriers(u32* out, const u32* in) {
  __shared__ u32 words[128];
  Results<8> put(out);
  const u32 x = in[thread_id()];
  put.word(__syncthreads_count(x & 1) + 1000 * __syncthreads_or(x % 150 == 0) + 2000 * __syncthreads_and(x % 150));
  if (threadIdx.x >= 96) return;
  // The last warp feeds the first through a named barrier, which the second has no part in.
  if (threadIdx.x >= 64) {
    words[threadIdx.x - 64] = x;
    asm volatile("bar.arrive %0, 64;" : : "r"(blockIdx.x + 1) : "memory");
  } else if (threadIdx.x < 32) {
    asm volatile("bar.sync %0, %1;" : : "r"(blockIdx.x + 1), "r"(blockDim.x - 36) : "memory");
    put.word(words[31 - threadIdx.x]);
  }
  // The lanes of a warp reach one barrier at two places.
  if (x & 2) {
    words[32 + threadIdx.x] = x;
    asm volatile("barrier.sync 0;" : : : "memory");
    put.word(words[32 + (threadIdx.x + 33) % 96]);
  } else {
    words[32 + threadIdx.x] = x * x;
    asm volatile("barrier.sync 0; // again" : : : "memory");
    put.word(words[32 + (threadIdx.x + 65) % 96] + 1);
  }
}

// launches: 1x64; arguments: zeros=32/thread bits=4/thread
KERNEL parted_lanes(u32* out, const u32* in) {
  Results<8> put(out);
  u32 x = in[thread_id()];
  if (x & 1) {
    x = __shfl_xor_sync(~0U, x + 7, 1);
    x += __ballot_sync(~0U, x & 4);
  } else {
    put.word(x);
    x = __shfl_xor_sync(~0U, x * x, 2) * 5;
    x ^= __ballot_sync(~0U, x & 8);
  }
  put.word(x);
}

/// Every thread takes the lock, so lanes of one warp wait for each other too.
// launches: 6x70; arguments: zeros=16
KERNEL locks(u32* words) {
  __shared__ u32 lock;
  __shared__ volatile u32 sum;
  if (threadIdx.x == 0) lock = sum = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  sum = sum + threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  while (atomicCAS(words, 0, 1) != 0) continue;
  __threadfence();
  words[1] += sum + thread_id();
  __threadfence();
  atomicExch(words, 0);
}

/// Each block waits for the one after it, which has yet to start when it does.
// launches: 24x64; arguments: zeros=4/block
KERNEL backward_chain(volatile u32* sums) {
  u32 sum = blockIdx.x + 1 == gridDim.x ? 1 : 0;
  while (__syncthreads_and(sum == 0)) {
    if (threadIdx.x == 33) sum = sums[blockIdx.x + 1];
  }
  if (threadIdx.x == 33) sums[blockIdx.x] = 3 * sum + blockIdx.x;
}

// launches: 20x64; cooperative; arguments: bits=4/thread
KERNEL grid_barriers(u32* words) {
  const cg::grid_group grid = cg::this_grid();
  ROLLED for (int round = 1; round < 4; ++round) {
    const u32 other = words[(thread_id() + 97 * round) % grid.size()];
    grid.sync();
    words[thread_id()] += other;
    grid.sync();
  }
}

struct Shape {
  virtual __device__ u32 area(u32 side) const = 0;
};
struct Square : Shape {
  __device__ u32 area(u32 side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ u32 area(u32 side) const override { return side * (side + 1) / 2; }
};
static __device__ __noinline__ u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static __device__ __noinline__ u32 reversed(u32 n) { return __brev(n); }
__device__ u32 (*functions[])(u32) = {fibonacci, reversed};

// launches: 1x40; arguments: zeros=32/thread bits=4/thread
KERNEL calls(u32* out, const u32* in) {
  Results<8> put(out);
  const u32 x = in[thread_id()];
  const Square square;
  const Triangle triangle;
  const Shape* shape = x & 1 ? static_cast<const Shape*>(&square) : &triangle;
  asm("" : "+l"(shape));
  put.word(shape->area(x >> 20));
  put.word(functions[x >> 1 & 1](x >> 2 & 7));
  u32* heap = static_cast<u32*>(malloc(64));
  ROLLED for (int i = 0; i < 16; ++i) heap[i] = x + i;
  __syncthreads();
  put.word(heap[x & 15]);
  free(heap);
}

#if __CUDA_ARCH__ >= 800
// launches: 1x96; arguments: zeros=64/thread bits=16/thread
KERNEL mbarriers(u32* out, const uint4* in) {
  __shared__ u64 mbarrier;
  __shared__ uint4 slots[96];
  const u32 address = shared_address(&mbarrier);
  Results<16> put(out);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(address), "r"(blockDim.x + 5));
  __syncthreads();
  if (threadIdx.x == 0) {
    u32 pending, ended;
    asm volatile(
        "{ .reg .b64 state; .reg .pred p; mbarrier.arrive_drop.noComplete.shared.b64 state, [%2], 5;\n"
        "mbarrier.pending_count.b64 %0, state; mbarrier.test_wait.shared.b64 p, [%2], state; selp.u32 %1, 1, 0, p; }"
        : "=r"(pending), "=r"(ended)
        : "r"(address));
    put.word(pending + 1000 * ended);
  }
  __syncthreads();
  ROLLED for (u32 round = 0; round < 3; ++round) {
    asm volatile(
        "{ .reg .b64 state; .reg .pred p; cp.async.cg.shared.global [%1], [%2], 16;\n"
        "cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.shared.b64 state, [%0];\n"
        "again: mbarrier.test_wait.shared.b64 p, [%0], state; @!p bra again; }"
        :
        : "r"(address), "r"(shared_address(slots + threadIdx.x)), "l"(in + (threadIdx.x + round) % 96)
        : "memory");
    put.word(slots[95 - threadIdx.x].y);
    asm volatile(
        "{ .reg .pred p; cp.async.mbarrier.arrive.noinc.shared.b64 [%0];\n"
        "again: mbarrier.test_wait.parity.shared.b64 p, [%0], 1; @!p bra again; }"
        :
        : "r"(address)
        : "memory");
  }
  __syncthreads();
  if (threadIdx.x == 0) asm volatile("mbarrier.inval.shared.b64 [%0];" : : "r"(address));
}
#endif

#if __CUDA_ARCH__ >= 900
// launches: 4,2x64; cluster: 2,2; arguments: zeros=64/thread bits=4/thread
KERNEL clusters(u32* out, const u32* in) {
  __shared__ u32 words[64];
  __shared__ uint4 sent[64];
  __shared__ u32 totals[2];
  __shared__ u64 mbarrier;
  const cg::cluster_group cluster = cg::this_cluster();
  const u32 first = blockIdx.y * gridDim.x * blockDim.x;
  Results<16> put(out + 16 * first);
  const u32 x = words[threadIdx.x] = in[first + thread_id()];
  totals[threadIdx.x & 1] = 0;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 2;" : : "r"(shared_address(&mbarrier)));
  cluster.sync();
  put.word(cluster.block_rank() + 16 * cluster.block_index().y + 256 * cg::this_grid().cluster_rank());
  put.word(*cluster.map_shared_rank(words + (x >> 2 & 63), x & 3));
  atomicAdd(cluster.map_shared_rank(totals, x >> 8 & 3), x);
  const u32 next = (cluster.block_rank() + 1) % cluster.num_blocks();
  const auto in_next = [&](const void* own) { return shared_address(cluster.map_shared_rank(own, next)); };
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%2, %3, %2, %4}, [%1];"
               :
               : "r"(in_next(sent + threadIdx.x)), "r"(in_next(&mbarrier)), "r"(x), "r"(x + 1), "r"(~x));
  asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.u32 [%0], %2, [%1];"
               :
               : "r"(in_next(totals + 1)), "r"(in_next(&mbarrier)), "r"(x));
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], 256;" : : "r"(shared_address(&mbarrier)));
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(shared_address(&mbarrier)));
    asm volatile("mbarrier.arrive.expect_tx.shared::cluster.b64 _, [%0], 1024;" : : "r"(in_next(&mbarrier)));
  }
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0, 1000; @!p bra again; }"
               :
               : "r"(shared_address(&mbarrier))
               : "memory");
  put.quad(sent[63 - threadIdx.x]);
  cluster.sync();
  put.word(totals[threadIdx.x & 1]);
}
#endif
