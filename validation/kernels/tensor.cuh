// The tensor-core instructions, as functions.
#pragma once

#include "common.cuh"

__device__ inline void load_matrices(uint32_t (&r)[4], const void* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(shared_address(row))
               : "memory");
}

#define DEFINE_MMA(name, shape_and_types, Sum, kind)                                                          \
  __device__ inline void name(Sum(&d)[4], const uint32_t(&a)[4], const uint32_t* b) {                         \
    asm volatile("mma.sync.aligned." shape_and_types " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
                 : kind(d[0]), kind(d[1]), kind(d[2]), kind(d[3])                                             \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                         \
  }
DEFINE_MMA(mma_f16, "m16n8k16.row.col.f32.f16.f16.f32", float, "+f")
DEFINE_MMA(mma_bf16, "m16n8k16.row.col.f32.bf16.bf16.f32", float, "+f")
DEFINE_MMA(mma_tf32, "m16n8k8.row.col.f32.tf32.tf32.f32", float, "+f")
DEFINE_MMA(mma_s8, "m16n8k32.row.col.s32.s8.s8.s32", int, "+r")

__device__ inline void mma_f64(double (&d)[2], double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(d[0]), "+d"(d[1])
               : "d"(a), "d"(b));
}

/// Describes a tile whose rows are 128 bytes long and swizzled. Adding 2 moves 32 bytes along the rows.
__device__ inline uint64_t tile_descriptor(const void* tile) {
  constexpr uint64_t kSwizzle128 = uint64_t{1} << 62, kEightRowStride = uint64_t{1024 / 16} << 32;
  return kSwizzle128 | kEightRowStride | (shared_address(tile) / 16 & 0x3fff);
}

__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
__device__ inline void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

template <int Pending>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving uses of an accumulator across a wait.
template <int N>
__device__ void pin(float (&d)[N]) {
  UNROLLED for (int i = 0; i < N; ++i) asm volatile("" : "+f"(d[i])::"memory");
}

// clang-format off
#define SUMS_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 32)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 64)
#define DECADE(t) ",%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9"
#define FIRST_10 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9"
#define FIRST_60 FIRST_10 DECADE(1) DECADE(2) DECADE(3) DECADE(4) DECADE(5)
#define LIST_4 "{%0,%1,%2,%3}"
#define LIST_16 FIRST_10 ",%10,%11,%12,%13,%14,%15}"
#define LIST_32 FIRST_10 DECADE(1) DECADE(2) ",%30,%31}"
#define LIST_64 FIRST_60 ",%60,%61,%62,%63}"
#define LIST_128 FIRST_60 DECADE(6) DECADE(7) DECADE(8) DECADE(9) DECADE(10) DECADE(11) \
                 ",%120,%121,%122,%123,%124,%125,%126,%127}"

#define DEFINE_WGMMA(name, shape_and_types, sums, operands)                                           \
  __device__ inline void name(float (&d)[sums], uint64_t a, uint64_t b) {                             \
    asm volatile("wgmma.mma_async.sync.aligned." shape_and_types " " LIST_##sums ", " operands ";"    \
                 : SUMS_##sums(0) : "l"(a), "l"(b) : "memory");                                       \
  }
DEFINE_WGMMA(wgmma_f16, "m64n8k16.f32.f16.f16", 4, "%4, %5, 1, 1, 1, 0, 0")
DEFINE_WGMMA(wgmma_f16, "m64n32k16.f32.f16.f16", 16, "%16, %17, 1, 1, 1, 0, 0")
DEFINE_WGMMA(wgmma_f16, "m64n64k16.f32.f16.f16", 32, "%32, %33, 1, 1, 1, 0, 0")
DEFINE_WGMMA(wgmma_f16, "m64n128k16.f32.f16.f16", 64, "%64, %65, 1, 1, 1, 0, 0")
DEFINE_WGMMA(wgmma_f16, "m64n256k16.f32.f16.f16", 128, "%128, %129, 1, 1, 1, 0, 0")
DEFINE_WGMMA(wgmma_tf32, "m64n64k8.f32.tf32.tf32", 32, "%32, %33, 1, 1, 1")
DEFINE_WGMMA(wgmma_e4m3, "m64n128k32.f32.e4m3.e4m3", 64, "%64, %65, 1, 1, 1")

/// The form that takes its first operand from registers.
#define DEFINE_REGISTER_WGMMA(shape, sums, operands)                                                  \
  __device__ inline void wgmma_f16(float (&d)[sums], const uint32_t (&a)[4], uint64_t b) {            \
    asm volatile("wgmma.mma_async.sync.aligned." shape ".f32.f16.f16 " LIST_##sums ", " operands ", 1, 1, 1, 0;" \
                 : SUMS_##sums(0) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b) : "memory");   \
  }
DEFINE_REGISTER_WGMMA("m64n32k16", 16, "{%16,%17,%18,%19}, %20")
DEFINE_REGISTER_WGMMA("m64n64k16", 32, "{%32,%33,%34,%35}, %36")
DEFINE_REGISTER_WGMMA("m64n128k16", 64, "{%64,%65,%66,%67}, %68")

/// The forms that start a new sum unless `add` is set. `flag` is the number of that operand.
#define DEFINE_STARTING_WGMMA(name, shape_and_types, sums, operands, flag)                            \
  __device__ inline void name(float (&d)[sums], uint64_t a, uint64_t b, int add) {                    \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, " flag ", 0; wgmma.mma_async.sync.aligned."          \
                 shape_and_types " " LIST_##sums ", " operands "; }"                                  \
                 : SUMS_##sums(0) : "l"(a), "l"(b), "r"(add) : "memory");                             \
  }
DEFINE_STARTING_WGMMA(wgmma_bf16, "m64n64k16.f32.bf16.bf16", 32, "%32, %33, p, 1, 1, 0, 0", "%34")
DEFINE_STARTING_WGMMA(wgmma_bf16, "m64n128k16.f32.bf16.bf16", 64, "%64, %65, p, 1, 1, 0, 0", "%66")
DEFINE_STARTING_WGMMA(wgmma_bf16, "m64n256k16.f32.bf16.bf16", 128, "%128, %129, p, 1, 1, 0, 0", "%130")
DEFINE_STARTING_WGMMA(wgmma_f16, "m64n256k16.f32.f16.f16", 128, "%128, %129, p, 1, 1, 0, 0", "%130")
DEFINE_STARTING_WGMMA(wgmma_tf32, "m64n256k8.f32.tf32.tf32", 128, "%128, %129, p, 1, 1", "%130")
DEFINE_STARTING_WGMMA(wgmma_e4m3, "m64n256k32.f32.e4m3.e4m3", 128, "%128, %129, p, 1, 1", "%130")

/// The first operand is in registers. With `Transposed`, the rows of the second tile run along the depth.
#define DEFINE_REGISTER_WGMMA_BF16(shape, sums, operands, flag)                                       \
  template <int Transposed>                                                                           \
  __device__ void wgmma_bf16(float (&d)[sums], const uint32_t (&a)[4], uint64_t b, int add) {         \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, " flag ", 0; wgmma.mma_async.sync.aligned."          \
                 shape ".f32.bf16.bf16 " LIST_##sums ", " operands "; }"                              \
                 : SUMS_##sums(0)                                                                     \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(add), "n"(Transposed) : "memory"); \
  }
DEFINE_REGISTER_WGMMA_BF16("m64n64k16", 32, "{%32,%33,%34,%35}, %36, p, 1, 1, %38", "%37")
DEFINE_REGISTER_WGMMA_BF16("m64n128k16", 64, "{%64,%65,%66,%67}, %68, p, 1, 1, %70", "%69")
// clang-format on
