"""The library's errors, warnings and notes, in Python's own forms."""

import inspect
import logging
import warnings


class Error(ValueError):
    """Why a job has no answer. Its text marks the spot, and ends with `hint` if there is one."""

    __module__ = "errprop"

    def __init__(self, text: str, hint: str = "") -> None:
        super().__init__(text)
        self.hint = hint


class Warning(UserWarning):
    """A doubt about a result. `code` is its stable name, such as "nonlinear"."""

    __module__ = "errprop"

    def __init__(self, text: str, code: str = "") -> None:
        super().__init__(text)
        self.code = code


def refusal(cause: str, hint: str) -> Error:
    return Error(f"{cause}\n  hint: {hint}", hint)


def warn(message: str, code: str) -> None:
    """The warning points at the user's line, however deep in the package it arises."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(Warning(f"{message} [{code}]", code), stacklevel=level)


def inform(message: str, code: str) -> None:
    logging.getLogger("errprop").info("%s", message, extra={"code": code})
