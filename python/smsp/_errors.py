"""The failures that are the user's to mend."""


class InputError(ValueError):
    """Bad input. `message` is the cause alone; `file` and `line` are its place, or None when it has none."""

    __module__ = "smsp"

    def __init__(self, message: str, file: str | None = None, line: int | None = None, text: str | None = None) -> None:
        place = ":".join(str(part) for part in (file, line) if part)
        super().__init__(text or (f"{place}: {message}" if place else message))
        self.message = message
        self.file = file
        self.line = line


class KernelFault(RuntimeError):
    """A launch that would fail on a GPU too. `cuda_error` is the number of the cudaError_t that it would give."""

    __module__ = "smsp"

    def __init__(self, text: str, cuda_error: int = 0) -> None:
        super().__init__(text)
        self.cuda_error = cuda_error
