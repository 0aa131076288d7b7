"""Jobs: statements and options, which the library reads and answers."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from os import PathLike
from typing import Any, overload

from numpy.typing import NDArray

from . import _core
from ._messages import Error, refusal
from ._report import Report
from ._spelling import Input, Option, arguments, statement
from ._tables import Table, columns_of, file_or_columns

TableOrPath = Table | str | PathLike[str]

# Some options suit only one of the program's modes, so they are read as for that mode.
_ROWS, _FIT = "--csv=table", "--fit=table"
_command = lru_cache(_core.Command)


def _names(by: str | Sequence[str] | None) -> list[str]:
    return [] if by is None else [by] if isinstance(by, str) else list(map(str, by))


class Job:
    """Statements, written as on the command line. Threads may share a job.

    Keywords are the program's options, as in `method="linear"`, `k=2` or `gum_terms=True`.
    `readings` and `draws` supply inputs, and the job's models are first fitted to `calibration`.
    """

    __module__ = "errprop"

    def __init__(
        self,
        *statements: str,
        readings: TableOrPath | None = None,
        draws: TableOrPath | None = None,
        calibration: TableOrPath | None = None,
        **options: Option,
    ) -> None:
        for given in statements:
            if not isinstance(given, str):
                raise refusal(
                    f"a statement must be text, and one is of type {type(given).__name__}",
                    'give each apart, as in Job("z=x/y", "y=2±0.1")',
                )
        self._statements = list(statements)
        self._arguments = tuple(arguments(options))
        tables = {"readings": readings, "draws": draws, "calibration": calibration}
        self._keywords: dict[str, Any] = {**tables, **options}
        self._tables = {}
        for name, table in tables.items():
            if table is not None:
                self._tables[name] = file_or_columns(table)
                self._arguments += (_FIT if name == "calibration" else f"--{name}=table",)
        self._job = _core.Job(self._statements, self._command_of_any_mode(), self._tables)

    def _command_of_any_mode(self) -> _core.Command:
        for mode in [(), (_ROWS,)]:
            with suppress(Error):
                return _command(self._arguments + mode)
        return _command((*self._arguments, _FIT))

    def __call__(self, /, **inputs: Input) -> Report:
        """Answer the job. An input is a number, (value, u), or text such as "2±0.1cm,rect"."""
        command, job = _command(self._arguments), self._job
        if inputs:
            typed = [statement(name, value) for name, value in inputs.items()]
            job = _core.Job(self._statements + typed, command, self._tables)
        return Report(job.evaluate().text)

    def rows(
        self, table: Table, *, by: str | Sequence[str] | None = None
    ) -> dict[str, NDArray[Any]]:
        """Answer each row: the columns that `--csv` adds, such as z, z_err and z_flag.

        A row that fails has NaN, and a flag that says why. Sums and means are within each `by`.
        """
        _command((*self._arguments, _ROWS))
        return self._job.rows(columns_of(table), _names(by))

    @overload
    def reduce(self, table: TableOrPath) -> Report: ...
    @overload
    def reduce(self, table: TableOrPath, *, by: str | Sequence[str]) -> list[Report]: ...
    def reduce(
        self, table: TableOrPath, *, by: str | Sequence[str] | None = None
    ) -> Report | list[Report]:
        """Answer a job of sums and means over the rows; with `by`, once for each group."""
        return self._groups(_ROWS, table, by)

    @overload
    def fit(self, table: TableOrPath) -> Report: ...
    @overload
    def fit(self, table: TableOrPath, *, by: str | Sequence[str]) -> list[Report]: ...
    def fit(
        self, table: TableOrPath, *, by: str | Sequence[str] | None = None
    ) -> Report | list[Report]:
        """Fit the formulas that are named after a column; with `by`, once for each group."""
        return self._groups(_FIT, table, by)

    def _groups(
        self, mode: str, table: TableOrPath, by: str | Sequence[str] | None
    ) -> Report | list[Report]:
        _command((*self._arguments, mode))
        answers = self._job.groups(file_or_columns(table), _names(by), mode == _FIT)
        reports = [Report(answer.text) for answer in answers]
        return reports[0] if by is None else reports

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as a worker of multiprocessing, makes the job again."""
        return partial(Job, **self._keywords), tuple(self._statements)

    def __repr__(self) -> str:
        return f"<errprop.Job: {' '.join([*self._statements, *self._arguments])}>"


def evaluate(*statements: str, **inputs: Input) -> Report:
    """Answer a job with the default options. Every keyword is an input, as in a `Job`'s call."""
    try:
        return Job(*statements, *(statement(name, value) for name, value in inputs.items()))()
    except Error as error:
        if "method" in inputs:
            error.add_note("Options go to a Job, as in Job(formula, method=...)(x=...).")
        raise
