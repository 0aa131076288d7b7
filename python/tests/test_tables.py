import csv
import math
import sys
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import errprop
from errprop import Error, Job


@pytest.fixture(params=["dict", "pandas", "polars"])
def frame(request):
    return dict if request.param == "dict" else pytest.importorskip(request.param).DataFrame


def test_every_row_has_the_closed_form():
    x, y = np.random.default_rng(1).uniform(1, 20, (2, 10_001))
    table = {"x": x, "x_err": 0.02 * x, "y": y, "y_err": np.full_like(y, 0.01)}
    z = Job("z=x/y", method="linear").rows(table)
    assert list(z) == ["z", "z_err", "z_flag"]
    assert np.array_equal(z["z"], x / y)
    assert np.allclose(z["z_err"], x / y * np.hypot(0.02, 0.01 / y), rtol=1e-10, atol=0)
    assert set(z["z_flag"]) == {""}


@pytest.mark.filterwarnings("ignore::errprop.Warning")
@pytest.mark.parametrize(
    "options", [{}, {"method": "linear"}, {"method": "all"}, {"budget": True}, {"k": 2}]
)
def test_the_columns_are_those_that_the_program_writes(program, options):
    statements = ["v=c*x/t", "w=1/x", "c=2±0.1,dof=9"]
    text = "x (m),x_err,t (s),t_err\n10,0.1,2,0.01\n1,0.4,3,0.01\n5,nan,4,0.01\n"
    header, *rows = csv.reader(text.splitlines())
    added = Job(*statements, **options).rows(
        dict(zip(header, np.array(rows, float).T, strict=True))
    )
    words = [
        word
        for name, value in options.items()
        for word in ["-k" if name == "k" else f"--{name}", str(value)]
        if word != "True"
    ]
    header, *rows = csv.reader(program(*statements, "--csv=-", *words, table=text).splitlines())
    assert list(added) == header[4:]
    for title, *cells in list(zip(header, *rows, strict=True))[4:]:
        if title.endswith("_flag"):
            assert list(added[title]) == cells
        else:
            numbers = np.where(np.isinf(added[title]), np.nan, added[title])  # as dof may be
            assert numbers == approx([float(c or "nan") for c in cells], nan_ok=True)


def test_a_missing_cell_fails_its_row_alone(frame):
    table = frame({"name": ["a", None, "c"], "x": [1, None, 3], "x_err": [0.5, 0.5, math.nan]})
    with pytest.warns(errprop.Warning, match="z failed in 2 of 3 rows .the first: x is missing"):
        z = Job("z=2*x").rows(table)
    assert z["z_err"] == approx([1, math.nan, math.nan], nan_ok=True)
    assert list(z["z_flag"]) == ["", "failed: x is missing", "failed: x_err is missing"]


def test_flags_keep_their_rows_across_threads():
    u = np.full(20_000, 0.01)
    u[[5, 19_999]] = 0.3
    with pytest.warns(errprop.Warning, match="has a warning in 2 of 20000 rows"):
        z = Job("z=1/x", method="linear", threads=3).rows({"x": np.ones_like(u), "x_err": u})
    assert list(np.flatnonzero(z["z_flag"] == "nonlinear")) == [5, 19_999]


@pytest.mark.parametrize("rows", [3, 300_001])
def test_columns_are_the_callers_to_change_and_keep(rows):
    x = np.arange(1.0, rows + 1)
    references = sys.getrefcount("")
    z = Job("z=2*x", method="linear").rows({"x": x, "x_err": x / 100})
    note = object()
    z["z_flag"][1] = note
    z["z"][1] = 0
    values, flags = z["z"][1:], z["z_flag"][1:]
    del z
    assert (values[0], values[-1], flags[0], flags[-1]) == (0, 2 * rows, note, "")
    held = sys.getrefcount(note)
    del flags
    assert sys.getrefcount(note) == held - 1
    assert sys.getrefcount("") == approx(references, abs=1000)


def test_masked_and_nullable_cells_are_missing():
    pandas = pytest.importorskip("pandas")
    for x in [
        np.ma.array([1, 2], mask=[False, True]),
        pandas.Series([1, None], [0.5, 0.1], "Int64"),
    ]:
        with pytest.warns(errprop.Warning, match="x is missing"):
            z = Job("z=2*x").rows({"x": x, "x_err": [0.1, 0.1]})
        assert z["z"] == approx([2, math.nan], nan_ok=True)


def test_any_layout_of_numbers_is_read():
    table = np.array([(1, 0.5), (2, 0.25)], [("x", ">i2"), ("x_err", "f4")])
    assert Job("z=2*x").rows(table)["z_err"] == approx([1, 0.5])
    reversed_rows = np.array([[1.0, 0.5], [2, 0.25]])[::-1]
    z = Job("z=2*x").rows({"x": reversed_rows[:, 0], "x_err": reversed_rows[:, 1]})
    assert list(z["z"]) == [4, 2]


def test_doubles_and_unused_columns_are_not_copied(frame):
    x = np.ones(500_000)
    table = frame({"x": x, "x_err": x / 10, "unused": x.astype("f4")})
    job = Job("mean(x)")
    tracemalloc.start()  # which NumPy reports to
    best = job.reduce(table).results[0].best
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert best.u == approx(0.1 / math.sqrt(len(x)))
    assert peak < x.nbytes / 4


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"x": [1, 2], "x_err": [0.1]}, "differ in length: x has 2 rows, and x_err has 1"),
        ({"x": [1], "x_err": [0.1], "name": ["a", "b"]}, "differ in length"),
        ({"x": [1, 2], "x_err": 0.1}, "x_err is no array"),
        ({"x": ["1", "2"], "x_err": [0.1, 0.1]}, "x holds something else"),
        ({"x": np.ones((2, 2)), "x_err": [0.1, 0.1]}, "x holds something else"),
        ({"x": [1j], "x_err": [0.1]}, "x holds something else"),
        ({"x": [1] * 300 + ["many"], "x_err": [1] * 301}, "x has a cell that is not a number"),
        ({"x": [1], "x_err": [0.1], "z_err": [1]}, "two columns named z_err"),
        ({"x": [1], "ex": [0.1]}, "ex may be the uncertainty of x"),
        (np.ones((2, 2)), "must have named columns"),
        ({}, "must have named columns"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, cause):
    with pytest.raises(Error, match=cause):
        Job("z=2*x").rows(table)


def test_a_lazy_frame_is_refused():
    with pytest.raises(Error, match="give table.collect"):
        Job("z=2*x").rows(pytest.importorskip("polars").LazyFrame({"x": [1], "x_err": [1]}))


def test_a_shared_error_travels_from_one_job_to_the_next(frame):
    rows = Job("M=m+zp", "zp=0.3±0.03").rows({"m": [15.0] * 9, "m_err": [0.03] * 9})
    best = Job("mean(M)").reduce(frame(rows)).results[0].best
    assert (best.value, best.u) == approx((15.3, math.hypot(0.01, 0.03)))


def test_a_line_is_fitted(frame):
    table = frame({"x": [-1, 0, 1], "y": [1.0, 3.1, 5.0], "y_err": [0.1] * 3})
    a, b = Job("y=a+b*x").fit(table).fits[0].parameters
    assert (a.value, a.u, b.value, b.u) == approx((9.1 / 3, 0.1 / 3**0.5, 2, 0.1 / 2**0.5))


def test_a_calibration_is_applied_to_other_rows(tmp_path):
    path = tmp_path / "line.csv"
    path.write_text("x,y,y_err\n-1,1,0.1\n0,3.1,0.1\n1,5,0.1\n")
    rows = Job("y=a+b*x", "y0=a+b*x0", calibration=path).rows({"x0": [0, 2]})
    assert rows["y0_err"] == approx(0.1 * np.sqrt([1 / 3, 1 / 3 + 2]))


def test_readings_supply_inputs(frame):
    job = Job("c*(x+y)", readings=frame({"x": [-1, 0, 1], "y": [1, 3, 2]}), method="linear")
    best = job(c=2).results[0].best  # the sums are 0, 3 and 3
    assert (best.value, best.u, best.dof) == approx((4, 2, 2))


@pytest.mark.parametrize("keys", [("b", "a"), (2**60 + 1, 2**60)])
def test_groups_come_in_order_of_first_appearance(frame, keys):
    table = frame({"g": [*keys, *keys], "x": [1.0, 10, 3, 30], "x_err": [2.0] * 4})
    groups = Job("sum(x)").reduce(table, by="g")
    assert [(g.group.g, g.rows, g.results[0].best.value) for g in groups] == [
        (str(keys[0]), 2, 4),
        (str(keys[1]), 2, 40),
    ]
    assert Job("d=x-sum(x)/2").rows(table, by="g")["d"] == approx([-1, -10, 1, 10])


def test_a_group_that_fails_leaves_the_others():
    table = {"g": list("aaab"), "x": [-1, 0, 1, 0], "y": [1, 3.1, 5, 0], "y_err": [0.1] * 4}
    with pytest.warns(errprop.Warning, match="g=b: .*2 parameters"):
        good, bad = Job("y=a+b*x").fit(table, by="g")
    assert good.fits[0].parameters[1].value == approx(2)
    assert "2 parameters" in bad.error.message


def test_series_with_different_indexes_are_refused():
    pandas = pytest.importorskip("pandas")
    table = {"B": pandas.Series({"a": 12.0, "b": 15.0}), "V": pandas.Series({"b": 14.0, "a": 11.0})}
    job = Job("c=B-V", "B=@B±0.1")
    with pytest.raises(Error, match="different indexes"):
        job.rows(table)
    assert job.rows(pandas.DataFrame(table))["c"] == approx([1, 1])
