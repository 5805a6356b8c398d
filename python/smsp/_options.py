"""From keywords to the library's options."""
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from . import _native
from ._arguments import Memory
from ._errors import InputError
from ._kernel import Kernel, Launchable, Source, loaded

_CYCLES_OF_TIMELINE = 40


def dimensions(size: int | Sequence[int]) -> list[int]:
    sizes = list(size) if isinstance(size, Iterable) else [size]
    if not sizes:
        raise ValueError("no dimensions")
    return sizes


def _by_address(values: Mapping[int | str, Any]) -> dict[int, Any]:
    """A guess gives its address as hexadecimal text, and may be corrected by that."""
    return {int(address, 16) if isinstance(address, str) else address: value for address, value in values.items()}


def _patterns(values: Mapping[int | str, str]) -> dict[int, _native.Access]:
    known = _native.Access.__members__
    for name in set(values.values()) - set(known):
        raise InputError(f"access: expected one of {', '.join(known)}, got {name!r}")
    return {address: known[name] for address, name in _by_address(values).items()}


def _window(cycles: bool | range) -> _native.Window | None:
    if isinstance(cycles, range):
        return _native.Window(cycles.start, cycles.stop - cycles.start)
    return _native.Window(None, _CYCLES_OF_TIMELINE) if cycles else None


def yaml_of(value: Any) -> str:
    return json.dumps(value) if isinstance(value, (bool, list, tuple)) else str(value)


def _neighbours(kernels: Any) -> list[_native.KernelRun]:
    runs = []
    for each in kernels if isinstance(kernels, list) else [kernels]:
        kernel, keywords = each if isinstance(each, tuple) else (each, {})
        runs.append(_native.KernelRun(loaded(kernel), kernel_options(keywords)))
    return runs


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "grid": dimensions,
    "block": dimensions,
    "cluster": dimensions,
    "loop": lambda where: hex(where) if isinstance(where, int) else where,
    "args": lambda arguments: Memory().values_of(arguments),
    "trips": _by_address,
    "taken": _by_address,
    "access": _patterns,
    "arch": os.fspath,
    "settings": lambda values: [(key, yaml_of(value)) for key, value in values.items()],
    "timeline": _window,
    "beside": _neighbours,
}


def _fill(targets: Sequence[object], keywords: Mapping[str, Any]) -> None:
    for name, value in keywords.items():
        target = next((each for each in targets if name in vars(type(each))), None)
        if target is None:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is None:
            continue
        try:
            setattr(target, name, _CONVERSIONS[name](value) if name in _CONVERSIONS else value)
        except InputError:
            raise
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{name} cannot be {value!r}") from error


def kernel_options(keywords: Mapping[str, Any]) -> _native.KernelOptions:
    options = _native.KernelOptions()
    _fill([options], keywords)
    return options


def query_of(kernel: Kernel | Launchable | Source, keywords: Mapping[str, Any]) -> _native.Query:
    if isinstance(kernel, Launchable):
        given = {name: value for name, value in keywords.items() if value is not None}
        return query_of(kernel.kernel, {**kernel.keywords(), **given})
    run, options = _native.KernelOptions(), _native.Options()
    _fill([run, options], keywords)
    return _native.Query(loaded(kernel, keywords.get("arch")), run, options)
