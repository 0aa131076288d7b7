import shutil
import subprocess

import pytest


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::errprop.Warning")


@pytest.fixture
def program():
    """Runs the errprop on the PATH, and gives its output."""
    if shutil.which("errprop") is None:
        pytest.skip("the program is not on the PATH")
    return lambda *words, table=None: (
        subprocess.run(["errprop", *words], input=table, capture_output=True, text=True).stdout
    )
