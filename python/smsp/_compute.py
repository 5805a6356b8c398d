"""Runs a kernel for its results."""
import os
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arguments import Memory
from ._kernel import Kernel, Path, Source, loaded
from ._options import kernel_options

Size = int | Sequence[int]


def compute(kernel: Kernel | Source, *, grid: Size, block: Size, args: Sequence[Any] = (), cluster: Size | None = None,
            smem: int | None = None, arch: Path | None = None) -> int:
    """Runs every thread of a launch on the CPU, and leaves the results in the arrays and tensors of `args`.

    grid, block, cluster:  a number, or up to three.
    args:                  numbers, arrays, CPU tensors, None, `struct` and `tensor_map`; `ptr(size)` is zeroed scratch.
    smem:                  a block's shared memory in bytes, static and dynamic.
    arch:                  the GPU whose limits hold, and whose code to take.

    What the kernel prints goes to sys.stdout. Returns the number of warp instructions that ran. Raises KernelFault
    where the launch would fail on a GPU too, and InputError for bad input. Ctrl-C stops it.
    """
    memory = Memory(in_place=True)
    values = memory.values_of(args)
    run = kernel_options({"grid": grid, "block": block, "cluster": cluster, "smem": smem, "args": values})
    return _native.compute(loaded(kernel, arch), run, None if arch is None else os.fspath(arch))
