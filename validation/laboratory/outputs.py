"""Runs a launch on seeded inputs, and sums up what it wrote. validation/outputs/replay.cpp has the same arithmetic."""
import ctypes
from ctypes import c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from math import prod
from typing import Any

import numpy as np

from .catalogue import BUFFERS, Launch
from .gpu import MAX_DYNAMIC_SHARED, SM_COUNT, Buffer, Gpu

PERIOD = 300_007  # words; a prime, so that no two rows of a matrix are alike
SUMS = 16
# A CUtensorMapDataType, its size, and the kind of buffer that it is filled like.
ELEMENTS = {"u8": (0, 1, "bits"), "u16": (1, 2, "bits"), "u32": (2, 4, "bits"), "i32": (3, 4, "bits"),
            "u64": (4, 8, "bits"), "f16": (6, 2, "ptr"), "f32": (7, 4, "normal"), "f64": (8, 8, "ptr"),
            "bf16": (9, 2, "bf16"), "tf32": (11, 4, "bits")}
SWIZZLES = ["swizzle32", "swizzle64", "swizzle128"]
INTERLEAVES = ["interleave16", "interleave32"]
# A block finds in shared memory what the last one left, and in smsp zeros. Some kernels multiply what they find.
SHARED_BYTES = 227 << 10
CLEAR_SHARED = b""".version 8.0
.target sm_90
.address_size 64
.extern .shared .align 4 .b8 words[];
.entry clear() {
  .reg .u32 at, end; .reg .pred more;
  mov.u32 at, words; mov.u32 end, %dynamic_smem_size; add.u32 end, end, at;
again:
  st.volatile.shared.u32 [at], 0; add.u32 at, at, 4; setp.lt.u32 more, at, end; @more bra again;
}"""


def mix(x: Any) -> Any:
    x = (x ^ x >> 16) * np.uint32(0x7feb352d)
    x = (x ^ x >> 15) * np.uint32(0x846ca68b)
    return x ^ x >> 16


def bell_shaped(bits: Any) -> Any:
    """The bits of floats from -2 to 2."""
    return (((bits & 0xffff) + (bits >> 16)).astype(np.float32) / 32768 - 2).view(np.uint32)


def seeded(kind: str, index: int, size: int) -> Any:
    """The words of the launch's n-th buffer."""
    bits = mix(np.arange(PERIOD, dtype=np.uint32) + np.uint32(1 + index * PERIOD))
    # A `ptr` buffer holds ordinary numbers in every floating-point format.
    words = {"zeros": bits & 0, "bits": bits, "ptr": bits & 0x007e86fe | 0x3f003800, "normal": bell_shaped(bits),
             "bf16": bell_shaped(bits) >> 16 | bell_shaped(mix(bits)) & 0xffff0000}[kind]
    return np.resize(words, size // 4)


def checksum(words: Any) -> int:
    weights = np.arange(1, 2 * len(words), 2, dtype=np.uint64) * np.uint64(0x9e3779b97f4a7c15)
    return int((words.astype(np.uint64) * weights).sum())


def signed_sums(words: Any, before: Any, element: str) -> list[float]:
    """The norm of the numbers that have changed, and then sums of them with seeded signs, each number being in one."""
    changed = np.flatnonzero(words != before).astype(np.uint32)
    parts = {"f32": [words[changed].view(np.float32)],
             "f16": [(words[changed] >> shift).astype(np.uint16).view(np.float16) for shift in (0, 16)],
             "bf16": [(words[changed] >> shift << 16).view(np.float32) for shift in (0, 16)]}[element]
    sums, squares = np.zeros(SUMS), 0.0
    for half, part in enumerate(parts):
        numbers = np.nan_to_num(part, nan=3, posinf=5, neginf=-5).astype(np.float64)
        seed = mix(2 * changed + np.uint32(half))
        sums += np.bincount(seed % SUMS, np.where(seed >> 31, -numbers, numbers), SUMS)
        squares += float((numbers * numbers).sum())
    return [float(f"{x:.9g}") for x in (squares ** 0.5, *sums)]


class SeededGpu(Gpu):
    """Remembers each argument as the replay needs it."""

    def __init__(self) -> None:
        super().__init__()
        self.arguments: list[dict[str, Any]] = []
        self.clear = self.create("cuModuleGetFunction", self.create("cuModuleLoadData", CLEAR_SHARED), b"clear")
        self.call("cuFuncSetAttribute", self.clear, MAX_DYNAMIC_SHARED, SHARED_BYTES)

    def clear_shared_memory(self) -> None:
        self.call("cuLaunchKernel", self.clear, self.attribute(SM_COUNT), 1, 1, 1, 1, 1, SHARED_BYTES, None, None, None)
        self.call("cuCtxSynchronize")

    def buffer(self, kind: str, size: int, owned: list[Buffer]) -> int:
        start = self.create("cuMemAlloc_v2", c_size_t(size)).value or 0
        self.call("cuMemcpyHtoD_v2", c_uint64(start), seeded(kind, len(owned), size).tobytes(), c_size_t(size))
        owned.append(Buffer(start, size))
        self.arguments[-1].update(buffer=kind, address=start, bytes=size)
        return start

    def described_tensor(self, description: str, owned: list[Buffer]) -> bytes:
        """TYPE:DIMENSIONS:BOX, then any of a swizzle, an interleave, nan, steps1x2 and im2colLOWER,...,UPPER,..."""
        name, *shapes = description.split(":")
        element, size, kind = ELEMENTS[name]
        dims, box = ([int(side) for side in shape.split("x")] for shape in shapes[:2])
        rank = len(dims)
        swizzle, interleave = (sum(code for code, option in enumerate(options, 1) if option in shapes)
                               for options in (SWIZZLES, INTERLEAVES))
        given = {key: option.removeprefix(key) for option in shapes for key in ("steps", "im2col") if key in option}
        strides = [(8 << interleave if interleave else size) * prod(dims[:axis]) for axis in range(1, rank + 1)]
        room = ctypes.create_string_buffer(256)
        aligned = ctypes.addressof(room) + 127 & ~127
        head = (c_void_p(aligned), element, rank, c_uint64(self.buffer(kind, strides[-1], owned)),
                (c_uint64 * rank)(*dims), (c_uint64 * rank)(*strides))
        steps = map(int, given["steps"].split("x")) if "steps" in given else [1] * rank
        tail = ((c_uint32 * rank)(*steps), interleave, swizzle, 0, int("nan" in shapes))
        if "im2col" in given:
            corners = [int(corner) for corner in given["im2col"].split(",")]
            self.call("cuTensorMapEncodeIm2col", *head, (c_int * 3)(*corners[:rank - 2]),
                      (c_int * 3)(*corners[rank - 2:]), *box, *tail)
        else:
            self.call("cuTensorMapEncodeTiled", *head, (c_uint32 * rank)(*box), *tail)
        return ctypes.string_at(aligned, 128)

    def parameter(self, argument: str, owned: list[Buffer]) -> bytes:
        kind, _, value = argument.partition("=")
        self.arguments.append({})
        data = self.described_tensor(value, owned) if kind == "tensormap" else super().parameter(argument, owned)
        if kind not in BUFFERS:
            self.arguments[-1]["hex"] = data.hex()
        return data


seeded_gpu = cache(SeededGpu)


def outputs(_: Gpu, item: tuple[Launch, str | None]) -> list[dict[str, Any]]:
    """The launch's arguments. A buffer that it changed has a checksum, and sums if the type of its numbers is given."""
    launch, element = item
    gpu = seeded_gpu()
    gpu.arguments = []
    with gpu.load(launch) as kernel:
        gpu.clear_shared_memory()
        gpu.run(kernel)
        buffers = [argument for argument in gpu.arguments if "buffer" in argument]
        for index, (argument, buffer) in enumerate(zip(buffers, kernel.buffers, strict=True)):
            before = seeded(argument["buffer"], index, buffer.size)
            words = np.frombuffer(gpu.content(buffer), np.uint32)
            if np.array_equal(words, before):
                continue
            argument["checksum"] = f"{checksum(words):016x}"
            if element:
                argument.update(numbers=element, sums=signed_sums(words, before, element))
    return gpu.arguments
