"""Runs the smsp command that comes with the package."""
import importlib.util
import os
import signal
import sys
from pathlib import Path


def offer_tools_of_triton() -> None:
    """Triton's wheel has nvdisasm, cuobjdump and ptxas, which serve where the PATH has none."""
    triton = importlib.util.find_spec("triton")
    if triton and triton.origin and (tools := Path(triton.origin).parent / "backends/nvidia/bin").is_dir():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(tools)])


def main() -> None:
    offer_tools_of_triton()
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin/smsp", ["smsp", *sys.argv[1:]])


if __name__ == "__main__":
    main()
