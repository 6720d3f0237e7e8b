"""Noticing a change to anything outside the game, and undoing it.

Objects and classes cannot be copied without changing what ``is`` and ``isinstance`` say, and a C
function such as ``heappush`` or ``np.add.at`` gets past any lock. So we note what each thing holds,
and look again.
"""

import gc
import operator
from collections.abc import Collection
from functools import partial
from itertools import islice, takewhile
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from riddlerlib.rules.locks import ATOMS, CONTAINERS, Changed, is_locked, refill
from riddlerlib.rules.reach import (
    CACHE,
    Frame,
    Globals,
    Node,
    attributes_of,
    layout,
    state_of,
    walk,
)

GROWTH = 1.25  # of the caches, before what they hold is walked again
MOST_CACHED = 500  # results of one cache; to watch 100,000 lists would cost seconds


def _can_change(node: Node) -> bool:
    value = node.value
    if layout(value).is_open or isinstance(value, (*CONTAINERS, np.ndarray)):
        return True
    return bool(node.attributes or node.items) and not isinstance(value, tuple | frozenset)


def _same(now: Collection[Any], before: Collection[Any]) -> bool:
    """Whether these are the very same things. Equal ones, such as two aces, may yet differ."""
    return len(now) == len(before) and (
        all(map(operator.is_, now, before))
        or all(
            a is b or type(a) is type(b) and type(a) in (*ATOMS, Frame) and a == b
            for a, b in zip(now, before, strict=True)
        )
    )


def _is_changed(node: Node) -> bool:
    now = attributes_of(node.value)
    # Locked lists of plain values can be very long, and `==` is far quicker.
    same_items = operator.eq if node.plain and is_locked(node.value) else _same
    return not (
        same_items(state_of(node.value), node.items)
        and now.keys() == node.attributes.keys()
        and _same([now[name] for name in node.attributes], node.attributes.values())
    )


def _put_back(node: Node) -> None:
    value, items, now = node.value, node.items, attributes_of(node.value)
    base: Any = type if isinstance(value, type) else object
    for name in now.keys() - node.attributes.keys():
        base.__delattr__(value, name)
    for name, item in node.attributes.items():
        if name not in now or now[name] is not item and name != "maxlen":
            base.__setattr__(value, name, item)
    if isinstance(value, CONTAINERS):
        refill(value, items)
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        is_raw = value.dtype != object
        flat = np.frombuffer(items[2], value.dtype) if is_raw else np.fromiter(items[1:], object)
        np.asarray(value)[...] = flat.reshape(value.shape)
    elif items and isinstance(items[0], Frame):
        vars(value).update(vars(items[0].copy.copy()))


def _cached(value: Any) -> list[Any]:
    """The results that a cache holds, or an object's cached properties."""
    if type(value) is not CACHE:
        return [x for n, x in getattr(value, "__dict__", {}).items() if n in layout(value).caches]
    # Before its function come its type, each bounded entry's key, result and type, and its dict.
    *links, table = takewhile(partial(operator.is_not, value.__wrapped__), gc.get_referents(value))
    return list(islice(links[2::3] or table.values(), MOST_CACHED))


def _misses(value: Any) -> int:
    return value.cache_info().misses if type(value) is CACHE else len(_cached(value))


class Watch:
    """Watches everything that can be reached from some named things."""

    def __init__(self, roots: dict[str, Any]) -> None:
        self._root = Globals(roots, list(roots))
        self._look()

    def _look(self) -> None:
        nodes = walk(self._root)[1:]
        # A cache may gain results, but every game is handed the same ones.
        self._caches = [x for x in nodes if type(x.value) is CACHE or layout(x.value).caches]
        self._misses = sum(_misses(x.value) for x in self._caches)
        if self._misses:
            nodes = walk(self._root, *((x.name, (*_cached(x.value),)) for x in self._caches))[1:]
        self._nodes = list(filter(_can_change, nodes))
        #: About how many items a check compares.
        self.size = sum(1000 + len(node.items) for node in self._nodes)
        self.size += sum(x.value.size // 8 for x in self._nodes if isinstance(x.value, np.ndarray))
        #: The ids of the things that containers, objects and classes hold.
        self.held = {
            id(part)
            for node in nodes
            if not isinstance(node.value, Globals | FunctionType | ModuleType)
            for part in node.parts
        }

    def __enter__(self) -> None:
        # The reader may have changed things since the rules last ran, and that must stand.
        if any(map(_is_changed, self._nodes)):
            self._look()

    def __exit__(self, *_: Any) -> None:
        self.check()

    def check(self) -> None:
        """If anything has changed, put it all back and raise."""
        if changed := list(filter(_is_changed, self._nodes)):
            for node in changed:
                _put_back(node)
            raise Changed(f"what `{changed[0].name}` holds")
        if sum(_misses(x.value) for x in self._caches) > GROWTH * self._misses:
            self._look()
