"""Specialising as a launch does takes parts of Triton that are private, and that change from release to release."""
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import triton

TESTED = ("3.4", "3.5", "3.6")
VERSION = tuple(int(part) for part in triton.__version__.split(".")[:2])

if VERSION < (3, 4):
    raise ImportError(f"smsp.triton needs Triton {TESTED[0]} or later, and this is {triton.__version__}; "
                      f"pip install 'triton=={TESTED[-1]}.*' gets one", name="triton")


class UntestedTriton(RuntimeError):
    """The installed Triton does something otherwise than the version that smsp was tested with."""

    __module__ = "smsp.triton"

    def __init__(self, difference: str) -> None:
        super().__init__(f"smsp.triton was tested with Triton {TESTED[0]} to {TESTED[-1]}, and Triton "
                         f"{triton.__version__} differs in {difference}; pip install 'triton=={TESTED[-1]}.*' gets a "
                         "tested one")


def is_tested() -> bool:
    return ".".join(triton.__version__.split(".")[:2]) in TESTED


def warn_if_untested() -> None:
    if not is_tested():
        warnings.warn(f"smsp.triton was tested with Triton {TESTED[0]} to {TESTED[-1]}, and this is "
                      f"{triton.__version__}; the code that it simulates may not be that of a real launch")


@contextmanager
def relying_on(part: str) -> Iterator[None]:
    """With another version, turns the failure of a private interface into a message that names it."""
    try:
        yield
    except (AttributeError, ImportError, KeyError, TypeError) as error:
        if is_tested():
            raise
        raise UntestedTriton(f"{part} ({error})") from error
