"""A matrix product and an attention in Triton. Sizes must be multiples of the tiles."""
from typing import Any, Callable

import torch
import triton
import triton.language as tl

jit: Callable[[Callable[..., None]], Any] = triton.jit


@jit
def matmul_kernel(left: tl.tensor, right: tl.tensor, out: tl.tensor, columns: int, depth: int,
                  ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr) -> None:
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, depth, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        total = tl.dot(tl.load(left + row * depth + inner[None, :]), tl.load(right + inner[:, None] * columns + column),
                       total)
    tl.store(out + row * columns + column, total.to(out.dtype.element_ty))


def matmul(left: Any, right: Any, tile: tuple[int, int, int], warps: int) -> Any:
    (rows, depth), columns = left.shape, right.shape[1]
    out = left.new_empty(rows, columns)
    matmul_kernel[rows // tile[0], columns // tile[1]](left, right, out, columns, depth, *tile, num_warps=warps)
    return out


@jit
def attention_kernel(queries: tl.tensor, keys: tl.tensor, values: tl.tensor, out: tl.tensor, length: int, scale: float,
                     WIDTH: tl.constexpr, ROWS: tl.constexpr, CAUSAL: tl.constexpr) -> None:
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    across = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    query = tl.load(queries + row * WIDTH + across)
    largest = tl.full((ROWS,), -1e30, tl.float32)
    weight = tl.zeros((ROWS,), tl.float32)
    total = tl.zeros((ROWS, WIDTH), tl.float32)
    end = length
    if CAUSAL:
        end = (tl.program_id(0) + 1) * ROWS
    for start in range(0, end, 64):
        other = start + tl.arange(0, 64)
        scores = tl.dot(query, tl.trans(tl.load(keys + other[:, None] * WIDTH + across))) * scale
        if CAUSAL:
            scores = tl.where(other[None, :] <= row, scores, -1e30)
        raised = tl.maximum(largest, tl.max(scores, 1))
        shares, fade = tl.exp2(scores - raised[:, None]), tl.exp2(largest - raised)
        weight = weight * fade + tl.sum(shares, 1)
        total = tl.dot(shares.to(query.dtype), tl.load(values + other[:, None] * WIDTH + across), total * fade[:, None])
        largest = raised
    tl.store(out + row * WIDTH + across, (total / weight[:, None]).to(query.dtype))


def attention(queries: Any, keys: Any, values: Any, causal: bool, rows: int) -> Any:
    heads, length, width = queries.shape
    out = torch.empty_like(queries)
    attention_kernel[length // rows, heads](queries, keys, values, out, length, 1.4427 / width ** 0.5, width, rows,
                                            causal, num_warps=rows // 16)
    return out
