"""Triton kernels. Run as a script, it compiles them into the folder named and prints their shared memory as JSON."""
# mypy: allow-untyped-decorators
import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def multiply(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor,
             rows: tl.constexpr, columns: tl.constexpr, step: tl.constexpr) -> None:
    i = tl.program_id(0) * rows + tl.arange(0, rows)
    j = tl.program_id(1) * columns + tl.arange(0, columns)
    k = tl.arange(0, step)
    left = a + i[:, None] * depth + k[None, :]
    right = b + j[None, :] * depth + k[:, None]
    total = tl.zeros((rows, columns), tl.float32)
    for _ in range(0, depth, step):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += step
        right += step
    tl.store(c + i[:, None] * (tl.num_programs(1) * columns) + j[None, :], total.to(tl.float16))


# launches: 12,11x128 24,22x128; arguments: ptr=12M ptr=6M ptr=9M i32=2048 i64=0 i64=0
@triton.jit
def tri_matmul_128x64(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor) -> None:
    multiply(a, b, c, depth, 128, 64, 32)


# launches: 12,11x256; arguments: ptr=12M ptr=22M ptr=9M i32=4096 i64=0 i64=0; held out
@triton.jit
def tri_matmul_128x256(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor) -> None:
    multiply(a, b, c, depth, 128, 256, 64)


# launches: 12,11x128 12,44x128; arguments: ptr=6M ptr=22M ptr=9M i32=4096 i64=0 i64=0
@triton.jit
def tri_matmul_64x64(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor) -> None:
    multiply(a, b, c, depth, 64, 64, 64)


# launches: 12,11x128 12,22x128; arguments: ptr=12M ptr=22M ptr=9M i32=4096 i64=0 i64=0
@triton.jit
def tri_matmul_128x128(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor) -> None:
    multiply(a, b, c, depth, 128, 128, 32)


# launches: 12,11x256; arguments: ptr=24M ptr=6M ptr=9M i32=4096 i64=0 i64=0; held out
@triton.jit
def tri_matmul_256x64(a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor) -> None:
    multiply(a, b, c, depth, 256, 64, 64)


# launches: 132x128 1056x128; arguments: ptr=4096/block turns i64=0 i64=0
@triton.jit
def tri_softmax(rows: tl.tensor, turns: tl.tensor) -> None:
    row = rows + tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(row)
    for _ in range(turns):
        weights = tl.exp(x - tl.max(x, 0))
        x = weights / tl.sum(weights, 0)
    tl.store(row, x)


# launches: 132x256 528x256; arguments: ptr=4096/block ptr=4K turns i64=0 i64=0; held out
@triton.jit
def tri_layernorm(rows: tl.tensor, gains: tl.tensor, turns: tl.tensor) -> None:
    row = rows + tl.program_id(0) * 2048 + tl.arange(0, 2048)
    gain = tl.load(gains + tl.arange(0, 2048)).to(tl.float32)
    x = tl.load(row).to(tl.float32)
    for _ in range(turns):
        centred = x - tl.sum(x, 0) / 2048
        x = centred * tl.rsqrt(tl.sum(centred * centred, 0) / 2048 + 1e-5) * gain
    tl.store(row, x.to(tl.float16))


@triton.jit
def attend(queries: tl.tensor, keys: tl.tensor, values: tl.tensor, turns: tl.tensor,
           rows: tl.constexpr, depth: tl.constexpr) -> None:
    k = tl.arange(0, depth)
    own = queries + tl.program_id(0) * rows * depth + (tl.arange(0, rows)[:, None] * depth + k[None, :])
    tile = tl.arange(0, 64)[:, None] * depth + k[None, :]
    query = tl.load(own)
    top = tl.full((rows,), -1e30, tl.float32)
    norm = tl.zeros((rows,), tl.float32)
    total = tl.zeros((rows, depth), tl.float32)
    for turn in range(turns):
        at = (turn & 63) * 64 * depth + tile
        scores = tl.dot(query, tl.trans(tl.load(keys + at))) * 0.18
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights = tl.exp2(scores - new_top[:, None])
        fade = tl.exp2(top - new_top)
        norm = norm * fade + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), tl.load(values + at), total * fade[:, None])
        top = new_top
    tl.store(own, (total / norm[:, None]).to(tl.float16))


# launches: 132x128 264x128; arguments: ptr=8192/block ptr=512K ptr=512K turns i64=0 i64=0
@triton.jit
def tri_attention(queries: tl.tensor, keys: tl.tensor, values: tl.tensor, turns: tl.tensor) -> None:
    attend(queries, keys, values, turns, 64, 64)


# launches: 132x256 264x256; arguments: ptr=16384/block ptr=512K ptr=512K turns i64=0 i64=0
@triton.jit
def tri_attention_128x64(queries: tl.tensor, keys: tl.tensor, values: tl.tensor, turns: tl.tensor) -> None:
    attend(queries, keys, values, turns, 128, 64)


# launches: 132x256; arguments: ptr=32768/block ptr=1M ptr=1M turns i64=0 i64=0; held out
@triton.jit
def tri_attention_128x128(queries: tl.tensor, keys: tl.tensor, values: tl.tensor, turns: tl.tensor) -> None:
    attend(queries, keys, values, turns, 128, 128)


# Rows come from L2 on every turn.
# launches: 132x256 528x256; arguments: ptr=32768/block ptr=32768/block turns i64=0 i64=0
@triton.jit
def tri_row_softmax(rows: tl.tensor, out: tl.tensor, turns: tl.tensor) -> None:
    for turn in range(turns):
        at = (tl.program_id(0) * 4 + turn % 4) * 2048 + tl.arange(0, 2048)
        x = tl.load(rows + at)
        weights = tl.exp(x - tl.max(x, 0))
        tl.store(out + at, weights / tl.sum(weights, 0))


# launches: 132x128 1056x128; arguments: ptr=4096/block turns i64=0 i64=0
@triton.jit
def tri_cumsum(rows: tl.tensor, turns: tl.tensor) -> None:
    row = rows + tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(row)
    for _ in range(turns):
        x = tl.sigmoid(tl.cumsum(x, 0) * 0.001)
    tl.store(row, x)


# Each kernel's parameter types, warps and pipeline stages. Types that end in :16 are multiples of 16.
SIGNATURES = [
    (tri_matmul_128x64, "*fp16:16 *fp16:16 *fp16:16 i32:16", 4, 4),
    (tri_matmul_128x256, "*fp16:16 *fp16:16 *fp16:16 i32:16", 8, 3),
    (tri_matmul_64x64, "*fp16:16 *fp16:16 *fp16:16 i32:16", 4, 3),
    (tri_matmul_128x128, "*fp16:16 *fp16:16 *fp16:16 i32:16", 4, 4),
    (tri_matmul_256x64, "*fp16:16 *fp16:16 *fp16:16 i32:16", 8, 4),
    (tri_softmax, "*fp32:16 i32", 4, 1),
    (tri_layernorm, "*fp16:16 *fp16:16 i32", 8, 1),
    (tri_attention, "*fp16:16 *fp16:16 *fp16:16 i32", 4, 3),
    (tri_attention_128x64, "*fp16:16 *fp16:16 *fp16:16 i32", 8, 3),
    (tri_attention_128x128, "*fp16:16 *fp16:16 *fp16:16 i32", 8, 2),
    (tri_row_softmax, "*fp32:16 *fp32:16 i32", 8, 1),
    (tri_cumsum, "*fp32:16 i32", 4, 1),
]


def main() -> None:
    shared = {}
    for kernel, signature, warps, stages in SIGNATURES:
        types = signature.split()
        source = triton.compiler.ASTSource(
            kernel, {name: kind.removesuffix(":16") for name, kind in zip(kernel.arg_names, types)},
            attrs={(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind.endswith(":16")})
        compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32),
                                  options={"num_warps": warps, "num_stages": stages})
        (Path(sys.argv[1]) / f"{kernel.__name__}.cubin").write_bytes(compiled.asm["cubin"])
        shared[kernel.__name__] = compiled.metadata.shared
    print(json.dumps(shared))


if __name__ == "__main__":
    main()
