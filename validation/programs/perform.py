"""Runs programs of the catalogue, each in a profiler range of its own, and prints a line of JSON for each range."""
import argparse
import json
import re
import sys
import traceback

import torch

from catalogue import PROGRAMS, Program

WARM_UPS = 3
HEAD_START_CYCLES = 100_000_000


def perform(name: str, split: str, program: Program, repeats: int) -> None:
    torch.manual_seed(0)
    step = program()
    for _ in range(WARM_UPS):
        step()
    torch.cuda.synchronize()
    # The GPU spins while the host queues every repeat, so that they run back to back.
    torch.cuda._sleep(HEAD_START_CYCLES)
    print(json.dumps({"name": name, "split": split}), flush=True)
    with torch.cuda.profiler.profile():
        for _ in range(repeats):
            step()
    torch.cuda.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    for name, (split, program) in PROGRAMS.items():
        if re.search(options.only, name):
            try:
                perform(name, split, program, options.repeats)
            except RuntimeError:
                print(f"{name} failed: {traceback.format_exc()}", file=sys.stderr)


if __name__ == "__main__":
    main()
