"""Findings that come from compiling a kernel again, with one setting changed."""
import ast
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import triton

from .. import _native
from .._arguments import Memory
from .._errors import InputError
from .._results import Result
from ._launch import Call, Launch, Simulation, unknown_data_of
from ._specialisation import jit_function_in, wrappers_of

_LEAST_GAIN = 1.1
_LEAST_GAIN_OF_A_STEP = 1.04
_MOST_STEPS = 4
_VECTOR = 16  # Triton notes of an integer only whether it is a multiple of this
_LEAST_TO_ROUND = 16 * _VECTOR  # a smaller number would lose too much of its work


@dataclass(frozen=True)
class Setup:
    """A call with every argument by its name."""

    kernel: Any
    grid: Any
    values: dict[str, Any]

    def having(self, **changes: Any) -> "Setup":
        return replace(self, values={**self.values, **changes})

    def programs(self) -> Any:
        return self.grid(self.values) if callable(self.grid) else self.grid


@dataclass(frozen=True)
class Move:
    """`step` gives the next value of the setting `name`, and `axis` is that of a fixed grid which changes inversely."""

    kind: str
    name: str
    step: Callable[[int], int]
    axis: int | None = None

    def applied_to(self, setup: Setup) -> Setup | None:
        before = setup.values[self.name]
        after = self.step(before)
        if after < 1:
            return None
        if self.axis is None:
            return setup.having(**{self.name: after})
        grid = list(setup.grid)
        grid[self.axis], rest = divmod(grid[self.axis] * before, after)
        return None if rest else replace(setup.having(**{self.name: after}), grid=grid)


def _double(number: int) -> int:
    return 2 * number


def _halve(number: int) -> int:
    return number // 2


def _deepen(stages: int) -> int:
    """With two stages a load has too little time before its use, so that can be slower than one."""
    return max(stages + 1, 3)


def _is_call_of(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names


def _axes_of_factors(tree: ast.AST) -> dict[str, int]:
    """The names by which a program's id is multiplied, each with that id's axis."""
    ids = {ast.unparse(node.targets[0]): node.value for node in ast.walk(tree) if isinstance(node, ast.Assign)}
    axes = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            for factor, other in ((node.left, node.right), (node.right, node.left)):
                call: Any = ids.get(ast.unparse(other), other)
                if _is_call_of(call, "program_id"):
                    axis = (call.args or [call.keywords[0].value])[0]
                    if isinstance(axis, ast.Constant):
                        axes[ast.unparse(factor)] = axis.value
    return axes


def _steps_of_loops(tree: ast.AST) -> set[str]:
    """The names in range(0, n, STEP) and range(0, tl.cdiv(n, STEP))."""
    ranges: list[Any] = [node for node in ast.walk(tree) if _is_call_of(node, "range", "static_range")]
    quotients = [bound for call in ranges for bound in call.args[:2] if _is_call_of(bound, "cdiv")]
    return {ast.unparse(step) for steps in [call.args[2:] for call in ranges] + [call.args[1:] for call in quotients]
            for step in steps}


def _block_sizes(setup: Setup, ir: str) -> Iterator[tuple[str, int | None, bool]]:
    """The constants that only cut up the work: each with its Move.axis, and whether it changes the grid."""
    function = jit_function_in(setup.kernel)
    derived = {name for each in wrappers_of(setup.kernel, triton.runtime.Heuristics) for name in each.values}
    tree = function.parse()
    # In a kernel that reduces, what multiplies an id is more likely the length of a row, which is no choice.
    axes = {} if callable(setup.grid) or "tt.reduce" in ir or "tt.scan" in ir else _axes_of_factors(tree)
    for parameter in function.params:
        name, value = parameter.name, setup.values.get(parameter.name)
        if not parameter.is_constexpr or name in derived or type(value) is not int or value.bit_count() != 1:
            continue
        if name in axes and axes[name] < len(setup.grid):
            yield name, axes[name], True
        elif setup.having(**{name: 2 * value}).programs() != setup.programs():
            yield name, None, True
        elif name in _steps_of_loops(tree):
            yield name, None, False


def _moves(setup: Setup, launch: Launch, result: Result, tries_all: bool) -> list[Move]:
    """Each takes a compilation, so by default only those are tried that the result gives a reason for."""
    found = {finding.kind for finding in result.findings}
    ir = launch.compiled.asm.get("ttir", "")
    has_pipeline = "scf.for" in ir and "tt.dot" in ir
    has_short_programs = result.gpu.waves > 2 and result.gpu.instructions < 3 * result.gpu.blocks * launch.block
    moves = [(Move("num_warps", "num_warps", _double), bool(found & {"register_spills", "low_occupancy"})),
             (Move("num_warps", "num_warps", _halve), False)]
    if has_pipeline:
        moves += [(Move("num_stages", "num_stages", _deepen), setup.values["num_stages"] < 3),
                  (Move("num_stages", "num_stages", lambda stages: stages - 1), "low_occupancy" in found)]
    for name, axis, changes_grid in _block_sizes(setup, ir):
        moves += [(Move("block_size", name, _double, axis), changes_grid and has_short_programs),
                  (Move("block_size", name, _halve, axis), changes_grid and bool(found & {"idle_sms", "tail"}))]
    return [move for move, has_reason in moves if has_reason or tries_all]


class _Trials:
    def __init__(self, setup: Setup, microseconds: float, keywords: dict[str, Any]) -> None:
        self._setup = setup
        self._microseconds = microseconds
        self._keywords: dict[str, Any] = {**keywords, "findings": False, "explain": False, "listing": False,
                                          "timeline": False}

    def gain_of(self, setup: Setup | None) -> float:
        if setup is None:
            return 0
        try:
            launch = Call(setup.kernel, setup.grid, (), setup.values, self._keywords["arch"], Memory()).compile()
            return self._microseconds / Simulation(launch, self._keywords).result().microseconds
        # Many a kernel works with only some values. Triton's passes say so with a RuntimeError.
        except (InputError, triton.TritonError, RuntimeError):
            return 0

    def follow(self, move: Move) -> _native.Finding | None:
        """Goes on in one direction for as long as that gains."""
        best, gain = self._setup, 1.0
        for _ in range(_MOST_STEPS):
            further = move.applied_to(best)
            more = self.gain_of(further)
            if further is None or more < gain * _LEAST_GAIN_OF_A_STEP:
                break
            best, gain = further, more
        if gain < _LEAST_GAIN:
            return None
        setting = f"{move.name}={best.values[move.name]}"
        grid = "" if move.axis is None else f" and a grid of {tuple(best.grid)}"
        return _native.Finding(move.kind, f"Compiled with {setting} in place of {self._setup.values[move.name]}, it "
                               f"takes {self._microseconds / gain:,.1f} us.", f"Launch it with {setting}{grid}.", gain)

    def align(self) -> _native.Finding | None:
        values = self._setup.values
        integers = [each.name for each in jit_function_in(self._setup.kernel).params
                    if not each.is_constexpr and type(values.get(each.name)) is int]
        odd = [name for name in integers if values[name] >= _LEAST_TO_ROUND and values[name] % _VECTOR]
        rounded = self._setup.having(**{name: values[name] // _VECTOR * _VECTOR for name in odd})
        gain = self.gain_of(rounded) if odd else 0
        if gain < _LEAST_GAIN:
            return None
        return _native.Finding(
            "unknown_alignment", f"Triton cannot use vectors, since {' and '.join(odd)} {'are' if odd[1:] else 'is'} "
            f"no multiple of {_VECTOR}. With the next smaller one it takes {self._microseconds / gain:,.1f} us.",
            f"Pad the tensors to a multiple of {_VECTOR}, or leave out the mask in all programs but the last. Where an "
            "offset is a multiple of 4 or 8, say so with tl.multiple_of.", gain)


def findings_of_neighbours(setup: Setup, launch: Launch, result: Result,
                           keywords: dict[str, Any]) -> list[_native.Finding]:
    # The addresses in these keywords hold for one build alone.
    if not result.gpu or unknown_data_of([result]) or any(keywords.get(name) for name in ("trips", "taken", "access")):
        return []
    metadata = launch.compiled.metadata
    setup = setup.having(num_warps=metadata.num_warps, num_stages=metadata.num_stages)
    trials = _Trials(setup, result.microseconds, keywords)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        aligned = pool.submit(trials.align)
        moved = pool.map(trials.follow, _moves(setup, launch, result, bool(keywords.get("explain"))))
        return [finding for finding in (*moved, aligned.result()) if finding]
