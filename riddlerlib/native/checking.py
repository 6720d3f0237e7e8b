"""Giving every variable of the IR a type, and refusing whatever the table does not allow."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import types
from numba.core import ir

from riddlerlib.native import classes, containers, primitives, recursion, table
from riddlerlib.native.generator import RNG, WORD
from riddlerlib.native.guards import Site
from riddlerlib.native.kinds import (
    BOOL,
    INSTANCES,
    INT,
    ITSELF,
    LABEL,
    NONE,
    UNKNOWN,
    List,
    Nested,
    NotCompilable,
    because,
    fields_of,
    name_of,
    present,
    share,
    static,
    tuple_of,
    unify,
    with_fields,
    within,
)
from riddlerlib.native.lowering import Action, Located, Typed, call_function, located, operands
from riddlerlib.native.primitives import Primitive
from riddlerlib.native.reading import (
    COMPREHENSIONS,
    RESULT,
    assignments,
    form_of,
    is_ours,
    read,
)
from riddlerlib.native.respelling import SHARES
from riddlerlib.native.stand_ins.operations import Operation, spread, written
from riddlerlib.native.values import Packed, assemble, is_named_tuple

METHODS = ("method", "bound")  # of the table's kinds, and of the reader's classes
MOST_PASSES = 40  # types settle in a few passes, unless one holds itself


def _primitive(how: Primitive, kinds: Sequence[Any], wanted: Any) -> Action:
    result = how.result if isinstance(how.result, types.Type) else how.result(*kinds)
    needs = kinds
    if how.needs:
        result = share(result, wanted)
        needs = how.needs(result, *kinds)

    def emit(site: Site, values: Sequence[Any]) -> Any:
        value = how.emit(replace(site, kinds=tuple(kinds), result=result), *values)
        return site.context.get_dummy_value() if value is None else value

    return Action(result, tuple(needs), emit)


def look_up(form: str, kinds: Sequence[Any], wanted: Any = UNKNOWN) -> Action:
    """The table's way to do this. A value may have to be present, or to count as an int."""
    unwrapped = list(map(present, kinds))
    as_ints = [INT if kind in (BOOL, LABEL) else kind for kind in unwrapped]
    for tried in (kinds, unwrapped, as_ints):
        if row := table.find(form, tuple(map(name_of, tried))):
            break
    else:
        if kinds and kinds[0] == NONE:
            return _dead_end(kinds)
        raise _not_allowed(form, kinds)
    if tried is as_ints:  # only where it must, since it may be stored
        places = zip(unwrapped, tried, row.kinds, strict=True)
        tried = [kind if name_of(kind) in takes else wider for kind, wider, takes in places]
    if isinstance(row.how, str):  # a fold of a generator expression
        closure, iterator = fields_of(tried[0])
        action = _call(closure, [iterator], {}, wanted, fold=row.how)
        if row.how == "ahead" and any(map(_may_reject, action.uses)):  # Python may stop first
            raise NotCompilable("unpacks a generator that may call `given`")
        emit = action.emit
        action = replace(
            action,
            needs=(with_fields(tried[0], action.needs),),
            emit=lambda site, values: emit(site, site.parts(tried[0], values[0])),
        )
    elif isinstance(row.how, Primitive):
        action = _primitive(row.how, tried, wanted)
    else:
        action = _stand_in(row.how, form, tried, wanted)
    return replace(_converting(action, kinds, tried), uses=action.uses | {row})


def _may_reject(used: Any) -> bool:
    return isinstance(used, recursion.Again) or getattr(used, "form", "") == "{}.given({})"


def _stand_in(function: Any, form: str, kinds: Sequence[Any], wanted: Any) -> Action:
    action = _call(static(function), kinds, {}, wanted)
    error = action.error
    if error and not isinstance(error, Located | Nested):
        error = _not_allowed(form, kinds, error)
    return replace(
        action,
        needs=action.needs[1:],
        emit=lambda site, values: action.emit(site, [None, *values]),
        error=error,
    )


def _converting(action: Action, kinds: Sequence[Any], to: Sequence[Any]) -> Action:
    def emit(site: Site, values: Sequence[Any]) -> Any:
        return action.emit(site, list(map(site.convert, values, kinds, to)))

    return replace(action, emit=emit)


def _not_allowed(form: str, kinds: Sequence[Any], cause: Any = None) -> NotCompilable:
    names = [f"<{name_of(kind)}>" for kind in kinds]
    return because(f"uses `{form.format(*names)}`, which is not in the table", cause)


def _operation(step: Any, kinds: list[Any], wanted: Any) -> Action:
    """What one step of the IR comes to, with operands of these types."""
    match step.form:
        case "constant":
            return _constant(step.detail[0])
        case "unset":
            return Action(UNKNOWN, (), lambda site, _: None)
        case "itself":
            return Action(ITSELF, (), lambda site, _: site.join(ITSELF, []))
        case "outside":
            place = kinds[0].tag[1].index(step.detail)
            is_own = name_of(kinds[0].fields[place]) == ITSELF.kind
            return _primitive(
                primitives.itself if is_own else primitives.part(place), kinds, wanted
            )
        case "attribute" | "set attribute" if kinds[0] == NONE:
            return _dead_end(kinds)
        case "attribute":
            return _attribute(kinds[0], step.detail, wanted)
        case "set attribute":
            inner, form = [present(kinds[0]), kinds[1]], f"{{}}.{step.detail} = {{}}"
            if name_of(inner[0]) not in INSTANCES:
                raise _not_allowed(form, inner)
            function = written(classes.storing(inner[0].tag, step.detail))
            return _converting(_stand_in(function, form, inner, wanted), kinds, inner)
        case "function":
            tag = (*step.detail, step.detail[0].co_filename)
            return _primitive(primitives.record("function", tag), kinds, wanted)
        case "build_tuple":
            return _primitive(primitives.regroup(lambda *k: tuple_of(k)), kinds, wanted)
        case "build_list":
            return _primitive(containers.new_list, kinds, wanted)
        case "call":
            return _spread_call(kinds, step.detail[0], step.detail[1:], wanted)
        case "{}[{}]" if isinstance(kinds[1], types.Literal):
            inner, place = [present(kinds[0]), kinds[1]], kinds[1].literal_value
            if name_of(inner[0]) == "tuple" and -len(inner[0]) <= place < len(inner[0]):
                return _converting(_primitive(primitives.part(place), inner, wanted), kinds, inner)
    return look_up(step.form, kinds, wanted)


def _constant(value: Any) -> Action:
    if isinstance(value, ModuleType):
        return Action(static(value), (), lambda site, _: site.join(static(value), []))
    packed = Packed(value)
    if packed.numpy:
        raise NotCompilable(f"uses {value!r}")
    kind = types.IntegerLiteral(value) if type(value) is int else packed.kind

    def emit(site: Site, _: Any) -> Any:
        return assemble(site.context, site.builder, packed.kind, map(WORD, packed.words.tolist()))

    return Action(kind, (), emit)


def _attribute(kind: Any, name: str, wanted: Any) -> Action:
    inner = present(kind)
    names = inner.tag[1] if name_of(inner) == "module" else getattr(inner, "fields", ())
    if name_of(inner) == "static" and isinstance(inner.tag, ModuleType):
        return replace(_constant(getattr(inner.tag, name)), needs=(kind,))
    if name_of(inner) in INSTANCES | {"class", "enum"}:
        function = written(classes.reading(inner.tag, name, inner.kind not in INSTANCES))
        return _converting(_stand_in(function, f"{{}}.{name}", [inner], wanted), [kind], [inner])
    if f"{{}}.{name}" in table.ROWS and name not in names:
        return look_up(f"{{}}.{name}", [kind], wanted)
    if name not in names and not table.has_method(name_of(inner), name):
        raise _not_allowed(f"{{}}.{name}", [inner])
    how = primitives.part(names.index(name)) if name in names else primitives.record("method", name)
    return _converting(_primitive(how, [inner], wanted), [kind], [inner])


def _spread_call(kinds: list[Any], starred: bool, keywords: Sequence[str], wanted: Any) -> Action:
    """A call, with a method's own object, and the items of any ``*args``, as operands."""
    callee, star = kinds[0], len(kinds) - len(keywords) - 1 if starred else None
    if star and not isinstance(kinds[star], types.BaseTuple):
        return _spread_sequence(kinds, keywords, wanted)
    opened = [p == star or p == 0 and name_of(callee) in METHODS for p in range(len(kinds))]
    groups = [
        fields_of(kind) if is_open else (kind,) for kind, is_open in zip(kinds, opened, strict=True)
    ]
    callee = groups[0][0] if name_of(callee) == "bound" else callee
    action = _any_call(callee, [kind for group in groups for kind in group], keywords, wanted)
    flat = iter(action.needs)
    regrouped = [[next(flat) for _ in group] for group in groups]
    needs = [
        with_fields(k, g) if is_open else g[0]
        for k, g, is_open in zip(kinds, regrouped, opened, strict=True)
    ]

    def emit(site: Site, values: Sequence[Any]) -> Any:
        triples = zip(kinds, values, opened, strict=True)
        return action.emit(
            site, [x for k, v, o in triples for x in (site.parts(k, v) if o else [v])]
        )

    return replace(action, needs=tuple(needs), emit=emit)


def _spread_sequence(kinds: list[Any], keywords: Sequence[str], wanted: Any) -> Action:
    """``f(*items)``, where there must be an item for each parameter."""
    callee = kinds[0]
    value = callee.tag if getattr(callee, "kind", None) == "static" else None
    if len(kinds) == 2 and value is zip:
        return _reordered(lambda k: look_up("zip(*{})", k, wanted), kinds, [1])
    if name_of(callee) == "function":
        count = callee.tag[0].co_argcount
    elif name_of(callee) == "class" or is_named_tuple(value):
        count = len(inspect.signature(value or callee.tag.cls).parameters)
    else:
        count = 0
    if keywords or len(kinds) != 2 or not count or name_of(kinds[1]) not in table.INDEXED:
        raise NotCompilable("spreads a list with `*`")
    return _stand_in(written(f"lambda f, x: f(*{spread(count)}(x))"), "{}(*{})", kinds, wanted)


def _any_call(callee: Any, kinds: list[Any], keywords: Sequence[str], wanted: Any) -> Action:
    first, *rest = kinds
    given, sort = len(rest) - len(keywords), name_of(callee)
    if sort == "method":
        form, order = table.spelling(callee.tag, given, keywords, "{}.")
        return _reordered(lambda k: look_up(form, k, wanted), kinds, [0, *(1 + i for i in order)])
    if sort == "function" and callee.tag[0].co_name == "<genexpr>":  # runs when it is consumed
        return _primitive(primitives.record("generator"), kinds, wanted)
    value: Any = callee.tag if getattr(callee, "kind", None) == "static" else None
    if sort == "function" or isinstance(value, FunctionType) and is_ours(value.__code__):
        return _call(first, rest[:given], dict(zip(keywords, rest[given:], strict=True)), wanted)
    blanks = "{}(" + ", ".join(["{}"] * len(rest)) + ")"
    if sort == "class":
        return _stand_in(
            written(classes.making(callee.tag, given, keywords)), blanks, kinds, wanted
        )
    if value in (dict, Counter) and keywords and not given:
        pairs = ", ".join(f"{word!r}: x{place}" for place, word in enumerate(keywords))
        names = ", ".join(f"x{place}" for place in range(len(rest)))
        source = f"lambda _, {names}: {value.__name__}({{{pairs}}})"
        return _stand_in(written(source), blanks, kinds, wanted)
    if value is dict and given and hasattr(getattr(present(rest[0]), "instance_class", 0), "keys"):
        raise NotCompilable("passes `dict` a named tuple that has `keys`")  # so it is a mapping
    if value is Fraction and not keywords and all(isinstance(k, types.Literal) for k in rest):
        return replace(_constant(Fraction(*(k.literal_value for k in rest))), needs=tuple(kinds))
    if is_named_tuple(value):
        places = _bound(inspect.signature(value), given, keywords)
        how = primitives.regroup(lambda *k: tuple_of(k, value))
        order = [1 + places[name] for name in value._fields]
        return _reordered(lambda k: _primitive(how, k, wanted), kinds, order)
    name = value.name if isinstance(value, Operation) else table.NAMES.get(value)
    if not name:
        raise NotCompilable(f"calls {getattr(value, '__name__', sort)}, which is not in the table")
    form, order = table.spelling(name, given, keywords)
    return _reordered(lambda k: look_up(form, k, wanted), kinds, [1 + i for i in order])


def _reordered(make: Callable[[list[Any]], Action], kinds: list[Any], order: list[int]) -> Action:
    action = make([kinds[place] for place in order])
    needs = dict(enumerate(kinds)) | dict(zip(order, action.needs, strict=True))
    return replace(
        action,
        needs=tuple(needs.values()),
        emit=lambda site, values: action.emit(site, [values[place] for place in order]),
    )


def _bound(signature: inspect.Signature, given: int, keywords: Sequence[str]) -> dict[str, int]:
    """The place, among a call's arguments, of each parameter that it supplies."""
    places = {name: given + place for place, name in enumerate(keywords)}
    return signature.bind_partial(*range(given), **places).arguments


def _call(
    callee: Any, given: Sequence[Any], named: dict[str, Any], wanted: Any, fold: str | None = None
) -> Action:
    """A call of the reader's function, or of ours. The callee is the first operand."""
    code = callee.tag.__code__ if callee.kind == "static" else callee.tag[0]
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        raise NotCompilable(f"calls `{code.co_name}`, which takes `*args` or `**kwargs`")
    kinds = [callee, *map(types.unliteral, [*given, *named.values()])]
    blank = FunctionType(code, {}, None, None, tuple(CellType() for _ in code.co_freevars))
    signature = inspect.signature(blank)
    places = _bound(signature, len(given), list(named))
    # The closure's fields, which hold any defaults, count as further operands.
    fields = callee.tag[1] if callee.kind == "function" else ()
    order = [0] + [
        1 + places[name] if name in places else len(kinds) + fields.index(f"{name}=")
        for name in signature.parameters
    ]

    def make(arguments: list[Any]) -> Action:
        if recursion.mark_of(callee):
            return recursion.call(arguments, wanted, typed_function)
        has_lists = any(isinstance(kind, List) for kind in within(wanted))
        typed = typed_function(tuple(arguments), wanted if has_lists else UNKNOWN, fold)
        emit = lambda site, values: call_function(site, typed, values)  # noqa: E731
        uses = typed.uses | {typed}
        return Action(typed.result, typed.needs, emit, uses, typed.error, typed.copies or 0)

    action = _reordered(make, [*kinds, *callee.fields], order)

    def emit(site: Site, values: Sequence[Any]) -> Any:
        closure = site.join(callee, []) if callee.kind == "static" else values[0]
        return action.emit(site, [closure, *values[1:], *site.parts(callee, closure)])

    return replace(action, needs=action.needs[: len(kinds)], emit=emit)


_open: list[Any] = []


@lru_cache(maxsize=4096)
def typed_function(arguments: tuple[Any, ...], wanted: Any, fold: str | None) -> Typed:
    """Widen the variables' types until they settle. Only the last pass's refusals count."""
    callee = arguments[0]
    owner = callee.tag if callee.kind == "static" else None
    code = owner.__code__ if owner else callee.tag[0]
    if arguments in _open or len(_open) > MOST_PASSES:
        raise NotCompilable(f"has a function, `{code.co_name}`, that calls itself")
    try:
        function = read(code, code.co_filename, owner, fold)
    except Exception as error:
        raise located(code, getattr(error, "line", 0) or code.co_firstlineno, error)  # noqa: B904
    steps = assignments(function.blocks)
    kinds = {step.target.name: UNKNOWN for step in steps}
    given, known = (RNG, *arguments), dict[Any, Action]()
    readers = {} if is_ours(code) else _only_readers(steps)
    _open.append(arguments)
    try:
        for _ in range(MOST_PASSES):
            before, actions, errors = dict(kinds), {}, []
            for step in steps:
                try:
                    actions[id(step)] = action = _step(step, kinds, given, known, readers)
                    if action.error:
                        raise action.error
                    if not is_ours(code) and (reason := _misplaced(function, step, action)):
                        raise NotCompilable(reason)
                except Exception as error:  # Numba, too, refuses in many ways
                    errors.append((step.loc.line, error))
            kinds[RESULT] = share(kinds.get(RESULT, NONE), wanted)
            if kinds == before:
                break
        else:
            errors.append((code.co_firstlineno, NotCompilable("has a list that holds itself")))
    finally:
        _open.pop()

    places = {s.value.detail: s.target.name for s in steps if form_of(s) == "argument"}
    needs = tuple(kinds[places[place]] for place in range(1, len(given)))
    uses = frozenset[Any]().union(*(action.uses for action in actions.values()))
    uses |= {k for kind in kinds.values() for k in within(kind) if isinstance(k, types.Array)}
    refusal = located(code, *errors[0]) if errors else None
    return Typed(function, arguments, kinds, actions, kinds[RESULT], needs, uses, refusal)


def _dead_end(kinds: Sequence[Any]) -> Action:
    """A step on a value that never arrives, or that is always None, as in a branch not taken."""
    return Action(UNKNOWN, tuple(kinds), lambda site, _: None)


def _step(
    step: Any,
    kinds: dict[str, Any],
    given: tuple[Any, ...],
    known: dict[Any, Action],
    readers: dict[str, Any],
) -> Action:
    value, target = step.value, step.target.name
    names = [var.name for var in operands(step)]
    found = [kinds[name] for name in names]
    if isinstance(value, ir.Var):
        needs = (share(found[0], kinds[target]),)
        action = Action(found[0], needs, lambda site, x: x[0])
    elif value.form == "argument":
        kind = given[value.detail]
        action = Action(kind, (), lambda site, _: site.arguments[value.detail])
    elif UNKNOWN in found:
        action = _dead_end(found)
    else:
        key = (id(step), *found, kinds[target])
        action = known[key] = known.get(key) or _operation(value, found, kinds[target])
        is_forgetful = target in readers and name_of(action.result) in table.FORGETFUL
        if is_forgetful and not _uses_up(readers[target], kinds):
            action = _with_memory(value, found, kinds[target])
    for name, kind in zip(names, action.needs, strict=True):
        kinds[name] = share(kinds[name], kind)
    kinds[target] = unify(kinds[target], action.result)
    return action


def _only_readers(steps: list[Any]) -> dict[str, Any]:
    """For the result of each call, the one step that reads it, unless it may be read again."""
    readers = {step.target.name: list[Any]() for step in steps if form_of(step) == "call"}
    for step in steps:
        for var in operands(step):
            readers.get(var.name, []).extend([step] * var.is_temp)
    return {name: found[0] if len(found) == 1 else None for name, found in readers.items()}


def _uses_up(reader: Any, kinds: dict[str, Any]) -> bool:
    """Whether this step is a loop, or hands its operands straight to the table."""
    if reader and form_of(reader) == "call":
        return getattr(kinds[operands(reader)[0].name], "kind", "") in ("static", "method")
    return bool(reader) and form_of(reader) == "loop_over({})"


def _with_memory(call: Any, kinds: list[Any], wanted: Any) -> Action:
    """The call inside ``iter``, so that its result can be kept for later."""
    action = _operation(call, kinds, next(iter(fields_of(wanted)), UNKNOWN))
    kept = look_up("iter({})", [action.result], wanted)
    return replace(
        action,
        result=kept.result,
        emit=lambda site, values: kept.emit(site, [action.emit(site, values)]),
        uses=action.uses | kept.uses,
    )


def _misplaced(function: Any, step: Any, action: Action) -> str | None:
    """Generators have no memory, and some closures go stale. Neither may be kept for later."""
    is_handed_on = step.target.is_temp and step.target.name != RESULT
    is_handed_on |= function.func_id.code.co_name in COMPREHENSIONS and form_of(step) == "argument"
    stale = [k.tag for k in within(action.result) if name_of(k) == "function" and k.tag[2]]
    if is_handed_on and name_of(action.result) in (*table.LAZY, *METHODS, "function"):
        set_meanwhile = stale and function.outlasts.get(step.target.unversioned_name, ())
        shared = [name for code, *_ in stale for name in code.co_freevars if name in set_meanwhile]
        return SHARES.format(shared[0]) if shared else None
    for kind in within(action.result, "iterator"):
        if name_of(kind) in table.FORGETFUL | {"generator"}:
            return f"keeps an iterator ({name_of(kind)}) for later"
    return SHARES.format(stale[0][2]) if stale else None
