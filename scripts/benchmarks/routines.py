"""A root and an integral by SciPy and NumPy. `routines.py NAME DRAWS` prints its seconds."""

import sys
from typing import Any

from rivals import QUANTILES, print_seconds

JOBS = {
    "colebrook": "solve(1/sqrt(f)=-2*log10(r/3.7+2.51/(Re*sqrt(f))),f,0.001,1) "
    "r=0.001±0.0001 Re=100000±2000",
    "distance": "E(z)=sqrt(Om*(1+z)^3+1-Om) D=299792.458/H0*integral(1/E(z),z,0,zs) "
    "H0=67.4±0.5 Om=0.315±0.007 zs=1.2±0.01",
}

# The fewest that keep each draw within 1e-10 of its value.
GAUSS_NODES = 7


def colebrook(rng: Any, n: int) -> Any:
    import numpy as np
    from scipy.optimize import newton

    rough, viscous = rng.normal(0.001, 0.0001, n) / 3.7, 2.51 / rng.normal(100_000, 2000, n)

    def residual(f: Any) -> Any:
        x = 1 / np.sqrt(f)
        return x + 2 * np.log10(rough + viscous * x)

    def slope(f: Any) -> Any:
        x = 1 / np.sqrt(f)
        return -x / (2 * f) * (1 + 2 / np.log(10) * viscous / (rough + viscous * x))

    return newton(residual, np.full(n, 0.022), slope, tol=1e-6)  # whose last step leaves 1e-10


def distance(rng: Any, n: int) -> Any:
    import numpy as np

    h0, om, zs = rng.normal(67.4, 0.5, n), rng.normal(0.315, 0.007, n), rng.normal(1.2, 0.01, n)
    total = np.zeros(n)
    for node, weight in zip(*np.polynomial.legendre.leggauss(GAUSS_NODES), strict=True):
        scale = 1 + (1 + node) / 2 * zs
        total += weight / np.sqrt(om * (scale * scale * scale - 1) + 1)
    return 299792.458 / 2 * zs / h0 * total


def summary(name: str, n: int) -> object:
    import numpy as np

    y = globals()[name](np.random.default_rng(1), n)
    return y.mean(), y.std(), np.quantile(y, QUANTILES)


if __name__ == "__main__":
    summary(sys.argv[1], 100)  # for its imports
    print_seconds(lambda: summary(sys.argv[1], int(sys.argv[2])), 2)
