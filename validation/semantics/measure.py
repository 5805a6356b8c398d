"""Runs the kernels of this folder on an H100, and writes their SASS and vectors.txt.

    cd validation && python3 -m semantics.measure
"""
import csv
import ctypes
import re
import sys
import tempfile
import zlib
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

from laboratory.gpu import Buffer, Gpu
from laboratory.toolkit import output_of

HERE = Path(__file__).parent
TARGETS = {"operations": ["sm_75", "sm_86", "sm_90"], "flow": ["sm_90"], "banks": ["sm_90"]}
METRICS = ["smsp__inst_executed.sum", "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"]
ROWS = 128
ALL = 0xffffffff
# The parameters of banks.cu: strides, lanes that share addresses in several ways, and lanes that are off.
PATTERNS = [(31, stride, 0, ALL) for stride in (0, 1, 2, 3, 8, 32)] + [
    (31, 1, 1, ALL), (31, 1, 2, ALL), (31, 1, 3, ALL), (31, 1, 4, ALL), (29, 1, 0, ALL), (1, 1, 0, ALL),
    (3, 1, 0, ALL), (7, 1, 0, ALL), (15, 1, 0, ALL), (30, 2, 0, ALL), (24, 4, 0, ALL), (31, 0x9e3779b9, 22, ALL)]
PARTIAL = [(31, 1, 0, 1), (31, 1, 0, 0xff), (31, 1, 0, 0xffff), (31, 1, 0, 0x55555555), (31, 4, 0, 0x00ff00ff)]


class Case(NamedTuple):
    source: str
    kernel: str
    blocks: int
    threads: int
    parameters: tuple[int, int, int, int]


def cases() -> list[Case]:
    def kernels(source: str) -> list[str]:
        return re.findall(r"^(?:KERNEL|BANKS)\((\w+)", (HERE / f"{source}.cu").read_text(), re.MULTILINE)

    return ([Case("operations", kernel, 256, 32, (0, 0, 0, 0)) for kernel in kernels("operations")]
            + [Case("flow", kernel, 4, 96, (8, 75, 0, 0)) for kernel in kernels("flow")]
            + [Case("banks", kernel, 1, 32, pattern) for kernel in kernels("banks")
               for pattern in PATTERNS + ([] if kernel.startswith("matrix") else PARTIAL)])


def compile_all(folder: Path) -> None:
    """The listings keep addresses and instructions only, as nothing is timed."""
    (HERE / "sass").mkdir(exist_ok=True)
    for source, targets in TARGETS.items():
        for target in targets:
            cubin = folder / f"{source}.{target}.cubin"
            output_of("nvcc", "-std=c++17", "-cubin", f"-arch={target}", "-o", cubin, HERE / f"{source}.cu")
            lines = re.findall(r"code for \w+|Function : \w+|/\*\w+\*/.*?;", output_of("cuobjdump", "-sass", cubin))
            text = "".join(" ".join(line.split()) + "\n" for line in lines if not line.endswith("NOP;"))
            (HERE / "sass" / f"{source}.{target}.sass").write_text(text.replace(".reuse", ""))


def run(gpu: Gpu, folder: Path, case: Case) -> list[bytes]:
    """The rows of results, down to the last that is not all zero."""
    if case.source not in gpu.modules:
        gpu.modules[case.source] = gpu.create("cuModuleLoad", bytes(folder / f"{case.source}.sm_90.cubin"))
    function = gpu.create("cuModuleGetFunction", gpu.modules[case.source], case.kernel.encode())
    row = 4 * case.blocks * case.threads
    owned: list[Buffer] = []
    out, data = (c_uint64(gpu.buffer("ptr", ROWS * row, owned)) for _ in range(2))
    gpu.call("cuMemsetD8_v2", out, 0, c_size_t(ROWS * row))
    values = [out, data, *map(c_uint32, case.parameters)]
    gpu.call("cuLaunchKernel", function, case.blocks, 1, 1, case.threads, 1, 1, 0, None,
             (c_void_p * len(values))(*map(ctypes.addressof, values)), None)
    host = ctypes.create_string_buffer(ROWS * row)
    gpu.call("cuMemcpyDtoH_v2", host, out, c_size_t(ROWS * row))
    for allocation in owned:
        gpu.call("cuMemFree_v2", c_uint64(allocation.address))
    raw = host.raw
    return [raw[start:start + row] for start in range(0, len(raw.rstrip(b"\0")), row)]


def run_all(folder: Path) -> list[list[bytes]]:
    gpu = Gpu()
    return [run(gpu, folder, case) for case in cases()]


def measure(folder: Path) -> None:
    log = output_of("ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw",
                    "--print-units", "base", "--metrics", ",".join(METRICS), sys.executable, "-m", "semantics.measure",
                    folder)
    counters = [row for row in csv.DictReader(line for line in log.splitlines() if line.startswith('"')) if row["ID"]]
    lines = ["# 1: source kernel blocks threads p0 p1 p2 p3 instructions wavefronts, then the CRC-32 of each result"]
    for case, counted, rows in zip(cases(), counters, run_all(folder), strict=True):
        counts = [counted[metric].replace(",", "") for metric in METRICS]
        lines.append(" ".join(map(str, [*case[:4], *case.parameters, *counts, *(f"{zlib.crc32(r):x}" for r in rows)])))
    (HERE / "vectors.txt").write_text("\n".join(lines) + "\n")


def main() -> None:
    if len(sys.argv) > 1:  # under Nsight Compute
        run_all(Path(sys.argv[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        compile_all(Path(folder))
        measure(Path(folder))


if __name__ == "__main__":
    main()
