"""Reading the rules and their helpers into one namespace, and noting how to treat each call."""

import ast
import builtins
import inspect
from collections.abc import Sequence
from enum import Enum
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

from riddlerlib.rules.snapshot import contents, is_copy, original_code
from riddlerlib.solve.frozen import Unsure, is_simple
from riddlerlib.solve.recursion import without_tail_calls
from riddlerlib.solve.source import (
    assigned,
    copy,
    definition,
    fresh,
    names,
    parameters,
    plain_text,
    template,
    walk,
)

UNREAD = (ast.Yield, ast.YieldFrom, ast.Import, ast.ImportFrom, ast.ClassDef, ast.Global)
PRYING = {"locals", "vars", "globals", "dir", "eval", "exec", "super"}

#: For each way of folding a comprehension: the start, one turn, and the end.
FOLDS = {
    "sum": ("so_far = 0", "so_far = so_far + item", "_rl_exact(so_far, site)\nreturn so_far"),
    "min": ("so_far = ()", "so_far = (min((*so_far, item)),)", "return min(so_far)"),
    "max": ("so_far = ()", "so_far = (max((*so_far, item)),)", "return max(so_far)"),
    "any": ("", "if item: return True", "return False"),
    "all": ("", "if not item: return False", "return True"),
    "set": ("so_far = set()", "so_far.add(item)", "return so_far"),
    "list": ("so_far = []", "so_far.append(item)", "return so_far"),
}


class Way(Enum):
    """How to treat a helper or a fold. Each is tried only if the one before cannot be used."""

    ONCE = "solve it once for each of its arguments, and then use it as a single draw"
    INLINE = "make its variables part of the caller's state"
    PLAIN = "follow its every path"


class Retry(BaseException):
    """Start again, since a choice of :class:`Way`, or of a counter, proved wrong."""


class Reader:
    """What all the functions of one game share."""

    def __init__(self, rng: Any, tick: Any, ways: dict[ast.AST, Way]) -> None:
        self.rng = rng
        #: Every constant. A name that comes from the rules has a ``#``, so hides no builtin.
        self.namespace: dict[str, Any] = {"__builtins__": builtins, "_rl_tick": tick}
        self.namespace |= {"_rl_exact": self._check_sum, "_rl_whole": self._check_term}
        self.namespace["_rl_fixed"] = self._check_item
        #: By the node of the reader's source at which the call or comprehension is written.
        self.ways = ways
        #: Functions defined inside the rules that draw.
        self.drawers: set[str] = set()
        #: Variables that an inner function may set.
        self.nonlocals: set[str] = set()

    def way(self, node: Any) -> Way:
        return self.ways.get(node.origin, Way.ONCE)

    def retry(self, site: ast.AST, way: Way) -> Retry:
        self.ways[site] = way
        return Retry()

    def _check_sum(self, total: Any, site: ast.AST) -> None:
        if isinstance(total, float | complex):  # `sum` may round differently from `+`
            raise self.retry(site, Way.PLAIN)

    def _check_term(self, term: Any, site: ast.AST) -> None:
        if type(term) not in (int, Fraction):  # only these can be added in any order
            raise self.retry(site, Way.PLAIN)

    def _check_item(self, item: Any, site: ast.AST) -> None:
        if not (isinstance(item, float) or is_simple(item)):  # it may change before its list ends
            raise self.retry(site, Way.PLAIN)

    def constant(self, value: Any, name: str = "_rl_constant") -> str:
        self.namespace[name := fresh(name)] = value
        return name

    def value(self, node: Any) -> Any:
        """The value of a constant such as ``DECK`` or ``math.comb``, or else ``None``."""
        if isinstance(node, ast.Attribute):
            module = self.value(node.value)
            return getattr(module, node.attr, None) if isinstance(module, ModuleType) else None
        name = node.id if isinstance(node, ast.Name) else ""
        return self.namespace.get(name, vars(builtins).get(name))

    def draws(self, node: Any) -> bool:
        return any(self.namespace.get(n) is self.rng or n in self.drawers for n in names(node))

    def is_draw(self, node: Any, name: str) -> bool:
        """Whether this is a call of ``rng.name``."""
        method = node.func if isinstance(node, ast.Call) else None
        return (
            isinstance(method, ast.Attribute)
            and method.attr == name
            and self.value(method.value) is self.rng
        )

    def read(
        self, function: Any, constants: dict[str, Any], at: Any = None
    ) -> tuple[dict[str, str], list[Any]]:
        """A function's body, and the new names of those parameters that are not constant."""
        node = definition(original_code(function)) if is_copy(function) else None
        if node is None:
            raise Unsure("Python does not have their source (use a file, or a cell with no `%%`)")
        body: Any = node.body
        if isinstance(node, ast.Lambda):
            body = template("return value", node, value=body)
        for part in walk(body):
            # `except ... as name` and `case name` bind a name in ways of their own.
            named = isinstance(part, ast.ExceptHandler | ast.pattern) and (
                getattr(part, "name", None) or getattr(part, "rest", None)
            )
            if named or isinstance(part, UNREAD) or getattr(part, "id", None) in PRYING:
                raise Unsure(f"they use `{plain_text(part)}`")
        outside = contents(function)
        if self.ways.get(node) is not Way.PLAIN:
            own = {name for name in outside if outside[name] is function}
            own -= {*parameters(node), *assigned(body)}
            rngs = {name for name, value in constants.items() if value is self.rng}
            body = without_tail_calls(body, node, own, rngs, self.constant(node))
        changed = set(assigned(body))
        swaps = {name: self.constant(value, name) for name, value in outside.items()}
        swaps |= {name: fresh(name) for name in (*parameters(node), *changed)}
        for name in constants.keys() - changed:
            self.namespace[swaps[name]] = constants[name]
        variables = {p: swaps[p] for p in parameters(node) if swaps[p] not in self.namespace}
        body = copy(body, swaps, at)
        self.nonlocals.update(*(s.names for s in walk(body) if isinstance(s, ast.Nonlocal)))
        return variables, body

    def is_helper_call(self, node: Any) -> bool:
        return (
            isinstance(node, ast.Call)
            and isinstance(self.value(node.func), FunctionType)
            and any(self.value(part) is self.rng for part in arguments(node))
        )

    def fold(self, node: Any) -> tuple[str, Any] | None:
        """If this builds a value from a comprehension that draws: how, and the comprehension."""
        kind = "set" if isinstance(node, ast.SetComp) else "list"
        if isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
            kind, node = getattr(node.func, "id", ""), node.args[0]
            lazy = kind in ("any", "all")  # they stop early, but a list is always finished
            if isinstance(node, ast.SetComp) or lazy and isinstance(node, ast.ListComp):
                return None
        if (
            kind in FOLDS
            and isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp)
            and self.draws(node)
            and not any(isinstance(part, ast.NamedExpr) for part in walk(node))
        ):
            return kind, node
        return None

    def as_loop(self, node: Any, kind: str, comprehension: Any) -> list[Any]:
        """A fold, as the body of a function."""
        first, turn, last = FOLDS[kind]
        if isinstance(comprehension, ast.ListComp) and kind in ("sum", "min", "max"):
            turn = f"_rl_fixed(item, site)\n{turn}"
        swaps = {"so_far": fresh(f"{kind}(...)"), "item": fresh("item")}
        swaps["site"] = self.constant(node.origin)
        body = template(f"item = value\n{turn}", node, value=comprehension.elt, **swaps)
        for loop in reversed(comprehension.generators):
            for test in reversed(loop.ifs):
                body = template("if test: body", node, test=test, body=body)
            body = template("for x in xs: body", node, x=loop.target, xs=loop.iter, body=body)
        return template(f"{first}\nloop\n{last}", node, loop=body, **swaps)


def bind(function: Any, args: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """The value of each of a function's parameters in a call."""
    code = function.__code__
    extras = code.co_kwonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    if len(args) == code.co_argcount and not (keywords or extras):
        return dict(zip(code.co_varnames, args, strict=False))
    call = inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
    call.apply_defaults()
    return call.arguments


def arguments(call: ast.Call) -> list[Any]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]
