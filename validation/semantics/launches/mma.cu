// The MMAs of one warp, and the instructions that move their fragments.
#include "common.cuh"

/// An operand of up to four registers.
INLINE uint4 fragment(const uint4* in, int which, Exact exact) {
  const uint4 bits = in[4 * thread_id() + which];
  return {exact(bits.x), exact(bits.y), exact(bits.z), exact(bits.w)};
}

#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define B4 "{%8, %9, %10, %11}"

#define MMA_WITH(name, D, A, B, tail, a_exact, b_exact, c_exact, metadata)                                         \
  {                                                                                                                \
    const uint4 a = fragment(in, 0, a_exact), b = fragment(in, 1, b_exact);                                        \
    uint4 d = fragment(in, 2, c_exact);                                                                            \
    asm volatile(name " " D ", " A ", " B ", " D tail ";"                                                          \
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                                      \
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "r"(metadata)); \
    *results++ = d;                                                                                                \
  }
#define MMA(name, D, A, B, a_exact, b_exact, c_exact) \
  MMA_WITH("mma.sync.aligned." name, D, A, B, "", a_exact, b_exact, c_exact, 0)
#define SPARSE(name, D, A, B, selector, a_exact, b_exact, c_exact)                                                 \
  MMA_WITH("mma.sp::ordered_metadata.sync.aligned." name, D, A, B, ", %12, " #selector, a_exact, b_exact, c_exact, \
           metadata)
#define RESULTS uint4* results = out + 16 * thread_id()

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL turing_mmas(uint4* out, const uint4* in) {
  RESULTS;
  MMA("m16n8k8.row.col.f32.f16.f16.f32", D4, A2, B1, EXACT_F16, EXACT_F16, EXACT_F32);
  MMA("m16n8k8.row.col.f16.f16.f16.f16", D2, A2, B1, EXACT_F16, EXACT_F16, EXACT_F16);
  MMA("m8n8k16.row.col.s32.s8.u8.s32", D2, A1, B1, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m8n8k16.row.col.satfinite.s32.u8.u8.s32", D2, A1, B1, ANY_BITS, ANY_BITS, (Exact{0x7ffff, 0x7ff80000}));
  MMA("m8n8k32.row.col.s32.u4.s4.s32", D2, A1, B1, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", D2, A1, B1, ANY_BITS, ANY_BITS, ANY_BITS);
}

#define QUAD_PAIRS(layouts)                                                                               \
  {                                                                                                       \
    const uint4 a = fragment(in, 0, EXACT_F16), b = fragment(in, 1, EXACT_F16);                           \
    uint4 d = fragment(in, 2, EXACT_F32), e = fragment(in, 3, EXACT_F32);                                 \
    asm volatile("mma.sync.aligned.m8n8k4." layouts                                                       \
                 ".f32.f16.f16.f32 {%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, {%10, %11}, "              \
                 "{%0, %1, %2, %3, %4, %5, %6, %7};"                                                      \
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w), "+r"(e.x), "+r"(e.y), "+r"(e.z), "+r"(e.w) \
                 : "r"(a.x), "r"(a.y), "r"(b.x), "r"(b.y));                                               \
    *results++ = d;                                                                                       \
    *results++ = e;                                                                                       \
  }                                                                                                       \
  MMA("m8n8k4." layouts ".f16.f16.f16.f16", D4, A2, B2, EXACT_F16, EXACT_F16, EXACT_F16)

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL volta_mmas(uint4* out, const uint4* in) {
  RESULTS;
  QUAD_PAIRS("row.col");
  QUAD_PAIRS("col.row");
}

#define LOAD_MATRICES(form, D)                                                 \
  {                                                                            \
    uint4 d = {};                                                              \
    asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " D ", [%4];" \
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                  \
                 : "r"(row));                                                  \
    *results++ = d;                                                            \
  }

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL matrix_loads(uint4* out, const uint4* in) {
  __shared__ uint4 rows[32];
  RESULTS;
  rows[threadIdx.x] = in[thread_id()];
  __syncthreads();
  const u32 row = shared_address(rows + threadIdx.x * 5 % 32);
  LOAD_MATRICES("x1", "{%0}");
  LOAD_MATRICES("x2", D2);
  LOAD_MATRICES("x4", D4);
  LOAD_MATRICES("x1.trans", "{%0}");
  LOAD_MATRICES("x4.trans", D4);
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(results->x) : "r"(in[thread_id()].y));
}

#if __CUDA_ARCH__ >= 800
// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL ampere_mmas(uint4* out, const uint4* in) {
  RESULTS;
  MMA("m16n8k16.row.col.f32.f16.f16.f32", D4, A4, B2, EXACT_F16, EXACT_F16, EXACT_F32);
  MMA("m16n8k16.row.col.f16.f16.f16.f16", D2, A4, B2, EXACT_F16, EXACT_F16, EXACT_F16);
  MMA("m16n8k8.row.col.f32.bf16.bf16.f32", D4, A2, B1, EXACT_BF16, EXACT_BF16, EXACT_F32);
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4, B2, EXACT_BF16, EXACT_BF16, EXACT_F32);
  MMA("m16n8k4.row.col.f32.tf32.tf32.f32", D4, A2, B1, EXACT_TF32, EXACT_TF32, EXACT_F32);
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, B2, EXACT_TF32, EXACT_TF32, EXACT_F32);
  MMA("m16n8k16.row.col.s32.u8.s8.s32", D4, A2, B1, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m16n8k32.row.col.s32.s8.s8.s32", D4, A4, B2, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m16n8k32.row.col.satfinite.s32.s8.u8.s32", D4, A4, B2, ANY_BITS, ANY_BITS, (Exact{0x1ffff, 0x80000000}));
}

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL narrow_mmas(uint4* out, const uint4* in) {
  RESULTS;
  MMA("m16n8k32.row.col.s32.s4.u4.s32", D4, A2, B1, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m16n8k64.row.col.s32.s4.s4.s32", D4, A4, B2, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m16n8k128.row.col.s32.b1.b1.s32.and.popc", D4, A2, B1, ANY_BITS, ANY_BITS, ANY_BITS);
  MMA("m16n8k256.row.col.s32.b1.b1.s32.xor.popc", D4, A4, B2, ANY_BITS, ANY_BITS, ANY_BITS);
}

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL sparse_mmas(uint4* out, const uint4* in) {
  RESULTS;
  u32 metadata = ordered_metadata(in[4 * thread_id() + 3].x, false);
  SPARSE("m16n8k16.row.col.f32.f16.f16.f32", D4, A2, B2, 0, EXACT_F16, EXACT_F16, EXACT_F32);
  SPARSE("m16n8k16.row.col.f16.f16.f16.f16", D2, A2, B2, 3, EXACT_F16, EXACT_F16, EXACT_F16);
  SPARSE("m16n8k32.row.col.f32.f16.f16.f32", D4, A4, B4, 0, EXACT_F16, EXACT_F16, EXACT_F32);
  SPARSE("m16n8k32.row.col.f32.bf16.bf16.f32", D4, A4, B4, 1, EXACT_BF16, EXACT_BF16, EXACT_F32);
  SPARSE("m16n8k32.row.col.s32.s8.u8.s32", D4, A2, B2, 1, ANY_BITS, ANY_BITS, ANY_BITS);
  SPARSE("m16n8k64.row.col.s32.s8.s8.s32", D4, A4, B4, 0, ANY_BITS, ANY_BITS, ANY_BITS);
  metadata = ordered_metadata(in[4 * thread_id() + 3].y, true);
  SPARSE("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A2, B2, 2, EXACT_TF32, EXACT_TF32, EXACT_F32);
  SPARSE("m16n8k16.row.col.f32.tf32.tf32.f32", D4, A4, B4, 1, EXACT_TF32, EXACT_TF32, EXACT_F32);
}

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL narrow_sparse_mmas(uint4* out, const uint4* in) {
  RESULTS;
  const u32 metadata = ordered_metadata(in[4 * thread_id() + 3].x, false);
  SPARSE("m16n8k64.row.col.s32.s4.u4.s32", D4, A2, B2, 1, ANY_BITS, ANY_BITS, ANY_BITS);
  SPARSE("m16n8k128.row.col.s32.s4.s4.s32", D4, A4, B4, 0, ANY_BITS, ANY_BITS, ANY_BITS);
}

// launches: 2x32; arguments: zeros=16/thread ptr=32/thread
KERNEL double_mma(double2* out, const double4_16a* in) {
  double4_16a x = in[thread_id()];
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(x.z), "+d"(x.w)
      : "d"(-x.x), "d"(x.y * 1000));
  out[thread_id()] = {x.z, x.w};
}

/// Ordinary numbers, whose sum depends on how the tensor core rounds.
// launches: 8x32; arguments: zeros=16/thread bf16=2048/thread
KERNEL rounded_mmas(uint4* out, const uint4* in) {
  uint4 d = {};
  ROLLED for (int step = 0; step < 64; ++step) {
    const uint4 a = in[128 * thread_id() + 2 * step], b = in[128 * thread_id() + 2 * step + 1];
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 " D4 ", " A4 ", " B2 ", " D4 ";"
        : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  }
  out[thread_id()] = d;
}
#endif

#if __CUDA_ARCH__ >= 890
// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL fp8_mmas(uint4* out, const uint4* in) {
  RESULTS;
  MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4, A4, B2, EXACT_E4M3, EXACT_E5M2, EXACT_F32);
  MMA("m16n8k16.row.col.f32.e5m2.e4m3.f32", D4, A2, B1, EXACT_E5M2, EXACT_E4M3, EXACT_F32);
  MMA("m16n8k32.row.col.f16.e4m3.e4m3.f16", D2, A4, B2, EXACT_E4M3, EXACT_E4M3, EXACT_F16);
  const u32 metadata = ordered_metadata(in[4 * thread_id() + 3].x, false);
  SPARSE("m16n8k64.row.col.f32.e4m3.e4m3.f32", D4, A4, B4, 0, EXACT_E4M3, EXACT_E4M3, EXACT_F32);
}
#endif

#if __CUDA_ARCH__ >= 900
#define DOUBLES(shape, A, B)                                                                                      \
  {                                                                                                               \
    double4_16a d = x[3];                                                                                         \
    asm("mma.sync.aligned." shape ".row.col.f64.f64.f64.f64 " D4 ", " A ", " B ", " D4 ";"                        \
        : "+d"(d.x), "+d"(d.y), "+d"(d.z), "+d"(d.w)                                                              \
        : "d"(x[0].x), "d"(x[0].y), "d"(x[0].z), "d"(x[0].w), "d"(x[1].x), "d"(x[1].y), "d"(x[1].z), "d"(x[1].w), \
          "d"(x[2].x), "d"(x[2].y), "d"(x[2].z), "d"(x[2].w));                                                    \
    *results++ = d;                                                                                               \
  }

// launches: 2x32; arguments: zeros=96/thread ptr=128/thread
KERNEL large_double_mmas(double4_16a* __restrict__ out, const double4_16a* __restrict__ in) {
  const double4_16a* x = in + 4 * thread_id();
  double4_16a* results = out + 3 * thread_id();
  DOUBLES("m16n8k4", A2, B1);
  DOUBLES("m16n8k8", A4, B2);
  DOUBLES("m16n8k16", "{%4, %5, %6, %7, %12, %13, %14, %15}", B4);
}

#define STORE_MATRICES(form, A)                                              \
  asm volatile("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%4], " A ";" \
               :                                                             \
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(row)            \
               : "memory");                                                  \
  __syncthreads();                                                           \
  *results++ = rows[threadIdx.x];                                            \
  __syncthreads()

// launches: 2x32; arguments: zeros=256/thread bits=64/thread
KERNEL matrix_stores(uint4* out, const uint4* in) {
  __shared__ uint4 rows[32];
  RESULTS;
  const uint4 a = in[thread_id()];
  const u32 row = shared_address(rows + threadIdx.x * 5 % 32);
  STORE_MATRICES("x4", D4);
  STORE_MATRICES("x1.trans", "{%3}");
  STORE_MATRICES("x2", "{%2, %3}");
  STORE_MATRICES("x4.trans", D4);
}
#endif
