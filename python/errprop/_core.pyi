from typing import Any

from numpy.typing import NDArray

from ._tables import Column

version: str
formats: list[str]

class Command:
    def __init__(self, arguments: tuple[str, ...], /) -> None: ...

class Answer:
    def text(self, format: str, /) -> str: ...

class Job:
    def __init__(
        self, statements: list[str], command: Command, tables: dict[str, str | list[Column]], /
    ) -> None: ...
    def evaluate(self) -> Answer: ...
    def rows(self, columns: list[Column], by: list[str], /) -> dict[str, NDArray[Any]]: ...
    def groups(self, table: str | list[Column], by: list[str], fits: bool, /) -> list[Answer]: ...
