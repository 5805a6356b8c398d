#!/usr/bin/env python3
"""Prints smsp's error in the durations of the validation kernels on an H200, beside that on the H100.

durations.json has each case's `microseconds` from `validation/measure.py --durations` on an H200.
"""
import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean
from typing import Any

HERE = Path(__file__).parent
LEAST_MICROSECONDS = 10


def predicted(smsp: str, kernel: dict[str, Any], arch: str) -> float:
    words = [f"--{key}={','.join(map(str, kernel[key]))}" for key in ("grid", "block", "cluster") if key in kernel]
    words += [f"--smem={kernel['smem']}", f"--regs={kernel['regs']}", *(f"--arg={each}" for each in kernel["args"])]
    command = [smsp, "simulate", str(HERE.parent / "h100" / kernel["sass"]), "--json", f"--arch={arch}", *words]
    return float(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["microseconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smsp", help="the binary")
    parser.add_argument("--held-out", action="store_true", help="only the held-out cases")
    options = parser.parse_args()
    on_h200 = json.loads((HERE / "durations.json").read_text())
    cases = [case for case in json.loads((HERE.parent / "h100" / "measurements.json").read_text())["cases"]
             if on_h200.get(case["id"], 0) >= LEAST_MICROSECONDS and (case["held_out"] or not options.held_out)]
    for arch, durations in {"h100": {case["id"]: case["measured"]["microseconds"] for case in cases},
                            "h200": on_h200}.items():
        errors = [abs(predicted(options.smsp, case["kernels"][0], arch) / durations[case["id"]] - 1) for case in cases]
        print(f"{arch}: {mean(errors):.1%} over {len(cases)} cases")


if __name__ == "__main__":
    main()
