"""Reads an input once, for any number of simulations."""
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from . import _native

Path = str | os.PathLike[str]
Source = Path | bytes | bytearray | memoryview


class Kernel:
    """A kernel, a trace or a capture, as `load` returns it. It needs its files no more, and threads may share it."""

    __module__ = "smsp"

    def __init__(self, loaded: _native.LoadedKernel) -> None:
        self._loaded = loaded

    @property
    def name(self) -> str:
        """Demangled; empty for a whole capture."""
        return self._loaded.name

    @property
    def target(self) -> str | None:
        """What it was compiled for, such as "sm_90", if the input says."""
        return self._loaded.target or None

    @property
    def parameter_bytes(self) -> list[int]:
        """The size of each parameter; empty if the input does not say."""
        return self._loaded.parameter_bytes

    @property
    def registers(self) -> int | None:
        """For each thread, if the input says."""
        return self._loaded.registers

    @property
    def static_shared_bytes(self) -> int | None:
        """For each block, if the input says."""
        return self._loaded.static_shared_bytes

    @property
    def launches(self) -> list[str]:
        """Of a capture: the kernel of each launch."""
        return self._loaded.launches

    def __repr__(self) -> str:
        return f"<smsp.Kernel {self.name or 'capture'} from {self._loaded.file}>"


class Launchable(ABC):
    """A kernel that brings the keywords of its launch."""

    kernel: Kernel

    @abstractmethod
    def keywords(self) -> dict[str, Any]:
        """For `simulate`."""


def _is_code(text: str) -> bool:
    return "\n" in text or (";" in text and not os.path.exists(text))


def load(source: Source, kernel: str | None = None, *, form: str | None = None, arch: Path | None = None,
         nvcc: Sequence[str] = ()) -> Kernel:
    """Reads whatever `smsp simulate` does: SASS, a trace, a capture, and with the CUDA Toolkit a binary or source.

    source: a path; or the text or the bytes that a file would hold. CUDA source as text needs form="cuda".
    kernel: which of several, by its name or a part of it. Of a capture, it picks that kernel's first launch.
    form:   the input's form, where its content does not show that.
    arch:   the GPU whose code to take or to compile, and on which to simulate by default.
    nvcc:   options for CUDA source, a word each: ["-Iinclude", "-DTILE=64"].
    """
    words = [nvcc] if isinstance(nvcc, str) else list(nvcc)
    options = _native.LoadOptions(kernel, form, None if arch is None else os.fspath(arch), words)
    if isinstance(source, (bytes, bytearray, memoryview)):
        return Kernel(_native.load_content(bytes(source), "<bytes>", options))
    if isinstance(source, str) and _is_code(source):
        return Kernel(_native.load_content(source, "<text>", options))
    return Kernel(_native.load(os.fsencode(source), options))


def loaded(kernel: Kernel | Source, arch: Path | None = None) -> _native.LoadedKernel:
    return (kernel if isinstance(kernel, Kernel) else load(kernel, arch=arch))._loaded
