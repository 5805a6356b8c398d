// The MMAs on narrow floats and with block scales that only sm_120a has. For any other target each is written out
// element by element, as the PTX manual describes it, and that is what the H100 runs.
#include "common.cuh"

struct Format {
  int stride;  ///< in bits, from one element to the next
  int shift;   ///< of the element within those
  int exponent_bits;
  int fraction_bits;

  __device__ float decode(u32 word, int index) const {
    const u32 bits = word >> (stride * index + shift);
    const int exponent = bits >> fraction_bits & ((1 << exponent_bits) - 1);
    const int digits = (bits & ((1 << fraction_bits) - 1)) | (exponent > 0) << fraction_bits;
    const float size = ldexpf(digits, max(exponent, 1) + 1 - (1 << (exponent_bits - 1)) - fraction_bits);
    return (bits >> (exponent_bits + fraction_bits) & 1) != 0 ? -size : size;
  }
};

/// Each has a format, and bits whose products add up exactly.
#define E4M3 Format{8, 0, 4, 3}, EXACT_E4M3
#define E3M2 Format{8, 0, 3, 2}, (Exact{0x2f2f2f2f, 0})
#define E2M3 Format{8, 0, 2, 3}, (Exact{0x3f3f3f3f, 0})
#define E2M1 Format{8, 2, 2, 1}, (Exact{0x3c3c3c3c, 0})
#define PACKED_E2M1 Format{4, 0, 2, 1}, ANY_BITS

struct Factor {
  Format format;
  u32 words[4];
  u32 scales;
  int first_byte;
  int scale_lane;  ///< within a row's four lanes
};

INLINE Factor factor(Format format, Exact exact, uint4 bits, u32 scales, int first_byte, int scale_lane) {
  return {format, {exact(bits.x), exact(bits.y), exact(bits.z), exact(bits.w)}, scales, first_byte, scale_lane};
}

INLINE u32 from_lane(u32 word, int lane) { return __shfl_sync(0xffffffff, word, lane); }

/// With no blocks there are no scales. Four have scales of the type UE4M3, and fewer have powers of two.
INLINE float scale_of(u32 word, int byte, int blocks) {
  if (blocks == 0) return 1;
  return blocks == 4 ? Format{8, 0, 4, 3}.decode(word, byte) : ldexpf(1, (word >> 8 * byte & 255) - 127);
}

__device__ __noinline__ float written_out(const Factor& a, const Factor& b, int blocks, int element) {
  const int half = element / 2, row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2 + element % 2;
  const int per_word = 32 / a.format.stride, depth = 8 * per_word;
  const u32 row_scales = from_lane(a.scales, 4 * row + 2 * a.scale_lane + half);
  const u32 column_scales = from_lane(b.scales, 4 * column + b.scale_lane);
  float sum = 0;
  ROLLED for (int k = 0; k < depth; ++k) {
    const int word = k / (4 * per_word), lane = k / per_word % 4, block = k * blocks / depth;
    sum += a.format.decode(from_lane(a.words[2 * word + half], 4 * row + lane), k % per_word) *
           b.format.decode(from_lane(b.words[word], 4 * column + lane), k % per_word) *
           scale_of(row_scales, a.first_byte + block, blocks) * scale_of(column_scales, b.first_byte + block, blocks);
  }
  return sum;
}

#if __CUDA_ARCH__ >= 1200
#define MULTIPLY(name, selectors, blocks)                                                                      \
  asm("mma.sync.aligned." name " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}" selectors ";" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                             \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[0]), "r"(b.words[1]),  \
        "r"(a.scales), "r"(b.scales))
#else
#define MULTIPLY(name, selectors, blocks) \
  for (int element = 0; element < 4; ++element) sums[element] += written_out(a, b, blocks, element)
#endif

#define SCALED(name, blocks, A, a_byte, a_lane, B, b_byte, b_lane)                                   \
  {                                                                                                  \
    const Exact exact = blocks == 4 ? Exact{0x0c0c0c0c, 0x30303030} : Exact{0x03030303, 0x7c7c7c7c}; \
    const Factor a = factor(A, mine[0], exact(mine[2].x), a_byte, a_lane);                           \
    const Factor b = factor(B, mine[1], exact(mine[2].y), b_byte, b_lane);                           \
    float sums[4] = {1, -2, 3, 0.5F};                                                                \
    MULTIPLY(name, ", %10, {" #a_byte ", " #a_lane "}, %11, {" #b_byte ", " #b_lane "}", blocks);    \
    for (const float sum : sums) *results++ = sum;                                                   \
  }
#define UNSCALED(name, A, B)                                                       \
  {                                                                                \
    const Factor a = factor(A, mine[0], 0, 0, 0), b = factor(B, mine[1], 0, 0, 0); \
    float sums[4] = {1, -2, 3, 0.5F};                                              \
    MULTIPLY("m16n8k32.row.col.kind::f8f6f4.f32." name ".f32", "", 0);             \
    for (const float sum : sums) *results++ = sum;                                 \
  }

// launches: 2x32; arguments: zeros=128/thread bits=48/thread
KERNEL scaled_mmas(float* out, const uint4* in) {
  const uint4* mine = in + 3 * thread_id();
  float* results = out + 32 * thread_id();
  UNSCALED("e2m1.e3m2", E2M1, E3M2);
  UNSCALED("e2m3.e4m3", E2M3, E4M3);
  SCALED("m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e2m1.f32.ue8m0", 1, E4M3, 3, 1, E2M1, 1,
         2);
  SCALED("m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e3m2.e2m3.f32.ue8m0", 1, E3M2, 0, 0, E2M3, 2,
         1);
  SCALED("m16n8k64.row.col.kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0", 2, PACKED_E2M1, 2, 0,
         PACKED_E2M1, 0, 3);
  SCALED("m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", 4, PACKED_E2M1, 0, 1,
         PACKED_E2M1, 0, 2);
}
