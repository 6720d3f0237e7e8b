import math
import os
import signal
import subprocess
import sys
import textwrap
from fractions import Fraction

import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from scipy import stats

import riddlerlib as rl
from riddlerlib.native.driver import driver
from riddlerlib.rules.draws import Draws

DECK = [(rank, suit) for rank in range(4) for suit in range(2)]
LADDERS = {2: 5, 7: 1}


def best_of_two(rng, sides):
    return max(rng.roll(sides), rng.roll(sides))


def test_a_seed_fixes_the_result_whatever_the_workers():
    def rules(rng):
        x = rng.normal()
        rng.given(x > -1)
        return x

    samples = [rl.simulate(rules, 100_001, 5, workers=n) for n in (1, 2, 7)]
    assert all(np.array_equal(sample.values, samples[0].values) for sample in samples)
    estimates = {rl.estimate(rules, 100_001, 5, workers=n) for n in (1, 2, 7)}
    assert len(estimates) == 1
    assert estimates.pop().value == pytest.approx(samples[0].values.mean(), rel=1e-12)
    assert not np.array_equal(rl.simulate(rules, 100, 6).values[:9], samples[0].values[:9])
    assert len(np.unique(samples[0].values)) == samples[0].kept  # no block repeats another


def test_an_estimate_is_the_same_when_python_plays_some_of_the_games():
    def rules(rng):
        return rng.random() + (10 ** -rng.roll(3) if rng.chance(1, 1000) else 0)

    mixed, plain = (rl.estimate(rules, 300_000, 1, compiled=c) for c in (True, False))
    assert mixed.engine == "compiled" and mixed == plain


def test_new_arguments_need_no_new_compile():
    def loaded(bonus, deck):
        return lambda rng, sides: rng.roll(sides) + bonus + deck[-1]

    rl.estimate(loaded(0, [0]), 10, args=(20,), compiled=True)
    before = driver.cache_info().misses
    games = rl.simulate(loaded(2, [1, 5]), 1e3, args=(1,), compiled=True)
    assert games.values.tolist() == [8] * 1000 and games.engine == "compiled"
    assert driver.cache_info().misses == before


def test_neighbouring_blocks_are_uncorrelated():
    blocks = rl.simulate(lambda rng: rng.random(), 256 * 20_000, 1).values.reshape(-1, 256)
    for game in range(3):
        assert stats.pearsonr(blocks[:-1, game], blocks[1:, game]).pvalue > 1e-6
        assert stats.kstest(blocks[:, game], "uniform").pvalue > 1e-6


def test_roll_redraws_the_words_that_would_bias_it():
    # With this many sides, about one word in 8,000 is spare.
    def rules(rng):
        return rng.roll(3 * 2**50)

    fast, plain = (rl.simulate(rules, 50_000, 1, compiled=c) for c in (True, False))
    assert np.array_equal(fast.values, plain.values)

    class Scripted(Draws):
        words = iter([0, 2**63 - 1])

        def _bits(self, count):
            return next(self.words)

    assert Scripted().roll(6) == 6  # the word 0 is one of the two spare ones


def test_normal_draws_fit_in_the_body_and_the_tail():
    sample = rl.simulate(lambda rng: rng.normal(), 4e6, 1)
    assert stats.kstest(sample.values[:500_000], "norm").pvalue > 1e-6
    assert rl.check(sample.map(np.square).mean(), 1)
    for x in (3.0, 3.7, 4.0):
        far = rl.estimate(lambda rng, x: abs(rng.normal()) > x, 6e7, 2, (x,))
        assert rl.check(far, 2 * stats.norm.sf(x))


def craps(rng):
    def throw():
        return rng.roll(6) + rng.roll(6)

    point = throw()
    if point in (7, 11) or point in [2, 3, 12]:
        return point in (7, 11)
    while (total := throw()) not in (7, point):
        pass
    return total == point


def monty(rng):
    doors = [1, 2, 3]
    car, pick = rng.choice(doors), rng.roll(3)
    opened = rng.choice([door for door in doors if door not in (car, pick)])
    return 6 - pick - opened == car


def shared_birthday(rng):
    return len(set(rng.roll(365) for _ in range(23))) < 23  # noqa: C401


def pair(rng):
    deck = DECK.copy()
    rng.shuffle(deck)
    return deck[0][0] == deck[1][0]


def derangement(rng):
    hats = np.arange(5)
    rng.shuffle(hats)
    return not np.any(hats == np.arange(5))


def de_mere(rng):
    return any(rng.roll(6) == 6 for _ in range(4))


def drop_lowest(rng):
    return sum(sorted(rng.roll(6) for _ in range(4))[1:])


def quarter_circle(rng):
    return math.hypot(rng.random(), rng.uniform(0, 1)) ** 2 < 1


def two_children(rng):
    boys = [rng.chance(Fraction(1, 2)) for _ in range(2)]
    rng.given(any(boys))
    return all(boys)


def no_double_heads(rng):
    return "HH" not in "".join([rng.choice("HT") for _ in range(5)])


def one_move(rng):
    square = rng.roll(8)
    return LADDERS.get(square, square)


def empty_boxes(rng):
    boxes = np.zeros(3, dtype=int)
    for _ in range(3):
        boxes[rng.roll(3) - 1] += 1
    return (boxes == 0).sum()


@pytest.mark.parametrize(
    "rules, answer, bounded",
    [
        (craps, Fraction(244, 495), False),
        (monty, Fraction(2, 3), True),
        (shared_birthday, 1 - Fraction(math.perm(365, 23), 365**23), False),
        (pair, Fraction(1, 7), True),
        (derangement, Fraction(44, 120), True),
        (de_mere, Fraction(671, 1296), True),
        (drop_lowest, Fraction(15869, 1296), True),
        (quarter_circle, math.pi / 4, False),
        (two_children, Fraction(1, 3), True),
        (no_double_heads, Fraction(13, 32), True),
        (one_move, Fraction(33, 8), True),
        (empty_boxes, Fraction(8, 9), True),
    ],
)
def test_textbook_puzzles_compile_as_written(rules, answer, bounded, capsys):
    assert rl.check(rl.estimate(rules, 300_000, 1, compiled=True), answer)
    assert capsys.readouterr().err == ""
    if bounded:
        assert rl.exact(rules).mean() == answer


def test_a_strategy_is_an_argument(capsys):
    def reroll(rng, keeps):
        first = rng.roll(6)
        return first if keeps(first) else rng.roll(6)

    assert rl.check(rl.estimate(reroll, 1e5, 1, (lambda x: x > 3,)), Fraction(17, 4))
    assert rl.check(rl.estimate(reroll, 1e5, 1, (lambda x: x < 4,)), Fraction(11, 4))
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("cards", [0, 1, 2, 9, 200])
def test_compiled_sorting_is_pythons(cards, capsys):
    def rules(rng, cards):
        hand = [rng.roll(50) for _ in range(cards)]
        both = sorted(hand) + sorted(hand, reverse=True)
        return sum(place * card for place, card in enumerate(both))

    fast, plain = (rl.simulate(rules, 300, 1, (cards,), compiled=c) for c in (True, False))
    assert np.array_equal(fast.values, plain.values) and capsys.readouterr().err == ""


def test_strings_and_arrays_survive_as_arguments(capsys):
    def wait(rng, pattern, cost):
        flips = ""
        while not flips.endswith(pattern):
            flips += "H" if rng.chance(0.5) else "T"
        return len(flips) * cost[0]

    assert rl.check(rl.estimate(wait, 1e5, 1, ("HT", np.array([2]))), 8)
    assert capsys.readouterr().err == ""


def test_tuple_outcomes_keep_their_types():
    def rules(rng):
        face = rng.roll(4)
        return face, face > 3, face / 2

    games = rl.simulate(rules, 50_000, 1)
    assert games.values.shape == (50_000, 3)
    assert [dtype.kind for dtype in games.to_frame().dtypes] == ["i", "b", "f"]
    truths = (Fraction(5, 2), Fraction(1, 4), 1.25)
    assert rl.exact(rules).mean() == truths
    for part, mean, truth in zip(games, rl.estimate(rules, 50_000, 1), truths, strict=True):
        assert rl.check(part.mean(), truth) and rl.check(mean, truth)
    assert rl.check(games.pmf((4, True, 2.0)), 0.25)


def test_given_counts_attempts_and_guards_what_follows(capsys):
    def rules(rng):
        x = rng.roll(4) - 1
        rng.given(x != 0)
        return 6 // x

    games = rl.simulate(rules, 40_000, 1)
    assert games.trials == 40_000 and games.kept == len(games.values)
    assert rl.check(games.share_kept(), 0.75) and capsys.readouterr().err == ""
    assert set(games.values) == {2, 3, 6}
    assert rl.exact(rules).mean() == Fraction(11, 3)


def test_a_weighted_mean_is_not_self_normalised():
    def ten_sixes(rng):
        for _ in range(10):
            six = rng.chance(9, 10)
            rng.weight(Fraction(10, 54) if six else 0)
        return True

    assert rl.exact(ten_sixes).mean() == Fraction(1, 6**10)
    games = rl.simulate(ten_sixes, 1e5, 1)
    assert rl.check(games.mean(), 6.0**-10) and rl.check(rl.estimate(ten_sixes, 1e5, 2), 6.0**-10)
    assert list(games.to_frame()) == ["value", "weight"]


def python(script, **options):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def test_import_and_use_change_no_global_state():
    script = """
        import random, matplotlib, numpy as np, pandas as pd
        def state():
            settings = {k: v for k, v in dict.items(matplotlib.rcParams) if k != "backend"}
            return (settings, random.getstate(), str(np.random.get_state()), np.geterr(),
                    np.get_printoptions(), pd.get_option("display.precision"))
        before = state()
        from riddlerlib import *
        simulate(lambda rng: rng.roll(6), 10)
        print(state() == before)
    """
    assert python(script).communicate()[0] == "True\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")
def test_a_long_run_shows_progress_and_ctrl_c_stops_it():
    import pty
    import termios

    script = """
        import signal, riddlerlib as rl
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def rules(rng, rarity):
            while rng.chance(rarity) and rarity < 1e-3:
                while rng.roll(6) < 7:
                    pass
            return rng.roll(6)
        try:
            rl.estimate(rules, 1e15, 1, (1e-7,), max_steps=1e18)
        except KeyboardInterrupt:
            print(rl.estimate(rules, 1000, 1, (0.0,)).kept)
    """
    terminal, screen = pty.openpty()
    termios.tcsetwinsize(screen, (24, 80))
    process = python(script, stderr=screen, env=os.environ | {"RIDDLER_BUILD": ""})
    os.close(screen)
    try:
        shown = b""
        while b"trials/s" not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0] == "1000\n"
    finally:
        process.kill()
        os.close(terminal)


@pytest.mark.parametrize("building, has_bar", [("", True), ("1", False)])
def test_a_notebook_shows_progress_except_in_the_build(building, has_bar):
    source = """
        import time, riddlerlib as rl
        def slow(rng):
            time.sleep(0.001)
            return rng.roll(6)
        rl.estimate(slow, 1500, compiled=False)
    """
    notebook = new_notebook(cells=[new_code_cell(textwrap.dedent(source))])
    NotebookClient(notebook).execute(env=os.environ | {"RIDDLER_BUILD": building})
    streams = [output for output in notebook.cells[0].outputs if output.output_type == "stream"]
    assert any("trials/s" in stream.text for stream in streams) == has_bar
