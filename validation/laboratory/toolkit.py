"""Compiles, edits and disassembles kernels."""
import json
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from . import mixes
from .catalogue import Launch, launches_in

KERNELS = Path(__file__).parent.parent / "kernels"
RESERVED_SHARED = 1024
RZ = 255
REUSE_FLAGS = 0xf << 122
# The first bit of each register field that an edit overwrites with RZ. DMUL has no third source.
DESTINATION, SOURCES = [16], {"FFMA": [24, 32, 64], "DMUL": [24, 32]}
EDITS = {"fewer": (False, 1), "nosrc": (False, 3), "nodst": (True, 0), "none": (True, 3)}  # destination, sources


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_source(group: str, source: str, cubin: Path) -> list[Launch]:
    cubin.with_suffix(".cu").write_text(source)
    output_of("nvcc", "-std=c++17", "-cubin", "-gencode=arch=compute_90a,code=sm_90a", "-I", KERNELS, "-o", cubin,
              cubin.with_suffix(".cu"))
    return list(launches_in(source, group, str(cubin)))


def compile_triton(folder: Path) -> list[Launch]:
    script = KERNELS / "triton_kernels.py"
    try:
        shared = json.loads(output_of(sys.executable, script, folder))
    except subprocess.CalledProcessError:
        print("the Triton kernels did not compile, and are left out", file=sys.stderr)
        return []
    return [replace(launch, cubin=str(folder / f"{launch.kernel}.cubin"), dynamic_shared=shared[launch.kernel])
            for launch in launches_in(script.read_text(), "triton", "")]


def compile_all(folder: Path) -> list[Launch]:
    sources = [(path.stem, path.read_text()) for path in sorted(KERNELS.glob("*.cu"))] + mixes.sources()
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(compile_triton, folder)]
        jobs += [pool.submit(compile_source, *source, folder / f"{i}.cubin") for i, source in enumerate(sources)]
    launches = [launch for job in jobs for launch in job.result()]
    if twice := [name for name, count in Counter(launch.id for launch in launches).items() if count > 1]:
        raise ValueError(f"several launches are called {twice[0]}: give them a `name:`")
    return launches


def listing(launch: Launch) -> str:
    """What cuobjdump prints, without its alignment, which is half of it."""
    text = output_of("cuobjdump", "-sass", "-fun", launch.kernel, launch.cubin)
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())


def resources(launch: Launch) -> tuple[int, int]:
    """Registers per thread, and shared memory per block."""
    usage = re.findall(r"REG:(\d+) .*?SHARED:(\d+)",
                       output_of("cuobjdump", "-res-usage", "-fun", launch.kernel, launch.cubin))[0]
    return int(usage[0]), max(int(usage[1]) - RESERVED_SHARED, 0) + launch.dynamic_shared


def edited(launch: Launch, edit: str) -> Launch:
    """The same kernel, with register fields of every FFMA and DMUL overwritten and their reuse flags cleared."""
    destination, sources = EDITS[edit]
    before, after = b"", b""
    for text, low, high in re.findall(r"/\*\w+\*/ (.*) /\* (0x\w+) \*/\n/\* (0x\w+) \*/", listing(launch)):
        word = int(high, 16) << 64 | int(low, 16)
        before += word.to_bytes(16, "little")
        if (opcode := text.split()[0]) in SOURCES and re.fullmatch(r"\w+( R\w+(\.reuse)?,?)+ ;", text):
            for bit in DESTINATION * destination + SOURCES[opcode][::-1][:sources]:
                word |= RZ << bit
            word &= ~REUSE_FLAGS
        after += word.to_bytes(16, "little")
    name = f"{launch.kernel}.{edit}"
    cubin = Path(launch.cubin).with_name(f"{name}.cubin")
    cubin.write_bytes(Path(launch.cubin).read_bytes().replace(before, after))
    return replace(launch, id=launch.id.replace(launch.kernel, name), listing=name, cubin=str(cubin))
