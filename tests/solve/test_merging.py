"""Merging states never changes an answer. Following every path is the witness."""

import linecache
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from random_games import PRELUDE, define, random_rules

import riddlerlib as rl
from riddlerlib.solve import merging

SEEDED = partial(
    settings,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
HELPERS = define(PRELUDE)


def rules_of(body, before=""):
    lines = "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    return define(f"{before}\ndef rules(rng):\n{lines}", HELPERS)["rules"]


@pytest.fixture
def fallbacks(monkeypatch):
    """The reason for each time that `exact` gave up merging."""
    reasons, follow = [], merging.follow_paths
    monkeypatch.setattr(merging, "follow_paths", lambda *a: reasons.append(a[-1]) or follow(*a))
    return reasons


def test_random_games_agree_with_every_path(fallbacks):
    solved = []

    @SEEDED(max_examples=200)
    @given(st.randoms(use_true_random=True))
    def agree(random):
        rules = define(random_rules(random), HELPERS)["rules"]
        try:
            truth = rl.exact(rules, max_draws=10_000)
        except rl.RulesError:
            assume(False)
        assert dict(rl.exact(rules).items()) == dict(truth.items())
        solved.append(rules)

    agree()
    assert len(fallbacks) < len(solved) / 3


@SEEDED(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_random_endless_games_agree_with_simulation(random):
    rules = define(random_rules(random, endless=True), HELPERS)["rules"]
    try:
        truth = rl.exact(rules, max_states=500)
    except rl.RulesError:
        assume(False)
    games = rl.simulate(rules, 4000, seed=1, compiled=False)
    verdict = rl.check(games, truth, within=0.1)
    assume(verdict.status != "inconclusive")  # too few games were kept
    assert verdict


MERGED = {
    "aliased lists": """
xs = [0]
ys = xs if rng.chance(1, 3) else [0]
for _ in range(2):
    xs[0] += rng.roll(2)
return ys[0]""",
    "a tie in a dict": """
d = {}
for _ in range(2):
    d[rng.roll(2)] = 1
d[1], d[2] = 1, 1
d[1] = 1.0
return str(max(d.values()))""",
    "an iterator that is searched": """
xs, it = [], iter([2, 1, 2, 1])
for _ in range(2):
    xs.append(rng.roll(2))
return sum(x in it for x in xs), next(it, 0)""",
    "an error that any stops short of": """
xs = [1, 0]
for _ in range(2):
    rng.roll(2)
return any(6 // x > 1 for x in xs)""",
    "true against 1": """
x = rng.choice([1, True, 1.0, (1,), (True,)])
for _ in range(2):
    rng.roll(2)
return str(x)""",
    "the sign of 0": """
x = rng.choice([0.0, -0.0])
for _ in range(2):
    rng.roll(2)
return str(x)""",
    "the order of a dict": """
seen = {}
for _ in range(3):
    seen[rng.roll(2)] = 1
return tuple(seen)""",
    "the order of a list with another name": """
xs = []
ys = xs
for _ in range(3):
    xs.append(rng.roll(2))
return len(xs), ys[0]""",
    "a sum of floats": """
xs = []
for _ in range(4):
    xs.append(rng.choice([1e16, 1.0, -1e16]))
return sum(xs), sum(rng.choice([1e16, 1.0, -1e16]) for _ in range(3))""",
    "floats in a hand, or put in a dict": """
shares = {}
for _ in range(3):
    shares[rng.roll(3)] = 1
shares[1], shares[2] = 1e16, -1e16
return sum(shares.values()), sum(rng.sample([1e16, 1.0, -1e16], 3))""",
    "ties in max": """
xs = [rng.choice([1, True]) for _ in range(2)]
for _ in range(2):
    rng.roll(2)
return str(max(xs))""",
    "a list that grows under its loop": """
xs = [1]
for x in xs:
    if len(xs) < 4 and rng.chance(1, 2):
        xs.append(x + 1)
return x""",
    "an iterator used twice": """
items = iter([1, 2, 3, 4, 5])
for x in items:
    if rng.chance(1, 2):
        return x, next(items, 0)
return 0, 0""",
    "equal tuples that are not the same": """
one, other = tuple([1, 2]), tuple([1, 2])
pick = rng.choice([one, other, other])
for _ in range(2):
    rng.roll(2)
return pick is one""",
    "a helper that returns its argument": """
xs = [1]
ys = either(rng, xs, [1])
ys.append(2)
return len(xs)""",
    "a helper that swaps a part for its like": """
row = [1]
rows = [row]
renew(rng, rows)
row.append(2)
return len(rows[0])""",
    "a helper's result is new each time": """
xs, ys = fresh(rng), fresh(rng)
xs.append(1)
return len(ys)""",
    "the order of evaluation": """
xs = [1]
return len(xs) * 10 + grow(rng, xs) + 100 * len(xs)""",
    "a counter that is reset": """
n = fuel = 0
while fuel < 4:
    fuel += 1
    n += 1
    if rng.chance(1, 2):
        n = 0
return n""",
    "a counter that a `try` may reset": """
n = fuel = 0
while fuel < 2:
    fuel, n = fuel + 1, n + rng.roll(2)
try:
    n = 6 // (rng.roll(2) - 1)
except ZeroDivisionError:
    pass
return n""",
    "a counter that part of a test may reset": """
n = fuel = 0
while fuel < 3:
    fuel, n = fuel + 1, n + 1
    if rng.chance(1, 2) and (n := 0):
        break
return n""",
    "a counter beside a draw that an object makes": """
die = Box(rng)
n = fuel = 0
while fuel < 2:
    fuel, n = fuel + 1, n + rng.roll(2)
return n + die.n.roll(3) if n > 2 else 0""",
    "a counter beside a condition that an object sets": """
judge = Box(rng)
n = fuel = 0
while fuel < 2:
    fuel, n = fuel + 1, n + rng.roll(2)
return judge.n.given(n > 2) or n""",
    "a counter that is used twice": """
n = fuel = 0
while fuel < 3:
    fuel, n = fuel + 1, n + rng.roll(2)
return n + n""",
    "a counter that turns to floats": """
n = fuel = 0
while fuel < 3:
    fuel, n = fuel + 1, n + rng.choice([1, 0.1, 10**16])
return n""",
    "a counter that is added to an array": """
marks = np.zeros(1, int)
n = fuel = 0
while fuel < 2:
    fuel, n = fuel + 1, n + rng.roll(2)
alias = marks
alias += n
return int(marks[0])""",
    "a closure that reads a later value": """
def look():
    return x
n = 0
for _ in range(2):
    n = n + rng.roll(2)
x = n + 1
return look()""",
    "a variable that may not be set": """
for n in range(rng.roll(3)):
    if rng.chance(1, 2) or n == 0:
        last = n
return last""",
    "a name that hides a builtin": """
len = sum = 2
return pure(rng, len) + grow(rng, [sum])""",
    "a comprehension's own variable": """
x = 7
return sum(x * rng.roll(2) for x in range(3)) + x""",
    "a fold that draws only its length": """
return sum(k * k for k in range(rng.roll(4))), max([k for k in range(1, rng.roll(3) + 1)])""",
    "any stops early, but not in a list": """
return any(picky(rng) == 2 for _ in range(2)), any([picky(rng) == 2 for _ in range(2)])""",
    "an error that the caller catches": """
try:
    x = risky(rng)
except ZeroDivisionError:
    x = -1
return x""",
    "a tail call that joins text": """
return word(rng, 3)""",
    "an object that a class holds": """
player = rng.choice([Player.first, Player.second])
for _ in range(2):
    rng.roll(2)
return player == Player.first""",
    "an object that only a method names": """
side = Side()
for _ in range(3):
    side = side.other() if rng.chance(1, 2) else side
return side.is_home()""",
    "tuples that a method compares with `is`": """
one = other = tuple([1, 2])
for _ in range(2):
    rng.roll(2)
return Side().same(one, other)""",
    "an object beside a cache of something else": """
player = Player()
for _ in range(2):
    player.n = boxed(rng.roll(2)).n
return player.n""",
    "any by another name": """
return some(picky(rng) == 2 for _ in range(2))""",
    "a defaultdict that is read in order": """
seen, xs = defaultdict(int), []
for _ in range(2):
    xs.append(rng.roll(2))
sum(seen[x] > 0 for x in xs)
return tuple(seen)""",
    "an inner function that hides a builtin": """
def apply(max):
    return max(xs)
xs = []
for _ in range(2):
    xs.append(rng.roll(2))
return apply(first)""",
    "a variable that is set in mid-sum": """
x = y = 1
if x:
    def reset():
        nonlocal x, y
        x = y = 10
        return 0
y += x + reset() + grow(rng, [])
return y""",
    "what a helper's last call left behind": """
xs, total = [], 0
for _ in range(2):
    total += forgetful(rng, xs)
return total""",
    "what a tail call leaves behind": """
return relay(rng, 2)""",
    "a generator in a tail call": """
return shifted(rng, (1, 2), rng.roll(3))""",
    "an item that changes before its list ends": """
xs, ys = [5], [3]
return max([worn(rng, x) for x in (xs, ys, xs)])[0]""",
}
EXTRAS = """
import functools
import numpy as np
from collections import defaultdict
some = any
class Player:
    pass
Player.first, Player.second = Player(), Player()
class Side:
    def other(self):
        return AWAY if self == HOME else HOME
    def is_home(self):
        return self == HOME
    def same(self, one, other):
        return one is other
HOME, AWAY = Side(), Side()
class Length(float):
    pass
@functools.cache
def boxed(n):
    return Box(n)
def forgetful(rng, xs):
    if not xs:
        prize = 5
    xs.append(rng.roll(2))
    try:
        found = prize
    except NameError:
        found = 0
    return found
def relay(rng, n):
    if n:
        baton = rng.roll(2)
        return relay(rng, n - 1)
    try:
        found = baton
    except NameError:
        found = 0
    return found
def shifted(rng, xs, n):
    return shifted(rng, (x + n for x in xs), n - 1) if n else sum(xs)
def worn(rng, xs):
    xs[0] -= rng.roll(3)
    return xs
def risky(rng):
    return 6 // (rng.roll(3) - 1)
def plus(rng, look):
    return look() + rng.roll(2)
def word(rng, n):
    return rng.choice("ab") + word(rng, n - 1) if n else ""
"""
NOT_MERGED = {
    "the order of a set": """
seen = set()
for _ in range(3):
    seen.add(8 * rng.roll(3))
return tuple(seen)""",
    "keep a `function`": """
x = 0
for _ in range(2):
    x += rng.roll(2)
    if x < 3:
        look = lambda x=x: x
return look()""",
    "`function` from one draw": """
x = 0
look = lambda unused=[]: x
return sum([plus(rng, look), (x := 5), plus(rng, look)])""",
    "keep a `generator`": """
rolls = (rng.roll(2) for _ in range(3))
total = 0
for face in rolls:
    total += face * rng.roll(2)
return total""",
    "keep a `ndarray`": """
marks = np.zeros(3, int)
part = marks[1:]
for _ in range(2):
    part[0] += rng.roll(2)
return int(marks[1])""",
    "keep a `list_reverseiterator`": """
xs = [1, 2, 3]
for x in reversed(xs):
    del xs[1:]
    rng.roll(2)
return x""",
    "locals": """
x = rng.roll(2)
for _ in range(2):
    rng.roll(2)
return locals()["x"]""",
    "a cache may hold the same `Box`": """
box = boxed(rng.roll(2))
for _ in range(2):
    rng.roll(2)
return box == boxed(1)""",
    "call `id`": """
xs = [1]
address = id(xs)
for _ in range(2):
    rng.roll(2)
return id(xs) == address""",
    "a `function` from": """
def tally():
    pass
for _ in range(2):
    tally.n = getattr(tally, "n", 0) + rng.roll(2)
return getattr(tally, "n", 0)""",
    "keep a `Counter`": """
counts = Counter()
for _ in range(2):
    counts.n = getattr(counts, "n", 0) + rng.roll(2)
return getattr(counts, "n", 0)""",
    "keep a `object`": """
x = nothing = object()
for _ in range(2):
    x = 1 if rng.chance(1, 2) else x
return x == nothing""",
    "keep a `Length`": """
x = Length(1)
x.n = 0
for _ in range(2):
    x.n += rng.roll(2)
return x.n""",
}


@pytest.mark.parametrize("name", MERGED)
def test_what_tells_states_apart_is_kept(name, fallbacks):
    rules = rules_of(MERGED[name], EXTRAS)
    assert rl.exact(rules) == rl.exact(rules, max_draws=1e5)
    assert not fallbacks


@pytest.mark.parametrize("reason", NOT_MERGED)
def test_every_path_is_followed_where_merging_is_unsure(reason, fallbacks):
    rules = rules_of(NOT_MERGED[reason], EXTRAS)
    assert rl.exact(rules) == rl.exact(rules, max_draws=1e5)
    assert reason in fallbacks[0]


@pytest.mark.parametrize("edit", [("roll(6)", "roll(4)"), ("= 1", "= True"), ("def", "def (")])
def test_source_that_has_since_changed_is_not_used(edit, fallbacks):
    rules = rules_of("x = 1\nreturn rng.roll(6) + len(str(x))")
    name = rules.__code__.co_filename
    size, _, lines, _ = linecache.cache[name]
    linecache.cache[name] = size, None, [line.replace(*edit) for line in lines], name
    assert rl.exact(rules).mean() == Fraction(9, 2)
    assert "source" in fallbacks[0]


def test_a_method_sees_items_in_their_order():
    logger = "class Log:\n def count(self, x):\n  self.last = x\n  return 1"
    body = "xs, log = [], Log()\nfor _ in range(2):\n    xs.append(rng.roll(2))\n"
    rules = rules_of(body + "sum(log.count(x) > 0 for x in xs)\nreturn log.last", logger)
    assert rl.exact(rules).mean() == Fraction(3, 2)


def test_two_lambdas_on_a_line_are_not_confused():
    both = define("both = lambda rng: rng.roll(2), lambda rng: rng.roll(4)")["both"]
    assert [rl.exact(rules).mean() for rules in both] == [1.5, 2.5]


def test_rules_in_a_notebook_cell_merge():
    shell = pytest.importorskip("IPython").InteractiveShell()
    cell = """
import math
import riddlerlib as rl
def rules(rng):
    return sum(math.isqrt(rng.roll(4)) for _ in range(100))
mean = rl.exact(rules).mean()
"""
    try:
        shell.run_cell(cell).raise_error()
        assert shell.user_ns["mean"] == 125
    finally:
        shell.cleanup()


def test_an_error_on_a_rare_branch_points_to_its_line():
    rules = rules_of("n = 0\nfor _ in range(30):\n    n += rng.roll(6)\nreturn 1 // (n - 180)")
    with pytest.raises(ZeroDivisionError) as caught:
        rl.exact(rules)
    assert "return 1 // (n - 180)" in str(caught.traceback[-1].statement)


def test_rules_that_catch_errors_see_only_their_own_turns():
    rules = rules_of("""
n = rng.roll(50)
try:
    n = sum(1 for _ in range(20))
except ValueError:
    n = -1
return n""")
    assert rl.exact(rules, max_steps=100).mean() == 20


def test_a_helper_that_is_written_out_keeps_its_counter():
    helper = """
def wait(rng, log):
    n = 0
    while rng.chance(1, 2):
        n += 1
    log.clear()
    return n"""
    assert rl.exact(rules_of("return wait(rng, [1])", helper), max_states=100).mean() == 1


@pytest.mark.parametrize("use", ["TABLE[n]", "PRIZES[n]", "6 // n"])
def test_a_caught_error_does_not_hide_what_becomes_of_a_counter(use):
    helper = f"def prize(n):\n try: return {use}\n except Exception: return 0"
    with pytest.raises(rl.LimitError, match="cannot be worked out"):
        rl.exact(rules_of("n = rng.geometric(0.5)\nreturn prize(n)", helper))


@pytest.mark.parametrize(
    "result, mean", [("2 * n + 1", 5), ("n + n", 4), ("n + 0.5", 2.5), ("n + m - 1", 5)]
)
def test_a_counter_may_be_returned_in_a_sum(result, mean):
    rules = rules_of(f"n = rng.geometric(0.5)\nm = rng.geometric(0.25)\nreturn {result}")
    assert rl.exact(rules, max_states=100).mean() == mean


def test_the_counter_is_the_variable_that_is_simply_added():
    rules = rules_of("""
bonus = turns = 0
unused = True
while rng.chance(1, 2):
    turns += 1
    bonus += unused
    unused = False
return turns + 10 * bonus""")
    assert rl.exact(rules, max_states=100).mean() == 6


def test_an_endless_counter_may_be_added_to_a_draw_that_an_object_makes():
    rules = rules_of("die = Box(rng)\nn = rng.geometric(0.5)\nreturn n + die.n.roll(3)")
    assert rl.exact(rules).mean() == 4
