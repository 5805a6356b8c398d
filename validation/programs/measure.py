#!/usr/bin/env python3
"""Captures the catalogue's PyTorch programs and the README's examples on this machine's GPU, and scores smsp on them.

A launch from one of NVIDIA's closed libraries is kept as a library call, with its time and no code. The captures hold
PyTorch's code, so they do not belong in the repository.
"""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import score

Launch = dict[str, Any]  # or a library call

REPEATS = 7  # the first is left out, as it finds other data in L2
CONTENT_BYTES = 1 << 20


def capture(smsp: str, folder: Path, options: list[str], script: list[str], environment: dict[str, str]) -> bytes:
    """Returns what the script printed."""
    command = [smsp, "capture", "-o", str(folder), "--profiler-range", "--no-library-code", *options, "--",
               sys.executable, *script]
    return subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True).stdout


def launches_in(folder: Path) -> tuple[str, list[Launch]]:
    """Returns the GPU's name, and the launches with the library calls between them."""
    stored = json.loads((folder / "capture.json").read_text())
    return stored["gpu"], sorted(stored["launches"] + stored.get("library_calls", []), key=lambda each: int(each["id"]))


def captured(smsp: str, folder: Path, options: list[str], arguments: list[str],
             environment: dict[str, str]) -> tuple[str, dict[tuple[str, str], list[Launch]]]:
    """Returns the GPU's name, and the launches by the split and the name of their program."""
    printed = capture(smsp, folder, options, [str(Path(__file__).with_name("perform.py")), *arguments], environment)
    gpu, launches = launches_in(folder)
    return gpu, {(program["split"], program["name"]): [each for each in launches if each["profiler_range"] == number]
                 for number, program in enumerate(map(json.loads, printed.splitlines()))}


def shapes(launches: list[Launch]) -> list[Any]:
    return [[launch.get(key) for key in ("kernel", "name", "grid", "block")] for launch in launches]


def save(path: Path, gpu: str, launches: list[Launch], source: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for launch in launches:
        holders = [launch, *launch.get("buffers", []), *launch.get("constants", [])]
        for file in (holder[key] for holder in holders for key in ("code", "content") if key in holder):
            (path.parent / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, path.parent / file)
    path.write_text(json.dumps({"version": 1, "gpu": gpu, "launches": [each for each in launches if "code" in each],
                                "library_calls": [each for each in launches if "code" not in each]}))


def measure_programs(smsp: str, out: Path, only: str, scratch: Path) -> None:
    whole, timed = scratch / "whole", scratch / "timed"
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
    driver = subprocess.check_output(["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader", "--id=0"],
                                     text=True).strip()
    (out / score.ORIGIN).write_text(f"{gpu}, driver {driver}, PyTorch {version('torch')}, Triton {version('triton')}")


def measure_examples(smsp: str, out: Path, scratch: Path) -> None:
    """Each runs once, with the commands that the README shows."""
    capture(smsp, scratch / "train", [], [str(score.EXAMPLES / "train.py")], {})
    save(out / "example" / "train.json", *launches_in(scratch / "train"), scratch / "train")
    subprocess.run(["nvcc", "-arch=sm_90a", "-o", scratch / "benchmark", score.EXAMPLES / "benchmark.cu", "-lcuda"],
                   check=True)
    (out / score.BENCHMARK).write_bytes(subprocess.check_output(scratch / "benchmark"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("--smsp", default="smsp", help="the binary (default: the one on the PATH)")
    parser.add_argument("--only", default="", metavar="REGEX", help="the programs to measure, by name; no examples")
    parser.add_argument("--no-score", action="store_true", help="leave that to score.py, which needs no GPU")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_programs(options.smsp, options.out, options.only, Path(scratch))
        if not options.only:
            measure_examples(options.smsp, options.out, Path(scratch))
    if not options.no_score:
        print(score.report(score.programs_in(options.smsp, options.out, options.only)))


if __name__ == "__main__":
    main()
