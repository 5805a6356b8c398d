"""Results. Their attributes are the keys of the JSON, which docs/command-line.md describes."""
import copy
import html
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from . import _native
from ._errors import InputError


class Fields(Mapping[str, Any]):
    """An object of the JSON. Its keys are attributes too: result.stalls.wait is result.stalls["wait"].

    The JSON leaves out what does not apply. The attributes that the subclasses declare are then None, or empty.
    """

    _kinds: ClassVar[Mapping[str, type["Fields"]]] = {}

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """What --json prints, as plain dictionaries and lists of your own."""
        return copy.deepcopy(self._data)

    def __getitem__(self, key: str) -> Any:
        return _wrapped(self._data[key], self._kinds.get(key, Record))

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def _attribute(self, name: str) -> Any:
        if not name.startswith("_"):
            if name in self._data:
                return self[name]
            if declared := type(self).__annotations__.get(name):
                return [] if getattr(declared, "__origin__", None) is list else None
        raise AttributeError(f"{type(self).__name__} has no {name!r}", name=name, obj=self)

    # A type checker is to know only the attributes that a subclass declares, so that it finds one that is misspelt.
    if not TYPE_CHECKING:
        __getattr__ = _attribute

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._data]

    def __repr__(self) -> str:
        return repr(self._data)


class Record(Fields):
    """One whose keys are not declared here, as they may depend on the GPU."""

    def __getattr__(self, name: str) -> Any:
        return self._attribute(name)


def _wrapped(value: Any, kind: type[Fields]) -> Any:
    if isinstance(value, list):
        return [_wrapped(item, kind) for item in value]
    return kind(value) if isinstance(value, dict) else value


class Report(Fields):
    """Its str() is the report that the command line prints. A notebook shows its web page."""

    schema: int
    file: str

    def __init__(self, data: dict[str, Any], text: Callable[[], str], page: Callable[[], str] | None = None) -> None:
        super().__init__(data)
        self._text = text
        self._page = page

    def to_html(self) -> str:
        """The page of --html. That of one run has every view, so the kernel is simulated again."""
        if self._page is None:
            raise InputError("only what comes straight from smsp.simulate, smsp.sweep or smsp.compare has a web page")
        return self._page()

    def _repr_html_(self) -> str | None:
        if self._page is None:
            return None
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (f'<iframe sandbox="allow-scripts" style="width: 100%; height: 48em; border: 0" '
                f'srcdoc="{html.escape(self.to_html())}"></iframe>')

    def __str__(self) -> str:
        return self._text()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._data, partial(str, self._text()))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


class KernelResult(Fields):
    """One kernel of a run."""

    name: str
    description: str
    cycles: int
    instructions: int
    ipc: float
    iterations: int | None
    cycles_per_iteration: float | None
    occupancy: Record | None
    ipc_alone: float | None
    microseconds_together: float | None
    microseconds_alone: float | None
    relative_speed: float | None
    relative_speed_range: list[float] | None
    measured_samples: Any
    bounded_loop: str | None
    bounds: list[Record]
    critical_cycle: list[Record]
    source_lines: list[Record]
    listing: list[Record]


class GpuResult(Fields):
    """A launch on the whole GPU."""

    blocks: int
    threads_per_block: int
    sms: int
    busy_sms: int
    waves: float
    bound: str
    active_cycles: int
    elapsed_cycles: int
    clock_mhz: float
    instructions: int
    tensor_instructions: int
    device_read_bytes: int
    device_write_bytes: int
    l2_read_bytes: int
    l2_write_bytes: int


class Result(Report):
    """One run."""

    arch: str
    verdict: str
    microseconds: float
    microseconds_range: list[float | None] | None
    measured_microseconds: float | None
    whole_gpu_microseconds: float | None
    gpu: GpuResult | Any  # None for a loop, which one who has given a launch need not test for
    settings: Any
    cycles: int
    cycles_range: list[float] | None
    instructions: int
    ipc: float
    issued_ipc: float
    issue_active: float
    shared_wavefronts: int
    conflict_wavefronts: int
    fit_together: bool | None
    stalls: Record
    added_stalls: Record | None
    pipes: Record
    kernels: list[KernelResult]
    assumptions: list[str]
    guesses: list[Record]
    unjudged: list[str]
    throughput: list[Record]
    arithmetic: list[Record]
    memory: list[Record]
    accesses: list[Record]
    waits: list[Record]
    findings: list[Record]
    findings_speedup: float | None
    limits: list[Record]
    pairs: list[Record]
    what_ifs: list[Record]
    unfinished_what_ifs: list[Record]
    noise: float | None
    interference: list[Record]
    set_speedup: float | None
    timeline: Record | None
    # As a point of a sweep, or a launch of a capture.
    warps: int | None
    launch: Record | None
    set: Record | None
    start_microseconds: float | None

    _kinds = {"gpu": GpuResult, "kernels": KernelResult}

    def __repr__(self) -> str:
        return f"<smsp.Result of {', '.join(kernel.name for kernel in self.kernels)}: {self.microseconds:.2f} us>"


class Study(Report, ABC):
    """A report that is made of several runs, each a Result."""

    def __init__(self, data: dict[str, Any], text: Callable[[], str], text_of_run: Callable[[int], str],
                 page: Callable[[], str] | None = None) -> None:
        super().__init__(data, text, page)
        self._text_of_run = text_of_run

    @abstractmethod
    def _runs(self) -> list[dict[str, Any]]:
        """In the order that `text_of_run` counts them."""

    def _result(self, index: int, page: Callable[[], str] | None = None) -> Result:
        return Result(self._runs()[index], partial(self._text_of_run, index), page)

    def _outcome(self, index: int, page: Callable[[], str] | None = None) -> Result | InputError:
        if error := self._runs()[index].get("error"):
            return InputError(error["message"], error.get("file"), error.get("line"))
        return self._result(index, page)

    def failures(self) -> list[InputError]:
        """Of the launches of a capture that could not run."""
        return [each for each in map(self._outcome, range(len(self._runs()))) if isinstance(each, InputError)]

    def __reduce__(self) -> tuple[Any, ...]:
        texts = ["" if "error" in run else self._text_of_run(index) for index, run in enumerate(self._runs())]
        return type(self), (self._data, partial(str, self._text()), texts.__getitem__)


class LibraryCall(Record):
    """A launch of a closed library. It has no code, so its time is measured or estimated, as `origin` says."""

    name: str
    library: str | None
    shape: str | None
    microseconds: float | None
    origin: str
    launches_before: int
    device: int


class CaptureResult(Study):
    """All launches of a capture. `microseconds` is the sum of those that ran and of the library calls.

    With several devices, it is that of the busiest. `span_microseconds` is from the first start to the last end, and
    each of `kernels` has a `name`, its `launches` and their `microseconds`.
    """

    microseconds: float
    span_microseconds: float
    kernels: list[Record]
    findings: list[Record]
    library_microseconds: float | None
    library_calls: list[LibraryCall]
    devices: list[Record]
    launches_cut: int | None
    warnings: list[str]
    _kinds = {"library_calls": LibraryCall}
    _query: _native.Query | None = None

    def _runs(self) -> list[dict[str, Any]]:
        return cast(list[dict[str, Any]], self._data["launches"])

    @cached_property
    def launches(self) -> list[Result | InputError]:
        """In order. A launch that failed has its error in its place."""
        return [self._outcome(index, partial(self._query.page, index) if self._query else None)
                for index in range(len(self._runs()))]

    def __repr__(self) -> str:
        return f"<smsp.CaptureResult of {len(self.launches)} launches: {self.microseconds:.2f} us>"


if TYPE_CHECKING:
    class Simulation(Result, CaptureResult):
        """Either of the two. Which it is depends on the input, and so a type checker allows the attributes of both."""

        kernels: list[Any]


class Comparison(Study):
    """Two versions of a kernel."""

    speedup: float
    within_doubt: bool
    verdict: str
    totals: list[Record]
    stalls: list[Record]
    opcodes: list[Record]
    per_iteration: bool
    assumptions: list[str]

    def _runs(self) -> list[dict[str, Any]]:
        return [self._data["before"], self._data["after"]]

    @property
    def before(self) -> Result:
        return self._result(0)

    @property
    def after(self) -> Result:
        return self._result(1)

    def __repr__(self) -> str:
        return f"<smsp.Comparison: {self.speedup:.3f} times as fast>"


class CaptureComparison(Study):
    """Two captures. Each of `launches` pairs an index in `before.launches` with one in `after.launches`."""

    speedup: float
    launches: list[Record]
    before: Record
    after: Record

    def _runs(self) -> list[dict[str, Any]]:
        return [*self._data["before"]["launches"], *self._data["after"]["launches"]]

    def __repr__(self) -> str:
        return f"<smsp.CaptureComparison: {self.speedup:.3f} times as fast>"


if TYPE_CHECKING:
    class AnyComparison(Comparison, CaptureComparison):  # type: ignore[misc]
        """Likewise."""


class Sweep(Study):
    """One kernel over a range of warps, launches or settings."""

    curves: list[Record]
    ranking: list[int]
    refusals: list[str]
    assumptions: list[str]

    def _runs(self) -> list[dict[str, Any]]:
        return cast(list[dict[str, Any]], self._data["points"])

    @cached_property
    def points(self) -> list[Result]:
        """With the last list changing fastest. Each also has its `warps`, its `launch`, and its settings in `set`."""
        return [self._result(index) for index in range(len(self._data["points"]))]

    def __repr__(self) -> str:
        return f"<smsp.Sweep of {len(self.points)} points>"
