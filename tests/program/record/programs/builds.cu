// A kernel whose code differs much with -G and with -rdc: a switch, a constant table, and tiles of several warps.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>

namespace cg = cooperative_groups;

__constant__ int table[4] = {5, 6, 7, 8};

__host__ __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__host__ __device__ int choose(int number, int entry) {
  switch (number % 7) {
    case 0: return number + 1;
    case 1: return number * 2;
    case 2: return number - 9;
    case 3: return number ^ 5;
    case 4: return number + fibonacci(number % 9);
    case 5: return number + entry;
    default: return -number;
  }
}

__global__ void sum_choices(int* sums) {
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  sums[tile.meta_group_rank()] = cg::reduce(tile, choose(threadIdx.x, table[threadIdx.x % 4]), cg::plus<int>());
}

int main() {
  int* sums = nullptr;
  cudaMallocManaged(&sums, 2 * sizeof(int));
  sum_choices<<<1, 256>>>(sums);
  cudaDeviceSynchronize();
  for (int number = 0; number < 256; ++number) sums[number / 128] -= choose(number, 5 + number % 4);
  std::printf("off by %d and %d\n", sums[0], sums[1]);
}
