"""Time errprop and its alternatives side by side: compare.py BUILD_DIRECTORY [SECTION...]"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import arrays
import jobs
import routines
import working

BUILD = Path(sys.argv[1])
ERRPROP = str(BUILD / "errprop")
FIT = [ERRPROP, jobs.LINE_MODEL, *(f"{p}~{v}" for p, v in jobs.LINE_START.items()), "--fit"]
CONDA_PYTHON = os.environ.get("CONDA_PYTHON", "")


def seconds(command: list[str], budget: float = 1.5) -> float:
    """The median wall time of a whole process, over as many runs as fit in the budget."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 200):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def output(command: list[str]) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_turns(commands: list[list[str]], theirs: list[str]) -> tuple[float, float]:
    """The seconds of the slowest command, and those that a rival prints, in the middle one of three
    rounds by their ratio. A shared machine's speed can change between any two runs."""
    rounds = [(max(seconds(c, 0.6) for c in commands), float(output(theirs))) for _ in range(3)]
    return sorted(rounds, key=lambda times: times[1] / times[0])[1]


def megabytes(command: list[str]) -> float:
    timed = subprocess.run(
        ["time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    return float(timed.stderr.split()[-1]) / 1024


def rival(*arguments: object, python: str = sys.executable) -> list[str]:
    return [python, str(Path(__file__).with_name("rivals.py")), *map(str, arguments)]


def shown(time_taken: float) -> str:
    scale, unit = (
        (1, "s") if time_taken >= 1 else (1e3, "ms") if time_taken >= 1e-3 else (1e6, "µs")
    )
    return f"{time_taken * scale:.3g} {unit}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def speed(job: str, ours: float, name: str, theirs: float, goal: float | None) -> None:
    row(
        job,
        shown(ours),
        name,
        shown(theirs),
        f"{theirs / ours:.3g}× as fast",
        f"{goal}×" if goal else "",
    )


def cost(job: str, ours: float, name: str, base: float, most: float) -> None:
    row(job, shown(ours), name, shown(base), f"{ours / base:.2f}× as long", f"≤ {most}×")


def one_liners() -> None:
    job = jobs.RATIO.split()
    ours = seconds([ERRPROP, *job])
    speed(
        "x/y, all three methods",
        ours,
        "NumPy script, 1e6 draws",
        seconds(rival("numpy_script", 10**6, *job)),
        30,
    )
    speed("the same", ours, "qalc, linear only", seconds(["qalc", "-t", "(10+/-1)/(2+/-0.1)"]), 12)

    def errors(*options: str) -> list[float]:
        error = json.loads(output([ERRPROP, *job, "--json", *options]))["results"][0][
            "monte_carlo"
        ]["error"]
        return [error["value"], error["u"], *error["interval"]]

    worst = max(
        a / b for a, b in zip(errors(), errors("--sampler", "random", "-n", "1e6"), strict=True)
    )
    row("its worst standard error", "", "1e6 random draws", "", f"{worst:.2f}× as large", "≤ 1×")
    for name, text in jobs.ONE_LINERS.items():
        cost(f"one-liner with {name}", seconds([ERRPROP, *text.split()], 0.6), "x/y", ours, 2)
    row(
        "200 inputs, all meeting",
        shown(seconds([ERRPROP, *jobs.wide_job(200)])),
        "",
        "",
        "",
        "< 1 s",
    )


def hard_jobs() -> None:
    base = seconds([ERRPROP, *jobs.RATIO.split()])
    for name, text in jobs.EXTENDED.items():
        cost(f"in 33 digits: {name}", seconds([ERRPROP, *text.split()], 0.6), "x/y", base, 20)
    for name, condition in jobs.TAILS.items():
        command = [ERRPROP, f"prob({condition})", *(f"{x}=2±1" for x in jobs.TEN), "-p"]
        p = float(output(command).split()[0])
        cost(f"p = {p:.0e} in ten inputs: {name}", seconds(command, 0.6), "x/y", base, 10)
    if not CONDA_PYTHON:
        return

    def error(totals: list[float]) -> float:
        return math.dist(totals, jobs.g_totals()) / math.sqrt(len(totals))

    command = [ERRPROP, *jobs.G_FUNCTION, "--budget", "-n", "65536", "--json"]
    indices = json.loads(output(command))["results"][0]["sobol"]
    ours = error([indices[x]["total"] for x in jobs.TEN])
    # SALib's longest run that is still less precise.
    theirs = (0.0, math.inf)
    for n in (2**power for power in range(8, 20)):
        answer = output(rival("salib_totals", n, *jobs.G_FUNCTION, python=CONDA_PYTHON))
        time_taken, *totals = map(float, answer.split())
        if error(totals) < ours:
            break
        theirs = (time_taken, error(totals))
    job = f"Sobol' totals of ten inputs, to {ours:.1e}"
    speed(job, seconds(command), f"SALib, to {theirs[1]:.1e}, in process", theirs[0], 10)


def many_inputs() -> None:
    for job, count in {"shares": 200, "norm": 1000, "chain": 400}.items():
        arguments, values = jobs.many_inputs(job, count)
        command = [ERRPROP, *arguments, "-p"]
        name = f"{job} of {count:,} inputs"
        theirs = seconds(rival("uncertainties_many", job, *values))
        speed(
            f"{name}, linear", seconds([*command, "--method", "linear"]), "uncertainties", theirs, 5
        )
        last = json.loads(output([*command, "--json"]).splitlines()[-1])
        n = last["results"][0]["monte_carlo"]["samples"]
        theirs = seconds(rival("numpy_many", job, n, *values))
        speed("the same, all methods", seconds(command), f"NumPy script, {n:,} draws", theirs, 2)
    for job, count, slopes in [("shares", 300, 9), ("norm", 300, 3), ("chain", 300, 9)]:
        small, large = (
            seconds([ERRPROP, *jobs.many_inputs(job, n)[0], "-p", "--method", "linear"], 0.5)
            for n in [count, 3 * count]
        )
        cost(f"{job} of {3 * count}, with {slopes}× the slopes", large, str(count), small, slopes)
    names = [f"x{i}" for i in range(100)]
    jobs.write_table(Path("wide.csv"), names, 10_000)
    wide = seconds([ERRPROP, f"z={jobs.wide_job(100)[0]}", "--csv", "wide.csv"])
    row("a table's row of 100 inputs", shown(wide / 10_000), "", "", "", "")


def draws() -> None:
    has_avx512 = "avx512dq" in Path("/proc/cpuinfo").read_text()
    goal = 30 if has_avx512 and "ERRPROP_SIMD" not in os.environ else 15
    for name, text in (jobs.DRAWS | jobs.GUM).items():
        job = text.split()
        ours = [[ERRPROP, *job, "-n", "1e7", "--sampler", s] for s in ["sobol", "random"]]
        slower, numpy = in_turns(ours, rival("numpy_draws", 10**7, *job))
        speed(f"1e7 draws: {name}", slower, "NumPy, in process", numpy, goal)
        if CONDA_PYTHON and name in jobs.DRAWS:
            numba = float(output(rival("numba_draws", 10**7, *job, python=CONDA_PYTHON)))
            speed("the same", slower, "Numba, compiled, in process", numba, 10)
    times = {
        text: seconds([ERRPROP, "x", f"x={text}", "-n", "1e8"], 0.3)
        for text in ["1±1", *jobs.DISTRIBUTIONS]
    }
    worst = max(times, key=lambda text: times[text])
    cost(
        f"1e8 draws of the slowest distribution, {worst}", times[worst], "a normal", times["1±1"], 3
    )
    row(
        "1e9 draws",
        f"{megabytes([ERRPROP, *jobs.RATIO.split(), '-n', '1e9']):.0f} MB",
        "",
        "",
        "",
        "< 50 MB",
    )


def batches() -> None:
    jobs.write_lines(Path("varied"), 10_000, 10_000)
    jobs.write_lines(Path("repeated"), 10_000, 40)
    jobs.write_lines(Path("long"), 100_000, 10_000)
    short, long = ([ERRPROP, "-p", "-f", name] for name in ["varied", "long"])
    ours = seconds(short)
    speed(
        "10,000 lines, all methods", ours, "NumPy loop", seconds(rival("numpy_lines", "varied")), 25
    )
    linear = seconds([ERRPROP, "-p", "-f", "repeated", "--method", "linear"])
    speed(
        "10,000 lines, linear",
        linear,
        "uncertainties",
        seconds(rival("uncertainties_lines", "repeated")),
        3,
    )
    cost("100,000 lines", seconds(long), "10,000 lines", ours, 11)
    row(
        "their memory",
        f"{megabytes(long):.0f} MB",
        "10,000 lines",
        f"{megabytes(short):.0f} MB",
        "",
        "the same",
    )


def tables() -> None:
    for name, (names, formula, error) in jobs.TABLES.items():
        jobs.write_table(Path("rows.csv"), names, 10**6)
        command = [ERRPROP, f"z={formula}", "--csv"]
        linear = seconds([*command, "rows.csv", "--method", "linear"])
        pandas = seconds(rival("pandas_table", "rows.csv", formula))
        speed(f"1e6 rows, linear: {name}", linear, "pandas and uncertainties", pandas, 50)
        if CONDA_PYTHON:
            polars = seconds(
                rival("polars_table", "rows.csv", formula, error, python=CONDA_PYTHON), 3
            )
            speed("the same", linear, "Polars, error derived by hand", polars, 2)
        cost("the same, by default", seconds([*command, "rows.csv"]), "linear", linear, 3)
    jobs.write_catalogue(Path("stars.csv"), 20_000)
    for name, formula in jobs.CATALOGUE.items():
        ours, numpy = in_turns(
            [[ERRPROP, f"z={formula}", "--csv", "stars.csv"]],
            rival("numpy_table", "stars.csv", formula, 4096),
        )
        speed(f"20,000 rows far from linear: {name}", ours, "NumPy, in process", numpy, 50)
    jobs.write_table(Path("rows.csv"), "xy", 10**7)
    row(
        "1e7 rows",
        f"{megabytes([ERRPROP, 'z=x/y', '--csv', 'rows.csv']):.0f} MB",
        "",
        "",
        "",
        "< 100 MB",
    )


def sums() -> None:
    command = [ERRPROP, "sum(k*x*y)", "k=1±0.01", "--csv"]
    jobs.write_table(Path("rows.csv"), "xy", 10**6)
    if CONDA_PYTHON:
        polars = seconds(rival("polars_sum", "rows.csv", python=CONDA_PYTHON), 3)
        ours = seconds([*command, "rows.csv"])
        speed("a sum of 1e6 rows, checked", ours, "Polars, error derived by hand", polars, 2)
    jobs.write_table(Path("rows.csv"), "xy", 10**7)
    row("a sum of 1e7 rows", f"{megabytes([*command, 'rows.csv']):.0f} MB", "", "", "", "< 100 MB")

    def grouped(groups: int) -> float:
        jobs.write_table(Path("rows.csv"), "xy", 10 * groups)
        header, *lines = Path("rows.csv").read_text().splitlines()
        labelled = (f"g{i % groups},{line}" for i, line in enumerate(lines))
        Path("groups.csv").write_text("\n".join([f"g,{header}", *labelled]))
        return seconds([ERRPROP, "m=wmean(x)", "--csv", "groups.csv", "--by", "g"])

    cost("means of 1e5 groups of 10 rows", grouped(10**5), "1e4 groups", grouped(10**4), 11)


def fits() -> None:
    command = [*FIT, "line.csv"]
    jobs.write_spectrum(Path("line.csv"), 10**6)
    scipy = float(output(rival("scipy_fit", "line.csv", *jobs.LINE_START.values())))
    speed("fit of 1e6 points", seconds(command), "pandas and SciPy, in process", scipy, 3)
    jobs.write_spectrum(Path("line.csv"), 50)
    base = seconds([ERRPROP, *jobs.RATIO.split()])
    cost("fit of 50 points", seconds(command), "x/y", base, 3)
    searched = seconds([ERRPROP, jobs.LINE_MODEL, "--fit", "line.csv"])
    cost("the same, without starting values", searched, "x/y", base, 5)
    jobs.write_blurred(Path("blurred.csv"), 10**5)
    odrpack = float(output(rival("odrpack_fit", "blurred.csv")))
    ours = seconds([ERRPROP, "y=a*exp(b*x)", "a~1", "b~1", "--fit", "blurred.csv"])
    speed("fit of 1e5 points with errors in x", ours, "pandas and ODRPACK, in process", odrpack, 5)


def growth() -> None:
    """Ten times the job should take ten times as long, and no more memory than it holds."""

    def summed(count: int) -> list[str]:
        inputs = [f"x{i}=1±0.1" for i in range(count)]
        return [ERRPROP, "+".join(f"x{i}" for i in range(count)), *inputs, "-n", "65536"]

    def long_formula(terms: int) -> list[str]:
        return [
            ERRPROP,
            "+".join(f"sin(x+{i})" for i in range(terms)),
            "x=1±0.01rad",
            "-n",
            "65536",
        ]

    def rows(count: int) -> list[str]:
        jobs.write_table(Path(f"{count}.csv"), "xy", count)
        return [ERRPROP, "z=x/y", "--csv", f"{count}.csv"]

    def points(count: int) -> list[str]:
        jobs.write_spectrum(Path(f"line{count}.csv"), count)
        return [*FIT, f"line{count}.csv"]

    def drawn(count: int) -> list[str]:
        return [ERRPROP, *jobs.RATIO.split(), "-n", str(count)]

    sizes: dict[str, tuple[Callable[[int], list[str]], int]]
    sizes = {"inputs": (summed, 100), "terms": (long_formula, 100), "draws": (drawn, 10**7)}
    sizes |= {"rows": (rows, 200_000), "points to fit": (points, 200_000)}
    for name, (command, size) in sizes.items():
        small, large = command(size), command(10 * size)
        job = f"{10 * size:,} {name}, in {megabytes(large):.0f} MB"
        cost(job, seconds(large), f"{size:,}, in {megabytes(small):.0f} MB", seconds(small), 11)


def library() -> None:
    job = jobs.RATIO.split()

    def call(*how: str) -> float:
        return float(output([str(BUILD / "library_benchmark"), *how]))

    theirs = float(output(rival("uncertainties_ratio")))
    speed(
        "compiled call, linear", call("compiled", "linear"), "uncertainties, in process", theirs, 10
    )
    theirs = float(output(rival("uncertainties_call", *job)))
    speed("call from text, linear", call("typed", "linear"), "the same, from text", theirs, None)
    theirs = float(output(rival("numpy_draws", 65536, *job)))
    speed("call from text, all methods", call("typed", "auto"), "NumPy, 65,536 draws", theirs, 10)


def steps() -> None:
    ours, theirs = working.operations(lambda f: output([ERRPROP, f, "--steps", "--json"]))
    job = f"operations in the derivatives of {len(working.FORMULAS)} lab formulas"
    row(job, str(ours), "SymPy, simplified", str(theirs), f"{ours / theirs:.2f}× as many", "≤ 1.2×")
    commands = [[ERRPROP, f, "--steps", "--format", "latex"] for f in working.FORMULAS]
    scripts = [[sys.executable, working.__file__, f] for f in working.FORMULAS]
    mine, sympy = (statistics.mean(seconds(c, 0.1) for c in some) for some in [commands, scripts])
    speed("--steps for one of them", mine, "SymPy script", sympy, 100)


def equations() -> None:
    base = seconds([ERRPROP, *jobs.RATIO.split()])
    rivals = {"colebrook": "SciPy's Newton", "distance": "NumPy, fixed Gauss nodes"}
    for name, text in routines.JOBS.items():
        command = [ERRPROP, *text.split()]
        theirs = float(output([sys.executable, routines.__file__, name, str(10**7)]))
        ours = max(seconds([*command, "-n", "1e7", "--sampler", s]) for s in ["sobol", "random"])
        speed(f"1e7 draws: {name}", ours, f"{rivals[name]}, in process", theirs, 10)
        cost("the same as a one-liner", seconds(command, 0.6), "x/y", base, 5)


def python() -> None:
    arrays.compare_all(speed)


def main() -> None:
    row("job", "errprop", "beside", "its figure", "ratio", "goal")
    print("|---|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for section in [
            one_liners,
            hard_jobs,
            many_inputs,
            draws,
            batches,
            tables,
            sums,
            fits,
            steps,
            equations,
            library,
            python,
            growth,
        ]:
            if section.__name__ in sys.argv[2:] or not sys.argv[2:]:
                section()
    if not CONDA_PYTHON:
        print("CONDA_PYTHON isn't set, so Polars, Numba and SALib were left out.", file=sys.stderr)


if __name__ == "__main__":
    main()
