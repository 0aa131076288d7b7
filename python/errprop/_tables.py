"""Dicts and data frames as the library's columns. Only those that a job uses are converted."""

import os
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._messages import refusal

# Those by which a column is judged to hold numbers or text.
_FIRST_ROWS = 200


class Table(Protocol):
    """Columns by name: a dict of arrays, a pandas or Polars frame, or a structured array."""

    def __getitem__(self, name: Any, /) -> Any: ...


def _is_missing(cell: Any) -> bool:
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA is neither true nor false
        return True
    except ValueError:  # an array within a cell
        return False


def _array_of(cells: Any) -> NDArray[Any]:
    try:
        return np.asarray(cells)
    except ValueError:  # lists of several lengths
        return np.fromiter(cells, object)


class Column:
    def __init__(self, title: str, cells: Any) -> None:
        self.title = title
        self._cells = cells
        self._numbers: dict[int, NDArray[np.float64]] = {}  # which the library points into
        try:
            self.rows = len(cells)
            first = _array_of(self._first(_FIRST_ROWS))
        except (TypeError, KeyError):
            first = np.asarray(None)
        if first.ndim == 0:
            raise refusal(
                f"the column {title} is no array, but of type {type(cells).__name__}",
                "type what all rows share as a statement, such as k=2±0.1 or x=@x±0.1",
            )
        self.is_numeric = first.ndim == 1 and (
            first.dtype.kind in "biuf"
            or (
                first.dtype == object
                and all(isinstance(cell, Real | Decimal) or _is_missing(cell) for cell in first)
            )
        )

    def _first(self, count: int) -> Any:
        if count >= self.rows:
            return self._cells
        return getattr(self._cells, "iloc", self._cells)[:count]

    def numbers(self, count: int) -> NDArray[np.float64]:
        """The first `count`, with no copy where they are contiguous doubles already."""
        cells = self._first(count)
        array = _array_of(cells)
        if array.dtype == object:
            array = np.array([np.nan if _is_missing(cell) else cell for cell in array], object)
        try:
            numbers = np.require(array, np.float64, ["CONTIGUOUS", "ALIGNED"])
        except (TypeError, ValueError, OverflowError) as cause:
            raise refusal(
                f"{self.title} has a cell that is not a number: {cause}",
                "write NaN for a missing cell",
            ) from None
        if np.ma.isMaskedArray(cells):
            numbers = np.where(np.ma.getmaskarray(cells), np.nan, numbers)
        # Another thread may be reading the array that it made.
        return self._numbers.setdefault(count, numbers)

    def texts(self, count: int) -> list[str]:
        cells = self._first(count)
        listed = cells.tolist() if isinstance(cells, np.ndarray) else cells
        return [
            "" if _is_missing(c) else c.decode(errors="replace") if isinstance(c, bytes) else str(c)
            for c in listed
        ]


def _require_one_index(columns: dict[Any, Any]) -> None:
    """Rows are paired by position, where pandas would pair its series by their labels."""
    series = [(name, cells.index) for name, cells in columns.items() if hasattr(cells, "iloc")]
    for name, index in series[1:]:
        if len(index) == len(series[0][1]) and not index.equals(series[0][1]):
            raise refusal(
                f"the series {series[0][0]} and {name} have different indexes",
                "give pandas.DataFrame(table) to pair them by label, or .to_numpy() by position",
            )


def columns_of(table: Any) -> list[Column]:
    if hasattr(type(table), "collect"):
        raise refusal("a lazy frame has no cells yet", "give table.collect()")
    if hasattr(table, "keys"):
        names = table.keys()
    else:
        names = getattr(getattr(table, "dtype", None), "names", None)
        names = names or getattr(table, "columns", None)
    if names is None or len(names) == 0:
        raise refusal(
            f"a table must have named columns, and this {type(table).__name__} has none",
            'give a data frame, or a dict such as {"x": x, "x_err": u}',
        )
    _require_one_index({name: table[name] for name in names})
    return [Column(str(name), table[name]) for name in names]


def file_or_columns(table: Any) -> str | list[Column]:
    return os.fsdecode(table) if isinstance(table, str | os.PathLike) else columns_of(table)
