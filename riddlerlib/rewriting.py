"""Adding guards to a function's bytecode, which, unlike its source, is always at hand.

A guard is a call to a global whose name starts with ``_rl_``. Each engine supplies its own.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

from bytecode import BinaryOp, Bytecode, CompilerFlags, Instr, Label, TryBegin, TryEnd

OPERATORS = {
    "ADD": "add",
    "SUBTRACT": "sub",
    "MULTIPLY": "mul",
    "FLOOR_DIVIDE": "floordiv",
    "POWER": "pow",
    "LSHIFT": "lshift",
    "RSHIFT": "rshift",
}
OPERATORS |= {f"INPLACE_{opcode}": f"i{name}" for opcode, name in OPERATORS.items()}
UNARY = {"UNARY_NEGATIVE": "neg", "UNARY_INVERT": "invert"}

# Numba has no generator expressions, so one that feeds a builtin becomes a plain loop:
# how the result starts, what each item does to it, and what is then left for the builtin.
CONSUMERS = {
    "sum": ("0", "_rl_result = _rl_result + _rl_item", "_rl_same"),
    "any": ("False", "if _rl_item: return True", "_rl_same"),
    "all": ("True", "if not _rl_item: return False", "_rl_same"),
} | {
    name: ("[]", "_rl_result.append(_rl_item)", name)
    for name in ("min", "max", "sorted", "list", "set")
}


def _name(item: Any) -> str:
    return item.name if isinstance(item, Instr) else ""


def _snippet(statement: str, at: Instr) -> list[Any]:
    """This interpreter's own instructions for a statement, so that no version needs a case."""
    local_names = sorted(set(re.findall(r"_rl_(?:result|item|v\w+)", statement)))
    scope: dict[str, Any] = {}
    exec(f"def snippet({', '.join(local_names)}):\n {statement}", scope)
    items = list(_split(Bytecode.from_code(scope["snippet"].__code__)))
    for item in items:
        if isinstance(item, Instr):
            item.location = at.location
    return items[1 : -1 if _name(items[-1]) == "RETURN_CONST" else -2]


def _spill(count: int, site: int) -> tuple[list[Any], list[str]]:
    """Move the top of the stack into new locals. Gives the instructions and the names."""
    names = [f"_rl_v{site}_{index}" for index in range(count)]
    return [Instr("STORE_FAST", name) for name in reversed(names)], names


def _call(guard: str, operands: int, at: Instr, site: int) -> list[Any]:
    """Replace the top of the stack with the guard's result on it."""
    stores, names = _spill(operands, site)
    return stores + _snippet(f"_rl_{guard}({', '.join(names)})", at)[:-1]


def _split(items: Bytecode) -> Iterator[Any]:
    """Newer Pythons pair up loads and stores of locals; part them again."""
    for item in items:
        parts = re.findall("LOAD_FAST|STORE_FAST", _name(item))
        if len(parts) == 2:
            for part, local in zip(parts, item.arg, strict=True):
                yield Instr(part, local, location=item.location)
        else:
            yield item


def _rewrite(code: CodeType, change: Callable[[list[Any]], Iterator[Any]]) -> CodeType:
    """Apply ``change`` to the instructions of ``code``, and of the functions inside it."""
    body = Bytecode.from_code(code)
    body[:] = change(list(_split(body)))
    for item in body:
        if _name(item) == "LOAD_CONST" and isinstance(item.arg, CodeType):
            item.arg = _rewrite(item.arg, change)
    return body.to_code()


def _ticking(items: list[Any]) -> Iterator[Any]:
    # Every loop has a label that something jumps back to, but not every label starts a loop.
    passed = set()
    for item in items:
        if isinstance(item, Label):
            passed.add(item)
        elif isinstance(item, Instr) and item.has_jump() and item.arg in passed:
            yield from _snippet("_rl_tick()", item)
        yield item


@lru_cache(maxsize=1024)
def count_loops(code: CodeType, filename: str) -> CodeType:
    """Call ``_rl_tick`` on each turn of each loop. Equal code may come from different files."""
    return _rewrite(code, _ticking)


def _as_loop(generator: CodeType, start: str, step: str) -> CodeType:
    body = Bytecode.from_code(generator)
    body.flags &= ~CompilerFlags.GENERATOR
    items = [item for item in _split(body) if not isinstance(item, TryBegin | TryEnd)]
    body.clear()
    for item in items:
        match _name(item):
            case "RETURN_GENERATOR":
                body.extend([*_snippet(f"_rl_result = {start}", item), Instr("LOAD_CONST", None)])
            case "YIELD_VALUE":
                body.append(Instr("STORE_FAST", "_rl_item", location=item.location))
                body.extend([*_snippet(step, item), Instr("LOAD_CONST", None)])
            case "RESUME" if item.arg:
                pass
            case "RETURN_VALUE" | "RETURN_CONST":
                if item.name == "RETURN_VALUE":
                    body.pop()
                body.extend([*_snippet("_rl_result", item)[:-1], Instr("RETURN_VALUE")])
                break
            case _:
                body.append(item)
    return body.to_code()


def _without_generators(items: list[Any]) -> Iterator[Any]:
    # Python 3.14 writes a call of `any` or `all` twice, once as a shortcut. Keep the plain one.
    while "LOAD_COMMON_CONSTANT IS_OP" in (names := " ".join(_name(i) or "-" for i in items)):
        place = names[: names.index("LOAD_COMMON_CONSTANT IS_OP")].count(" ")
        items[place - 2].arg = (True, items[place - 2].arg[1])
        del items[place - 1 : items.index(items[place + 2].arg) + 2]
    caller = None
    for item in items:
        name = _name(item)
        if name == "LOAD_CONST" and getattr(item.arg, "co_name", "") == "<genexpr>" and caller:
            start, step, finish = CONSUMERS[caller.arg[1]]
            item.arg, caller.arg = _as_loop(item.arg, start, step), (True, finish)
        if name == "LOAD_GLOBAL" and item.arg[0] and item.arg[1] in CONSUMERS:
            caller = item
        elif not name.startswith(("LOAD_CLOSURE", "LOAD_FAST", "BUILD_TUPLE")):
            caller = None
    return iter(items)


def _maybe_unset(items: list[Any], local: str) -> bool:
    """Whether some route through the code reads this local before setting it."""
    places = {item: place for place, item in enumerate(items) if isinstance(item, Label)}
    pending, seen = [0], set()
    while pending:
        place = pending.pop()
        if place in seen or place == len(items):
            continue
        seen.add(place)
        item, name = items[place], _name(items[place])
        if name.startswith(("LOAD_FAST", "STORE_FAST")) and item.arg == local:
            if name.startswith("LOAD") and name != "LOAD_FAST_AND_CLEAR":
                return True
            continue
        if name and item.has_jump():
            pending.append(places[item.arg])
        if not (name and item.is_final()):
            pending.append(place + 1)
    return False


def _guarding(items: list[Any], parameters: set[str], fractions: bool) -> Iterator[Any]:
    stored = {str(item.arg) for item in items if _name(item) == "STORE_FAST"} - parameters
    flags = {x: f"_rl_vset_{x}" for x in stored if _maybe_unset(items, x)}
    for site, item in enumerate(items):
        name = _name(item)
        if name == "BINARY_OP" and BinaryOp(item.arg).name in OPERATORS:
            yield from _call(OPERATORS[BinaryOp(item.arg).name], 2, item, site)
            continue
        if name == "COPY":  # Numba loses a copied value once it is stored, as in `(x := f())`
            stores, names = _spill(item.arg, site)
            yield from stores + [Instr("LOAD_FAST", local) for local in [*names, names[0]]]
            continue
        if name in UNARY:
            yield from _call(UNARY[name], 1, item, site)
            continue
        if name in ("STORE_SUBSCR", "CONTAINS_OP") or (fractions and name == "COMPARE_OP"):
            guard = "distinct" if name == "COMPARE_OP" else "fits"
            stores, names = _spill(3 if name == "STORE_SUBSCR" else 2, site)
            yield from stores + _snippet(f"_rl_{guard}({names[0]}, {names[1]})", item)
            yield from (Instr("LOAD_FAST", local) for local in names)
        elif name in ("RETURN_VALUE", "RETURN_CONST"):
            yield from _snippet("_rl_settle()", item)
        elif name == "LOAD_GLOBAL" and not item.arg[0] and item.arg[1] in ("int", "float", "bool"):
            item.arg = (False, f"_rl_dtype_{item.arg[1]}")  # not called, so `dtype=int`
        elif name.startswith("LOAD_FAST") and str(item.arg) in flags:
            yield from _snippet(f"_rl_assume({flags[item.arg]})", item)
        yield item
        if name == "RESUME":
            for flag in flags.values():
                yield from _snippet(f"{flag} = False", item)
        elif name == "STORE_FAST" and str(item.arg) in flags:
            yield from _snippet(f"{flags[item.arg]} = True", item)


def guard_arithmetic(code: CodeType, fractions: bool) -> CodeType:
    """Route everything in which compiled code could differ from Python through a guard."""
    parameters = set()
    for inner in nested_code(code):
        starred = bool(inner.co_flags & CompilerFlags.VARARGS)
        parameters |= set(
            inner.co_varnames[: inner.co_argcount + inner.co_kwonlyargcount + starred]
        )
    return _rewrite(
        _rewrite(code, _without_generators), lambda items: _guarding(items, parameters, fractions)
    )


def leave_on_rejection(code: CodeType) -> CodeType:
    """Return None straight after an ``rng.given(...)`` that fails."""
    body = Bytecode.from_code(code)
    items, rng = list(_split(body)), None
    body.clear()
    for before, item in zip([None, *items], items, strict=False):
        body.append(item)
        if _name(item) in ("LOAD_ATTR", "LOAD_METHOD") and item.arg in ("given", (True, "given")):
            rng = before if _name(before).startswith(("LOAD_FAST", "LOAD_DEREF")) else None
        elif rng and (_name(before), _name(item)) == ("CALL", "POP_TOP"):
            body.extend([rng.copy(), Instr("STORE_FAST", "_rl_vrng")])
            body.extend(_snippet("if _rl_rejected(_rl_vrng): return None", item))
            rng = None
    return body.to_code()


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """``code``, and that of every function and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
