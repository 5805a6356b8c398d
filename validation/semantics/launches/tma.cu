// Bulk copies, with tensor maps and without.
#include <cuda.h>

#include "common.cuh"

constexpr int kBoxWords = 2048;

struct Box {
  u32 words[kBoxWords];
  u64 mbarrier;
};

/// Shared memory that starts with known words, so that what a copy leaves alone shows too.
INLINE Box& fresh_box(u32 keep = ~0U) {
  __shared__ __align__(1024) Box box;
  ROLLED for (u32 i = threadIdx.x; i < kBoxWords; i += blockDim.x) box.words[i] =
      (i + blockIdx.x + 1) * 0x9e3779b9U & keep;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" : : "r"(shared_address(&box.mbarrier)));
  asm volatile("fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
  return box;
}

/// Waits for that many bytes, and writes out all of the box.
INLINE void show(Box& box, u32 bytes, u32* out) {
  const u32 mbarrier = shared_address(&box.mbarrier);
  if (threadIdx.x == 0) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(mbarrier), "r"(bytes));
  // A wrong count of bytes must not hang the GPU, so the wait has an end.
  u32 ended = 0;
  ROLLED for (int tries = 0; tries < 100 && ended == 0; ++tries) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0, 10000; selp.u32 %0, 1, 0, p; }"
                 : "=r"(ended)
                 : "r"(mbarrier)
                 : "memory");
  }
  ROLLED for (u32 i = threadIdx.x; i < kBoxWords; i += blockDim.x) out[blockIdx.x * kBoxWords + i] =
      box.words[i] ^ (ended - 1);
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

#define MAP const __grid_constant__ CUtensorMap map
#define OPERANDS                                                                                                  \
  "r"(shared_address(box.words) + offset), "l"(&map), "r"(shared_address(&box.mbarrier)), "r"(x), "r"(y), "r"(z), \
      "h"(static_cast<uint16_t>(z))
#define LOAD(form, coordinates, tail)                                                                              \
  asm volatile("cp.async.bulk.tensor." form                                                                        \
               ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" coordinates "}], [%2]" tail ";" \
               :                                                                                                   \
               : OPERANDS                                                                                          \
               : "memory")
#define STORE(instruction, coordinates)                                                                              \
  asm volatile(instruction " [%1, {" coordinates "}], [%0]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" \
               :                                                                                                     \
               : OPERANDS                                                                                            \
               : "memory")

// launches: 1x32; name: line; arguments: tensormap=u8:1000:128 zeros=8K u32=128 i32=1 i32=944 i32=0 i32=0 u32=0
// launches: 1x32; name: plain; arguments: tensormap=f32:40x30:12x7 zeros=8K u32=336 i32=2 i32=-4|32 i32=-2|27 i32=0
// u32=0 launches: 1x32; name: 32; arguments: tensormap=f16:64x40:16x20:swizzle32 zeros=8K u32=640 i32=2 i32=8 i32=3
// i32=0 u32=0|128 launches: 1x32; name: 64; arguments: tensormap=u8:128x40:64x20:swizzle64 zeros=8K u32=1280 i32=2
// i32=96 i32=3 i32=0 u32=0 launches: 1x32; name: 128; arguments: tensormap=bf16:128x40:64x20:swizzle128 zeros=8K
// u32=2560 i32=2 i32=8 i32=30 i32=0
//   u32=0|384
// launches: 1x32; name: narrow; arguments: tensormap=f32:64x40:8x20:swizzle128 zeros=8K u32=640 i32=2 i32=8 i32=3 i32=0
// u32=0 launches: 1x32; name: nan16; arguments: tensormap=f16:16x8:16x8:nan zeros=8K u32=256 i32=2 i32=8 i32=4 i32=0
// u32=0 launches: 1x32; name: nan32; arguments: tensormap=f32:16x8:16x8:nan zeros=8K u32=512 i32=2 i32=8 i32=4 i32=0
// u32=0 launches: 1x32; name: nan64; arguments: tensormap=f64:16x8:16x8:nan zeros=8K u32=1024 i32=2 i32=8 i32=4 i32=0
// u32=0 launches: 1x32; name: tf32; arguments: tensormap=tf32:64x32:64x32 zeros=8K u32=8192 i32=2 i32=0 i32=0 i32=0
// u32=0 launches: 1x32; name: strided; arguments: tensormap=u32:16x20x6:8x9x4:steps1x2x3 zeros=8K u32=320 i32=3 i32=4
// i32=15 i32=1
//   u32=0
// launches: 1x32; name: five; arguments: tensormap=u16:16x3x4x5x6:8x2x3x2x4 zeros=8K u32=768 i32=5 i32=8 i32=2 i32=1
// u32=0 launches: 1x32; name: interleave16; arguments: tensormap=f16:10x6x3:8x3x2:interleave16 zeros=8K u32=256 i32=3
// i32=0|7 i32=1
//   i32=0 u32=0
// launches: 1x32; name: interleave32; arguments: tensormap=f16:20x6x3x2:16x3x2x2:interleave32:swizzle32 zeros=8K
// u32=3072
//   i32=4 i32=2 i32=1 i32=0 u32=0
KERNEL tile_loads(MAP, u32* out, u32 bytes, int rank, int x, int y, int z, u32 offset) {
  Box& box = fresh_box();
  if (threadIdx.x == 0) {
    if (rank == 1) LOAD("1d", "%3", "");
    if (rank == 2) LOAD("2d", "%3, %4", "");
    if (rank == 3) LOAD("3d", "%3, %4, %5", "");
    if (rank == 4) LOAD("4d", "%3, %4, %5, %5", "");
    if (rank == 5) LOAD("5d", "%3, %4, %5, %4, %5", "");
  }
  show(box, bytes, out);
}

// launches: 1x32; name: row; arguments: tensormap=f16:16x9x4:16x20:im2col-1,-1 zeros=8K u32=640 i32=3 i32=-1|5 i32=1
// i32=2 u32=0 launches: 1x32; name: image; arguments:
// tensormap=f16:96x7x6x3:64x40:im2col-1,-2,-1,0:swizzle128:steps1x2x1x1 zeros=8K
//   u32=5120 i32=4 i32=1 i32=2 i32=0|1 u32=0
// launches: 1x32; name: volume; arguments: tensormap=f32:8x4x5x3x2:8x70:im2col0,-1,-1,-1,0,-1 zeros=8K u32=2240 i32=5
// i32=1
//   i32=0 i32=1 u32=0
KERNEL pixel_loads(MAP, u32* out, u32 bytes, int rank, int x, int y, int z, u32 offset) {
  Box& box = fresh_box();
  if (threadIdx.x == 0) {
    if (rank == 3) LOAD("3d.im2col", "0, %3, %4", ", {%6}");
    if (rank == 4) LOAD("4d.im2col", "64, %3, %4, 1", ", {%6, 2}");
    if (rank == 5) LOAD("5d.im2col", "0, %3, %4, 0, 0", ", {%6, 0, 1}");
  }
  show(box, bytes, out);
}

// launches: 1x32; name: f32; arguments: tensormap=f32:40x30:16x8:swizzle64 i32=0|1 i32=32 i32=25
// launches: 1x32; name: bf16; arguments: tensormap=bf16:40x30:16x8 i32=1|2|3 i32=8 i32=25
// launches: 1x32; name: f16; arguments: tensormap=f16:40x30:16x8 i32=1|3 i32=8 i32=2
// launches: 1x32; name: u32; arguments: tensormap=u32:40x30:16x8 i32=1|2|4|5|6|7|8 i32=8 i32=2
// launches: 1x32; name: i32; arguments: tensormap=i32:40x30:16x8 i32=3 i32=8 i32=2
// launches: 1x32; name: u64; arguments: tensormap=u64:40x30:16x8 i32=1|2 i32=8 i32=2
// launches: 1x32; name: pixels; arguments: tensormap=f16:16x9x4:16x20:im2col0,0 i32=9 i32=5 i32=1
KERNEL tensor_stores(MAP, int operation, int x, int y) {
  Box& box = fresh_box(0xbbffbbff);
  const u32 offset = 0, z = 0;
  if (threadIdx.x != 0) return;
#define REDUCE(name) STORE("cp.reduce.async.bulk.tensor.2d.global.shared::cta." name ".bulk_group", "%3, %4")
  if (operation == 0) STORE("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group", "%3, %4");
  if (operation == 1) REDUCE("add");
  if (operation == 2) REDUCE("min");
  if (operation == 3) REDUCE("max");
  if (operation == 4) REDUCE("inc");
  if (operation == 5) REDUCE("dec");
  if (operation == 6) REDUCE("and");
  if (operation == 7) REDUCE("or");
  if (operation == 8) REDUCE("xor");
  if (operation == 9) STORE("cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group", "0, %3, %4");
}

/// Each block of a cluster loads a quarter of the box for all but the second.
// launches: 4x32; cluster: 4; arguments: tensormap=f32:32x32:32x8:swizzle128 zeros=8192/block bits=4K
KERNEL multicasts(MAP, u32* out, const u32* in) {
  Box& box = fresh_box();
  const u32 offset = 1024 * blockIdx.x, x = 0, y = 8 * blockIdx.x, z = 0b1101;
  if (threadIdx.x == 0) {
    LOAD("2d.multicast::cluster", "%3, %4", ", %6");
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 48, [%2], 2;"
        :
        : "r"(shared_address(box.words) + offset), "l"(in + 4 * y), "r"(shared_address(&box.mbarrier))
        : "memory");
  }
  show(box, blockIdx.x == 1 ? 4 * 48 : 4096, out);
}

#define LINEAR(text)                                                                                     \
  asm volatile(text                                                                                      \
               :                                                                                         \
               : "r"(own), "l"(global), "r"(other), "r"(other + 4 * kBoxWords), "r"(own + 4 * kBoxWords) \
               : "memory")
#define TO_GLOBAL(operation, at) \
  LINEAR("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%1 + " #at "], [%0], 64;")

// launches: 2x32; cluster: 2; arguments: zeros=8192/block ptr=1024/block
KERNEL linear_copies(u32* out, char* scratch) {
  Box& box = fresh_box(0xbbffbbff);
  const u32 own = shared_address(box.words);
  const char* global = scratch + 1024 * blockIdx.x;
  u32 other;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(other) : "r"(own), "r"(blockIdx.x ^ 1));
  if (threadIdx.x == 0) {
    LINEAR("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0 + 1024], [%1 + 800], 160, [%4];");
    LINEAR("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%2 + 2048], [%0], 96, [%3];");
    LINEAR(
        "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.min.s32 [%2 + 4096], [%0], 32, "
        "[%3];");
    LINEAR("cp.async.bulk.global.shared::cta.bulk_group [%1], [%0 + 16], 48;");
    TO_GLOBAL("add.f32", 64);
    TO_GLOBAL("add.f64", 128);
    TO_GLOBAL("add.noftz.bf16", 192);
    TO_GLOBAL("max.f16", 256);
    TO_GLOBAL("min.s64", 320);
    TO_GLOBAL("inc.u32", 384);
    TO_GLOBAL("xor.b64", 448);
    LINEAR("cp.async.bulk.prefetch.L2.global [%1], 64; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  }
  show(box, 160 + 96 + 32, out);
}

/// Changes a copy of its map in shared memory, and publishes that.
// launches: 1x32; arguments: tensormap=f32:40x30:12x7 zeros=8K zeros=128 bits=4K
KERNEL changed_map(const __grid_constant__ CUtensorMap first, u32* out, CUtensorMap* published, const u32* in) {
  __shared__ __align__(128) CUtensorMap copy;
  reinterpret_cast<u32*>(&copy)[threadIdx.x] = reinterpret_cast<const u32*>(&first)[threadIdx.x];
  Box& box = fresh_box();
  if (threadIdx.x == 0) {
    asm volatile(
        "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;\n"
        "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, 9;\n"
        "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 0, 16;\n"
        "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, 256;\n"
        "tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [%0], 2;"
        :
        : "r"(shared_address(&copy)), "l"(in)
        : "memory");
  }
  __syncthreads();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%1], [%0], 128;\n"
      "fence.proxy.tensormap::generic.acquire.gpu [%1], 128;"
      :
      : "r"(shared_address(&copy)), "l"(published)
      : "memory");
  const CUtensorMap& map = *published;
  const u32 offset = 0, x = 4, y = 5, z = 0;
  if (threadIdx.x == 0) LOAD("2d", "%3, %4", "");
  show(box, 16 * 7 * 4, out);
}
