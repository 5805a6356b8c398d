"""Lays out a Triton kernel's arguments as its launcher does."""
import struct as packing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .. import _native
from .._arguments import Memory, Value, ptr, struct
from .._errors import InputError
from ._tensors import is_placeholder

# By the numbers in Triton's metadata, which are those that the hardware stores.
_TENSOR_MAP_TYPES = {0: "u8", 1: "u16", 2: "u32", 3: "i32", 4: "u64", 5: "i64", 6: "f16", 7: "f32", 8: "f32", 9: "f64",
                     10: "bf16"}
_SWIZZLE_BYTES = [0, 32, 64, 128]
_L2_PROMOTION_BYTES = 128


@dataclass
class Descriptor:
    """A tensor descriptor as it was at the call. What it becomes depends on how the kernel is compiled."""

    base: _native.Pointer
    shape: list[int]
    strides: list[int]
    padding: str | None  # None before Triton 3.5

    def values(self, layout: dict[str, Any] | None) -> list[Value]:
        """`layout` is None for a GPU with no TMA."""
        sizes = [*self.shape, *self.strides]
        if layout is None:
            return [self.base, *sizes, *([int(self.padding == "nan")] if self.padding else []), *sizes]
        if layout.get("is_im2col"):
            raise InputError("of tensor descriptors only the tiled ones are modelled, and this is one for im2col")
        if layout["elem_type"] not in _TENSOR_MAP_TYPES:
            raise InputError("tensor descriptors of packed 4-bit numbers are not modelled")
        strides = [stride * layout["elem_size"] for stride in self.strides[-2::-1]]
        return [_native.TensorMap(_TENSOR_MAP_TYPES[layout["elem_type"]], self.shape[::-1], layout["block_size"][::-1],
                                  strides, _SWIZZLE_BYTES[layout["swizzle"]], _L2_PROMOTION_BYTES, self.base,
                                  self.padding == "nan"), *sizes]


def flattened(kind: Any, value: Any, memory: Memory) -> Iterator[Value | Descriptor]:
    """`kind` is the type that Triton gave the argument."""
    if isinstance(kind, tuple):
        for item_kind, item in zip(kind, value):
            yield from flattened(item_kind, item, memory)
    elif kind.startswith("tensordesc<"):
        yield Descriptor(memory.pointer_to(value.base), list(value.shape), list(value.strides),
                         getattr(value, "padding", None))
    elif kind.startswith("tensordesc"):
        raise InputError(f"of tensor descriptors only the tiled ones are modelled, and this is a {kind}")
    elif kind.startswith("*") and is_placeholder(value):
        yield ptr()
    elif kind.startswith("*"):
        # triton.reinterpret wraps a tensor to give it another type.
        yield memory.value_of(value.base if type(value).__name__ == "TensorWrapper" else value)
    elif kind == "fp16":
        yield struct(packing.pack("<e", value))
    elif kind == "bf16":
        yield struct(packing.pack("<f", value)[2:])
    elif kind != "constexpr":
        yield float(value) if kind.startswith("f") else int(value)


def with_hidden_parameters(arguments: list[tuple[str, Value | Descriptor]], metadata: Any,
                           blocks: int) -> list[tuple[str, Value]]:
    """Triton adds a pointer to scratch memory at the end, and since 3.5 one for its profiler."""
    layouts = iter(getattr(metadata, "tensordesc_meta", None) or [])
    values: list[tuple[str, Value]] = []
    for name, argument in arguments:
        parts = argument.values(next(layouts, None)) if isinstance(argument, Descriptor) else [argument]
        values += [(name, part) for part in parts]
    scratch = [getattr(metadata, size) for size in ("global_scratch_size", "profile_scratch_size")
               if hasattr(metadata, size)]
    return values + [("scratch memory", ptr(blocks * size) if size else 0) for size in scratch]
