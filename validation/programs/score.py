#!/usr/bin/env python3
"""Compares smsp's times with the durations in the captures that measure.py wrote. It needs no GPU.

Launches under 10 us count only toward their program's sum. One that smsp cannot simulate counts as 100% wrong.
"""
import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

LEAST_MICROSECONDS = 10
SPLITS = ("tuning", "held_out")
WORST_SHOWN = 10


@dataclass
class Outcome:
    program: str
    index: int
    measured: float
    predicted: float
    in_range: bool

    @property
    def error(self) -> float:
        return abs(self.predicted / self.measured - 1)


def outcomes_of(smsp: str, capture: Path) -> list[Outcome]:
    launches = json.loads(capture.read_text())["launches"]
    printed = subprocess.run([smsp, "simulate", str(capture), "--json"], stdout=subprocess.PIPE).stdout
    runs = json.loads(printed or "{}").get("launches", [{}] * len(launches))
    outcomes = []
    for index, (launch, run) in enumerate(zip(launches, runs, strict=True)):
        measured, (low, high) = launch["measured_microseconds"], run.get("microseconds_range", (0, 0))
        outcomes.append(Outcome(capture.stem, index, measured, run.get("microseconds", 0), low <= measured <= high))
    return outcomes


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


def report(smsp: str, folder: Path, only: str) -> str:
    lines = []
    for split in SPLITS:
        captures = [path for path in sorted((folder / split).glob("*.json")) if re.search(only, f"{split}/{path.stem}")]
        lines += table(split, [outcomes_of(smsp, capture) for capture in captures])
    if not lines:
        raise SystemExit(f"{folder} holds no measured launch of {LEAST_MICROSECONDS} us or more that matches")
    return "\n".join(lines).rstrip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what measure.py wrote")
    parser.add_argument("--smsp", default="smsp", help="the binary (default: the one on the PATH)")
    parser.add_argument("--only", default="", metavar="REGEX", help="the programs to score, matched against split/name")
    options = parser.parse_args()
    print(report(options.smsp, options.folder, options.only))


if __name__ == "__main__":
    main()
