// Attention over heads of 128 BF16 values, in the manner of FlashAttention-3. One warp loads K and V by TMA, and two
// warpgroups take 64 queries each. Q, K and V have a row for each head and position; the grid is queries by heads.
#include "pipeline.cuh"

constexpr int kBlock = 128, kHead = 128, kHalfBytes = kBlock * kTileRowBytes, kTileBytes = 2 * kHalfBytes;
constexpr float kScale = 0.08838835f * 1.44269504f;  // 1 / sqrt(kHead), for powers of two

/// A thread's share of two rows of the running softmax.
struct Rows {
  float scores[64], out[64] = {}, most[2] = {-INFINITY, -INFINITY}, total[2] = {}, shrink[2];
  uint32_t weights[8][4];

  __device__ void start_scores(const char* q, const char* k) {
    pin(scores);
    wgmma_fence();
    UNROLLED for (int i = 0; i < 8; ++i) {
      const int offset = i / 4 * kHalfBytes + i % 4 * 32;
      wgmma_bf16(scores, tile_descriptor(q) + offset / 16, tile_descriptor(k) + offset / 16, i);
    }
    wgmma_commit();
  }

  __device__ void start_output(const char* v) {
    constexpr uint64_t kNextHalf = uint64_t{kHalfBytes / 16} << 16;
    pin(out);
    wgmma_fence();
    UNROLLED for (int i = 0; i < 8; ++i)
        wgmma_bf16<1>(out, weights[i], tile_descriptor(v) + kNextHalf + i * kTileRowBytes, 1);
    wgmma_commit();
  }

  __device__ void hide_the_future() {
    const int row = (threadIdx.x / 32 - 4) * 16 + lane_index() / 4, column = lane_index() % 4 * 2;
    UNROLLED for (int i = 0; i < 64; ++i) {
      if (column + i / 4 * 8 + i % 2 > row + i / 2 % 2 * 8) scores[i] = -INFINITY;
    }
  }

  __device__ void exponentiate() {
    UNROLLED for (int row = 0; row < 2; ++row) {
      float top = most[row];
      UNROLLED for (int i = 2 * row; i < 64; i += 4) top = fmaxf(top, fmaxf(scores[i], scores[i + 1]));
      UNROLLED for (int lanes = 1; lanes < 4; lanes *= 2) top = fmaxf(top, __shfl_xor_sync(kAllLanes, top, lanes));
      shrink[row] = power_of_two((most[row] - top) * kScale);
      most[row] = top, total[row] *= shrink[row];
    }
    UNROLLED for (int i = 0; i < 64; ++i) {
      scores[i] = power_of_two(scores[i] * kScale - most[i / 2 % 2] * kScale);
      total[i / 2 % 2] += scores[i];
    }
  }

  __device__ void prepare_output() {
    UNROLLED for (int i = 0; i < 64; ++i) out[i] *= shrink[i / 2 % 2];
    UNROLLED for (int i = 0; i < 32; ++i) weights[i / 4][i % 4] = packed(scores[2 * i], scores[2 * i + 1]);
  }

  __device__ void normalise() {
    UNROLLED for (float& sum : total) {
      UNROLLED for (int lanes = 1; lanes < 4; lanes *= 2) sum += __shfl_xor_sync(kAllLanes, sum, lanes);
      sum = __fdividef(1, sum);
    }
    UNROLLED for (int i = 0; i < 64; ++i) out[i] *= total[i / 2 % 2];
  }

  __device__ static float power_of_two(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
};

/// With `Overlap`, a softmax runs beside the product of the block before, and the warpgroups take turns to start
/// theirs. The keys go from the last block to the first, so that only the first turn needs a mask.
template <bool Causal, bool Overlap>
__device__ void attend(const TensorMap& q, const TensorMap& k, const TensorMap& v, nv_bfloat16* out) {
  __shared__ Pipeline<2> keys, values;
  __shared__ Pipeline<1> queries;
  char* const tiles = tile_pool();
  const auto key_tile = [&](unsigned turn) { return tiles + (1 + turn % 2) * kTileBytes; };
  const auto value_tile = [&](unsigned turn) { return tiles + (3 + turn % 2) * kTileBytes; };
  const int own = Causal ? gridDim.x - 1 - blockIdx.x : blockIdx.x, turns = Causal ? own + 1 : gridDim.x;
  const int head_row = blockIdx.y * gridDim.x * kBlock, warpgroup = warp_index() / 4;
  keys.init(2), values.init(2), queries.init(1);
  publish_mbarriers();
  if (warpgroup == 0) {
    release_registers<24>();
    if (warp_index() != 0 || !elected()) return;
    const auto load = [&](char* to, const TensorMap& map, int block, Mbarrier& filled) {
      UNROLLED for (int i = 0; i < 2; ++i)
          tensor_load(to + i * kHalfBytes, map, i * 64, head_row + block * kBlock, filled);
    };
    load(tiles, q, own, queries.claim(0, kTileBytes));
    ROLLED for (int turn = 0; turn < turns; ++turn) {
      load(key_tile(turn), k, turns - 1 - turn, keys.claim(turn, kTileBytes));
      load(value_tile(turn), v, turns - 1 - turn, values.claim(turn, kTileBytes));
    }
  } else {
    claim_registers<240>();
    const char* const own_queries = tiles + (warpgroup - 1) * 64 * kTileRowBytes;
    Rows rows;
    const auto score = [&](int turn) { keys.await(turn), rows.start_scores(own_queries, key_tile(turn)); };
    const auto weigh = [&](int turn) { values.await(turn), rows.start_output(value_tile(turn)); };
    const auto end_weighing = [&](int turn) { wgmma_wait<0>(), pin(rows.out), values.release(turn); };
    if (Overlap && warpgroup == 2) named_arrive(1, 256);
    queries.await(0);
    score(0);
    wgmma_wait<0>(), pin(rows.scores), keys.release(0);
    if (Causal) rows.hide_the_future();
    rows.exponentiate(), rows.prepare_output();
    ROLLED for (int turn = 1; turn < turns; ++turn) {
      if (Overlap) {
        named_sync(warpgroup, 256);
        score(turn), weigh(turn - 1);
        named_arrive(3 - warpgroup, 256);
        wgmma_wait<1>();
      } else {
        weigh(turn - 1), end_weighing(turn - 1), score(turn);
        wgmma_wait<0>();
      }
      pin(rows.scores), keys.release(turn);
      rows.exponentiate();
      if (Overlap) end_weighing(turn - 1);
      rows.prepare_output();
    }
    if (Overlap && warpgroup == 1) named_sync(1, 256);
    weigh(turns - 1), end_weighing(turns - 1);
    rows.normalise();
    store_sums(out + (head_row + own * kBlock + (warpgroup - 1) * 64) * kHead, kHead, rows.out);
  }
}

// launches: 16,32x384; dynamic shared: 164864; arguments: tensormap=bf16:128x65536:64x128:swizzle128
// tensormap=bf16:128x65536:64x128:swizzle128 tensormap=bf16:128x65536:64x128:swizzle128 ptr=16M
KERNEL __launch_bounds__(384, 1) attention_in_turn(MAP q, MAP k, MAP v, nv_bfloat16* out) {
  attend<false, false>(q, k, v, out);
}

// launches: 16,32x384 4,100x384; dynamic shared: 164864; arguments: tensormap=bf16:128x65536:64x128:swizzle128
// tensormap=bf16:128x65536:64x128:swizzle128 tensormap=bf16:128x65536:64x128:swizzle128 ptr=16M
KERNEL __launch_bounds__(384, 1) attention_overlapped(MAP q, MAP k, MAP v, nv_bfloat16* out) {
  attend<false, true>(q, k, v, out);
}

// launches: 32,16x384; dynamic shared: 164864; arguments: tensormap=bf16:128x65536:64x128:swizzle128
// tensormap=bf16:128x65536:64x128:swizzle128 tensormap=bf16:128x65536:64x128:swizzle128 ptr=16M
// launches: 8,40x384 64,3x384; dynamic shared: 164864; held out; arguments: tensormap=bf16:128x65536:64x128:swizzle128
// tensormap=bf16:128x65536:64x128:swizzle128 tensormap=bf16:128x65536:64x128:swizzle128 ptr=16M
KERNEL __launch_bounds__(384, 1) attention_causal(MAP q, MAP k, MAP v, nv_bfloat16* out) {
  attend<true, true>(q, k, v, out);
}
