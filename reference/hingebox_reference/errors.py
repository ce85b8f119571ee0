"""Errors that name a cause which the caller can fix."""


class InputError(ValueError):
    """The data, a setting or a file cannot be used."""


class ColumnError(InputError):
    """An error about one column, raised where only its number is known."""

    def __init__(self, column: int, cause: str) -> None:
        super().__init__(column, cause)
        self.column = column
        self.cause = cause

    def __str__(self) -> str:
        return f"Column {self.column} {self.cause}"
