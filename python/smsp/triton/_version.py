"""Specialising as a launch does takes parts of Triton that are private, and that change from release to release."""
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import triton

TESTED = "3.6"


class UntestedTriton(RuntimeError):
    """The installed Triton does something otherwise than the version that smsp was tested with."""

    __module__ = "smsp.triton"

    def __init__(self, difference: str) -> None:
        super().__init__(f"smsp.triton was tested with Triton {TESTED}, and Triton {triton.__version__} differs in "
                         f"{difference}; pip install 'triton=={TESTED}.*' gets the tested one")


def is_tested() -> bool:
    return bool(triton.__version__.split(".")[:2] == TESTED.split("."))


def warn_if_untested() -> None:
    if not is_tested():
        warnings.warn(f"smsp.triton was tested with Triton {TESTED}, and this is {triton.__version__}; the code that "
                      "it simulates may not be that of a real launch")


@contextmanager
def relying_on(part: str) -> Iterator[None]:
    """With another version, turns the failure of a private interface into a message that names it."""
    try:
        yield
    except (AttributeError, ImportError, KeyError, TypeError) as error:
        if is_tested():
            raise
        raise UntestedTriton(f"{part} ({error})") from error
