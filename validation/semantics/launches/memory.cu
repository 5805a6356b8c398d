// Loads, stores and atomics in every address space, and cp.async.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "common.cuh"

/// Stores and loads of each width, through whatever kind of pointer the compiler knows `bytes` to be.
INLINE void move_widths(Results<32>& put, char* bytes, uint4 value) {
  const u32 at = value.w;
  reinterpret_cast<uint4*>(bytes)[at & 1] = value;
  reinterpret_cast<uint4*>(bytes)[~at & 1] = {value.y, value.z, value.w, value.x};
  reinterpret_cast<uint2*>(bytes)[at >> 2 & 3] = {value.z, value.x};
  reinterpret_cast<short*>(bytes)[at >> 4 & 15] = value.y;
  bytes[at >> 8 & 31] = value.z;
  asm volatile("" : : : "memory");
  put.quad(reinterpret_cast<uint4*>(bytes)[at >> 13 & 1]);
  put.word(reinterpret_cast<int8_t*>(bytes)[at >> 14 & 31] + reinterpret_cast<uint16_t*>(bytes)[at >> 19 & 15]);
  put.word(reinterpret_cast<uint8_t*>(bytes)[at >> 23 & 31] + reinterpret_cast<int16_t*>(bytes)[at >> 28]);
}

// launches: 2x40; arguments: zeros=128/thread bits=16/thread zeros=32/thread
KERNEL spaces(u32* out, const uint4* in, char* scratch) {
  __shared__ __align__(16) char shared[40][32];
  __align__(16) char local[32];
  Results<32> put(out);
  const uint4 value = in[thread_id()];
  char* global = scratch + 32 * thread_id();
  move_widths(put, global, value);
  move_widths(put, shared[threadIdx.x], value);
  move_widths(put, local, value);
  char* generic = value.x % 3 == 0 ? global : value.x % 3 == 1 ? shared[threadIdx.x] : local;
  asm("" : "+l"(generic));
  move_widths(put, generic, {value.w, value.z, value.x, value.y});
  put.word(__isGlobal(generic) + 2 * __isShared(generic) + 4 * __isLocal(generic));
}

__constant__ int kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ int squares[4] = {0, 1, 4, 9};
__device__ int* last_square = squares + 3;
__device__ int starts_as_zero[4];

static __device__ __noinline__ int element(const int* array, u32 index) { return array[index]; }

// launches: 1x32; arguments: zeros=32/thread bits=4/thread i64=1234605616436508552
KERNEL variables(u32* out, const u32* in, const __grid_constant__ u64 parameter) {
  Results<8> put(out);
  const u32 x = in[thread_id()];
  put.word(kPrimes[x & 7] + 100 * kPrimes[2]);
  put.word(squares[x & 3] + *last_square + starts_as_zero[x & 3]);
  put.word(element(x & 8 ? kPrimes : x & 16 ? squares : reinterpret_cast<const int*>(&parameter), x & 1));
  put.word(reinterpret_cast<const int8_t*>(&parameter)[x & 7]);
}

/// Each thread has words of its own, so the order of threads decides nothing.
INLINE void integer_atomics(Results<96>& put, u64* pair, uint4 x) {
  u32* word = reinterpret_cast<u32*>(pair);
  auto* wide = reinterpret_cast<unsigned long long*>(pair);
  const u64 y = u64{x.w} << 32 | x.z;
  put.word(atomicAdd(word, x.x) ^ atomicMin(reinterpret_cast<int*>(word), x.y) ^ atomicMax(word, x.z));
  put.word(atomicInc(word, x.w) + atomicDec(word, x.x) + atomicXor(word, x.y) + atomicAnd(word, x.z));
  put.word(atomicOr(word, x.w) + atomicExch(word, x.x & 1) + atomicCAS(word, x.y & 1, x.z));
  put.pair(atomicAdd(wide, y) ^ atomicMin(reinterpret_cast<long long*>(wide), static_cast<long long>(y * 3)));
  put.pair(atomicMax(wide, y * 5) + atomicXor(wide, y) + atomicExch(wide, y & 1) + atomicCAS(wide, x.x & 1, y));
  put.pair(*pair);
}

INLINE void real_atomics(Results<96>& put, u64* pair, uint4 x) {
  *pair = u64{x.x & 0xbfffbfff} << 32 | (x.y & 0xbbffbbff) >> (x.w & 8 ? 9 : 0);
  const u32 small = (x.z & 0xbbffbbff) >> (x.w & 8 ? 9 : 0);  // denormal in half the threads
  put.word(__float_as_uint(atomicAdd(reinterpret_cast<float*>(pair), __uint_as_float(small))));
  put.pair(__double_as_longlong(atomicAdd(reinterpret_cast<double*>(pair), x.w * 1e-12)));
  put.word(*pair);
  *pair = x.w & 0xbbffbbff;
  atomicAdd(reinterpret_cast<__half2*>(pair), *reinterpret_cast<const __half2*>(&small));
  atomicAdd(reinterpret_cast<__half*>(pair) + 1, __ushort_as_half(small));
  put.word(*pair);
}

// launches: 1x48; arguments: zeros=384/thread bits=16/thread bits=8/thread
KERNEL atomics(u32* out, const uint4* in, u64* scratch) {
  __shared__ u64 shared[48];
  Results<96> put(out);
  const uint4 x = in[thread_id()];
  u64* global = scratch + thread_id();
  shared[threadIdx.x] = *global;
  integer_atomics(put, global, x);
  integer_atomics(put, shared + threadIdx.x, x);
  real_atomics(put, global, x);
  real_atomics(put, shared + threadIdx.x, x);
}

// launches: 1x48; arguments: zeros=384/thread bits=16/thread bits=8/thread
KERNEL generic_atomics(u32* out, const uint4* in, u64* scratch) {
  __shared__ u64 shared[48];
  Results<96> put(out);
  const uint4 x = in[thread_id()];
  shared[threadIdx.x] = x.y;
  u64* generic = x.x & 4 ? scratch + thread_id() : shared + threadIdx.x;
  asm("" : "+l"(generic));
  integer_atomics(put, generic, x);
  real_atomics(put, generic, x);
}

/// All threads meet on a few words, with operations whose order does not matter.
// launches: 40x96; arguments: zeros=256 bits=16/thread
KERNEL reductions(u32* out, const uint4* in) {
  __shared__ u32 counts[8];
  __shared__ float sums[2];
  const uint4 x = in[thread_id()];
  if (threadIdx.x < 8) counts[threadIdx.x] = sums[threadIdx.x / 4] = 0;
  __syncthreads();
  atomicAdd(counts + (x.x & 7), 1);
  atomicAdd(sums + (x.y & 1), static_cast<float>(x.z & 15));
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(out + threadIdx.x, counts[threadIdx.x]);
  if (threadIdx.x < 2) atomicAdd(reinterpret_cast<float*>(out) + 8 + threadIdx.x, sums[threadIdx.x]);
  atomicMin(reinterpret_cast<int*>(out) + 10, x.y);
  atomicXor(out + 11, x.z);
  atomicInc(out + 12, 1000);
  atomicMax(reinterpret_cast<unsigned long long*>(out) + 8, u64{x.w} * x.x);
  atomicAdd(reinterpret_cast<double*>(out) + 9, x.w);
}

#if __CUDA_ARCH__ >= 800
#define COPY(form, bytes, tail, ...)                                                                            \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async." form ".shared.global [%0], [%1], " #bytes tail \
               "; cp.async.wait_all; }"                                                                         \
               :                                                                                                \
               : "r"(shared_address(slots + threadIdx.x)), "l"(in + thread_id() * 7 % 64), "r"(__VA_ARGS__)     \
               : "memory");                                                                                     \
  put.quad(slots[threadIdx.x])

// launches: 1x64; arguments: zeros=128/thread bits=16/thread
KERNEL async_copies(u32* out, const uint4* in) {
  __shared__ uint4 slots[64];
  Results<32> put(out);
  const u32 x = in[thread_id()].x;
  COPY("cg", 16, "", 0);
  COPY("ca", 4, ", %2", x % 5);
  COPY("ca", 8, ", %2", x % 9);
  COPY("cg", 16, ", %2", x % 17);
  COPY("ca", 16, ", p", x & 1);
  COPY("ca", 8, ", 3", 0);
}
#endif

#if __CUDA_ARCH__ >= 900
// launches: 1x48; arguments: zeros=128/thread bits=16/thread ptr=16/thread
KERNEL wide_atomics(u32* out, const uint4* in, uint4* scratch) {
  __shared__ uint4 shared[48];
  Results<32> put(out);
  uint4 x = in[thread_id()];
  x = {x.x & 0xbbffbbff, x.y & 0xbbffbbff, x.z & 0xbbffbbff, x.w & 0xbbffbbff};
  uint4* global = scratch + thread_id();
  const float4 old = atomicAdd(reinterpret_cast<float4*>(global), *reinterpret_cast<float4*>(&x));
  put.quad(*reinterpret_cast<const uint4*>(&old));
  atomicAdd(reinterpret_cast<float2*>(global), *reinterpret_cast<float2*>(&x));
  put.quad(atomicExch(global, x));
  atomicAdd(reinterpret_cast<__nv_bfloat162*>(global), *reinterpret_cast<__nv_bfloat162*>(&x.y));
  asm volatile("red.global.v4.f16x2.max.noftz [%0], {%1, %2, %3, %4};"
               :
               : "l"(global), "r"(x.w), "r"(x.z), "r"(x.y), "r"(x.x)
               : "memory");
  asm volatile("red.global.v2.bf16x2.min.noftz [%0], {%1, %2};" : : "l"(global), "r"(x.z), "r"(x.w) : "memory");
  asm volatile("red.global.v2.f16x2.add.noftz [%0], {%1, %2};" : : "l"(global), "r"(x.y), "r"(x.w) : "memory");
  shared[threadIdx.x] = atomicCAS(global, x.x & 1 ? *global : x, x);
  put.quad(atomicCAS(shared + threadIdx.x, x.y & 1 ? shared[threadIdx.x] : x, x));
  put.quad(atomicExch(shared + threadIdx.x, *global));
}
#endif
