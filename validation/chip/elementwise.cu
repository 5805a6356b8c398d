// Element-wise kernels as frameworks write them, from those that wait for L2 to those that fill device memory.
#include "bench.cuh"

__device__ inline uint32_t sum_of(ushort1 value) { return value.x; }
__device__ inline uint32_t sum_of(uint1 value) { return value.x; }
__device__ inline uint32_t sum_of(uint4 value) { return value.x + value.y + value.z + value.w; }

__device__ inline void store(ushort1& to, uint32_t value) { to.x = value; }
__device__ inline void store(uint1& to, uint32_t value) { to.x = value; }
__device__ inline void store(uint4& to, uint32_t value) { to = {value, value, value, value}; }

/// A thread has `AtOnce` elements of each input in flight, `stride` apart.
template <class T, int AtOnce, int Inputs, bool Stores>
__device__ void step(const T* a, const T* b, T* out, uint32_t first, uint32_t stride) {
  uint32_t sums[AtOnce];
  for (int each = 0; each < AtOnce; ++each) {
    const uint32_t index = first + each * stride;
    sums[each] = (Inputs > 0 ? sum_of(a[index]) : index) + (Inputs > 1 ? sum_of(b[index]) : 0);
  }
  for (int each = 0; each < AtOnce; ++each) {
    // The inputs are zeros.
    if (Stores || sums[each] == 1) store(out[first + each * stride], sums[each]);
  }
}

template <class T, int Steps, int AtOnce, int Inputs, bool Stores>
__global__ void short_blocks(const T* a, const T* b, T* out) {
  const uint32_t first = blockIdx.x * blockDim.x * Steps * AtOnce + threadIdx.x;
  for (int each = 0; each < Steps; ++each)
    step<T, AtOnce, Inputs, Stores>(a, b, out, first + each * AtOnce * blockDim.x, blockDim.x);
}

template <class T, int AtOnce, int Inputs, bool Stores>
__global__ void long_blocks(const T* a, const T* b, T* out, uint32_t count) {
  const uint32_t stride = gridDim.x * blockDim.x;
#pragma unroll 1
  for (uint32_t first = blockIdx.x * blockDim.x + threadIdx.x; first + (AtOnce - 1) * stride < count;
       first += AtOnce * stride) {
    step<T, AtOnce, Inputs, Stores>(a, b, out, first, stride);
  }
}

constexpr size_t kLargest = 128 * kMiB;

template <class T>
T* array(int number) {
  static char* const all = allocate<char>(3 * kLargest);
  return reinterpret_cast<T*>(all + number * kLargest);
}

template <class T, int AtOnce, int Inputs, bool Stores>
void measure_grids() {
  const T *a = array<T>(0), *b = array<T>(1);
  T* const out = array<T>(2);
  const auto read = [](size_t bytes, uint32_t blocks, uint32_t threads, const std::function<void()>& launch_one) {
    Reading()("element_bytes", sizeof(T))("at_once", AtOnce)("inputs", Inputs)("stores", Stores)("kib", bytes / kKiB)(
        "blocks", blocks)("threads", threads)("microseconds", microseconds_of(launch_one));
  };
  constexpr int kSteps = 4 / AtOnce;
  for (const size_t bytes : {256 * kKiB, 4 * kMiB, kLargest}) {
    const uint32_t blocks = bytes / sizeof(T) / 128 / 4;
    read(bytes, blocks, 128, [&] {
      launch(short_blocks<T, kSteps, AtOnce, Inputs, Stores>, {blocks, 128}, a, b, out);
    });
  }
  for (const uint32_t blocks : {kSms, 2 * kSms, 4 * kSms}) {
    const uint32_t count = kLargest / sizeof(T);
    read(kLargest, blocks, 512, [&] {
      launch(long_blocks<T, AtOnce, Inputs, Stores>, {blocks, 512}, a, b, out, count);
    });
  }
}

template <class T, int AtOnce>
void measure_mixes() {
  measure_grids<T, AtOnce, 1, false>();
  measure_grids<T, AtOnce, 0, true>();
  measure_grids<T, AtOnce, 1, true>();
  measure_grids<T, AtOnce, 2, true>();
}

void elementwise() {
  measure_mixes<ushort1, 1>(), measure_mixes<uint1, 1>(), measure_mixes<uint4, 1>();
  measure_mixes<ushort1, 4>(), measure_mixes<uint1, 4>(), measure_mixes<uint4, 4>();
}

/// Each of a thread's four elements needs `Work` instructions for its address, as in a strided tensor. `in` may be
/// `out`.
template <class T, int Work>
__global__ void indexed(const T* in, T* out, uint32_t one) {
#pragma unroll 1
  for (uint32_t each = 0; each < 4; ++each) {
    uint32_t index = (blockIdx.x * 4 + each) * blockDim.x + threadIdx.x;
#pragma unroll
    for (int step = 0; step < Work / 2; ++step) index = (index * one) ^ (one >> (step % 8 + 1));
    store(out[index], sum_of(in[index]) + one);
  }
}

template <class T, int Work>
void measure_indexed() {
  for (const size_t bytes : {4 * kMiB, 32 * kMiB, kLargest}) {
    for (const bool in_place : {false, true}) {
      const auto run = [&] {
        launch(indexed<T, Work>, {bytes / sizeof(T) / 512, 128}, array<T>(0), array<T>(in_place ? 0 : 2), 1U);
      };
      Reading()("element_bytes", sizeof(T))("work", Work)("kib", bytes / kKiB)("in_place", in_place)(
          "microseconds", microseconds_of(run, flush_l2));
    }
  }
}

void indexed_elements() {
  measure_indexed<ushort1, 0>(), measure_indexed<ushort1, 20>(), measure_indexed<ushort1, 40>();
  measure_indexed<ushort1, 80>(), measure_indexed<uint1, 0>(), measure_indexed<uint1, 40>();
}

int main(int argc, char** argv) {
  return run_probe(argc, argv, {{"elementwise", elementwise}, {"indexed_elements", indexed_elements}});
}
