"""--steps beside SymPy. As a script, it is what a student would write: working.py FORMULA"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

FORMULAS = Path(__file__).with_name("lab_formulas.txt").read_text().split()


def parsed(formula: str) -> Any:
    import sympy

    names = set(re.findall(r"\b[A-Za-z]\w*\b(?!\()", formula)) - {"pi"}
    scope = {name: sympy.Symbol(name) for name in names}
    return sympy.sympify(formula, scope | {"log10": lambda x: sympy.log(x, 10)})


def derivatives(formula: str) -> dict[Any, Any]:
    whole = parsed(formula)
    return {x: whole.diff(x).simplify() for x in whole.free_symbols}


def operations(steps_json: Callable[[str], str]) -> tuple[int, int]:
    """In all of errprop's derivatives, and in all of SymPy's, both as SymPy counts them."""
    ours = theirs = 0
    for formula in FORMULAS:
        found = json.loads(steps_json(formula))["results"][0]["derivatives"]
        ours += sum(parsed(derivative["formula"]).count_ops() for derivative in found)
        theirs += sum(slope.count_ops() for slope in derivatives(formula).values())
    return ours, theirs


if __name__ == "__main__":
    import sympy

    slopes = derivatives(sys.argv[1])
    terms = [(slope * sympy.Symbol(f"u_{x}")) ** 2 for x, slope in slopes.items()]
    print(*map(sympy.latex, [*slopes.values(), sympy.sqrt(sum(terms))]), sep="\n")
