"""The alternatives to errprop, each as a competent user would write it.

`rivals.py NAME ARGUMENT...` runs one. Those timed without their imports print their seconds.
"""

import itertools
import operator
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

FUNCTIONS = ["sqrt", "exp", "log", "log10", "sin", "cos", "tan", "hypot"]
QUANTILES = [0.025, 0.15866, 0.5, 0.84134, 0.975]


def compiled(formula: str) -> Any:
    return compile(formula.replace("^", "**"), "formula", "eval")


def functions_of(module: Any) -> dict[str, Any]:
    return {name: getattr(module, name) for name in FUNCTIONS}


def print_seconds(work: Callable[[], object], repeats: int = 3) -> None:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(min(seconds))


def draw(rng: Any, text: str, n: int) -> Any:
    """Draws of an input that is written as for errprop."""
    import numpy as np

    numbers, _, modifier = text.partition(",")
    value, u = map(float, numbers.split("±"))
    if modifier == "rect":
        return rng.uniform(value - u, value + u, n)
    if modifier == "arcsine":
        return value + u * np.sin(rng.uniform(0, 2 * np.pi, n))
    if modifier.startswith("dof="):
        return value + u * rng.standard_t(float(modifier[4:]), n)
    return rng.normal(value, u, n)


def simulate(rng: Any, n: int, formula: str, statements: list[str]) -> object:
    import numpy as np

    pairs = [s.split("=", 1) for s in statements if not s.startswith("corr")]
    names = [name for name, _ in pairs]
    if len(pairs) == len(statements):
        inputs = {name: draw(rng, text, n) for name, text in pairs}
    else:
        r = np.eye(len(pairs))
        for statement in statements[len(pairs) :]:
            i, j = (names.index(name) for name in statement[5 : statement.index(")")].split(","))
            r[i, j] = r[j, i] = float(statement.split("=")[1])
        value, u = np.array([text.split("±") for _, text in pairs], float).T
        mixed = (np.linalg.cholesky(r) * u[:, None]) @ rng.standard_normal((len(pairs), n))
        inputs = dict(zip(names, mixed + value[:, None], strict=True))
    y = eval(compiled(formula), functions_of(np), inputs)
    return y.mean(), y.std(), np.quantile(y, QUANTILES)


def numpy_script(n: str, formula: str, *inputs: str) -> None:
    import numpy as np

    print(simulate(np.random.default_rng(1), int(n), formula, list(inputs)))


def numpy_draws(n: str, formula: str, *inputs: str) -> None:
    import numpy as np

    print_seconds(lambda: simulate(np.random.default_rng(1), int(n), formula, list(inputs)), 2)


def numba_draws(n: str, formula: str, *inputs: str) -> None:
    import numba
    import numpy as np

    draws = "; ".join(s.replace("=", "=normal(").replace("±", ",") + ")" for s in inputs)
    scope = {**functions_of(np), "normal": np.random.normal, "prange": numba.prange}
    exec(
        f"def fill(out):\n for i in prange(len(out)): {draws}; out[i]={formula.replace('^', '**')}",
        scope,
    )
    fill = numba.njit(parallel=True)(scope["fill"])

    def work() -> object:
        y = np.empty(int(n))
        fill(y)
        return y.mean(), y.std(), np.quantile(y, QUANTILES)

    print_seconds(work)


def numpy_lines(path: str) -> None:
    import numpy as np

    rng = np.random.default_rng(1)
    with open(path, encoding="utf-8") as lines:
        for formula, *inputs in map(str.split, lines):
            print(simulate(rng, 65536, formula, inputs))


def linear_answer(formula: Any, inputs: list[str], scope: dict[str, Any]) -> Any:
    pairs = (statement.split("=") for statement in inputs)
    return eval(
        formula,
        scope,
        {name: scope["ufloat"](*map(float, text.split("±"))) for name, text in pairs},
    )


def uncertainties_scope() -> dict[str, Any]:
    import uncertainties.umath

    return {**functions_of(uncertainties.umath), "ufloat": uncertainties.ufloat}


def uncertainties_lines(path: str) -> None:
    import functools

    scope, cached = uncertainties_scope(), functools.cache(compiled)
    with open(path, encoding="utf-8") as lines:
        for formula, *inputs in map(str.split, lines):
            y = linear_answer(cached(formula), inputs, scope)
            print(y.n, y.s)


def uncertainties_call(formula: str, *inputs: str) -> None:
    scope = uncertainties_scope()
    print_seconds(lambda: linear_answer(compiled(formula), list(inputs), scope).s, 1000)


def uncertainties_ratio() -> None:
    from uncertainties import ufloat

    print_seconds(lambda: (ufloat(10.0, 1.0) / ufloat(2.0, 0.1)).s, 1000)


def many_results(job: str, x: list[Any], sqrt: Callable[[Any], Any]) -> Iterable[Any]:
    if job == "shares":
        total = sum(x)
        return (part / total for part in x)
    if job == "norm":
        return [sqrt(sum(part**2 for part in x))]
    return itertools.islice(itertools.accumulate(x, operator.mul), 1, None)


def uncertainties_many(job: str, *inputs: str) -> None:
    scope = uncertainties_scope()
    x = [scope["ufloat"](*map(float, text.split("±"))) for text in inputs]
    for y in many_results(job, x, scope["sqrt"]):
        print(y.n, y.s)


def numpy_many(job: str, n: str, *inputs: str) -> None:
    import numpy as np

    rng = np.random.default_rng(1)
    for y in many_results(job, [draw(rng, text, int(n)) for text in inputs], np.sqrt):
        print(y.mean(), y.std(), np.quantile(y, QUANTILES))


def salib_totals(n: str, formula: str, *inputs: str) -> None:
    """Prints its seconds, and then the total indices."""
    import numpy as np
    from SALib.analyze import sobol as analyser
    from SALib.sample import sobol as sampler

    names, texts = zip(*(statement.split("=") for statement in inputs), strict=True)
    limits = [[float(limit) for limit in text[8:-1].split(",")] for text in texts]
    problem = {"num_vars": len(names), "names": list(names), "bounds": limits}
    totals: list[float] = []

    def work() -> None:
        x = sampler.sample(problem, int(n), calc_second_order=False, seed=1)
        y = eval(compiled(formula), functions_of(np), dict(zip(names, x.T, strict=True)))
        totals[:] = analyser.analyze(problem, y, calc_second_order=False, num_resamples=2)["ST"]

    print_seconds(work)
    print(*totals)


def polars_table(path: str, formula: str, error: str) -> None:
    import polars as pl

    table = pl.scan_csv(path)
    scope = {name: pl.col(name) for name in table.collect_schema()} | {
        "sqrt": pl.Expr.sqrt,
        "exp": pl.Expr.exp,
    }
    table = table.with_columns(z=eval(compiled(formula), scope))
    table.with_columns(z_err=eval(compiled(error), scope | {"z": pl.col("z")})).sink_csv(
        sys.stdout.buffer
    )


def polars_sum(path: str) -> None:
    """The sum of k*x*y, for k = 1 ± 0.01."""
    import polars as pl

    x, y, x_err, y_err = map(pl.col, ["x", "y", "x_err", "y_err"])
    own = ((y * x_err) ** 2 + (x * y_err) ** 2).sum()
    total, variance = pl.scan_csv(path).select((x * y).sum(), own).collect().row(0)
    print(total, (variance + (0.01 * total) ** 2) ** 0.5)


def pandas_table(path: str, formula: str) -> None:
    import pandas as pd
    from uncertainties import unumpy

    table = pd.read_csv(path)
    scope = {name: unumpy.uarray(table[name], table[f"{name}_err"]) for name in table.columns[::2]}
    z = eval(compiled(formula), functions_of(unumpy), scope)
    table.assign(z=unumpy.nominal_values(z), z_err=unumpy.std_devs(z)).to_csv(
        sys.stdout, index=False
    )


def numpy_table(path: str, formula: str, n: str) -> None:
    import numpy as np

    with open(path, encoding="utf-8") as lines:
        names = lines.readline().strip().split(",")[::2]
        table = np.loadtxt(lines, delimiter=",")
    rng = np.random.default_rng(1)

    def work() -> None:
        for rows in np.array_split(table, len(table) // 50):
            scope = {
                name: rows[:, [2 * i]]
                + rows[:, [2 * i + 1]] * rng.standard_normal((len(rows), int(n)))
                for i, name in enumerate(names)
            }
            z = eval(compiled(formula), functions_of(np), scope)
            _ = z.mean(1), z.std(1), np.quantile(z, QUANTILES[1:4], axis=1)

    print_seconds(work, 1)


def scipy_fit(path: str, *start: str) -> None:
    import numpy as np
    import pandas as pd
    from scipy.optimize import curve_fit

    def line(x: Any, c: float, a: float, x0: float, w: float) -> Any:
        return c + a * np.exp(-(((x - x0) / w) ** 2) / 2)

    def work() -> object:
        table = pd.read_csv(path)
        x, y, sigma = (table[name].to_numpy() for name in ["x", "y", "y_err"])
        return curve_fit(line, x, y, list(map(float, start)), sigma, absolute_sigma=True)

    print_seconds(work)


def odrpack_fit(path: str) -> None:
    import numpy as np
    import pandas as pd
    from scipy import odr

    def work() -> object:
        table = pd.read_csv(path)
        data = odr.RealData(table["x"], table["y"], table["x_err"], table["y_err"])
        return odr.ODR(data, odr.Model(lambda p, x: p[0] * np.exp(p[1] * x)), [1, 1]).run()

    print_seconds(work)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
