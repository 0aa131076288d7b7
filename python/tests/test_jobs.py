import json
import logging
import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import errprop
from errprop import Error, Job, evaluate


@pytest.mark.parametrize(
    "y",
    [(2, 0.1), "2±0.1", "2.0(1)", (np.int32(2), np.float64(0.1)), (Fraction(2), Decimal("0.1"))],
)
def test_an_input_is_a_pair_or_text(y):
    for report in [evaluate("x/y", x=(10, 1), y=y), Job("x/y")(x=(10, 1), y=y)]:
        best = report.results[0].best
        assert (best.value, best.u) == approx((5, math.hypot(0.5, 0.25)))


def test_a_number_is_exact_and_keeps_all_its_digits():
    report = evaluate("(n-1e20)*k*self", n=10**20 + 3, k=-1e-30, self=(1, 0.1))
    best = report.results[0].best
    assert (best.value, best.u) == approx((-3e-30, 3e-31), rel=1e-12, abs=0)


def test_each_call_has_only_its_own_inputs():
    job = Job("z=x*c", "c=2")
    assert [job(x=(x, 1)).results[0].best.value for x in [1, 5]] == [2, 10]
    with pytest.raises(Error, match="'x' is not defined"):
        job()


def test_keywords_are_the_options():
    job = Job("x+y", method="linear", k=3, corr="x,y=0.5", budget=False, seed=None)
    result = job(x=(1, 1), y=(2, 1)).results[0]
    assert result.monte_carlo is None
    assert result.linear.interval == approx([3 - 3 * math.sqrt(3), 3 + 3 * math.sqrt(3)])
    assert str(Job("x", concise=True, quiet=True, digits=1)(x=(5, 0.3))) == "x = 5.0(3)"


def test_a_report_is_the_programs(program):
    report = Job("a=x/y", "b=x*y", budget=True, samples=1e5)(x=(10, 1), y="2±0.1m,rect")
    words = ["a=x/y", "b=x*y", "x=10±1", "y=2±0.1m,rect", "--budget", "-n", "1e5"]
    assert report.to_dict() == json.loads(program(*words, "--json"))
    assert str(report) == program(*words).rstrip()
    assert report._repr_markdown_() == program(*words, "--format=markdown").rstrip()
    assert f"{report:csv}" == program(*words, "--format=csv").rstrip()


def test_fields_are_attributes_and_keys():
    report = evaluate("x", x=(1, 0.5))
    assert report["results"][0]["best"]["u"] == report.results[0].best.u == 0.5
    assert "best" in dir(report.results[0])
    report.to_dict()["results"].clear()
    assert len(report.results) == 1
    with pytest.raises(AttributeError, match="no field 'sigma' among method, value, u"):
        _ = report.results[0].best.sigma


def test_reports_and_errors_cross_between_processes():
    report = evaluate("x", x=(1, 0.5))
    copy = pickle.loads(pickle.dumps(report))
    assert (copy, str(copy)) == (report, str(report))
    assert pickle.loads(pickle.dumps(report.results[0])).best.u == 0.5
    assert pickle.loads(pickle.dumps(Error("cause", "mend it"))).hint == "mend it"


def test_an_error_marks_its_spot_and_has_a_hint():
    with pytest.raises(Error) as caught:
        evaluate("2*q")
    assert str(caught.value).splitlines()[:3] == ["'q' is not defined", "  2*q", "    ^"]
    assert "q=1±0.1" in caught.value.hint


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evaluate("x", x=(1, -1)), "can't be negative"),
        (lambda: evaluate("x", x=(math.nan, 1)), "x must be finite"),
        (lambda: evaluate("x", x=[1.0, 0.1]), "give arrays to Job.rows"),
        (lambda: evaluate("x", x=np.ones(1)), "give arrays to Job.rows"),
        (lambda: evaluate(["x", "x=1"]), "must be text"),
        (lambda: evaluate("x", x=1, method="linear"), "'linear' is not defined"),
        (lambda: Job("x", metod="linear"), "did you mean --method"),
        (lambda: Job("x", method="best"), "one of auto, linear"),
        (lambda: Job("x", budget=1), "takes no value"),
        (lambda: Job("x", threads=-1), "whole number"),
        (lambda: Job("x", help=True), "not an option in Python"),
        (lambda: Job("x", method="all")(x=1), "is for --csv"),
        (lambda: format(evaluate("x", x=1), ".2f"), "no format '.2f'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(Error, match=cause):
        call()


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(errprop.Warning) as caught:
        report = evaluate("x^2", x=(0, 1))
    assert [w.message.code for w in caught] == [w.code for w in report.results[0].warnings]
    assert (caught[0].message.code, caught[0].filename) == ("zero_slope", __file__)


def test_notes_go_to_the_log(caplog):
    with caplog.at_level(logging.INFO, "errprop"):
        Job("z=2*x").rows({"x": [1.0], "e_x": [0.1]})
    assert caplog.messages == ["x = x ± e_x"]


def test_a_saved_report_keeps_its_correlations(tmp_path):
    saved = tmp_path / "saved.json"
    saved.write_text(format(evaluate("a=x+y", "b=x-y", x=(1, 0.3), y=(1, 0.1)), "json"))
    assert Job("a+b", load=saved)().results[0].best.u == approx(0.6)
