"""Tensors for those who have no PyTorch."""
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from triton._utils import canonicalize_dtype, get_primitive_bitwidth

from .._errors import InputError


@dataclass(frozen=True)
class ElementType:
    """Has what Triton asks of a torch.dtype."""

    name: str
    itemsize: int
    is_floating_point: bool

    def __str__(self) -> str:
        """As PyTorch writes it, since the keys of Triton's autotuner hold that text."""
        return f"torch.{self.name}"


def element_type(dtype: Any) -> ElementType:
    name = str(dtype).rpartition(".")[2]
    try:
        short = canonicalize_dtype(name)
    except KeyError:
        raise InputError(f"Triton has no type {name}; give one such as 'float32', 'bfloat16' or 'int32'") from None
    return ElementType(name, max(get_primitive_bitwidth(short) // 8, 1), short.startswith(("fp", "bf")))


@dataclass(frozen=True, eq=False)
class EmptyTensor:
    """A dense tensor that has a shape and a type but no memory, like a meta tensor of PyTorch."""

    shape: tuple[int, ...]
    dtype: ElementType
    address: int = 0
    transpose_of: "EmptyTensor | None" = field(default=None, repr=False)

    @property
    def T(self) -> "EmptyTensor":
        return self.transpose_of or EmptyTensor(self.shape[::-1], self.dtype, self.address, self)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def size(self, dimension: int | None = None) -> Any:
        return self.shape if dimension is None else self.shape[dimension]

    def stride(self, dimension: int | None = None) -> Any:
        if self.transpose_of:
            strides = self.transpose_of.stride()[::-1]
        else:
            strides = tuple(math.prod(self.shape[after:]) for after in range(1, len(self.shape) + 1))
        return strides if dimension is None else strides[dimension]

    def is_contiguous(self) -> bool:
        return self.transpose_of is None or self.ndim < 2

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


def is_placeholder(value: Any) -> bool:
    """As in Triton's warmup, a type of PyTorch's or a MockTensor stands for a tensor of unknown size."""
    return (type(value).__module__, type(value).__name__) in (("torch", "dtype"), ("triton.runtime.jit", "MockTensor"))


def has_values(value: Any) -> bool:
    """Whether a kernel could compute with an argument here."""
    if isinstance(value, tuple):
        return all(map(has_values, value))
    if hasattr(value, "untyped_storage"):
        return bool(value.untyped_storage().device.type == "cpu")
    if hasattr(value, "__array_interface__"):
        return True
    # A tensor descriptor and triton.reinterpret have a base.
    return has_values(value.base) if hasattr(value, "base") else not hasattr(value, "data_ptr")


def as_triton_sees(value: Any, in_place: bool) -> Any:
    """Triton takes no NumPy array, so one is specialised as its copy on the GPU would be, or else as it lies."""
    if type(value) is tuple:
        return tuple(as_triton_sees(item, in_place) for item in value)
    if type(value).__name__ == "FakeTensor":
        return EmptyTensor(tuple(value.shape), element_type(value.dtype), value.storage_offset() * value.element_size())
    if not hasattr(value, "__array_interface__") or not hasattr(value, "__len__"):
        return value
    return EmptyTensor(value.shape, element_type(value.dtype), value.__array_interface__["data"][0] if in_place else 0)
