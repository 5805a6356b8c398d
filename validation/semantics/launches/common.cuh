// The kernels of this folder read seeded buffers, and append their results to `out`. A `launches:` comment before each
// says how to run it, as in validation/kernels.
#pragma once

#include <cstdint>

using u32 = uint32_t;
using u64 = uint64_t;

#define KERNEL extern "C" __global__ void
#define INLINE static __device__ __forceinline__
#define ROLLED _Pragma("unroll 1")

INLINE u32 thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
INLINE u32 shared_address(const void* pointer) { return static_cast<u32>(__cvta_generic_to_shared(pointer)); }

/// A thread's results lie together, in kWords words.
template <int kWords>
struct Results {
  u32* next;

  __device__ explicit Results(u32* out) : next(out + kWords * thread_id()) {}
  __device__ void word(u32 value) { *next++ = value; }
  __device__ void pair(u64 value) {
    word(static_cast<u32>(value));
    word(static_cast<u32>(value >> 32));
  }
  __device__ void quad(uint4 value) {
    pair(u64{value.y} << 32 | value.x);
    pair(u64{value.w} << 32 | value.z);
  }
};

/// Makes random bits into numbers with so few digits that every order of summing their products gives the same.
struct Exact {
  u32 keep;
  u32 set;

  __device__ u32 operator()(u32 bits) const { return (bits & keep) | set; }
};
#define EXACT_F16 (Exact{0x86008600, 0x38003800})
#define EXACT_BF16 (Exact{0x80c080c0, 0x3f003f00})
#define EXACT_F32 (Exact{0x80c00000, 0x3f000000})
#define EXACT_TF32 (Exact{0x80c01fff, 0x3f000000})  // with low bits, which the tensor core drops
#define EXACT_E4M3 (Exact{0x8c8c8c8c, 0x30303030})
#define EXACT_E5M2 (Exact{0x86868686, 0x38383838})
#define ANY_BITS (Exact{0xffffffff, 0})

/// Metadata of a sparse MMA in which each pair of indices ascends. With `words`, each pair names one 32-bit element.
INLINE u32 ordered_metadata(u32 bits, bool words) {
  u32 metadata = 0;
  ROLLED for (int group = 0; group < 32; group += 4) {
    const u32 choice = (bits >> group & 15) % 6;
    metadata |= ((words ? 0xe4e4e4U : 0xed9c84U) >> 4 * choice & 15) << group;
  }
  return metadata;
}
