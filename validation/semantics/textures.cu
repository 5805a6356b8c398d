// Uses of a texture or a surface, inside and outside it. Each bit of `form` asks for one, and `scale` is its size.
#include "common.cuh"

#define USE(name) extern "C" __global__ void name(u32* out, u64 object, u32 form, uint3 scale)

/// From -1.5 to 2.5 times `extent`. Half lie inside, and a quarter lie on a sixteenth of it.
INLINE float real_at(u32 which, u32 extent) {
  const u32 r = mix(thread_id() * 16 + which + 1);
  const i32 steps = (r & 1) != 0 ? r >> 12 : static_cast<i32>(r >> 10) - (3 << 19);
  return __fmul_rn((r & 6) != 0 ? steps : steps & ~0xffff, extent) * 0x1p-20F;
}
INLINE i32 whole_at(u32 which, u32 extent) { return __umulhi(mix(thread_id() * 16 + which + 1), extent + 4) - 2; }

#define FORM(bit, name) if ((form >> bit & 1) != 0)
#define PTX(text)                                  \
  asm(text                                         \
      : "=r"(t.x), "=r"(t.y), "=r"(t.z), "=r"(t.w) \
      : "l"(object), "f"(x), "f"(y), "r"(column), "r"(row), "r"(layer))

USE(use_texture) {
  const float x = real_at(0, scale.x), y = real_at(1, scale.y), z = real_at(2, scale.z), level = real_at(3, 3);
  const i32 column = whole_at(0, scale.x), row = whole_at(1, scale.y), layer = whole_at(2, 3);
  // On the cube itself, so that the approximate division that puts a direction there is exact.
  const float side = (column & 1) != 0 ? 1 : -1, s = 2 * __saturatef(x) - 1, u = 2 * __saturatef(y) - 1;
  const float3 direction = layer < 0 ? float3{side, s, u} : layer < 2 ? float3{s, side, u} : float3{s, u, side};
  const u64 own = object + (mix(thread_id()) == form);  // the compiler cannot tell that the lanes agree
  uint4 t{};
  FORM(0, fetch) t = tex1Dfetch<uint4>(object, column);
  FORM(1, line) t = tex1D<uint4>(object, x);
  FORM(2, plane) t = tex2D<uint4>(object, x, y);
  FORM(3, volume) t = tex3D<uint4>(object, x, y, z);
  FORM(4, lines) t = tex1DLayered<uint4>(object, x, layer);
  FORM(5, planes) t = tex2DLayered<uint4>(object, x, y, layer);
  FORM(6, cube) t = texCubemap<uint4>(object, direction.x, direction.y, direction.z);
  FORM(7, cubes) t = texCubemapLayered<uint4>(object, direction.x, direction.y, direction.z, row);
  FORM(8, plane_at_level) t = tex2DLod<uint4>(object, x, y, level);
  FORM(9, volume_at_level) t = tex3DLod<uint4>(object, x, y, z, level);
  FORM(10, gather) t = tex2Dgather<uint4>(object, x, y, 1);
  FORM(11, gather_by_lane) t = tex2Dgather<uint4>(own, x, y, 0);
  FORM(12, planes_by_lane) t = tex2DLayered<uint4>(own, x, y, layer);
  FORM(13, indices) PTX("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%7, %8}];");
  FORM(14, offsets) PTX("tex.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%9, -3}; mov.b32 %2, 0;");
  FORM(15, size) PTX("txq.width.b32 %0, [%4]; txq.height.b32 %1, [%4]; txq.depth.b32 %2, [%4]; mov.b32 %3, 0;");
  Results put(out);
  for (const u32 channel : {t.x, t.y, t.z, t.w}) put.word(channel);
}

INLINE u32 digest(u32 word) { return word; }
INLINE u32 digest(uint2 two) { return two.x + 3 * two.y; }
INLINE u32 digest(uint4 four) { return four.x + 3 * four.y + 5 * four.z + 7 * four.w; }

/// Reads from the right half or beyond it, and writes one of the first texels of a row, or before them.
#define READ_AND_WRITE(Texel, kind, ...)                                                                            \
  {                                                                                                                 \
    [[maybe_unused]] i32 x = (scale.x / 2 + 2 + column) * sizeof(Texel), y = row, z = slice;                        \
    put.word(digest(surf##kind##read<Texel>(object, __VA_ARGS__, cudaBoundaryModeZero)));                           \
    put.word(digest(surf##kind##read<Texel>(object, __VA_ARGS__, cudaBoundaryModeClamp)));                          \
    x = (static_cast<i32>(id % 4) - 1) * sizeof(Texel), y = id / 4 % 8, z = id / 32;                                \
    surf##kind##write(Texel{static_cast<uint8_t>(sum_of(__VA_ARGS__))}, object, __VA_ARGS__, cudaBoundaryModeZero); \
  }

INLINE u32 sum_of(u32 x, u32 y = 0, u32 z = 0) { return x + 37 * y + 11 * z; }

#define REDUCE(text, x, value) asm volatile(text " [%0, {%1, %2}], %3;" : : "l"(object), "r"(x), "r"(row), "r"(value))

USE(use_surface) {
  const i32 column = whole_at(0, scale.x / 2), row = whole_at(1, scale.y), slice = whole_at(2, scale.z);
  const u32 id = thread_id();
  Results put(out);
  FORM(0, surface_line) { READ_AND_WRITE(uint8_t, 1D, x); }
  FORM(1, surface_plane) { READ_AND_WRITE(uint4, 2D, x, y); }
  FORM(2, surface_volume) { READ_AND_WRITE(uint16_t, 3D, x, y, z); }
  FORM(3, surface_lines) { READ_AND_WRITE(uint2, 1DLayered, x, z); }
  FORM(4, surface_planes) { READ_AND_WRITE(u32, 2DLayered, x, y, z); }
  FORM(5, surface_reductions) {
    const i32 x = id % 6 - 2;
    REDUCE("sured.b.add.2d.u32.zero", 4 * x, mix(id));
    REDUCE("sured.b.min.2d.s32.clamp", 4 * (x + scale.x), mix(id));
    REDUCE("sured.p.or.2d.b32.zero", x + 6, 1U << id % 32);
  }
}
