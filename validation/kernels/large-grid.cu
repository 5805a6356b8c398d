// Grids that are large, uneven or too small, and grids whose blocks share data through L2.
#include "common.cuh"

/// A turn is 64 FFMAs in four chains.
__device__ float settle(float value, int turns) {
  float chains[4] = {value, value + 1, value + 2, value + 3};
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    UNROLLED for (int i = 0; i < 64; ++i) chains[i % 4] = 0.9999f * chains[i % 4] + 0.001f;
  }
  return chains[0] + chains[1] + chains[2] + chains[3];
}

// Two blocks fit on an SM. These are 0.15, 0.75, 1, 1.1, 1.5 and 4.1 waves.
// launches: 40x1024 198x1024 264x1024 290x1024; arguments: ptr=4/thread ptr=4/thread i32=60
// launches: 396x1024 1082x1024; held out; arguments: ptr=4/thread ptr=4/thread i32=60
KERNEL equal_blocks(const float* in, float* out, int turns) { out[grid_index()] = settle(in[grid_index()], turns); }

// The work grows, or shrinks, with the block's index.
// launches: 2048x256; arguments: ptr=4/thread ptr=4/thread i32=0|1
// launches: 700x512; held out; arguments: ptr=4/thread ptr=4/thread i32=0|1
KERNEL triangle(const float* in, float* out, int longest_first) {
  out[grid_index()] = settle(in[grid_index()], (longest_first ? gridDim.x - 1 - blockIdx.x : blockIdx.x) / 8);
}

// One block in the whole grid has a hundred times the work.
// launches: 8000x128; held out; arguments: ptr=4/thread ptr=4/thread i32=3|7001
KERNEL one_long_block(const float* in, float* out, int which) {
  out[grid_index()] = settle(in[grid_index()], blockIdx.x == which ? 1000 : 10);
}

// The tiles above the diagonal leave at once.
// launches: 96,96x256; arguments: ptr=4/thread ptr=4/thread i32=20
// launches: 300,300x64; held out; arguments: ptr=4/thread ptr=4/thread i32=2
KERNEL lower_tiles(const float* in, float* out, int turns) {
  if (blockIdx.x > blockIdx.y) return;
  const int index = blockIdx.y * grid_threads() + grid_index();
  out[index] = settle(in[index], turns);
}

// The grid is far larger than the data, or its blocks so small that their start is the limit.
// launches: 65536x32 32768x256; arguments: ptr=8M ptr=8M i32=100000|2097152
KERNEL bounded_scale(const float* in, float* out, int count) {
  if (grid_index() < count) out[grid_index()] = 2 * in[grid_index()];
}

// Persistent blocks draw items of uneven length from a counter. The block that draws the last ticket resets it.
// launches: 264x256; arguments: ptr=2M ptr=2M zeros=4 i32=2048
// launches: 132x512; held out; arguments: ptr=2M ptr=2M zeros=4 i32=600
KERNEL ticket_scheduler(const float* in, float* out, unsigned* counter, int items) {
  __shared__ int tickets[2];
  ROLLED for (int turn = 0;; ++turn) {
    if (threadIdx.x == 0) tickets[turn % 2] = atomicInc(counter, items + gridDim.x - 1);
    __syncthreads();
    const int item = tickets[turn % 2], index = item * blockDim.x + threadIdx.x;
    if (item >= items) return;
    out[index] = settle(in[index], 4 + item * 37 % 101);
  }
}

// The three arrays fit in L2, nearly fit, and do not.
// launches: 2048x128 6144x128 32768x128; arguments: ptr=16/thread ptr=16/thread ptr=16/thread
// launches: 5120x128 8192x128; held out; arguments: ptr=16/thread ptr=16/thread ptr=16/thread
KERNEL add_arrays(const float4* a, const float4* b, float4* out) {
  const float4 x = a[grid_index()], y = b[grid_index()];
  out[grid_index()] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// A stream of 64 MiB meets a table that it goes through again and again: one of 64 KiB, 8 MiB or 32 MiB.
// launches: 16384x256; arguments: ptr=16/thread ptr=32M ptr=16/thread i32=4096|524288|2097152
KERNEL add_table(const float4* in, const float4* table, float4* out, int vectors) {
  const float4 x = in[grid_index()], y = table[grid_index() & (vectors - 1)];
  out[grid_index()] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// Each row is read by three blocks, which are close in the grid's order or, with the grid turned, far apart.
// launches: 4,4096x256; arguments: ptr=65568K ptr=64M i32=0
// launches: 4096,4x256; held out; name: turned; arguments: ptr=65568K ptr=64M i32=1
KERNEL sum_of_three_rows(const float4* in, float4* out, int turned) {
  const int index = (turned ? blockIdx.x * 4 + blockIdx.y : blockIdx.y * 4 + blockIdx.x) * 256 + threadIdx.x;
  const float4 a = in[index], b = in[index + 1024], c = in[index + 2048];
  out[index] = {a.x + b.x + c.x, a.y + b.y + c.y, a.z + b.z + c.z, a.w + b.w + c.w};
}

// Each block takes the dot products of two panels of 256 KiB, as the tiles of a GEMM do.
// launches: 32,32x256; arguments: ptr=8M ptr=8M ptr=4/thread
// launches: 192,6x256; held out; arguments: ptr=48M ptr=8M ptr=4/thread
KERNEL panel_products(const float4* a, const float4* b, float* out) {
  float sum = 0;
  _Pragma("unroll 4") for (int i = threadIdx.x; i < 16384; i += 256) sum +=
      dot(a[blockIdx.x * 16384 + i], b[blockIdx.y * 16384 + i]);
  out[blockIdx.y * grid_threads() + grid_index()] = sum;
}

// Each store fills an eighth of a sector, and other warps fill the rest.
// launches: 64,256x32,8; arguments: ptr=16M ptr=16M i32=2048
KERNEL scattered_transpose(const float* in, float* out, int size) {
  const int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  out[column * size + row] = in[row * size + column];
}

// Every element is added to one of so many sums.
// launches: 16384x256; arguments: ptr=4/thread zeros=4M i32=1024|1048576
KERNEL atomic_sums(const float* in, float* sums, int count) {
  atomicAdd(sums + (grid_index() & (count - 1)), in[grid_index()]);
}
