"""Runs, predicts and tunes Triton kernels with no GPU.

    smsp.triton.compute(matmul, grid, a, b, c, M, N, K, BM=128, num_warps=8)  # leaves the product in c
    smsp.triton.predict(matmul, grid, a, b, c, M, N, K, BM=128, num_warps=8).microseconds

    @smsp.triton.autotune(configs=[...], key=["M", "N", "K"], top_k=3)
"""
import importlib.util

if importlib.util.find_spec("triton") is None:
    raise ModuleNotFoundError("smsp.triton needs Triton: pip install triton", name="triton")

from ._version import UntestedTriton  # first, since it turns down a Triton that lacks what the others import
from ._autotuner import Autotuner, autotune
from ._calls import compile, compute, predict
from ._launch import DoesNotFit, Launch
from ._ranking import LeftOut, Prediction, Ranking, rank
from ._tensors import EmptyTensor, empty

__all__ = ["Autotuner", "DoesNotFit", "EmptyTensor", "Launch", "LeftOut", "Prediction", "Ranking", "UntestedTriton",
           "autotune", "compile", "compute", "empty", "predict", "rank"]
