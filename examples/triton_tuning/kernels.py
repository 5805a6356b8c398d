"""A matmul, a causal attention and an RMS normalisation, each with the configurations to choose among."""
import hashlib
import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Any, Callable

import triton
import triton.language as tl


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, M: tl.tensor, N: tl.tensor, K: tl.tensor,
           BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr) -> None:
    # Blocks go down bands of eight tiles, so that those which run together share their operands in L2.
    band, place = tl.program_id(0) // (8 * (N // BN)), tl.program_id(0) % (8 * (N // BN))
    rows = (band * 8 + place % 8) * BM + tl.arange(0, BM)
    columns = place // 8 * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    a_tile = a + rows[:, None] * K + depth[None, :]
    b_tile = b + depth[:, None] * N + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(a_tile), tl.load(b_tile), total)
        a_tile += BK
        b_tile += BK * N
    tl.store(c + rows[:, None] * N + columns[None, :], total.to(c.dtype.element_ty), rows[:, None] < M)


@triton.jit
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, length: tl.tensor, scale: tl.tensor,
              D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr) -> None:
    head = tl.program_id(1) * length * D
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    features = tl.arange(0, D)
    queries = tl.load(q + head + rows[:, None] * D + features[None, :])
    peak = tl.full((BM,), float("-inf"), tl.float32)
    weight = tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * BM, BN):
        columns = first + tl.arange(0, BN)
        tile = head + columns[:, None] * D + features[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + tile))) * scale
        scores = tl.where(columns[None, :] <= rows[:, None], scores, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares = tl.exp2(scores - new_peak[:, None])
        fade = tl.exp2(peak - new_peak)
        weight = weight * fade + tl.sum(shares, 1)
        total = tl.dot(shares.to(queries.dtype), tl.load(v + tile), total * fade[:, None])
        peak = new_peak
    tl.store(out + head + rows[:, None] * D + features[None, :], (total / weight[:, None]).to(queries.dtype))


@triton.jit
def rms_norm(x: tl.tensor, gain: tl.tensor, out: tl.tensor, width: tl.tensor, epsilon: tl.tensor,
             ROWS: tl.constexpr, BLOCK: tl.constexpr) -> None:
    starts = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None] * width
    squares = tl.zeros((ROWS, BLOCK), tl.float32)
    for first in range(0, width, BLOCK):
        values = tl.load(x + starts + first + tl.arange(0, BLOCK)[None, :]).to(tl.float32)
        squares += values * values
    factor = tl.rsqrt(tl.sum(squares, 1) / width + epsilon)[:, None]
    for first in range(0, width, BLOCK):
        columns = first + tl.arange(0, BLOCK)[None, :]
        values = tl.load(x + starts + columns).to(tl.float32) * factor * tl.load(gain + columns)
        tl.store(out + starts + columns, values.to(out.dtype.element_ty))


@dataclass
class Problem:
    kernel: Any
    grid: Callable[[dict[str, int]], tuple[int, ...]]
    shapes: list[tuple[int, ...]]  # of the bfloat16 tensors, which come first
    scalars: list[float]
    configs: list[Any]


PROBLEMS = {
    "matmul": Problem(
        matmul, lambda tile: (4096 // tile["BM"] * (4096 // tile["BN"]),), [(4096, 4096)] * 3, [4096, 4096, 4096],
        [triton.Config({"BM": m, "BN": n, "BK": k}, num_warps=warps, num_stages=stages)
         for m, n, warps in [(64, 64, 4), (64, 128, 4), (128, 128, 4), (128, 128, 8), (128, 256, 8), (256, 128, 8)]
         for k, stages in [(32, 4), (64, 3), (64, 4), (128, 3)]]),
    "attention": Problem(
        attention, lambda tile: (2048 // tile["BM"], 32), [(32, 2048, 64)] * 4, [2048, 0.18, 64],
        [triton.Config({"BM": m, "BN": n}, num_warps=warps, num_stages=stages)
         for (m, warps), n, stages in itertools.product([(64, 4), (128, 4), (128, 8)], [32, 64, 128], [1, 2, 3])
         if (m, warps, n) != (128, 4, 128) and (n, stages) != (32, 1)]),
    "rms_norm": Problem(
        rms_norm, lambda tile: (8192 // tile["ROWS"],), [(8192, 4096), (4096,), (8192, 4096)], [4096, 1e-6],
        [triton.Config({"ROWS": rows, "BLOCK": block}, num_warps=warps)
         for (rows, block), warps in itertools.product([(1, 256), (1, 1024), (1, 4096), (2, 2048), (4, 512)],
                                                       [2, 4, 8, 16])]),
}


def digest_of_sass(cubin: bytes) -> str:
    """Of the instructions' encodings alone, since a cubin also holds the path of this file."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(cubin)
        file.flush()
        listing = subprocess.run([triton.knobs.nvidia.nvdisasm.path, "-c", "-hex", file.name], check=True,
                                 capture_output=True).stdout
    return hashlib.sha256(b"".join(re.findall(rb"/\* 0x([0-9a-f]{16}) \*/", listing))).hexdigest()[:16]
