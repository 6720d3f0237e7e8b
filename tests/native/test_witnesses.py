"""For each guard, a game that would differ from Python without it."""

import math
import sys
import time
from collections import Counter, deque, namedtuple
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from engines import compare, define, rows_used

import riddlerlib as rl
from riddlerlib.native import lowering
from riddlerlib.native import rules as native_rules
from riddlerlib.native.stand_ins import draws
from riddlerlib.native.values import Packed
from riddlerlib.rules import containers
from riddlerlib.rules.game import REHEARSAL_GAMES, Game

# By the function that holds the guard. Every game is played with n = 70 and x = 2.675.
GIVES_UP = {
    "power": "return 2 ** (69 - n) if rng.chance(0.5) else n ** (n // 7)",
    "power-either": "return (2 if n else x) ** (-1 if n else x)",
    "bitwise-or": "k = 1\nfor _ in range(n):\n    k |= k + 1\nreturn k > 0",
    "bitwise-and": "k = -1\nfor _ in range(n):\n    k &= k - 1\nreturn k < 0",
    "comb": "return math.comb(n, -1)",
    "factorial": "return math.factorial(-n)",
    "rounded": "return round(x, 2)",
    "hypot-nan": "return math.hypot(0.0, x * NAN) == 0",
    "hypot-tie": "return math.hypot(1.0, 2.0 ** (44 - n))",
    "hypot-tiny": "return math.hypot(x * 1e-161, 3e-161)",
    "spelled": "return str(2 ** (n - 7))[0]",
    "sorted_by": "return sorted([1, 2], key=lambda i: None if n else i)[0]",
    "index-text": "return 'ab'.index('c' if n else 'a')",
    "unset_across_a_branch": "if n < 0:\n    a = 1\nb, c = a, (1 if n else 2)\nreturn c",
    "same_float": "nan = x * NAN\nreturn nan in [nan]",
    "finite": "return x * 1e308",
    "fraction": "return Fraction(n, n - 70) > 0",
    "beside_float": "return Fraction(1, n // 7) == 0.1",
    "new_range": "return len(range(0, 5, n - 70))",
    "range_item": "return range(5)[n]",
    "first_runs_out": "return sum(a for a, _ in zip([1], range(n), strict=True))",
    "unpack": "a, b = [n, n, n]\nreturn a",
    "index": "return [1, 2].index(n)",
    "in_order": "return sorted([3.0, x * NAN, 1.0, 2.0, 0.5], reverse=True)[0]",
    "in_order-rows": "return sorted([[NAN], [3.0], [4.0], [2.0]])[0][0] < x",
    "sort_by": "a = [2, 1]\na.sort(key=lambda i: a.append(i) or i)\nreturn a[0]",
    "as_array": "a = np.array([i for i in range(n - 70)])\nreturn a.sum()",
    "without_nan": "return np.array([1.0, NAN]).max() == 1",
    "deque_item": "queue = deque([1, 2, 3])\nqueue.popleft()\nreturn queue[n - 73]",
    "mixed_power": "a = 2 if n else x\nreturn a ** (69 - n)",
    "huge_die": "return rng.roll(1e18) > 0",
    "narrow_range": "a = np.zeros(2, np.int8)\na[0], a[1] = -n, n\nreturn rng.uniform(a[0], a[1])",
    "unset_read": "if n < 0:\n    a = 1\na\nreturn 1",
    "unset_choice": "if n < 0:\n    a = 1\nb = a if n else 2\nreturn 1",
    "nan_in_tuple": "return (x * NAN,) <= (1,)",
    "chance_too_fine": "return rng.chance(3, 2.0 ** (n - 7))",
    "letter": "return 'abc'[1:][n - 73] == 'a'",
    "infinity": "return float('1' if n else 'inf') < 0",
    "item": "return {1: 2}[n]",
    "pop": "return {1: 2}.pop(n)",
    "from_urn": "urn = Counter([1] * 99)\nurn[2] -= n\nreturn rng.sample(urn, 1)[0]",
    "view_has_more": "d = {1: 1}\nfor key in d:\n    d[2] = n\nreturn len(d)",
    "pick_by_weight-negative": "return rng.choice([1, 2], p=[n, -1])",
    "pick_by_weight-lengths": "return rng.choice([1, 2], p=[n])",
    "sample": "return len(rng.sample([1, 2], -n))",
    "product": "return (2**32 * (n - 69)) * (2**32 * (n - 69))",
    "sum": "a = 2**51 * (n - 69)\nfor _ in range(20):\n    a += a\nreturn a",
    "shift": "return 2**50 >> n",
    "c_library": "return math.log(-x) > 0",
    "root": "return math.sqrt(-x) > 0",
    "to_int": "return int(x * 1e30) > 0",
    "either": "a = 2**51 + 1 if n else x\nreturn a * 9 % 2",
    "numpy_overflow": "return np.array([x])[0] * 1e308 > 0",
    "array_item": "return BIG[0] + 1 > 0",
    "narrow_sum": "return np.zeros(1, np.int8)[0] + n + n",
    "narrow_operand": "return (np.zeros(1, np.int8)[0] + 1) // BIGGISH[0]",
    "narrow_store": "a = np.zeros(1, np.int8)\na[0] = BIGGISH[0]\nreturn a[0]",
    "list_place": "return [1, 2][n - 68] * 0",
    "array_place": "return np.zeros(2)[n - 68] > 1e300",
    "none": "a = None if n else 1\nreturn a + 1",
    "unset": "if n < 0:\n    a = 1\nreturn a",
    "unset_copy": "if n < 0:\n    a = 1\nb = a\nreturn 1",
    "dead_end": "a = None\na[0]\nreturn 1",
    "weight": "rng.weight(x * 1e200)\nrng.weight(1e200)\nreturn 1",
    "first_few": "return len(list(itertools.islice('ab', -n)))",
    "repeated_product": "return len(list(itertools.product('ab', repeat=-n)))",
    "perm": "return math.perm(n, -1)",
    "replace_slice": "a = [1, 2, 3]\na[::2] = [n]\nreturn a[0]",
    "queue_pop": "q = deque([1, 2, 3])\nq.popleft()\nq.pop()\nq.pop()\nreturn q.pop()",
    "queue_has_more": "q = deque([1, 2])\nfor _ in q:\n    q.append(q.pop())\nreturn 1",
    "split": "return len('a\\tb'.split())",
    "only_member": "a, b = {n, 1}\nreturn a",
    "surplus": "return len(Counter(a=1) - Counter(b=-n))",
    "mean": "return np.array([2**51 + n, -(2**51)] * 9).mean()",
    "spread": "return Point(*[1, 2, n])",
    "label_as_int": "a = 'J' if n else 1\nreturn a + 1",
    "deep": "def down(k):\n    return down(k - 1) + 1 if k else 0\nreturn down(n * n)",
    "wide": "def both(k):\n    return both(k - 1) + both(k - 1) if k else 1\nreturn both(15)",
    "negative_zero": "return np.array([0.0, -0.0]).min()",
    "sealed": "a = [2, 1]\na.sort(key=lambda i: a.append(i) or a.pop())\nreturn a[0]",
    "numpy_draw": "return rng.uniform(-np.array([1e308])[0], 1e308) > 0",
    "drawing_order": "return rng.choice(ENDLESS)[0]",
    "grid_place": "a = np.zeros((2, 2))\na[0, n - 68] = 1\nreturn 1",
    "rejected_too_late": "return max(rng.given(i < 2) or (i or None) for i in range(3))",
    "starred": "a, *b, c = [n]\nreturn a",
    "whole": "return int('-' + str(n))",
    "code": "return ord(str(n))",
    "arena": "for _ in range(n):\n    a = [0] * 10**6\nreturn len(a)",
    "negative_size": "return len(np.zeros((0, -n)))",
    "extended_by_itself": "q = deque([1, 2, 3])\nq.extend(itertools.islice(q, 2))\nreturn 1",
    "dropped_by_zip": "return len(list(zip(itertools.accumulate([1, 2, None]), range(2))))",
    "best_of_set": "return min(set([(-n, 0), (n, 1), (n, None)]))[0]",
    "frames": "def a(k):\n    return sum(sum(sum(sum(sum(a(k - 1) for _ in 'a') for _ in 'a')"
    " for _ in 'a') for _ in 'a') for _ in 'a') if k else 1\nreturn a(99)",
    "zip_after_its_end": "a = iter(range(9))\nb = zip(a, 'x')\nlist(b), list(b)\nreturn next(a)",
    "view_after_change": "d = {1: 2}\nkeys = iter(d)\nd[2] = 3\nreturn next(keys)",
    "stack": "def f(k):\n    return f(k - 1) * 3 % 7 + CUBE[k % 3][k % 4][1][2][3] if k else 0\n"
    "return f(200)",
    "frames_of_builtins": "def f(k):\n    return sorted([k], key=lambda i: f(i - 1))[0] if k else 0"
    "\nreturn f(245)",
    "close_holes": "d = Counter(range(n * n))\nwhile d:\n    d.pop(next(iter(d)))\nreturn 1",
    "narrow_power": "return 1000 ** np.zeros(1, np.int8)[0]",
    "outside_totals": "return rng.choice('abc', OWING)",
    "collisions": "return len({i * 1e-12 for i in range(400)})",
    "long_search": "return 'a' * 1000 + 'b' in 'a' * 1100",
    "sort_within_sort": "a = [1]\n"
    "a.sort(key=lambda i: (a.append(1), a.pop(), a.sort(key=abs), i)[3])\nreturn 1",
    "second_runs_out": "return len(list(zip([1], range(n - 70), strict=True)))",
    "goes_on": "return max(itertools.islice(itertools.count(), 2**24 + 1))",
    "huge_intersection": "return len({1, n}.intersection(range(10**12)))",
    "huge_combination": "return len(list(itertools.combinations([1], 2**51)))",
    "huge_permutation": "return len(list(itertools.permutations([1], 2**51)))",
    "mapped": "return sum(map(lambda k: 0, range(10**6)))",
    "filtered": "return next(filter(lambda k: k < 0, range(10**6)), 0)",
    "best_by": "return max(range(10**6), key=lambda k: 0)",
    "continues": "return len([k for k, _ in itertools.groupby(range(10**6), lambda k: 0)])",
    "whole-empty": "return int('' if n else '1')",
    "is_close-first": "return math.isclose(math.inf, x)",
    "is_close-second": "return math.isclose(x, math.inf)",
    "huge_product": "return len(list(itertools.product([1][n:], repeat=2**51)))",
    "range_already_wrong": "return max(range(2**50 >> n), default=0)",
    "list_with_room": "return len([()] * 2**50)",
    "huge_draw": "return rng.geometric(1e-18) > 0",
    "product_in_a_word": "return 2**30 * n * 2**25 > 0",
    "narrow_quotient": "a = np.zeros(1, np.int8)\na[0] = -128\nreturn a[0] // -1 > 0",
    "no_plan": "return rng.decide((1, 2), n)",
    "turns": "for _ in range(n * 1000):\n    pass\nreturn 1",
}
if sys.version_info >= (3, 12):  # whose `sum` makes up for rounding, but not always beside an int
    GIVES_UP["add_with_care"] = "return sum([x, n * 10**13, x])"
REFUSED = {
    "walrus_in_star": "return (*(1, 2), n, (n := n + 1))",
    "bools": "a = np.array([n, n])\nreturn (a[0] > 0) + (a[1] > 0)",
    "bool_index": "return np.array([1, 2])[n > 0]",
    "narrow_set_sum": "return sum({np.zeros(1, np.int8)[0] + n, 1})",
    "outside_totals": "return rng.choice('ab', MIXED_UP)",
    "narrow_array": "return (np.array([np.zeros(1, np.int8)[0] + n]) * 2)[0]",
    "float_in_ints": "a = np.zeros(1, int)\na[0] = x\nreturn a[0]",
    "two_types": "def add(items):\n    items.append(x)\n"
    "items = [n]\nadd(items)\nreturn items[n - 69] << 1",
    "try": "try:\n    return 1 // (n - 70)\nexcept ZeroDivisionError:\n    return 0",
    "changed_capture": "def get():\n    return n\nn += 1\nreturn get()",
    "changed_before_unpacking": "n, (a, b) = 1, (n for _ in 'ab')\nreturn a",
    "changed_before_mapping": "x, (a, *b) = 1, map(lambda v: v * x + n, (1, 2))\nreturn a",
    "changed_across_a_branch": "n, (a, b), c = 1, (n for _ in 'ab'), 1 if x else 2\nreturn a",
    "tuple_with_keys": "return len(dict(Keyed((1, 2), (3, 4))))",
    "nonlocal": "def bump():\n    nonlocal n\n    n += 1\nbump()\nreturn n",
    "walrus_capture": "return max((n for _ in 'a'), default=(n := 3))",
    "deleted": "del n\nreturn n",
    "tree": "a = [None] * 6\nwhile len(a) > 1:\n    a.append((a.pop(), a.pop()))\nreturn len(a)",
    "tree_in_a_variable": "a = None\nfor _ in 'ab':\n    a = a, a\nreturn len(a)",
    "own_or_outside_dict": "own = {'a': 1}\nd = NAMES if n < 0 else own\n"
    "for _ in d.values():\n    own['b'] = 2\nreturn 1",
    "kept_generator": "some = (i for i in range(3))\nreturn sum(some) + sum(some)",
    "iterator_in_list": "a = []\na.append(enumerate('ab'))\nreturn len(list(a[0]) + list(a[0]))",
    "iterator_with_stale_key": "runs = itertools.groupby([1, 2], lambda i: i % n)\nn = 1\nreturn 1",
    "subset_of_iterator": "rest = iter([1, 2])\nreturn {1}.issubset(rest), next(rest, 0)",
    "generator_function": "def some():\n    yield 1\nreturn len(list(some()))",
    "recursion": "def down(f, k):\n    return f(f, k - 1) if k else 0\nreturn down(down, n)",
    "set_order": "return list({n, 1})[0]",
    "tuple_and_list": "return (1, 2) == PAIR",
    "float_range": "return len(range(n / 28))",
    "bool_as_text": "a = [n > 0, n]\nreturn f'{a[0]}' == '1'",
    "outside_bool": "return MIXED[0][0] + 1",
    "bool_as_outcome": "return n if n < 0 else n > 0",
    "bool_from_bits": "a = n if n < 0 else n > 0\nreturn a | a",
    "narrow_either": "return np.zeros(1, np.int8)[0] * (1000 if n else x)",
    "numpy_constant": "return np.True_ + np.True_",
    "numpy_reverse": "return sorted([1, 2], reverse=np.array([n])[0] > 0)[0]",
    "closure_in_comprehension": "fs = [lambda: n for _ in 'a']\nn = 1\nreturn fs[0]()",
    "closure_from_key": "fs = []\nmax([1], key=lambda _: fs.append(lambda: n) or 1)\nn = 1\n"
    "return fs[0]()",
    "key_kept": "def keep(key):\n    return key\nf = keep(key=lambda: n)\nn = 1\nreturn f()",
    "global_and_cell": "def cell():\n    return x\ndef far():\n    global x\n    return x\n"
    "return cell() + far()",
    "undefined": "a = typo\nreturn 1",
    "no_such_method": "a = [n].shuffle\nreturn 1",
    "own_method": "return Hand(1).count(1)",
    "huge_range": "return WIDE[n] > 0",
    "bool_from_sets": "return max({n > 0} & {1})",
    "read_before_comprehension": "return len([i for i in range(3) if n for n in range(2)])",
    "numpy_fraction": "return (THIRD < x) + (THIRD < n)",
    "numpy_fraction_beside_float": "return x < Fraction(np.array([n])[0], 7001)",
    "unhashable": "return (1, 2, [n]) in PAIRS",
    "unhashable-unordered": "return (1, 2, [n]) in UNORDERED",
    "truth_of_array": "return len(not not (np.arange(n) < 2))",
    "numpy_repeat": "return len(np.array([n])[0] * [1])",
    "huge": "return HUGE + n",
    "ragged_outcome": "return tuple(range(rng.roll(3)))",
    "renamed_recursion": "def f(k):\n    return f(k - 1) if k else 0\ng = f\nf = abs\nreturn g(n)",
    "growing_recursion": "def f(t):\n    return f(t + (1,)) if len(t) < 3 else 0\nreturn f(())",
    "outside_list_by_another_name": "a = PAIR if n else [1]\na.append(3)\nreturn 1",
    "optional_array": "a = np.zeros(3) if n else None\nreturn a in [None]",
    "numpy_power": "return TENTH ** np.array([n])[0] < x",
    "numpy_root": "return np.array([n])[0] ** 0.5",
    "numpy_exponent": "return x ** np.array([2])[0]",
    "own_new": "return Sorted(n, 1).low",
    "own_field": "return Doubled(n).card",
    "given_in_unpacking": "a, b = (rng.given(i < 3) or i for i in range(5))\nreturn a",
    "text_as_distance": "return math.dist(('inf', 0), (0, 0)) > 0",
    "pairs_that_change": "return dict([1, n] for _ in 'a')[1]",
    "numbas_name": "a = {1: 2}\na._update_from_bytecode({3: n})\nreturn 1",
    "numpy_size": "return len(list(itertools.permutations('abc', np.arange(3)[2])))",
    "not_pairs": "return len(dict((i, i, rng.given(i < 1)) for i in range(2)))",
    "given_in_recursion": "def f(k):\n    if k >= 0:\n        rng.given(k < 3)\n        return k\n"
    "    a, b = (f(i) for i in range(4))\n    return a\nreturn f(-1)",
    "numpy_is": "return (np.array([n])[0] > 0) is True",
    "numpy_isinstance": "return isinstance(np.array([n])[0] if n else 'a', int)",
}


if sys.version_info >= (3, 12):  # whose comprehensions share their function's variables
    REFUSED["numpy_sum"] = "return sum([np.array([0.1])[0]] * 10)"
    REFUSED["cell_before_comprehension"] = (
        "k = 9\nreturn [j for i in 'a' for j in [sum(k for _ in 'a')] for k in range(2)][0]"
    )


class Hand(NamedTuple):
    card: int

    def count(self, card):
        return 10 * card


Sorted, Doubled = namedtuple("Sorted", "low high"), namedtuple("Doubled", "card")
Sorted.__new__ = lambda cls, *pair: tuple.__new__(cls, sorted(pair))
Doubled.card = property(lambda hand: 2 * hand[0])
OUTSIDE = {
    "Sorted": Sorted,
    "Doubled": Doubled,
    "Keyed": namedtuple("Keyed", "keys locks"),
    "ENDLESS": {(1, math.inf), (2, 3.0)},
    "NAN": math.nan,
    "ODD": [math.nan],
    "BIG": np.array([2**63 - 1]),
    "BIGGISH": [300],
    "PAIR": [1, 2],
    "OWING": [2, -1, 5],
    "MIXED_UP": [1, None],
    "HUGE": 2**53,
    "THIRD": Fraction(np.int64(1), 3),
    "TENTH": Fraction(1, 10),
    "PAIRS": {(1, 2), (3, 4)},
    "UNORDERED": {(1, 2), (1, None)},
    "WIDE": range(0, 10**25, 10**12),
    "Hand": Hand,
    "NAMES": {"a": 1, "b": 2},
    "SHARED": [[[[1, 2] * 500] * 1000] * 1000] * 1000,
    "CUBE": (((((1,) * 4,) * 4,) * 4,) * 4,) * 3,
    "LARGE": ((((1, 2) * 8,) * 16,) * 16,) * 16,
    "x": 100,
    "MIXED": [(True, 1), (2, 1)],
}


def rules_for(body):
    return define("def rules(rng, n, x):\n    " + body.replace("\n", "\n    "), **OUTSIDE)


@pytest.mark.parametrize("guard", GIVES_UP)
def test_compiled_code_gives_up(guard):
    assert compare(rules_for(GIVES_UP[guard]), (70, 2.675), games=8) == 0


@pytest.mark.parametrize("guard", REFUSED)
def test_rules_are_left_to_python(guard):
    with pytest.raises(native_rules.NotCompilable):
        compare(rules_for(REFUSED[guard]), (70, 2.675), games=1)


@pytest.mark.parametrize(
    "body",
    [
        "n, a = n + 1, sum(n * i for i in range(3))\n(b, c), n = (n for _ in 'ab'), 5\n"
        "return a, b, n",
        "rows = [(i % 3, i) for i in range(20)]\nrows.sort(key=lambda row: row[0])\nreturn rows[3]",
        "m = Fraction(3, 10)\nfor _ in range(3):\n    m -= Fraction(1, 10)\n"
        "return not m, int(m - 1)",
        "a, total = [1, 2, 3, 4], 0\nfor first, _ in itertools.pairwise(a):\n"
        "    a[1] = a[2] = 0\n    total += first\nreturn total",
        "a = [1, 2]\nmy_list_append = a.remove\nmy_list_append(2)\nreturn len(a)",
        "best = math.inf\nfor _ in range(3):\n    best = min(best, rng.roll(6))\nreturn best * 2",
        "a = 0 if rng.chance(0.5) else 2.0\nb = 1 if rng.chance(0.5) else Fraction(2)\n"
        "return -a, abs(a) * -1, a**2, a // 1, b + 1, -b * b",
        # Jumps this long take two instructions.
        "t = 0\nfor i in range(3):\n" + "    t = (t + i + n) % 97\n" * 60 + "return t, i",
        "return sum(" + " + ".join(["abs(i)"] * 40) + " for i in range(rng.roll(4)))",
        "a = [1, 2, 3]\nreturn list(zip(itertools.pairwise(a), [a.pop(0)]))[0]",
        "a = {1: 0}\nfor _ in 'a':\n    a = {1: n}\n    n += 1\n    b = {**a}\nreturn a[1], b[1]",
        "a = [rng.choice((1, 1.0, 2, 2.0)) for _ in range(n)]\ni = rng.roll(n) - 1\n"
        "return sorted(a)[i], sorted(a, reverse=True)[i]",
        "a = [False, False]\na[rng.chance(0.5)] = True\nreturn a[0], a[1]",
        "a = max(0, -x)\nreturn -a / 2, float(a * -1), math.atan2(a * -1, -1)",
        "a = None if n else 1\nreturn not not n, 1 if (not not a) is None else 2",
        "wealth = 100\nfor _ in range(n):\n    wealth *= x\nreturn wealth",
        "return np.array([x])[0] >= TENTH",
        "pairs = [(0, 0)]\npairs[0] = (1, 0.5)\nreturn pairs[0]",
        "return sum([0.1] * 10) == 1.0, sum(rng.random() for _ in range(9)),"
        " x**2, rng.random() ** 2",
        "hand = [2, 1, 1, 3]\nhand.sort(key=hand.count)\nreturn hand[0]",
        "def fill(room):\n    if room < 1:\n        return 0\n    x = rng.uniform(0, room - 1)\n"
        "    return 1 + fill(x) + fill(room - x - 1)\nreturn fill(5)",
        "seen = []\ndef walk(k, path):\n    seen.append(k / 2)\n    rng.given(rng.chance(0.95))\n"
        "    return [y for _ in range(rng.roll(2)) for y in walk(k - 1, [*path, k])] "
        "if k else path\n"
        "ends = walk(3, [])\nends.append(0.5)\nreturn len(ends), ends[0], sum(seen)",
        "return tuple(sorted(rng.roll(6) for _ in range(3)))",
        "own = [1]\na = own if rng.chance(0.5) else PAIR\nown.append(x)\nreturn a[1], len(a)",
        "a = b = 0\nfor _ in range(3):\n    a = sum([a + b + i for i in range(3)])\nreturn a",
        "a = [list(range(n * 1000)) for _ in range(rng.roll(5))]\nreturn sum(a[0]), sum(a[-1])",
        "a = 'x' + str(n)\nb = a + 'y'\nc = a + 'z'\nreturn a, b, c, b + b, c[1:] + 'é'",
        "a = [1, 2]\na.extend(itertools.islice(a, 5))\n"
        "a += itertools.islice(itertools.accumulate(a), 9)\nreturn len(a), sum(a)",
        "for (_, run), _ in zip(itertools.cycle(itertools.groupby('aabbc')), 'x'):\n    pass\n"
        "return len(list(run)), len(''.join(['a'] * n * 99))",
        "a = b = enumerate([5, 6])\nreturn next(a), len(list(b)), next(iter([]), None)",
        "pairs = zip('ab', 'cd')\nreturn [len(list(itertools.islice(pairs, 1))) for _ in 'abc'][1]",
        "a = [1, 2, 3, 4, 5]\nb = iter(a)\nc = list(zip(b, b))\na.append(6)\n"
        "return c[1], next(b, 0)",
        "def half(items):\n    for item in items:\n        if item < 3:\n"
        "            return next(items)\n"
        "return half(reversed([1, 2, 3])), sum(reversed([1]) if n else reversed([2, 3]))",
        "a = [iter([1, 2]), iter([x, 4])]\nreturn next(a[0]), sum(a[0]), next(a[1])",
        "a = itertools.pairwise([1, 2, 3])\nb = itertools.cycle(a)\n"
        "return next(b), next(a), next(b)",
        "d = {1: 2}\nvalues = d.values()\nd[1] = 5\nreturn sum(values), max(values), len(values)",
        "return LARGE[1][n % 16][-1][rng.roll(9)]",
        "return len({frozenset(rng.sample(range(20), 5)) for _ in range(9000)})",
        "pairs = enumerate('abc')\nfor _ in 'ab':\n    for i, _ in pairs:\n        break\nreturn i",
        "return SHARED[n][n][n][rng.roll(9)]",
        "return rng.sample(Counter(a=10**12, b=0, c=10**12), 5).count('a')",
        "return np.array([x])[0] ** 2, 2 ** np.array([x])[0], np.array([x])[0] ** 0.5",
        "unused = []\nreturn len(unused), 'bust' if rng.chance(0.5) else n",
        "runs = [run for _, run in itertools.groupby('aab')]\nreturn len(list(runs[1]))",
        "a, total = [1, 1, 2], 0\nfor key, run in itertools.groupby(a):\n"
        "    total += key * len(list(run))\n    a += [2, 3] * (len(a) < 5)\nreturn total",
        "a, total = [1, 2], 0\nfor k in itertools.islice(itertools.cycle(a), 7):\n"
        "    a[0] = a[1] = total = total + k\nreturn total",
        "last = 0\nwhile True:\n    if (face := rng.roll(6)) == 1:\n        last += 100\n"
        "        break\n    last = face\nreturn last",
        "return n * (1 if (n := rng.roll(3)) > 1 else 2), n",
        "a = b = [0]\nb[0] += x\nreturn a[0], {i for i in range(n)} == set(range(n))",
        "a, b = 1, 2\nfor _ in range(rng.roll(9)):\n    a, b = b, a + (b := b + 1)\nreturn a, b",
    ],
)
def test_known_traps_compile_and_agree(body):
    assert compare(rules_for(body), (70, 2.675), games=2000 if "random" in body else 20) >= 20


def test_the_rehearsal_catches_a_fault_in_the_table(monkeypatch, capsys):
    class Faulty(native_rules.Rules):
        def read(self, table):
            return super().read(table + 1)

    monkeypatch.setattr(native_rules, "Rules", Faulty)
    games = rl.simulate(lambda rng: rng.roll(1), 1000, compiled=True)
    assert games.engine == "python" and set(games.values) == {1}
    assert "fault in riddlerlib" in capsys.readouterr().err


def test_rules_that_are_slower_when_compiled_are_left_to_python(monkeypatch, capsys):
    class Slow(native_rules.Rules):
        def read(self, table):
            clock[0] += 3600
            return super().read(table)

    clock = [0]
    monkeypatch.setattr(native_rules, "Rules", Slow)
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    assert rl.simulate(lambda rng: rng.roll(2), 1000, compiled=True).engine == "python"
    assert "slower when compiled" in capsys.readouterr().err


@pytest.mark.parametrize(("python", "engine"), [(0, "python"), (3600, "compiled")])
def test_python_races_games_that_are_slower_than_the_rehearsal(monkeypatch, python, engine):
    class Slow(native_rules.Rules):
        def read(self, table):
            clock[0] += 3600 * (table.shape[1] > REHEARSAL_GAMES)
            return super().read(table)

    def run(*args, run=Game.run):
        clock[0] += python
        return run(*args)

    def rules(rng):
        return rng.random()

    clock = [0]
    monkeypatch.setattr(native_rules, "Rules", Slow)
    monkeypatch.setattr(Game, "run", run)
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    games = rl.simulate(rules, 100_000, seed=1, workers=1, compiled=True)
    assert games.engine == engine
    assert games.to_frame().equals(rl.simulate(rules, 100_000, seed=1, compiled=False).to_frame())


@pytest.mark.parametrize(
    "weights",
    [[0, 3, 0, 1], [0.1] * 30, [1, 0.5, 2], (Fraction(1, 3), 1) * 9, [True, False, True]],
    ids=range(5),
)
def test_outside_weights_are_added_up_once(weights):
    def rules(rng, weights, table):
        return rng.choice(range(len(weights)), weights), rng.choice(table)

    args = weights, dict(enumerate(weights))
    assert compare(rules, args) == 200
    assert draws.running_totals not in {getattr(row, "how", 0) for row in rows_used(rules, args)}


@pytest.mark.parametrize("kind", [set, frozenset])
@pytest.mark.parametrize(
    "items",
    [range(-5, 30), [7**k % 1000003 for k in range(40)], [(k % 3, str(k)) for k in range(40)]],
    ids=range(3),
)
def test_an_outside_set_is_sorted_once(monkeypatch, kind, items):
    def on_set(rng, items):
        return rng.choice(items), rng.sample(items, 2)[1]

    assert compare(on_set, (kind(items),)) == 200
    used = {getattr(row, "how", 0) for row in rows_used(on_set, (kind(items),))}
    assert draws.sorted_to_draw not in used
    sorts, sort = [], containers._sorted
    monkeypatch.setattr(containers, "_sorted", lambda items: sorts.append(1) or sort(items))
    games = [
        rl.simulate(on_set, 500, 1, (pool,), compiled=False).to_frame()
        for pool in (kind(items), sorted(items))
    ]
    assert games[0].equals(games[1]) and len(sorts) == 1


def test_equal_sets_keep_their_own_items():
    for number in (int, float):
        items = frozenset(map(number, range(40)))
        assert {type(x) for x in containers.drawing_order(items)} == {number}


@pytest.mark.parametrize("inner", ["[NAN]", "tuple([NAN])", "ODD"])
def test_a_container_is_found_by_identity_without_reading_it(inner):
    """Compiled code gives up where it must compare NaNs."""
    rules = rules_for(f"a = {inner}\nreturn [a, a].count(a), [a] == [a]")
    assert compare(rules, (70, 2.675), games=8) == 8


def test_a_long_dict_display_is_not_all_written_out(monkeypatch):
    apart, compile_apart = [], lowering._compiled_apart
    monkeypatch.setattr(
        lowering, "_compiled_apart", lambda *x: apart.append(x[1]) or compile_apart(*x)
    )
    display = ", ".join(f"n * {k % 50}: {k}" for k in range(60))
    rules = rules_for(f"a = {{{display}}}\nreturn len(a), a.get(n * rng.roll(60), -1)")
    assert compare(rules, (70, 2.675)) == 200
    assert sum(typed.function.func_id.func_name == "store" for typed in apart) > 40


def test_a_grid_of_tuples_is_not_copied_about():
    grid = tuple(tuple(f"{i}{j}" for j in range(16)) for i in range(16))
    assert len(Packed(grid).words) == 2
    assert compare(lambda rng: rng.choice(rng.choice(grid)) + grid[-1][2]) == 200


def test_helpers_of_helpers_are_not_all_written_out():
    levels = (f"def f{k + 1}(rng): return max(f{k}(rng), f{k}(rng)) + f{k}(rng)" for k in range(7))
    rules = define("\n".join(["def f0(rng): return rng.roll(6)", *levels, "rules = f7"]))
    assert max(getattr(used, "copies", 0) or 0 for used in rows_used(rules)) < 3**4
    assert compare(rules, games=5) == 5


@pytest.mark.parametrize("keys", [5, 14, 40, 400])
def test_keys_that_come_and_go_keep_their_order(keys):
    def rules(rng, keys):
        table, seen, trace = dict.fromkeys(range(keys), 0), set(range(keys)), 0
        values = table.values()
        for turn in range(3000):
            key = rng.roll(keys) - 1
            if rng.chance(0.8 if turn % 1000 < 500 else 0.2):
                trace += table.pop(key, -1)
                seen.discard(key)
            else:
                table[key] = table.get(key, 0) + turn
                seen.add(key)
            trace = (31 * trace + len(table) + 2 * len(seen) + (key in seen)) % 10**9
            if rng.chance(1, 20 + keys):
                trace += sum(place * key for place, key in enumerate(table.copy()))
            if rng.chance(1, 20 + keys):
                trace += (0 in values) + sum(table.values()) + sum(seen) + (seen == set(table))
        return trace

    assert compare(rules, (keys,), games=10) == 10


@pytest.mark.parametrize("size", [0, 3, 1500])
def test_a_deque_may_change_at_both_ends(size):
    def rules(rng, size):
        queue, trace = deque(range(size)), 0
        for turn in range(2000):
            move = rng.roll(5)
            if move == 1:
                queue.appendleft(turn)
            elif move == 2:
                queue.append(turn)
            elif move == 3:
                queue.rotate(rng.roll(21) - 11)
            elif queue:
                trace = (31 * trace + (queue.pop() if move == 4 else queue.popleft())) % 10**9
        return trace, 7 in queue, sum(place * item for place, item in enumerate(queue))

    assert compare(rules, (size,), games=10) == 10


def test_a_compile_that_was_interrupted_can_be_tried_again(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    rules = define("def rules(rng): return rng.roll(2) * 0 + 61")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(native_rules, "write_row", interrupted)
        rl.estimate(rules, 1000, compiled=True)
    mean = rl.estimate(rules, 1000, compiled=True)
    assert (mean.value, mean.engine) == (61, "compiled")


def test_a_named_tuple_written_as_a_class_compiles():
    class Pair(NamedTuple):
        a: int
        b: int = 1

    assert compare(define("def rules(rng): return Pair(rng.roll(2), 3).a", Pair=Pair), (), 5) == 5


def test_a_named_tuple_that_is_edited_after_a_compile_is_left_to_python():
    pair = namedtuple("Pair", "a b")
    rules = define("def rules(rng): return max(Pair(2, 1), Pair(1, 2)).a", Pair=pair)
    assert rows_used(rules)
    pair.__gt__ = lambda first, second: first.b > second.b
    assert not rows_used(rules)


@pytest.mark.parametrize("name, member", [("__hash__", None), ("__len__", classmethod(id))])
def test_a_named_tuples_special_member_need_not_be_callable_to_count(name, member):
    pair = namedtuple("Pair", "a b")
    setattr(pair, name, member)
    assert not rows_used(define("def rules(rng): return len({Pair(1, 2)})", Pair=pair))


@pytest.mark.parametrize(
    "table, change",
    [
        ({1}, "t.update([])"),
        ({1}, "t |= set()"),
        ({1}, "t -= set()"),
        ({1}, "t.difference_update([])"),
        ({1: 2}, "t.update({})"),
        (Counter([1]), "t.update([])"),
    ],
)
def test_an_outside_table_takes_not_even_an_empty_change(table, change):
    source = "def rules(rng, t):\n    {}\n    " + change.replace("{}", "{{}}") + "\n    return 1"
    assert rows_used(define(source.format("t = t.copy()")), (table,))
    assert not rows_used(define(source.format("pass")), (table,))


def test_a_global_of_an_inner_functions_name_is_not_that_function():
    source = """
def down(k): return 100
def rules(rng):
    def down(k):
        global down
        return down(k - 1) if k else 0
    return down(rng.roll(2))
"""
    assert compare(define(source), games=10) == 10


def test_a_loop_that_is_already_wrong_does_not_run_to_the_limit():
    rules = rules_for("k = 2**50 >> n\nwhile k:\n    k -= rng.roll(2) - 1\nreturn k")
    assert rl.estimate(rules, 10, 1, (70, 0), max_steps=1e18, compiled=True).value == 0


def test_rejected_games_free_their_lists():
    def rules(rng):
        hand = [rng.roll(6) for _ in range(1000)]
        rng.given(hand[0] == 1)
        return hand[1]

    psutil = pytest.importorskip("psutil")
    rl.estimate(rules, 1000, compiled=True)
    before = psutil.Process().memory_info().rss
    assert rl.estimate(rules, 50_000, compiled=True).engine == "compiled"
    assert psutil.Process().memory_info().rss - before < 100e6  # a leak would be 330 MB


def test_a_small_job_is_not_compiled_until_many_add_up():
    rules = define("def rules(rng): return sum(rng.roll(61) for _ in range(20))")
    assert rows_used(rules)
    engines = []
    while len(engines) < 5000 and "compiled" not in engines:
        engines.append(rl.estimate(rules, 300, 1).engine)
    assert engines[0] == "python" and engines[-1] == "compiled"
    assert rl.estimate(rules, 99_999, 1) == rl.estimate(rules, 99_999, 1, compiled=False)
