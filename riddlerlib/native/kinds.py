"""The types of compiled values. Whatever acts differently in Python has a type of its own."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

LARGEST_TYPE = 10_000  # types inside one another
MOST_NESTED = 2  # instances of a class, one inside another
INSTANCES = {"object", "dataclass", "frozen dataclass"}


class NotCompilable(Exception):
    """The rules must run in plain Python. The message says why."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Nested(NotCompilable):
    """A type holds itself, which says more than the step that found it out."""


def because(reason: str, cause: Exception | None, sort: type = NotCompilable) -> NotCompilable:
    refusal = sort(reason)
    refusal.__cause__ = cause
    return refusal


def _check_size(fields: Sequence[Any]) -> None:
    """The type of a tree doubles each time that it is widened, and would never settle."""
    if sum(map(_size, fields)) > LARGEST_TYPE:
        raise NotCompilable("nests values too deeply, as a tree does")


@lru_cache(maxsize=4096)
def _size(kind: Any) -> int:
    return 1 + sum(map(_size, _inside(kind)))


@lru_cache(maxsize=4096)
def _nesting(kind: Any, cls: Any) -> int:
    own = isinstance(kind, Record) and kind.kind in INSTANCES and kind.tag == cls
    return own + max((_nesting(field, cls) for field in _inside(kind)), default=0)


def fields_of(kind: Any) -> tuple[Any, ...]:
    if isinstance(kind, Record):
        return kind.fields
    return tuple(kind) if isinstance(kind, types.BaseTuple) else ()


def _inside(kind: Any) -> Sequence[Any]:
    if isinstance(kind, types.Optional):
        return [kind.type]
    return [kind.dtype] if isinstance(kind, List) else fields_of(kind)


class IntOrBool(types.Integer):
    """An int that on some branches is a bool. It counts as an int, but cannot be shown as one."""

    def __init__(self) -> None:
        super().__init__("int or bool", 64, True)


class Record(types.Type):
    """A few values under one name, such as a fraction's two ints. ``tag`` is known in advance."""

    def __init__(self, kind: str, fields: Sequence[Any] = (), tag: Any = None) -> None:
        self.kind, self.fields, self.tag = kind, tuple(fields), tag
        self._hash = hash(self.key)
        _check_size(self.fields)
        if kind in INSTANCES and any(_nesting(x, tag) >= MOST_NESTED for x in self.fields):
            raise Nested(f"has a `{tag.cls.__name__}` that refers to others of its class")
        super().__init__(f"{kind}({', '.join(map(str, fields))})")

    @property
    def key(self) -> Any:
        return self.kind, self.fields, self.tag

    def __hash__(self) -> int:
        return self._hash


class List(types.Type):
    """A list that the game made."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"list({dtype})")

    @property
    def key(self) -> Any:
        return self.dtype


@register_model(List)
class ListModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: List) -> None:
        super().__init__(manager, kind, ir.IntType(64))


register_model(IntOrBool)(models.IntegerModel)


@register_model(Record)
class RecordModel(models.StructModel):
    def __init__(self, manager: Any, kind: Record) -> None:
        super().__init__(manager, kind, [(f"f{i}", field) for i, field in enumerate(kind.fields)])


BOOL, INT, FLOAT, INT_OR_BOOL = types.boolean, types.int64, types.float64, IntOrBool()
NONE, TEXT = types.none, Record("str", (INT, INT))
UNKNOWN = Record("nothing")  # no value has been seen here, such as in a list that is never filled
FRACTION = Record("fraction", (INT, INT))
# These are ints on some branches. They are held as the wider kind, and then whether they are one.
EITHER = Record("int or float", (FLOAT, BOOL))
RATIONAL = Record("int or fraction", (INT, INT, BOOL))
# These hold one value of each kind, and then whether the second is the real one.
LABEL, ANY_LIST = Record("int or str", (INT, TEXT, BOOL)), "own or outside list"
ITSELF = Record("own function")  # in a closure, where the function names itself
COMPLEX = Record("complex", (FLOAT, FLOAT))

_NAMES = {BOOL: "bool", INT: "int", INT_OR_BOOL: "int", FLOAT: "float", NONE: "None"}
_HOLDS = {INT_OR_BOOL: {BOOL, INT}, EITHER: {INT, FLOAT}, RATIONAL: {INT, FRACTION}}
_HOLDS[LABEL] = {INT, TEXT}


def name_of(kind: Any) -> str:
    """What the table calls this type."""
    kind = types.unliteral(kind)
    if isinstance(kind, Record):
        is_class = kind.kind == "static" and kind.tag in (bool, int, float, str, list, set, dict)
        return f"class {kind.tag.__name__}" if is_class else kind.kind
    if isinstance(kind, types.BaseTuple):
        return "tuple" if len(kind) else "empty tuple"
    if isinstance(kind, types.Array):
        return "array" if kind.ndim == 1 else "grid"
    if isinstance(kind, types.Optional):
        return "optional"
    return "list" if isinstance(kind, List) else _NAMES.get(kind, kind.name)


def static(value: Any) -> Record:
    """The type of a builtin, class or module, which holds nothing at run time."""
    return Record("static", (), value)


def tuple_of(fields: Sequence[Any], named: type | None = None) -> Any:
    _check_size(fields)
    return types.BaseTuple.from_types(list(map(types.unliteral, fields)), named)


def with_fields(kind: Any, fields: Sequence[Any]) -> Any:
    if isinstance(kind, Record):
        return Record(kind.kind, fields, kind.tag)
    return tuple_of(fields, getattr(kind, "instance_class", None))


@lru_cache(maxsize=4096)
def within(kind: Any, skipping: str = "") -> list[Any]:
    """``kind``, and every type inside it, but for those with this name and all that they hold."""
    if name_of(kind) == skipping:
        return []
    return [kind, *(deeper for field in _inside(kind) for deeper in within(field, skipping))]


def present(kind: Any) -> Any:
    """The type of a value that is not None."""
    return kind.type if isinstance(kind, types.Optional) else kind


def _alike(a: Any, b: Any) -> bool:
    """Whether these are records of one sort, whatever the types of their fields."""
    return 0 < len(fields_of(a)) == len(fields_of(b)) and with_fields(a, fields_of(b)) == b


def _lists(kind: Any) -> Sequence[Any]:
    """The types of the game's own list and of the outside one that this may be."""
    pairs = {"list": (kind, UNKNOWN), "outside list": (UNKNOWN, kind)}
    return pairs.get(name_of(kind)) or kind.fields[:2]


@lru_cache(maxsize=4096)
def unify(a: Any, b: Any) -> Any:
    """The type of a variable that may hold either."""
    if a == b or UNKNOWN in (a, b):
        return b if a == UNKNOWN else a
    a, b = types.unliteral(a), types.unliteral(b)
    if a == b:
        return a
    if NONE in (a, b) or isinstance(a, types.Optional) or isinstance(b, types.Optional):
        return types.Optional(unify(*(UNKNOWN if x == NONE else present(x) for x in (a, b))))
    for wide, narrower in _HOLDS.items():
        if {a, b} <= narrower | {wide}:
            return wide
    if isinstance(a, List) and isinstance(b, List):
        return List(unify(a.dtype, b.dtype))
    if name_of(a) != name_of(b) and {name_of(a), name_of(b)} <= {"list", "outside list", ANY_LIST}:
        return Record(ANY_LIST, [*map(unify, _lists(a), _lists(b)), BOOL])
    if _alike(a, b):
        return with_fields(a, list(map(unify, fields_of(a), fields_of(b))))
    raise NotCompilable(f"puts {_phrase(a)} and {_phrase(b)} in one place")


@lru_cache(maxsize=4096)
def share(kind: Any, other: Any) -> Any:
    """``kind``, with its lists widened to ``other``'s. A list has one type under every name."""
    other = present(other)
    if isinstance(kind, types.Optional):
        return types.Optional(share(kind.type, other))
    if isinstance(kind, List) and name_of(other) in ("list", ANY_LIST):
        return unify(kind, _lists(other)[0])
    if _alike(kind, other):
        return with_fields(kind, list(map(share, fields_of(kind), fields_of(other))))
    return kind


def _phrase(kind: Any) -> str:
    return f"a tuple of {len(kind)}" if isinstance(kind, types.BaseTuple) else name_of(kind)
