"""The reader's own classes compile only if they are plain, and then act as they do in Python."""

import sys

import pytest
from engines import compare, define, rows_used

import riddlerlib as rl
from riddlerlib.native.rules import NotCompilable

CLASSES = """
BONUS = {1: 10, 2: 20}

class Purse:
    fee = 2

    def __init__(self, coins=0, *, name="mine"):
        self.coins, self.name, self.history = coins, name, []
        if coins:
            self.opening = coins

    def bet(self, rng, stake):
        for _ in range(2):
            self.coins += stake * BONUS[rng.roll(2)] - self.fee
        self.history.append(self.coins)
        return self

    def __rmul__(self, times):
        return times

    def halves(self):
        return Purse(self.coins // 2), Purse(self.coins - self.coins // 2, name="yours")

    @property
    def is_rich(self):
        return self.coins > 50

    @classmethod
    def full(cls):
        return cls(100)

    @staticmethod
    def tax(coins):
        return coins // 10

@dataclass(order=True)
class Event:
    time: float
    kind: str = field(default="arrival", compare=False)
    notes: list = field(default_factory=list, compare=False)

    def __post_init__(self):
        self.notes.append(self.time)
        self.late = self.time > 0.5

@dataclass(frozen=True, slots=True)
class Card:
    rank: int
    suit: str = "♠"

@dataclass(frozen=True)
class Tile:
    rank: int
    suit: str = "♠"

@dataclass
class Seat:
    number: int

@dataclass(order=True)
class Rung:
    time: float
    kind: str

@dataclass(frozen=True)
class Token:
    rank: int
    def __hash__(self): return id(self)

class Light(Enum):
    RED = "stop"
    GREEN = "go"

class Flag(Enum):
    RED = "stop"

DECK = [Card(rank, suit) for rank in range(3) for suit in "♠♥"]
SCORES = {Card(0): 5, Card(1, "♥"): 7}
SEATS = {1: 1}
SAVINGS = Purse(5)
SAVINGS.history.append(1)
TAGGED = Purse(5)
TAGGED.fee = 9
"""


def rules_for(body, classes=""):
    return define(CLASSES + classes + "\ndef rules(rng):\n    " + body.replace("\n", "\n    "))


@pytest.mark.parametrize(
    "body",
    [
        "a = Purse(3)\nb = a.bet(rng, 1)\nb.bet(rng, 0.5)\nreturn a.coins, a is b, a.history[0]",
        "a, b = Purse.full().bet(rng, 1).halves()\nb.bet(rng, 1)\n"
        "return a.is_rich, b.name, a.tax(b.coins), Purse.fee, a == b",
        "purses = [Purse(1).bet(rng, 1) for _ in range(3)]\nwinner = None\n"
        "for purse in purses:\n    winner = purse if purse.coins > 30 else winner\n"
        "return winner is purses[1], purses.index(max(purses, key=lambda p: p.coins))",
        "events = [Event(rng.random(), kind='a'), Event(0.5), Event(kind='b', time=0.5)]\n"
        "heapq.heapify(events)\nfirst = heapq.heappop(events)\n"
        "return first.kind, first.late, len(first.notes), first == Event(0.5), events[0].kind",
        "hand = rng.sample(DECK, 2) + [Card(1)]\n"
        "return hand[0], len(set(hand)), SCORES.get(hand[1], 0), hand.count(Card(1))",
        "return SAVINGS.opening + SAVINGS.tax(50) + SAVINGS.history[0], SAVINGS.is_rich",
        "return rng.chance(0.5) * Purse(1)",
        "light = rng.choice(Light)\nreturn light, light.value, light.name, light is Light.RED",
        "dice = [rng.roll(6), rng.roll(6)]\n"
        "return Card(*[dice[0], 'x']), Point(*dice), Seat(*dice[1:]).number",
        "counts = Counter(b=rng.roll(2), a=1)\nreturn max(counts, key=counts.get), dict(x=1)['x']",
    ],
)
def test_plain_classes_agree_with_python(body):
    assert compare(rules_for(body), games=40) == 40


def test_an_attribute_that_was_not_set_is_pythons_error():
    rules = rules_for("return Purse(rng.roll(2) - 1).bet(rng, 1).opening")
    assert 0 < compare(rules, games=40) < 40


REFUSED = {
    "another_class": "return Card(1) == Tile(1)",
    "another_enum": "return Light.RED == Flag.RED",
    "another_order": "return Event(0.5) < Rung(0.5, 'a')",
    "numpy_factor": "return np.array([2])[0] * Purse(1)",
    "own_hash": "return len({Token(1), Token(1)})",
    "no_order": "return Card(1) < Card(2)",
    "no_hash": "return Seat(1) in SEATS",
    "frozen": "card = Card(1)\ncard.rank = 2\nreturn 1",
    "outside": "SAVINGS.coins = 2\nreturn 1",
    "outside_identity": "return rng.choice([SAVINGS]) is SAVINGS",
    "outside_equality": "return SAVINGS in [SAVINGS]",
    "extra_attribute": "return TAGGED.fee",
    "new_attribute": "seat = Seat(1)\nseat.row = 2\nreturn 1",
    "property_of_class": "return Purse.is_rich is None",
    "mutable_outcome": "return Seat(1)",
    "no_member": "return Light.BLUE",
}
ODD = {
    "getattribute": "class Odd:\n    x = 1\n    def __getattribute__(self, name): return 2",
    "truth": "class Odd:\n    x = 1\n    def __len__(self): return 0",
    "descriptor": "import functools\nclass Odd:\n    x = functools.cached_property(lambda _: None)",
    "setter": "class Odd:\n    def __init__(self): self.x = 1\n"
    "    x = property(lambda _: 2, lambda *_: None)",
    "setter_alone": "class Zero:\n    def __set__(self, owner, x): vars(owner)['x'] = 0\n"
    "class Odd:\n    x = Zero()\n    def __init__(self): self.x = 1",
    "late_post_init": "@dataclass\nclass Odd:\n    x: int = 1\n"
    "def zero(self): self.x = 0\nOdd.__post_init__ = zero",
    "slots": "class Odd:\n    __slots__ = ()\n    def __init__(self): self.x = 1",
    "heir": "class Base:\n    def __bool__(self): return False\nclass Odd(Base):\n    x = 1",
    "own_equality": "@dataclass\nclass Odd:\n    x: int = 1\n    def __eq__(a, b): return False",
    "identity": "@dataclass(eq=False)\nclass Odd:\n    x: int = 1",
    "not_passed": "@dataclass\nclass Odd:\n    x: int = field(default=1, init=False)",
    "odd_hash": "@dataclass(frozen=True)\nclass Odd:\n    x: int = field(default=1, hash=False)",
    "no_truth": "class Odd:\n    x = 1\n    __bool__ = None",
    "new_dict": "class Odd:\n    def __init__(self):\n        self.x, self.__dict__ = 1, {'x': 0}",
    "not_implemented": "class Odd:\n    x = 1\n    def __sub__(a, b): return NotImplemented",
    "njit": "import numba\nwhole = numba.njit(lambda: 1)\n"
    "class Odd:\n    x = property(lambda _: whole())",
    "enum": "class Kind(Enum):\n    A = 1\n    def __bool__(self): return False\n"
    "class Odd:\n    x = Kind.A",
}


@pytest.mark.parametrize("guard", REFUSED)
def test_what_python_would_do_differently_is_left_to_it(guard):
    with pytest.raises(NotCompilable):
        compare(rules_for(REFUSED[guard]), games=1)


@pytest.mark.parametrize("guard", ODD)
def test_a_class_that_changes_the_usual_meanings_is_left_to_python(guard):
    body = "return bool(Odd().x)"
    assert rows_used(rules_for(body, "class Odd:\n    x = 1"))
    assert rows_used(rules_for(body, ODD[guard])) is None


def test_an_edit_to_a_class_or_to_what_it_reads_takes_effect():
    rules = rules_for("return Purse(1).bet(rng, 1).coins")
    answers = []
    for edit in ["BONUS[2] = 10", "Purse.fee = 0", "Purse.bet = lambda self, rng, stake: Seat(7)"]:
        exec(edit + "\nSeat.coins = 4", rules.__globals__)
        answers.append(rl.estimate(rules, 300, compiled=True))
    assert [(x.value, x.engine) for x in answers] == [(n, "compiled") for n in (17, 21, 4)]


@pytest.mark.parametrize("long", ["both(12)", "sum(map(lambda k: k % 8 == 0, range(2**15)))"])
def test_turns_that_python_does_not_count_are_no_error(monkeypatch, long):
    player = sys.modules["riddlerlib.simulate.player"]
    monkeypatch.setattr(player, "MAX_STEPS", 0)  # as if the reader had raised the limit
    rules = rules_for(
        f"return {long} if rng.chance(1, 2000) else 0",
        "def both(k):\n    return both(k - 1) + both(k - 1) if k else 1",
    )
    games = rl.simulate(rules, 40_000, 1, max_steps=1000, compiled=True)
    assert set(games.values) == {0, 2**12}


def test_objects_that_refer_to_their_own_kind_are_named_as_the_cause(capsys):
    rules = rules_for(
        "a, b = Team(), Team()\na.beaten.append(b)\nb.beaten.append(a)\nreturn len(a.beaten)",
        "class Team:\n    def __init__(self):\n        self.beaten = []",
    )
    assert rl.simulate(rules, 10, compiled=True).engine == "python"
    assert "`Team` that refers to others of its class" in capsys.readouterr().err


def test_evidence_that_a_method_seldom_takes_in_rescales_as_in_python():
    rules = rules_for(
        "rng.weight(2)\nWitness().speak(rng)\nreturn 1",
        "class Witness:\n    def speak(self, rng):\n"
        "        if rng.chance(1, 20_000):\n            rng.observe(0.5)",
    )
    assert rl.estimate(rules, 200_000, 1, compiled=True).value == pytest.approx(1)
