#!/usr/bin/env python3
"""Captures the catalogue's PyTorch programs on this machine's GPU, measures their launches, and scores smsp on them.

The captures hold NVIDIA's and PyTorch's code, so they do not belong in the repository.
"""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import score

Launch = dict[str, Any]

REPEATS = 7  # the first is left out, as it finds other data in L2
CONTENT_BYTES = 1 << 20


def captured(smsp: str, folder: Path, options: list[str], arguments: list[str],
             environment: dict[str, str]) -> tuple[str, dict[tuple[str, str], list[Launch]]]:
    """Returns the GPU's name, and the launches by the split and the name of their program."""
    command = [smsp, "capture", "-o", str(folder), "--profiler-range", *options, "--",
               sys.executable, str(Path(__file__).with_name("perform.py")), *arguments]
    printed = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True).stdout
    capture = json.loads((folder / "capture.json").read_text())
    return capture["gpu"], {
        (program["split"], program["name"]): [each for each in capture["launches"] if each["profiler_range"] == number]
        for number, program in enumerate(map(json.loads, printed.splitlines()))}


def shapes(launches: list[Launch]) -> list[Any]:
    return [(launch["kernel"], launch["grid"], launch["block"]) for launch in launches]


def save(path: Path, gpu: str, launches: list[Launch], source: Path) -> None:
    for launch in launches:
        holders = launch["buffers"] + launch.get("constants", [])
        for file in [launch["code"], *(holder["content"] for holder in holders if "content" in holder)]:
            (path.parent / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, path.parent / file)
    path.write_text(json.dumps({"version": 1, "gpu": gpu, "launches": launches}))


def measure(smsp: str, out: Path, only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole, timed = Path(scratch, "whole"), Path(scratch, "timed")
        # Without PyTorch's pool each tensor is an allocation of its own, whose size the capture then knows.
        gpu, programs = captured(smsp, whole, ["--content-bytes", str(CONTENT_BYTES)], ["--only", only],
                                 {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"})
        _, repeated = captured(smsp, timed, ["--no-content"], ["--only", only, "--repeats", str(REPEATS)], {})
        for (split, name), launches in programs.items():
            repeats = repeated.get((split, name), [])
            if not launches or shapes(repeats) != shapes(launches) * REPEATS:
                print(f"{name} is left out: its two runs made different launches", file=sys.stderr)
                continue
            for index, launch in enumerate(launches):
                later = repeats[len(launches) + index::len(launches)]
                launch["measured_microseconds"] = round(median(each["measured_microseconds"] for each in later), 3)
            save(out / split / f"{name}.json", gpu, launches, whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("--smsp", default="smsp", help="the binary (default: the one on the PATH)")
    parser.add_argument("--only", default="", metavar="REGEX", help="the programs to measure, by name")
    parser.add_argument("--no-score", action="store_true", help="leave that to score.py, which needs no GPU")
    options = parser.parse_args()
    measure(options.smsp, options.out, options.only)
    if not options.no_score:
        print(score.report(options.smsp, options.out, options.only))


if __name__ == "__main__":
    main()
