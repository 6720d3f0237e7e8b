"""The chapters on continuous probability, against reference values and independent routes."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import quad

import riddlerlib as rl


@pytest.fixture(scope="module")
def low_roll(chapter):
    return chapter("low_roll")


@pytest.fixture(scope="module")
def stick(chapter):
    return chapter("broken_stick")


@pytest.fixture(scope="module")
def ruler(chapter):
    return chapter("ruler")


@pytest.fixture(scope="module")
def grasshopper(chapter):
    return chapter("grasshopper")


@pytest.fixture(scope="module")
def ski(chapter):
    return chapter("ski")


class Scripted:
    """An rng that hands out the given draws in order."""

    def __init__(self, *draws):
        self.draws = list(draws)

    def draw(self, *_):
        return self.draws.pop(0)

    roll = random = uniform = normal = draw


@pytest.mark.parametrize(("faces", "score"), [([6, 2, 5, 1, 8, 1, 0], 0.6211), ([0], 0)])
def test_low_roll_scores_the_examples(low_roll, faces, score):
    rng = Scripted(*(face + 1 for face in faces))
    assert low_roll.low_roll(rng) == pytest.approx(score)
    assert rng.draws == []


def test_low_roll_has_no_cap_on_rolls_or_digits(low_roll):
    rng = Scripted(*[2] * 400, 1)
    assert low_roll.low_roll(rng) == pytest.approx(1 / 9)
    assert rng.draws == []


def test_low_roll_moments(low_roll):
    assert low_roll.mean_score() == Fraction(9, 19)
    assert low_roll.score_variance() == Fraction(1971000, 21479861)
    assert round(math.sqrt(low_roll.score_variance() / low_roll.GAMES), 6) == 0.000214


@pytest.mark.parametrize("sides", [2, 3, 6, 10, 16])
def test_low_roll_series_and_ladder_agree_in_any_base(low_roll, sides):
    assert low_roll.means_by_cap(sides)[-1] == low_roll.mean_score(sides)


def test_low_roll_atoms(low_roll):
    chances = dict(low_roll.atoms(Fraction(1, 1000)))
    assert chances[0] == Fraction(1, 10)
    assert chances[Fraction("0.6211")] == Fraction(1, 840)
    assert len(list(low_roll.atoms(Fraction(1, 100)))) == 16


def test_low_roll_cdf_steps_at_atoms_and_is_flat_across_gaps(low_roll):
    cdf = low_roll.chance_at_most
    assert (cdf(-1), cdf(0), cdf(0.5), cdf(1)) == (0, Fraction(1, 10), Fraction(31, 60), 1)
    for score, chance in low_roll.atoms(Fraction(1, 1000)):
        assert cdf(score) - cdf(score - Fraction(1, 10**80)) == chance
    for digit in range(1, 10):
        assert cdf(Fraction(digit, 9)) == pytest.approx((digit + 1) / 10, abs=1e-15)


def test_low_roll_150_rolls_are_often_too_few(low_roll):
    assert round(low_roll.chance_of_overrun(150, low_roll.GAMES), 2) == 0.24


def test_low_roll_check_catches_less_than_for_at_most(chapter, low_roll):
    def play(book):
        return rl.estimate(book.low_roll, book.GAMES, seed=2, args=(10,))

    assert rl.check(play(low_roll), low_roll.mean_score())
    slipped = play(chapter("low_roll", replace=("roll <= last", "roll < last")))
    with pytest.raises(AssertionError, match="disagree"):
        rl.check(slipped, low_roll.mean_score())
    assert rl.check(slipped, low_roll.mean_without_repeats())


def test_stick_chances(stick):
    triangle, acute = stick.TRIANGLE, stick.ACUTE
    assert triangle == Fraction(1, 4)
    assert acute == pytest.approx(0.0794415, abs=5e-8)
    assert stick.chance_by_strips(90) == pytest.approx(3 * math.log(2) - 2, abs=1e-10)
    assert stick.chance_by_strips(180) == pytest.approx(1 / 4)


@pytest.mark.parametrize("degrees", [90, 135, 180])
def test_stick_rules_over_a_lattice_of_cuts(stick, degrees):
    count, golden = 20_000, (math.sqrt(5) - 1) / 2
    cuts = [((i + 0.5) / count, (i + 0.5) * golden % 1) for i in range(count)]
    share = np.mean([stick.makes_triangle(Scripted(*pair), degrees) for pair in cuts])
    assert share == pytest.approx(stick.chance_by_strips(degrees), abs=0.002)


def test_stick_strips_refuse_angles_whose_regions_overlap(stick):
    with pytest.raises(ValueError, match="90 to 180"):
        stick.chance_by_strips(80)


def test_ruler_means(ruler):
    assert ruler.marked_piece(Scripted(9.5, 2, 11)) == 7.5
    assert ruler.mean_length() == Fraction(45, 8)
    assert ruler.mean_length(1, 3, Fraction(1, 2)) == Fraction(15, 32)
    assert ruler.mean_length(mark=0) == 3


def test_ruler_density_jumps_at_the_middle(ruler):
    for x in np.linspace(0.01, 0.99, 20):
        expected = 6 * x * (1 - x) if x < 0.5 else 12 * (1 - x) ** 2
        assert ruler.density(x, 1, 3, 0.5) == pytest.approx(expected)
    sides = [ruler.density(0.5 + nudge, 1, 3, 0.5) for nudge in (-1e-9, 1e-9)]
    assert sides == pytest.approx([1.5, 3])


@pytest.mark.parametrize("setting", [(12, 3, 6), (36, 7, 2), (12, 1, 9), (12, 2, 0)])
def test_ruler_density_matches_the_indicator_mean(ruler, setting):
    length, _, mark = setting
    assert ruler.chance_at_most(length, *setting) == pytest.approx(1)
    jumps = [mark, length - mark]
    mean, _ = quad(lambda x: x * ruler.density(x, *setting), 0, length, points=jumps)
    assert mean == pytest.approx(float(ruler.mean_length(*setting)))


def test_grasshopper_trapezoid(grasshopper):
    heights = [grasshopper.density(Fraction(tenths, 10)) for tenths in (0, 1, 2, 5, 8, 10)]
    assert [18 * height for height in heights] == [10, 15, 20, 20, 20, 10]
    assert max(heights) / min(heights) == 2
    assert grasshopper.near_an_end() == Fraction(1, 3)


@pytest.mark.parametrize("reach", [0.2, 0.35, 0.7, 1.5])
def test_grasshopper_power_iteration_reaches_the_formula(grasshopper, reach):
    centres, history = grasshopper.power_iteration(300, reach, cells=200)
    assert history[-1] == pytest.approx(grasshopper.density(centres, reach))
    near = abs(centres - 0.5) > 0.5 - reach
    assert (history[-1] * near).mean() == pytest.approx(grasshopper.near_an_end(reach))


def test_grasshopper_rules_reach_the_formula(grasshopper):
    swarm = rl.simulate(grasshopper.place_after, 50_000, seed=1)
    assert rl.check(grasshopper.arrivals(swarm, 0, 0.2), Fraction(5, 9))
    assert rl.check(grasshopper.arrivals(swarm, 0.5, 0.2), Fraction(10, 9))


def test_ski_example_race(ski):
    times = 59.2, 60.1, 60.9, 60.6, 59.4, 60.0
    assert ski.race(Scripted(*times), 3) == pytest.approx((119.8, 119.5))
    assert not ski.leader_wins(Scripted(*times), 3)


def test_ski_chances(ski):
    duel = ski.DUEL
    assert duel == Fraction(3, 4)
    assert ski.win_chance(2) == pytest.approx(3 / 4, abs=1e-11)
    assert ski.win_chance(30) == pytest.approx(0.3147108944, abs=5e-11)
    assert ski.win_chance(30, step=0.05, gaps=100) == pytest.approx(ski.win_chance(30), abs=1e-11)


def test_ski_order_statistics_match_closed_forms(ski):
    means = [ski.mean_time(place, 3) * math.sqrt(math.pi) for place in (1, 2, 3)]
    assert means == pytest.approx([-1.5, 0, 1.5])
