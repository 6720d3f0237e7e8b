"""Exact answers against icepool and NumPy, and plots against seaborn."""

import io
from fractions import Fraction
from functools import partial
from typing import Any

import icepool
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from scipy import stats

import riddlerlib as rl
from benchmarks.timing import against, duration, row, table, timed
from riddlerlib.kernels import coins, dice, streaks, tuned

SQUARES = 400


def _race(work: str, ours: Any, peer: Any, target: float, same: Any = None) -> None:
    our_time, our_answer = timed(ours)
    # icepool remembers its results, so only a first call counts.
    peer_time, peer_answer = timed(peer, repeats=1 if "icepool" in peer.__name__ else 2)
    if not (same(our_answer, peer_answer) if same else our_answer == peer_answer):
        raise AssertionError(f"{work}: the answers differ")
    row(work, duration(our_time), duration(peer_time), against(peer_time / our_time, target))


def streak_icepool() -> Fraction:
    def game(run: int, hit: bool) -> int:
        return run if run == 57 else run + 1 if hit else 0

    return icepool.map(game, 0, icepool.coin(544, 625), repeat=3200).probability(57)


def patterns_icepool() -> dict[tuple[int, ...], int]:
    return dict(icepool.d20.pool(40).all_counts().items())


def move(square: int, roll: int) -> int:
    """A race to the last square, in which every 17th square slides back by 11."""
    square = min(square + roll, SQUARES)
    return square - 11 if square % 17 == 0 else square


def race_step(rng: Any, square: int) -> tuple[int, bool]:
    square = move(square, rng.roll(6))
    return square, square == SQUARES


def race_icepool() -> Fraction:
    return icepool.Die([0]).mean_time_to_absorb(move, icepool.d6)


def rings_numpy() -> int:
    count, chunk = 0, np.arange(2**16, dtype=np.uint32)  # small enough to stay in the cache
    for start in range(0, 2**26, len(chunk)):
        rings = chunk + np.uint32(start)
        count += len(chunk) - int(np.count_nonzero(rings & (rings >> 1 | rings << 25)))
    return count


def exact_answers() -> None:
    table("Exact answers", "Work", "Ours", "Peer", "Ratio")
    streak = partial(streaks.streak_chance, Fraction(544, 625), 57, 3200)
    _race("Streak of 57 in 3,200 games (icepool)", streak, streak_icepool, 30)
    _race("Patterns of 40d20 (icepool)", partial(dice.pattern_counts, 40, 20), patterns_icepool, 50)
    _race("400-state race (icepool)", lambda: rl.Chain(race_step, 0).mean_steps(), race_icepool, 20)
    _race("All 2^26 rings (NumPy)", lambda: sum(coins.count_rings(26)), rings_numpy, 10)


def _saved(draw: Any, data: Any) -> np.ndarray:
    """Draw and save a figure, and give the points of its longest line."""
    figure, ax = plt.subplots()
    draw(data, ax=ax)
    figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)
    return max((np.asarray(line.get_xydata()) for line in ax.lines), key=len)


def _same_curve(ours: np.ndarray, theirs: np.ndarray, tolerance: float) -> bool:
    points = stats.uniform(0.05, 0.9).rvs(200, random_state=1)
    heights = [np.interp(points, *curve[np.isfinite(curve[:, 0])].T) for curve in (ours, theirs)]
    return bool(np.median(np.abs(heights[0] - heights[1])) < tolerance)


def plots() -> None:
    plt.switch_backend("agg")
    table("2,000,000 values, drawn and saved", "Work", "Ours", "seaborn", "Ratio")
    bell = rl.simulate(lambda rng: rng.normal(0.5, 0.2), 2e6, 1)
    scores = rl.simulate(tuned.low_roll, 2e6, 1)
    scott = scores.values.std() * scores.kept**-0.2  # seaborn's bandwidth
    for work, ours, theirs, sample, target in [
        ("KDE, normal", rl.plot.kde, sns.kdeplot, bell, 30),
        (
            "KDE, low roll",
            partial(rl.plot.kde, atoms=False, bandwidth=scott),
            sns.kdeplot,
            scores,
            30,
        ),
        ("CDF, normal", rl.plot.cdf, sns.ecdfplot, bell, 10),
        ("CDF, low roll", rl.plot.cdf, sns.ecdfplot, scores, 10),
    ]:

        def peer(theirs: Any = theirs, sample: Any = sample) -> np.ndarray:
            return _saved(theirs, sample.values)

        same = partial(_same_curve, tolerance=0.02)
        _race(work, partial(_saved, ours, sample), peer, target, same)
    marked, _ = timed(partial(_saved, rl.plot.kde, scores))
    row("KDE, low roll, point masses marked", duration(marked), "cannot", "")
