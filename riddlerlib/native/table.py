"""Everything that compiled rules may do. Whatever is not here runs in Python.

A row gives an operation's spelling, the kinds of operand that it takes, and how it is done: by a
primitive, or by a plain function that is compiled from other rows. The first row that fits is
used. The tests try every row against Python.
"""

import builtins
import heapq
import itertools
import math
import operator
from bisect import bisect_left, bisect_right, insort_right
from collections import Counter, defaultdict, deque
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from riddlerlib.native import containers as c
from riddlerlib.native import primitives as p
from riddlerlib.native.classes import OPERATORS
from riddlerlib.native.kinds import ANY_LIST, FRACTION, INSTANCES, INT
from riddlerlib.native.stand_ins import draws, iterators, numbers, queues, sequences, tables, texts
from riddlerlib.native.stand_ins.operations import (
    Operation,
    advance,
    akin,
    digest,
    fields,
    is_wide,
    item_at,
    loop_over,
    members,
    more,
    own,
    parts,
    present,
    python_only,
    same,
    same_list,
    surely_int,
    words,
    written,
)
from riddlerlib.rules.draws import Draws


@dataclass(frozen=True, eq=False)
class Row:
    form: str
    kinds: tuple[Container[str], ...]
    how: Any


class AllBut:
    def __init__(self, *names: str) -> None:
        self.names = names

    def __contains__(self, name: object) -> bool:
        return name not in self.names


ROWS: dict[str, list[Row]] = defaultdict(list)


def allow(forms: str, *kinds_and_how: Any) -> None:
    *kinds, how = kinds_and_how
    for form in forms.split("; "):
        ROWS[form].append(Row(form, tuple({k} if isinstance(k, str) else k for k in kinds), how))


def find(form: str, names: Sequence[str]) -> Row | None:
    rows = ROWS.get(form, ())
    return next((row for row in rows if all(map(operator.contains, row.kinds, names))), None)


def has_method(kind: str, name: str) -> bool:
    rows = (row for form in ROWS if form.startswith(f"{{}}.{name}(") for row in ROWS[form])
    return any(not row.kinds or kind in row.kinds[0] for row in rows)


def both(symbol: str) -> str:
    return f"{{}} {symbol} {{}}; {{}} {symbol}= {{}}"


def infix(symbol: str) -> Operation:
    return Operation(f"{{}} {symbol} {{}}")


ANY, PRESENT = AllBut(), AllBut("optional")
INEXACT = {"float", "int or float"}
REAL = INEXACT | {"int"}
NUMBER = REAL | {"bool"}
FRACTIONS = {"fraction", "int or fraction"}
EXACT = FRACTIONS | {"int"}
LISTS = {"list", "outside list", ANY_LIST}
TUPLES = {"tuple", "empty tuple"}
LONG_TUPLES = {"long tuple", "outside tuple"}  # whose length is no part of their type
STORED = LISTS | LONG_TUPLES | {"tuple"}
INDEXED = STORED | {"range"}
SEQUENCE = INDEXED | {"str", "array"}
DEFAULTS = {f"defaultdict of {cls.__name__}s": cls for cls in (int, float, list, set)}
DICTS = {"dict", "Counter", *DEFAULTS}
SETS = {"set", "frozenset"}
VIEWS = {"keys", "values", "items"}
LOOPS = iterators.FIELDS.keys() - {"run"}
VIEWED = DICTS | {"deque", "enum"}  # what a loop reads through something else
FORGETFUL = LOOPS - VIEWS - {"iterator"}  # the loop that reads one counts its turns
LAZY = LOOPS | {"generator"}
ORDERED = SEQUENCE | VIEWED | LOOPS | {"grid"}  # a set's order is Python's own secret
ITEMS = ORDERED | {"generator"}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

# Numbers

for symbol, name in {"+": "add", "-": "sub", "*": "mul"}.items():
    allow(both(symbol), NUMBER, NUMBER, p.arithmetic(name))
for symbol, name in {"/": "truediv", "//": "floordiv", "%": "mod"}.items():
    allow(both(symbol), REAL, REAL, p.arithmetic(name))
for symbol in COMPARISONS:
    allow(infix(symbol).name, NUMBER, NUMBER, p.comparison(symbol))
for symbol, name in {"&": "and_", "|": "or_", "^": "xor"}.items():
    allow(both(symbol), {"bool", "int"}, {"bool", "int"}, p.bitwise(name))
allow(both(">>"), "int", "int", p.bitwise("ashr"))
allow(both("<<"), "int", "int", lambda a, b: a * 2**b)
allow(both("**") + "; pow({}, {})", "int", "int", numbers.power)
allow(both("**") + "; pow({}, {})", REAL, REAL, p.power)
allow("-{}", "int", lambda x: 0 - x)
allow("-{}", INEXACT, p.negative)
allow("~{}", "int", lambda x: -1 - x)
allow("abs({})", INEXACT, p.llvm("fabs", lambda x: x))
allow("abs({})", EXACT, lambda x: -x if x < 0 else x)
allow("divmod({}, {})", REAL, REAL, lambda a, b: (a // b, a % b))
allow("int({})", "bool", p.as_int)
allow("int({}); round({}); math.floor({}); math.ceil({})", "int", p.as_int)
ROUNDINGS = {"int": "trunc", "round": "rint", "math.floor": "floor", "math.ceil": "ceil"}
for form, name in ROUNDINGS.items():
    allow(form + "({})", INEXACT, p.llvm(name, INT))
allow("round({}, {})", "float", "int", numbers.rounded)
allow("int()", lambda: 0)
allow("float()", lambda: 0.0)
allow("float({})", NUMBER, p.as_float)
allow("float({})", "str", texts.infinity)
allow("math.sqrt({})", REAL, p.llvm("sqrt"))
allow("np.sqrt({})", "float", p.llvm("sqrt"))
FUNCTIONS = "exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf erfc"
for name in FUNCTIONS.split():
    allow(f"math.{name}({{}})", REAL, p.c_library(name))
allow("math.log({}, {})", REAL, REAL, lambda x, base: math.log(x) / math.log(base))
allow("math.atan2({}, {})", REAL, REAL, p.c_library("atan2"))
allow("math.hypot({}, {})", REAL, REAL, numbers.hypot)
allow("math.dist({}, {})", "tuple", "tuple", numbers.distance)
allow("math.radians({})", REAL, lambda x: float(x) * (math.pi / 180))
allow("math.degrees({})", REAL, lambda x: float(x) * (180 / math.pi))
allow("math.isclose({}, {})", REAL, REAL, numbers.is_close)
allow("math.gcd({}, {})", "int", "int", numbers.gcd)
allow("math.comb({}, {})", "int", "int", numbers.comb)
allow("math.perm({}, {})", "int", "int", numbers.perm)
allow("math.factorial({})", "int", lambda n: math.perm(n, n))

# Complex numbers. Python's product depends on how Python was compiled.

new_complex, c_hypot = Operation("new complex"), Operation("c_hypot")
allow("complex({}, {})", REAL, REAL, lambda x, y: new_complex(float(x), float(y)))
allow("{}.real", "complex", p.part(0))
allow("{}.imag", "complex", p.part(1))
for symbol in "+-":
    allow(both(symbol), "complex", "complex", numbers.partwise(infix(symbol)))
allow("abs({})", "complex", lambda z: c_hypot(z.real, z.imag))

# Fractions

allow("Fraction({})", "int", lambda top: numbers.made(top, 1))
allow("Fraction({}, {})", "int", "int", numbers.made)
allow("{}.numerator", FRACTIONS, lambda x: parts(x)[0])
allow("{}.denominator", FRACTIONS, lambda x: parts(x)[1])
allow(both("+"), EXACT, EXACT, numbers.add)
allow(both("-"), EXACT, EXACT, lambda x, y: x + -y)
allow(both("*"), EXACT, EXACT, numbers.multiply)
allow(both("/"), EXACT, "fraction", numbers.divide)  # an int over an int would be a float
allow(both("/"), "fraction", EXACT, numbers.divide)
allow(both("**"), "fraction", "int", numbers.raised)
allow("-{}", FRACTIONS, lambda x: x * -1)
allow("float({})", FRACTIONS, lambda x: parts(x)[0] / parts(x)[1])
allow("math.floor({})", FRACTIONS, lambda x: parts(x)[0] // parts(x)[1])
allow("math.ceil({})", FRACTIONS, lambda x: -math.floor(-x))
allow("int({})", FRACTIONS, lambda x: math.floor(x) if x > 0 else math.ceil(x))
allow("round({})", FRACTIONS, numbers.nearest)
for mixed in [(FRACTIONS, "float"), ("float", FRACTIONS)]:
    for symbol in "+-*/":
        allow(both(symbol), *mixed, numbers.in_floats(infix(symbol)))
    for symbol in COMPARISONS:
        allow(infix(symbol).name, *mixed, numbers.beside_float(infix(symbol)))
for symbol in COMPARISONS:
    allow(infix(symbol).name, EXACT, EXACT, numbers.crosswise(infix(symbol)))

# Truth, None and equality

allow("bool({})", "bool", p.itself)
allow("bool({})", REAL | FRACTIONS, lambda x: x != 0)
allow("bool({})", INDEXED | TUPLES | DICTS | SETS | {"str", "deque"}, lambda items: len(items) > 0)
allow("bool({})", "None", p.fixed(False))
allow("bool({})", INSTANCES | {"member"}, p.fixed(True))
allow("bool({})", "optional", lambda x: x is not None and bool(present(x)))
allow("not {}", ANY, lambda x: False if x else True)  # noqa: SIM211
allow("{} is {}", "None", "None", p.fixed(True))
allow("{} is {}", "optional", "None", p.is_none)
allow("{} is {}", PRESENT, "None", p.fixed(False))
allow("{} is {}", "bool", "bool", lambda a, b: python_only() or a == b)
UNIQUE = {"object", "dataclass", "member"}
allow("{} is {}", "None", UNIQUE, p.fixed(False))
allow("{} is {}", "optional", UNIQUE | {"bool", "optional"}, sequences.if_present(infix("is")))
allow("{} is {}", UNIQUE, "optional", sequences.swapped(infix("is")))
allow("{} is not {}", ANY, ANY, lambda a, b: False if a is b else True)  # noqa: SIM211
allow("same({}, {})", INEXACT, NUMBER | FRACTIONS, numbers.same_float)
SINGLE = NUMBER | FRACTIONS | STORED | TUPLES | SETS | INSTANCES
SINGLE |= {"str", "None", "optional", "int or str", "member"}
for form, equal in {"{} == {}": infix("=="), "same({}, {})": same}.items():
    allow(form, SINGLE - {"optional"}, "None", lambda x, none: x is none)
    allow(form, "None", SINGLE - {"optional"}, lambda none, x: x is none)
    allow(form, "optional", SINGLE, sequences.if_present(equal))
    allow(form, SINGLE, "optional", sequences.swapped(equal))
for kinds in (LISTS - {ANY_LIST} | {"outside tuple"}, SETS | {"long tuple"}):
    allow("same({}, {})", kinds, kinds, lambda a, b: same_list(a, b) or a == b)
allow("same({}, {})", SINGLE, SINGLE, lambda a, b: a == b)
allow("{} != {}", SINGLE, SINGLE, lambda a, b: not a == b)  # noqa: SIM201
allow("{} == {}", "int", "str", p.fixed(False))
allow("{} == {}", "str", "int", p.fixed(False))
allow("{} == {}", "int or str", {"int", "str", "int or str"}, texts.equals_label)
allow("{} == {}", {"int", "str"}, "int or str", sequences.swapped(infix("==")))
allow("isinstance({}, {})", "int or str", "class str", lambda x, _: parts(x)[2])
allow(
    "isinstance({}, {})", "int or str", "class int", lambda x, _: python_only() or not parts(x)[2]
)
DATACLASSES = INSTANCES - {"object"}
for kinds in [{"str"}, TUPLES | LONG_TUPLES, LISTS, DATACLASSES]:
    allow("{} > {}", kinds, kinds, lambda a, b: b < a)
    allow("{} <= {}", kinds, kinds, lambda a, b: a < b or a == b)
    allow("{} >= {}", kinds, kinds, lambda a, b: b <= a)

# The reader's enums and classes. `classes.py` has their attributes, and how they are made.

by_equality, by_order = Operation("by_equality"), Operation("by_order")
allow("{}.name", "member", p.part(1))
allow("{}.value", "member", p.part(2))
allow(
    "{} is {}; {} == {}", "member", "member", lambda a, b: akin(a, b) or parts(a)[0] == parts(b)[0]
)
allow("{} is {}", *[UNIQUE - {"member"}] * 2, lambda a, b: same_list(own(parts(a)[1]), parts(b)[1]))
allow("{} == {}", "object", "object", lambda a, b: a is b)
allow("{} == {}", *[DATACLASSES] * 2, lambda a, b: akin(a, b) or by_equality(a) == by_equality(b))
allow("{} < {}", *[DATACLASSES] * 2, lambda a, b: akin(a, b) or by_order(a) < by_order(b))
for symbol, name in OPERATORS.items():
    allow(both(symbol), INSTANCES, PRESENT, written(f"lambda a, b: a.{name}(b)"))
allow("{} * {}", NUMBER, INSTANCES, lambda a, b: python_only() or b.__rmul__(a))
allow("-{}", INSTANCES, lambda a: a.__neg__())
allow("abs({})", INSTANCES, lambda a: a.__abs__())

# Loops

new = iterators.new | {kind: Operation(f"new {kind}") for kind in DICTS | SETS}
new_enumerate, new_zip, new_reversed = new["enumerate"], new["zip"], new["reversed"]
new_count, new_pairs, new_triples = new["count"], new["pairs"], new["triples"]
new_queue, long_tuple = new["queue"], Operation("long tuple")
new_columns, new_frozenset, new_iterator = new["columns"], new["frozenset"], new["iterator"]
fold_ahead, indexed = Operation("fold_ahead"), Operation("indexed")

allow("loop_over({})", DICTS, lambda table: table.keys())
allow("loop_over({})", "enum", p.part(0))
allow("loop_over({})", "deque", lambda queue: new_queue(queue, parts(queue)[1][1]))
allow("loop_over({})", ORDERED | {"run"}, p.itself)
allow("iter({})", "iterator", p.itself)
allow("iter({})", SEQUENCE, lambda items: new_iterator(items, [0], True))
allow("iter({})", ORDERED, lambda items: new_iterator(loop_over(items), [0], False))
allow("next({})", LOOPS - VIEWS, sequences.held_by(lambda items: advance(items, 0)))
allow("next({}, {})", LOOPS - VIEWS, ANY, sequences.held_or(lambda items: advance(items, 0)))
allow("advance({}, {})", "iterator", "int", iterators.next_kept)
allow("advance({}, {})", "enumerate", "int", iterators.next_numbered)
allow("advance({}, {})", "zip", "int", iterators.next_zipped)
allow("advance({}, {})", "triples", "int", iterators.next_triple)
allow("advance({}, {})", "cycle", "int", iterators.next_in_cycle)
allow("advance({}, {})", "accumulate", "int", iterators.next_total)
allow(
    "advance({}, {})",
    "islice",
    "int",
    lambda x, i: advance(parts(x)[0], i) if i < parts(x)[1] else None,
)
allow(
    "advance({}, {})",
    ANY,
    "int",
    lambda items, turn: (item_at(items, turn),) if more(items, turn) else None,
)
allow("more({}, {})", VIEWS, "int", tables.view_has_more)
allow("more({}, {})", "count", "int", lambda _, turn: iterators.goes_on(turn))
allow("more({}, {})", "pairs", "int", lambda x, i: i < len(parts(x)[0]) * len(parts(x)[1]))
allow(
    "more({}, {})", {"combinations", "permutations", "product"}, "int", lambda x, i: i < parts(x)[2]
)
allow("more({}, {})", "columns", "int", iterators.has_column)
allow("more({}, {})", "groupby", "int", iterators.has_another_run)
allow("more({}, {})", "run", "int", iterators.run_has_more)
allow("more({}, {})", "queue", "int", queues.has_more)
allow("more({}, {})", "reversed", "int", lambda loop, turn: turn < parts(loop)[1])
allow("more({}, {})", "pairwise", "int", lambda loop, turn: turn + 1 < len(parts(loop)[0]))
allow("more({}, {})", ANY, "int", lambda items, turn: turn < len(items))
allow("item_at({}, {})", "keys", "int", lambda view, turn: parts(parts(view)[0])[0][turn])
allow("item_at({}, {})", "values", "int", lambda view, turn: parts(parts(view)[0])[1][turn])
allow("item_at({}, {})", "items", "int", tables.pair_at)
allow(
    "item_at({}, {})",
    "reversed",
    "int",
    lambda loop, turn: parts(loop)[0][parts(loop)[1] - 1 - turn],
)
allow("item_at({}, {})", "pairwise", "int", iterators.next_pair)
allow("item_at({}, {})", "count", "int", lambda loop, turn: parts(loop)[0] + parts(loop)[1] * turn)
allow("item_at({}, {})", "queue", "int", lambda x, turn: item_at(parts(x)[0], turn))
allow("item_at({}, {})", "pairs", "int", iterators.pair_at)
allow("item_at({}, {})", "combinations", "int", iterators.next_combination)
allow("item_at({}, {})", "permutations", "int", iterators.permutation_at)
allow("item_at({}, {})", "product", "int", iterators.product_at)
allow("item_at({}, {})", "columns", "int", lambda x, i: tuple(row[i] for row in parts(x)[0]))
allow("item_at({}, {})", "groupby", "int", iterators.next_run)
allow("item_at({}, {})", "run", "int", lambda run, _: parts(run)[0][1].pop()[1])
allow(
    "item_at({}, {})",
    "range",
    "int",
    lambda loop, turn: sequences.in_step(parts(loop)[0], parts(loop)[1], turn),
)
allow("item_at({}, {})", ANY, "int", lambda items, turn: items[turn])
allow("enumerate({})", ORDERED, lambda items: enumerate(items, 0))
allow(
    "enumerate({}, {})", ORDERED, "int", lambda items, start: new_enumerate(loop_over(items), start)
)
allow("zip({}, {})", ORDERED, ORDERED, lambda a, b: zip(a, b, strict=False))
allow(
    "zip({}, {}, strict={})",
    ORDERED,
    ORDERED,
    "bool",
    lambda a, b, strict: new_zip(loop_over(a), loop_over(b), strict),
)
allow("reversed({})", SEQUENCE, lambda items: new_reversed(items, len(items)))
allow("zip({}, {}, {})", *[ORDERED] * 3, lambda a, b, c: new_triples(zip(zip(a, b), c)))  # noqa: B905
allow("zip(*{})", STORED, lambda rows: new_columns([indexed(row) for row in rows]))
allow("map({}, {})", PRESENT, ORDERED, iterators.mapped)
allow("filter({}, {})", "function", ORDERED, iterators.filtered)
allow("itertools.pairwise({})", SEQUENCE, iterators.holding(new["pairwise"]))
allow("itertools.cycle({})", ORDERED, iterators.holding(new["cycle"]))
allow(
    "itertools.accumulate({})", ORDERED, lambda items: iterators.totals(items, lambda a, b: a + b)
)
allow("itertools.accumulate({}, {})", ORDERED, "static", iterators.totals)  # such as `max`
allow("itertools.groupby({})", SEQUENCE, lambda items: iterators.runs(items, lambda item: item))
allow("itertools.groupby({}, {})", SEQUENCE, {"function", "static", "method"}, iterators.runs)
allow("itertools.count()", lambda: new_count(0, 1))
allow("itertools.count({})", "int", lambda start: new_count(int(start), 1))
allow("itertools.islice({}, {})", ORDERED, "int", iterators.first_few)
allow("itertools.combinations({}, {})", ITEMS, "int", iterators.combinations)
allow("itertools.permutations({})", ITEMS, lambda x: iterators.permutations(y := list(x), len(y)))
allow(
    "itertools.permutations({}, {})", ITEMS, "int", lambda x, k: iterators.permutations(list(x), k)
)
allow("itertools.product({}, {})", ITEMS, ITEMS, lambda a, b: new_pairs(list(a), list(b)))
allow("itertools.product({}, repeat={})", ITEMS, "int", iterators.repeated_product)
allow("range({})", "int", lambda stop: range(0, stop, 1))
allow("range({}, {})", "int", "int", lambda start, stop: range(start, stop, 1))
allow("range({}, {}, {})", "int", "int", "int", sequences.new_range)
allow("unpack({}, {})", SEQUENCE, "int", sequences.unpack)
allow("unpack({}, {})", SETS, "int", tables.only_member)
allow("unpack({}, {})", "values", "int", lambda items, n: sequences.unpack(list(items), n))
allow("unpack({}, {})", "generator", "int", lambda items, n: sequences.unpack(fold_ahead(items), n))

# A generator expression is compiled once for each way of using it up, named here.

allow("list({})", "generator", "list")
allow("any({})", "generator", "any")
allow("all({})", "generator", "all")
allow("math.prod({})", "generator", "product")
for name in ("sum", "min", "max", "next", "ahead"):
    allow(f"fold_{name}({{}})", "generator", name)
allow("start any()", p.fixed(False))
allow("start all()", p.fixed(True))
allow("step any({}, {}); step all({}, {})", ANY, ANY, lambda _, item: bool(item))
allow("start min(); start max(); start next()", lambda: None)
allow("step next({}, {})", ANY, ANY, lambda _, item: (item,))
allow("start product()", lambda: 1)
allow("step product({}, {})", ANY, ANY, lambda product, item: product * item)
allow("start list(); start ahead()", c.new_list)
allow("step list({}, {}); step ahead({}, {})", ANY, ANY, sequences.with_item)
allow("start sum()", lambda: (0, 0.0, False))
allow("step sum({}, {})", ANY, ANY, lambda state, item: numbers.add_to(state[0], item, state))
allow("add_to({}, {}, {})", EXACT, EXACT | {"bool"}, ANY, numbers.add_plainly)
allow("add_to({}, {}, {})", REAL, NUMBER, ANY, numbers.add_float)
allow("end_sum({}, {})", EXACT, "float", lambda total, lost: total)
allow("end_sum({}, {})", INEXACT, "float", lambda total, lost: total + lost if lost else total)

# Using up a loop

allow("list()", c.new_list)
allow("list({})", ORDERED | {"run"}, sequences.as_list)
allow("any({})", ORDERED, lambda items: any(item for item in items))
allow("all({})", ORDERED, lambda items: all(item for item in items))
allow("sum({})", "generator", sequences.total)
allow("sum({})", ORDERED, lambda items: sum(item for item in items))
# Of Python's ints alone, whose order cannot matter.
allow("sum({})", SETS, lambda items: python_only() or sum(item | 0 for item in members(items)))
allow("math.prod({})", ORDERED, lambda items: math.prod(item for item in items))
allow("next({})", "generator", sequences.held_by(Operation("fold_next")))
allow("next({}, {})", "generator", ANY, sequences.held_or(Operation("fold_next")))
for name, beats in {"min": infix("<"), "max": infix(">")}.items():
    allow(f"step {name}({{}}, {{}})", ANY, ANY, sequences.best_so_far(beats))
    allow(name + "({})", "generator", sequences.held_by(Operation(f"fold_{name}")))
    allow(name + "({}, default={})", "generator", ANY, sequences.held_or(Operation(f"fold_{name}")))
    allow(name + "({})", SETS, sequences.best_of_set(Operation(name)))
    allow(name + "({})", SEQUENCE, sequences.best(beats))
    allow(name + "({})", ORDERED, sequences.best_of_loop(Operation(name)))
    allow(name + "({}, {})", PRESENT, PRESENT, sequences.better(beats))
    allow(name + "({}, {}, {})", *[PRESENT] * 3, sequences.best_of_three(Operation(name)))
    allow(name + "({}, {}, {}, {})", *[PRESENT] * 4, sequences.best_of_four(Operation(name)))
    allow(name + "({}, default={})", SETS, ANY, sequences.best_or(Operation(name)))
    allow(name + "({}, default={})", ORDERED, ANY, sequences.best_of_loop_or(Operation(name)))
    allow(name + "({}, key={})", ORDERED, ANY, sequences.best_by(beats))
allow("sorted({})", ITEMS | SETS, lambda items: sorted(items, reverse=False))
allow("sorted({}, reverse={})", ITEMS | SETS, "bool", sequences.sorted_plainly)
allow("sorted({}, key={})", ITEMS, ANY, lambda items, key: sorted(items, key=key, reverse=False))
allow("sorted({}, key={}, reverse={})", ITEMS, ANY, "bool", sequences.sorted_by)

# Tuples, lists and ranges

allow("len({})", TUPLES, p.size)
allow("len({})", "list", c.list_length)
allow("len({})", {"outside list", "outside tuple"}, p.part(1))
allow("len({})", "range", p.part(2))
allow("len({})", ANY_LIST, lambda x: len(parts(x)[1]) if parts(x)[2] else len(parts(x)[0]))
allow("{}[{}]", ANY_LIST, "int", lambda x, i: parts(x)[1][i] if parts(x)[2] else parts(x)[0][i])
allow("len({})", {"long tuple", "enum"}, lambda items: len(parts(items)[0]))
allow("slice({}, {})", *[{"int", "None"}] * 2, p.new_slice)
allow("slice({}, {}, {})", *[{"int", "None"}] * 3, p.new_slice)
allow("{}[{}]", "tuple", "int", p.tuple_item)
allow("{}[{}]", "list", "int", c.list_item)
allow("{}[{}]", {"outside list", "outside tuple"}, "int", c.outside_item)
allow("{}[{}]", "long tuple", "int", lambda items, place: parts(items)[0][place])
allow("{}[{}]", "range", "int", sequences.range_item)
allow("{}[{}]", LONG_TUPLES, "slice", lambda items, cut: long_tuple(sequences.sliced(items, cut)))
allow("{}[{}]", TUPLES, "slice", p.tuple_slice)
allow("{}[{}]", LISTS, "slice", sequences.sliced)
allow("{} in {}", SINGLE, "empty tuple", p.fixed(False))
allow("{} in {}", "int", "range", sequences.in_range)
allow("{} in {}", SINGLE, "tuple", lambda item, items: same(items[0], item) or item in items[1:])
allow("{} in {}", SINGLE, STORED, lambda item, items: sequences.place_of(items, item) >= 0)
allow("{}.count({})", STORED, SINGLE, sequences.count)
allow("{}.index({})", STORED, SINGLE, sequences.index)
allow("tuple({})", TUPLES, lambda items: items[:])
allow("tuple({})", ITEMS, lambda items: long_tuple(list(items)))
allow(both("+"), TUPLES, TUPLES, p.concatenate)
FILLED = LONG_TUPLES | {"tuple"}
allow("{} + {}", "empty tuple", LONG_TUPLES, lambda _, b: long_tuple(list(b)))  # as in (*a, x)
allow(both("+"), FILLED, FILLED, lambda a, b: long_tuple(list(a) + list(b)))
allow("{} == {}", "tuple", "tuple", lambda a, b: same(a[0], b[0]) and a[1:] == b[1:])
allow("{} < {}", "tuple", "tuple", lambda a, b: a[1:] < b[1:] if same(a[0], b[0]) else a[0] < b[0])
for kinds in (FILLED, LISTS):
    allow("{} == {}", kinds, kinds, sequences.equal)
    allow("{} < {}", kinds, kinds, sequences.before)
allow("{} == {}", *[TUPLES | LONG_TUPLES] * 2, lambda a, b: len(a) == len(b))  # one is empty
allow("{} < {}", *[TUPLES | LONG_TUPLES] * 2, lambda a, b: len(a) < len(b))
allow("{} + {}", LISTS, LISTS, lambda a, b: sequences.extend(list(a), b))
allow("{} * {}", LISTS, "int", sequences.repeated)
allow(
    "{} * {}", "int", LISTS | FILLED | {"str"}, lambda times, items: python_only() or items * times
)
allow("{} * {}", FILLED, "int", lambda items, times: long_tuple(sequences.repeated(items, times)))
allow("{}.copy()", LISTS, sequences.as_list)
allow("{}[{}] = {}", "list", "int", ANY, c.set_list_item)
allow("{}.append({}); {}.collect item({})", "list", ANY, c.append)
allow("{} += {}", "list", LOOPS, sequences.append_each)
allow("{}.extend({})", "list", LOOPS, sequences.only(sequences.append_each))
allow("{} += {}", "list", ORDERED - {"array", "grid"}, sequences.extend)
allow("{}.extend({})", "list", ORDERED, sequences.only(sequences.extend))
allow("{}.insert({}, {})", "list", "int", ANY, sequences.insert)
allow("{}.pop()", "list", c.pop_last)
allow("{}.pop({}); del {}[{}]", "list", "int", sequences.pop)
allow("{}.remove({})", "list", SINGLE, sequences.remove)
allow("{}.reverse()", "list", sequences.reverse)
allow("{}.clear()", "list", sequences.clear)
allow("{}[{}] = {}", "list", "slice", INDEXED, sequences.replace_slice)
allow(
    "del {}[{}]", "list", "slice", lambda items, cut: sequences.replace_slice(items, cut, items[:0])
)
allow("{}.sort()", "list", sequences.in_order)
allow(
    "{}.sort(reverse={})",
    "list",
    "bool",
    lambda items, back: sequences.overwrite(items, sorted(items, reverse=back)),
)
allow("{}.sort(key={})", "list", ANY, lambda items, key: items.sort(key=key, reverse=False))
allow("{}.sort(key={}, reverse={})", "list", ANY, "bool", sequences.sort_by)
allow(
    "bisect_right({}, {})", INDEXED, SINGLE, lambda items, item: sequences.bisect(items, item, True)
)
allow(
    "bisect_left({}, {})", INDEXED, SINGLE, lambda items, item: sequences.bisect(items, item, False)
)
allow(
    "insort_right({}, {})", "list", SINGLE, lambda items, x: items.insert(bisect_right(items, x), x)
)

# Heaps and deques

allow("heapq.heapify({})", "list", queues.heapify)
allow("heapq.heappush({}, {})", "list", ANY, queues.push)
allow("heapq.heapreplace({}, {})", "list", ANY, queues.replace_least)
allow("heapq.heappop({})", "list", queues.pop_least)
allow("deque()", lambda: queues.new_deque([], [0, 0]))
allow("deque({})", ITEMS, lambda items: queues.new_deque(list(items), [0, 0]))
allow("len({})", "deque", queues.length)
allow("{}[{}]", "deque", "int", queues.item)
allow("{}.append({})", "deque", ANY, lambda queue, item: queues.changing(queue).append(item))
allow("{}.extend({})", "deque", LOOPS, sequences.only(sequences.append_each))
allow("{}.extend({})", "deque", ORDERED, queues.extend)
allow("{}.pop()", "deque", queues.pop)
allow("{}.appendleft({})", "deque", ANY, queues.push_left)
allow("{}.rotate({})", "deque", "int", queues.rotate)
allow("{} in {}", SINGLE, "deque", lambda item, queue: any(same(x, item) for x in queue))
allow("{}.popleft()", "deque", queues.pop_left)

# Strings

allow("len({})", "str", p.part(1))
allow("{}[{}]", "str", "int", texts.letter)
allow("{}[{}]", "str", "slice", texts.sliced)
allow(both("+"), "str", "str", c.add_texts)
allow("{} == {}", "str", "str", texts.equal)
allow("{} < {}", "str", "str", texts.before)
allow(
    "{} in {}",
    "str",
    "str",
    lambda part, text: any(texts.found_at(text, part, i) for i in range(len(text) + 1)),
)
allow("{}.startswith({})", "str", "str", lambda text, part: texts.found_at(text, part, 0))
allow(
    "{}.endswith({})",
    "str",
    "str",
    lambda text, part: texts.found_at(text, part, len(text) - len(part)),
)
allow(
    "{}.endswith({})",
    "str",
    "tuple",
    lambda text, choices: any(text.endswith("" + part) for part in choices),
)
allow("{}.index({})", "str", "str", texts.index)
allow("{}.count({})", "str", "str", texts.count)
allow("{}.split()", "str", texts.split)
allow("{} * {}", "str", "int", lambda text, times: "".join([text] * times))
allow("{}.join({})", "str", ITEMS, texts.joined)
allow("int({})", "str", texts.whole)
allow("ord({})", "str", texts.code)
allow("str({})", "str", p.itself)
allow("str({})", "bool", lambda holds: "True" if holds else "False")
allow("str({})", "int", texts.spelled)
allow("str({})", "int or str", lambda x: parts(x)[1] if parts(x)[2] else str(parts(x)[0]))

# Dicts, Counters and sets

allow("dict()", tables.empty(new["dict"]))
allow("set()", tables.empty(new["set"]))
allow("Counter()", tables.empty(new["Counter"]))
for kind, factory in DEFAULTS.items():
    allow("defaultdict({})", f"class {factory.__name__}", tables.empty_given(new[kind]))
    allow("{}[{}]", kind, SINGLE, tables.or_default(factory))
allow("set({})", ITEMS | SETS, lambda items: tables.add_all(set(), items))
allow("Counter({})", ITEMS - DICTS, lambda items: tables.count_all(Counter(), items))
allow("Counter({})", DICTS, lambda counts: tables.with_pairs(Counter(), counts.items()))
allow("dict({})", DICTS, lambda table: tables.with_pairs({}, table.items()))
allow("dict({})", ITEMS, lambda pairs: tables.with_pairs({}, pairs))
allow("{}.fromkeys({}, {})", "class dict", ITEMS, ANY, tables.from_keys)
allow("+{}", "Counter", lambda counts: Counter({key: n for key, n in counts.items() if n > 0}))
allow("{}.elements()", "Counter", lambda urn: (key for key, n in urn.items() for _ in range(n)))
allow("{}.update({})", "Counter", SEQUENCE, sequences.only(tables.count_all))
allow("frozenset({})", ITEMS | SETS, lambda items: new_frozenset(*parts(set(items))))
allow("{} - {}", "Counter", "Counter", tables.surplus)
allow("{} & {}", "Counter", "Counter", tables.in_common)
allow("{}.total()", "Counter", lambda counts: sum(counts.values()))
allow("len({})", DICTS | SETS, tables.length)
allow("{} in {}", SINGLE, DICTS | SETS, lambda key, table: tables.place_in(table, key) >= 0)
allow("{}[{}]", "dict", SINGLE, tables.item)
allow("{}[{}]", "Counter", SINGLE, lambda counts, key: counts.get(key, 0))
allow("{}.get({})", DICTS, SINGLE, lambda table, key: table.get(key, None))
allow("{}.get({}, {})", DICTS, SINGLE, ANY, tables.get)
allow("{}.setdefault({}, {})", DICTS, SINGLE, ANY, tables.setdefault)
allow("{}[{}] = {}; {}.__setitem__({}, {})", DICTS, SINGLE, ANY, tables.store)
allow("{}.pop({}); del {}[{}]", DICTS, SINGLE, tables.pop)
allow("{}.update({})", "dict", "dict", tables.update)
allow("{}.pop({}, {})", DICTS, SINGLE, ANY, tables.pop_or)
allow("{}.copy()", DICTS | {"set"}, tables.copy)
for name in sorted(VIEWS):
    allow(f"{{}}.{name}()", DICTS, tables.view(new[name]))
allow("len({})", VIEWS, lambda view: len(parts(view)[0]))
allow("{} in {}", SINGLE, "keys", lambda key, view: key in parts(view)[0])
allow("{} in {}", SINGLE, "values", lambda item, values: item in members(values))
allow("{}.most_common()", "Counter", tables.most_common)
allow("{}.most_common({})", "Counter", "int", lambda counts, n: counts.most_common()[: max(n, 0)])
allow(
    "{}.add({}); {}.collect item({})",
    "set",
    SINGLE,
    lambda items, key: tables.store(items, key, True),
)
allow("{}.update({})", "set", ORDERED | SETS, sequences.only(tables.add_all))
allow("{}.remove({})", "set", SINGLE, sequences.only(tables.pop))
allow("{}.pop()", "set", tables.pop_only)
allow("{}.discard({})", "set", SINGLE, tables.discard)
allow("{} | {}", "set", SETS, lambda a, b: tables.add_all(set(a), b))
allow("{} |= {}", "set", SETS, tables.add_all)
allow("{} -= {}", "set", SETS, tables.without)
allow("{} & {}", "set", SETS, tables.in_both)
allow("{} - {}", "set", SETS, lambda a, b: {key for key in members(a) if key not in b})
allow("{} <= {}", SETS, SETS, lambda a, b: all(key in b for key in members(a)))
allow("{} ^ {}", "set", "set", lambda a, b: (a - b) | (b - a))
allow("{} >= {}", SETS, SETS, lambda a, b: b <= a)
WHOLE = SEQUENCE | VIEWED | VIEWS | SETS  # it cannot show if Python stops reading these early
allow("{}.issubset({})", SETS, SETS, lambda a, b: a <= b)
allow("{}.issubset({})", SETS, WHOLE, lambda a, b: a <= set(b))
allow("{}.isdisjoint({})", SETS, SETS, lambda a, b: not tables.in_both(a, b))
allow("{}.isdisjoint({})", SETS, WHOLE, lambda a, b: not any(key in a for key in members(b)))
allow("{}.union({})", "set", WHOLE, lambda a, b: a | set(b))
allow("{}.intersection({})", "set", SETS, tables.in_both)
allow("{}.intersection({})", "set", WHOLE, lambda a, b: {key for key in list(b) if key in a})
allow("{}.difference({})", "set", SETS, lambda a, b: a - b)
allow("{}.difference({})", "set", WHOLE, lambda a, b: a - set(b))
allow("{}.difference_update({})", "set", WHOLE, sequences.only(tables.without))
allow("{} == {}", SETS, SETS, lambda a, b: len(a) == len(b) and a <= b)

# Arrays

ARRAYS, SHAPE = {"array", "grid"}, {"int", "tuple"}
allow("np.zeros({})", SHAPE, lambda shape: np.zeros(shape, float))
allow("np.zeros({}, {})", SHAPE, AllBut(*NUMBER), c.zeros)
allow("np.ones({})", "int", lambda size: np.full(size, 1.0))
allow("np.ones({}, {})", "int", "class bool", lambda size, _: np.full(size, True))
allow("np.ones({}, {})", "int", "class int", lambda size, _: np.full(size, 1))
allow("np.full({}, {})", "int", {"bool", "int", "float"}, sequences.filled)
allow("np.arange({})", "int", lambda stop: np.array(range(stop)))
allow("np.arange({}, {})", "int", "int", lambda start, stop: np.array(range(start, stop)))
allow("np.array({})", INDEXED, sequences.as_array)
allow("{}.copy()", "array", sequences.as_array)
allow(
    "np.sort({})",
    LISTS | {"array"},
    lambda items: np.array(sorted(sequences.without_ties(np.array(list(items))))),
)
allow("{}.shape", ARRAYS, c.shape)
allow("len({})", ARRAYS, lambda array: array.shape[0])
allow("{}[{}]", ARRAYS, SHAPE, c.array_item)
allow("{}[{}]", "array", "slice", c.array_slice)
allow("{}[{}] = {}", ARRAYS, SHAPE, NUMBER, c.set_array_item)
allow(
    "np.cumsum({})",
    LISTS | {"array"},
    lambda items: sequences.running_totals(np.array(list(items))),
)
allow("np.diff({})", LISTS | {"array"}, lambda x: np.array(list(x))[1:] - np.array(list(x))[:-1])
allow("np.abs({})", "array", lambda array: np.array([abs(x) for x in array]))
allow("np.count_nonzero({})", "array", lambda array: sum(1 for item in array if item))
allow("{}.mean(); np.mean({})", "array", sequences.mean)
# Not of floats, which NumPy adds in pairs.
allow("{}.sum(); np.sum({})", "array", lambda array: sum(int(item | item) for item in array))
allow("{}.any(); np.any({})", "array", lambda array: any(array))
allow("{}.all(); np.all({})", "array", lambda array: all(array))
allow("{}.min(); np.min({})", "array", lambda array: min(sequences.without_ties(array)))
allow("{}.max(); np.max({})", "array", lambda array: max(sequences.without_ties(array)))
allow("{}.argmin(); np.argmin({})", "array", lambda array: sequences.index(array, array.min()))
allow("{}.argmax(); np.argmax({})", "array", lambda array: sequences.index(array, array.max()))
for symbol in ("+", "-", "*", "/", *COMPARISONS):
    for left, right in [("array", "array"), ("array", REAL), (REAL, "array")]:
        allow(
            infix(symbol).name,
            left,
            right,
            sequences.each(infix(symbol), left == "array", right == "array"),
        )

# Draws

allow("{}.roll({})", "rng", "int", p.draw("roll", guard=False))
allow("{}.roll({})", "rng", INEXACT, p.draw("roll"))
# The width of a narrow int's range may overflow.
allow("{}.uniform({}, {})", "rng", "int", "int", lambda rng, a, b: rng.uniform(a / 1, b - a + a))
allow("{}.random()", "rng", p.draw("random"))
for count, names in {
    0: "uniform normal exponential poisson",
    1: "normal exponential gamma poisson chance geometric weight observe",
    2: "uniform normal gamma beta chance binomial",
}.items():
    for name in names.split():
        allow(f"{{}}.{name}({', '.join(['{}'] * count)})", "rng", *[REAL] * count, p.draw(name))
for name in ("chance", "geometric", "poisson", "exponential", "weight", "observe"):
    allow(f"{{}}.{name}({{}})", "rng", FRACTIONS, draws.with_float(Operation(f"{{}}.{name}({{}})")))
allow(
    "{}.binomial({}, {})",
    "rng",
    "int",
    FRACTIONS,
    lambda rng, n, chance: rng.binomial(n, float(chance)),
)
allow("{}.given({})", "rng", ANY, lambda rng, condition: draws.reject_unless(bool(condition)))
allow(
    "{}.decide({}, {})",
    "rng",
    INDEXED,
    SINGLE,
    lambda rng, options, knowing: rng.decide(options, knowing, True),
)
allow(
    "{}.decide({}, {}, {})",
    "rng",
    INDEXED,
    SINGLE,
    "bool",
    lambda rng, options, knowing, _: draws.decided(knowing, options[0]),
)
allow("{}.shuffle({})", "rng", {"list", "array"}, Draws._mix)
allow("{}.choice({})", "rng", SEQUENCE, Draws._any)
allow("{}.choice({})", "rng", VIEWS | {"enum", "deque"}, lambda rng, items: rng.choice(list(items)))
allow("{}.choice({})", "rng", SETS, lambda rng, items: rng.choice(draws.in_drawing_order(items)))
allow(
    "{}.choice({})",
    "rng",
    DICTS | {"Distribution"},
    lambda rng, table: rng.choice(parts(table)[0], parts(table)[1]),
)
allow("{}.choice({}, {})", "rng", SEQUENCE, INDEXED | {"array"}, draws.pick_by_weight)
allow("{}.sample({}, {})", "rng", SEQUENCE, "int", draws.sample)
allow(
    "{}.sample({}, {})",
    "rng",
    SETS,
    "int",
    lambda rng, items, k: rng.sample(draws.in_drawing_order(items), k),
)
allow("{}.sample({}, {})", "rng", "Counter", "int", draws.from_urn)

# For stand-ins alone. `stand_ins/operations.py` says what they mean.

tick = Operation("tick")
allow("tick()", p.tick)
allow("unseen({})", "int", lambda turn: tick() if turn % 16 == 15 else None)  # so that it ends
allow("assume({})", "bool", p.assume)
allow("reject_unless({})", "bool", p.reject_unless)
allow("decided({}, {})", p.decided)
allow("totals_of({})", {"outside list", "outside tuple"}, c.outside_totals)
allow("totals_of({})", ANY, draws.running_totals)
allow("to_draw({}, {})", {"outside list", "span"}, ANY, lambda index, keys: keys)
allow("to_draw({}, {})", ANY, ANY, draws.sorted_to_draw)
allow("settle()", p.settle)
allow("python_only()", p.python_only)
allow("present({})", PRESENT, p.itself)
allow("otherwise({}, {})", "None", ANY, lambda _, other: other)
allow("otherwise({}, {})", "int", ANY, lambda given, _: given)
allow("first({})", "optional", p.first_or_blank)
allow("parts({})", "int", lambda whole: (whole, 1))
allow("parts({})", "int or fraction", lambda x: fields(x)[:2])
allow("fields({})", p.parts)
allow("parts({})", DICTS | {"set"}, tables.without_holes)
allow("parts({})", PRESENT, p.parts)
allow("like({}, {})", ANY, "tuple", p.like)
allow("akin({}, {})", p.akin)
allow("bound({}, {})", p.record("bound"))
allow("instance({})", p.instance)
allow("knowing_class({}, {})", "function", ANY, p.knowing_class)
allow("knowing_class({}, {})", ANY, ANY, lambda member, _: member)
allow("put({}, {})", "list", ANY, sequences.put)
allow("own({})", "list", p.itself)
allow("same_list({}, {})", "list", "list", c.same_list)
allow("same_list({}, {})", *[{"outside list", "outside tuple"}] * 2, sequences.same_outside)
allow("same_list({}, {})", *[SETS | {"long tuple"}] * 2, sequences.same_contents)
allow("same_list({}, {})", ANY, ANY, p.fixed(False))
allow("by_equality({})", p.compared("__eq__"))
allow("by_order({})", p.compared("__lt__"))
allow("long tuple({})", p.record("long tuple"))
allow("new complex({}, {})", p.record("complex"))
allow("c_hypot({}, {})", p.c_library("hypot"))
for kind in new:
    count = iterators.FIELDS.get(kind, 3)
    allow(f"new {kind}({', '.join(['{}'] * count)})", p.record(kind))
allow("new deque({}, {})", p.record("deque"))
allow("counted({}, {}, {})", p.record("range"))
allow("lowest_terms({}, {})", p.Primitive(FRACTION, lambda site, *x: site.join(FRACTION, list(x))))
allow(
    "rational({}, {}, {})",
    "fraction",
    *[{"int", "int or fraction"}] * 2,
    lambda x, a, b: numbers.tagged(parts(x)[0], parts(x)[1], is_wide(a) or is_wide(b)),
)
allow("tagged({}, {}, {})", p.record("int or fraction"))
allow("rational({}, {}, {})", "fraction", ANY, ANY, lambda x, a, b: x)
allow("is_short({})", FRACTIONS, lambda x: 1024 % parts(x)[1] == 0)
allow("is_short({})", "float", p.fixed(True))
allow("is_wide({})", {"int or float", "int or fraction"}, p.part(-1))
allow("is_wide({})", {"int", "bool", "float"}, p.typed_float)
allow("surely_int({})", p.surely_int)
allow("is_empty({})", "empty tuple", p.fixed(True))
allow("as_real({})", NUMBER | FRACTIONS, lambda x: float(x))
allow("seal({})", c.seal)
allow("is_sealed({})", c.is_sealed)
allow("fma({}, {}, {})", p.llvm("fma"))
allow("in_step({}, {}, {})", p.in_step)
allow("code_at({}, {})", c.code_at)
allow("substring({}, {}, {})", c.substring)
allow("with_room({})", c.list_with_room)
allow("zeros({}, {})", c.zeros)
allow("indexed({})", SEQUENCE, p.itself)
allow("count_of({})", SEQUENCE, lambda items: len(items))
allow("count_of({})", ANY, lambda items: 8)
allow("members({})", SETS, lambda items: parts(items)[0])
allow("members({})", "values", lambda view: parts(parts(view)[0])[1])
allow("members({})", LOOPS | VIEWED | {"generator"}, lambda items: list(items))
allow("members({})", ORDERED, p.itself)
FIXED_INDEXES = {"outside list", "span", "None"}
allow("noted({}, {})", "list", "int", lambda index, place: index[place])
allow("noted({}, {})", FIXED_INDEXES, "int", lambda index, place: 0)
allow("close_up({}, {}, {})", "list", ANY, ANY, tables.close_holes)
allow("close_up({}, {}, {})", FIXED_INDEXES, ANY, ANY, lambda index, keys, values: None)
allow("find({}, {}, {})", "list", ANY, ANY, tables.find_hashed)
allow(
    "find({}, {}, {})",
    "outside list",
    ANY,
    "None",
    lambda _, keys, key: sequences.place_of(keys, key),
)
allow("find({}, {}, {})", "None", ANY, ANY, tables.find_plainly)
allow("hashable({})", p.hashable)
allow("find({}, {}, {})", "outside list", ANY, ANY, tables.find_sorted)
allow("find({}, {}, {})", "span", ANY, "int", tables.find_in_span)
allow("digest({})", {"int", "bool"}, lambda whole: int(whole) % tables.PRIME)
allow("digest({})", INEXACT | FRACTIONS, tables.digest_real)
allow("digest({})", "str", tables.digest_text)
allow("digest({})", "empty tuple", lambda _: 0)
allow("digest({})", LONG_TUPLES, tables.digest_items)
allow("digest({})", "frozenset", tables.digest_members)
allow("digest({})", "member", p.part(0))
allow(
    "digest({})",
    "int or str",
    lambda x: digest(parts(x)[1]) if parts(x)[2] else digest(parts(x)[0]),
)
allow("digest({})", "frozen dataclass", lambda x: tables.hashable(x) or digest(by_equality(x)))
allow(
    "digest({})",
    "tuple",
    lambda items: (digest(items[1:]) * 1021 + digest(items[0])) % tables.PRIME,
)
allow("words({}, {})", "bool", ANY, lambda holds, _: (holds,))
allow("words({}, {})", "int", ANY, lambda whole, _: (surely_int(whole),))
allow("words({}, {})", "float", ANY, lambda x, _: (numbers.finite(x),))
allow("words({}, {})", "int or float", ANY, lambda x, _: (numbers.finite(x), is_wide(x)))
allow("words({}, {})", FRACTIONS, ANY, lambda x, _: fields(x))
allow("words({}, {})", "str", ANY, lambda label, labels: (labels[label],))
allow(
    "words({}, {})",
    "int or str",
    ANY,
    lambda x, labels: (parts(x)[0], labels[parts(x)[1]], parts(x)[2]),
)
allow("words({}, {})", "member", ANY, lambda member, _: parts(member)[:1])
allow("words({}, {})", "frozen dataclass", ANY, lambda x, labels: words(parts(x)[1:], labels))
allow("words({}, {})", {"empty tuple", "None"}, ANY, lambda nothing, _: ())
allow(
    "words({}, {})",
    "tuple",
    ANY,
    lambda items, labels: words(items[0], labels) + words(items[1:], labels),
)

#: What the table calls each function.
BUILTINS = (
    "abs all any bool complex dict divmod enumerate filter float frozenset int isinstance iter"
)
BUILTINS += " len list map max min next ord pow range reversed round set slice sorted str sum"
BUILTINS += " tuple zip"
NAMES: dict[Any, str] = {getattr(builtins, name): name for name in BUILTINS.split()}
NAMES |= {
    f: f.__name__
    for f in (Counter, defaultdict, deque, Fraction, bisect_left, bisect_right, insort_right)
}
for prefix, module in {"math": math, "np": np, "itertools": itertools, "heapq": heapq}.items():
    called = {form.partition("(")[0] for form in ROWS if form.startswith(prefix + ".")}
    NAMES |= {getattr(module, name.partition(".")[2]): name for name in called}

#: The parameters that may be passed by name or by place.
PARAMETERS = {
    "enumerate": "iterable start",
    "itertools.groupby": "iterable key",
    "round": "number ndigits",
    "np.zeros": "shape dtype",
    "np.ones": "shape dtype",
    "roll": "sides",
    "chance": "k n",
    "choice": "items p",
    "sample": "items k",
    "binomial": "n p",
    "geometric": "p",
    "poisson": "lam",
    "uniform": "low high",
    "normal": "loc scale",
    "exponential": "scale",
    "gamma": "shape scale",
    "beta": "a b",
    "decide": "options knowing maximize",
}


def spelling(
    name: str, given: int, keywords: Sequence[str], prefix: str = ""
) -> tuple[str, list[int]]:
    """How the table spells a call, and the order in which it takes the arguments."""
    if "{}" in name:
        return name, list(range(given))
    by_place = PARAMETERS.get(name, "").split()[given : given + len(keywords)]
    named = [] if set(by_place) == set(keywords) else sorted(keywords)
    order = [*range(given), *(given + keywords.index(word) for word in named or by_place)]
    blanks = ["{}"] * (len(order) - len(named)) + [f"{word}={{}}" for word in named]
    return f"{prefix}{name}({', '.join(blanks)})", order
