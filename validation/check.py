#!/usr/bin/env python3
"""Checks on an H100 that the kernels which stand for real programs compute the right results. Needs PyTorch.

A kernel that is wrong may also wait for the wrong things, and then its time says nothing about a real one.
"""
import re
import sys
import tempfile
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

import torch

from laboratory import toolkit
from laboratory.catalogue import Launch
from laboratory.gpu import SCALARS, Gpu

Tensor = Any
# A reference gets the launch, and then its arguments as they were before it: flat tensors and numbers. It gives the
# output's place among the buffers, and the values that the output starts with afterwards.
Result = tuple[int, Tensor]
REFERENCES: dict[str, Callable[..., Result]] = {}
TOLERANCE = {torch.float32: 1e-4, torch.bfloat16: 1e-2, torch.int32: 0}  # of the largest value


def reference(kernels: str) -> Callable[[Callable[..., Result]], None]:
    return lambda function: REFERENCES.update({kernels: function})


def by_cluster(launch: Launch, values: Tensor) -> Tensor:
    size = prod(launch.cluster or launch.grid)
    return values.view(prod(launch.grid) // size, size, -1)


def stepped(values: Tensor, steps: Tensor) -> Tensor:
    """After so many steps of 0.9999 x + 0.001, with the constants as floats hold them."""
    factor, addend = torch.tensor([0.9999, 0.001]).tolist()
    limit = addend / (1 - factor)
    return (limit + (values.double() - limit) * factor ** torch.as_tensor(steps, device="cuda").double()).float()


def settled(values: Tensor, turns: Tensor) -> Tensor:
    return 4 * stepped(values + 1.5, 16 * turns)


def block_of_thread(launch: Launch) -> Tensor:
    return torch.arange(prod(launch.grid), device="cuda").repeat_interleave(prod(launch.block))


@reference("hgemm_.*")
def hgemm(launch: Launch, a: Tensor, b: Tensor, c: Tensor, *sizes: int) -> Result:
    return 2, a.view(-1, sizes[-1]) @ b.view(-1, sizes[-1]).T


@reference(r"sgemm_\d.*")
def sgemm(launch: Launch, a: Tensor, b: Tensor, c: Tensor, n: int, k: int) -> Result:
    return 2, a.view(-1, k) @ b.view(k, n)


@reference("attention_(in_turn|overlapped|causal)")
def attention(launch: Launch, *tensors: Tensor) -> Result:
    q, k, v = (each[:prod(launch.grid) * 128 * 128].view(1, launch.grid[1], -1, 128) for each in tensors[:3])
    return 3, torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal="causal" in launch.kernel)


@reference(r"norm_\d.*")
def norm(launch: Launch, rows: Tensor, out: Tensor) -> Result:
    return 1, torch.nn.functional.layer_norm(rows.view(-1, 2048), [2048])


@reference("rotate_(by|through)_.*")
def rotate(launch: Launch, values: Tensor, *rest: Any) -> Result:
    return 1, by_cluster(launch, values).roll(rest[-1], 1)


@reference("split_cluster_barrier|many_barriers")
def steps(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    return 1, stepped(values, turns * (8 if launch.cluster else 64))


@reference("sum_by_bulk_copies")
def bulk_sum(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    return 1, by_cluster(launch, values).roll(1, 1)[..., ::4] * turns


@reference("gather_at_first_rank")
def gather(launch: Launch, values: Tensor, out: Tensor) -> Result:
    return 1, by_cluster(launch, values).flatten(1).unflatten(1, (-1, 1024)).sum(1)


@reference("sum_by_redas")
def redas(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    return 1, (by_cluster(launch, values.view(torch.int32)).sum(1) * turns).int()


@reference("token_ring")
def token_ring(launch: Launch, out: Tensor, turns: int) -> Result:
    return 0, torch.full_like(out, turns, dtype=torch.int32)


@reference("tma_copy")
def tma_copy(launch: Launch, source: Tensor, *rest: Any) -> Result:
    return 1, source


@reference("tma_rewritten_map")
def rewritten_map(launch: Launch, to: Tensor, other: Tensor, maps: Tensor) -> Result:
    return 0, other


@reference("tma_reduce|atomic_sums")
def reduce(launch: Launch, values: Tensor, sums: Tensor, count: int = 1024 * 512) -> Result:
    return 1, sums[:count] + values.view(-1, count).sum(0)


@reference("tma_prefetch|split_k_semaphore")
def column_sums(launch: Launch, values: Tensor, *rest: Any) -> Result:
    return 1, values.view(-1, launch.grid[0] * launch.block[0]).sum(0)


@reference("multicast_to_.")
def multicast(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    return 1, values.view(32 * turns, -1, 1, 128).sum(0).expand(-1, prod(launch.cluster or ()), -1)


@reference("traded_registers")
def traded_registers(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    sums = stepped(values, turns).view(176, -1, 384).sum(0)
    return 1, torch.cat([out.view(-1, 384)[:, :128], sums[:, 128:]], 1)


@reference("dependent_launch|bounded_scale")
def doubled(launch: Launch, values: Tensor, out: Tensor, count: int | None = None) -> Result:
    return 1, 2 * values[:count]


@reference("equal_blocks")
def equal_blocks(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    return 1, settled(values, turns)


@reference("triangle")
def triangle(launch: Launch, values: Tensor, out: Tensor, longest_first: int) -> Result:
    turns = block_of_thread(launch) // 8
    return 1, settled(values, turns.flip(0) if longest_first else turns)


@reference("one_long_block")
def one_long_block(launch: Launch, values: Tensor, out: Tensor, which: int) -> Result:
    return 1, settled(values, torch.where(block_of_thread(launch) == which, 1000, 10))


@reference("lower_tiles")
def lower_tiles(launch: Launch, values: Tensor, out: Tensor, turns: int) -> Result:
    block = block_of_thread(launch)
    return 1, torch.where(block % launch.grid[0] > block // launch.grid[0], out, settled(values, turns))


@reference("ticket_scheduler")
def tickets(launch: Launch, values: Tensor, out: Tensor, counter: Tensor, items: int) -> Result:
    item = torch.arange(items, device="cuda").repeat_interleave(launch.block[0])
    return 1, settled(values[:len(item)], 4 + item * 37 % 101)


@reference("add_arrays|add_table")
def add(launch: Launch, a: Tensor, b: Tensor, out: Tensor, vectors: int = 0) -> Result:
    table = b[:4 * vectors or None]
    return 2, a.view(-1, len(table)) + table


@reference("sum_of_three_rows")
def three_rows(launch: Launch, values: Tensor, out: Tensor, turned: int) -> Result:
    return 1, values.view(-1, 4096).unfold(0, 3, 1).sum(2)


@reference("panel_products")
def panels(launch: Launch, a: Tensor, b: Tensor, out: Tensor) -> Result:
    return 2, torch.einsum("xitv,yitv->yxt", a.view(-1, 64, 256, 4), b.view(-1, 64, 256, 4)[:launch.grid[1]])


@reference("scattered_transpose")
def transpose(launch: Launch, values: Tensor, out: Tensor, size: int) -> Result:
    return 1, values.view(size, size).T


def is_right(gpu: Gpu, launch: Launch, expect: Callable[..., Result]) -> bool:
    with gpu.load(launch) as kernel:
        buffers, arguments = iter(kernel.buffers), list[Any]()
        for word in launch.arguments:
            kind, _, value = word.partition("=")
            if kind in SCALARS:
                arguments.append(int(value))
                continue
            # Buffers of one kind start alike. A shuffle keeps a kernel that writes nothing from passing.
            buffer = next(buffers)
            values = torch.frombuffer(gpu.content(buffer), dtype=torch.bfloat16 if "bf16" in word else torch.float32)
            arguments.append(values.cuda()[torch.randperm(len(values), device="cuda")])
            torch.cuda.synchronize()
            gpu.copy(buffer, arguments[-1].data_ptr())
        place, expected = expect(launch, *arguments)
        gpu.run(kernel)
        found = torch.frombuffer(gpu.content(kernel.buffers[place]), dtype=expected.dtype)[:expected.numel()]
    wanted = expected.flatten().double()
    error = float((found.cuda().double() - wanted).abs().max() / wanted.abs().max())
    right = bool(error <= TOLERANCE[expected.dtype])
    print(f"{launch.id:48} {error:8.1e} {'right' if right else 'WRONG'}", flush=True)
    return right


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        gpu = Gpu()
        results = [is_right(gpu, launch, expect) for launch in toolkit.compile_all(Path(folder))
                   for kernels, expect in REFERENCES.items() if re.fullmatch(kernels, launch.kernel)]
    print(f"{sum(results)} of {len(results)} launches are right")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
