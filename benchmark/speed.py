#!/usr/bin/env python3
"""Measures how fast smsp simulates, beside llvm-mca as a yardstick for the machine.

Every time is a whole command's processor time, from start to exit, on one thread. It is the least of several rounds
through all commands, so that a machine whose speed drifts treats them and the yardstick alike.
Needs llvm-mca and GNU time (Debian: llvm, time).
"""
import argparse
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MEASURED = ROOT / "validation" / "h100"
MIXES = [f"core{number:02}" for number in range(0, 45, 5)]
# So many that the second, short run which finds a loop's warm-up adds under 3% to the time.
MIX_ITERATIONS = 10_000
CLASSICS = ["dmul_two_chains", "ffma_1", "ffma_2", "ffma_3", "ffma_4", "hmma_one_chain", "fp32_with_integer",
            "pmtrig_row", "alu_one_chain", "nanosleep_row"]
LARGE_LISTING_BYTES = 100_000_000

X86_LOOP = """
vmovups (%rsi,%rax,4), %ymm1
vfmadd231ps (%rdi,%rax,4), %ymm1, %ymm0
vmulps %ymm1, %ymm1, %ymm2
vaddps %ymm2, %ymm3, %ymm3
addq $8, %rax
cmpq %rdx, %rax
"""
X86_ITERATIONS = 100_000


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Stopwatch:
    """Times a command once at each call, and keeps its least time."""

    def __init__(self) -> None:
        self.best: dict[tuple[str, ...], Timing] = {}

    def __call__(self, *command: str) -> Timing:
        if command not in self.best:
            # A child of Python starts with Python's peak memory, so a small process in between takes that figure.
            # That run is not timed, since the process adds a millisecond of its own.
            done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True)
            if done.returncode:
                raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
            self.best[command] = Timing(math.inf, int(done.stderr.split()[-1]) / 1024, done.stdout)
        timing = self.best[command]
        start = processor_time()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        timing.seconds = min(timing.seconds, processor_time() - start)
        return timing


def seconds_of(timings: Iterable[Timing]) -> float:
    return sum(timing.seconds for timing in timings)


def loop_of(mix: str, warps: int) -> list[str]:
    return [str(MEASURED / "sass" / f"{mix}.sass"), f"--warps={warps}", f"--iterations={MIX_ITERATIONS}"]


def launches_of(kernel: str) -> dict[str, list[str]]:
    """The command lines of a kernel's measured launches, by their names."""
    launches = {}
    for case in json.loads((MEASURED / "measurements.json").read_text())["cases"]:
        launch, *others = case["kernels"]
        if others or Path(launch["sass"]).stem != kernel:
            continue
        words = [str(MEASURED / launch["sass"]), f"--smem={launch['smem']}", f"--regs={launch['regs']}"]
        words += [f"--{name}={','.join(map(str, launch[name]))}" for name in ("grid", "block")]
        launches[case["id"]] = words + [f"--arg={argument}" for argument in launch["args"]]
    if not launches:
        raise SystemExit(f"{kernel} has no measured launch")
    return launches


def large_listing(scratch: Path) -> list[str]:
    """Writes it, and returns the command line that picks a kernel from its middle."""
    text = (MEASURED / "sass" / "core00.sass").read_text()
    copies = LARGE_LISTING_BYTES // len(text)
    path = scratch / "large.sass"
    with path.open("w") as listing:
        listing.writelines(text.replace("core00", f"copy_{number}_") for number in range(copies))
    return [str(path), f"--kernel=copy_{copies // 2}_"]


class Round:
    def __init__(self, smsp: str, timed: Stopwatch, scratch: Path) -> None:
        self.smsp, self.timed = smsp, timed
        self.lines: list[str] = []
        loop = scratch / "loop.s"
        loop.write_text(X86_LOOP)
        timing = timed("llvm-mca", "-mtriple=x86_64", "-mcpu=skylake", f"-iterations={X86_ITERATIONS}", str(loop))
        self.yardstick = X86_ITERATIONS * len(X86_LOOP.strip().splitlines()) / timing.seconds
        self.lines.append(f"{'Simulating every cycle':46}{'M instructions/s':>17}{'x llvm-mca':>12}{'peak MB':>9}")
        self.add_rate("llvm-mca, an x86 loop", self.yardstick, timing.megabytes)

    def simulate(self, *words: str) -> Timing:
        return self.timed(self.smsp, "simulate", "--json", *words)

    def add_rate(self, name: str, rate: float, megabytes: float) -> None:
        self.lines.append(f"  {name:44}{rate / 1e6:17.2f}{rate / self.yardstick:12.1f}{megabytes:9.0f}")

    def every_cycle(self, words: list[str]) -> Timing:
        return self.simulate("--no-fast-forward", *words)

    def add_sum(self, name: str, timings: list[Timing]) -> None:
        instructions = sum(json.loads(timing.output)["instructions"] for timing in timings)
        self.add_rate(name, instructions / seconds_of(timings), max(timing.megabytes for timing in timings))

    def rates(self) -> None:
        for warps in (1, 4, 16):
            self.add_sum(f"{len(MIXES)} mixes, {warps} per sub-partition",
                         [self.every_cycle(loop_of(mix, warps)) for mix in MIXES])

    def both_ways(self, words: list[str]) -> tuple[Timing, Timing]:
        skipped, full = self.simulate(*words), self.every_cycle(words)
        if skipped.output != full.output:
            raise SystemExit(f"skipping changed the result of {' '.join(words)}")
        return skipped, full

    def add_gain(self, name: str, pairs: list[tuple[Timing, Timing]]) -> None:
        skipped, full = (seconds_of(timings) for timings in zip(*pairs))
        self.lines.append(f"  {name:44}{skipped * 1e3:17.1f}{full / skipped:12.1f}")

    def fast_forward(self) -> None:
        self.lines.append(f"\n{'Skipping what repeats':46}{'ms':>17}{'speed-up':>12}")
        self.add_gain(f"{len(MIXES)} mixes, 4 per sub-partition", [self.both_ways(loop_of(mix, 4)) for mix in MIXES])
        kernels = {kernel: [self.both_ways(words) for words in launches_of(kernel).values()] for kernel in CLASSICS}
        launches = [pair for pairs in kernels.values() for pair in pairs]
        self.add_gain(f"{len(launches)} launches of the classic kernels", launches)
        for kernel, pairs in kernels.items():
            self.add_gain(f"  {kernel}" + (f", {len(pairs)} launches" if len(pairs) > 1 else ""), pairs)

    def latencies(self, listing: list[str]) -> None:
        self.lines.append(f"\n{'From start to exit':46}{'ms':>17}{'peak MB':>21}")
        chain = str(ROOT / "traces" / "add_chain.trace")
        for name, words in {"a small trace": [chain],
                            "that trace, a billion times": [chain, "--iterations=1000000000"],
                            "one kernel of a 100 MB listing": listing}.items():
            timing = self.simulate(*words)
            self.lines.append(f"  {name:44}{timing.seconds * 1e3:17.1f}{timing.megabytes:21.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("smsp", nargs="?", default=os.fspath(ROOT / "build" / "smsp"), help="a Release build")
    parser.add_argument("--rounds", type=int, default=8, choices=range(1, 101), metavar="N")
    parser.add_argument("--record", action="store_true", help="put the table into docs/speed.md")
    options = parser.parse_args()
    stopwatch = Stopwatch()
    with tempfile.TemporaryDirectory() as scratch:
        listing = large_listing(Path(scratch))
        for number in range(options.rounds):
            print(f"Round {number + 1} of {options.rounds}", file=sys.stderr)
            latest = Round(options.smsp, stopwatch, Path(scratch))
            latest.rates()
            latest.fast_forward()
            latest.latencies(listing)
    print("\n".join(latest.lines))
    if options.record:
        page = ROOT / "docs" / "speed.md"
        before, rest = page.read_text().split("```text\n")
        page.write_text(before + "\n".join(["```text", *latest.lines, rest[rest.index("```"):]]))


if __name__ == "__main__":
    main()
