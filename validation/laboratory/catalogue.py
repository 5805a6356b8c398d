"""Reads the launches that a source file asks for.

A comment before each kernel lists them, in clauses that semicolons separate. It may go on over several lines, and each
`launches:` starts a new set of clauses.

    launches: 132x128 12,11x32,8     grid x block
    arguments: ptr=4M i32=1|8 turns  as for `smsp --arg`; with | each alternative is a launch
    dynamic shared: 65536
    cluster: 2,1
    cooperative
    name: deep                       tells apart launches of the same size
    group: large-loop                default: the file's name
    held out                         nobody tunes the model on these launches

A `ptr` buffer holds floats in [0.5, 1), `normal` and `bf16` buffers normal random numbers, a `bits` buffer random bits
and a `zeros` buffer zeros; sizes may end in K, M, /thread or /block. A `tensormap` of bf16 or f32 has normal random
numbers. `map=ROWS,COLUMNS` is a map of an FP16 matrix that smsp is not told about. `turns` is an i32 that is chosen to
give the launch its length.
"""
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod

ANNOTATED_KERNEL = re.compile(
    r"(launches: .*(?:\n// .*)*)\n(?:@.*\n)?(?:KERNEL(?: __launch_bounds__\(.*?\))?|def)\s+(\w+)")
BUFFERS = ("ptr", "normal", "bf16", "bits", "zeros")
TURNS = "turns"


@dataclass(frozen=True)
class Launch:
    id: str
    group: str
    held_out: bool
    listing: str  # the kernel's name, and then that of any edit
    cubin: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    dynamic_shared: int
    arguments: tuple[str, ...]
    cluster: tuple[int, ...] | None
    cooperative: bool

    @property
    def kernel(self) -> str:
        return self.listing.partition(".")[0]

    def with_turns(self, turns: int) -> "Launch":
        return replace(self, arguments=tuple(f"i32={turns}" if word == TURNS else word for word in self.arguments))

    def smsp_arguments(self) -> list[str]:
        return ["bytes=128:64" if kind == "map" else f"{'ptr' if kind in BUFFERS else kind}={value}"
                for kind, _, value in (word.partition("=") for word in self.arguments)]


def dimensions(text: str) -> tuple[int, ...]:
    return (*map(int, text.split(",")), 1, 1)[:3]


def in_bytes(argument: str, blocks: int, threads: int) -> str:
    units = {"K": 1 << 10, "M": 1 << 20, "/block": blocks, "/thread": blocks * threads}
    return re.sub(r"(\d+)(K|M|/block|/thread)$", lambda size: str(int(size[1]) * units[size[2]]), argument)


def launches_of(kernel: str, annotation: str, group: str, cubin: str) -> Iterator[Launch]:
    clauses = {key.strip(): value.strip() for key, _, value in (c.partition(":") for c in annotation.split(";"))}
    choices = [[f"{kind}{sign}{value}" for value in values.split("|")]
               for kind, sign, values in (word.partition("=") for word in clauses["arguments"].split())]
    for shape, arguments in itertools.product(clauses["launches"].split(), itertools.product(*choices)):
        grid, block = map(dimensions, shape.split("x"))
        varied = [word.partition("=")[2] for word, among in zip(arguments, choices) if len(among) > 1]
        yield Launch("-".join([kernel, f"{prod(grid)}x{prod(block)}", *clauses.get("name", "").split(), *varied]),
                     clauses.get("group", group), "held out" in clauses, kernel, cubin, grid, block,
                     int(clauses.get("dynamic shared", 0)),
                     tuple(in_bytes(word, prod(grid), prod(block)) for word in arguments),
                     dimensions(clauses["cluster"]) if "cluster" in clauses else None, "cooperative" in clauses)


def launches_in(source: str, group: str, cubin: str) -> Iterator[Launch]:
    for comment, kernel in ANNOTATED_KERNEL.findall(source):
        for annotation in comment.replace("\n//", "").split("launches:")[1:]:
            yield from launches_of(kernel, f"launches:{annotation}", group, cubin)
