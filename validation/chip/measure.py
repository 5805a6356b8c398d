#!/usr/bin/env python3
"""Runs the probes of the whole chip on an H100 and stores their readings. Needs the CUDA Toolkit."""
import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
SECONDS_PER_PROBE = 30
# Each set fits in one pass. Between passes the profiler would copy memory, and so empty L2.
TRAFFIC = {"device_read_bytes": "dram__bytes_read.sum", "device_write_bytes": "dram__bytes_write.sum",
           "l2_sectors": "lts__t_sectors.sum", "passes": "profiler__replayer_passes"}
COUNTERS = {
    "carve_out": {"carve_out": "launch__shared_mem_config_size"},
    "launch_cost": {"most_active_cycles": "sm__cycles_active.max"},
    **dict.fromkeys(("l2_reread", "l2_writes", "l2_streams", "l2_survival", "l2_sectors", "tma_promotion",
                     "handed_over"), TRAFFIC),
}
Readings = list[dict[str, Any]]


def probes() -> dict[str, Path]:
    """The source file of each probe, from the table in its `main`."""
    return {name: source for source in sorted(HERE.glob("*.cu"))
            for name in re.findall(r'\{"(\w+)", \1\}', source.read_text())}


def build(source: Path, folder: Path) -> None:
    subprocess.run(["nvcc", "-std=c++17", "-O1", "-gencode=arch=compute_90a,code=sm_90a", "-o", folder / source.stem,
                    source, "-lcuda", "-lcupti"], check=True)


def output_of(command: list[str], **environment: str) -> str:
    return subprocess.run(command, env={**os.environ, **environment}, stdout=subprocess.PIPE, text=True, check=True,
                          timeout=SECONDS_PER_PROBE).stdout


def counters_of(command: list[str], metrics: dict[str, str]) -> Readings:
    with tempfile.NamedTemporaryFile() as log:
        output_of(["ncu", "--clock-control", "none", "--cache-control", "none", "--profile-from-start", "off", "--csv",
                   "--page", "raw", "--print-units", "base", "--log-file", log.name,
                   "--metrics", ",".join(metrics.values()), *command], CHIP_COUNTERS="1")
        rows = csv.DictReader(line for line in Path(log.name).read_text().splitlines() if line.startswith('"'))
    return [{key: round(float(row[metric].replace(",", ""))) for key, metric in metrics.items()}
            for row in rows if row["ID"]]


def readings_of(name: str, program: Path) -> Readings:
    command = [str(program), name]
    readings = [json.loads(line) for line in output_of(command).splitlines()]
    if name not in COUNTERS:
        return readings
    counted = counters_of(command, COUNTERS[name])
    return [reading | counters for reading, counters in zip(readings, counted, strict=True)]


def save(readings: Readings, file: Path) -> None:
    """One reading to a line, so that a new measurement makes a readable diff."""
    lines = ",\n".join(json.dumps(reading, separators=(",", ":")) for reading in readings)
    file.write_text(f"[\n{lines}\n]\n")


def main() -> int:
    sources = probes()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probes", nargs="*", metavar="PROBE", help=f"default: {' '.join(sources)}")
    parser.add_argument("--out", type=Path, default=HERE / "readings", help="the folder to write")
    parser.add_argument("--programs", type=Path, metavar="FOLDER", help="use the programs that were built there")
    options = parser.parse_args()
    names = options.probes or list(sources)
    if unknown := set(names) - set(sources):
        parser.error(f"no probe is called {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.programs or Path(scratch)
        if not options.programs:
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda source: build(source, folder), {sources[name] for name in names}))
        for name in names:
            start = time.monotonic()
            try:
                save(readings_of(name, folder.resolve() / sources[name].stem), options.out / f"{name}.json")
                print(f"{name}: {time.monotonic() - start:.1f} s", flush=True)
            except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
                print(f"{name}: {error}", file=sys.stderr, flush=True)
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
