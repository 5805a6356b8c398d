#!/usr/bin/env python3
"""Measures how long smsp takes to answer for whole launches, and what its sampling of blocks costs in accuracy.

Times are on the wall clock, with all cores. Needs GNU time (Debian: time).
"""
import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KERNELS = ROOT / "tests" / "timing" / "chip" / "data" / "kernels.sm_90.sass"
MEASURED = ROOT / "validation" / "h100"
COPY = [str(KERNELS), "--kernel=copy", "--block=128", "--arg=ptr", "--arg=ptr", "--arg=u64=0"]
ARITHMETIC = [str(KERNELS), "--kernel=uneven", "--block=256", "--arg=ptr", "--arg=i32=200", "--arg=i32=0"]
SAMPLED_GROUP = "large-grid"


@dataclass
class Answer:
    seconds: float
    megabytes: float
    microseconds: float
    launches: int


def answer(smsp: str, words: list[str]) -> Answer:
    command = ["time", "-f", "%e %M", smsp, "simulate", "--json", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, kilobytes = done.stderr.split()[-2:]
    report = json.loads(done.stdout)
    return Answer(float(seconds), int(kilobytes) / 1024, report["microseconds"], len(report.get("launches", [report])))


def large_grids() -> dict[str, list[str]]:
    launches = {}
    for case in json.loads((MEASURED / "measurements.json").read_text())["cases"]:
        if case["group"] != SAMPLED_GROUP:
            continue
        launch = case["kernels"][0]
        words = [str(MEASURED / launch["sass"]), f"--smem={launch['smem']}", f"--regs={launch['regs']}"]
        words += [f"--{key}={','.join(map(str, launch[key]))}" for key in ("grid", "block", "cluster") if key in launch]
        launches[case["id"]] = words + [f"--arg={argument}" for argument in launch["args"]]
    return launches


def print_growth(smsp: str) -> None:
    grids = [10 ** power for power in range(3, 8)]
    print(f"{'Seconds, by blocks':24}" + "".join(f"{blocks:>12,}" for blocks in grids))
    for name, words in {"a copy": COPY, "a loop of arithmetic": ARITHMETIC}.items():
        seconds = [answer(smsp, [*words, f"--grid={blocks}"]).seconds for blocks in grids]
        print(f"  {name:22}" + "".join(f"{each:12.2f}" for each in seconds))


def print_sampling(smsp: str, every: int) -> None:
    print(f"\n{'Sampling against --every-block':44}{'seconds':>9}{'peak MB':>9}{'off by':>9}")
    for name, words in list(large_grids().items())[::every]:
        sampled, whole = answer(smsp, words), answer(smsp, [*words, "--every-block"])
        error = sampled.microseconds / whole.microseconds - 1
        print(f"  {name:42}{sampled.seconds:9.2f}{sampled.megabytes:9.0f}{error:+9.1%}")


def print_captures(smsp: str, captures: list[str]) -> None:
    answers = [answer(smsp, [capture]) for capture in captures]
    launches = sum(each.launches for each in answers)
    print(f"{launches} launches of {len(answers)} captures: {sum(each.seconds for each in answers) / launches:.2f} s "
          f"a launch, at most {max(each.seconds / each.launches for each in answers):.2f} s in one capture, "
          f"and at most {max(each.megabytes for each in answers):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("smsp", help="a Release build")
    parser.add_argument("captures", nargs="*", help="time these instead")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="check the sampling on every N-th case only")
    options = parser.parse_args()
    if options.captures:
        return print_captures(options.smsp, options.captures)
    print_growth(options.smsp)
    print_sampling(options.smsp, options.every)


if __name__ == "__main__":
    main()
