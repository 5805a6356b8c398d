"""simulate, compare and sweep."""
import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from . import _native
from ._errors import InputError
from ._kernel import Kernel, Launchable, Path, Source
from ._options import dimensions, query_of, yaml_of
from ._results import CaptureComparison, CaptureResult, Comparison, Result, Study, Sweep

if TYPE_CHECKING:
    from ._results import AnyComparison, Simulation

Size = int | Sequence[int]
Neighbour = Kernel | tuple[Kernel, Mapping[str, Any]]
Subject = Kernel | Launchable | Source
Side = Subject | tuple[Subject, Mapping[str, Any]]
Keywords = ParamSpec("Keywords")
Outcome = TypeVar("Outcome")


def simulate(kernel: Subject, *,
             grid: Size | None = None, block: Size | None = None, cluster: Size | None = None,
             args: Sequence[Any] | None = None, smem: int | None = None, regs: int | None = None,
             trips: Mapping[Any, int] | None = None, taken: Mapping[Any, float] | None = None,
             access: Mapping[Any, str] | None = None, launch: int | None = None,
             warps: int | None = None, iterations: int | None = None, loop: int | str | None = None,
             beside: Neighbour | list[Neighbour] | None = None,
             arch: Path | None = None, settings: Mapping[str, Any] | None = None, cold: bool = False,
             every_block: bool = False, derive_control: bool = False, fast_forward: bool = True, phases: int = 1,
             max_instructions: int | None = None, findings: bool = True,
             explain: bool = False, listing: bool = False, timeline: bool | range = False) -> "Simulation":
    """Simulates a launch if `block` is given, a capture's launches, or else the kernel's main loop.

    Each keyword is the option of `smsp simulate` with that name, so a report's advice applies as it stands.

    grid, block, cluster:  a number, or up to three.
    args:                  numbers, arrays, tensors, None, `ptr`, `struct` and `tensor_map`.
    smem, regs:            a block's shared memory in bytes, static and dynamic; a thread's registers.
    trips, taken, access:  what unknown data does, by instruction address: trips={0x150: 100}.
    launch:                which of a capture's, from 0. Without it, a capture gives a CaptureResult.
    warps, iterations, loop:  for a loop: warps per sub-partition, repeats, and a label or an address inside it.
    beside:                --with: a kernel on the same SM, or (kernel, {"warps": 2}), or a list of those.
    arch, settings:        the GPU, and --set: settings={"pipes.alu.lanes": 32}.
    cold:                  L2 is empty when a launch starts. By default it holds what a repeat would leave.
    findings:              False gives a launch's time sooner.
    explain, listing:      what would help; the instructions and source lines to blame.
    timeline:              True, or a range of cycles.

    Raises InputError for bad input. Other threads run meanwhile, and Ctrl-C stops it.
    """
    keywords = dict(locals())
    return cast("Simulation", _simulate(query_of(keywords.pop("kernel"), keywords)))


def _simulate(query: _native.Query) -> Result | CaptureResult:
    answer = query.simulate()
    data = json.loads(answer.json)
    if "launches" not in data:
        return Result(data, answer.text, partial(query.page, None))
    capture = CaptureResult(data, answer.text, answer.text_of_run, answer.page)
    capture._query = query
    _warn_of_failures(capture, stacklevel=4)
    return capture


def _warn_of_failures(study: Study, stacklevel: int) -> None:
    for capture in (study, study.get("before", {}), study.get("after", {})):
        for warning in capture.get("warnings", []):
            warnings.warn(warning, stacklevel=stacklevel)
    for error in study.failures():
        warnings.warn(f"a launch is missing from the capture's microseconds: {error}", stacklevel=stacklevel)


def _of_both_sides(*, grid: Any = None, block: Any = None, cluster: Any = None, args: Any = None, smem: Any = None,
                   regs: Any = None, trips: Any = None, taken: Any = None, access: Any = None, launch: Any = None,
                   warps: Any = None, iterations: Any = None, loop: Any = None, beside: Any = None, arch: Any = None,
                   settings: Any = None, cold: Any = None, every_block: Any = None, derive_control: Any = None,
                   fast_forward: Any = None, phases: Any = None, max_instructions: Any = None, findings: Any = None,
                   explain: Any = None, listing: Any = None, timeline: Any = None) -> None:
    """The names of simulate's keywords. They have no types, since two sides often share a dictionary of them."""


def _with_keywords(_: Callable[Keywords, None]) -> Callable[
        [Callable[..., Outcome]], Callable[Concatenate[Side, Side, Keywords], Outcome]]:
    """Lets a type checker find a keyword that is misspelt."""
    return lambda function: function


@_with_keywords(_of_both_sides)
def compare(before: Side, after: Side, **keywords: Any) -> "AnyComparison":
    """Runs two kernels or two captures with the keywords of `simulate`, and says what changed.

    A side may bring keywords of its own: compare(kernel, (kernel, {"arch": "a100"}), block=256)
    """
    first, second = (query_of(side[0], {**keywords, **side[1]}) if isinstance(side, tuple)
                     else query_of(side, keywords) for side in (before, after))
    answer = first.compare(second)
    data = json.loads(answer.json)
    if "launches" not in data:
        return cast("AnyComparison", Comparison(data, answer.text, answer.text_of_run, answer.page))
    captures = CaptureComparison(data, answer.text, answer.text_of_run, answer.page)
    _warn_of_failures(captures, stacklevel=3)
    return cast("AnyComparison", captures)


def _each(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def sweep(kernel: Subject, *, warps: int | Iterable[int] = (), settings: Mapping[str, Any] | None = None,
          blocks: Iterable[Size] = (), grids: Iterable[Size] = (), threads: Size = (), **keywords: Any) -> Sweep:
    """Runs every combination of its lists, on all cores. It also takes the keywords of `simulate`.

    sweep(kernel, warps=range(1, 17), settings={"pipes.alu.lanes": [16, 32]})
    sweep(kernel, blocks=[128, 256], threads=1 << 20, args=[...])  # each grid is the least that has so many threads
    """
    values = [(key, [yaml_of(value) for value in _each(given)]) for key, given in (settings or {}).items()]
    try:
        lists = _native.SweepLists(values, _each(warps), list(map(dimensions, blocks)), list(map(dimensions, grids)),
                                   _each(threads))
    except TypeError as error:
        raise InputError("warps, blocks, grids and threads take positive whole numbers") from error
    answer = query_of(kernel, keywords).sweep(lists)
    return Sweep(json.loads(answer.json), answer.text, answer.text_of_run, answer.page)
