"""Where compiled code could differ from Python, it gives up or is never made."""

import math
import types
from fractions import Fraction
from statistics import mode

import numba
import numpy as np
import pytest
from engines import compare
from prompt import RARELY, define, rarely

import riddlerlib as rl


def run(rules, *args, **options):
    return rl.simulate(rules, 200_000, 1, args, **options, compiled=True)


def test_edited_global_table_and_helper_take_effect(capsys):
    scope = define(
        "BONUS = 1\nTABLE = np.array([10])\nLIST = [100]\nJUMPS = {1: 1000}\n"
        "def helper(): return 10000\n"
        "def rules(rng): return BONUS + TABLE[0] + LIST[0] + JUMPS.get(rng.roll(1), 0) + helper()"
    )
    answers = [rl.estimate(scope["rules"], 300, compiled=True).value]
    for edit in [
        "BONUS = 2",
        "TABLE[0] = 20",
        "LIST[0] = 200",
        "JUMPS[1] = 2000",
        "def helper(): return 20000",
    ]:
        exec(edit, scope)
        answers.append(rl.estimate(scope["rules"], 300, compiled=True).value)
    assert answers == [11111, 11112, 11122, 11222, 12222, 22222]
    assert "plain Python" not in capsys.readouterr().err


def test_edited_closure_module_and_njit_helper_take_effect(capsys):
    settings = types.ModuleType("settings")
    scope = define("SIDES = 1\ndef helper(): return SIDES")
    settings.bonus, helper, extra = 10, numba.njit(scope["helper"]), 100

    def rules(rng):
        return helper() + settings.bonus + extra

    assert rl.estimate(rules, 300, compiled=True).value == 111
    scope["SIDES"], settings.bonus, extra = 2, 20, 200
    assert rl.estimate(rules, 300, compiled=True).value == 222
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "expression",
    [
        "2**n",
        "6 * 10 ** (69 - n)",
        "1 << n",
        "2**50 >> n",
        "n * 2**50 * 2**50",
        "2**51 + 2**51 * (n - 69) + 2**51 + 2**51 + 1",
        "sum([2**51 for _ in range(n * n)])",
        "sum(-(2**51) for _ in range(n * n))",
        "int(2.0**n)",
        "math.floor(2.0**n)",
        "round(2.0**n)",
        "pow(3, n)",
        "math.factorial(n)",
        "math.comb(n, 35)",
        "math.prod([n] * n)",
    ],
)
def test_rare_overflow_gives_pythons_answer(expression, capsys):
    values = run(rarely(f"return {expression}"), 70).values
    assert capsys.readouterr().err == ""  # so the guards were at work
    assert set(values.tolist()) == {1, eval(expression, {"n": 70, "math": math})}


def test_overflow_in_a_helpers_loop_is_caught(capsys):
    def doubled(times):
        stake = 1
        while times > 0:
            stake += stake
            times -= 1
        return stake

    assert (
        run(rarely("return doubled(n) // 2**30 // 2**30", doubled=doubled), 70).values.max() == 1024
    )
    assert "plain Python" not in capsys.readouterr().err


def test_huge_constants_and_arguments_are_exact():
    assert rl.simulate(lambda rng: 2**63 - 1 + rng.roll(1), 300, compiled=True).values[0] == 2**63
    assert rl.simulate(lambda rng, n: n + 1, 300, args=(2**63 - 1,)).values[0] == 2**63


@pytest.mark.parametrize(
    "statements, value",
    [
        ("purse = [0, 0]\npurse[0] += 0.5\nreturn purse[0]", 0.5),
        ("purse = [1]\npurse += [0.5]\nreturn purse[1]", 0.5),
        ("return (np.full(1, 1) << n)[0]", 0),
        ("return ~(n > 0)", -2),
        ("x = 0.5\nif n:\n    x = 2**52 * (n - 68) + 1\nreturn int(x) % 10", 3),
        ("return 5 + (n / 20 in (3, 4))", 5),
        ("return (np.full(1, n, np.int8) * 2)[0]", -116),
        ("return (np.full(1, 2**50) * 2**14)[0]", 0),
    ],
)
def test_containers_keep_pythons_and_numpys_meaning(statements, value):
    assert set(run(rarely(statements), 70).values.tolist()) == {1, value}


@pytest.mark.parametrize(
    "statements, value, compiles",
    [
        ("return LONG[n] + LONG[-1] + len(LONG) + sum(LONG[:3]) + (n in LONG)", 10_073, True),
        ("deck = list(LONG)\nrng.shuffle(deck)\nreturn max(deck)", 4999, True),
        ("return (LONG + LONG)[n]", 70, False),
        ("return (LONG[n:] * 2)[0]", 70, False),
        ("deck = LONG.copy()\ndeck[0] = 0.5\nreturn deck[0]", 0.5, False),
    ],
)
def test_a_long_list_is_still_a_list(statements, value, compiles, capsys):
    assert set(run(rarely(statements, LONG=list(range(5000))), 70).values.tolist()) == {1, value}
    assert not (compiles and capsys.readouterr().err)


@pytest.mark.parametrize(
    "statements, error, message",
    [
        ("return np.zeros(3)[n]", IndexError, "out of bounds"),
        ("return np.zeros(3)[np.array([n])][0]", IndexError, "out of bounds"),
        ("a = np.zeros((3, 3))\na[0, n] = 1", IndexError, "out of bounds"),
        ("return np.zeros(3).flat[n]", IndexError, "out of bounds"),
        ("return [1, 2, 3][n]", IndexError, "out of range"),
        ("return (1, 2, 3)[-n]", IndexError, "out of range"),
        ("return", rl.RulesError, "every branch a `return`"),
        ("return math.nan", rl.RulesError, "returned nan"),
        ("return n * 1e308", rl.RulesError, "returned inf"),
        ("return math.sqrt(-n) > 0", ValueError, "domain|nonnegative"),
        ("return 1 // (n - 70)", ZeroDivisionError, "zero"),
        ("if n < 0:\n    prize = 5\nreturn prize", UnboundLocalError, "prize"),
        ("a = np.zeros(1, np.uint8)\na[0] = 4 * n", OverflowError, "out of bounds"),
        ("a = np.full(1, n, np.int8)\na[0] += n", FloatingPointError, "overflow"),
        ("return rng.chance(n)", rl.RulesError, "from 0 to 1; got 70"),
        ("return rng.chance(n, 10)", rl.RulesError, "got 70 in 10"),
        ("return rng.roll(n - 70)", rl.RulesError, "sides.*got 0"),
        ("return rng.roll(n / 4)", rl.RulesError, "sides.*got 17.5"),
        ("rng.weight(-n)", rl.RulesError, "not negative"),
        ("rng.shuffle(np.zeros((2, 2)))", rl.RulesError, "one-dimensional"),
        ("while n:\n    pass", rl.LimitError, "max_steps"),
        ("while rng.roll(6) != 7:\n    pass", rl.LimitError, "max_steps"),
    ],
)
def test_a_rare_mistake_is_reported_by_both_engines(statements, error, message):
    rules = rarely(statements)
    with pytest.raises(error, match=message):
        run(rules, 70, max_steps=10_000)
    with pytest.raises(
        error, match=message if error is not rl.LimitError else "max_steps|no bound"
    ):
        rl.exact(rules, (70,), max_steps=10_000)


@pytest.mark.parametrize("mode, step", [("divide", "/ (n - 70)"), ("under", "* 1e-300 * 1e-300")])
def test_numpys_settings_for_errors_hold_in_both_engines(mode, step):
    rules = rarely(f"return int(np.ones(1)[0] {step} > 0)")
    with np.errstate(**{mode: "raise"}), pytest.raises(FloatingPointError, match=mode):
        run(rules, 70)


def test_the_limit_on_a_games_length_can_be_raised():
    def rules(rng, n):
        return sum(1 for _ in range(n if rng.chance(1, RARELY) else 1))

    with pytest.raises(rl.LimitError, match="1,000,000 times"):
        run(rules, 3_000_000)
    with pytest.raises(rl.LimitError, match="2,000,000 times"):
        run(rules, 3_000_000, max_steps=2e6)
    assert run(rules, 3_000_000, max_steps=4e6).values.max() == 3_000_000


@pytest.mark.parametrize("fold", ["any", "all", "sum", "tuple"])
def test_both_engines_count_a_generators_turns_once(fold):
    rules = rarely(f"{fold}({fold == 'all'} for _ in range(n))")
    for compiled in (True, False):
        assert rl.estimate(rules, 100_000, 1, (6000,), max_steps=7000, compiled=compiled).value == 1


def test_endless_recursion_is_an_error_not_a_crash():
    scope = define("def deeper(n): return 1 + deeper(n + 1)")
    with pytest.raises(rl.LimitError, match="called itself"):
        run(rarely("return deeper(n)", deeper=scope["deeper"]), 70)


def test_uncompilable_rules_get_the_same_draws_and_one_note(capsys):
    def with_mode(rng):
        dice = [rng.roll(6) for _ in range(5)]
        return dice.count(mode(dice)) + rng.normal()

    def with_count(rng):
        dice = [rng.roll(6) for _ in range(5)]
        return max(dice.count(face) for face in dice) + rng.normal()

    fast = rl.simulate(with_count, 2000, 7, compiled=True)
    assert capsys.readouterr().err == ""
    for _ in range(2):
        np.testing.assert_allclose(
            rl.simulate(with_mode, 2000, 7, compiled=True).values, fast.values
        )
    notes = capsys.readouterr().err.splitlines()
    assert len(notes) == 1
    assert "line" in notes[0] and "mode" in notes[0]


def test_a_list_can_be_spread_into_a_tuple():
    assert compare(lambda rng: (*[rng.roll(6)] * rng.roll(3), 7)[rng.roll(2) - 1]) == 200


def test_fractions_that_floats_would_spoil_stay_exact():
    def rules(rng, step):
        return step + step + step == 3 * step * rng.roll(1) and step * 3 == Fraction(3, 10)

    assert rl.estimate(rules, 1000, args=(Fraction(1, 10),), compiled=True).value == 1


@pytest.mark.parametrize(
    "tie", ["TENTH * 3 == Fraction(3, 10)", "0 <= Fraction(3, 10) - TENTH * 3 < n"]
)
def test_a_rare_tie_between_fractions_is_a_tie(tie, capsys):
    assert run(rarely(f"return 5 + ({tie})", TENTH=Fraction(1, 10)), 70).values.max() == 6
    assert capsys.readouterr().err == ""


def test_try_in_the_rules_cannot_swallow_a_guard():
    rules = rarely("try:\n    return 2**n\nexcept Exception:\n    return -1")
    assert run(rules, 70).values.max() == 2**70


def test_a_plan_compiles_and_so_does_a_branch_that_is_never_taken():
    def reroll(rng, targets=None):
        face = rng.roll(6)
        keep = (
            rng.decide([True, False], knowing=(face, "first"))
            if targets is None
            else face > targets[0]
        )
        return face if keep else rng.roll(6)

    by_plan = rl.simulate(rl.best(reroll), 2000, 1, compiled=True)
    by_hand = rl.simulate(reroll, 2000, 1, ([3],), compiled=True)
    assert by_plan.engine == by_hand.engine == "compiled"
    assert by_plan.values.tolist() == by_hand.values.tolist()
    with pytest.raises(rl.RulesError, match="rl.best"):
        rl.simulate(reroll, compiled=True)
