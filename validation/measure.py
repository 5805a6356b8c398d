#!/usr/bin/env python3
"""Measures the validation kernels on an H100 and stores their SASS, counters and durations.

Needs the CUDA Toolkit, with CUPTI on the library path.
"""
import argparse
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from laboratory import counters, toolkit, worker
from laboratory.catalogue import Launch
from laboratory.pairs import Pair, pairs_among
from laboratory.store import Store

LAUNCHES_PER_PROFILE = 80


def measure_pairs(pairs: list[Pair], store: Store) -> int:
    results = worker.perform("pair", pairs)
    for pair, result in zip(pairs, results):
        if result:
            store.add([launch.with_turns(turns) for launch, turns in zip(pair, result.pop("turns"))], result)
    store.save()
    return len(pairs) - results.count(None)


def measure_cases(launches: list[Launch], store: Store) -> int:
    calibrated = zip(launches, worker.perform("calibrate", launches))
    waiting = [launch.with_turns(turns) for launch, turns in calibrated if turns is not None]
    stored = 0
    while waiting:
        print(f"{len(waiting)} launches left to profile", flush=True)
        batch = waiting[:LAUNCHES_PER_PROFILE]
        results = counters.profile(batch)
        for launch, measured in zip(batch, results):
            store.add([launch], measured)
        store.save()
        stored += len(results)
        if not results:
            print(f"profiling failed for {batch[0].id}", file=sys.stderr)
        del waiting[:max(len(results), 1)]
    return stored


def measure_durations(launches: list[Launch], store: Store) -> int:
    with ThreadPoolExecutor() as pool:
        stored = [launch for launch in pool.map(store.as_stored, launches) if launch]
    results = worker.perform("duration", stored)
    for launch, result in zip(stored, results):
        store.cases[launch.id]["measured"].update(result or {})
    store.save()
    return len(stored) - results.count(None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases to measure, matched against group/id")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "h100", help="the folder to write")
    parser.add_argument("--durations", action="store_true", help="only time the stored cases again")
    options = parser.parse_args()

    def wanted(launch: Launch) -> bool:
        return re.search(options.only, f"{launch.group}/{launch.id}") is not None

    store = Store(options.out)
    with tempfile.TemporaryDirectory() as folder:
        everything = toolkit.compile_all(Path(folder))
        launches = list(filter(wanted, everything))
        if options.durations:
            timed = measure_durations(launches, store)
            print(f"timed {timed} of {len(launches)} cases")
            return int(timed < len(launches))
        pairs = [pair for pair in pairs_among(everything) if wanted(pair[0])]
        listed = {launch.listing: launch for launch in (*launches, *(launch for pair in pairs for launch in pair))}
        with ThreadPoolExecutor() as pool:
            list(pool.map(store.add_listing, listed.values()))
        stored = measure_pairs(pairs, store)
        stored += min(measure_cases(launches, store), measure_durations(launches, store))
    print(f"measured {stored} of {len(launches) + len(pairs)} cases")
    return int(stored < len(launches) + len(pairs))


if __name__ == "__main__":
    sys.exit(main())
