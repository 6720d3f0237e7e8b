"""Rules read what is outside the game as plain Python does, and cannot change it."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest

import riddlerlib as rl
from riddlerlib.rules.game import Game
from riddlerlib.rules.snapshot import fingerprint

KEY = np.array([4, 5, 6], np.uint64)
PRELUDE = """
import argparse, array, bisect, copy, enum, functools, heapq, io, itertools, pickle, queue, random
import types
from collections import *
from dataclasses import dataclass, field
from fractions import Fraction
import numpy as np

class Box:
    def __init__(self, value): self.value = value
    def bump(self): self.value += 1
Card = namedtuple("Card", "rank suit")
def helper(): return 1
"""


def define(setup, body):
    scope = {"__name__": "reader"}
    lines = body.replace("\n", "\n    ")
    exec(f"{PRELUDE}\n{setup}\ndef rules(rng):\n    {lines}\n    return 1", scope)
    return scope


# What is outside, a change to it, and an expression that shows whether it was changed.
CHANGES = [
    ("X = Counter(a=1)", "X['a'] += 1", "X"),
    ("X = Counter(a=1)", "X.subtract('a')", "X"),
    ("X = defaultdict(int)", "X[1] += 1", "X"),
    ("X = defaultdict(list)", "X[1].append(1)", "X"),
    ("X = defaultdict(lambda: Box(1))", "X[1].bump()", "X"),
    ("X = deque([1, 2], 5)", "X.rotate()", "X"),
    ("X = OrderedDict(a=1, b=2)", "X.move_to_end('a')", "X"),
    ("X = [[1], [2]]", "X[:][0].append(1)", "X"),
    ("X = ([1], 2)", "X[0].append(1)", "X"),
    ("X = [1, 2]", "try: X.remove(1)\nexcept ValueError: pass", "X"),
    ("X = [3, 4]", "heapq.heappush(X, 1)", "X"),
    ("X = [3, 4]", "bisect.insort(X, 1)", "X"),
    ("X = {1: 2}", "dict.update(X, a=1)", "X"),
    ("X = []; push = X.append", "push(1)", "X"),
    ("X = {1: []}; view = X.values()", "list(view)[0].append(1)", "X"),
    ("class Deck(list): pass\nX = Deck([1])", "X.append(1)", "X"),
    ("X = Box(OrderedDict(a=1, b=2))", "X.value.move_to_end('a')", "X.value"),
    ("X = Box({1})", "X.value.add(2)", "X.value"),
    ("X = UserDict(a=1)", "X['a'] += 1", "X"),
    ("X = queue.Queue()", "X.put(1)", "X.queue"),
    ("X = bytearray(2)", "X[0] += 1", "X"),
    ("X = array.array('i', [1])", "X[0] += 1", "X"),
    ("X = np.zeros(2)", "X[0] += 1", "X"),
    ("X = np.zeros(2, int)", "np.add.at(X, [0], 1)", "X"),
    ("X = np.zeros(2)", "X.setflags(write=True)\nX[0] += 1", "X"),
    ("X = np.zeros((2, 3))", "X.resize((3, 2))", "X"),
    ("class E(enum.Enum): A = [1]", "E.A.value.append(1)", "E.A"),
    ("class E(enum.Enum): A = [1]", "list(E)[0].value.append(1)", "E.A"),
    ("X = enum.Enum('E', {'A': Box(1)}).A", "X.value.bump()", "X.value.value"),
    ("X = Box(1); X._count_ = 0", "X._count_ += 1", "vars(X)"),
    ("X = np.ma.array([1, 2], mask=[0, 0])", "X.mask[0] = True", "X"),
    ("X = np.zeros(2, 'i,i')[0]", "X[0] += 1", "X"),
    ("X = memoryview(bytearray(2))", "X[0] += 1", "X.obj"),
    ("X = slice([1])", "X.stop.append(1)", "X"),
    ("X = argparse.Namespace(n=1)", "X.n += 1", "X"),
    ("X = Box(1)", "X.value = 1.0", "X.value"),
    ("X = Box([1, True])", "X.value.sort(key=str, reverse=True)", "X.value"),
    (
        "X = Box(itertools.cycle(range(99)))\n[*itertools.islice(X.value, 100)]",
        "next(X.value)",
        "0",
    ),
    ("X = functools.cache(lambda: [1, 2])", "X().append(1)", "0"),
    ("X = functools.lru_cache(9)(Box)\nX(1), X(2)", "X(2).bump()", "X(2).value"),
    ("class P: hand = functools.cached_property(lambda _: [])\nX = P()", "X.hand.append(1)", "0"),
    ("X = Box(np.zeros((2, 3)).T)", "X.value[0, 1] += 1", "X.value"),
    ("X = np.ma.array([1, 2])", "X[0] += 1", "X"),
    ("X = np.array([Box(1)])", "X[0].bump()", "X[0].value"),
    ("X = itertools.count()", "next(X)", "X"),
    ("X = (n for n in range(9))", "sum(X)", "X.gi_suspended"),
    ("X = Box(iter(range(999)))", "next(X.value)", "0"),
    ("X = Box(random.Random(1))", "X.value.random()", "0"),
    ("X = Box(1)", "X.bump()", "X.value"),
    ("X = Box(1)", "X.other = 1", "vars(X)"),
    ("X = {Box(1)}", "list(X)[0].bump()", "list(X)[0].value"),
    ("X = types.SimpleNamespace(n=1)", "X.n += 1", "X"),
    ("@dataclass(slots=True)\nclass P: n: int\nX = P(1)", "X.n += 1", "X"),
    ("Box.made = 0", "Box.made += 1", "Box.made"),
    ("class P:\n n = 0\n def __init__(self): P.n += 1\nclass Q(P): pass", "Q()", "P.n"),
    ("X = []\nclass P:\n def log(self): X.append(1)", "P().log()", "X"),
    ("X = 0\nclass P:\n def log(self):\n  global X\n  X += 1", "P().log()", "X"),
    ("helper.calls = 0", "helper.calls += 1", "helper.calls"),
    ("def log(seen=Counter()): seen[1] += 1", "log()", "log.__defaults__"),
    ("def log(*, seen=Box(1)): seen.bump()", "log()", "log.__kwdefaults__['seen'].value"),
    ("X = []\n@functools.cache\ndef log(): X.append(1)", "log()", "X"),
    ("X = types.ModuleType('settings'); X.n = 0", "X.n += 1", "X.n"),
    ("X = types.ModuleType('settings'); X.log = []", "m = X\nm.log.append(1)", "X.log"),
    ("import pandas\nX = pandas.DataFrame({'a': [1, 2]})", "X.loc[0, 'a'] += 1", "X"),
    ("import pandas\nX = pandas.Series([1, 2])", "X[5] = 1", "X"),
    ("import networkx\nX = networkx.path_graph(3)", "X.add_edge(0, 2)", "X.edges"),
]


@pytest.mark.parametrize("setup, change, shown", CHANGES)
def test_a_rare_change_is_refused_and_leaves_no_trace(setup, change, shown):
    scope = define(setup, "if rng.roll(300) == 1:\n    " + change.replace("\n", "\n    "))
    before = repr(eval(shown, scope))
    with pytest.raises(rl.RulesError, match="every game shares"):
        Game(scope["rules"], ()).run(KEY, 0, 3000)
    assert repr(eval(shown, scope)) == before


@pytest.mark.parametrize("engine", [rl.exact, rl.simulate, rl.estimate])
def test_every_engine_refuses_and_names_the_variable(engine):
    scope = define("TALLY = Box(0)", "if rng.roll(500) == 1: TALLY.bump()")
    with pytest.raises(rl.RulesError, match="what `TALLY` holds"):
        engine(scope["rules"])
    assert scope["TALLY"].value == 0


def test_the_options_of_a_plan_are_shared_too():
    body = "box = rng.decide([Purse(1)], 0)\nbox.n += rng.roll(500) == 1"
    plan = rl.best(define("@dataclass(unsafe_hash=True)\nclass Purse: n: int", body)["rules"])
    with pytest.raises(rl.RulesError, match="what `plan` holds"):
        rl.simulate(plan, 10_000, 1)


def test_a_change_is_named_in_place_of_the_error_that_it_causes():
    scope = define("X = Box([1, 2])", "X.value.pop()")
    with pytest.raises(rl.RulesError, match="what `X` holds"):
        Game(scope["rules"], ()).run(KEY, 0, 3)
    assert scope["X"].value == [1, 2]


def test_a_change_that_the_game_tidies_away_is_refused():
    scope = define("X = Box([])", "for _ in range(3): X.value.append(rng.roll(6))\nX.value.clear()")
    with pytest.raises(rl.RulesError, match="every game shares"):
        Game(scope["rules"], ()).rehearse()


def test_a_change_that_a_later_block_undoes_is_refused():
    setup = "X, log = Box(False), io.StringIO()"
    scope = define(setup, "log.write('.')\nif log.tell() in (100, 400): X.value = not X.value")
    with pytest.raises(rl.RulesError, match="what `X` holds"):
        Game(scope["rules"], ()).run(KEY, 0, 512)


@pytest.mark.parametrize(
    "setup, body",
    [
        ("log = io.StringIO()", "log.write('.')\nreturn log.tell()"),
        ("import time", "return time.perf_counter_ns()"),
    ],
)
def test_the_rehearsal_catches_memory_that_no_watch_sees(setup, body):
    with pytest.raises(rl.RulesError, match="different results for the same draws"):
        Game(define(setup, body)["rules"], ()).rehearse()


def test_the_readers_own_edit_between_runs_stands():
    scope = define("X = Box(1)", "return X.value")
    game = Game(scope["rules"], ())
    scope["X"].value = 2
    game.run(KEY, 0, 1)
    assert scope["X"].value == 2


READS = [
    ("X = [1, 2]", "a, b, c = X.copy(), X[:], X + X\na.pop(); b.pop(); c.pop()\nreturn a, b, c"),
    ("X = [[1]]", "a = copy.deepcopy(X)\na[0].pop()\nb = copy.copy(X)\nb.pop()\nreturn a, b"),
    ("X = {1: 2}", "a = pickle.loads(pickle.dumps(X))\na[2] = 3\nreturn a, type(X)(b=1).pop('b')"),
    ("X = Counter(a=2)", "a, b = X + X, X.copy()\na['a'] += 1; b['z'] += 1\nreturn a, b, X['q']"),
    ("X = deque([1, 2], 2)", "a = X.copy()\na.append(3)\nreturn a, X + X, copy.deepcopy(X)"),
    ("X = OrderedDict(b=1, a=2)", "a = X.copy()\na.move_to_end('b')\nreturn a, X | X, list(X)"),
    ("X = defaultdict(list, a=[1])", "a = X.copy()\na['c'].append(1)\nreturn a, X['b'] + X['a']"),
    ("X = defaultdict(lambda: defaultdict(int))", "return X[1][2]"),
    ("X = {1, 2}", "a = X.copy()\na.add(3)\nb = X - {1}\nb.add(4)\nreturn a, b"),
    ("X = Counter(), deque()", "return isinstance(X[0], Counter), isinstance(X[1], deque)"),
    ("X = [1]; Y = {1: X}; X.append(X)", "return Y[1] is X, X[1] is X"),
    ("X = [1]; B = Box((X, helper))", "return B.value[0] is X, B.value[1] is helper"),
    ("X = {helper: 5}", "return X[helper]"),
    ("X = Box(1); Y = [X]", "return X in Y, type(X) is Box, Box(2).bump()"),
    ("X = [Card(1, [2])]", "return X[0].suit, type(X[0]) is Card"),
    ("class C(enum.Flag):\n A = 1\n B = 2", "return C.A | C.B, ~C.A"),
    ("@functools.cache\ndef f(n): return n and n + f(n - 1)", "return f(9)"),
    ("class P:\n @functools.cached_property\n def n(self): return 3\nX = P()", "return X.n"),
    ("@dataclass\nclass P: n: list = field(default_factory=list)\nX = P()", "return copy.copy(X)"),
    ("X = functools.cache(lambda n: [n])", "return [X(n)[0] for n in range(50)]"),
    (
        "X = functools.lru_cache(2)(lambda box: [1])",
        "b = Box(1)\nreturn X(b), b.bump(), X(2), X(3)",
    ),
    ("X = Box(0.5)", "X.value = X.value * 2 / 2\nreturn X.value"),
    ("helper.size = 3", "return helper.size, helper.__name__"),
    ("X = 4", "class P: n = X\nreturn P.n"),
    ("import pandas\nX = pandas.DataFrame({'a': [1, None]})", "return X.a.sum(), X.loc[0, 'a']"),
    ("import pandas\nX = pandas.Index([3, 4])", "return X.get_loc(4), X.is_unique"),
    ("import networkx\nX = networkx.path_graph(3)", "return list(X[1]), X.degree[0]"),
    ("import scipy.sparse\nX = scipy.sparse.eye(2).tocsr()", "return X[0, 0], (X + X).sum()"),
    ("import logging\nX = logging.getLogger('game')", "return X.debug('a turn')"),
]


@pytest.mark.parametrize("setup, body", READS)
def test_reading_and_copying_are_as_in_plain_python(setup, body):
    rules = define(setup, body)["rules"]
    found, _ = Game(rules, ()).run(KEY, 0, 2)
    assert found == [rules(None)] * 2


def test_a_method_can_be_the_rules():
    class Die:
        def play(self, rng):
            return rng.roll(2)

    class Doubled(Die):
        def play(self, rng):
            return 2 * super().play(rng)

    assert rl.exact(Doubled().play).mean() == 3


EDITS = [
    ("X = 1", "X = True"),
    ("X = 0.0", "X = -0.0"),
    ("X = [0.0, 1]", "X[0] = -0.0"),
    ("X = [1, 1.0]", "X.reverse()"),
    ("X = [Fraction(1, 2)]", "X = [0.5]"),
    ("X = [(1, 2), (3,)]", "X = [(1,), (2, 3)]"),
    ("X = [(1, 2)]", "X = [Card(1, 2)]"),
    ("X = [1]", "X = (1,)"),
    ("X = range(0, 3, 2)", "X = range(0, 4, 2)"),
    ("X = {1: 1, 2: 2}", "X = {2: 2, 1: 1}"),
    ("X = {1: 1}", "X = Counter(X)"),
    ("X = defaultdict(int)", "X.default_factory = float"),
    ("X = deque([1], 2)", "X = deque([1], 3)"),
    ("X = [[], []]", "X[1] = X[0]"),
    ("X = np.zeros(2)", "X[1] = 1"),
    ("X = np.zeros(2)", "X = X.astype(int)"),
    ("X = np.float32(1)", "X = np.float64(1)"),
    ("X = Box([1])", "X.value[0] = 2"),
    ("X = Box", "Box.bump = helper"),
    ("X = [Card(1, 2)]", "Card.worth = 1"),
    ("C = enum.Enum('C', 'A B'); X = C.A", "X = C.B"),
    ("X = helper", "helper.size = 1"),
    ("X = lambda: 1", "X = lambda: 1.0"),
    ("X = lambda n=1: n", "X.__defaults__ = (2,)"),
    ("X = functools.partial(max, 1)", "X = functools.partial(max, 2)"),
    ("Y = {1: 2}; X = Y.get", "Y[1] = 3"),
    ("Y = 1; X = functools.cache(lambda: Y)", "Y = 2"),
    ("X = types.ModuleType('settings'); X.n = 1", "X.n = 2"),
    ("X = np.sin", "X = np.cos"),
]


def fingerprint_of(scope):
    return fingerprint(Game(scope["rules"], ()).rules)


@pytest.mark.parametrize("setup, edit", EDITS)
def test_a_fingerprint_changes_with_the_meaning_and_only_then(setup, edit):
    scope = define(setup, "return X")
    before = fingerprint_of(scope)
    assert fingerprint_of(scope) in {before}
    exec(edit, scope)
    assert fingerprint_of(scope) != before


def test_a_fingerprint_never_vouches_for_what_it_cannot_see():
    scope = define("import io\nX = io.StringIO()", "return X")
    assert fingerprint_of(scope) != fingerprint_of(scope)


LIBRARY = (
    "SEEN = {}\ndef double(n):\n    global last\n    last = SEEN[n] = 2 * n\n    return last\n"
)


@pytest.mark.parametrize("home", [".local/lib/site-packages", "target", "lib/python.zip"])
def test_an_installed_library_may_keep_its_own_state(home, tmp_path):
    folder, name, prepare = tmp_path / home, "shelf", ""
    if home.endswith(".zip"):  # as in a browser, where the standard library's paths start with //
        folder.parent.mkdir()
        name, prepare = "sched", f"import dis; dis.__file__ = '{folder}/dis.py'"
        with zipfile.ZipFile(folder, "w") as archive:
            archive.writestr("sched.py", LIBRARY)
    else:
        folder.mkdir(parents=True)
        (folder / "shelf.py").write_text(LIBRARY)
    if home == "target":
        (folder / "shelf-1.dist-info").mkdir()
        (folder / "shelf-1.dist-info/RECORD").write_text("shelf.py,,\n")
    script = f"""import sys, riddlerlib as rl; sys.path.insert(0, '/{folder}'); {prepare}
import {name}
print(rl.exact(lambda rng: {name}.double(rng.roll(2))).mean())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "3\n", done.stderr


def test_a_comprehension_may_reuse_the_name_of_a_captured_variable():
    x = 50

    def rules(rng):
        return sum([2 * x for x in range(3)]) + x + rng.roll(1)

    assert rl.estimate(rules, 10, compiled=True).value == rl.exact(rules).mean() == 57
