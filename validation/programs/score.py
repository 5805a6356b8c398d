#!/usr/bin/env python3
"""Compares smsp's times with the durations in the captures that measure.py wrote. It needs no GPU.

Library calls count nowhere, and launches under 10 us only toward their program's sum. One that smsp cannot simulate
counts as 100% wrong.
"""
import argparse
import json
import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

LEAST_MICROSECONDS = 10
WORST_SHOWN = 10
STORE = Path(__file__).with_name("h100.json")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# In the folder that measure.py writes.
ORIGIN = "origin.txt"
BENCHMARK = "example/benchmark.txt"


@dataclass
class Outcome:
    program: str
    index: int
    kernel: str
    measured: float
    predicted: float
    in_range: bool

    @property
    def error(self) -> float:
        return abs(self.predicted / self.measured - 1)


@dataclass
class Program:
    split: str
    name: str
    launches: list[Outcome]
    library_calls: int
    library_microseconds: float


def program_in(smsp: str, capture: Path) -> Program:
    stored = json.loads(capture.read_text())
    launches, calls = stored["launches"], stored.get("library_calls", [])
    printed = subprocess.run([smsp, "simulate", str(capture), "--json"], stdout=subprocess.PIPE).stdout
    runs = json.loads(printed or "{}").get("launches", [{}] * len(launches))
    outcomes = []
    for index, (launch, run) in enumerate(zip(launches, runs, strict=True)):
        measured, (low, high) = launch["measured_microseconds"], run.get("microseconds_range", (0, 0))
        outcomes.append(Outcome(capture.stem, index, launch["kernel"], measured, round(run.get("microseconds", 0), 3),
                                low <= measured <= (math.inf if high is None else high)))
    return Program(capture.parent.name, capture.stem, outcomes, len(calls),
                   round(sum(call["measured_microseconds"] for call in calls), 3))


def programs_in(smsp: str, folder: Path, only: str) -> list[Program]:
    return [program_in(smsp, path) for path in sorted(folder.glob("*/*.json"))
            if re.search(only, f"{path.parent.name}/{path.stem}")]


def row(name: str, outcomes: list[Outcome]) -> str:
    errors = [outcome.error for outcome in outcomes]
    return (f"{name:12}{len(errors):9}{sum(outcome.predicted == 0 for outcome in outcomes):7}{mean(errors):8.1%}"
            f"{median(errors):8.1%}{max(errors):7.0%}{mean(error <= 0.15 for error in errors):11.0%}"
            f"{mean(outcome.in_range for outcome in outcomes):9.0%}")


def table(split: str, programs: list[list[Outcome]]) -> list[str]:
    timed = [outcome for program in programs for outcome in program if outcome.measured >= LEAST_MICROSECONDS]
    if not timed:
        return []
    lines = [f"{split:12}{'launches':>9}{'failed':>7}{'mean':>8}{'median':>8}{'worst':>7}"
             f"{'within 15%':>11}{'in range':>9}"]
    for group in sorted({outcome.program.split("_")[0] for outcome in timed}):
        lines.append(row(group, [outcome for outcome in timed if outcome.program.startswith(f"{group}_")]))
    lines.append(row("all", timed))
    sums = [abs(sum(o.predicted for o in program) / sum(o.measured for o in program) - 1) for program in programs]
    lines.append(f"The sums of {len(sums)} programs are off by {mean(sums):.1%} on average.")
    # Naming the held-out launches that go wrong would turn them into tuning cases.
    for worst in sorted(timed, key=lambda outcome: -outcome.error)[:WORST_SHOWN if split == "tuning" else 0]:
        lines.append(f"{worst.error:7.1%}  {worst.program}, launch {worst.index}: "
                     f"predicted {worst.predicted:.1f} us, measured {worst.measured:.1f}")
    return lines + [""]


def report(programs: list[Program]) -> str:
    lines = []
    for split in ("tuning", "held_out"):
        lines += table(split, [program.launches for program in programs if program.split == split and program.launches])
    if not lines:
        raise SystemExit(f"no measured launch of {LEAST_MICROSECONDS} us or more matches")
    return "\n".join(lines).rstrip()


def store(smsp: str, folder: Path, programs: list[Program]) -> None:
    """One launch to a line, so that a new measurement makes a readable diff."""
    # With --json, the program's own output goes to standard error.
    predicted = subprocess.run([smsp, "simulate", str(EXAMPLES / "benchmark.cu"), "--run", "--json"], text=True,
                               capture_output=True, check=True).stderr
    header = {"origin": (folder / ORIGIN).read_text(), "least_microseconds": LEAST_MICROSECONDS,
              "benchmark": {"measured": (folder / BENCHMARK).read_text().splitlines(),
                            "predicted": predicted.split("\nsmsp:")[0].splitlines()}}

    def text_of(program: Program) -> str:
        facts = {key: value for key, value in vars(program).items() if key != "launches"}
        rows = [{key: getattr(launch, key) for key in ("measured", "predicted", "in_range", "kernel")}
                for launch in program.launches]
        return json.dumps(facts)[:-1] + ', "launches": [' + ",".join(f"\n  {json.dumps(row)}" for row in rows) + "]}"

    STORE.write_text(json.dumps(header, indent=1)[:-2] + ',\n "programs": [\n' + ",\n".join(map(text_of, programs))
                     + "\n]}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what measure.py wrote")
    parser.add_argument("--smsp", default="smsp", help="the binary (default: the one on the PATH)")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="REGEX", help="the programs to score, matched against split/name")
    choice.add_argument("--store", action="store_true",
                        help=f"write every launch's times to {STORE.name}, for publish.py; needs the CUDA Toolkit")
    options = parser.parse_args()
    programs = programs_in(options.smsp, options.folder, options.only)
    print(report(programs))
    if options.store:
        store(options.smsp, options.folder, programs)


if __name__ == "__main__":
    main()
