"""Any outcome, and the same answer from a Sample as from a Distribution."""

import enum
import io
import math
import sys
from collections import Counter, namedtuple
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import riddlerlib as rl
from riddlerlib.results.outcomes import order
from riddlerlib.results.rounding import meant
from riddlerlib.simulate.batch import Batch
from riddlerlib.simulate.store import Store

Point = namedtuple("Point", "x y")
Suit = enum.Enum("Suit", "SPADES HEARTS")


@dataclass(frozen=True)
class Hand:
    suit: Suit
    points: int


def both(outcomes):
    """A sample, and the distribution that has just its shares."""
    shares = {x: Fraction(n, len(outcomes)) for x, n in Counter(outcomes).items()}
    return rl.Sample(Batch.of(len(outcomes), outcomes).table), rl.Distribution(shares)


LEAVES = st.sampled_from([0, 1, 7, 2**70, 0.5, Fraction(1, 3), "a", "<b>", *Suit, (), True])
OUTCOMES = st.recursive(
    LEAVES,
    lambda parts: (
        st.lists(parts | st.none(), max_size=3).map(tuple)
        | st.builds(Point, parts, parts)
        | st.builds(Hand, parts, parts)
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(OUTCOMES, max_size=3), min_size=1, max_size=3).filter(any))
def test_any_outcomes_survive_being_batched_and_joined(groups):
    outcomes = [outcome for group in groups for outcome in group]
    joined = Batch.join([Batch.of(3, group) for group in groups])
    assert joined.outcomes() == outcomes
    games, law = rl.Sample(joined.table), both(outcomes)[1]
    assert list(law.outcomes) == sorted(set(outcomes), key=order)
    for outcome in law.outcomes:
        assert games.pmf(outcome).hits == outcomes.count(outcome)
        assert law.pmf(outcome) == Fraction(outcomes.count(outcome), len(outcomes))
    assert rl.check(games.shares(), law, show=False)
    assert repr(games) and repr(law) and len(games.to_frame()) == len(outcomes)


def test_records_keep_their_names():
    def deal(rng):
        return Hand(Suit.HEARTS if rng.chance(1, 4) else Suit.SPADES, rng.roll(2))

    games, law = rl.simulate(deal, 20_000, 1, compiled=False), rl.exact(deal)
    assert rl.check(games, law) and rl.check(games["suit"].pmf(Suit.HEARTS), 0.25)
    assert law["points"].mean() == 1.5 and games.names == ("suit", "points")
    assert list(games.to_frame()) == ["suit", "points"] == list(law.to_frame())[:2]
    assert "Hand(suit=SPADES, points=1)" in repr(law) and "suit: SPADES 7" in repr(games)
    means = rl.estimate(
        lambda rng: Point(rng.roll(2), (0.5, rng.roll(4))), 20_000, 1, compiled=False
    )
    assert rl.check(means.x, 1.5) and rl.check(means, (1.5, (0.5, 2.5)))


def test_a_nested_tuple_has_one_shape():
    def rules(rng):
        return rng.roll(2), (2, rng.roll(3))

    games, law = rl.simulate(rules, 20_000, 1), rl.exact(rules)
    assert len(list(games)) == len(law.mean()) == len(rl.estimate(rules, 10)) == 2
    assert rl.check(games[1], law[1]) and rl.check(games, law)


@pytest.mark.parametrize(
    "outcomes, cause", [(["win", 1], "labels have no mean"), ([(1,), (1, 2)], "differ in length")]
)
def test_what_has_no_mean_says_so(outcomes, cause):
    for result in both(outcomes):
        with pytest.raises(TypeError, match=cause):
            result.mean()
    with pytest.raises(TypeError, match=cause):
        rl.estimate(lambda rng: outcomes[rng.roll(2) - 1], 100, 1, compiled=False)


def test_outcomes_are_text_not_markup():
    page = rl.Distribution({"<b>$1 & $2": 1})._repr_html_()
    assert "&lt;b&gt;$1 &amp; $2" in page and "mathjax_ignore" in page


@pytest.mark.parametrize(
    "outcomes, function",
    [
        (range(1, 71), lambda x: 2**x),
        (range(1, 71), lambda x: 2**x % 3 == 0),
        (range(25_000), lambda x: x**5 % 7),
        (range(-3, 4), lambda x: max(x, 0)),
        (range(1, 7), lambda x: (x > 2) + (x > 4)),
        (range(1, 7), lambda x: "high" if x > 4 else "low"),
        (range(1, 7), lambda x: (x, x % 2)),
        (range(1, 7), lambda x: 10**-x),
        (range(1, 7), math.factorial),
        ([Fraction(k, 10) for k in range(10)], lambda x: x >= Fraction(3, 10)),
        ([Fraction(k, 10) for k in range(10)], lambda x: x.denominator),
        ([0.3, 0.1 + 0.2, 0.5], lambda x: x > 0.3),
        ([(1, 2), (2, 1)], lambda t: t[0] > t[1]),
        ([(1, 2), (2, 1), (5, 3)], lambda t: t[::-1]),
        ([(1, 2), (2, 1), (5, 3)], lambda t: t == (1, 2)),
        ([(1, 2), (2, 1), (5, 3)], sum),
        ([Point(1, 2), Point(3, 3)], lambda p: p.x - p.y),
        (["win", "lose"], len),
        (["win", "lose"], {"win": 1, "lose": -1}.get),
    ],
)
def test_map_means_the_same_for_a_sample_and_a_distribution(outcomes, function):
    games, law = both(list(outcomes))
    assert rl.check(games.map(function).shares(), law.map(function), show=False)
    assert games.probability(function).value == pytest.approx(law.probability(function))


ROLLS = np.random.default_rng(1).integers(1, 7, (3000, 2))


@pytest.mark.parametrize(
    "values, function",
    [
        (ROLLS[:, 0], lambda x: ~(x > 3)),
        (ROLLS[:, 0], lambda x: x - np.mean(x)),
        (ROLLS[:, 0], lambda x: x > np.median(x)),
        (ROLLS[:, 0], lambda x: x + ROLLS[:, 1]),
        (ROLLS[:, 0], lambda x: np.where(x > 3, x, 0)),
        (ROLLS[:, 0], lambda x: np.random.default_rng(1).binomial(x, 0.5)),
        (ROLLS[:, 0], np.cumsum),
        (ROLLS, lambda rows: rows.max(axis=1)),
        (ROLLS, lambda rows: rows[:, 0] < rows[:, 1]),
        (ROLLS, lambda rows: rows == 6),
        (ROLLS, lambda rows: 2 * rows),
        (np.linspace(1, 2, 30_000), np.log),
    ],
)
def test_a_function_written_for_the_array_gets_the_array(values, function):
    assert np.array_equal(rl.Sample(values).map(function).values, function(values))


def test_map_does_not_hide_a_division_by_zero_in_an_array():
    games = rl.Sample([3, 0, 2])
    with pytest.raises(ZeroDivisionError):
        games.map(lambda x: 6 // x)
    with np.errstate(divide="ignore"):
        assert games.map(lambda x: np.where(x > 0, 6 // x, -1)).values.tolist() == [2, -1, 3]


def test_lookups_see_through_rounding():
    tenths = [0.1 * a + 0.1 * b - 0.7 for a in range(1, 7) for b in range(1, 7)]
    for outcomes in tenths, [Fraction(round(10 * x), 10) for x in tenths]:
        games, law = both(outcomes)
        assert len(law.outcomes) == len(games.shares().outcomes) == 11
        for k in range(-5, 6):
            below = sum(6 - abs(j) for j in range(-5, k + 1))
            for asked in k / 10, 0.1 * k, Fraction(k, 10):
                assert games.pmf(asked).hits == 36 * law.pmf(asked) == 6 - abs(k)
                assert games.cdf(asked).hits == 36 * law.cdf(asked) == below
    games, law = both([("a", 0.1 + 0.2), ("b", 1)])
    assert games.pmf(("a", 0.3)) == law.pmf(("a", 0.3)) == 0.5


@pytest.mark.parametrize(
    "outcomes",
    [[0, 1e-20, 1e-19, 0.3], [1e15, 1e15 + 1, 0], [1, 1 + 1e-13], [0.5**k for k in range(99)]],
)
def test_close_outcomes_that_are_not_rounding_stay_apart(outcomes):
    games, law = both(outcomes)
    assert len(law.outcomes) == len(outcomes)
    assert {games.pmf(x).hits for x in outcomes} == {1}


def test_a_float_means_what_was_typed():
    for typed, fraction in (0.3, "3/10"), (5 / 6, "5/6"), (1 - 0.7, "3/10"), (1e-30, "1e-30"):
        assert meant(typed) == Fraction(fraction)
    assert all(meant(x) == x for x in (1 - 2**-53, 2.0**-60, math.pi))
    assert rl.check(rl.exact(lambda rng: 7 if rng.chance(0.3) else -3).mean(), 0)
    for sides in 6, 7, 10:
        games, law = both(list(range(1, sides + 1)))
        for result in games, law, games.shares():
            assert [result.quantile(k / sides) for k in range(1, sides + 1)] == list(law.outcomes)


SPECS = st.from_regex(r"(\*[<>^])?[+ ]?(12)?,?(\.[0-9]|\.[0-9][eEfgG%]|[efg%])", fullmatch=True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.fractions(-(10**5), 10**5), SPECS)
def test_exact_numbers_format_as_floats_do(number, spec):
    assert format(rl.Ratio(number), spec) == format(float(number), spec)


def test_exact_numbers_format_at_any_size():
    tiny, huge = rl.Ratio(1, 3 * 10**5000), rl.Ratio(10**400, 3)
    assert f"{rl.Ratio(1, 1296):.3}" == "0.000772"
    assert (f"{tiny:.3}", f"{tiny:.2e}", f"{tiny:.2f}") == ("3.33e-5001", "3.33e-5001", "0.00")
    assert (f"{huge:g}", f"{-huge:>12.1E}") == ("3.33333e+399", "   -3.3E+399")
    assert f"{huge:.2f}" == "3" * 400 + ".33" and f"{rl.Ratio(1, 3):.20f}" == "0." + "3" * 20
    assert f"{rl.Ratio(10**30 + 1):,.0f}" == f"{10**30 + 1:,}" == f"{rl.Ratio(10**30 + 1):,}"
    assert rl.Distribution(dict.fromkeys((-(10**200), 10**200), Fraction(1, 2))).std() == 1e200
    with pytest.raises(AssertionError, match="differ by 3.3e-5001"):
        rl.check(0.0, tiny)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_results_print_in_any_encoding(encoding, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    games, law = both([1, 1, 2] * 5000)
    print(rl.check(games.mean(), law.mean(), "π"), games, games.mean(), law, flush=True)
    assert b"2/3 ~ 0.666667" in sys.stdout.buffer.getvalue()


@pytest.mark.parametrize("late", [[4, 5], [4], [0.5, 5], ["a", 5], [Fraction(1, 3), 5]])
def test_the_store_keeps_games_in_order_whatever_each_batch_holds(late):
    store, early = Store(5), Batch.of(3, [1, 2, 3])
    second, first = store.copy(3, Batch.of(2, late)), store.copy(0, early)
    early.columns[0][:] = 0  # as a player does, for its next batch
    games = store.gather([first, second])
    assert games.outcomes() == [1, 2, 3, *late] and games.trials == 5
    assert np.shares_memory(games.columns[0], first.columns[0]) == (late == [4, 5])


PARTS = st.sampled_from([True, 0, 6, 2**70, 0.5, 6.0, Fraction(6), rl.Ratio(1, 3), "bust", None])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PARTS | st.tuples(PARTS) | st.builds(Point, PARTS, PARTS), min_size=2), st.data())
def test_outcomes_have_the_same_types_wherever_the_batches_meet(parts, data):
    """The engines end their batches at different places."""
    outcomes, cut = [(1, part) for part in parts], data.draw(st.integers(1, len(parts) - 1))
    ways = [outcomes], [outcomes[:cut], outcomes[cut:]], [[outcome] for outcome in outcomes]
    joined = [Batch.join([Batch.of(len(x), x) for x in way]).outcomes() for way in ways]
    assert joined[0] == outcomes and len(set(map(repr, joined))) == 1


def test_compiled_fractions_stay_exact():
    leaves = [np.array([[3, 6, 1], [10, 20, 3]]).T, np.array([True, False, True])]
    games = rl.Sample(Batch.from_leaves(3, Point(0, 0), leaves, None).table)
    assert games["x"].probability(lambda x: x == Fraction(3, 10)).hits == 2
    assert games["x"].values.tolist() == [0.3, 0.3, 1 / 3]
