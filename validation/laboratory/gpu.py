"""Launches kernels through the CUDA driver."""
import ctypes
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from math import prod
from random import Random

from .catalogue import Launch

SCALARS = {"i32": "i", "u32": "I", "i64": "q", "f32": "f", "f64": "d"}
PATTERN_BYTES = 8 << 20
MAX_DYNAMIC_SHARED, SM_COUNT, CLOCK_KHZ = 8, 16, 13  # the driver's attribute numbers
COOPERATIVE, CLUSTER_DIMENSION = 2, 4  # those of a launch
FLOAT16, FLOAT32, BFLOAT16, SWIZZLE_128, L2_PROMOTION_128 = 6, 7, 9, 3, 2
ELEMENT_BYTES = {FLOAT16: 2, FLOAT32: 4, BFLOAT16: 2}
NORMAL_KINDS = ("normal", "bf16")
DISTINCT_NORMALS = 300_007  # a prime, so that no two rows of a matrix are alike


class Configuration(ctypes.Structure):
    """CUlaunchConfig."""
    _fields_ = [("shape", c_uint32 * 6), ("dynamic_shared", c_uint32), ("stream", c_void_p),
                ("attributes", ctypes.c_char_p), ("attribute_count", c_uint32)]


@dataclass
class Buffer:
    address: int
    size: int


@dataclass
class Loaded:
    launch: Launch
    function: c_void_p
    parameters: list[ctypes.Array[ctypes.c_char]]
    buffers: list[Buffer]


@cache
def pattern(kind: str, seed: int) -> bytes:
    if kind == "zeros":
        return bytes(PATTERN_BYTES)
    if kind in NORMAL_KINDS:
        random = Random(seed)
        floats = [struct.pack("f", random.gauss(0, 1)) for _ in range(DISTINCT_NORMALS)]
        period = b"".join(number[2:] if kind == "bf16" else number for number in floats)
        return (period * (PATTERN_BYTES // len(period) + 1))[:PATTERN_BYTES]
    data = bytearray(Random(seed).randbytes(PATTERN_BYTES))
    if kind != "bits":
        data[3::4] = b"\x3f" * (PATTERN_BYTES // 4)
        data[2::4] = data[2::4].translate(bytes(range(128)) * 2)
    return bytes(data)


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.create("cuDevicePrimaryCtxRetain", 0))
        self.streams = [self.create("cuStreamCreate", 1) for _ in range(2)]
        self.events = [(self.create("cuEventCreate", 0), self.create("cuEventCreate", 0)) for _ in self.streams]
        self.modules: dict[str, c_void_p] = {}

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with CUDA error {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        return handle

    def attribute(self, which: int) -> int:
        return self.create("cuDeviceGetAttribute", which, 0).value or 0

    def buffer(self, kind: str, size: int, owned: list[Buffer]) -> int:
        start = self.create("cuMemAlloc_v2", c_size_t(size)).value or 0
        # Attention whose queries equal its keys would have weights of 0, which draw less power.
        data = pattern(kind, len(owned) if kind in NORMAL_KINDS else 0)
        owned.append(Buffer(start, size))
        self.call("cuMemcpyHtoD_v2", c_uint64(start), data, c_size_t(min(size, PATTERN_BYTES)))
        for offset in range(PATTERN_BYTES, size, PATTERN_BYTES):
            length = c_size_t(min(size - offset, PATTERN_BYTES))
            self.call("cuMemcpyDtoD_v2", c_uint64(start + offset), c_uint64(start), length)
        return start

    def tensor_map(self, element: int, address: int, dims: list[int], box: list[int], swizzle: int) -> bytes:
        room = ctypes.create_string_buffer(256)
        aligned, rank = ctypes.addressof(room) + 127 & ~127, len(dims)
        strides = [ELEMENT_BYTES[element] * prod(dims[:i]) for i in range(1, rank)]
        self.call("cuTensorMapEncodeTiled", c_void_p(aligned), element, rank, c_uint64(address),
                  (c_uint64 * rank)(*dims), (c_uint64 * rank)(*strides), (c_uint32 * rank)(*box),
                  (c_uint32 * rank)(*[1] * rank), 0, swizzle, L2_PROMOTION_128, 0)
        return ctypes.string_at(aligned, 128)

    def parameter(self, argument: str, owned: list[Buffer]) -> bytes:
        kind, _, value = argument.partition("=")
        if kind in SCALARS:
            return struct.pack(SCALARS[kind], float(value) if kind[0] == "f" else int(value))
        if kind == "map":
            rows, columns = map(int, value.split(","))
            matrix = self.buffer("ptr", 2 * rows * columns, owned)
            return self.tensor_map(FLOAT16, matrix, [columns, rows], [64, 128], SWIZZLE_128)
        if kind == "tensormap":
            name, *shapes = value.split(":")
            element, content = {"bf16": (BFLOAT16, "bf16"), "f32": (FLOAT32, "normal")}[name]
            dims, box = ([int(size) for size in shape.split("x")] for shape in shapes[:2])
            tensor = self.buffer(content, ELEMENT_BYTES[element] * prod(dims), owned)
            return self.tensor_map(element, tensor, dims, box, SWIZZLE_128 if "swizzle128" in shapes else 0)
        return struct.pack("Q", self.buffer(kind, int(value), owned))

    def copy(self, buffer: Buffer, source: int) -> None:
        self.call("cuMemcpyDtoD_v2", c_uint64(buffer.address), c_uint64(source), c_size_t(buffer.size))
        self.call("cuCtxSynchronize")

    def content(self, buffer: Buffer) -> bytearray:
        data = bytearray(buffer.size)
        self.call("cuMemcpyDtoH_v2", (ctypes.c_char * buffer.size).from_buffer(data), c_uint64(buffer.address),
                  c_size_t(buffer.size))
        return data

    @contextmanager
    def load(self, launch: Launch) -> Iterator[Loaded]:
        if launch.cubin not in self.modules:
            self.modules[launch.cubin] = self.create("cuModuleLoad", launch.cubin.encode())
        function = self.create("cuModuleGetFunction", self.modules[launch.cubin], launch.kernel.encode())
        if launch.dynamic_shared:
            self.call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED, launch.dynamic_shared)
        owned: list[Buffer] = []
        parameters = [ctypes.create_string_buffer(self.parameter(argument, owned)) for argument in launch.arguments]
        self.call("cuCtxSynchronize")
        yield Loaded(launch, function, parameters, owned)
        for buffer in owned:
            self.call("cuMemFree_v2", c_uint64(buffer.address))

    def queue(self, kernel: Loaded, stream: c_void_p) -> None:
        launch = kernel.launch
        attributes = [struct.pack("I4x3I52x", CLUSTER_DIMENSION, *launch.cluster)] if launch.cluster else []
        attributes += [struct.pack("I4xI60x", COOPERATIVE, 1)] * launch.cooperative
        configuration = Configuration((*launch.grid, *launch.block), launch.dynamic_shared, stream,
                                      b"".join(attributes), len(attributes))
        pointers = (c_void_p * len(kernel.parameters))(*map(ctypes.addressof, kernel.parameters))
        self.call("cuLaunchKernelEx", byref(configuration), kernel.function, pointers, None)

    def run(self, *kernels: Loaded) -> list[float]:
        """Starts the kernels back to back, each on a stream of its own, and gives their milliseconds."""
        for kernel, stream, (start, end) in zip(kernels, self.streams, self.events):
            self.call("cuEventRecord", start, stream)
            self.queue(kernel, stream)
            self.call("cuEventRecord", end, stream)
        self.call("cuCtxSynchronize")
        return [self.elapsed(*events) for events in self.events[:len(kernels)]]

    def elapsed(self, start: c_void_p, end: c_void_p) -> float:
        milliseconds = ctypes.c_float()
        self.call("cuEventElapsedTime", byref(milliseconds), start, end)
        return milliseconds.value
