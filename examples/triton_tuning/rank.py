"""Ranks the configurations of kernels.py with no GPU, and sets the ranking beside what measure.py found.

Usage: rank.py [KERNEL...] [--measured FILE.json]
"""
import argparse
import json
import statistics
from pathlib import Path
from typing import Any

import smsp.triton
import triton
from kernels import PROBLEMS, Problem, digest_of_sass

TOP = 3


def report(problem: Problem, gpu: str, measured: dict[str, Any]) -> None:
    tensors = [smsp.triton.empty(shape, "bfloat16") for shape in problem.shapes]
    ranking = smsp.triton.rank(problem.kernel, problem.configs, problem.grid, *tensors, *problem.scalars, arch=gpu)

    print(f"{ranking.kernel} on {gpu}\n  predicted us  measured us  same SASS  configuration")
    times, errors, same = [], [], []
    for each in ranking:
        real = measured[str(each.config)]
        times.append(real["microseconds"])
        errors.append(abs(each.microseconds / times[-1] - 1))
        same.append(digest_of_sass(each.launch.compiled.asm["cubin"]) == real["sass"])
        print(f"  {each.microseconds:12.1f}  {times[-1]:11.1f}  {'yes' if same[-1] else 'no':>9}  {each.config}")
    for left_out in ranking.left_out:
        print(f"  left out: {left_out.config}: {left_out.reason}")
    best = min(real["microseconds"] for real in measured.values())
    print(f"  The best of the first {TOP} is {min(times[:TOP]) / best - 1:.1%} slower than the best measured.\n"
          f"  The mean error is {statistics.mean(errors):.1%}, and {sum(same)} of {len(same)} have the same SASS.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help=f"of {', '.join(PROBLEMS)}; default: all")
    parser.add_argument("--measured", type=Path, default=Path(__file__).with_name("h100.json"), metavar="FILE.json")
    options = parser.parse_args()
    for name in set(options.kernels) - set(PROBLEMS):
        parser.error(f"there is no kernel named {name}")
    measured = json.loads(options.measured.read_text())
    print(f"Measured with Triton {measured['triton']} and ptxas {measured['ptxas']}; "
          f"compiled here with {triton.__version__} and {triton.knobs.nvidia.ptxas.version}.\n")
    for name in options.kernels or PROBLEMS:
        report(PROBLEMS[name], measured["gpu"], measured["kernels"][name])


if __name__ == "__main__":
    main()
