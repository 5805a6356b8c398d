#!/usr/bin/python3
"""Times many short simulations from Python, on one thread and on two. Run it with PYTHONPATH=build/python."""
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import smsp

ROOT = Path(__file__).resolve().parents[1]
CALLS = 1000


def measure(file: str, threads: int) -> str:
    kernel = smsp.load(ROOT / file)
    start, processor = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda call: smsp.simulate(kernel, warps=1 + call % 4).cycles, range(CALLS)))
    return f"{time.perf_counter() - start:.2f} s, and {time.process_time() - processor:.2f} s of processor time"


if __name__ == "__main__":
    for name in ("traces/add_chain.trace", "examples/row_sums.sass"):
        for count in (1, 2):
            print(f"{CALLS} simulations of {name} on {count} of Python's threads: {measure(name, count)}")
