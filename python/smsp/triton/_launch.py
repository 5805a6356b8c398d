"""One call of a Triton kernel, compiled, and simulated or computed."""
import math
import operator
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import triton

from .. import _native
from .._arguments import Memory, Value
from .._compute import compute as compute_launch
from .._errors import InputError
from .._kernel import Kernel, load
from .._results import Result
from .._studies import simulate
from ._listing import listing_of
from ._parameters import flattened, with_hidden_parameters
from ._specialisation import jit_function_in, specialise
from ._version import UntestedTriton, relying_on

_KEYWORDS_OF_SIMULATE = ("arch", "settings", "cold", "every_block", "trips", "taken", "access", "explain", "listing",
                         "findings", "timeline", "max_instructions")


class DoesNotFit(InputError):
    """A block needs more shared memory or more threads than the GPU gives one."""

    __module__ = "smsp.triton"


@dataclass(frozen=True)
class Launch:
    """A call as the driver would get it. `compiled` is Triton's own CompiledKernel."""

    compiled: Any
    kernel: Kernel
    arch: str
    grid: tuple[int, ...]
    block: int
    cluster: int
    smem: int
    args: list[Value]

    def simulate(self, **keywords: Any) -> Result:
        """Takes the keywords of smsp.simulate, such as explain=True."""
        own = {name: getattr(self, name) for name in ("arch", "grid", "block", "cluster", "smem", "args")}
        return cast(Result, simulate(self.kernel, **{**own, **keywords}))


def has_gpu() -> bool:
    return any(backend.driver.is_active() for backend in triton.backends.backends.values())


def default_arch() -> str:
    if not has_gpu():
        return "h100"
    driver = triton.runtime.driver.active
    return str(driver.get_device_interface().get_device_name(driver.get_current_device()))


def split_keywords(kernel: Any, keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the call, and those for the simulation. The kernel's parameters have first claim to a name."""
    parameters = jit_function_in(kernel).arg_names
    ours = {name: keywords[name] for name in _KEYWORDS_OF_SIMULATE if name in keywords and name not in parameters}
    ours["arch"] = os.fspath(ours.get("arch") or default_arch())
    return {name: value for name, value in keywords.items() if name not in ours or name in parameters}, ours


class Call:
    """Takes at once all that it needs of its arguments, which a configuration's pre_hook may go on to change."""

    def __init__(self, kernel: Any, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any], arch: str,
                 memory: Memory) -> None:
        self._arch = arch
        self._gpu = _native.Gpu(arch)
        self._specialisation = specialise(kernel, args, kwargs, self._gpu.capability, memory.in_place)
        values = self._specialisation.values
        sizes = grid(values) if callable(grid) else grid
        self._grid = [operator.index(size) for size in (sizes if isinstance(sizes, (tuple, list)) else [sizes])]
        self._arguments = [each for name, kind in self._specialisation.types.items()
                           for each in flattened(kind, values[name], memory)]

    def compile(self) -> Launch:
        """This is the slow part, and any thread may do it."""
        compiled = self._specialisation.compile()
        with relying_on("what it tells of a compiled kernel"):
            metadata = compiled.metadata
            threads = 32 * metadata.num_warps
            self._check_fit("threads", threads, self._gpu.threads_per_block)
            self._check_fit("bytes of shared memory", metadata.shared, self._gpu.shared_bytes_per_block)
            # Each of Triton's programs is a cluster.
            grid = (self._grid[0] * metadata.num_ctas, *self._grid[1:])
            args = with_hidden_parameters(self._arguments, metadata, math.prod(grid))
            kernel = load(Path(listing_of(compiled)))
        if len(kernel.parameter_bytes) != len(args):
            raise UntestedTriton(f"a kernel's parameters ({len(kernel.parameter_bytes)} for an expected {len(args)})")
        return Launch(compiled, kernel, self._arch, grid, threads, metadata.num_ctas,
                      metadata.shared + (kernel.static_shared_bytes or 0), args)

    def _check_fit(self, what: str, needed: int, most: int) -> None:
        if needed > most:
            raise DoesNotFit(f"a block needs {needed:,} {what}, and {self._gpu.name} allows {most:,}")


def compile(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> Launch:
    """Compiles kernel[grid](*args, **kwargs) as `predict` does, for those who want the code or several simulations."""
    kwargs, ours = split_keywords(kernel, kwargs)
    for name in set(ours) - {"arch"}:
        raise TypeError(f"{name} is a keyword of Launch.simulate, and not of compile")
    return Call(kernel, grid, args, kwargs, ours["arch"], Memory()).compile()


def predict(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> Result:
    """Simulates kernel[grid](*args, **kwargs), compiled exactly as that launch would compile it.

    A tensor may be a meta, CUDA or CPU tensor, a NumPy array, or smsp.triton.empty(). The content of a CPU tensor or
    an array is known, and decides the branches and addresses that depend on it.

    It also takes these keywords of smsp.simulate, unless the kernel has a parameter of that name: arch, settings, cold,
    every_block, trips, taken, access, explain, listing, findings, timeline and max_instructions. `arch` defaults to the
    GPU in use, or else "h100". Raises DoesNotFit, InputError, or Triton's own errors.
    """
    kwargs, ours = split_keywords(kernel, kwargs)
    return Call(kernel, grid, args, kwargs, ours["arch"], Memory()).compile().simulate(**ours)


def compute(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> int:
    """Runs kernel[grid](*args, **kwargs) on the CPU, and leaves the results in its CPU tensors and NumPy arrays.

    It runs the SASS that the GPU would, and takes `arch` as `predict` does. Returns the number of warp instructions.
    Raises KernelFault where the launch would fail on a GPU too, DoesNotFit, InputError, or Triton's own errors.
    """
    kwargs, ours = split_keywords(kernel, kwargs)
    for name in set(ours) - {"arch"}:
        raise TypeError(f"{name} is a keyword of predict, and not of compute")
    memory = Memory(in_place=True)
    launch = Call(kernel, grid, args, kwargs, ours["arch"], memory).compile()
    if 0 in launch.grid:
        return 0
    return compute_launch(launch.kernel, grid=launch.grid, block=launch.block, cluster=launch.cluster, smem=launch.smem,
                          args=launch.args, arch=launch.arch)
