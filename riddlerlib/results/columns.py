"""Many outcomes, held as an array for each part.

A *table* is one column, or :class:`Records` whose parts are tables. A column holds bools, int64s,
floats, fractions as pairs of int64s, or Python objects. Outcomes that share no shape, such as
tuples of differing length, are objects in one column.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import chain, groupby, islice, starmap
from typing import Any

import numpy as np

from riddlerlib.results.outcomes import (
    NUMBER,
    field_names,
    no_mean,
    parts_of,
    plain_part,
    record,
)
from riddlerlib.results.ratio import Ratio

FRACTION = np.dtype([("numerator", np.int64), ("denominator", np.int64)])
WIDEST_FIRST = (float, Fraction, int, bool)


@dataclass(frozen=True)
class Records:
    """Records of one kind and length. ``names`` are those of the parts, if they have any."""

    kind: type
    parts: tuple[Any, ...]
    names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.parts[0])

    def named(self, whole: str = "") -> list[str]:
        """A name for each part, within the part that is called ``whole``."""
        if not self.names:
            return [f"{whole or 'value'}_{place}" for place in range(len(self.parts))]
        return [f"{whole}_{name}" if whole else name for name in self.names]

    def place(self, part: int | str) -> int:
        """Where a part is, given its name or number."""
        if isinstance(part, str) and part not in self.named():
            raise KeyError(f"No part is called {part!r}. The parts are {self.named()}.")
        return self.named().index(part) if isinstance(part, str) else part


Table = np.ndarray | Records


def objects(items: Sequence[Any]) -> np.ndarray:
    """A column of these very objects, even if they are tuples."""
    return np.fromiter(items, object, len(items))


def _packed(numbers: Sequence[Any], code: str) -> np.ndarray:
    """Like ``np.array``, but three times as quick."""
    packed = struct.Struct(f"{len(numbers)}{code}").pack(*numbers)
    return np.frombuffer(bytearray(packed), np.int64 if code == "q" else code)


def tabulate(outcomes: Sequence[Any]) -> Table:
    """The table of these outcomes, which are checked on the way."""
    runs = [kind for kind, _ in islice(groupby(outcomes, type), 2)]  # quick if all are alike
    kinds = set(runs if len(runs) < 2 else map(type, outcomes))
    if kinds <= {bool, int}:
        try:
            return _packed(outcomes, "q" if int in kinds else "?")
        except struct.error:
            return objects(outcomes)  # Python's own integers stay exact
    if kinds <= {bool, int, float}:
        column = np.array(outcomes, float) if int in kinds else _packed(outcomes, "d")
        if np.isfinite(column).all():
            return column
    if kinds <= {bool, int, Fraction, Ratio}:
        pairs = [outcome.as_integer_ratio() for outcome in outcomes]
        if max(map(abs, chain.from_iterable(pairs))) <= 2**53:  # so that they divide as Python's do
            return np.array(pairs, FRACTION)
    if kinds <= {bool, int, str, Fraction, type(None)}:
        return objects(outcomes)
    rows: Any = outcomes if kinds == {tuple} else list(map(parts_of, outcomes))
    # A named tuple equals the plain one with the same parts, so the two may be mixed.
    alike = len(kinds) == 1 or all(issubclass(kind, tuple) for kind in kinds)
    if alike and all(rows) and len(set(map(len, rows))) == 1:
        kind = kinds.pop() if len(kinds) == 1 else tuple
        return Records(kind, tuple(map(tabulate, zip(*rows, strict=True))), field_names(kind))
    plain = list(map(plain_part, outcomes))
    return objects(plain) if set(map(type, plain)) == kinds else tabulate(plain)


def as_table(values: Any) -> Table:
    """The table of an array or a list of outcomes, or of a tuple that has one for each part."""
    if isinstance(values, Records) or getattr(values, "dtype", None) == FRACTION:
        return values
    if isinstance(values, tuple) and values and all(map(_is_column, values)):
        parts = tuple(map(as_table, values))
        if len(set(map(len, parts))) > 1:
            raise ValueError("Each part of a sample needs one value for each game.")
        return Records(type(values), parts, field_names(type(values)))
    kinds = set(map(type, values)) if isinstance(values, list | tuple) else {np.ndarray}
    if not (kinds <= {list, np.ndarray} or float in kinds and kinds <= {int, float}):
        return tabulate(values)
    values = np.asarray(values)
    if values.ndim not in (1, 2) or not values.size:
        raise ValueError("A sample needs one or more outcomes, or rows of outcomes.")
    if values.ndim == 2:
        return as_table(tuple(values.T))
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ValueError("The values include NaN or infinity, so they have no mean.")
    for kind in bool, np.int64, float:
        if np.can_cast(values.dtype, kind) and values.dtype != np.uint64:
            return values.astype(kind, copy=False)
    return tabulate(values.tolist())


def _is_column(part: Any) -> bool:
    return isinstance(part, Records) or np.ndim(part) > 0


def shaped_like(example: Any, columns: Iterator[np.ndarray]) -> Table:
    """A table that takes the next column for each number, label or empty tuple in ``example``."""
    if not (parts := parts_of(example)):
        column = next(columns)
        return column if column.ndim == 1 else np.ascontiguousarray(column).view(FRACTION)[:, 0]
    tables = tuple(shaped_like(part, columns) for part in parts)
    return Records(type(example), tables, field_names(type(example)))


def columns_of(table: Table, name: str = "") -> list[tuple[str, np.ndarray]]:
    """Each column with its name, from left to right."""
    if not isinstance(table, Records):
        return [(name or "value", table)]
    return list(chain.from_iterable(map(columns_of, table.parts, table.named(name))))


def each_column(function: Callable[[np.ndarray], Any], table: Table) -> Any:
    """The table whose columns are ``function`` of these."""
    if not isinstance(table, Records):
        return function(table)
    return Records(table.kind, tuple(each_column(function, p) for p in table.parts), table.names)


def summary(function: Callable[[Any], Any], table: Table) -> Any:
    """``function`` of each column, in the shape of an outcome: a mean keeps its fields' names."""
    if not isinstance(table, Records):
        return function(table)
    return record(table.kind, [summary(function, part) for part in table.parts])


def outcomes_of(table: Table) -> list[Any]:
    """The outcomes, as Python's own values."""
    if isinstance(table, Records):
        rows = zip(*map(outcomes_of, table.parts), strict=True)
        return list(rows) if table.kind is tuple else [record(table.kind, row) for row in rows]
    return list(starmap(Fraction, table.tolist())) if table.dtype == FRACTION else table.tolist()


def as_array(column: np.ndarray) -> np.ndarray:
    """A column as NumPy's users expect it, with floats for fractions."""
    if column.dtype == FRACTION:
        return column["numerator"] / column["denominator"]
    kinds = set(map(type, column)) if column.dtype == object else {int}
    if all(issubclass(k, NUMBER) for k in kinds) and not all(issubclass(k, int) for k in kinds):
        return column.astype(float)
    return column


def as_numbers(column: np.ndarray) -> np.ndarray:
    """Like :func:`as_array`, but it refuses labels."""
    column = as_array(column)
    for item in column if column.dtype == object else ():
        if not isinstance(item, NUMBER):
            raise no_mean(item)
    return column


def array_of(table: Table) -> np.ndarray:
    """One array for NumPy's users, with a row for each record."""
    arrays = [as_array(column) for _, column in columns_of(table)]
    return np.column_stack(arrays) if isinstance(table, Records) else arrays[0]


def take(table: Table, places: np.ndarray) -> Table:
    """The outcomes at these places."""
    return each_column(lambda column: column[places], table)


def distinct(table: Table) -> tuple[list[Any], np.ndarray]:
    """The different outcomes, and the place of each game's among them."""
    first, *others = (_codes(column) for _, column in columns_of(table))
    places = reduce(_paired, others, first)
    games = np.empty(places.max() + 1, np.intp)
    games[places] = np.arange(len(places))
    return outcomes_of(take(table, games)), places


def _paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _codes(first.astype(np.int64) * (second.max() + 1) + second)


def _codes(column: np.ndarray) -> np.ndarray:
    """A number from 0 up for each value, with no gaps, and equal for equal values."""
    if column.dtype == FRACTION:
        common = np.gcd(column["numerator"], column["denominator"]) * np.sign(column["denominator"])
        return _paired(
            _codes(column["numerator"] // common), _codes(column["denominator"] // common)
        )
    if column.dtype == object:
        seen = {item: code for code, item in enumerate(dict.fromkeys(column))}
        return np.fromiter(map(seen.__getitem__, column), np.intp, len(column))
    if column.dtype != float and int(column.max()) - int(column.min()) < len(column):
        offsets = (column - np.int64(column.min())).astype(np.intp, copy=False)  # no need to sort
        return (np.cumsum(np.bincount(offsets) > 0, dtype=np.intp) - 1)[offsets]
    return np.searchsorted(np.unique(column), column)


def shape_of(table: Table) -> Any:
    """Equal for tables whose columns correspond."""
    return (table.kind, *map(shape_of, table.parts)) if isinstance(table, Records) else None


def join(tables: Sequence[Any]) -> Table:
    """The outcomes of all the tables, copied into one."""
    first = tables[0]
    if len(set(map(shape_of, tables))) == 1:
        if isinstance(first, Records):
            parts = zip(*(table.parts for table in tables), strict=True)
            return Records(first.kind, tuple(map(join, parts)), first.names)
        if len({table.dtype == FRACTION for table in tables}) == 1:
            return _evened(np.concatenate(tables))
    return each_column(_evened, tabulate(list(chain.from_iterable(map(outcomes_of, tables)))))


def _evened(column: np.ndarray) -> np.ndarray:
    """Widen objects as other columns are widened, so that it never shows where tables met."""
    kinds = set(map(type, column)) if column.dtype == object else set()
    if Ratio in kinds:
        column = objects([Fraction(x) if type(x) is Ratio and x.is_short() else x for x in column])
        kinds.add(Fraction)
    if len(widths := [kind for kind in WIDEST_FIRST if kind in kinds]) > 1:
        narrower = set(widths[1:])
        column = objects(
            [widths[0](x) if type(x) in narrower and x % 1 == 0 else x for x in column]
        )
    if kinds - {*WIDEST_FIRST, str, type(None)}:
        alike = defaultdict(list)
        for place, outcome in enumerate(column):
            if parts := parts_of(outcome):
                alike[isinstance(outcome, tuple) or type(outcome), len(parts)].append(place)
        for places in alike.values():
            column[places] = objects(outcomes_of(join([tabulate(column[places].tolist())])))
    return column
