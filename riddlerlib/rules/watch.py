"""Noticing a change to anything outside the game, and undoing it.

Objects and classes cannot be copied without changing what ``is`` and ``isinstance`` say, and a C
function such as ``heappush`` or ``np.add.at`` gets past any lock. So we note what each thing holds,
and look again.
"""

from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from riddlerlib.rules.locks import CONTAINERS, Changed, refill
from riddlerlib.rules.reach import Frame, Globals, Node, attributes_of, layout, state_of, walk


def _can_change(node: Node) -> bool:
    value = node.value
    if layout(value).is_open or isinstance(value, (*CONTAINERS, np.ndarray)):
        return True
    return bool(node.attributes or node.items) and not isinstance(value, tuple | frozenset)


def _is_changed(node: Node) -> bool:
    try:
        return state_of(node.value) != node.items or attributes_of(node.value) != node.attributes
    except ValueError:  # one array has taken the place of another
        return True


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


class Watch:
    """Watches everything that can be reached from some named things."""

    def __init__(self, roots: dict[str, Any]) -> None:
        self._root = Globals(roots, list(roots))
        self._look()

    def _look(self) -> None:
        nodes = walk(self._root)[1:]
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
