"""All that touches the GPU runs in a child process, so that a kernel that faults or hangs costs only itself.

The child reads a task and its items from a file, and prints one line of JSON for each item.
"""
import json
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from .catalogue import TURNS, Launch
from .gpu import CLOCK_KHZ, Gpu
from .outputs import outputs
from .tracer import Tracer

SECONDS_PER_ITEM = 25
CASE_CYCLES = 150_000
PAIR_CYCLES = 4_000_000
LEAST_TURNS = 4
REPEATS = 7
REST_SECONDS = 0.01

tracer = cache(Tracer)


def milliseconds(gpu: Gpu, launch: Launch) -> float:
    with gpu.load(launch) as kernel:
        return min(gpu.run(kernel)[0] for _ in range(3))


def turns_for(gpu: Gpu, launch: Launch, cycles: int) -> int:
    """Two lengths are timed, since the events also see the launch."""
    wanted = cycles / gpu.attribute(CLOCK_KHZ)
    turns = LEAST_TURNS
    first = last = milliseconds(gpu, launch.with_turns(turns))
    if TURNS not in launch.arguments:
        return 0
    while last - first < wanted / 3 and turns < cycles:
        turns *= 6
        last = milliseconds(gpu, launch.with_turns(turns))
    return max(LEAST_TURNS, round(wanted * (turns - LEAST_TURNS) / (last - first)))


def calibrate(gpu: Gpu, launch: Launch) -> int:
    return turns_for(gpu, launch, CASE_CYCLES)


def profile(gpu: Gpu, launch: Launch) -> bool:
    with gpu.load(launch) as kernel:
        gpu.run(kernel)
        gpu.call("cuProfilerStart")
        gpu.run(kernel)
        gpu.call("cuProfilerStop")
    return True


def duration(gpu: Gpu, launch: Launch) -> dict[str, Any]:
    """The launch is queued seven times after a rest, and the first of them is left out."""
    trace = tracer()
    with gpu.load(launch) as kernel:
        gpu.run(kernel)
        time.sleep(REST_SECONDS)
        for _ in range(REPEATS):
            gpu.queue(kernel, gpu.streams[0])
        gpu.call("cuCtxSynchronize")
    times = trace.microseconds()[2:]
    return {"microseconds": round(median(times), 2), "microseconds_range": [round(min(times), 2), round(max(times), 2)]}


def pair(gpu: Gpu, launches: tuple[Launch, Launch]) -> dict[str, Any]:
    turns = [turns_for(gpu, launch, PAIR_CYCLES) for launch in launches]
    with gpu.load(launches[0].with_turns(turns[0])) as first, gpu.load(launches[1].with_turns(turns[1])) as second:
        alone = [median(gpu.run(kernel)[0] for _ in range(5)) for kernel in (first, second)]
        runs = [gpu.run(first, second) for _ in range(9)]
    speeds = [[alone[i] / run[i] for run in runs] for i in range(2)]
    return {"turns": turns, "relative_speed": [round(median(each), 3) for each in speeds],
            "spread": round(max(max(each) - min(each) for each in speeds), 3)}


TASKS: dict[str, Any] = {"calibrate": calibrate, "profile": profile, "duration": duration, "pair": pair,
                         "outputs": outputs}


def attempt(task: str, items: Sequence[object], under: Sequence[str] = ()) -> list[Any]:
    """The results, up to the first item that fails. `under` is a program that the child runs under."""
    with tempfile.NamedTemporaryFile() as order:
        Path(order.name).write_bytes(pickle.dumps((task, items)))
        child = subprocess.run([*under, sys.executable, "-m", "laboratory.worker", order.name],
                               cwd=Path(__file__).parent.parent, stdout=subprocess.PIPE, text=True)
    return [json.loads(line) for line in child.stdout.splitlines()]


def perform(task: str, items: Sequence[object]) -> list[Any]:
    """A result for every item: None where it failed."""
    results: list[Any] = []
    while len(results) < len(items):
        results += attempt(task, items[len(results):])
        if len(results) < len(items):
            print(f"{task} failed for {items[len(results)]}", file=sys.stderr)
            results.append(None)
    return results


def main() -> None:
    task, items = pickle.loads(Path(sys.argv[1]).read_bytes())
    gpu = Gpu()
    for item in items:
        signal.alarm(SECONDS_PER_ITEM)
        print(json.dumps(TASKS[task](gpu, item)), flush=True)


if __name__ == "__main__":
    main()
