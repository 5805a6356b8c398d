// C = A B^T in BF16, from one TMA tile at a time to persistent clusters. Each step changes one thing.
#include "pipeline.cuh"

constexpr int kDepth = 64;

template <int Sums>
__device__ void multiply(float (&sums)[Sums], const char* a, const char* b, bool add) {
  wgmma_fence();
  UNROLLED for (int k = 0; k < 4; ++k)
      wgmma_bf16(sums, tile_descriptor(a) + 2 * k, tile_descriptor(b) + 2 * k, add || k);
  wgmma_commit();
}

/// Loads a pair of tiles, waits, multiplies and waits. Each warpgroup has 64 rows.
template <int Tile>
__device__ void in_lockstep(const TensorMap& a, const TensorMap& b, nv_bfloat16* c, int n, int k) {
  __shared__ Mbarrier landed;
  char* const left = tile_pool();
  char* const right = left + Tile * kTileRowBytes;
  const int first_row = warp_index() / 4 * 64;
  if (threadIdx.x == 0) landed.init(1);
  publish_mbarriers();
  float sums[Tile / 2];
  ROLLED for (int turn = 0; turn < k / kDepth; ++turn) {
    if (threadIdx.x == 0) {
      landed.arrive_expecting(2 * Tile * kTileRowBytes);
      tensor_load(left, a, turn * kDepth, blockIdx.y * Tile, landed);
      tensor_load(right, b, turn * kDepth, blockIdx.x * Tile, landed);
    }
    landed.wait(turn % 2);
    multiply(sums, left + first_row * kTileRowBytes, right, turn);
    wgmma_wait<0>();
    __syncthreads();
  }
  pin(sums);
  store_sums(c + (blockIdx.y * Tile + first_row) * n + blockIdx.x * Tile, n, sums);
}

// launches: 64,64x128; dynamic shared: 17408;
// arguments: tensormap=bf16:2048x4096:64x64:swizzle128 tensormap=bf16:2048x4096:64x64:swizzle128 ptr=32M i32=4096
// i32=2048
KERNEL __launch_bounds__(128) hgemm_1_one_tile(MAP a, MAP b, nv_bfloat16* c, int n, int k) {
  in_lockstep<64>(a, b, c, n, k);
}

// launches: 32,32x256; dynamic shared: 33792; held out;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x128:swizzle128 ptr=32M i32=4096
// i32=2048
KERNEL __launch_bounds__(256) hgemm_2_large_tile(MAP a, MAP b, nv_bfloat16* c, int n, int k) {
  in_lockstep<128>(a, b, c, n, k);
}

enum Step { kSpecialised, kWide, kPersistent, kMulticast, kTmaStore };

/// The first warpgroup loads, and the other two multiply 64 rows each.
template <Step S>
class Specialised {
 public:
  __device__ Specialised(int m, int n, int k) : m_(m), n_(n), k_(k), tiles_(tile_pool()) {}

  __device__ void run(const TensorMap& a, const TensorMap& b, nv_bfloat16* c, const TensorMap* c_map = nullptr) {
    __shared__ Pipeline<kStages> pipeline;
    pipeline.init(2 * kCluster);
    kCluster > 1 ? publish_mbarriers_to_cluster() : publish_mbarriers();
    if (warp_index() < 4) {
      if (S >= kWide) release_registers<40>();
      if (warp_index() == 0 && elected()) produce(pipeline, a, b);
    } else {
      if (S >= kWide) claim_registers<232>();
      consume(pipeline, c, c_map);
    }
  }

 private:
  static constexpr int kRows = 128, kColumns = S >= kWide ? 256 : 128, kCluster = S >= kMulticast ? 2 : 1;
  static constexpr int kStages = 4, kStageBytes = (kRows + kColumns) * kTileRowBytes;

  /// Persistent blocks go down bands of eight rows of tiles, so that a wave shares much of A and of B.
  template <class Body>
  __device__ void for_each_tile(Body body) const {
    if (S < kPersistent) return body(blockIdx.y * kRows, blockIdx.x * kColumns);
    const int band = 8 * n_ / kColumns;
    ROLLED for (int tile = blockIdx.x; tile < m_ / kRows * (n_ / kColumns); tile += gridDim.x) {
      body((tile / band * 8 + tile % 8) * kRows, tile % band / 8 * kColumns);
    }
  }

  __device__ char* stage(unsigned turn) const { return tiles_ + turn % kStages * kStageBytes; }

  __device__ void produce(Pipeline<kStages>& pipeline, const TensorMap& a, const TensorMap& b) const {
    unsigned turn = 0;
    for_each_tile([&](int row, int column) {
      ROLLED for (int depth = 0; depth < k_; depth += kDepth, ++turn) {
        Mbarrier& filled = pipeline.claim(turn, kStageBytes);
        char* const right = stage(turn) + kRows * kTileRowBytes;
        tensor_load(stage(turn), a, depth, row, filled);
        if (kCluster == 1) {
          tensor_load(right, b, depth, column, filled);
        } else {
          const int share = cluster_rank() * kColumns / 2;
          tensor_multicast(right + share * kTileRowBytes, b, depth, column + share, filled, 0b11);
        }
      }
    });
    // The block must outlive its peer's last arrivals.
    if (kCluster > 1) {
      ROLLED for (int i = 0; i < kStages; ++i, ++turn) pipeline.drained[turn % kStages].wait(turn / kStages % 2 ^ 1);
    }
  }

  __device__ void consume(Pipeline<kStages>& pipeline, nv_bfloat16* c, const TensorMap* c_map) const {
    const int first_row = (warp_index() / 4 - 1) * 64;
    unsigned turn = 0;
    float sums[kColumns / 2];
    for_each_tile([&](int row, int column) {
      ROLLED for (int depth = 0; depth < k_; depth += kDepth, ++turn) {
        pipeline.await(turn);
        multiply(sums, stage(turn) + first_row * kTileRowBytes, stage(turn) + kRows * kTileRowBytes, depth);
        wgmma_wait<1>();
        if (depth) pipeline.template release<kCluster>(turn - 1);
      }
      wgmma_wait<0>();
      pin(sums);
      pipeline.template release<kCluster>(turn - 1);
      if constexpr (S == kTmaStore) {
        store_by_tma(*c_map, row + first_row, column, sums);
      } else {
        store_sums(c + (row + first_row) * n_ + column, n_, sums);
      }
    });
    if (S == kTmaStore) wait_bulk_reads<0>();
  }

  /// Each warpgroup passes pieces of 64 by 64 through two swizzled buffers of its own.
  __device__ void store_by_tma(const TensorMap& c, int row, int column, const float (&sums)[kColumns / 2]) const {
    constexpr int kPieceBytes = 64 * kTileRowBytes;
    const int warpgroup = warp_index() / 4, own_row = threadIdx.x % 128 / 32 * 16 + lane_index() % 16;
    UNROLLED for (int piece = 0; piece < kColumns / 64; ++piece) {
      char* const buffer = tiles_ + kStages * kStageBytes + (2 * (warpgroup - 1) + piece % 2) * kPieceBytes;
      wait_bulk_reads<1>();
      named_sync(warpgroup, 128);
      UNROLLED for (int i = 0; i < 4; ++i) {
        const float* const s = sums + piece * 32 + i * 8;
        const char* const to = buffer + own_row * kTileRowBytes + ((2 * i + lane_index() / 16) ^ own_row % 8) * 16;
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(to)),
                     "r"(packed(s[0], s[1])), "r"(packed(s[2], s[3])), "r"(packed(s[4], s[5])), "r"(packed(s[6], s[7]))
                     : "memory");
      }
      fence_async_proxy();
      named_sync(warpgroup, 128);
      if (threadIdx.x % 128 == 0) tensor_store(c, column + piece * 64, row, buffer), commit_bulk();
    }
  }

  const int m_, n_, k_;
  char* const tiles_;
};

// launches: 32,32x384; dynamic shared: 132096;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x128:swizzle128 ptr=32M i32=4096
// i32=4096 i32=2048
KERNEL __launch_bounds__(384, 1) hgemm_3_specialised(MAP a, MAP b, nv_bfloat16* c, int m, int n, int k) {
  Specialised<kSpecialised>(m, n, k).run(a, b, c);
}

// launches: 16,32x384; dynamic shared: 197632;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x256:swizzle128 ptr=32M i32=4096
// i32=4096 i32=2048
// launches: 9,16x384; dynamic shared: 197632; held out;
// arguments: tensormap=bf16:4096x2048:64x128:swizzle128 tensormap=bf16:4096x2304:64x256:swizzle128 ptr=9M i32=2048
// i32=2304 i32=4096
KERNEL __launch_bounds__(384, 1) hgemm_4_wide_tile(MAP a, MAP b, nv_bfloat16* c, int m, int n, int k) {
  Specialised<kWide>(m, n, k).run(a, b, c);
}

// launches: 132x384; dynamic shared: 197632; held out;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x256:swizzle128 ptr=32M i32=4096
// i32=4096 i32=2048
KERNEL __launch_bounds__(384, 1) hgemm_5_persistent(MAP a, MAP b, nv_bfloat16* c, int m, int n, int k) {
  Specialised<kPersistent>(m, n, k).run(a, b, c);
}

// launches: 132x384; cluster: 2; dynamic shared: 197632;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x128:swizzle128 ptr=32M i32=4096
// i32=4096 i32=2048
KERNEL __launch_bounds__(384, 1) hgemm_6_multicast(MAP a, MAP b, nv_bfloat16* c, int m, int n, int k) {
  Specialised<kMulticast>(m, n, k).run(a, b, c);
}

// launches: 132x384; cluster: 2; dynamic shared: 230400;
// arguments: tensormap=bf16:2048x4096:64x128:swizzle128 tensormap=bf16:2048x4096:64x128:swizzle128
// tensormap=bf16:4096x4096:64x64:swizzle128 i32=4096 i32=4096 i32=2048
// launches: 132x384; cluster: 2; dynamic shared: 230400; name: deep;
// arguments: tensormap=bf16:4096x4096:64x128:swizzle128 tensormap=bf16:4096x4096:64x128:swizzle128
// tensormap=bf16:4096x4096:64x64:swizzle128 i32=4096 i32=4096 i32=4096
// launches: 132x384; cluster: 2; dynamic shared: 230400; name: shallow; held out;
// arguments: tensormap=bf16:256x8192:64x128:swizzle128 tensormap=bf16:256x4096:64x128:swizzle128
// tensormap=bf16:4096x8192:64x64:swizzle128 i32=8192 i32=4096 i32=256
KERNEL __launch_bounds__(384, 1) hgemm_7_tma_store(MAP a, MAP b, MAP c, int m, int n, int k) {
  Specialised<kTmaStore>(m, n, k).run(a, b, nullptr, &c);
}
