"""Propagate uncertainties by three methods, and say which result to quote.

>>> import errprop
>>> errprop.evaluate("x/y", x=(10, 1), y="2±0.1").results[0].best.text
'5.00 ± 0.56'
"""

from . import _core
from ._job import Job, evaluate
from ._messages import Error, Warning
from ._report import Record, Report

__all__ = ["Error", "Job", "Record", "Report", "Warning", "evaluate"]
__version__: str = _core.version
