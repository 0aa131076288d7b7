"""The Python module beside unumpy and NumPy, on arrays that are already in memory."""

import timeit
import warnings
from collections.abc import Callable
from typing import Any

import jobs
from rivals import compiled, functions_of

ROWS = 10**6

Speed = Callable[[str, float, str, float, float | None], None]


def least_seconds(work: Callable[[], object], runs: int) -> float:
    return min(timeit.repeat(work, "import gc; gc.enable()", number=1, repeat=runs))


def compare(speed: Speed, name: str, inputs: str, formula: str, error: str) -> None:
    import numpy as np
    from uncertainties import unumpy

    import errprop

    rng = np.random.default_rng(2)
    table = {x: rng.uniform(1, 20, ROWS) for x in inputs}
    table |= {f"{x}_err": table[x] * rng.uniform(0.002, 0.03, ROWS) for x in inputs}

    def by_hand() -> Any:
        scope = functions_of(np) | table
        return eval(compiled(error), scope | {"z": eval(compiled(formula), scope)})

    def by_unumpy() -> object:
        scope = {x: unumpy.uarray(table[x], table[f"{x}_err"]) for x in inputs}
        z = eval(compiled(formula), functions_of(unumpy), scope)
        return unumpy.nominal_values(z), unumpy.std_devs(z)

    def ours(method: str) -> float:
        return least_seconds(lambda: errprop.Job(f"z={formula}", method=method).rows(table), 20)

    warnings.simplefilter("ignore", errprop.Warning)
    np.testing.assert_allclose(
        errprop.Job(f"z={formula}", method="linear").rows(table)["z_err"], by_hand(), rtol=1e-9
    )
    linear, checked, numpy = ours("linear"), ours("auto"), least_seconds(by_hand, 20)
    theirs = least_seconds(by_unumpy, 1)
    speed(f"1e6 rows from Python, linear: {name}", linear, "unumpy", theirs, 1000)
    speed("the same", linear, "NumPy, error derived by hand", numpy, 1)
    speed("the same, by default", checked, "unumpy", theirs, 300)


def compare_all(speed: Speed) -> None:
    for name, table in jobs.TABLES.items():
        compare(speed, name, *table)
