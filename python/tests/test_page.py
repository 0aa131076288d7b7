import doctest
import re
from pathlib import Path

import pytest

import errprop

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.filterwarnings("ignore::errprop.Warning")
def test_the_examples_are_what_python_prints(monkeypatch):
    monkeypatch.chdir(DOCS / "examples")
    blocks = re.findall(r"```pycon\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    text = "\n".join([errprop.__doc__, *blocks])
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, tried) == (0, text.count(">>> "))


def test_the_package_has_its_types():
    files = {path.name for path in Path(errprop.__file__).parent.iterdir()}
    assert {"py.typed", "_core.pyi"} <= files
