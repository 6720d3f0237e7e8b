"""Reading a function into Numba's IR, with each step spelled as the table spells it: ``{} + {}``.

Numba starts from bytecode, which, unlike source, is always at hand.
"""

import builtins
import dis
import inspect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any

from numba.core import analysis, bytecode, interpreter, ir, postproc, ssa, utils
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import PreLowerStripPhis

from riddlerlib.native.generator import GaveUp
from riddlerlib.native.kinds import NotCompilable
from riddlerlib.native.respelling import SHARES, respelled
from riddlerlib.rules import draws
from riddlerlib.rules.rewriting import nested_code

RESULT, CLOSURE = "$result", "$closure"
IDLE = ("copy", "phi", "constant", "unset", "outside")  # steps that can neither fail nor draw
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


@dataclass(frozen=True)
class Outside:
    """Stands for a global or a captured variable, whose value comes in the function's closure."""

    name: str


def is_ours(code: CodeType) -> bool:
    return code.co_filename.startswith((str(Path(__file__).parent), draws.__file__))


def outside_names(code: CodeType) -> tuple[str, ...]:
    """The captured variables, and then the globals, that a function and those inside it read."""
    steps = (step for inner in nested_code(code) for step in dis.get_instructions(inner))
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    if names & {name for c in nested_code(code) for name in c.co_freevars + c.co_cellvars}:
        raise NotCompilable("uses one name for a global and a captured variable")
    return (*code.co_freevars, *sorted(names))


class _Interpreter(interpreter.Interpreter):
    def init_first_block(self) -> None:
        """Numba renames what is set on every way out, even in the middle of ``while True``."""
        self.cfa.backbone.clear()
        super().init_first_block()

    def _remove_unused_temporaries(self) -> None:
        """Numba would drop the old ``b`` that waits across ``b * (1 if (b := f()) else 2)``."""
        for name in self.dfainfo.outgoing_phis.values():
            self.assigner.get_assignment_source(name)  # which counts as a use
        super()._remove_unused_temporaries()

    def post_process(self, peepholes: Any, function: Any) -> Any:
        """Numba's other short cuts move reads past assignments."""
        return interpreter.peep_hole_list_to_tuple(function)


def _apply(name: str, operands: Any, loc: Any, detail: Any = None) -> Any:
    return ir.Expr("apply", loc, form=name, detail=detail, args=list(operands))


class _Reader:
    """Rewrites one function's blocks in place."""

    def __init__(self, code: CodeType, scope: dict[str, Any] | None, fold: str | None) -> None:
        if code.co_flags & inspect.CO_GENERATOR and not fold:
            raise NotCompilable("uses `yield`")
        self.code, self.fold = code, fold
        self.outside = {name: Outside(name) for name in outside_names(code)} | (scope or {})
        cells = tuple(CellType(Outside(name)) for name in code.co_freevars)
        function = FunctionType(respelled(code, not is_ours(code)), self.outside, None, None, cells)
        identity = bytecode.FunctionIdentity.from_function(function)
        identity.is_generator = False  # it will be folded
        self.ir = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
        self.ir.is_generator = False
        self.blocks = self.ir.blocks
        self.entry = self.blocks[min(self.blocks)]
        self.scope = self.entry.scope
        self.graph = analysis.compute_cfg_from_blocks(self.blocks)
        self.uses = analysis.compute_use_defs(self.blocks)
        self.definitions = build_definitions(self.blocks)
        self.body: list[Any] = []
        #: For each temporary value, the captured variables that are set while it waits to be used.
        self.ir.outlasts = self._outlasting()

    def _outlasting(self) -> dict[str, set[str]]:
        found = defaultdict[str, set[str]](set)
        live = analysis.compute_live_map(self.graph, self.blocks, *self.uses)
        for label, block in self.blocks.items():
            waiting = set[str]().union(*(live[after] for after, _ in self.graph.successors(label)))
            for statement in reversed(block.body):
                target = statement.target.name if isinstance(statement, ir.Assign) else None
                for name in waiting if target in self.code.co_cellvars else ():
                    found[name].add(str(target))
                waiting = (waiting | {var.name for var in statement.list_vars()}) - {target}
        return dict(found)

    def var(self, name: str) -> Any:
        return self.scope.get_or_define(name, self.ir.loc)

    def emit(self, name: str, *operands: Any, detail: Any = None, to: Any = None) -> Any:
        self._newest = None if to else self.scope.make_temp(self.loc)
        to = to or self._newest
        self.body.append(ir.Assign(_apply(name, operands, self.loc, detail), to, self.loc))
        return to

    def constant(self, value: Any, to: Any = None) -> Any:
        return self.emit("constant", detail=[value], to=to)

    def load(self, name: str) -> Any:
        if name in self.code.co_cellvars:
            return self.var(name)
        if not isinstance(self.outside[name], Outside):
            return self.constant(self.outside[name])
        return self.emit("outside", self.var(CLOSURE), detail=name)

    def read(self) -> Any:
        loops = self.graph.loops()
        for label, block in list(self.blocks.items()):
            statements, self.body, self.loc = block.body, [], block.loc
            self.label, block.body = label, self.body
            if isinstance(statements[-1], ir.Raise | ir.StaticRaise):  # Python will say why
                self.body.append(ir.StaticRaise(GaveUp, (), self.loc))
                continue
            if block is self.entry:
                self._begin()
            for place, statement in enumerate(statements):
                self.loc, self.later = statement.loc, statements[place:]
                for head in statement.get_targets() if statement.is_terminator else ():
                    if head in loops and label in loops[head].body and not is_ours(self.code):
                        self.emit("tick()")
                self._statement(statement)
        return _single_assignment(self.ir)

    def _begin(self) -> None:
        self.emit("argument", detail=1, to=self.var(CLOSURE))
        if self.fold:
            self.emit(f"start {self.fold}()", to=self.var("$fold"))

    def _statement(self, statement: Any) -> None:
        match statement:
            case ir.Assign(value=ir.Yield(value=item)):
                self._fold(item)
            case ir.Assign(target=target, value=value):
                self._newest = None
                source = self._value(value, target)
                if source and self.body and source is self._newest is self.body[-1].target:
                    self.body[-1].target = target
                elif source:
                    self.body.append(ir.Assign(source, target, self.loc))
            case ir.SetItem():
                self.emit("{}[{}] = {}", statement.target, statement.index, statement.value)
            case ir.SetAttr():
                self.emit("set attribute", statement.target, statement.value, detail=statement.attr)
            case ir.DelItem():
                self.emit("del {}[{}]", statement.target, statement.index)
            case ir.Branch(cond=condition):
                statement.cond = self.emit("bool({})", condition)
                self.body.append(statement)
            case ir.Return(value=value):
                self.body.append(ir.Return(self.var("$fold") if self.fold else value, self.loc))
            case ir.Jump():
                self.body.append(statement)
            case ir.PopBlock():
                pass
            case _:
                raise NotCompilable("is not in the table", self.loc.line)

    def _fold(self, item: Any) -> None:
        """In place of ``yield``, add the item to the result so far, and stop if that settles it."""
        fold = self.var("$fold")
        self.emit(f"step {self.fold}({{}}, {{}})", fold, item, to=fold)
        if self.fold in ("any", "all", "next"):
            leave, rest = max(self.blocks) + 1, max(self.blocks) + 2
            ways = (rest, leave) if self.fold == "all" else (leave, rest)
            self.body.append(ir.Branch(self.emit("bool({})", fold), *ways, self.loc))
            for label in (leave, rest):
                self.blocks[label] = ir.Block(self.scope, self.loc)
            self.blocks[leave].append(ir.Return(fold, self.loc))
            self.body = self.blocks[rest].body

    def _value(self, value: Any, target: Any) -> Any:
        """A variable that holds the value."""
        match value:
            case ir.Var():
                return value
            case ir.Arg():
                self.constant(0, self._turn(value))  # a comprehension is handed its iterator
                return self.emit("argument", detail=value.index + 2)
            case ir.Global(value=Outside(name)) | ir.FreeVar(value=Outside(name)):
                return self.load(name)
            case ir.Const(value=CodeType()):
                return None
            case ir.Const() | ir.Global():
                return self.constant(value.value)
        match value.op:
            case "cast":
                return value.value
            case "binop" if self._is_stand_in(value.lhs):
                return self.emit("call", value.lhs, value.rhs, detail=(False,))
            case "binop" | "inplace_binop":
                symbol = utils.OPERATORS_TO_BUILTINS[value.fn]
                swapped = -1 if symbol == "in" else 1
                return self.emit(f"{{}} {symbol} {{}}", *(value.lhs, value.rhs)[::swapped])
            case "unary":
                symbol = utils.OPERATORS_TO_BUILTINS[value.fn].replace("not", "not ")
                return self.emit(symbol + "{}", value.value)
            case "getitem":
                return self.emit("{}[{}]", value.value, value.index)
            case "static_getitem":
                return self.emit("{}[{}]", value.value, self.constant(value.index))
            case "getattr":
                collects = target.is_temp and "list_append" in target.name
                name = "collect item" if collects else value.attr
                if name == "_update_from_bytecode" and "load_" not in target.name:
                    name = "update"  # Numba's spelling of {**table}
                return self.emit("attribute", value.value, detail=name)
            case "call" if not value.varkwarg:
                keywords = dict(value.kws)
                if "reverse" in keywords and not self._is_constant(keywords["reverse"]):
                    self.emit("python_only()")
                starred = [value.vararg] if value.vararg else []
                operands = [value.func, *value.args, *starred, *keywords.values()]
                return self.emit("call", *operands, detail=(bool(starred), *keywords))
            case "getiter":
                self.constant(0, self._turn(value))
                return self.emit("loop_over({})", value.value)
            case "iternext":
                turn = self._turn(value.value)
                pair = self.emit("advance({}, {})", value.value, turn)
                self.emit("{} + {}", turn, self.constant(1), to=turn)
                return pair
            case "pair_first":
                return self.emit("first({})", value.value)
            case "pair_second":
                return self.emit("{} is not {}", value.value, self.constant(None))
            case "exhaust_iter":
                return self.emit("unpack({}, {})", value.value, self.constant(value.count))
            case "build_tuple" | "build_list":
                return self.emit(value.op, *value.items)
            case "build_set" | "build_map":
                is_set = value.op == "build_set"
                table = self.emit("set()" if is_set else "dict()")
                for item in value.items:
                    self.emit(
                        *(("{}.add({})", table, item) if is_set else ("{}[{}] = {}", table, *item))
                    )
                return table
            case "make_function" if value.defaults:
                raise NotCompilable("gives an inner function a default", self.loc.line)
            case "make_function":
                names = outside_names(value.code)
                own = self._own_name(target, value.code)
                held = [self.emit("itself") if name == own else self.load(name) for name in names]
                detail = value.code, names, self._goes_stale(value.code, own)
                return self.emit("function", *held, detail=detail)
            case "undef":
                return self.emit("unset")
        raise NotCompilable("is not in the table", self.loc.line)

    def _turn(self, iterator: Any) -> Any:
        """The variable that says how far an iterator has got, named for where it began."""
        sources = [iterator]
        for source in sources:
            found = self.definitions[source.name] if isinstance(source, ir.Var) else []
            sources += [x for x in found if not any(x is seen for seen in sources)]
        [origin] = [source for source in sources if not isinstance(source, ir.Var)]
        return self.var(f"$turn{id(origin)}")

    def _is_constant(self, var: Any) -> bool:
        return is_ours(self.code) or all(
            isinstance(x, ir.Const) for x in self.definitions[var.name]
        )

    def _is_stand_in(self, var: Any) -> bool:
        found = self.definitions[var.name]
        return any(isinstance(x, ir.Const) and callable(x.value) for x in found)

    def _own_name(self, function: Any, code: CodeType) -> str:
        """The variable that gets this new function at once, if it never gets anything else."""
        statement = self.later[1] if function.is_temp else self.later[0]
        name = statement.target.name if isinstance(statement, ir.Assign) else ""
        holds_it = statement is self.later[0] or getattr(statement, "value", None) is function
        in_loop = self.label in self._reachable()
        is_own = holds_it and name in code.co_freevars  # it may declare the name `global`
        return name if is_own and not in_loop and len(self.definitions[name]) == 1 else ""

    def _goes_stale(self, code: CodeType, own: str) -> str:
        """A closure holds copies of its variables. This names any that changes later."""
        later = [self.uses.defmap[label] for label in self._reachable()]
        changed = {s.target.name for s in self.later if isinstance(s, ir.Assign)}.union(*later)
        shared = changed & set(code.co_freevars) - {own}
        for inner in list(nested_code(code))[1:]:  # these could outlive it
            if inner.co_name not in COMPREHENSIONS and shared & set(inner.co_freevars):
                name = min(shared & set(inner.co_freevars))
                raise NotCompilable(SHARES.format(name), self.loc.line)
        return min(shared, default="")

    def _reachable(self) -> Iterator[int]:
        found = [label for label, _ in self.graph.successors(self.label)]
        for label in found:
            found += [after for after, _ in self.graph.successors(label) if after not in found]
            yield label


def _single_assignment(function: Any) -> Any:
    """Give each assignment its own variable, and so its own type; and guard unset variables."""
    blocks, loc = function.blocks, function.loc
    entry = blocks[min(blocks)]
    for label in analysis.compute_cfg_from_blocks(blocks).dead_nodes():
        del blocks[label]
    uses = analysis.compute_use_defs(blocks)
    graph = analysis.compute_cfg_from_blocks(blocks)
    for name in analysis.compute_live_map(graph, blocks, uses.usemap, uses.defmap)[min(blocks)]:
        entry.prepend(ir.Assign(_apply("unset", (), loc), entry.scope.get_exact(name), loc))
    ssa.reconstruct_ssa(function)
    _drop_unused(function.blocks, IDLE)
    joins = {s.target.name for s in assignments(function.blocks) if form_of(s) == "phi"}
    PreLowerStripPhis()._strip_phi_nodes(function)
    _guard_unset(function.blocks, joins, entry.scope)
    _drop_unused(function.blocks, (*IDLE, "build_tuple"))
    for block in function.blocks.values():
        if isinstance(last := block.terminator, ir.Return):
            result = entry.scope.get_or_define(RESULT, loc)
            block.body[-1:] = ir.Assign(last.value, result, last.loc), ir.Return(result, last.loc)
    postproc.PostProcessor(function).run()
    return function


def assignments(blocks: dict[int, Any]) -> list[Any]:
    return [s for _, block in sorted(blocks.items()) for s in block.find_insts(ir.Assign)]


def form_of(statement: Any) -> str:
    value = statement.value
    return "copy" if isinstance(value, ir.Var) else value.form if value.op == "apply" else value.op


def _sources(statement: Any) -> set[str]:
    value = statement.value
    return {value.name} if isinstance(value, ir.Var) else {var.name for var in value.list_vars()}


def _drop_unused(blocks: dict[int, Any], idle: tuple[str, ...]) -> None:
    """Newer Pythons save and restore a comprehension's variable, even if it was never set."""
    needs = defaultdict[str, set[str]](set)
    for step in assignments(blocks):
        needs[step.target.name] |= _sources(step)
    used = [s.target.name for s in assignments(blocks) if form_of(s) not in idle]
    used += [var.name for block in blocks.values() for var in block.terminator.list_vars()]
    for name in used:
        used += needs.pop(name, ())
    for block in blocks.values():
        block.body = [s for s in block.body if s.is_terminator or s.target.name not in needs]


def _guard_unset(blocks: dict[int, Any], joins: set[str], scope: Any) -> None:
    """Keep a flag beside each variable that may be unset, and test it before each use."""
    doubtful = {s.target.name for s in assignments(blocks) if form_of(s) in ("unset", "null")}
    copies = [s for s in assignments(blocks) if s.target.name in joins]
    while more := {s.target.name for s in copies if _sources(s) & doubtful} - doubtful:
        doubtful |= more

    for block in blocks.values():
        statements, block.body = block.body, []
        for s in statements:
            flag = lambda name: scope.get_or_define(f"$set.{name}", block.loc)  # noqa: B023, E731
            read = {v.name for v in s.list_vars()} if s.is_terminator else _sources(s)
            if not s.is_terminator and s.target.name in doubtful:
                known = _apply("constant", (), s.loc, [form_of(s) == "copy"])
                source = flag(min(read)) if read & doubtful else known
                block.append(ir.Assign(source, flag(s.target.name), s.loc))
                s.value = s.value if read else _apply("unset", (), s.loc)
            else:
                for name in read & doubtful:
                    test = _apply("assume({})", [flag(name)], s.loc)
                    block.append(ir.Assign(test, scope.make_temp(s.loc), s.loc))
            block.append(s)


@lru_cache(maxsize=2048)
def read(code: CodeType, filename: str, owner: FunctionType | None, fold: str | None) -> Any:
    """The IR of ``code``. Our own functions take their globals as constants, from ``owner``."""
    scope = None
    if owner:
        scope = {**vars(builtins), **owner.__globals__, **inspect.getclosurevars(owner).nonlocals}
    return _Reader(code, scope, fold).read()
