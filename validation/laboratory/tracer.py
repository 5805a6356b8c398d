"""Reads kernels' durations from CUPTI, as Nsight Systems and PyTorch's profiler do."""
import ctypes
import struct
from ctypes import CFUNCTYPE, POINTER, byref, c_size_t, c_uint32, c_void_p
from typing import Any

CONCURRENT_KERNEL = 10
BUFFER_BYTES = 1 << 20
SPAN = struct.Struct("16x2Q")  # the start and the end, in every version of CUpti_ActivityKernel


class Tracer:
    def __init__(self) -> None:
        self.cupti = ctypes.CDLL("libcupti.so.13")
        self.buffers: dict[int, object] = {}
        self.spans: list[tuple[int, int]] = []
        self.callbacks = (CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))(self.lend),
                          CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_size_t, c_size_t)(self.take))
        self.call("cuptiActivityRegisterCallbacks", *self.callbacks)
        self.call("cuptiActivityEnable", CONCURRENT_KERNEL)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.cupti, name)(*arguments):
            raise RuntimeError(f"{name} failed with CUPTI error {status}")

    def lend(self, address: Any, size: Any, most_records: Any) -> None:
        buffer = ctypes.create_string_buffer(BUFFER_BYTES)
        address[0], size[0], most_records[0] = ctypes.addressof(buffer), BUFFER_BYTES, 0
        self.buffers[address[0]] = buffer

    def take(self, context: int, stream: int, address: int, size: int, filled: int) -> None:
        record = c_void_p()
        while not self.cupti.cuptiActivityGetNextRecord(c_void_p(address), c_size_t(filled), byref(record)):
            start, end = SPAN.unpack(ctypes.string_at(record, SPAN.size))
            self.spans.append((start, end))
        del self.buffers[address]

    def microseconds(self) -> list[float]:
        """The durations of the kernels that have ended since the last call, in their order."""
        self.call("cuptiActivityFlushAll", 0)
        spans, self.spans = sorted(self.spans), []
        return [(end - start) / 1000 for start, end in spans]
