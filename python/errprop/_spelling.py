"""Python's values as the words of a command line."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from math import isfinite
from numbers import Integral, Real
from os import PathLike
from typing import SupportsFloat

from ._messages import Error, refusal

Input = str | SupportsFloat | tuple[SupportsFloat, SupportsFloat]
_Single = str | float | PathLike[str]
Option = _Single | Sequence[_Single] | None

# The program's options that choose a mode or an output, and what serves in their place.
_INSTEAD = {
    "csv": "call rows(table) or reduce(table)",
    "fit": "call fit(table); or before rows(other), give calibration=table",
    "by": "give it to rows, reduce or fit",
    "omit_header": "rows gives arrays, with no header",
    "strict": "read each result's best.method",
    "color": "a report's text has no colour",
    "help": "call help(errprop.Job)",
    "version": "read errprop.__version__",
} | dict.fromkeys(["format", "json", "plain"], 'call format(report, "latex") or the like')


def _number(name: str, value: object) -> str:
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real | Decimal):
        if not isfinite(value):
            raise Error(f"{name} must be finite, and has {value}")
        return str(value if isinstance(value, Decimal) else float(value))
    raise refusal(
        f"{name} must be a number, (value, u) or text, and is of type {type(value).__name__}",
        'give arrays to Job.rows, and repeated readings as text, such as "[1.2, 1.3, 1.1]"',
    )


def statement(name: str, value: Input) -> str:
    if isinstance(value, str):
        return f"{name}={value}"
    if isinstance(value, tuple) and len(value) == 2:
        return f"{name}={_number(name, value[0])}±{_number(name, value[1])}"
    return f"{name}={_number(name, value)}"


def arguments(options: Mapping[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        if name in _INSTEAD:
            raise refusal(f"{name} is not an option in Python", _INSTEAD[name])
        option = f"-{name}" if name in ("k", "n") else f"--{name.replace('_', '-')}"
        if value is True:
            yield option
        elif value is not None and value is not False:
            values = value if isinstance(value, list | tuple) else [value]
            if all(isinstance(each, Real) for each in values):  # one list, as of prior odds
                values = [",".join(map(str, values))] if values else []
            for each in values:
                yield from [f"{option}={each}"] if option.startswith("--") else [option, str(each)]
