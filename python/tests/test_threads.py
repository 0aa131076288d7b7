import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

from errprop import Job

X = np.linspace(0, 10, 400_000)
SLOW = "+".join(f"erf(x+{i})" for i in range(200))

# Each would take far longer than the test allows.
LONG_JOBS = {
    "draws": lambda threads: Job(SLOW, samples=1e9, threads=threads)(x=(1, 0.1)),
    "rows": lambda threads: Job(f"z={SLOW}", method="mc", threads=threads).rows(
        {"x": X, "x_err": X + 1}
    ),
    "a sum": lambda threads: Job(f"sum({SLOW})", threads=threads).reduce(
        {"x": np.tile(X, 10), "x_err": np.tile(X + 1, 10)}
    ),
    "a fit": lambda threads: Job(f"y={SLOW.replace('x', 'a*x')}", "a~1", threads=threads).fit(
        {"x": np.tile(X, 10), "y": np.tile(X, 10)}
    ),
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", LONG_JOBS)
def test_ctrl_c_stops_a_job(name, threads):
    """The signal comes from a thread of Python, which can run only if the GIL is free."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.4, signal.raise_signal, [signal.SIGINT])
    start = time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_JOBS[name](threads)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert time.monotonic() - start < 5
    assert Job("2*x")(x=(1, 1)).results[0].best.u == approx(2)


def test_threads_share_a_job():
    job = Job("z=3*x")

    def both(u):
        rows = job.rows({"x": X[:5000] + 1, "x_err": np.full(5000, u)})
        return rows["z_err"][-1] + job(x=(1, u)).results[0].best.u

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(both, range(1, 41))) == approx([6 * u for u in range(1, 41)])


def test_a_job_can_be_sent_to_another_process():
    job = Job("z=2*x*k", method="linear", readings={"k": [0.9, 1.1]})
    best = pickle.loads(pickle.dumps(job))(x=3).results[0].best
    assert (best.value, best.u) == approx((6, 0.6))
