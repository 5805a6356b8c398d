"""What Triton takes for its driver where there is no GPU, so that a wrapper's launches and do_bench work there too."""
import sys
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import triton

from .. import _native
from .._arguments import Memory
from ._launch import Call
from ._tensors import has_values

_BACKEND = "smsp"
_OPTIONS_OF_A_LAUNCH = ("num_warps", "num_ctas", "num_stages", "maxnreg", "enable_fp_fusion", "launch_cooperative_grid",
                        "debug")
# do_bench repeats until a fixed time has passed. On a GPU about this much of each repeat goes into emptying L2.
_MICROSECONDS_TO_EMPTY_L2 = 100

DID_NOT_RUN = "There is no GPU, and not every tensor has values, so {} did not run and its outputs were not written."


def has_gpu() -> bool:
    return any(backend.driver.is_active() for name, backend in triton.backends.backends.items() if name != _BACKEND)


def default_arch() -> str:
    if not has_gpu():
        return NoGpu.arch
    driver = triton.runtime.driver.active
    return str(driver.get_device_interface().get_device_name(driver.get_current_device()))


class _Benchmark:
    """It stands for the buffer with which do_bench empties L2, and so lives for as long as that call."""

    running: "weakref.WeakSet[_Benchmark]" = weakref.WeakSet()
    now = 0.0  # in microseconds

    def __init__(self) -> None:
        self.microseconds: dict[Hashable, float] = {}
        self.running.add(self)


@dataclass
class _Event:
    enable_timing: bool = False
    microseconds: float = 0

    def record(self) -> None:
        self.microseconds = _Benchmark.now

    def elapsed_time(self, end: "_Event") -> float:
        return (end.microseconds - self.microseconds) / 1000


def _identity(value: Any) -> Hashable:
    """A wrapper makes new tensors in each repeat, which are as good as the last."""
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    if hasattr(value, "shape") and hasattr(value, "data_ptr"):
        return tuple(value.shape), str(value.dtype), has_values(value) and value.data_ptr()
    return _identity(value.base) if hasattr(value, "base") else repr(value)


def run(kernel: Any, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any], arch: str) -> bool:
    """Times the launch within do_bench, and else computes it. False if it can do neither."""
    if benchmark := next(iter(_Benchmark.running), None):
        key = id(kernel), None if callable(grid) else tuple(grid), _identity((*args, *kwargs.items()))
        if key not in benchmark.microseconds:
            launch = Call(kernel, grid, args, kwargs, arch, Memory()).compile()
            benchmark.microseconds[key] = launch.simulate(cold=True, findings=False).microseconds
        _Benchmark.now += benchmark.microseconds[key]
        return True
    if not has_values((*args, *kwargs.values())):
        return False
    Call(kernel, grid, args, kwargs, arch, Memory(in_place=True)).compile().compute()
    return True


class _Launcher:
    """Triton makes one for each kernel that it has compiled."""

    def __init__(self, source: Any, metadata: Any) -> None:
        self._kernel = source.fn
        self._options = {name: getattr(metadata, name) for name in _OPTIONS_OF_A_LAUNCH}
        self._has_told = False

    def __call__(self, x: int, y: int, z: int, stream: Any, function: Any, packed_metadata: Any, launch_metadata: Any,
                 enter_hook: Any, exit_hook: Any, *args: Any) -> None:
        if not run(self._kernel, (x, y, z), args, self._options, NoGpu.arch) and not self._has_told:
            self._has_told = True
            print(DID_NOT_RUN.format(self._kernel.__name__), file=sys.stderr)


class NoGpu(triton.backends.driver.DriverBase):
    """It is also its own `utils` and its own device interface."""

    arch = "h100"
    launcher_cls = _Launcher
    Event = _Event

    @classmethod
    @contextmanager
    def modelling(cls, arch: str) -> Iterator[None]:
        before, cls.arch = cls.arch, arch
        try:
            yield
        finally:
            cls.arch = before

    @staticmethod
    def is_active() -> bool:
        return not has_gpu()

    @property
    def utils(self) -> "NoGpu":
        return self

    def get_device_interface(self) -> "NoGpu":
        return self

    def get_current_target(self) -> Any:
        return triton.backends.compiler.GPUTarget("cuda", _native.Gpu(self.arch).capability, 32)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch
        return torch.device("cpu")

    def get_device_properties(self, device: int) -> dict[str, int]:
        gpu = _native.Gpu(self.arch)
        return {"max_shared_mem": gpu.shared_bytes_per_block, "multiprocessor_count": gpu.sms, "warpSize": 32}

    def load_binary(self, name: str, cubin: bytes, shared_bytes: int, device: int) -> tuple[Any, ...]:
        """A module, a function, the registers and the spills, which are not known yet, and the most threads."""
        return name, name, None, None, _native.Gpu(self.arch).threads_per_block

    def map_python_to_cpp_type(self, ty: str) -> str:
        return str(triton.backends.nvidia.driver.ty_to_cpp(ty))

    def synchronize(self) -> None:
        """Every launch has ended when it returns."""

    def get_empty_cache_for_benchmark(self) -> _Benchmark:
        return _Benchmark()

    def clear_cache(self, cache: _Benchmark) -> None:
        _Benchmark.now += _MICROSECONDS_TO_EMPTY_L2

    def get_benchmarker(self) -> Callable[..., list[float]]:
        def time_once(call: Callable[[], Any], quantiles: list[float]) -> list[float]:
            benchmark, start = _Benchmark(), _Benchmark.now
            call()
            del benchmark
            return [(_Benchmark.now - start) / 1000] * len(quantiles)

        return time_once


class _NoCompiler:
    """NVIDIA's backend does the compiling, and Triton wants just one for each target."""

    @staticmethod
    def supports_target(target: Any) -> bool:
        return False


# Triton asks its backends only at the first launch, so importing this does not start CUDA.
triton.backends.backends[_BACKEND] = triton.backends.Backend(_NoCompiler, NoGpu)
