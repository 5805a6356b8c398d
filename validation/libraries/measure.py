"""Times every shape on this machine's GPU, with PyTorch's build for CUDA 13: python3 -m libraries.measure FOLDER

A library takes up to seconds to prepare a shape, so many processes prepare their shares at once. Then they take turns
on the GPU. A time is that of one call among like ones that are queued back to back, with the host far ahead.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import time
from pathlib import Path
from typing import Any, Callable, Optional

import torch

from . import calls
from .shapes import KINDS, Shape, shapes

Case = tuple[str, int, Shape]  # the kind of call, the shape's number, and the shape
ROUNDS = 3
CYCLES_IN_SECOND = 2e9


def timed(call: Callable[[], Any], repeats: int, host_seconds: float) -> tuple[float, float]:
    """Returns the microseconds of one call on the GPU, and the seconds that the host takes to queue one."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(int((1.5 * host_seconds * (repeats + 1) + 1e-4) * CYCLES_IN_SECOND))
    call()
    start.record()
    began = time.perf_counter()
    for _ in range(repeats):
        call()
    queued = time.perf_counter()
    end.record()
    end.synchronize()
    return 1000 * start.elapsed_time(end) / repeats, (queued - began) / repeats


def measured(call: Callable[[], Any]) -> tuple[float, float]:
    """Returns the microseconds on the GPU and on the host. A round lasts about half a millisecond, or one call."""
    microseconds, host_seconds = timed(call, 1, 1e-4)
    repeats = max(1, min(16, round(500 / microseconds)))
    rounds = [timed(call, repeats, min(host_seconds, 5e-4)) for _ in range(ROUNDS if microseconds < 1000 else 1)]
    return statistics.median(each[0] for each in rounds), 1e6 * min(each[1] for each in rounds)


def perform(case: Case, folder: Optional[Path]) -> bool:
    """Prepares a case, or with a folder appends its readings there. Returns whether the library took it."""
    kind, number, shape = case
    if torch.cuda.memory_reserved() > 2.5e9:
        torch.cuda.empty_cache()
    try:
        for name, call in getattr(calls, kind)(shape).items():
            call()
            torch.cuda.synchronize()
            if folder:
                row = [number, name, *shape.values(), *(f"{each:.2f}" for each in measured(call))]
                with open(folder / f"{kind}.csv", "a") as file:
                    print(*row, sep=",", file=file)
    except RuntimeError as error:
        print(f"{kind} {shape}: {str(error)[:200]}", flush=True)
        return False
    return True


def work(cases: list[Case], folder: Path, deadline: float, prepared: Any, turn: Any) -> None:
    try:
        ready = [case for case in cases if time.time() < deadline and perform(case, None)]
        torch.cuda.empty_cache()
    finally:
        prepared.wait()
    with turn:
        began = time.time()
        for case in ready:
            perform(case, folder)
        torch.cuda.empty_cache()
        print(f"{len(ready)} of {len(cases)} shapes in {time.time() - began:.1f} s", flush=True)
    # A process that ends would disturb the one that measures.
    prepared.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=300, help="shapes that are not prepared by then are left out")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    cases: list[Case] = []
    for kind in KINDS:
        drawn = shapes(kind)
        (options.folder / f"{kind}.csv").write_text(",".join(["shape", "pass", *drawn[0], "gpu", "host"]) + "\n")
        cases += [(kind, number, shape) for number, shape in enumerate(drawn)]
    random.Random(1).shuffle(cases)
    # Attention takes longest to prepare, so it is dealt out evenly, and comes last.
    cases.sort(key=lambda case: case[0] == "attention")

    processes = multiprocessing.get_context("fork")
    count = min(16, len(os.sched_getaffinity(0)))
    shared = (options.folder, time.time() + options.seconds, processes.Barrier(count), processes.Lock())
    workers = [processes.Process(target=work, args=(cases[index::count], *shared)) for index in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    main()
