"""Predicts how long a kernel takes on an NVIDIA GPU, and why, from its SASS. It needs no GPU.

    kernel = smsp.load("gemm.cubin", kernel="gemm")
    result = smsp.simulate(kernel, grid=264, block=256, args=[smsp.ptr(1 << 20), indices, 4096])
    print(result.microseconds, result.verdict)
    smsp.compute(kernel, grid=264, block=256, args=[out, indices, 4096])  # leaves the results in the arrays

For Triton kernels, import smsp.triton.
"""
from ._arguments import ptr, struct, tensor_map
from ._compute import compute
from ._errors import InputError, KernelFault
from ._kernel import Kernel, load
from ._native import version as __version__
from ._results import CaptureComparison, CaptureResult, Comparison, GpuResult, KernelResult, Record, Result, Sweep
from ._studies import compare, simulate, sweep

__all__ = ["CaptureComparison", "CaptureResult", "Comparison", "GpuResult", "InputError", "Kernel", "KernelFault",
           "KernelResult", "Record", "Result", "Sweep", "__version__", "compare", "compute", "load", "ptr", "simulate",
           "struct", "sweep", "tensor_map"]
