"""Copies of the standard containers that read as usual, and refuse to change."""

import copy
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from itertools import chain
from typing import Any, NoReturn

SHARED = (
    "The rules change {}, which every game shares. Games must remember nothing of one another. "
    "Work on a copy, such as `deck = list(DECK)` or `deck = array.copy()`, and return whatever "
    "you want to record."
)
CHANGERS = """
    __setitem__ __delitem__ __iadd__ __imul__ __ior__ __iand__ __isub__ __ixor__ add append clear
    discard extend insert pop popitem remove reverse setdefault sort update difference_update
    intersection_update symmetric_difference_update subtract appendleft extendleft popleft rotate
    move_to_end
"""
ATOMS = frozenset({int, bool, float, complex, str, bytes, range, Fraction, type(None)})
CONTAINERS = (OrderedDict, dict, list, set, deque, bytearray, array)


class Changed(BaseException):
    """Names what the rules changed. It gets past their ``except ValueError``, to be reported."""


def flatten(items: list[Any]) -> tuple[list[Any], set[type]] | None:
    """For plain values and tuples of them: all that tells them apart, and the types among them.

    It works a level at a time, so that a long list costs no Python call for each item.
    """
    flat: list[Any] = []
    met: set[type] = set()
    while True:
        kinds = set(map(type, items))
        met |= kinds
        flat += map(type, items) if len(kinds) > 1 else kinds
        if kinds <= ATOMS:
            return flat + items, met
        if not all(issubclass(kind, tuple) and not kind.__dictoffset__ for kind in kinds - ATOMS):
            return None
        if kinds & ATOMS:
            flat += [item for item in items if type(item) in ATOMS]
            items = [item for item in items if type(item) not in ATOMS]
        flat += map(len, items)
        items = list(chain.from_iterable(items))


def items_of(container: Any) -> list[Any]:
    """Its items; for a dict, the keys and then the values."""
    if isinstance(container, dict):
        return [*container.keys(), *container.values()]
    return list(container)


def refill(container: Any, items: list[Any]) -> None:
    """Give it these ``items_of``, whatever a subclass may say."""
    kind: Any = next(kind for kind in CONTAINERS if isinstance(container, kind))
    if kind in (array, bytearray):  # in one step, since a view of it forbids another length
        whole = array(container.typecode, items) if kind is array else items
        return kind.__setitem__(container, slice(None), whole)
    kind.clear(container)
    if isinstance(container, dict):
        pairs = zip(items, items[len(items) // 2 :], strict=False)
        if kind is dict:
            dict.update(container, pairs)
        for key, value in pairs:
            kind.__setitem__(container, key, value)
    else:
        (set.update if kind is set else kind.extend)(container, items)


def refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Changed(f"{what} from outside")

    return refuse


def _default(table: Any, key: Any) -> Any:
    """A ``defaultdict``'s default, not stored, and so not to be changed."""
    if table.default_factory is None:
        raise KeyError(key)
    value = table.default_factory()
    if type(value) in LOCKED and flatten(items := items_of(value)):
        refill(value := empty_lock(value), items)
    elif not flatten([value]):
        table[key] = value  # which is refused
    return value


def _locked(kind: type) -> type:
    refuse = refusal(f"a {kind.__name__}")
    methods: dict[str, Any] = {name: refuse for name in CHANGERS.split() if hasattr(kind, name)}
    # However it is made, a copy is of the ordinary kind.
    methods["__new__"] = lambda _, *args, **options: kind(*args, **options)
    methods["__reduce_ex__"] = lambda self, protocol: (copy.copy, (self.copy(),))
    if kind is defaultdict:
        methods["__missing__"] = _default
    return type(kind.__name__, (kind,), methods | {"__slots__": ()})


LOCKED = {
    kind: _locked(kind) for kind in (list, dict, set, Counter, defaultdict, OrderedDict, deque)
}
_UNLOCKED = {lock: kind for kind, lock in LOCKED.items()}


def empty_lock(container: Any) -> Any:
    """A locked container of the same kind, for ``refill``."""
    kind: Any = type(container)
    lock = kind.__new__(LOCKED[kind])
    if kind is deque:
        deque.__init__(lock, (), container.maxlen)
    elif kind is defaultdict:
        lock.default_factory = container.default_factory
    return lock


def is_locked(value: Any) -> bool:
    """Whether this is a container from outside the game, which cannot change."""
    return type(value) in _UNLOCKED


def unlocked(kind: type) -> type:
    """The ordinary type that this one stands for."""
    return _UNLOCKED.get(kind, kind)


class LockedIterator:
    """Stands in for an iterator from outside, which any use would move on."""

    __next__ = send = refusal("an iterator")

    def __iter__(self) -> Any:
        return self
