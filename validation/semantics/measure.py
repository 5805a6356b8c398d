"""Runs the kernels of this folder on an H100, and writes their SASS, vectors.txt and textures.txt.

    cd validation && python3 -m semantics.measure
"""
import csv
import ctypes
import re
import struct
import sys
import tempfile
import zlib
from ctypes import c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

from laboratory.gpu import Gpu
from laboratory.toolkit import output_of

from . import texture_objects

HERE = Path(__file__).parent
TARGETS = {"operations": ["sm_75", "sm_86", "sm_90", "sm_120"],
           "forms": ["sm_75", "sm_86", "sm_90", "sm_100a", "sm_120a"],
           "textures": ["sm_86", "sm_90", "sm_120"], "flow": ["sm_90"], "banks": ["sm_90"]}
METRICS = ["smsp__inst_executed.sum", "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"]
KEPT = re.compile(r"code for \w+|Function : \w+|/\*\w+\*/.*FSEL.*NAN.*|/\*\w+\*/.*?;")
ROWS = 128
TEXTURE_BLOCKS = 32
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
        return re.findall(r"^(?:KERNEL|BANKS|FORMS)\((\w+)", (HERE / f"{source}.cu").read_text(), re.MULTILINE)

    return ([Case(source, kernel, 256, 32, (0, 0, 0, 0))
             for source in ("operations", "forms") for kernel in kernels(source)]
            + [Case("flow", kernel, 4, 96, (8, 75, 0, 0)) for kernel in kernels("flow")]
            + [Case("banks", kernel, 1, 32, pattern) for kernel in kernels("banks")
               for pattern in PATTERNS + ([] if kernel.startswith("matrix") else PARTIAL)])


def compile_all(folder: Path) -> None:
    """Nothing is timed, so the listings keep addresses and instructions only, and the encoding of a NaN."""
    (HERE / "sass").mkdir(exist_ok=True)
    for source, targets in TARGETS.items():
        for target in targets:
            cubin = folder / f"{source}.{target}.cubin"
            # These listings lack the bank of literals, which older targets would use.
            literals = ["-Xptxas", "--disable-optimizer-constants"] if target in ("sm_75", "sm_86") else []
            output_of("nvcc", "-std=c++17", "-cubin", f"-arch={target}", *literals, "-o", cubin, HERE / f"{source}.cu")
            lines = KEPT.findall(output_of("cuobjdump", "-sass", cubin))
            text = "".join(" ".join(line.split()) + "\n" for line in lines if not line.endswith("NOP;"))
            (HERE / "sass" / f"{source}.{target}.sass").write_text(text.replace(".reuse", ""))


def function_of(gpu: Gpu, folder: Path, source: str, kernel: str) -> c_void_p:
    if source not in gpu.modules:
        gpu.modules[source] = gpu.create("cuModuleLoad", bytes(folder / f"{source}.sm_90.cubin"))
    return gpu.create("cuModuleGetFunction", gpu.modules[source], kernel.encode())


def launch(gpu: Gpu, function: c_void_p, blocks: int, threads: int, arguments: list[bytes]) -> list[bytes]:
    """The rows of results, down to the last that is not all zero. They are the kernel's first parameter."""
    row = 4 * blocks * threads
    out = gpu.create("cuMemAlloc_v2", c_size_t(ROWS * row))
    gpu.call("cuMemsetD8_v2", out, 0, c_size_t(ROWS * row))
    values = [bytes(out), *arguments]
    gpu.call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, None, (c_char_p * len(values))(*values), None)
    host = ctypes.create_string_buffer(ROWS * row)
    gpu.call("cuMemcpyDtoH_v2", host, out, c_size_t(ROWS * row))
    gpu.call("cuMemFree_v2", out)
    raw = host.raw
    return [raw[start:start + row] for start in range(0, len(raw.rstrip(b"\0")), row)]


def run(gpu: Gpu, folder: Path, case: Case) -> list[bytes]:
    data = gpu.buffer("ptr", ROWS * 4 * case.blocks * case.threads, [])
    rows = launch(gpu, function_of(gpu, folder, case.source, case.kernel), case.blocks, case.threads,
                  [struct.pack("Q", data), *(struct.pack("I", parameter) for parameter in case.parameters)])
    gpu.call("cuMemFree_v2", c_uint64(data))
    return rows


def use_texture(gpu: Gpu, folder: Path, texture: texture_objects.Texture) -> tuple[int, list[bytes]]:
    """The bit of its form and the rows of results. What a surface holds afterwards comes before them."""
    bits = {name: int(bit) for bit, name in re.findall(r"FORM\((\d+), (\w+)", (HERE / "textures.cu").read_text())}
    resource, memory = texture_objects.make_resource(gpu, texture)
    arguments = [bytes(texture_objects.make_object(gpu, texture, resource)), struct.pack("I", 1 << bits[texture.form]),
                 struct.pack("3I", *texture.scales())]
    kernel = function_of(gpu, folder, "textures", "use_surface" if texture.is_surface() else "use_texture")
    rows = launch(gpu, kernel, TEXTURE_BLOCKS, 32, arguments)
    if texture.is_surface():
        rows.insert(0, texture_objects.copy(gpu, texture, 0, memory, to_array=False))
    return bits[texture.form], rows


def checksums(rows: list[bytes]) -> list[str]:
    return [f"{zlib.crc32(row):x}" for row in rows]


def measure_textures(folder: Path) -> None:
    gpu = Gpu()
    fields = " ".join(texture_objects.Texture._fields)
    lines = [f"# 1: {fields} bit, then the CRC-32 of a surface and of each result"]
    for texture in texture_objects.all_textures():
        bit, rows = use_texture(gpu, folder, texture)
        lines.append(" ".join(map(str, [*texture, bit, *checksums(rows)])))
    (HERE / "textures.txt").write_text("\n".join(lines) + "\n")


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
        lines.append(" ".join(map(str, [*case[:4], *case.parameters, *counts, *checksums(rows)])))
    (HERE / "vectors.txt").write_text("\n".join(lines) + "\n")


def main() -> None:
    if len(sys.argv) > 1:  # under Nsight Compute
        run_all(Path(sys.argv[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        compile_all(Path(folder))
        measure(Path(folder))
        measure_textures(Path(folder))


if __name__ == "__main__":
    main()
