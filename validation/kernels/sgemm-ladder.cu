// C = A B in FP32, from the plainest kernel to warp tiles. All three matrices are stored by rows.
#include "common.cuh"

__device__ inline void one_element(const float* a, const float* b, float* c, int n, int k, int row, int column) {
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// The lanes of a warp go down a column.
// launches: 64,64x32,32; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL sgemm_1_naive(const float* a, const float* b, float* c, int n, int k) {
  one_element(a, b, c, n, k, blockIdx.x * 32 + threadIdx.x, blockIdx.y * 32 + threadIdx.y);
}

// launches: 64,64x32,32; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL sgemm_2_coalesced(const float* a, const float* b, float* c, int n, int k) {
  one_element(a, b, c, n, k, blockIdx.y * 32 + threadIdx.y, blockIdx.x * 32 + threadIdx.x);
}

/// A block stages square tiles, 8 or 32 deep, and each thread sums `Rows` by `Columns` neighbouring elements.
template <int Tile, int Depth, int Rows, int Columns>
__device__ void from_shared_tiles(const float* a, const float* b, float* c, int n, int k) {
  constexpr int kThreads = Tile * Tile / Rows / Columns;
  __shared__ float left[Tile][Depth], right[Depth][Tile];
  const int row = threadIdx.x / (Tile / Columns) * Rows, column = threadIdx.x % (Tile / Columns) * Columns;
  a += blockIdx.y * Tile * k, b += blockIdx.x * Tile, c += (blockIdx.y * Tile + row) * n + blockIdx.x * Tile + column;
  float sums[Rows][Columns] = {};
  ROLLED for (int depth = 0; depth < k; depth += Depth) {
    UNROLLED for (int part = 0; part < Tile * Depth / kThreads; ++part) {
      const unsigned i = part * kThreads + threadIdx.x;
      left[i / Depth][i % Depth] = a[i / Depth * k + depth + i % Depth];
      right[i / Tile][i % Tile] = b[(depth + i / Tile) * n + i % Tile];
    }
    __syncthreads();
    UNROLLED for (int d = 0; d < Depth; ++d) {
      UNROLLED for (int i = 0; i < Rows * Columns; ++i) {
        sums[i / Columns][i % Columns] += left[row + i / Columns][d] * right[d][column + i % Columns];
      }
    }
    __syncthreads();
  }
  UNROLLED for (int i = 0; i < Rows * Columns; ++i) c[i / Columns * n + i % Columns] = sums[i / Columns][i % Columns];
}

// launches: 64,64x1024; held out; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL __launch_bounds__(1024) sgemm_3_shared_tiles(const float* a, const float* b, float* c, int n, int k) {
  from_shared_tiles<32, 32, 1, 1>(a, b, c, n, k);
}

// launches: 32,32x512; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL __launch_bounds__(512) sgemm_4_thread_columns(const float* a, const float* b, float* c, int n, int k) {
  from_shared_tiles<64, 8, 8, 1>(a, b, c, n, k);
}

// launches: 16,16x256; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL __launch_bounds__(256, 2) sgemm_5_thread_tiles(const float* a, const float* b, float* c, int n, int k) {
  from_shared_tiles<128, 8, 8, 8>(a, b, c, n, k);
}

__device__ inline float4& vector_at(float* at) { return *reinterpret_cast<float4*>(at); }
__device__ inline const float4& vector_at(const float* at) { return *reinterpret_cast<const float4*>(at); }

/// Tiles of 128 by 128 by 8 move as vectors, and A's is transposed. A thread has four squares of 4 by 4. With
/// `WarpTiles` those lie apart in a warp's tile of 32 by 64, so that no load from shared memory has a bank conflict.
template <bool WarpTiles>
__device__ void by_vectors(const float* a, const float* b, float* c, int n, int k) {
  constexpr int kRowStep = WarpTiles ? 16 : 4, kColumnStep = WarpTiles ? 32 : 4;
  __shared__ alignas(16) float left[8][WarpTiles ? 132 : 128], right[8][128];
  const int thread = threadIdx.x, warp = thread / 32;
  const int row = WarpTiles ? warp / 2 * 32 + lane_index() / 8 * 4 : thread / 16 * 8;
  const int column = WarpTiles ? warp % 2 * 64 + lane_index() % 8 * 4 : thread % 16 * 8;
  a += (blockIdx.y * 128 + thread / 2) * k + thread % 2 * 4, b += warp * n + blockIdx.x * 128 + lane_index() * 4;
  alignas(16) float sums[8][8] = {}, x[8], y[8];
  ROLLED for (int depth = 0; depth < k; depth += 8) {
    vector_at(x) = vector_at(a + depth);
    vector_at(&right[warp][lane_index() * 4]) = vector_at(b + depth * n);
    UNROLLED for (int i = 0; i < 4; ++i) left[thread % 2 * 4 + i][thread / 2] = x[i];
    __syncthreads();
    UNROLLED for (int d = 0; d < 8; ++d) {
      UNROLLED for (int i = 0; i < 2; ++i) {
        vector_at(x + 4 * i) = vector_at(&left[d][row + i * kRowStep]);
        vector_at(y + 4 * i) = vector_at(&right[d][column + i * kColumnStep]);
      }
      UNROLLED for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += x[i / 8] * y[i % 8];
    }
    __syncthreads();
  }
  c += (blockIdx.y * 128 + row) * n + blockIdx.x * 128 + column;
  UNROLLED for (int i = 0; i < 16; ++i) {
    vector_at(c + (i / 8 * kRowStep + i / 2 % 4) * n + i % 2 * kColumnStep) = vector_at(&sums[i / 2][i % 2 * 4]);
  }
}

// launches: 16,16x256; held out; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL __launch_bounds__(256, 2) sgemm_6_vectors(const float* a, const float* b, float* c, int n, int k) {
  by_vectors<false>(a, b, c, n, k);
}

// launches: 16,16x256; arguments: normal=4M normal=4M ptr=16M i32=2048 i32=512
KERNEL __launch_bounds__(256, 2) sgemm_7_warp_tiles(const float* a, const float* b, float* c, int n, int k) {
  by_vectors<true>(a, b, c, n, k);
}
