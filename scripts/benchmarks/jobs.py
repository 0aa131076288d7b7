"""The benchmark's jobs, and the files that it makes for them."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

RATIO = "x/y x=10±1 y=2±0.1"

DRAWS = {
    "exp, 1 input": "exp(-x) x=1±0.2",
    "x/y": RATIO,
    "pow and log, 3 inputs": "a^b*log(c) a=2±0.1 b=1.5±0.05 c=5±0.2",
    "trigonometry, 4 inputs": "v^2*sin(2*t)/g+h*cos(t) v=20±0.5 t=0.6±0.02 g=9.81±0.01 h=2±0.1",
    "mixed, 10 inputs": "a*b/c+sqrt(d*f)-exp(g/h)*sin(j)+log(k)*m "
    + " ".join(f"{name}={2 + n / 2}±0.1" for n, name in enumerate("abcdfghjkm")),
}

GUM = {
    "end gauge, 9 inputs": "ls+d+d1+d2-ls*(da*(t0+t1)+al*dt) ls=50000623±25,dof=18 d=215±6,dof=24"
    " d1=0±4,dof=5 d2=0±7,dof=8 al=11.5e-6±2e-6,rect t0=-0.1±0.2 t1=0±0.5,arcsine"
    " da=0±1e-6,rect dt=0±0.05,rect",
    "10 correlated inputs": "(x0*x1+x2*x3+x4*x5)/(x6+x7+x8*x9) "
    + " ".join(f"x{i}={3 + i}±0.1" for i in range(10))
    + "".join(f" corr(x{j},x{i})={0.6 ** (i - j):.4f}" for i in range(10) for j in range(i)),
}

DISTRIBUTIONS = [
    "1±1,dof=3", "1±1,rect", "1±1,tri", "1±1,arcsine", "10+1-2", "lognormal(0,0.5)", "gamma(0.7,2)",
    "beta(2,5)", "exponential(1)", "trapezoid(0,1,0.5)", "ctrap(0,1,0.1)", "triangular(0,1,3)",
]  # fmt: skip

ONE_LINERS = {
    "a bound": "sqrt(A) A=-20±9,min=0",
    "a log prior": "a a=5±2,min=0.1,prior=log",
    "a count": "n/t n=count(12) t=10",
    "a proportion": "p p=proportion(1,12)",
    "a log density": "p p=logpdf(29*ln(p)+32*ln(1-p),0,1)",
    "a condition": "x given(x>y) x=0±1 y=0±1",
    "a probability": "prob(x/y>6) x=10±1 y=2±0.1",
    "units": "x/y x=10±1km y=2±0.1min",
}

EXTENDED = {
    "a kinetic energy": "m*c^2*(1/sqrt(1-v^2/c^2)-1) m=1±0.01 c=299792458 v=3±0.01",
    "two clocks": "f/f0-1 f=429228004229873.13±0.04 f0=429228004229872.99±0.03",
    "erf and pow": "(1-erf(x))^y x=7±0.001 y=1.5±0.001",
}

TEN = [f"x{i}" for i in range(10)]
TAILS = {
    "a sum": "+".join(TEN) + ">39",
    "a product": "*".join(TEN[:5]) + ">" + "*".join(TEN[5:]) + "+1500",
    "any of ten": f"max({','.join(TEN)})>8.36",
    "a sum of squares": "+".join(f"({x}-2)^2" for x in TEN) + ">63",
}

# Sobol's g function, whose indices have a closed form.
G_WEIGHTS = [0, 0.5, 1, 2, 3, 5, 9, 20, 50, 99]
G_FUNCTION = [
    "*".join(f"(abs(4*{x}-2)+{a})/{1 + a}" for x, a in zip(TEN, G_WEIGHTS, strict=True)),
    *(f"{x}=uniform(0,1)" for x in TEN),
]


def g_totals() -> list[float]:
    parts = [1 / 3 / (1 + a) ** 2 for a in G_WEIGHTS]
    whole = math.prod(1 + part for part in parts)
    return [part / (1 + part) * whole / (whole - 1) for part in parts]


# Each with its error, derived by hand.
TABLES = {
    "x/y": ("xy", "x/y", "z*sqrt((x_err/x)^2+(y_err/y)^2)"),
    "5 inputs": (
        "abcdf",
        "a*b^2/c*sqrt(d)*exp(-f/10)",
        "z*sqrt((a_err/a)^2+(2*b_err/b)^2+(c_err/c)^2+(d_err/d/2)^2+(f_err/10)^2)",
    ),
}

# Of a parallax p and a magnitude m, in a catalogue whose rows are far from linear.
CATALOGUE = {"absolute magnitude": "m+5*log10(p)-10", "luminosity": "10^(-0.4*m)/p^2"}

LINE_MODEL = "y=C+A*exp(-((x-x0)/w)^2/2)"
LINE_START = {"C": 60, "A": 10, "x0": 6560, "w": 4}


def wide_job(count: int) -> list[str]:
    """A formula in which every input meets every other."""
    squares = "+".join(f"x{i}^2" for i in range(count))
    return [f"sqrt({squares})", *(f"x{i}={1 + i % 7}±0.05" for i in range(count))]


def many_inputs(job: str, count: int) -> tuple[list[str], list[str]]:
    """The arguments of shares x/Σx, a norm or a chain of products, and their inputs' values."""
    values = [f"{1 + i % 7 / 1000}±0.001" for i in range(count)]
    inputs = [f"x{i}={value}" for i, value in enumerate(values)]
    if job == "shares":
        total = "_S=" + "+".join(f"x{i}" for i in range(count))
        return [*inputs, total, *(f"y{i}=x{i}/_S" for i in range(count))], values
    if job == "norm":
        return [*inputs, wide_job(count)[0]], values
    lines = [f"s0={values[0]}", *(f"s{i}=s{i - 1}*x{i} {inputs[i]}" for i in range(1, count))]
    Path(f"chain{count}").write_text("\n".join(lines), encoding="utf-8")
    return ["-f", f"chain{count}"], values


def write_lines(path: Path, count: int, formulas: int) -> None:
    rng = random.Random(1)
    terms = ["{}", "{}^2", "sqrt({})", "exp({}/9)", "log({}+1)", "cos({}/9)", "{}^1.5"]

    def formula() -> tuple[str, str]:
        names = "abcd"[: rng.randint(1, 4)]
        return "".join(rng.choice("+*/") + rng.choice(terms).format(name) for name in names)[
            1:
        ], names

    pool = [formula() for _ in range(formulas)]
    with path.open("w", encoding="utf-8") as file:
        for text, names in rng.choices(pool, k=count):
            inputs = (
                f"{name}={rng.uniform(2, 9):.3f}±{rng.uniform(0.01, 0.2):.3f}" for name in names
            )
            print(text, *inputs, file=file)


def write_table(path: Path, names: Sequence[str], rows: int) -> None:
    rng = random.Random(2)
    pool = [
        f"{x:.5f},{x * rng.uniform(0.002, 0.03):.5f}"
        for x in (rng.uniform(1, 20) for _ in range(100_003))
    ]
    with path.open("w", encoding="utf-8") as file:
        print(",".join(f"{name},{name}_err" for name in names), file=file)
        file.writelines(",".join(rng.choices(pool, k=len(names))) + "\n" for _ in range(rows))


def write_catalogue(path: Path, rows: int) -> None:
    rng = random.Random(5)
    with path.open("w", encoding="utf-8") as file:
        print("p,p_err,m,m_err", file=file)
        for p in (rng.uniform(0.2, 2) for _ in range(rows)):
            star = [p, p * rng.uniform(0.15, 0.4), rng.uniform(10, 18), rng.uniform(0.01, 0.1)]
            print(",".join(f"{x:.5f}" for x in star), file=file)


def write_blurred(path: Path, points: int) -> None:
    rng = random.Random(4)
    with path.open("w", encoding="utf-8") as file:
        print("x,x_err,y,y_err", file=file)
        for x in (3 * i / points for i in range(points)):
            y = rng.gauss(2 * math.exp(0.8 * x), 0.3)
            print(f"{rng.gauss(x, 0.05):.5f},0.05,{y:.5f},0.3", file=file)


def write_spectrum(path: Path, points: int) -> None:
    rng = random.Random(3)
    with path.open("w", encoding="utf-8") as file:
        print("x,y,y_err", file=file)
        for x in (6540 + 45 * i / points for i in range(points)):
            print(
                f"{x:.6f},{rng.gauss(70 + 19 * math.exp(-((x - 6563) ** 2) / 18), 2):.4f},2",
                file=file,
            )
