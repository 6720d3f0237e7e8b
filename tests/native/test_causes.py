"""When rules stay in Python, the note names the cause, and the line if there is one."""

from functools import partial

import pytest
from engines import define

import riddlerlib as rl
from riddlerlib.native.rules import NotCompilable, Rules
from riddlerlib.rules.game import Game

OUTSIDE = """
from statistics import mode
class Light(Enum):
    RED = 1
class Purse:
    def __init__(self): self.coins = 1
def total(*dice): return 1
def faces(): yield 1
LOOP = []
LOOP.append(LOOP)
LOOSE = {(k, None) for k in range(99)} | {(k, 1) for k in range(99)}
"""
ON_ITS_LINE = {
    "label = f'{n:02d}'": "in an f-string",
    "label = f'{n!r}'": "in an f-string",
    "import math": "imports inside a function",
    "class Hand: pass": "defines a class",
    "match (n, n):\n            case (1, _): return 0": "matches a sequence",
    "table = dict(**{'a': n})": "passes arguments with `**`",
    "twice = lambda x, k=2: x * k": "gives an inner function a default",
    "spare = n; del spare": "deletes a variable",
    "del Purse().coins": "is not in the table",
    "pair = (*(1, 2), 1 if n else 2)": "is not in the table",
    "total(n)": "calls `total`, which takes `*args`",
    "mode([n])": "calls mode",
    "[n] - [n]": "uses `<list> - <list>`",
    "n.real = 1": "uses `<int>.real = <int>`",
    "a = [n, [n]]": "puts int and list in one place",
    "([n], [0.5])[n][0]": "uses one list for items of two types",
    "(1, 2)[:n]": "slices a tuple at places that vary",
    "max(*[n, n])": "spreads a list with `*`",
    "Purse().notes": "uses `notes`, which `Purse` does not set up",
    "Purse().notes = 1": "sets `notes`, which `Purse.__init__` does not",
    "Light.BLUE": "uses `BLUE`, which is no member of `Light`",
}
ELSEWHERE = {
    "faces()": "uses `yield`",
    "typo": "`typo` is not defined",
    "len(LOOP)": "refers to itself",
    "len(LOOSE)": "whose keys have no order",
    "np.zeros((2, 2))[0, 0.5]": "indexes an array by something other than ints",
    "np.zeros(2)[0, 1]": "too many indexes",
    "np.zeros(2, np.uint8)": "an array of a type that is not in the table",
    "again = lambda f, k: f(f, k); again(again, n)": "that calls itself",
    "def f(k): return [f(k)] if k else []\n        f(n)": "values of ever new types",
}


def rules_for(step):
    """The step is on line 4, and is never played."""
    source = f"def rules(rng):\n    n = rng.roll(6)\n    if n > 6:\n        {step}\n    return n"
    return define(source + OUTSIDE)


def note_on(rules, capsys):
    assert rl.simulate(rules, 100, compiled=True).engine == "python"
    return capsys.readouterr().err


@pytest.mark.parametrize("step", ON_ITS_LINE | ELSEWHERE)
def test_the_note_names_the_cause(step, capsys):
    note = note_on(rules_for(step), capsys)
    assert (ON_ITS_LINE | ELSEWHERE)[step] in note
    assert step in ELSEWHERE or f"line {3 + len(step.splitlines())}," in note


def test_the_note_names_rules_that_are_no_function(capsys):
    assert "through `args`" in note_on(partial(lambda rng, n: rng.roll(n), n=6), capsys)


def test_a_long_table_inside_the_rules_is_not_compiled(capsys):
    assert "define it outside" in note_on(rules_for(f"rng.choice({(*range(1001),)})"), capsys)


def test_recursion_is_not_compiled_under_a_low_limit(monkeypatch, capsys):
    rules = rules_for("def down(k): return k and down(k - 1)\n        down(n)")
    monkeypatch.setattr("sys.getrecursionlimit", lambda: 120)
    assert "limit on recursion" in note_on(rules, capsys)


def test_a_plan_may_not_hold_an_option_of_another_type():
    def rules(rng):
        return rng.decide((1, 2), rng.roll(2))

    game = Game(rl.best(rules), ())
    game.choices = dict.fromkeys(game.choices, 2.0)
    with pytest.raises(NotCompilable, match="options differ in type"):
        Rules(game)
