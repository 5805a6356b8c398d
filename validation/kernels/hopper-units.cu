// One small kernel for each mechanism that Hopper added. check.py says what each computes.
#include <cooperative_groups.h>

#include "pipeline.cuh"

__device__ inline int next_rank() { return (cluster_rank() + 1) % cluster_blocks(); }

// launches: 132x128; cluster: 2; arguments: ptr=4/thread ptr=4/thread i32=600
// launches: 120x512; cluster: 8; held out; arguments: ptr=4/thread ptr=4/thread i32=600
KERNEL split_cluster_barrier(const float* in, float* out, int turns) {
  float value = in[grid_index()];
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    cluster_arrive_relaxed();
    UNROLLED for (int i = 0; i < 8; ++i) value = 0.9999f * value + 0.001f;
    cluster_wait();
  }
  out[grid_index()] = value;
}

// Values move on by one block of the cluster in each turn, by stores to the peer.
// launches: 132x256; cluster: 2; arguments: ptr=4/thread ptr=4/thread i32=101
// launches: 480x128; cluster: 4; held out; arguments: ptr=4/thread ptr=4/thread i32=101
KERNEL rotate_by_stores(const uint32_t* in, uint32_t* out, int turns) {
  __shared__ uint32_t inbox[2][256];
  uint32_t value = in[grid_index()];
  cluster_sync();
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    store_to_peer(peer_address(&inbox[turn % 2][threadIdx.x], next_rank()), value);
    cluster_sync();
    value = inbox[turn % 2][threadIdx.x];
  }
  out[grid_index()] = value;
}

/// Two inboxes with their mbarriers. A block tells the one before it when an inbox is free again.
template <int Bytes>
struct Inboxes {
  alignas(128) char data[2][Bytes];
  Pipeline<2> pipeline;

  __device__ void open() { pipeline.init(1), publish_mbarriers_to_cluster(); }
  __device__ void await_room(unsigned turn) { pipeline.drained[turn % 2].wait(turn / 2 % 2 ^ 1); }
  __device__ uint32_t next_data(unsigned turn) { return peer_address(data[turn % 2], next_rank()); }
  __device__ uint32_t next_filled(unsigned turn) { return peer_address(&pipeline.filled[turn % 2], next_rank()); }
  __device__ const float4* receive(unsigned turn) {
    if (threadIdx.x == 0) pipeline.filled[turn % 2].arrive_expecting(Bytes);
    pipeline.await(turn);
    return reinterpret_cast<const float4*>(data[turn % 2]);
  }
  __device__ void release(unsigned turn) {
    __syncthreads();
    if (threadIdx.x == 0)
      arrive_at_peer(pipeline.drained[turn % 2], (cluster_rank() + cluster_blocks() - 1) % cluster_blocks());
  }
};

// The same by STAS.
// launches: 132x128; cluster: 2; arguments: ptr=16/thread ptr=16/thread i32=301
// launches: 120x128; cluster: 8; arguments: ptr=16/thread ptr=16/thread i32=301
KERNEL rotate_by_stas(const float4* in, float4* out, int turns) {
  __shared__ Inboxes<128 * 16> inboxes;
  float4 value = in[grid_index()];
  inboxes.open();
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    inboxes.await_room(turn);
    send_to_peer(inboxes.next_data(turn) + 16 * threadIdx.x, value, inboxes.next_filled(turn));
    value = inboxes.receive(turn)[threadIdx.x];
    inboxes.release(turn);
  }
  out[grid_index()] = value;
  cluster_sync();
}

// Each block sends its own values to the next in every turn, by a bulk copy. That one sums their first parts.
// launches: 132x512; cluster: 2; held out; arguments: ptr=16/thread ptr=4/thread i32=200
KERNEL sum_by_bulk_copies(const float4* in, float* out, int turns) {
  __shared__ Inboxes<512 * 16> inboxes;
  __shared__ alignas(128) float4 own[512];
  own[threadIdx.x] = in[grid_index()];
  publish_mbarriers();
  inboxes.open();
  float sum = 0;
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    if (threadIdx.x == 0) {
      inboxes.await_room(turn);
      bulk_copy_to_peer(inboxes.next_data(turn), own, sizeof own, inboxes.next_filled(turn));
    }
    sum += inboxes.receive(turn)[threadIdx.x].x;
    inboxes.release(turn);
  }
  out[grid_index()] = sum;
  cluster_sync();
}

// Only the first block of a cluster works after the barrier: it sums all the blocks' rows, by loads from its peers.
// launches: 1056x256; cluster: 2; arguments: ptr=32768/block ptr=16/thread
// launches: 1024x256; cluster: 8; held out; arguments: ptr=32768/block ptr=16/thread
KERNEL gather_at_first_rank(const float4* in, float4* out) {
  __shared__ float4 rows[8 * 256];
  stage(rows, in + blockIdx.x * 8 * 256, 8 * 256);
  cluster_sync();
  if (cluster_rank() == 0) {
    float4 sum = {};
    ROLLED for (int rank = 0; rank < cluster_blocks(); ++rank) {
      UNROLLED for (int row = 0; row < 8; ++row) {
        const float4 v = load_vector_from_peer(peer_address(&rows[row * 256 + threadIdx.x], rank));
        sum = {sum.x + v.x, sum.y + v.y, sum.z + v.z, sum.w + v.w};
      }
    }
    out[cluster_index() * 256 + threadIdx.x] = sum;
  }
  cluster_sync();
}

// In each turn all blocks add their words to the first block's, by REDAS, and that one lets them go on.
// launches: 120x128; cluster: 4; arguments: ptr=4/thread ptr=4/thread i32=200
KERNEL sum_by_redas(const uint32_t* in, uint32_t* out, int turns) {
  __shared__ uint32_t sums[128];
  __shared__ Mbarrier added, counted;
  const uint32_t value = in[grid_index()];
  sums[threadIdx.x] = 0;
  if (threadIdx.x == 0) added.init(1), counted.init(1);
  publish_mbarriers();
  cluster_sync();
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    add_at_peer(peer_address(&sums[threadIdx.x], 0), value, peer_address(&added, 0));
    if (cluster_rank() == 0 && threadIdx.x == 0) {
      added.arrive_expecting(sizeof sums * cluster_blocks());
      added.wait(turn % 2);
      ROLLED for (int rank = 0; rank < cluster_blocks(); ++rank) arrive_at_peer(counted, rank);
    }
    counted.wait(turn % 2);
  }
  cluster_sync();
  if (cluster_rank() == 0) out[cluster_index() * 128 + threadIdx.x] = sums[threadIdx.x];
}

// A token goes round the cluster by remote arrivals, and test_wait polls for it. Each block counts its visits.
// launches: 132x32; cluster: 2; arguments: ptr=4/thread i32=300
// launches: 120x32; cluster: 4; held out; arguments: ptr=4/thread i32=200
KERNEL token_ring(int* out, int turns) {
  __shared__ Mbarrier token;
  if (threadIdx.x == 0) token.init(1);
  publish_mbarriers_to_cluster();
  if (cluster_rank() == cluster_blocks() - 1 && elected()) arrive_at_peer(token, 0);
  int visits = 0;
  ROLLED while (visits < turns) {
    uint32_t here;
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(here)
                 : "r"(shared_address(&token)), "r"(visits % 2)
                 : "memory");
    if (!__all_sync(kAllLanes, here)) continue;
    ++visits;
    if (elected()) arrive_at_peer(token, next_rank());
  }
  out[grid_index()] = visits;
  cluster_sync();
}

constexpr int kBoxBytes = 8192;

/// One thread brings a box into shared memory, and `leave` sends it on.
template <class Leave>
__device__ void pass_box(const TensorMap& from, int column, int row, Leave leave) {
  __shared__ alignas(1024) char box[kBoxBytes];
  __shared__ Mbarrier landed;
  if (!elected()) return;
  landed.init(1);
  fence_async_proxy();
  landed.arrive_expecting(kBoxBytes);
  tensor_load(box, from, column, row, landed);
  landed.wait(0);
  leave(box);
  commit_bulk();
  wait_bulk_reads<0>();
}

// The last launch has boxes that reach past the matrix, and boxes wholly outside it.
// launches: 64,64x32; arguments: tensormap=bf16:4096x4096:64x64 tensormap=bf16:4096x4096:64x64 i32=64 i32=64
// launches: 128,8x32; arguments: tensormap=bf16:2048x2048:16x256 tensormap=bf16:2048x2048:16x256 i32=16 i32=256
// launches: 48,48x32; held out; arguments: tensormap=bf16:2056x3000:64x64 tensormap=bf16:2056x3000:64x64 i32=64 i32=64
KERNEL tma_copy(MAP from, MAP to, int columns, int rows) {
  const int column = blockIdx.x * columns, row = blockIdx.y * rows;
  pass_box(from, column, row, [&](const char* box) { tensor_store(to, column, row, box); });
}

// Adds every band of 512 rows to the one band of the output.
// launches: 32,128x32; arguments: tensormap=f32:1024x8192:32x64 tensormap=f32:1024x512:32x64
KERNEL tma_reduce(MAP from, MAP to) {
  pass_box(from, blockIdx.x * 32, blockIdx.y * 64,
           [&](const char* box) { tensor_add(to, blockIdx.x * 32, blockIdx.y % 8 * 64, box); });
}

// Each block points a copy of the map at the matrix `other`, publishes that in global memory, and loads through it.
// launches: 32,32x32; arguments: tensormap=bf16:2048x2048:64x64 bf16=8M ptr=128/block
KERNEL tma_rewritten_map(MAP to, const void* other, TensorMap* maps) {
  __shared__ alignas(128) TensorMap draft;
  TensorMap& own = maps[blockIdx.y * gridDim.x + blockIdx.x];
  if (threadIdx.x < 16) draft.opaque[threadIdx.x] = to.opaque[threadIdx.x];
  __syncwarp();
  if (threadIdx.x == 0) {
    asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;" ::"r"(shared_address(&draft)),
                 "l"(other)
                 : "memory");
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(&own),
      "r"(shared_address(&draft))
      : "memory");
  pass_box(own, blockIdx.x * 64, blockIdx.y * 64,
           [&](const char* box) { tensor_store(to, blockIdx.x * 64, blockIdx.y * 64, box); });
}

// Each block sums a strip of 32 columns, one box at a time, and may prefetch boxes into L2 some turns ahead.
// launches: 132x32; arguments: tensormap=f32:4224x4096:32x64 ptr=4/thread i32=64 i32=0|4
KERNEL tma_prefetch(MAP from, float* out, int turns, int ahead) {
  __shared__ alignas(128) float box[64][32];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) landed.init(1), prefetch_map(from);
  publish_mbarriers();
  float sum = 0;
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    if (elected()) {
      landed.arrive_expecting(sizeof box);
      tensor_load(box, from, blockIdx.x * 32, turn * 64, landed);
      if (ahead && turn + ahead < turns) tensor_prefetch(from, blockIdx.x * 32, (turn + ahead) * 64);
    }
    landed.wait(turn % 2);
    UNROLLED for (int row = 0; row < 64; ++row) sum += box[row][threadIdx.x];
    __syncwarp();
  }
  out[grid_index()] = sum;
}

/// The blocks of a cluster share a strip of 128 columns. Each fetches a part of every 32 rows for all, and sums them
/// all.
template <int Cluster>
__device__ void sum_multicast_strip(const TensorMap& from, float* out, int turns) {
  constexpr int kRows = 32 / Cluster;
  __shared__ alignas(128) float tiles[2][32][128];
  __shared__ Pipeline<2> pipeline;
  pipeline.init(Cluster);
  publish_mbarriers_to_cluster();
  const int first = cluster_rank() * kRows;
  float sum = 0;
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    if (warp_index() < 4) {
      pipeline.await(turn);
      UNROLLED for (int row = 0; row < 32; ++row) sum += tiles[turn % 2][row][threadIdx.x];
      named_sync(1, 128);
      pipeline.release<Cluster>(turn);
    } else if (elected()) {
      tensor_multicast(tiles[turn % 2][first], from, cluster_index() * 128, turn * 32 + first,
                       pipeline.claim(turn, sizeof tiles[0]), (1 << Cluster) - 1);
    }
  }
  if (threadIdx.x < 128) out[blockIdx.x * 128 + threadIdx.x] = sum;
  cluster_sync();
}

// launches: 264x160; cluster: 2; arguments: tensormap=f32:16896x1024:128x16 ptr=512/block i32=32
KERNEL multicast_to_2(MAP from, float* out, int turns) { sum_multicast_strip<2>(from, out, turns); }

// launches: 240x160; cluster: 4; held out; arguments: tensormap=f32:7680x2048:128x8 ptr=512/block i32=64
KERNEL multicast_to_4(MAP from, float* out, int turns) { sum_multicast_strip<4>(from, out, turns); }

// The first warpgroup hands its registers to the other two, which keep 176 values each.
// launches: 528x384; arguments: ptr=704/thread ptr=4/thread i32=20
KERNEL __launch_bounds__(384, 1) traded_registers(const float* in, float* out, int turns) {
  if (warp_index() < 4) {
    release_registers<24>();
  } else {
    claim_registers<240>();
    float values[176], sum = 0;
    load_private(values, in);
    ROLLED for (int turn = 0; turn < turns; ++turn) {
      UNROLLED for (float& value : values) value = 0.9999f * value + 0.001f;
    }
    UNROLLED for (const float value : values) sum += value;
    out[grid_index()] = sum;
  }
}

// Sixteen barriers let only four of these small blocks onto an SM.
// launches: 2112x64; arguments: ptr=4/thread ptr=4/thread i32=10
KERNEL many_barriers(const float* in, float* out, int turns) {
  float value = in[grid_index()];
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    UNROLLED for (int barrier = 0; barrier < 16; ++barrier) {
      UNROLLED for (int i = 0; i < 4; ++i) value = 0.9999f * value + 0.001f;
      named_sync(barrier, 64);
    }
  }
  out[grid_index()] = value;
}

// The instructions of a programmatic dependent launch, in a launch that is an ordinary one.
// launches: 4096x256; held out; arguments: ptr=4/thread ptr=4/thread
KERNEL dependent_launch(const float* in, float* out) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  const float value = in[grid_index()];
  asm volatile("griddepcontrol.launch_dependents;");
  out[grid_index()] = 2 * value;
}

// Values move on by one block of the grid in each turn.
// launches: 132x256; cooperative; arguments: ptr=4/thread ptr=4/thread ptr=8/thread i32=40
// launches: 528x128; cooperative; held out; arguments: ptr=4/thread ptr=4/thread ptr=8/thread i32=40
KERNEL rotate_through_grid(const float* in, float* out, float* inboxes, int turns) {
  float value = in[grid_index()];
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    float* const inbox = inboxes + turn % 2 * grid_threads();
    inbox[(blockIdx.x + 1) % gridDim.x * blockDim.x + threadIdx.x] = value;
    cooperative_groups::this_grid().sync();
    value = __ldcg(inbox + grid_index());
  }
  out[grid_index()] = value;
}

// Split-K: the blocks of a column add their partial sums in order, behind a semaphore that the last one resets.
// launches: 66,8x256; arguments: ptr=66M ptr=1024/block zeros=4/block i32=128
KERNEL split_k_semaphore(const float* in, float* out, volatile int* semaphores, int rows) {
  float sum = 0;
  _Pragma("unroll 8") for (int row = 0; row < rows; ++row) sum +=
      in[(blockIdx.y * rows + row) * grid_threads() + grid_index()];
  if (threadIdx.x == 0) {
    while (semaphores[blockIdx.x] != blockIdx.y) continue;
    __threadfence();
  }
  __syncthreads();
  out[grid_index()] = blockIdx.y ? sum + __ldcg(out + grid_index()) : sum;
  __syncthreads();
  if (threadIdx.x == 0) __threadfence(), semaphores[blockIdx.x] = (blockIdx.y + 1) % gridDim.y;
}
