// Sorts, scans and selects with CUB, and checks each against the standard library. With an argument, a kernel is given
// the wrong comparison, sum or test.
#include <algorithm>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <random>
#include <vector>

using Numbers = std::vector<unsigned>;

struct Sum {
  unsigned extra;
  __host__ __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b + extra; }
};

struct Multiple {
  unsigned of;
  __host__ __device__ bool operator()(unsigned number) const { return number % of == 0; }
};

template <class Call>
void check(const char* name, const unsigned* out, const Numbers& expected, Call call) {
  size_t bytes = 0;
  void* scratch = nullptr;
  call(scratch, bytes);
  cudaMalloc(&scratch, bytes);
  call(scratch, bytes);
  Numbers found(expected.size());
  cudaMemcpy(found.data(), out, found.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
  std::printf("%s %s\n", name, found == expected ? "passed" : "failed");
}

int main(int argc, char**) {
  constexpr int kCount = 100'003;
  const unsigned spoiled = argc > 1 ? 1 : 0;
  Numbers keys(kCount);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  unsigned *in, *out, *selected;
  cudaMalloc(&in, kCount * sizeof(unsigned));
  cudaMalloc(&out, kCount * sizeof(unsigned));
  cudaMalloc(&selected, sizeof(unsigned));
  cudaMemcpy(in, keys.data(), kCount * sizeof(unsigned), cudaMemcpyHostToDevice);

  Numbers expected = keys;
  std::sort(expected.begin(), expected.end());
  check("sort", out, expected, [&](void* scratch, size_t& bytes) {
    cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, kCount, 0, 32 - spoiled);
  });

  std::partial_sum(keys.begin(), keys.end(), expected.begin());
  check("scan", out, expected, [&](void* scratch, size_t& bytes) {
    cub::DeviceScan::InclusiveScan(scratch, bytes, in, out, Sum{spoiled}, kCount);
  });

  expected.erase(std::copy_if(keys.begin(), keys.end(), expected.begin(), Multiple{3}), expected.end());
  check("select", out, expected, [&](void* scratch, size_t& bytes) {
    cub::DeviceSelect::If(scratch, bytes, in, out, selected, kCount, Multiple{3 + spoiled});
  });
}
