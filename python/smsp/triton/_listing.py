"""The SASS of a compiled Triton kernel, marked with the lines of the user's own Python."""
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import triton

from .._errors import InputError

_CACHED_NAME = "smsp-1.sass"
_PTX_FILE = re.compile(r'^\s*\.file\s+\d+\s+"(.*)"', re.MULTILINE)
_PTX_CALLS = re.compile(r"^\s*\.loc\s.*// (.* @\[ .*)$", re.MULTILINE)
_FRAME = re.compile(r"(?:^|@\[ )(.+?):(\d+):\d+")
_SASS_MARK = re.compile(r'//## File "(.*)", line (\d+)')

Place = tuple[str, int]


def _is_tritons(file: str) -> bool:
    return Path(file).is_relative_to(Path(triton.__file__).parent)


def _callers(ptx: str) -> dict[Place, set[Place]]:
    """For each line of Triton's library, the user's lines that lead to it. Only the PTX's comments have the calls."""
    paths = {Path(path).name: path for path in _PTX_FILE.findall(ptx)}
    callers: dict[Place, set[Place]] = {}
    for chain in set(_PTX_CALLS.findall(ptx)):
        frames = [(paths[name], int(line)) for name, line in _FRAME.findall(chain) if name in paths]
        users = [frame for frame in frames if not _is_tritons(frame[0])]
        if users and users[0] != frames[0]:
            callers.setdefault(frames[0], set()).add(users[0])
    return callers


def _with_users_lines(sass: str, ptx: str) -> str:
    """A cubin places the code of tl.sum and its kin in Triton's own files. Where several of the user's lines call one
    of those, the nearest to that of the instructions before is taken."""
    callers = _callers(ptx)
    latest = ("", 0)

    def remark(mark: re.Match[str]) -> str:
        nonlocal latest
        place = (mark[1], int(mark[2]))
        if place in callers:
            latest = min(callers[place], key=lambda each: (each[0] != latest[0], abs(each[1] - latest[1]), each))
        elif not (_is_tritons(place[0]) and latest[0]):
            latest = place
        return f'//## File "{latest[0]}", line {latest[1]}'

    return _SASS_MARK.sub(remark, sass)


def listing_of(compiled: Any) -> str:
    """The path of a file in Triton's cache. Triton brings an nvdisasm of its own, so the PATH need not have one."""
    cache = triton.runtime.cache.get_cache_manager(compiled.hash)
    if path := cache.get_file(_CACHED_NAME):
        return str(path)
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        cubin.write(compiled.asm["cubin"])
        cubin.flush()
        done = subprocess.run([triton.knobs.nvidia.nvdisasm.path, "-g", "-hex", cubin.name], capture_output=True,
                              encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise InputError(f"nvdisasm failed on {compiled.name}:\n{done.stderr}")
    return str(cache.put(_with_users_lines(done.stdout, compiled.asm.get("ptx", "")).encode(), _CACHED_NAME))
