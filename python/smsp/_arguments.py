"""From Python's numbers, arrays and tensors to a kernel's arguments."""
import ctypes
import operator
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import InputError

Value = int | float | _native.Pointer | _native.ByValue | _native.TensorMap

_LARGE_BYTES = 16 << 20


def _count(what: str, number: int, bits: int = 63) -> int:
    if not 0 <= operator.index(number) < 1 << bits:
        raise InputError(f"{what} cannot be {number}")
    return operator.index(number)


def ptr(size: int | None = None) -> _native.Pointer:
    """A pointer to a buffer of `size` bytes whose content is unknown. With a size, all its uses are one buffer."""
    return _native.Pointer(None if size is None else _native.Buffer(_count("a buffer's size", size), None), 0)


def struct(content: Any, alignment: int | None = None) -> _native.ByValue:
    """A struct that is passed by value. `content` is its bytes, or only their number if they are unknown."""
    if isinstance(content, int):
        return _native.ByValue(_count("a struct's size", content, 31), None, alignment)
    image = memoryview(content).tobytes()
    return _native.ByValue(len(image), image, alignment)


@dataclass(frozen=True)
class TensorMap:
    """As `tensor_map` returns it. Its base becomes a pointer along with the other arguments of a call."""

    type: str
    dimensions: list[int]
    box: list[int]
    strides: list[int]
    swizzle: int
    base: Any


def tensor_map(type: str, dimensions: Sequence[int], box: Sequence[int], *, strides: Sequence[int] = (),
               swizzle: int = 0, base: Any = None) -> TensorMap:
    """A CUtensorMap, as in tensor_map("bf16", (4096, 8192), (64, 128), swizzle=128).

    As in cuTensorMapEncodeTiled, the innermost dimension comes first, and `strides` has the bytes of all the others.
    By default the tensor is dense. `base` is the array or the tensor, or a `ptr` with a size that others use too.
    """
    sizes = [[_count("a tensor map's size", size) for size in each] for each in (dimensions, box, strides)]
    return TensorMap(type, sizes[0], sizes[1], sizes[2], swizzle, ptr() if base is None else base)


def is_tensor(value: Any) -> bool:
    return hasattr(value, "data_ptr")


def _checked(view: memoryview) -> memoryview:
    """A kernel gets a pointer and no shape, so it sees the elements in the order in which they lie."""
    if not view.contiguous:
        raise InputError("the array has gaps or an unusual order; give numpy.ascontiguousarray(array)")
    types = re.sub(":[^:]*:", "", view.format)  # without the names of a struct's fields
    if any(mark in types for mark in ">!O"):
        raise InputError("the array does not hold little-endian numbers, as a GPU's memory does")
    return view


def _bytes_spanned(tensor: Any) -> int | None:
    if not all(hasattr(tensor, name) for name in ("shape", "stride", "element_size")):
        return None
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    return int(max(last + 1, 0) * tensor.element_size())


class Memory:
    """The buffers of one call. Views of one tensor share theirs, and each content is copied once, if at all."""

    def __init__(self, in_place: bool = False) -> None:
        self.in_place = in_place
        # An entry keeps its owner alive, so that no other object can take its identity.
        self._buffers: dict[Hashable, tuple[Any, _native.Buffer]] = {}

    def value_of(self, value: Any) -> Value:
        if isinstance(value, (_native.Pointer, _native.ByValue, _native.TensorMap)):
            return value
        if isinstance(value, TensorMap):
            base = value.base if isinstance(value.base, _native.Pointer) else self.pointer_to(value.base)
            return _native.TensorMap(value.type, value.dimensions, value.box, value.strides, value.swizzle, 0, base,
                                     False)
        if value is None:
            return _native.ByValue(8, bytes(8), None)
        if isinstance(value, int) and not -1 << 63 <= value < 1 << 64:
            raise InputError(f"{value} does not fit 64 bits")
        if isinstance(value, bool):
            return int(value)
        if is_tensor(value):
            return self.pointer_to(value)
        try:
            view = memoryview(value)
        except (TypeError, ValueError):
            if isinstance(value, (int, float)):
                return value
            raise InputError(f"a kernel cannot take a {type(value).__name__}; give a number, an array, a tensor, "
                             "smsp.ptr(), smsp.struct() or smsp.tensor_map()") from None
        # NumPy's and ctypes' numbers and structs have bytes as arrays do, but no length.
        return self.pointer_to(value) if hasattr(value, "__len__") else struct(view)

    def pointer_to(self, array: Any) -> _native.Pointer:
        if hasattr(array, "untyped_storage"):
            return _native.Pointer(self._buffer_of_storage(array), array.storage_offset() * array.element_size())
        if id(array) not in self._buffers:
            if not is_tensor(array):
                buffer = self._buffer_with(_checked(memoryview(array)))
            elif (size := _bytes_spanned(array)) is not None or self.in_place:
                buffer = self._buffer_without_content(size)
            else:
                return ptr()
            self._buffers[id(array)] = array, buffer
        return _native.Pointer(self._buffers[id(array)][1], 0)

    def _buffer_with(self, view: memoryview) -> _native.Buffer:
        # The library copies a large array only if the kernel's time can depend on it.
        if self.in_place or view.nbytes >= _LARGE_BYTES:
            return _native.buffer_in_place(view)
        return _native.Buffer(None, view.tobytes("A"))

    def _buffer_without_content(self, size: int | None) -> _native.Buffer:
        if self.in_place:
            raise InputError("only an array or a CPU tensor has values to compute with")
        return _native.Buffer(size, None)

    def _buffer_of_storage(self, tensor: Any) -> _native.Buffer:
        storage = tensor.untyped_storage()
        # A meta tensor has no address to know it by.
        key = ("storage", storage._cdata)
        if key not in self._buffers:
            if storage.device.type == "cpu":
                memory: Any = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
                memory.owner = storage  # for as long as a result refers to it
                buffer = self._buffer_with(memoryview(memory))
            else:
                buffer = self._buffer_without_content(storage.nbytes())
            self._buffers[key] = storage, buffer
        return self._buffers[key][1]

    def values_of(self, arguments: Sequence[Any]) -> list[Value]:
        values = []
        for number, argument in enumerate(arguments, 1):
            try:
                values.append(self.value_of(argument))
            except InputError as error:
                raise InputError(f"argument {number}: {error.message}") from None
        return values
