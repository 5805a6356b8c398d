// Narrow types, packed parts and the rarer modifiers. A kernel is named after the first GPUs that have its forms.
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include "common.cuh"

/// d is the result of a, b and c. h and l are the halves of a, and x and y are free.
#define FORM(in, text)                                                                              \
  {                                                                                                 \
    u32 result;                                                                                     \
    asm("{ .reg .b32 a, b, c, d; .reg .b16 h, l, x, y; .reg .b64 w, z; .reg .pred p, q; "           \
        "mov.b32 a, %1; mov.b32 b, %2; mov.b32 c, %3; mov.b32 {l, h}, a; " text " mov.b32 %0, d; }" \
        : "=r"(result)                                                                              \
        : "r"(in.x), "r"(in.y), "r"(in.z));                                                         \
    put.word(result);                                                                               \
  }
#define TWO(in, text) FORM(in, text " mov.b32 d, {x, y};")
#define WIDE(in, text) FORM(in, text " mov.b64 {d, c}, w; mad.lo.u32 d, d, 3, c;")

struct Operands {
  uint3 integers, singles, halves, brains;

  /// In a loop, which keeps the listings short.
  __device__ Operands() {
    ROLLED for (u32 which = 0; which < 3; ++which) {
      const auto push = [](uint3& to, u32 value) { to = {to.y, to.z, value}; };
      const u32 single = real_operand(thread_id(), which, 23), half = real_operand(thread_id(), which + 4, 26);
      push(integers, integer_operand(thread_id(), which + 8));
      push(singles, single);
      push(halves, (half & 0xffff0000) | (mix(half) & 0xbfff));
      push(brains, (single & 0xffff0000) | (0x3c00 + (mix(single) & 0x87ff)));
    }
  }
};

#define FORMS(name)                                    \
  INLINE void name##_forms(Results&, const Operands&); \
  KERNEL(name) {                                       \
    Results put(out);                                  \
    name##_forms(put, Operands());                     \
  }                                                    \
  INLINE void name##_forms(Results& put, const Operands& of)

FORMS(turing){
    FORM(of.integers, "prmt.b32.f4e d, a, b, c; prmt.b32.b4e d, d, a, b; prmt.b32.ecl d, d, c, a;")
        FORM(of.integers, "prmt.b32.ecr d, a, b, c; prmt.b32.rc8 a, a, c, b; prmt.b32.rc16 d, d, a, c;")
            FORM(of.integers, "prmt.b32 d, a, b, 0x9e41; shf.r.clamp.b32 d, d, c, 7; shf.l.wrap.b32 d, d, a, 45;")
                FORM(of.integers, "cvt.pack.sat.s16.s32 d, a, b;")
                    FORM(of.integers, "cvt.pack.sat.u8.s32.b32 d, a, b, c; cvt.pack.sat.s4.s32.b32 d, c, a, d;")
                        FORM(of.integers, "cvt.pack.sat.u2.s32.b32 d, a, b, c;")
                            FORM(of.integers, "sub.sat.s32 d, a, b; vabsdiff4.s32.s32.s32.add d, a, c, d;")
                                FORM(of.integers, "lop3.and.b32 d|q, a, b, c, 0x80, 1; selp.b32 d, b, d, q;") WIDE(
                                    of.integers,
                                    "mov.b64 w, {a, b}; mov.b64 z, {c, a}; sub.cc.u64 w, w, z; subc.cc.u64 w, w, z; "
                                    "addc.u64 w, w, z;") TWO(of.integers, "cvt.rz.f16.s32 x, a; cvt.rp.f16.u16 y, h;")
                                    WIDE(of.integers, "mov.b64 z, {a, b}; cvt.rm.f64.u64 w, z;")
                                        TWO(of.integers, "mov.b64 z, {a, b}; cvt.rn.f16.s64 x, z; cvt.rm.f16.u64 y, z;")
                                            TWO(of.singles, "cvt.rm.f16.f32 x, a; cvt.rp.f16.f32 y, b;")
                                                TWO(of.singles, "cvt.rzi.s16.f32 x, a; cvt.rzi.sat.u8.f32 y, b;")
                                                    FORM(of.singles, "mul.f32 d, a, 0f40800000; mul.f32 d, d, b;")
                                                        FORM(of.singles, "fma.rm.f32 d, a, b, c;")
                                                            FORM(of.singles, "neg.f32 c, a; fma.rm.f32 d, a, b, c;")
                                                                FORM(of.singles, "fma.rz.ftz.sat.f32 d, a, b, c;")
    // Just below the least normal number, .ftz looks at the result before it is rounded as a denormal.
    FORM(of.integers, "lop3.b32 a, a, 3, 0x3f7ffffc, 0xea; lop3.b32 b, b, 3, 0x800000, 0xea; mul.rn.ftz.f32 d, a, b;")
        FORM(of.integers, "lop3.b32 a, a, 3, 0x3bfc, 0xea; lop3.b32 b, b, 3, 0x400, 0xea; mul.rn.ftz.f16x2 d, a, b;")
            WIDE(of.singles, "neg.f32 a, a; cvt.f64.f32 w, a;")
                WIDE(of.singles, "cvt.f64.f32 w, a; cvt.f64.f32 z, b; min.f64 w, w, z;")
                    TWO(of.singles, "mov.b64 z, {b, c}; cvt.rn.f16.f64 x, z; cvt.f64.f32 z, a; cvt.rp.f16.f64 y, z;")
    // Only the encoding tells that this NaN is the high word of an infinity.
    WIDE(of.singles, "cvt.f64.f32 w, a; add.f64 w, w, w; setp.lt.f32 p, b, c; selp.f64 w, w, 0dFFF0000000000000, p;")
        FORM(of.halves, "fma.rn.f16x2 d, a, b, c;") FORM(of.halves, "fma.rn.ftz.sat.f16x2 d, a, b, c;") FORM(
            of.halves, "mul.f16x2 d, a, b;") FORM(of.halves, "sub.ftz.f16x2 d, a, b;")
            FORM(of.halves, "neg.f16 h, h; mov.b32 a, {l, h}; fma.rn.f16x2 d, b, a, c;") FORM(
                of.halves,
                "cvt.rz.f16.f32 x, a; mov.b32 a, {x, x}; add.f16x2 d, b, a; set.lt.u32.f16x2 c, b, a; xor.b32 d, d, c;")
                FORM(of.halves, "set.le.ftz.f16x2.f16x2 d, a, b;")
                    TWO(of.halves, "cvt.rmi.f16.f16 x, h; cvt.rni.s16.f16 y, h;")}

/// MUFU at the values where the math library needs it to be exact: zeros, infinities, NaNs, denormals, and 1 and -1.
KERNEL(special_values) {
  Results put(out);
  const u32 r = mix(thread_id());
  const u32 extreme = (r & 0x80000000) | ((r & 1) != 0 ? 0x7f800000 : 0) | ((r & 2) != 0 ? r >> 9 & 0x7fffff : 0);
  const uint3 of = {extreme, (r & 12) != 0 ? extreme : (r & 0x80000000) | 0x3f800000, extreme & 0xff800000};
  FORM(of, "rcp.approx.ftz.f32 d, b;")
  FORM(of, "rsqrt.approx.ftz.f32 d, b;")
  FORM(of, "sqrt.approx.ftz.f32 d, b;")
  FORM(of, "lg2.approx.ftz.f32 d, b;")
  FORM(of, "ex2.approx.ftz.f32 d, b;")
  FORM(of, "sin.approx.ftz.f32 d, a;")
  FORM(of, "cos.approx.ftz.f32 d, a;")
  FORM(of, "tanh.approx.f32 d, a;")
  FORM(of, "cvt.rn.f16.f32 x, a; mov.b32 a, {x, x}; tanh.approx.f16x2 d, a; ex2.approx.f16x2 a, a; xor.b32 d, d, a;")
  WIDE(of, "cvt.f64.f32 z, c; rcp.approx.ftz.f64 w, z;")
  WIDE(of, "cvt.f64.f32 z, c; rsqrt.approx.ftz.f64 w, z;")
}

#if __CUDA_ARCH__ >= 860
FORMS(ampere){
    FORM(of.singles, "min.NaN.f32 d, a, b;") FORM(of.singles, "max.ftz.xorsign.abs.f32 d, a, b;")
        FORM(of.singles, "cvt.rz.relu.f16x2.f32 d, a, b;") FORM(of.singles, "cvt.rn.satfinite.bf16x2.f32 d, a, b;")
            TWO(of.singles, "cvt.rn.relu.satfinite.f16.f32 x, a; cvt.rz.bf16.f32 y, b;") FORM(of.singles,
                                                                                              "cvt.rna.tf32.f32 d, a;")
                FORM(of.halves, "fma.rn.relu.f16x2 d, a, b, c;") FORM(of.halves, "min.NaN.xorsign.abs.f16x2 d, a, b;")
                    FORM(of.halves, "abs.f16x2 a, a; max.f16x2 d, a, b; max.f16x2 d, d, c;")
                        FORM(of.brains, "fma.rn.bf16x2 d, a, b, c;") FORM(of.brains, "fma.rn.relu.bf16x2 d, a, b, c;")
                            FORM(of.brains, "min.bf16x2 d, a, b; min.bf16x2 d, d, c;")}
#endif

#if __CUDA_ARCH__ >= 900
FORMS(hopper) {
  TWO(of.singles, "cvt.rn.satfinite.e4m3x2.f32 x, a, b; cvt.rn.satfinite.relu.e5m2x2.f32 y, c, a;")
  TWO(of.halves, "cvt.rn.satfinite.e5m2x2.f16x2 x, a; cvt.rn.satfinite.relu.e4m3x2.f16x2 y, b;")
  FORM(of.integers, "cvt.rn.f16x2.e4m3x2 d, h;")
  FORM(of.integers, "cvt.rn.relu.f16x2.e5m2x2 d, l;")
  FORM(of.singles, "cvt.rn.tf32.f32 d, a;")
  FORM(of.singles, "cvt.rz.relu.tf32.f32 d, a;")
  FORM(of.brains, "add.bf16x2 d, a, b; mul.bf16x2 d, d, c;")
  TWO(of.brains, "cvt.rpi.bf16.bf16 x, h; cvt.rzi.s16.bf16 y, l;")
  TWO(of.integers, "cvt.rn.bf16.s32 x, a; mov.b64 z, {a, b}; cvt.rp.bf16.u64 y, z;")
  FORM(of.halves, "lop3.b32 a, a, 0x8001, 0x7ff6, 0xea; fma.rn.oob.f16x2 d, a, b, c;")
  FORM(of.integers, "min.s16x2 d, a, b; max.relu.s16x2 d, d, c; add.u16x2 d, d, a;")
  FORM(of.integers, "mov.b32 {x, y}, b; min.s16 x, l, x; setp.eq.s16 p, x, l; selp.b16 x, x, h, p; mov.b32 d, {x, x};")
  bool high = false, low = false;
  put.word(__vibmax_s16x2(of.integers.x, of.integers.y, &high, &low) + 2 * high + 4 * low);
  put.word(__vsubus4(of.integers.x, of.integers.y) + __vmaxs4(of.integers.x, of.integers.z));
}

// Where these forms are lacking, the headers and the code below get the same results in other ways.
#if __CUDA_ARCH__ >= 1000
#define NEW_OR(form, otherwise) form
#else
#define NEW_OR(form, otherwise) otherwise
#endif

FORMS(blackwell) {
  const float2 pair = {__uint_as_float(of.singles.x), __uint_as_float(of.singles.y)};
  const float2 other = {__uint_as_float(of.singles.z), pair.x};
  const auto put_raw = [&](auto raw) { put.word(raw.x | raw.y << 16); };
  put.word(__nv_cvt_float2_to_fp4x2(pair, __NV_E2M1, cudaRoundNearest));
  put.word(__nv_cvt_float2_to_fp6x2(pair, __NV_E2M3, cudaRoundNearest));
  put.word(__nv_cvt_float2_to_fp6x2(pair, __NV_E3M2, cudaRoundNearest));
  put.word(__nv_cvt_float2_to_e8m0x2(pair, __NV_SATFINITE, cudaRoundPosInf));
  put.word(__nv_cvt_float2_to_e8m0x2(pair, __NV_NOSAT, cudaRoundZero));
  put_raw(__nv_cvt_fp4x2_to_halfraw2(of.integers.x >> 8, __NV_E2M1));
  put_raw(__nv_cvt_fp6x2_to_halfraw2(of.integers.x & 0x3f3f, __NV_E2M3));
  put_raw(__nv_cvt_fp6x2_to_halfraw2(of.integers.y & 0x3f3f, __NV_E3M2));
  put_raw(__nv_cvt_e8m0x2_to_bf162raw(of.integers.x >> 16));
  FORM(of.halves, NEW_OR("fma.rm.f32.f16 d, h, l, c;", "cvt.f32.f16 a, h; cvt.f32.f16 b, l; fma.rm.f32 d, a, b, c;"))
  FORM(of.brains, NEW_OR("sub.rn.sat.f32.bf16 d, h, c;", "cvt.f32.bf16 a, h; sub.rn.sat.f32 d, a, c;"))
  FORM(of.singles, NEW_OR("max.NaN.f32 d, a, b, c;", "max.NaN.f32 d, a, b; max.NaN.f32 d, d, c;"))
  const float2 fused = NEW_OR(__ffma2_rn({pair.y, -pair.x}, other, {other.x, other.x}),
                              make_float2(fmaf(pair.y, other.x, other.x), fmaf(-pair.x, other.y, other.x)));
  const float2 product =
      NEW_OR(__fmul2_rz(__fadd2_rn(fused, pair), other),
             make_float2(__fmul_rz(fused.x + pair.x, other.x), __fmul_rz(fused.y + pair.y, other.y)));
  put.real(product.x);
  put.real(product.y);
#if __CUDA_ARCH__ == 1000
  FORM(of.singles, "redux.sync.max.abs.f32 d, a, -1;")
#else
  float most = fabsf(pair.x);
  ROLLED for (int step = 1; step < 32; step *= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
  put.real(most);
#endif
  put.word(__reduce_min_sync(~0U, static_cast<i32>(of.integers.x)));
}
#endif
