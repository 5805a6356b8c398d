"""Tensors for those who have no PyTorch."""
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import triton.language as tl
from triton._utils import canonicalize_dtype

from .._errors import InputError


@dataclass(frozen=True)
class ElementType:
    """Has what Triton asks of a torch.dtype."""

    name: str
    itemsize: int
    is_floating_point: bool

    def __str__(self) -> str:
        return self.name


def element_type(dtype: Any) -> ElementType:
    name = str(dtype).rpartition(".")[2]
    try:
        element = tl.str_to_ty(canonicalize_dtype(name), None)
    except KeyError:
        raise InputError(f"Triton has no type {name}; give one such as 'float32', 'bfloat16' or 'int32'") from None
    return ElementType(name, max(element.primitive_bitwidth // 8, 1), element.is_floating())


@dataclass(frozen=True, eq=False)
class EmptyTensor:
    """A dense tensor that has a shape and a type but no memory, like a meta tensor of PyTorch."""

    shape: tuple[int, ...]
    dtype: ElementType
    address: int = 0

    def stride(self, dimension: int | None = None) -> Any:
        strides = tuple(math.prod(self.shape[after:]) for after in range(1, len(self.shape) + 1))
        return strides if dimension is None else strides[dimension]

    def numel(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return self.dtype.itemsize

    def data_ptr(self) -> int:
        """By default aligned, as every allocation on a GPU is."""
        return self.address


def empty(shape: int | Sequence[int], dtype: Any = "float32") -> EmptyTensor:
    """Stands for a tensor of unknown content: empty((4096, 4096), "bfloat16")."""
    return EmptyTensor((shape,) if isinstance(shape, int) else tuple(shape), element_type(dtype))


def as_triton_sees(value: Any, in_place: bool) -> Any:
    """Triton takes no NumPy array, so one is specialised as its copy on the GPU would be, or else as it lies."""
    if type(value) is tuple:
        return tuple(as_triton_sees(item, in_place) for item in value)
    if not hasattr(value, "__array_interface__") or not hasattr(value, "__len__"):
        return value
    return EmptyTensor(value.shape, element_type(value.dtype), value.__array_interface__["data"][0] if in_place else 0)
