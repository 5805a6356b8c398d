"""Runs each kernel of validation/kernels and validation/semantics/launches on an H100, and stores what it wrote.

    cd validation && python3 -m outputs.measure             on the GPU: writes h100.jsonl
    cd validation && python3 -m outputs.measure listings    anywhere: writes listings.tar.xz
"""
import io
import json
import re
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import prod
from pathlib import Path

from laboratory import toolkit, worker
from laboratory.catalogue import TURNS, Launch, launches_in

HERE = Path(__file__).parent
SEMANTICS = HERE.parent / "semantics" / "launches"
EVERY_TARGET = ["sm_75", "sm_80", "sm_90a", "sm_120a"]
TARGETS = {"cooperation": EVERY_TARGET, "memory": EVERY_TARGET, "mma": [*EVERY_TARGET, "sm_89"],
           "scaled_mma": ["sm_90a", "sm_120a"], "tma": ["sm_90a"], "wgmma": ["sm_90a"]}
# These read constant banks, which the listings in validation/h100 lack.
WITH_CONSTANTS = {"clenshaw_series": "app-compute", "fence_latency": "memory-units", "fir_filter": "app-shared"}
FEW_TURNS = 5
# The blocks of these read what the first one overwrites, so only a single block has one right result.
RACING = {"divergent_shading"}
SMALL_SIDE = 1024
TWO_WAVES = 264
FEW_BLOCKS = 4
# The type of the results of each kernel whose rounding is not modelled to the bit: that of MMAs, MUFU or float atomics.
APPROXIMATE = {
    "f32": """attention_mma black_scholes copy_async_gemm divergent_shading fft_512 gemm_bf16_64x64 gemm_f16_16x32
        gemm_tf32 hmma_one_chain norm_1_thread_per_row norm_2_all_sms norm_3_warp_per_row norm_4_one_pass
        power_iteration ray_march rounded_mmas sum_of_squares tma_wgmma_gemm tri_cumsum tri_row_softmax
        warp_softmax wgmma_f16_n256 wgmma_fp8_n128 wgmma_tf32_n64""",
    "f16": """tri_attention tri_attention_128x128 tri_attention_128x64 tri_layernorm tri_matmul_128x128
        tri_matmul_128x256 tri_matmul_128x64 tri_matmul_256x64 tri_matmul_64x64""",
    "bf16": """attention_causal attention_in_turn attention_overlapped hgemm_1_one_tile hgemm_2_large_tile
        hgemm_3_specialised hgemm_4_wide_tile hgemm_5_persistent hgemm_6_multicast hgemm_7_tma_store"""}


def compile_for(source: Path, target: str, folder: Path) -> Path:
    cubin = folder / f"{source.stem}.{target}.cubin"
    toolkit.output_of("nvcc", "-std=c++17", "-cubin", f"-arch={target}", "-Xptxas=-w", "-o", cubin, source)
    return cubin


def listing(cubin: Path) -> bytes:
    """Without the addresses, the comments and the debugging data."""
    sections = re.split(r"\n//-{5,} ", toolkit.output_of("nvdisasm", cubin))
    kept = [section.partition("\n")[2] for section in sections[1:] if not section.startswith((".debug", ".note"))]
    text = re.sub(r"/\*\w+\*/|\.reuse", "", "\n".join(sections[:1] + kept))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "".join(line + "\n" for line in lines if line).encode()


def write_listings(folder: Path) -> None:
    jobs = [(SEMANTICS / f"{name}.cu", target) for name, targets in TARGETS.items() for target in targets]
    jobs += [(toolkit.KERNELS / f"{name}.cu", "sm_90a") for name in sorted(set(WITH_CONSTANTS.values()))]
    with tarfile.open(HERE / "listings.tar.xz", "w:xz") as archive:
        for source, target in jobs:
            text = listing(compile_for(source, target, folder))
            entry = tarfile.TarInfo(f"{source.stem}.{target}.sass")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))


def shortened(launch: Launch) -> Launch:
    """A few turns, the first blocks of a large grid or a corner of a large matrix show whether values are right."""
    grid, arguments = launch.grid, launch.with_turns(FEW_TURNS).arguments
    if not launch.cooperative and (prod(grid) > TWO_WAVES or TURNS not in launch.arguments):
        grid = tuple(min(blocks, FEW_BLOCKS * side) for blocks, side in zip(grid, launch.cluster or (1, 1, 1)))
    if launch.kernel in RACING:
        grid = (1, 1, 1)
    if launch.group.endswith("gemm-ladder"):
        arguments = tuple(f"i32={min(int(word[4:]), SMALL_SIDE)}" if word[:4] == "i32=" else word for word in arguments)
    return replace(launch, grid=grid, arguments=arguments)


def launches_with_listings(folder: Path) -> list[tuple[Launch, list[str]]]:
    with ThreadPoolExecutor() as pool:
        cubins = pool.map(lambda name: compile_for(SEMANTICS / f"{name}.cu", "sm_90a", folder), TARGETS)
        ours = {launch.kernel: launch for launch in reversed(toolkit.compile_all(folder))
                if not launch.group.startswith("mix")}
    found = [(launch, [f"{name}.{target}.sass" for target in TARGETS[name]]) for name, cubin in zip(TARGETS, cubins)
             for launch in launches_in((SEMANTICS / f"{name}.cu").read_text(), name, str(cubin))]
    return found + [(shortened(launch), [f"{WITH_CONSTANTS[name]}.sm_90a.sass" if name in WITH_CONSTANTS
                                         else f"h100/sass/{name}.sass"]) for name, launch in sorted(ours.items())]


def numbers_of(kernel: str) -> str | None:
    return next((element for element, kernels in APPROXIMATE.items() if kernel in kernels.split()), None)


def measure(folder: Path) -> None:
    cases = launches_with_listings(folder)
    results = worker.perform("outputs", [(launch, numbers_of(launch.kernel)) for launch, _ in cases])
    with (HERE / "h100.jsonl").open("w") as file:
        for (launch, listings), arguments in zip(cases, results):
            registers, shared_bytes = toolkit.resources(launch)
            print(json.dumps({"id": launch.id, "kernel": launch.kernel, "listings": listings, "grid": launch.grid,
                              "block": launch.block, "cluster": launch.cluster, "cooperative": launch.cooperative,
                              "registers": registers, "shared_bytes": shared_bytes, "arguments": arguments}),
                  file=file)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (write_listings if sys.argv[1:] == ["listings"] else measure)(Path(folder))


if __name__ == "__main__":
    main()
