# The module that python/binding builds.
from typing import ClassVar, Sequence

version: str

class LoadOptions:
    def __init__(self, kernel: str | None, form: str | None, arch: str | None, nvcc: Sequence[str], /) -> None: ...

class LoadedKernel:
    file: str
    name: str
    target: str
    parameter_bytes: list[int]
    registers: int | None
    static_shared_bytes: int | None
    launches: list[str]

def load(path: bytes, options: LoadOptions, /) -> LoadedKernel: ...
def load_content(content: str | bytes, name: str, options: LoadOptions, /) -> LoadedKernel: ...

class Gpu:
    name: str
    capability: int
    threads_per_block: int
    shared_bytes_per_block: int
    def __init__(self, name: str, /) -> None: ...

class Buffer:
    def __init__(self, size: int | None, content: bytes | None, /) -> None: ...

class Pointer:
    def __init__(self, buffer: Buffer | None, offset: int, /) -> None: ...

class ByValue:
    def __init__(self, size: int, content: bytes | None, alignment: int | None, /) -> None: ...

class TensorMap:
    def __init__(self, type: str, dimensions: Sequence[int], box: Sequence[int], strides: Sequence[int],
                 swizzle_bytes: int, l2_promotion_bytes: int, base: Pointer, /) -> None: ...

class Access:
    __members__: ClassVar[dict[str, Access]]

class Window:
    def __init__(self, begin: int | None, cycles: int, /) -> None: ...

# These two have an attribute for each keyword of smsp.simulate.
class KernelOptions: ...
class Options: ...

class KernelRun:
    def __init__(self, kernel: LoadedKernel, options: KernelOptions, /) -> None: ...

class Answer:
    json: str
    def text(self) -> str: ...
    def page(self) -> str: ...
    def text_of_run(self, index: int, /) -> str: ...

class SweepLists:
    def __init__(self, settings: Sequence[tuple[str, Sequence[str]]], warps: Sequence[int],
                 blocks: Sequence[Sequence[int]], grids: Sequence[Sequence[int]], threads: Sequence[int],
                 /) -> None: ...

class Query:
    def __init__(self, kernel: LoadedKernel, run: KernelOptions, options: Options, /) -> None: ...
    def simulate(self) -> Answer: ...
    def compare(self, after: Query, /) -> Answer: ...
    def sweep(self, lists: SweepLists, /) -> Answer: ...
    def page(self, launch: int | None, /) -> str: ...
