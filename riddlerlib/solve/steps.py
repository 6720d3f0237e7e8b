"""A function's body as a flow chart, with cuts: the places at which equal states are merged."""

import ast
import inspect
import itertools
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from riddlerlib.rules.draws import check_success
from riddlerlib.solve.frozen import Unsure
from riddlerlib.solve.reading import Reader, Way, arguments
from riddlerlib.solve.source import (
    CLOSURES,
    COMPREHENSIONS,
    FUNCTIONS,
    addends,
    assigned,
    expression,
    fresh,
    names,
    plain_text,
    replace,
    template,
    unset,
    walk,
)

GEOMETRIC = """
p = value
check(p)
tries = 1
while not rng.chance(p):
    tries = tries + 1
return tries
"""
# Each `for` becomes a `while`: (what comes before, the test, the start of each turn).
OVER_RANGE = (
    "span = xs\nat = span.start\nstep = span.step\nleft = -((at - span.stop) // step)\n"
    "if left < 0: left = 0",
    "left",
    "left = left - 1\nx = at\nat = at + step",
)
OVER_COUNT = ("x = xs - 1", "True", "x = x + 1")
OVER_ITEMS = ("items = iter(xs)", "(item := next(items, done)) is not done", "x = item")


@dataclass(eq=False)
class Step:
    """A statement to do, a test to branch on, a value to return, or a cut."""

    action: Literal["do", "branch", "return", "cut", "skip"]
    node: Any
    next: list["Step"] = field(default_factory=list)
    #: It is inside a ``while`` loop that draws, so the game may never get past it.
    endless: bool = False
    #: For the cut at the head of a loop over a range, the variable with the number of turns left.
    count: str | None = None


class Place(NamedTuple):
    """Where a statement stands, and so where its jumps lead."""

    breaks: Any = None
    continues: Any = None
    counted: bool = False
    endless: bool = False
    # In a helper that is written out in its caller: what takes its result, and what follows.
    result: Any = None
    after: Any = None
    callers: tuple[Any, ...] = ()


def reachable(starts: list[Step], stop: str = "") -> list[Step]:
    """The steps that can follow these, up to and including any with the action ``stop``."""
    found: dict[Step, None] = {}
    waiting = list(starts)
    for step in waiting:
        if step not in found:
            found[step] = None
            waiting += step.next * (step.action != stop)
    return list(found)


class Chart:
    """The flow chart of one function. It is built backwards, from the end."""

    def __init__(self, reader: Reader, body: list[Any], given: list[str]) -> None:
        self.reader, self.given = reader, given
        #: Functions defined once, at the top. They are made afresh after each cut.
        self.functions: dict[str, Any] = {}
        bound = [*given, *assigned(body)]
        owners = {getattr(n.value, "id", "") for n in walk(body) if isinstance(n, ast.Attribute)}
        for statement in body:
            name = _function_name(statement)
            if name and bound.count(name) == 1 and name not in owners:  # as in `f.calls += 1`
                self.functions[name] = statement
        body = [statement for statement in body if statement not in self.functions.values()]
        for _ in self.functions:  # one may draw by calling another
            reader.drawers |= {name for name, code in self.functions.items() if reader.draws(code)}
        self._spare_cuts: dict[Step, bool] = {}
        end = Step("return", expression("None", body[-1] if body else ast.parse("0").body[0]))
        self.start = Step("cut", end.node, [self._block(body, end, Place())])
        self._drop_spare_cuts()
        self.steps = reachable([self.start])
        self.variables = {*given, *assigned([step.node for step in self.steps])}
        self.variables |= set(assigned(list(self.functions.values()))) - self.functions.keys()

    def mentions(self, node: Any) -> set[str]:
        """The names that this reads, itself or by calling the functions defined here."""
        found = names(node)
        for _ in self.functions:
            for name in found & self.functions.keys():
                found |= names(self.functions[name], ast.expr_context)
        return found

    def _drop_spare_cuts(self) -> None:
        """A cut between statements gains nothing unless there was a draw since the last.

        Inside a loop, where cuts are many, nor does it after a decision or a draw that was
        just stored, as each of their results is then a state of its own.
        """
        for cut in self._spare_cuts:
            cut.action = "skip"
        steps = [step for step in reachable([self.start]) if step.action in ("do", "branch")]
        drawn = [step for step in steps if self.reader.draws(step.node)]
        used = [s for s in drawn if not (isinstance(s.node, ast.Assign) or self._decides(s.node))]
        after_any, after_used = (
            set(reachable([following for step in some for following in step.next], "cut"))
            for some in (drawn, used)
        )
        for cut, choosy in self._spare_cuts.items():
            if cut in (after_used if choosy else after_any):
                cut.action = "cut"

    def _decides(self, node: Any) -> bool:
        return any(self.reader.is_draw(part, "decide") for part in walk(node))

    def _block(self, body: list[Any], then: Step, place: Place) -> Step:
        for statement in reversed(body):
            then = self._statement(statement, then, place)
        return then

    def _statement(self, node: Any, then: Step, place: Place) -> Step:
        if simpler := self._simplify(node, place):
            return self._block(simpler, then, place)
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return then
            case ast.Break():
                return place.breaks
            case ast.Continue():
                return place.continues
            case ast.If(ast.Constant(True), body):
                return self._block(body, then, place)
            case ast.While():
                return self._loop(node, then, place)
            case ast.Return(value):
                value = value or expression("None", node)
                if not place.after:
                    return Step("return", value)
                hand_back = template("result = value", node, result=place.result, value=value)
                return self._block(hand_back, place.after, place)
            case ast.Assign([ast.Name(result)], value) if self._is_inlined(value, place):
                return self._inline(value, place._replace(result=result, after=then))
            case ast.If(test, body, orelse):
                branches = [self._block(part, then, place) for part in (body, orelse)]
                step = Step("branch", test, branches)
            case ast.Match(_, cases):
                step = Step("branch", node, [self._block(case.body, then, place) for case in cases])
                step.next.append(then)
                for case in cases:
                    case.body = []
            case _:
                jumps = ast.Return | ast.Break | ast.Continue
                if any(isinstance(part, jumps) for part in walk([node], FUNCTIONS)):
                    raise Unsure(f"they jump out of `{plain_text(node)}`")
                step = Step("do", node, [then], place.endless)
        decides = self._decides(step.node)
        # With one cut in a counted loop, its moves are the same on every turn.
        if decides or not place.counted and self.reader.draws(step.node):
            step = Step("cut", node, [step])
            self._spare_cuts[step] = place.endless and not decides
        return step

    def _loop(self, node: Any, then: Step, place: Place) -> Step:
        draws = self.reader.draws([node.test, *node.body])
        endless = draws and not hasattr(node, "bounded")
        if draws:
            head = Step("cut", node, [], endless, getattr(node, "count", None))
        else:
            head = Step("do", template("_rl_tick()", node)[0])
        inside = place._replace(counted=not endless, endless=place.endless or endless)
        turn = self._block(node.body, head, inside._replace(breaks=then, continues=head))
        if not (isinstance(node.test, ast.Constant) and node.test.value):
            test = template("if test: pass\nelse: break", node, test=node.test)
            ending = self._block(node.orelse, then, place)
            turn = self._block(test, turn, inside._replace(breaks=ending))
        head.next = [turn]
        return head

    def _as_while(self, node: Any) -> list[Any]:
        items, value = node.iter, self.reader.value
        maker = getattr(items, "func", None)
        viewed = maker.value if getattr(maker, "attr", "") in ("keys", "values", "items") else items  # type: ignore[union-attr]
        form = OVER_RANGE if value(maker) is range else OVER_ITEMS
        if value(maker) is itertools.count and self._counts_simply(node):
            form, items = OVER_COUNT, (items.args or [expression("0", node)])[0]
        elif isinstance(value(viewed), dict | set | frozenset):
            items = expression("tuple(xs)", node, xs=items)  # from outside, so it cannot change
        ours = {name: fresh(f"_rl_{name}") for name in ("span", "at", "step", "left", "item")}
        ours["items"] = fresh(f"for {plain_text(node.target)} in ...")
        swaps = {**ours, "x": getattr(node.target, "id", node.target), "xs": items}
        swaps["done"] = self.reader.constant(Chart)  # which no rules can yield
        before, [test], first = (template(text, node, **swaps) for text in form)
        loop: Any = ast.copy_location(ast.While(test.value, first + node.body, node.orelse), node)
        if form is not OVER_COUNT:
            loop.bounded, loop.count = True, ours["left"] if form is OVER_RANGE else None
        return [*before, loop]

    def _counts_simply(self, node: Any) -> bool:
        """Whether this is ``for n in count(1)``, and the loop alone sets ``n``."""
        starts = [getattr(part, "value", None) for part in node.iter.args]
        return (
            list(map(type, starts)) in ([], [int])
            and not (node.iter.keywords or self.functions)
            and isinstance(node.target, ast.Name)
            and node.target.id not in assigned(node.body)
        )

    def _simplify(self, node: Any, place: Place) -> list[Any] | None:
        """Simpler statements that do the same, until a call to inline stands alone."""
        held = fresh("_rl_value")
        match node:
            case ast.For():
                return self._as_while(node)
            case ast.AnnAssign(target, _, value) if value:
                return template("x = value", node, x=target, value=value)
            case ast.Return(value) if value and not place.after:
                # Then one variable holds all of the counter, and the rest is a pure function.
                adds = len(set(addends(value)[0]) - self.reader.namespace.keys()) > 1
                draws = self.reader.draws(value) or self.reader.way(value) is not Way.ONCE
                if adds or draws or names(value) & self.functions.keys():
                    return template("held = value\nreturn held", node, held=held, value=value)
            case ast.Assign([ast.Name(result)], value) if self._has_inlined(value, place):
                return self._take_apart(node, result, place)
            case ast.If() | ast.Expr() | ast.Assign() | ast.AugAssign(ast.Name()):
                part = "test" if isinstance(node, ast.If) else "value"
                value = getattr(node, part)
                reorders = isinstance(node, ast.AugAssign) and self._may_rebind(value, node.target)
                if not reorders and self._has_inlined(value, place):
                    setattr(node, part, expression("held", node, held=held))
                    return [*template("held = value", node, held=held, value=value), node]
        return None

    def _may_rebind(self, node: Any, variable: Any) -> bool:
        return variable.id in self.reader.nonlocals or variable.id in assigned(node)

    def _take_apart(self, node: Any, result: str, place: Place) -> list[Any] | None:
        value, swaps = node.value, {"result": result, "held": fresh("_rl_value")}
        if isinstance(value, ast.IfExp):
            text = "if test: result = yes\nelse: result = no"
            return template(text, node, test=value.test, yes=value.body, no=value.orelse, **swaps)
        if isinstance(value, ast.BoolOp):
            first, *others = value.values
            value.values = others
            rest = value if len(others) > 1 else others[0]
            test = "held" if isinstance(value.op, ast.And) else "not held"
            text = f"held = first\nif {test}: held = rest\nresult = held"
            return template(text, node, first=first, rest=rest, **swaps)
        operands = [] if self.reader.fold(value) else _operands(value)
        while operands and not self._has_inlined(operands[-1], place):
            operands.pop()
        before = []
        for operand in operands:
            steady = isinstance(operand, ast.Name) and not self._may_rebind(value, operand)
            if not (steady or isinstance(operand, ast.Constant)):
                held = fresh("_rl_value")
                before += template("held = value", node, held=held, value=operand)
                replace(value, operand, expression("held", node, held=held))
        return [*before, node] if before else None

    def _has_inlined(self, node: Any, place: Place) -> bool:
        if self._is_inlined(node, place):
            return True
        branches = isinstance(node, ast.IfExp | ast.BoolOp)
        parts = ast.iter_child_nodes(node) if branches else _operands(node)
        return any(self._has_inlined(part, place) for part in parts)

    def _is_inlined(self, node: Any, place: Place) -> bool:
        reader = self.reader
        if type(node) not in (ast.Call, *COMPREHENSIONS) or _is_starred(node):
            return False
        if reader.is_draw(node, "geometric"):
            return len(arguments(node)) == 1
        if reader.way(node) is not Way.INLINE:
            return False
        return bool(reader.fold(node)) or (
            reader.is_helper_call(node) and reader.value(node.func) not in place.callers
        )

    def _inline(self, node: Any, place: Place) -> Step:
        reader = self.reader
        if reader.is_draw(node, "geometric"):
            swaps = {"p": fresh("p"), "tries": fresh("geometric(...)"), "rng": node.func.value}
            check = reader.constant(check_success)
            body = template(GEOMETRIC, node, value=arguments(node)[0], check=check, **swaps)
        elif fold := reader.fold(node):
            body = reader.as_loop(node, *fold)
        else:
            place = place._replace(callers=(*place.callers, reader.value(node.func)))
            try:
                body = self._with_arguments(node)
            except (Unsure, TypeError):
                raise reader.retry(node.origin, Way.PLAIN) from None
        first = self._block([*body, *template("return", node)], place.after, place)
        # A closure must not outlive one call, and so see the variables of the next.
        closes = any(isinstance(part, CLOSURES) for part in walk(body))
        return Step("cut", node, [first]) if closes else first

    def _with_arguments(self, call: Any) -> list[Any]:
        """A helper's body, after statements that set its parameters."""
        reader = self.reader
        function = reader.value(call.func)
        signature = inspect.signature(function)
        if function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise Unsure
        passed = signature.bind(*call.args, **{k.arg: k.value for k in call.keywords}).arguments
        passed = dict(sorted(passed.items(), key=lambda pair: arguments(call).index(pair[1])))
        for name, parameter in signature.parameters.items():
            passed.setdefault(name, expression("x", call, x=reader.constant(parameter.default)))
        known = {p: reader.value(v) for p, v in passed.items() if reader.value(v) is not None}
        variables, body = reader.read(function, known, call)
        settings = [
            template("x = value", call, x=variables[name], value=value)[0]
            for name, value in passed.items()
            if name in variables
        ]
        # Nothing is left over from an earlier call.
        return settings + unset({*assigned(body)} - {*variables.values()}, call) + body


def _function_name(node: Any) -> str | None:
    """The name that a statement gives to a function, if making that evaluates nothing."""
    match node:
        case ast.FunctionDef(name, args, decorator_list=[]):
            pass
        case ast.Assign([ast.Name(name)], ast.Lambda(args)):
            pass
        case _:
            return None
    defaults = [*args.defaults, *args.kw_defaults]
    return name if all(isinstance(value, ast.Constant | None) for value in defaults) else None


def _is_starred(node: Any) -> bool:
    parts = ast.iter_child_nodes(node)
    return any(isinstance(p, ast.Starred) or getattr(p, "arg", "") is None for p in parts)


def _operands(node: Any) -> list[Any]:
    """The parts that an expression always works out, in order, before it does anything itself."""
    match node:
        case ast.Call() if not _is_starred(node):
            owner = node.func.value if isinstance(node.func, ast.Attribute) else node.func
            return [owner, *arguments(node)]
        case ast.Tuple(parts) | ast.List(parts) if not _is_starred(node):
            return list(parts)
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.Subscript(left, right):
            return [left] if isinstance(right, ast.Slice) else [left, right]
        case ast.UnaryOp(_, part) | ast.Attribute(part) | ast.NamedExpr(_, part):
            return [part]
    return []
