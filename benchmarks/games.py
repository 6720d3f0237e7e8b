"""Ten unlike games, written as a reader would, from two draws a trial to thousands."""

from typing import Any

import numpy as np


def best_of_two(rng: Any, sides: int) -> int:
    return max(rng.roll(sides), rng.roll(sides))


def broken_stick(rng: Any, length: float) -> bool:
    a, b = length * rng.random(), length * rng.random()
    left, right = min(a, b), max(a, b)
    return max(left, right - left, length - right) < length / 2


def craps(rng: Any, sides: int) -> bool:
    point = rng.roll(sides) + rng.roll(sides)
    if point == 7 or point == 11:
        return True
    if point == 2 or point == 3 or point == 12:
        return False
    while True:
        throw = rng.roll(sides) + rng.roll(sides)
        if throw == point or throw == 7:
            return throw == point


def heads_in_a_row(rng: Any, wanted: int) -> int:
    flips = heads = 0
    while heads < wanted:
        heads = heads + 1 if rng.chance(0.5) else 0
        flips += 1
    return flips


def birthdays(rng: Any, days: int) -> int:
    taken = np.zeros(days, np.bool_)
    people = 0
    while True:
        people += 1
        day = rng.roll(days) - 1
        if taken[day]:
            return people
        taken[day] = True


def low_roll(rng: Any, sides: int) -> float:
    score, place, shrink, last = 0.0, 1.0, 1 / sides, sides - 1
    while last > 0:
        digit = rng.roll(sides) - 1
        if digit <= last:
            place *= shrink
            score += digit * place
            last = digit
    return score


def fastest_racer(rng: Any, racers: int) -> float:
    best = rng.normal()
    for _ in range(racers - 1):
        best = min(best, rng.normal())
    return best


def matching_cards(rng: Any, cards: int) -> int:
    deck = np.arange(cards)
    rng.shuffle(deck)
    matches = 0
    for place in range(cards):
        matches += deck[place] == place
    return matches


def gamblers_ruin(rng: Any, stake: int) -> int:
    purse, bets = stake, 0
    while 0 < purse < 2 * stake:
        purse += 1 if rng.chance(0.49) else -1
        bets += 1
    return bets


def has_streak(rng: Any, p: float, length: int, games: int) -> bool:
    streak = 0
    for _ in range(games):
        streak = streak + 1 if rng.chance(p) else 0
        if streak == length:
            return True
    return False


def longest_streak(rng: Any, p: float, games: int) -> int:
    streak = longest = 0
    for _ in range(games):
        streak = streak + 1 if rng.chance(p) else 0
        longest = max(longest, streak)
    return longest


# Each game, its arguments, and about how many draws a trial takes.
GAMES: list[tuple[Any, tuple[Any, ...], int]] = [
    (best_of_two, (20,), 2),
    (broken_stick, (1.0,), 2),
    (craps, (6,), 7),
    (heads_in_a_row, (3,), 14),
    (low_roll, (10,), 10),
    (birthdays, (365,), 25),
    (fastest_racer, (30,), 30),
    (matching_cards, (52,), 51),
    (gamblers_ruin, (20,), 380),
    (has_streak, (0.8704, 57, 3200), 3000),
]
