"""Helpers and folds that are solved once for each of their arguments, and then act as one draw."""

import ast
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import repeat
from typing import Any

from riddlerlib.rules.draws import Rejected
from riddlerlib.rules.snapshot import is_copy, original_code
from riddlerlib.solve.budget import Budget
from riddlerlib.solve.enumeration import Explorer, Odds, common
from riddlerlib.solve.frozen import Unsure, thaw
from riddlerlib.solve.linking import link
from riddlerlib.solve.ordering import NONE, Kinds, Ordering
from riddlerlib.solve.outcomes import distribution
from riddlerlib.solve.pushing import Decides, Pusher
from riddlerlib.solve.reading import Reader, Way, bind
from riddlerlib.solve.source import (
    COMPREHENSIONS,
    FUNCTIONS,
    children,
    expression,
    fresh,
    names,
    replace,
    walk,
)
from riddlerlib.solve.states import Machine, Uncountable
from riddlerlib.solve.steps import Chart

NESTED = 8  # solves within solves; each takes a dozen of Python's frames


class _TooDeep(BaseException):
    """Unwinds the stack, so that the innermost call can be solved first."""


class Solver:
    """One attempt at a game. Its helpers are solved as their calls are met."""

    def __init__(self, explorer: Explorer, budget: Budget, ways: Any, exact: bool) -> None:
        self.explorer, self.budget, self.exact = explorer, budget, exact
        self.reader = Reader(explorer, explorer.game.tick, ways)
        self._helpers: dict[Any, tuple[Helper, list[str]]] = {}
        self._draws: dict[tuple[Helper, Any], Any] = {}
        self._open: dict[tuple[Helper, Any], ast.AST] = {}  # calls under way, and where they are
        self._depth = 0

    def solve_once(self, chart: Chart, ordering: Ordering, code: Any) -> None:
        """Replace each helper and fold in the chart by a single draw."""
        for step in chart.steps:
            if step.action not in ("cut", "skip"):
                holder = ast.Expr(step.node)
                self._rewrite(holder, step.node, ordering, code)
                step.node = holder.value

    def _rewrite(self, parent: Any, node: Any, ordering: Ordering, code: Any) -> None:
        reader = self.reader
        # An error that is caught must end one path of a helper, not the solving of them all.
        if isinstance(node, (*FUNCTIONS, ast.Try, ast.TryStar, ast.With)) or not reader.draws(node):
            return
        once = isinstance(node, (ast.Call, *COMPREHENSIONS)) and reader.way(node) is Way.ONCE
        kinds = ordering.hides(node) if once else NONE
        fold = reader.fold(node) if once else None
        lazy = isinstance(node, ast.GeneratorExp) and ordering.taker(node) in (None, any, all)
        # A list whose order matters has a result for every path, so there is nothing to merge.
        if fold and not lazy and {"list": list, "set": set}.get(fold[0]) in {None, *kinds}:
            replace(parent, node, self._fold(node, fold, kinds, code))
            for part in walk(node):  # the fold's own machine will check these
                ordering.checks.pop(part, None)
            return
        for part in children(node):
            self._rewrite(node, part, ordering, code)
        if reader.is_draw(node, "sample") and list in kinds:
            node.func.attr = "hand"
        elif once and reader.is_helper_call(node) and is_copy(reader.value(node.func)):
            call = partial(self._call, node.origin, kinds, reader.value(node.func))
            node.func = expression("call", node, call=reader.constant(call))

    def _fold(self, node: Any, fold: tuple[str, Any], kinds: Kinds, code: Any) -> Any:
        """A call that takes the place of a fold. Its arguments are all that the fold reads."""
        reader, loop, passed = self.reader, fold[1].generators[0], {}
        # So a fold over `range(min(3, armies))` is solved three times, not once for each army.
        if reader.value(getattr(loop.iter, "func", None)) is range:
            for place, bound in enumerate(loop.iter.args):
                if not isinstance(bound, ast.Starred | ast.Constant):
                    passed[name := fresh("_rl_bound")] = bound
                    loop.iter.args[place] = expression("x", node, x=name)
        free = names(node) - names(node, ast.Store) - reader.namespace.keys() - passed.keys()
        passed |= {name: expression("x", node, x=name) for name in sorted(free) if "#" in name}
        helper = Helper(self, reader.as_loop(node, *fold), list(passed), code, kinds)
        call = expression("f()", node, f=reader.constant(partial(self._draw, node.origin, helper)))
        call.args = list(passed.values())
        return call

    def _call(self, site: Any, kinds: Kinds, function: Any, /, *args: Any, **keywords: Any) -> Any:
        for make in self.explorer.replay:
            return make()
        passed = bind(function, args, keywords)
        rng, outside = self.explorer, self.explorer.freezer.outside
        constants = {p: v for p, v in passed.items() if v is rng or is_copy(v) and id(v) in outside}
        key = function, kinds, *constants.items()
        if key not in self._helpers:
            try:
                variables, body = self.reader.read(function, constants)
            except Unsure:
                raise self.reader.retry(site, Way.PLAIN) from None
            helper = Helper(self, body, list(variables.values()), original_code(function), kinds)
            self._helpers[key] = helper, list(variables)
        helper, parameters = self._helpers[key]
        return self._draw(site, helper, *map(passed.get, parameters))

    def _draw(self, site: Any, helper: "Helper", *args: Any) -> Any:
        for make in self.explorer.replay:
            return make()
        try:
            call = helper, self.explorer.freezer.freeze(args)
        except Unsure:
            raise self.reader.retry(site, Way.INLINE) from None
        if call not in self._draws:
            if call in self._open:  # it calls itself with the same arguments
                raise self.reader.retry(site, Way.INLINE)
            self._open[call] = site
            self._settle(call)
        return self.explorer.fork(*self._draws[call])()

    def _settle(self, call: tuple["Helper", Any]) -> None:
        if self._depth == NESTED:
            raise _TooDeep
        while call in self._open:
            helper, key = innermost = next(reversed(self._open))
            self._depth += 1
            try:
                self._draws[innermost] = helper.solve(thaw(key, {}))
                del self._open[innermost]
            except (Unsure, Decides, Uncountable):
                raise self.reader.retry(self._open[innermost], Way.INLINE) from None
            except _TooDeep:
                if self._depth > 1:
                    raise
            finally:
                self._depth -= 1


def _maker(key: Any) -> Callable[[], Any]:
    """A quick way to make a result, afresh if it could be changed."""
    if key is Rejected:
        return _reject
    made: dict[int, Any] = {}
    [value] = thaw((key,), made)
    if not made:
        return repeat(value).__next__
    if len(made) == 1 and type(value) in (list, set):
        return value.copy
    return lambda: thaw((key,), {})[0]


def _reject() -> None:
    raise Rejected


class Helper:
    """A function's body, which can be solved apart if it leaves its arguments as they were.

    :param kinds: The kinds of result whose order its caller never looks at.
    """

    def __init__(
        self, solver: Solver, body: Any, given: list[str], code: Any, kinds: Kinds
    ) -> None:
        self._solver, self._body, self._given, self._code = solver, body, given, code
        self._kinds, self._freezer = kinds, solver.explorer.freezer

    @cached_property
    def _machine(self) -> Machine:
        kept = fresh("_rl_kept")  # the arguments that could be changed
        chart = Chart(self._solver.reader, self._body, [*self._given, kept])
        return Machine(self._solver, chart, self._code, True, self._kinds, kept, self._finish)

    @cached_property
    def _pusher(self) -> Pusher:
        return Pusher(self._machine, self._solver.exact)

    def _finish(self, result: Any, kept: Any) -> Any:
        if kept is None:
            return None, self._freezer.freeze((result,), (self._kinds,))[0]
        after, theirs = self._freezer.freeze((kept,)), self._freezer.met
        [key] = self._freezer.freeze((result,), (self._kinds,))
        if theirs.keys() & self._freezer.met.keys():
            raise Unsure("a helper returns one of its arguments")
        return after, key

    def solve(self, args: Sequence[Any]) -> tuple[list[Any], list[int], int]:
        """What makes each result, its weight, and the total."""
        freezer, machine = self._freezer, self._machine
        freezer.freeze(args)
        kept = tuple({id(arg): arg for arg in args if id(arg) in freezer.met}.values())
        if len(kept) < len(freezer.met):
            raise Unsure("a helper could swap the parts of an argument for others like them")
        if machine.liveness.counters:
            raise Unsure("a helper's result has no bound")
        before, start = (
            freezer.freeze((kept,)) if kept else None,
            machine.start((*args, kept or None)),
        )
        weights, total = self._repeating(start) if machine.endless else self._pusher.odds(start[0])
        ends = [machine.states[end][1] if end else (before, Rejected) for end in weights]
        if any(after != before for after, _ in ends):
            raise Unsure("a helper changes an argument")
        return [_maker(result) for _, result in ends], list(weights.values()), total

    def _repeating(self, start: Any) -> Odds:
        graph = link(self._machine, start, by_state=True)
        if graph.decisions:
            raise Decides
        graph.weighted = True  # so that nothing is rescaled
        chances = distribution(graph, self._solver.exact)
        return common({end: Fraction(chance) for end, chance in chances.items()})
