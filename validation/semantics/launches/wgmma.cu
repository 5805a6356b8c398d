// The MMAs of a warpgroup: each type, each layout in shared memory, and each modifier.
#include "common.cuh"

constexpr int kTileWords = 4096;

/// Two tiles of exact numbers, each aligned for the widest swizzle.
struct Tiles {
  u32 a;
  u32 b;

  __device__ Tiles(const u32* in, Exact a_exact, Exact b_exact) {
    __shared__ __align__(1024) u32 words[2 * kTileWords];
    __syncthreads();
    ROLLED for (int i = threadIdx.x; i < kTileWords; i += blockDim.x) {
      words[i] = a_exact(in[i]);
      words[kTileWords + i] = b_exact(in[kTileWords + i]);
    }
    asm volatile("fence.proxy.async;" : : : "memory");
    __syncthreads();
    a = shared_address(words);
    b = shared_address(words + kTileWords);
  }
};

/// `layout` has the swizzle in its two low bits, and the base offset above them.
INLINE u64 descriptor(u32 address, u32 leading, u32 stride, u32 layout) {
  return address >> 4 & 0x3fff | leading >> 4 << 16 | u64{stride >> 4} << 32 | u64{layout >> 2} << 49 |
         u64{layout} << 62;
}

#define D4 "{%0, %1, %2, %3}"
#define D8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define FROM_SHARED ", %8, %9"
#define FROM_REGISTERS ", {%10, %11, %12, %13}, %9"

#define WGMMA(text, a_exact, b_exact, c_exact)                                                                       \
  {                                                                                                                  \
    const Tiles tiles(in, a_exact, b_exact);                                                                         \
    const uint4 a = reinterpret_cast<const uint4*>(in)[threadIdx.x];                                                 \
    u32 d[8];                                                                                                        \
    for (int i = 0; i < 8; ++i) d[i] = c_exact(a.x * (2 * i + 3));                                                   \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %14, 0;\n wgmma.fence.sync.aligned;\n wgmma.mma_async" text         \
                 ";\n wgmma.commit_group.sync.aligned;\n wgmma.wait_group.sync.aligned 0; }"                         \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7])    \
                 : "l"(descriptor(tiles.a + offset, leading, stride, layout)),                                       \
                   "l"(descriptor(tiles.b + offset, leading, stride, layout)), "r"(a_exact(a.x)), "r"(a_exact(a.y)), \
                   "r"(a_exact(a.z)), "r"(a_exact(a.w)), "r"(offset + leading), "r"(metadata)                        \
                 : "memory");                                                                                        \
    *results++ = {d[0], d[1], d[2], d[3]};                                                                           \
    *results++ = {d[4], d[5], d[6], d[7]};                                                                           \
  }
#define PARAMETERS uint4 *out, const u32 *in, u32 offset, u32 leading, u32 stride, u32 layout
#define RESULTS                            \
  uint4* results = out + 16 * threadIdx.x; \
  u32 metadata = 0

// launches: 1x128; arguments: zeros=256/thread bits=32K u32=0|32 u32=256 u32=1024 u32=0|1|2|3
// launches: 1x128; name: offset; arguments: zeros=256/thread bits=32K u32=384 u32=2048 u32=1024 u32=1|13
// launches: 1x128; name: fresh; arguments: zeros=256/thread bits=32K u32=0 u32=0 u32=512 u32=2
KERNEL wgmma_layouts(PARAMETERS) {
  RESULTS;
  WGMMA(".sync.aligned.m64n16k16.f32.f16.f16 " D8 FROM_SHARED ", p, 1, 1, 0, 0", EXACT_F16, EXACT_F16, EXACT_F32);
  WGMMA(".sync.aligned.m64n16k16.f32.bf16.bf16 " D8 FROM_SHARED ", p, -1, 1, 1, 0", EXACT_BF16, EXACT_BF16, EXACT_F32);
  WGMMA(".sync.aligned.m64n32k16.f16.f16.f16 " D8 FROM_REGISTERS ", p, 1, -1, 1", EXACT_F16, EXACT_F16, EXACT_F16);
}

// launches: 1x128; arguments: zeros=256/thread bits=32K u32=0 u32=128 u32=1024 u32=0|1
KERNEL wgmma_types(PARAMETERS) {
  RESULTS;
  WGMMA(".sync.aligned.m64n16k8.f32.tf32.tf32 " D8 FROM_SHARED ", 1, 1, 1", EXACT_TF32, EXACT_TF32, EXACT_F32);
  WGMMA(".sync.aligned.m64n8k8.f32.tf32.tf32 " D4 FROM_REGISTERS ", 0, -1, 1", EXACT_TF32, EXACT_TF32, EXACT_F32);
  WGMMA(".sync.aligned.m64n16k32.f32.e4m3.e5m2 " D8 FROM_SHARED ", 1, 1, 1", EXACT_E4M3, EXACT_E5M2, EXACT_F32);
  WGMMA(".sync.aligned.m64n16k32.f16.e5m2.e4m3 " D4 FROM_REGISTERS ", 1, 1, 1", EXACT_E5M2, EXACT_E4M3, EXACT_F16);
  WGMMA(".sync.aligned.m64n16k32.s32.s8.u8 " D8 FROM_SHARED ", p", ANY_BITS, ANY_BITS, ANY_BITS);
  WGMMA(".sync.aligned.m64n16k32.satfinite.s32.u8.s8 " D8 FROM_REGISTERS ", 1", ANY_BITS, ANY_BITS,
        (Exact{0x1ffff, 0x7ffe0000}));
  WGMMA(".sync.aligned.m64n16k256.s32.b1.b1.and.popc " D8 FROM_SHARED ", 1", ANY_BITS, ANY_BITS, ANY_BITS);
}

// launches: 1x128; arguments: zeros=256/thread bits=32K u32=0 u32=128 u32=1024 u32=0|1|2
KERNEL wgmma_sparse(PARAMETERS) {
  RESULTS;
  metadata = ordered_metadata(in[threadIdx.x], false);
  WGMMA(".sp.sync.aligned.m64n16k32.f32.f16.f16 " D8 FROM_SHARED ", %15, 1, p, 1, 1, 0, 0", EXACT_F16, EXACT_F16,
        EXACT_F32);
  WGMMA(".sp.sync.aligned.m64n16k32.f32.bf16.bf16 " D8 FROM_REGISTERS ", %15, 0, 1, 1, 1, 1", EXACT_BF16, EXACT_BF16,
        EXACT_F32);
  WGMMA(".sp.sync.aligned.m64n16k64.f32.e4m3.e4m3 " D8 FROM_SHARED ", %15, 0, 1, 1, 1", EXACT_E4M3, EXACT_E4M3,
        EXACT_F32);
  WGMMA(".sp.sync.aligned.m64n16k64.s32.s8.s8 " D8 FROM_REGISTERS ", %15, 0, 1", ANY_BITS, ANY_BITS, ANY_BITS);
  metadata = ordered_metadata(in[threadIdx.x], true);
  WGMMA(".sp.sync.aligned.m64n16k16.f32.tf32.tf32 " D8 FROM_SHARED ", %15, 1, 1, 1, 1", EXACT_TF32, EXACT_TF32,
        EXACT_F32);
}
