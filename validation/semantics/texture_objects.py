"""The textures and surfaces that the kernels of textures.cu use."""
import ctypes
import itertools
import struct
from ctypes import c_size_t, c_uint64, c_void_p
from typing import NamedTuple

from laboratory.gpu import Gpu

# The driver's number for each format, and its letter in the module struct.
FORMATS = {"u8": (1, "B"), "u16": (2, "H"), "u32": (3, "I"), "s8": (8, "b"), "s16": (9, "h"), "s32": (10, "i"),
           "f16": (16, "e"), "f32": (32, "f")}
ARRAY_FLAGS = {"array": 0, "layers": 1, "cube": 4, "cubes": 5}
SURFACE_FLAG = 2
ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"]
BORDER = (0.25, -0.5, 0.75, 3.0)
BIASED_LEVELS = (0.75, 0.25, 2.5)  # the bias, the least level and the greatest
PITCH = 512
HOST, ARRAY = 1, 3


class Texture(NamedTuple):
    form: str  # a name in textures.cu
    memory: str  # linear, pitched, or a key of ARRAY_FLAGS
    format: str
    channels: int
    width: int
    height: int = 0
    depth: int = 0
    levels: int = 1
    address: str = "clamp"
    # l: linear filter, m: linear between levels, n: normalised coordinates, f: read as floats, b: with a level bias
    options: str = "-"

    def is_surface(self) -> bool:
        return self.form.startswith("surface")

    def extent(self, level: int) -> tuple[int, int, int]:
        depth = self.depth >> level if self.memory == "array" else self.depth
        return max(self.width >> level, 1), max(self.height >> level, 1), max(depth, 1)

    def texel_bytes(self) -> int:
        return self.channels * struct.calcsize(FORMATS[self.format][1])

    def scales(self) -> tuple[int, int, int]:
        return (1, 1, 1) if "n" in self.options else self.extent(0)


def all_textures() -> list[Texture]:
    found = []
    for channels, name in zip(itertools.cycle((1, 2, 4)), FORMATS):
        narrow = name[0] != "f" and not name.endswith("32")
        for options in ["-"] + ["f"] * narrow:
            found.append(Texture("fetch", "linear", name, channels, 100, options=options))
        for options in ["-"] + ["f", "lf"] * narrow + ["l"] * (name[0] == "f"):
            found.append(Texture("plane", "array", name, 4, 13, 7, address="border", options=options))
    for address, options in itertools.product(ADDRESS_MODES, ("-", "n", "l", "ln")):
        found += [texture._replace(address=address, options=options) for texture in (
            Texture("line", "array", "f32", 1, 5000), Texture("plane", "pitched", "f32", 2, 14, 6),
            Texture("volume", "array", "f32", 1, 6, 4, 10), Texture("planes", "layers", "f16", 1, 14, 6, 3))]
    for options in ("n", "nm", "nl", "nlm", "nlmb"):
        found += [texture._replace(options=options) for texture in (
            Texture("plane", "array", "f32", 1, 20, 12, 0, 4),
            Texture("plane_at_level", "array", "f32", 2, 20, 12, 0, 4, "wrap"),
            Texture("volume_at_level", "array", "f32", 1, 8, 8, 12, 3))]
    for address, options in (("clamp", "n"), ("wrap", "ln"), ("border", "-"), ("mirror", "ln")):
        found += [texture._replace(address=address, options=options) for texture in (
            Texture("cube", "cube", "f32", 1, 8, 8, 6), Texture("cubes", "cubes", "f32", 1, 8, 8, 12),
            Texture("lines", "layers", "f32", 1, 14, 0, 3), Texture("planes_by_lane", "layers", "f32", 1, 14, 6, 3),
            *(Texture(form, "array", "f32", 4, 14, 6) for form in ("gather", "gather_by_lane", "indices", "offsets")))]
    return found + [
        Texture("size", "array", "u8", 1, 6, 4, 10), Texture("size", "linear", "u8", 1, 100),
        Texture("volume", "array", "s8", 2, 6, 4, 10, options="lf"), Texture("fetch", "array", "f32", 1, 14),
        Texture("surface_line", "array", "u8", 1, 20), Texture("surface_plane", "array", "u32", 4, 20, 6),
        Texture("surface_volume", "array", "u16", 1, 20, 6, 3), Texture("surface_lines", "layers", "u32", 2, 20, 0, 3),
        Texture("surface_planes", "layers", "u32", 1, 20, 6, 3),
        Texture("surface_reductions", "array", "u32", 1, 20, 6)]


def mix(x: int) -> int:
    x = (x ^ x >> 16) * 0x7feb352d & 0xffffffff
    x = (x ^ x >> 15) * 0x846ca68b & 0xffffffff
    return x ^ x >> 16


def content(texture: Texture, level: int, size: int) -> bytes:
    """Random integers, or floats from -2 to 2."""
    letter = FORMATS[texture.format][1]
    each = struct.calcsize(letter)
    words = (mix(index + 1 + (level << 24)) for index in range(size // each))
    if letter in "ef":
        return b"".join(struct.pack(letter, word / 2 ** 30 - 2) for word in words)
    return b"".join(word.to_bytes(4, "little")[:each] for word in words)


def copy(gpu: Gpu, texture: Texture, level: int, array: c_void_p, to_array: bool) -> bytes:
    width, height, depth = texture.extent(level)
    row = width * texture.texel_bytes()
    host = ctypes.create_string_buffer(content(texture, level, row * height * depth), row * height * depth)
    sides = [struct.pack("4QI6Q", 0, 0, 0, 0, HOST, ctypes.addressof(host), 0, 0, 0, row, height),
             struct.pack("4QI6Q", 0, 0, 0, 0, ARRAY, 0, 0, array.value, 0, 0, 0)]
    gpu.call("cuMemcpy3D_v2", b"".join(sides if to_array else sides[::-1]) + struct.pack("3Q", row, height, depth))
    return host.raw


def make_resource(gpu: Gpu, texture: Texture) -> tuple[bytes, c_void_p]:
    """A CUDA_RESOURCE_DESC, and the memory in it."""
    element = (FORMATS[texture.format][0], texture.channels)
    if texture.memory in ("linear", "pitched"):
        size = texture.height * PITCH or texture.width * texture.texel_bytes()
        memory = gpu.create("cuMemAlloc_v2", c_size_t(size))
        gpu.call("cuMemcpyHtoD_v2", memory, content(texture, 0, size), c_size_t(size))
        kind, sizes = (3, (texture.width, texture.height, PITCH)) if texture.height else (2, (size, 0, 0))
        return struct.pack("IQII3Q96x", kind, memory.value, *element, *sizes), memory
    flags = ARRAY_FLAGS[texture.memory] | (SURFACE_FLAG if texture.is_surface() else 0)
    shape = struct.pack("3Q4I", texture.width, texture.height, texture.depth, *element, flags, 0)
    if texture.levels == 1:
        memory = gpu.create("cuArray3DCreate_v2", shape)
        copy(gpu, texture, 0, memory, to_array=True)
    else:
        memory = gpu.create("cuMipmappedArrayCreate", shape, texture.levels)
        for level in range(texture.levels):
            copy(gpu, texture, level, gpu.create("cuMipmappedArrayGetLevel", memory, level), to_array=True)
    return struct.pack("IQ128x", texture.levels > 1, memory.value), memory


def make_object(gpu: Gpu, texture: Texture, resource: bytes) -> c_uint64:
    if texture.is_surface():
        return c_uint64(gpu.create("cuSurfObjectCreate", resource).value or 0)
    has = texture.options.__contains__
    flags = (not has("f")) | has("n") << 1
    sampler = struct.pack("7I7f48x", *[ADDRESS_MODES.index(texture.address)] * 3, has("l"), flags, 0, has("m"),
                          *(BIASED_LEVELS if has("b") else (0, 0, texture.levels - 1)), *BORDER)
    return c_uint64(gpu.create("cuTexObjectCreate", resource, sampler, None).value or 0)
