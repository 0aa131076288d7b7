"""Reports, whose fields are read from the library's JSON, so that the two never differ."""

import json
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from . import _core


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_wrapped(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


class Record(Mapping[str, Any]):
    """An object of errprop's JSON. Read a field as `record.u` or `record["u"]`; null is None."""

    __module__ = "errprop"

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._fields[name])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as copy and pickle ask for, before there are any fields
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(f"there is no field '{name}' among {', '.join(self)}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"Record({self._fields!r})"

    def to_dict(self) -> dict[str, Any]:
        """A copy, in plain dicts and lists."""
        return deepcopy(self._fields)


class Report(Record):
    """All that `errprop --json` gives. `str` gives the text, and `format(report, "latex")` or
    `f"{report:csv}"` any other of the program's formats.
    """

    __module__ = "errprop"

    def __init__(self, text_in: Callable[[str], str]) -> None:
        self._text_in = text_in

    @cached_property
    def _fields(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(json.loads(self._text_in("json")))

    def __format__(self, name: str) -> str:
        return self._text_in(name or "text").rstrip("\n")

    def __repr__(self) -> str:
        return format(self)

    def _repr_markdown_(self) -> str:
        return format(self, "markdown")

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, ({name: self._text_in(name) for name in _core.formats}.__getitem__,)
