"""Times every configuration of kernels.py on a real GPU, with PyTorch's profiler. Usage: measure.py > FILE.json"""
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
import triton
from kernels import PROBLEMS, Problem, digest_of_sass

LAUNCHES = 20
# Long enough for the card to leave its power limit, so that no configuration pays for the one before.
PAUSE_SECONDS = 0.1


def measure(problem: Problem) -> dict[str, dict[str, Any]]:
    tensors = [torch.randn(shape, dtype=torch.bfloat16, device="cuda") for shape in problem.shapes]
    arguments = [*tensors, *problem.scalars]
    with ThreadPoolExecutor() as pool, triton.AsyncCompileMode(pool):
        for config in problem.configs:
            problem.kernel.warmup(*arguments, grid=problem.grid, **config.all_kwargs())

    cubins = {}
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for config in problem.configs:
            try:
                for _ in range(LAUNCHES):
                    cubins[str(config)] = problem.kernel[problem.grid](*arguments, **config.all_kwargs()).asm["cubin"]
            except triton.OutOfResources:
                continue
            torch.cuda.synchronize()
            time.sleep(PAUSE_SECONDS)
    launches = sorted((event.time_range.start, event.device_time) for event in profile.events()
                      if event.name == problem.kernel.__name__)
    if len(launches) != LAUNCHES * len(cubins):
        raise SystemExit(f"the profiler saw {len(launches)} of {LAUNCHES * len(cubins)} launches")

    with ThreadPoolExecutor() as pool:
        digests = pool.map(digest_of_sass, cubins.values())
    medians = [statistics.median(duration for _, duration in launches[first:first + LAUNCHES])
               for first in range(0, len(launches), LAUNCHES)]
    return {config: {"microseconds": round(median, 2), "sass": digest}
            for config, median, digest in zip(cubins, medians, digests)}


if __name__ == "__main__":
    print(json.dumps({"gpu": torch.cuda.get_device_name(), "triton": triton.__version__,
                      "ptxas": triton.knobs.nvidia.ptxas.version,
                      "kernels": {name: measure(problem) for name, problem in PROBLEMS.items()}}, indent=1))
