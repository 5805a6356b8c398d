"""The one kind of failure that is the user's to mend."""


class InputError(ValueError):
    """Bad input. `message` is the cause alone; `file` and `line` are its place, or None when it has none."""

    __module__ = "smsp"

    def __init__(self, message: str, file: str | None = None, line: int | None = None, text: str | None = None) -> None:
        place = ":".join(str(part) for part in (file, line) if part)
        super().__init__(text or (f"{place}: {message}" if place else message))
        self.message = message
        self.file = file
        self.line = line
