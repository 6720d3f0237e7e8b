"""Walking through everything that rules can reach, and noting what each thing holds."""

import ctypes
import gc
import itertools
import operator
import pickle
import random
import sys
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Iterator, Sized
from enum import Enum, EnumType
from functools import cache, cached_property, lru_cache, partial
from io import IOBase
from queue import Queue
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from riddlerlib.rules.locks import ATOMS, CONTAINERS, flatten, items_of, unlocked
from riddlerlib.rules.origin import is_library, references

GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
VIEWS: Any = (MappingProxyType, type({}.keys()), type({}.values()), type({}.items()))
CODE = (FunctionType, type, ModuleType)
METHODS = (FunctionType, staticmethod, classmethod)
CACHE = type(cache(len))
ENUMS_OWN = ("_value_", "_member_map_")  # of such names, the ones that hold the reader's things
#: The attributes in which Python's own types keep other things.
INSIDE: dict[Any, tuple[str, ...]] = {
    FunctionType: ("__defaults__", "__kwdefaults__", "__closure__"),
    CellType: ("cell_contents",),
    MethodType: ("__func__", "__self__"),
    BuiltinMethodType | MethodWrapperType: ("__self__",),
    staticmethod | classmethod: ("__func__",),
    property: ("fget", "fset"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
    CACHE: ("__wrapped__",),
    slice: ("start", "stop", "step"),
    memoryview: ("obj",),
    np.void: ("base",),
    np.ndarray: ("_mask",),
    defaultdict: ("default_factory",),
    deque: ("maxlen",),
}


class Globals:
    """The globals that one function uses, as attributes."""

    __slots__ = ("__dict__", "names")

    def __init__(self, scope: dict[str, Any], names: list[str]) -> None:
        self.names = names
        self.__dict__ = scope


class Frame:
    """A copy of a pandas object, whose attributes change even when it is only read."""

    def __init__(self, value: Any) -> None:
        self.copy = value.copy()

    def __eq__(self, other: Any) -> bool:
        return self.copy.equals(other.copy)


class Layout(NamedTuple):
    """Where the things of one type keep their state."""

    slots: tuple[str, ...]
    is_open: bool  # whether to look in ``__dict__``
    caches: frozenset[str]
    is_library: bool


def layout(value: Any) -> Layout:
    kind: Any = type(value)
    return _layout(kind)


@lru_cache(maxsize=256)
def _layout(kind: type) -> Layout:
    slots = [name for base, names in INSIDE.items() if issubclass(kind, base) for name in names]
    library = is_library(unlocked(kind))
    # Of libraries' objects we look into containers alone. The others keep caches and logs.
    container = issubclass(kind, Sized) and (hasattr(kind, "__setitem__") or hasattr(kind, "clear"))
    known = issubclass(kind, (*CONTAINERS, np.ndarray))
    plain = issubclass(kind, (SimpleNamespace, Namespace, Queue, *CODE))
    is_open = (not library or plain or container and not known) and not hasattr(kind, "iloc")
    members = [pair for base in kind.__mro__ for pair in vars(base).items()] if is_open else []
    slots += [n for n, m in members if isinstance(m, MemberDescriptorType) and n[-1] != "_"]
    caches = frozenset(name for name, member in members if isinstance(member, cached_property))
    return Layout(tuple(slots), is_open, caches, library)


def attributes_of(value: Any) -> dict[str, Any]:
    if type(value) is Globals:
        return {name: vars(value)[name] for name in value.names if name in vars(value)}
    slots, is_open, caches, library = layout(value)
    if is_foreign(value):
        slots, is_open = ("__wrapped__",) if isinstance(value, FunctionType) else (), False
    found = {}
    for name in slots:
        try:
            found[name] = getattr(value, name)
        except (AttributeError, ValueError):  # an empty slot or cell
            continue
    marks = "_" if library or isinstance(value, Enum | EnumType) else "__"
    for name, item in getattr(value, "__dict__", {}).items() if is_open else ():
        is_method = isinstance(item, METHODS) and not name.startswith("__annotate")
        pythons = name.startswith(marks) and name.endswith(marks) and not is_method
        note = (
            library
            and not isinstance(value, CODE)
            and name[0] == "_"
            and ("cache" in name or isinstance(item, bool))
        )
        if name in ENUMS_OWN or not (pythons or note or name in caches or name == "_abc_impl"):
            found[name] = item
    return found


def state_of(value: Any) -> list[Any]:
    if isinstance(value, (*CONTAINERS, tuple, frozenset)):
        return items_of(value)
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return [str(value.shape), *value.flat]
        return [str(value.shape), str(value.dtype), np.asarray(value).tobytes()]
    if isinstance(value, VIEWS):
        return gc.get_referents(value)
    if isinstance(value, GENERATORS) and not isinstance(value, random.SystemRandom):
        return [pickle.dumps(value)]
    if type(value) is itertools.cycle:  # only its memory shows its place
        return [ctypes.string_at(id(value), type(value).__basicsize__)[object.__basicsize__ :]]
    if is_iterator(value):
        return [repr(value), operator.length_hint(value), *map(id, gc.get_referents(value))]
    return [Frame(value)] if hasattr(type(value), "iloc") else []


def is_iterator(value: Any) -> bool:
    """Whether it is a generator or the like, whose place we can neither copy nor set."""
    library = layout(value).is_library
    return library and isinstance(value, Iterator) and not isinstance(value, IOBase)


def is_copy(value: Any) -> bool:
    """Whether this is a function that a snapshot made."""
    return isinstance(value, FunctionType) and "_rl_tick" in value.__globals__


def original_code(function: FunctionType) -> CodeType:
    """A copied function's code as the reader wrote it."""
    return function.__globals__.get("_rl_code", function.__code__)


def is_foreign(value: Any) -> bool:
    """Whether this is a library's function, class or module."""
    return isinstance(value, CODE) and not is_copy(value) and is_library(value)


def _uses(value: Any) -> list[Any]:
    """What it depends on without holding it."""
    if not isinstance(value, FunctionType | type):
        return [] if layout(value).is_library else [type(value)]
    if is_foreign(value):
        return []
    if isinstance(value, type):
        return list(value.__bases__)
    used = references(original_code(value))
    names = [*(path[0] for path in used.reads), *used.writes]
    return [Globals(value.__globals__, names), *map(sys.modules.get, used.imports)]


class Node(NamedTuple):
    """One thing that rules can reach, and what it held when we looked."""

    name: str
    value: Any
    attributes: dict[str, Any]
    items: list[Any]
    plain: tuple[list[Any], set[type]] | None  # the ``flatten`` of the items
    parts: list[Any]  # where the walk goes next


def walk(root: Any, *named: tuple[str, Any]) -> list[Node]:
    """Each thing that can be reached from these, once, apart from plain values."""
    nodes, seen = [], set()
    queue = [("", root), *named]
    for name, value in queue:
        if type(value) in ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        attributes, items = attributes_of(value), state_of(value)
        plain = flatten(items) if items else ([], set())
        others = [*(sorted(plain[1] - ATOMS, key=id) if plain else items), *_uses(value)]
        nodes.append(Node(name, value, attributes, items, plain, [*attributes.values(), *others]))
        if type(value) is Globals or isinstance(value, ModuleType):
            queue += attributes.items()
        else:
            if "__closure__" in attributes:
                queue += zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            queue += [(name, part) for part in nodes[-1].parts]
    return nodes
