"""The exceptions, which the native module raises."""


class Error(Exception):
    """The input was refused. `line` and `column` count from 1 in a text, and `word` from 0 in SPIR-V."""

    def __init__(
        self, message: str, line: int | None = None, column: int | None = None, word: int | None = None
    ) -> None:
        super().__init__(message, line, column, word)
        self.message = message
        self.line = line
        self.column = column
        self.word = word

    def __str__(self) -> str:
        return self.message if self.line is None else f"{self.line}:{self.column}: {self.message}"


class InternalError(Error):
    """The fault is lanefold's own."""
