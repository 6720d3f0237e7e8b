"""The few instructions that Numba misreads: each is respelled, or refused."""

import re
from collections.abc import Iterator
from types import CodeType
from typing import Any

from bytecode import Bytecode, CellVar, FreeVar, Instr, TryBegin, TryEnd

from riddlerlib.native.kinds import NotCompilable
from riddlerlib.native.stand_ins.operations import written
from riddlerlib.rules.rewriting import opname, shortcuts, unpaired

STORES = ("STORE_FAST", "STORE_DEREF")
SHARES = "changes `{}`, which an inner function shares"
LONGEST_DISPLAY = 1000  # constants; the time to compile them grows with the square of their number
#: What the reader wrote, for the instructions that cannot be read.
UNREAD = {
    "PUSH_EXC_INFO": "uses `try` or `with`",
    "DELETE_(?!SUBSCR|ATTR).*": "deletes a variable",
    "IMPORT_NAME": "imports inside a function",
    "LOAD_BUILD_CLASS": "defines a class inside a function",
    "MATCH_.*": "matches a sequence, dict or class",
    "DICT_MERGE": "passes arguments with `**`",
    "FORMAT_WITH_SPEC|CONVERT_VALUE|FORMAT_VALUE": "uses `:`, `!` or `=` in an f-string",
}


def respelled(code: CodeType, keep_reads: bool) -> CodeType:
    """Code that Numba will read as Python does."""
    body = Bytecode.from_code(code)
    items = [item for item in unpaired(body) if not isinstance(item, TryBegin | TryEnd)]
    _drop_shortcuts(items)
    for reason, place in _refusals(items, code):
        lines = (item.lineno for item in items[place:] if opname(item) and item.lineno)
        raise NotCompilable(reason, next(lines, None))
    items = list(_respell(items))
    body[:] = _with_reads_kept(items, {*body.argnames, *code.co_freevars}) if keep_reads else items
    return body.to_code()


def _drop_shortcuts(items: list[Any]) -> None:
    while span := next(shortcuts(items), None):
        callee = items[span.start - 1]
        callee.arg = (True, callee.arg[1])  # now it must leave room for the call
        del items[span]


def _is_walrus(items: list[Any], place: int) -> bool:
    """Whether this stores a value that also stays on the stack, as ``(x := f())`` does."""
    before = items[place - 1]
    is_store = opname(items[place]) in STORES
    return is_store and opname(before) == "COPY" and before.arg == 1


def _is_chained(items: list[Any], place: int) -> bool:
    """Whether what looks like a walrus is part of ``x = y = 0``."""
    while _is_walrus(items, place):
        place += 1 + (opname(items[place + 1]) == "COPY")
    return opname(items[place]) in STORES


def _is_read(item: Any) -> bool:
    return bool(re.fullmatch("LOAD_(DEREF|FAST(_CHECK|_BORROW)?)", opname(item)))


def _is_capture(item: Any) -> bool:
    """Whether this loads a cell itself, for an inner function."""
    is_load = re.fullmatch("LOAD_(CLOSURE|FAST(_BORROW)?)", opname(item))
    return bool(is_load) and isinstance(item.arg, CellVar | FreeVar)


def _makes_bool(item: Any) -> bool:
    """From Python 3.13, these turn their result into a bool, which Numba leaves out."""
    name = opname(item)
    return name == "TO_BOOL" or name == "COMPARE_OP" and item.arg.name.endswith("_CAST")


def _own_name(item: Any) -> str | None:
    return None if isinstance(item.arg, FreeVar) else str(item.arg)


def _refusals(items: list[Any], code: CodeType) -> Iterator[tuple[str, int]]:
    """Each reason that this code cannot be read, and the place of its instruction."""
    starred = [item.location for item in items if "LIST_TO_TUPLE" in repr(item)]
    cleared = set()
    for place, item in enumerate(items):
        name, walrus = opname(item), _is_walrus(items, place)
        if name != "FORMAT_VALUE" or item.arg:
            yield from ((why, place) for names, why in UNREAD.items() if re.fullmatch(names, name))
        constant = item.arg if name == "LOAD_CONST" else None
        if isinstance(constant, tuple | frozenset) and len(constant) > LONGEST_DISPLAY:
            yield "writes out a long table (define it outside the function)", place
        if name == "STORE_DEREF" and (
            walrus and not _is_chained(items, place) or str(item.arg) in code.co_freevars
        ):
            yield SHARES.format(item.arg), place
        if walrus and any(span.lineno <= item.lineno <= span.end_lineno for span in starred):
            yield "uses `:=` beside `*`", place  # Numba reads such a tuple's items last
        if name == "LOAD_FAST_AND_CLEAR":  # Numba does not clear it
            cleared.add(str(item.arg))
        elif name in STORES:
            cleared.discard(str(item.arg))
        elif (_is_read(item) or name == "LOAD_CLOSURE") and _own_name(item) in cleared:
            yield f"reads `{item.arg}` before its comprehension sets it", place


def _starred(before: int, after: int) -> Any:
    """``items in`` this function stands for a call, whose instructions vary between Pythons."""
    parts = [
        f"x[{place}]" for place in (*range(before), f"{before}:len(x) - {after}", *range(-after, 0))
    ]
    enough = f"assume(len(x := list(items)) >= {before + after})"
    return written(f"lambda items: ({enough}, ({', '.join(parts)},))[1]")


def _respell(items: list[Any]) -> Iterator[Any]:
    for place, item in enumerate(items):
        following = opname(items[(place + 1) % len(items)])
        if _is_walrus(items, place):
            yield from (
                item,
                Instr(item.name.replace("STORE", "LOAD"), item.arg, location=item.location),
            )
        elif _makes_bool(item) and not re.search("_TRUE|_FALSE|UNARY_NOT", following):
            yield item
            yield from (Instr("UNARY_NOT", location=item.location) for _ in range(2))
        elif opname(item) == "UNPACK_EX":  # as in `first, *rest = items`
            after, before = divmod(item.arg, 256)
            steps = {"LOAD_CONST": _starred(before, after), "CONTAINS_OP": 0}
            steps["UNPACK_SEQUENCE"] = before + 1 + after
            yield from (Instr(*step, location=item.location) for step in steps.items())
        elif _is_capture(item):  # we make closures from names, which may not yet be set
            yield Instr("LOAD_CONST", None, location=item.location)
        elif opname(item) == "SET_ADD":
            yield Instr("LIST_APPEND", item.arg, location=item.location)
        elif not _is_walrus(items, (place + 1) % len(items)):
            yield item


def _with_reads_kept(items: list[Any], always_set: set[str]) -> Iterator[Any]:
    """Reading an unset variable is an error, but Numba drops a read whose value goes unused."""
    for item in items:
        if _is_read(item) and str(item.arg) not in always_set:
            yield item.copy()
            yield Instr("BUILD_TUPLE", 1, location=item.location)
            yield Instr("POP_TOP", location=item.location)
        yield item
