#!/usr/bin/env python3
"""Counts how often `smsp compare --each-kernel` says rightly which of two versions of a kernel is the faster.

The versions are the steps of our ladders, which do the same job and were timed on an H100. It needs no GPU. It fails
if docs/ci.md shows another table, unless --write is given to put this one there.
"""
import argparse
import itertools
import json
import math
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import figures

FOLDER = Path(__file__).parent / "h100"
PAGE = figures.ROOT / "docs" / "ci.md"
# Of each ladder, the launches that solve the same problem.
LADDERS = {"FP32 GEMM": r"sgemm_\d_.*", "Hopper GEMM": r"hgemm_\d_\w+-(?!144)\d+x\d+", "Normalisation": r"norm_\d_.*"}
LEAST_DIFFERENCE = 1.05
Case = dict[str, Any]


def side_of(case: Case, listing: Path) -> list[str]:
    """Gives all kernels one name, so that they pair."""
    kernel = case["kernels"][0]
    listing.write_text(re.sub(r"Function : \w+", "Function : step", (FOLDER / kernel["sass"]).read_text()))
    return [str(listing), "--block", str(math.prod(kernel["block"])), "--smem", str(kernel["smem"]),
            "--regs", str(kernel["regs"])]


def predicted_speedup(smsp: str, old: Case, new: Case) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        sides = side_of(old, Path(scratch) / "old.sass") + side_of(new, Path(scratch) / "new.sass")
        report = subprocess.check_output([smsp, "compare", *sides, "--each-kernel", "--json"])
    return float(json.loads(report)["kernels"][0]["speedup"])


def row_of(smsp: str, title: str, steps: list[Case]) -> list[str]:
    outcomes = []
    for old, new in itertools.combinations(steps, 2):
        measured = old["measured"]["microseconds"] / new["measured"]["microseconds"]
        if max(measured, 1 / measured) < LEAST_DIFFERENCE:
            continue
        predicted = predicted_speedup(smsp, old, new)
        print(f"{old['id']:36}{new['id']:36}{measured:7.2f}x measured{predicted:7.2f}x")
        outcomes.append("no change" if abs(predicted - 1) < 0.005 else
                        "right" if (predicted > 1) == (measured > 1) else "wrong")
    return [title, str(len(outcomes)), *(str(outcomes.count(each)) for each in ("right", "no change", "wrong"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smsp", help="the binary")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    cases = json.loads((FOLDER / "measurements.json").read_text())["cases"]
    rows = [row_of(options.smsp, title, [case for case in cases if re.fullmatch(pattern, case["id"])])
            for title, pattern in LADDERS.items()]
    table = figures.table(["Ladder", "Pairs", "Right sign", "No change seen", "Wrong sign"], rows)
    print(table)
    page = figures.block(PAGE, "signs", table).put_into(PAGE.read_text())
    if options.write:
        PAGE.write_text(page)
    elif page != PAGE.read_text():
        raise SystemExit(f"{PAGE} shows another table; --write puts this one there")


if __name__ == "__main__":
    main()
