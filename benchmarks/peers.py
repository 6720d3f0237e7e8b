"""The same games as hand-written Numba loops, made by spelling out each draw in place."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

SHUFFLE = """
for last in range(len({0}) - 1, 0, -1):
    other = int(SOURCE.random() * (last + 1))
    {0}[last], {0}[other] = {0}[other], {0}[last]
"""
SCALED = {
    "roll": "int(SOURCE.random() * ({0})) + 1",
    "chance": "SOURCE.random() < {0}",
    "random": "SOURCE.random()",
    "normal": "SOURCE.standard_normal()",
    "shuffle": SHUFFLE,
}
BUILT_IN = SCALED | {"roll": "SOURCE.randint(1, {0} + 1)", "shuffle": "SOURCE.shuffle({0})"}

# A peer is timed in each of its forms, and the fastest counts. `Generator.integers` is
# several times slower than scaling a float, so that peer has one form.
FORMS = {"np.random": [SCALED, BUILT_IN], "generator": [SCALED]}

LOOP = """
def loop(generator, trials, args):
    total = 0.0
    for _ in range(trials):
        total += game(generator, *args)
    return total / trials
"""


class _SpellOut(ast.NodeTransformer):
    def __init__(self, source: str, form: dict[str, str]) -> None:
        self.source, self.form = source, form

    def _spelling(self, node: ast.AST) -> Any:
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="rng"), attr=draw), args=args):
                text = self.form[draw].format(*map(ast.unparse, args))
                return ast.parse(text.replace("SOURCE", self.source)).body[0]

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._spelling(node.value) or node

    def visit_Call(self, node: ast.Call) -> Any:
        spelling = self._spelling(node)
        return spelling.value if spelling else self.generic_visit(node)


def numba_loops(rules: Callable[..., Any], source: str) -> list[Callable[..., float]]:
    """Functions of ``(trials, args)`` that give the game's mean, one for each distinct form."""
    texts = set()
    for form in FORMS[source]:
        tree: Any = _SpellOut(source, form).visit(ast.parse(inspect.getsource(rules)))
        tree.body[0].args.args[0].arg = "generator"
        texts.add(ast.unparse(tree))
    return [_compile(text, rules.__name__, source) for text in sorted(texts)]


def _compile(text: str, name: str, source: str) -> Callable[..., float]:
    scope: dict[str, Any] = {"np": np, "Any": Any}
    exec(text + LOOP, scope)
    scope["game"] = numba.njit(scope[name], forceinline=True, error_model="numpy")
    loop = numba.njit(scope["loop"], error_model="numpy")
    generator = np.random.Generator(np.random.SFC64(1)) if source == "generator" else None
    return lambda trials, args: loop(generator, trials, args)
