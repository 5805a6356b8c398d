"""simulate, compare and sweep."""
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from ._errors import InputError
from ._kernel import Kernel, Path, Source, loaded
from ._options import request_of, yaml_of
from ._results import CaptureResult, Comparison, Result, Sweep

Size = int | Sequence[int]
Neighbour = Kernel | tuple[Kernel, Mapping[str, Any]]


def simulate(kernel: Kernel | Source, *,
             grid: Size | None = None, block: Size | None = None, cluster: Size | None = None,
             args: Sequence[Any] | None = None, smem: int | None = None, regs: int | None = None,
             trips: Mapping[Any, int] | None = None, taken: Mapping[Any, float] | None = None,
             access: Mapping[Any, str] | None = None, launch: int | None = None,
             warps: int | None = None, iterations: int | None = None, loop: int | str | None = None,
             beside: Neighbour | list[Neighbour] | None = None,
             arch: Path | None = None, settings: Mapping[str, Any] | None = None, cold: bool = False,
             every_block: bool = False, derive_control: bool = False, fast_forward: bool = True, phases: int = 1,
             max_instructions: int | None = None,
             explain: bool = False, listing: bool = False, timeline: bool | range = False) -> Result | CaptureResult:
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
    explain, listing:      what would help; the instructions and source lines to blame.
    timeline:              True, or a range of cycles.

    Raises InputError for bad input. Other threads run meanwhile, and Ctrl-C stops it.
    """
    keywords = dict(locals())
    request = request_of(keywords.pop("kernel"), keywords)
    answer = request.simulate()
    data = json.loads(answer.json)
    if "launches" not in data:
        return Result(data, answer.text, partial(request.page, None))
    capture = CaptureResult(data, answer.text, answer.text_of_run)
    capture._request = request
    for index, outcome in enumerate(capture.launches):
        if isinstance(outcome, InputError):
            warnings.warn(f"launch {index} is missing from the capture's microseconds: {outcome}", stacklevel=2)
    return capture


def compare(before: Kernel | Source, after: Kernel | Source, **keywords: Any) -> Comparison:
    """Runs two versions of a kernel with the same keywords of `simulate`, and says what changed."""
    answer = request_of(before, keywords).compare(loaded(after, keywords.get("arch")))
    return Comparison(json.loads(answer.json), answer.text, answer.text_of_run)


def _each(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def sweep(kernel: Kernel | Source, *, warps: int | Iterable[int] = (), settings: Mapping[str, Any] | None = None,
          **keywords: Any) -> Sweep:
    """Runs every combination of `warps` and of the settings' values, on all cores. It takes the keywords of `simulate`.

    sweep(kernel, warps=range(1, 17), settings={"pipes.alu.lanes": [16, 32]})
    """
    lists = {key: ",".join(map(yaml_of, _each(values))) for key, values in (settings or {}).items()}
    answer = request_of(kernel, {**keywords, "settings": lists}).sweep(_each(warps))
    return Sweep(json.loads(answer.json), answer.text, answer.text_of_run)
