// Launches that no sample of their blocks can stand for: uneven ones, and those whose blocks meet.
#include <cstdint>

#define KERNEL extern "C" __global__ void
#define INLINE __device__ __forceinline__

namespace {

INLINE float chain(float x, int n) {
#pragma unroll 4
  for (int i = 0; i < n; ++i) x = x * 1.0001f + 0.5f;
  return x;
}

INLINE int64_t thread_id() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace

KERNEL conflicts_from(float* out, int from, int n) {
  __shared__ float tile[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) tile[i] = i;
  __syncthreads();
  const int at = (threadIdx.x & 31) * (blockIdx.x >= from ? 32 : 1);
  float x = 0;
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int j = 0; j < 16; ++j) x += static_cast<volatile float*>(tile)[at + j];
  }
  out[thread_id()] = x;
}

KERNEL one_heavy(float* out, int which, int light, int heavy) {
  out[thread_id()] = chain(threadIdx.x, blockIdx.x == which ? heavy : light);
}

KERNEL row_sums(const int* offsets, const float* values, float* out) {
  float sum = 0;
  for (int i = offsets[blockIdx.x] + threadIdx.x; i < offsets[blockIdx.x + 1]; i += blockDim.x) sum += values[i];
  out[thread_id()] = sum;
}

/// Each thread reads `loads` vectors, a grid apart, and then works. Every `period`-th block works longer.
KERNEL read_and_work(const float4* in, float* out, int loads, int light, int heavy, int period) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < loads; ++i) sum += in[thread_id() + int64_t{i} * gridDim.x * blockDim.x].x;
  out[thread_id()] = chain(sum, blockIdx.x % period == period / 2 ? heavy : light);
}

/// All blocks read the same `vectors`, past L1.
KERNEL read_same(const float4* in, float* out, int vectors) {
  if (__ldcg(in + (thread_id() & (vectors - 1))).x == 77) *out = 1;
}

KERNEL one_total(const float* in, float* total) { atomicAdd(total, in[thread_id()]); }

KERNEL add_often(float* total, int n) {
  for (int i = 0; i < n; ++i) atomicAdd(total, 1.f);
}

KERNEL add_in_shared_memory(float* out, int words, int n) {
  __shared__ float sums[32];
  sums[threadIdx.x % 32] = 0;
  __syncthreads();
  for (int i = 0; i < n; ++i) atomicAdd(sums + threadIdx.x % words, 1.f);
  __syncthreads();
  *out = sums[0];
}

KERNEL relay(volatile int* done, float* out, int n) {
  while (threadIdx.x == 0 && blockIdx.x > 0 && done[blockIdx.x - 1] == 0) {
  }
  __syncthreads();
  out[thread_id()] = chain(threadIdx.x, n);
  __syncthreads();
  __threadfence();
  if (threadIdx.x == 0) done[blockIdx.x] = 1;
}

KERNEL relay_by_atomics(int* turn, float* out, int n) {
  while (threadIdx.x == 0 && atomicAdd(turn, 0) != blockIdx.x) {
  }
  __syncthreads();
  out[thread_id()] = chain(threadIdx.x, n);
  __syncthreads();
  __threadfence();
  if (threadIdx.x == 0) atomicAdd(turn, 1);
}

KERNEL locked(int* lock, volatile int* count) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL locked_with_back_off(int* lock, volatile int* count) {
  if (threadIdx.x != 0) return;
  for (unsigned nanoseconds = 8; atomicCAS(lock, 0, 1) != 0;) {
    __nanosleep(nanoseconds);
    if (nanoseconds < 256) nanoseconds *= 2;
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL swap_until_equal(unsigned* total) {
  unsigned seen = *total, expected;
  do {
    expected = seen;
    seen = atomicCAS(total, expected, __float_as_uint(__uint_as_float(expected) + 1));
  } while (seen != expected);
}

KERNEL busy_wait(int64_t cycles) {
  const int64_t start = clock64();
  while (clock64() - start < cycles) {
  }
}

KERNEL wait_for_timer(uint64_t nanoseconds) {
  uint64_t start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanoseconds);
}

KERNEL fetch(cudaTextureObject_t texture, float* out, int texels) {
  float sum = 0;
#pragma unroll
  for (int n = 0; n < 16; ++n)
    sum += tex1Dfetch<float>(texture, (thread_id() + n * gridDim.x * blockDim.x) & (texels - 1));
  if (sum == 1) *out = sum;
}

/// A warp reads down a column.
KERNEL sample_columns(cudaTextureObject_t texture, float* out) {
  if (tex2D<float>(texture, blockIdx.x + 0.5f, threadIdx.x + 0.5f) == 1) *out = 1;
}

KERNEL maximum_by_swap(float* most) {
  const float value = static_cast<uint32_t>(thread_id()) * 0x7feb352dU >> 8;
  int seen = __float_as_int(*most), expected;
  do {
    expected = seen;
    seen = atomicCAS(reinterpret_cast<int*>(most), expected, __float_as_int(fmaxf(__int_as_float(expected), value)));
  } while (seen != expected);
}

KERNEL scatter_words(float* out, uint32_t words) {
  out[__umulhi(static_cast<uint32_t>(thread_id()) * 0x7feb352dU, words)] = 1;
}
