"""The IR must do what the bytecode does, whatever the shape of the branches and loops.

Here Python runs the IR step by step. Nothing is compiled, so a great many shapes can be tried.
"""

import random
import re
from functools import cache
from types import CellType, FunctionType

import pytest
from engines import LONG, define
from numba.core import ir

from riddlerlib.native.kinds import NotCompilable
from riddlerlib.native.reading import read

# In a form, each # is an int, each ? a condition, and each @ a variable. `u` may be unset.
INTS = (
    "@ | @ | @ | 1 | 7 | draw(5) | u | (# + #) | (# * 3 % 11) | (# - #) | (# if ? else #) "
    "| (# or #) | (# and #) | (@ := #) | max(#, #) | xs[# % 2] | [#, #][draw(2)] | (#, #)[1] "
    "| sum([@ + k for k in range(draw(3))]) | sum([@ for @ in (1, 5) if draw(2)]) "
    "| sum((#, *xs, #)) | len({#, #}) | {#: #, 3: #}[3] | divmod(#, 4)[1]"
)
CONDITIONS = "draw(2) | draw(3) | # < # | # == # | 0 < # <= # | (? and ?) | (? or ?) | not (?)"
STATEMENTS = (
    "@ = # | @ = # | @ += # | @ = @ = # | @, @ = #, # | @, @, @ = @, @, @ | u = # | # "
    "| xs[# % 2] = # | xs[# % 2] += # | @ = xs[@ % 2] = # | xs[@ % 2], @ = #, # | xs = [#, #] "
    "| xs = @, @ = [#, #] | @, @ = xs = [#, #] | (@, @), @ = (#, #), # | @ = xs[0] = @ = # | pass"
)
LOOPS = "while True: | while True: | while ?: | for @ in range(draw(4)): | for @ in xs: "
LOOPS += "| for @, @ in enumerate(xs): | for xs[0] in (#, #): | for u in range(draw(2)):"
RETURN = "return a, b, c, xs[0], xs[1]"


def filled(rng, forms, depth=2):
    """One of the forms, with its blanks filled in."""

    def fill(blank):
        if blank[0] == "@":
            return rng.choice("abc")
        return filled(rng, INTS if blank[0] == "#" else CONDITIONS, depth - rng.randint(1, 2))

    options = [form for form in forms.split(" | ") if depth > 0 or not re.search("[#?]", form)]
    return re.sub("[#?@]", fill, rng.choice(options))


def block(rng, depth, in_loop, may_leave=True):
    """Some lines, of which the last may be a way out."""

    def under(head, looping=in_loop, may_leave=True):
        inside = block(rng, depth - 1, looping, may_leave)
        return [filled(rng, head), *("    " + line for line in inside)]

    lines = []
    for _ in range(rng.randint(1, 3)):
        shape = rng.random() if depth > 0 else 1
        if shape < 0.25:
            lines += under("if ?:") + under("elif ?:") * (rng.random() < 0.2)
        elif shape < 0.5:
            lines += (loop := under(LOOPS, True, rng.random() < 0.1))
            if loop[0] == "while True:":
                starts = [i for i, x in enumerate(loop) if re.match(r"    (?!el)\S", x)]
                place = len(lines) - len(loop) + rng.choice([*starts, len(loop)])
                way_out = [*under("if draw(3) == 0:", True, False), "    break"]
                lines[place:place] = ["    " + line for line in way_out]
        elif shape < 0.53:
            cases = under("case 0|1:") + under("case @ if ?:") + under("case _:") * rng.randrange(2)
            lines += [filled(rng, "match #:"), *("    " + line for line in cases)]
        else:
            lines.append(filled(rng, STATEMENTS))
        if shape < 0.5 and rng.random() < 0.25:
            lines += under("else:")
    if may_leave and rng.random() < 0.3:
        lines.append(rng.choice([RETURN, *["break", "continue"] * in_loop]))
    return lines


def generated(seed):
    rng = random.Random(seed)
    lines = ["b, c, xs = 2, 3, [4, 5]", "if draw(9): u = 6", *block(rng, 3, False, False), RETURN]
    return "def rules(draw, a):\n" + "".join(f"    {line}\n" for line in lines)


class TooLong(Exception):
    pass


def assume(is_set):
    if not is_set:
        raise UnboundLocalError


STEPS = {
    "tick()": lambda: None,
    "unset": lambda: None,
    "assume({})": assume,
    "loop_over({})": iter,
    "advance({}, {})": lambda items, _: next(zip(items), None),
    "first({})": lambda found: found and found[0],
    "unpack({}, {})": lambda items, _: tuple(items),
    "build_tuple": lambda *items: items,
    "build_list": lambda *items: list(items),
    "call": lambda function, *operands: function(*operands),
    "{}[{}] = {}": lambda items, place, item: items.__setitem__(place, item),
}


@cache
def spelled(form):
    names = [f"x{place}" for place in range(form.count("{}"))]
    source = form.replace("+=", "+").format(*names)
    return STEPS.get(form) or eval(f"lambda {', '.join(names)}: {source}")


def result_of(step, operands, arguments):
    match step.form:
        case "argument":
            return arguments[step.detail]
        case "constant":
            return step.detail[0]
        case "outside":
            return eval(step.detail)
        case "attribute":
            collects = "add" if isinstance(operands[0], set) else "append"
            return getattr(operands[0], step.detail.replace("collect item", collects))
        case "function":
            code = step.detail[0]
            cells = tuple(map(CellType, operands[: len(code.co_freevars)]))
            return FunctionType(code, globals(), None, None, cells)
    return spelled(step.form)(*operands)


def interpreted(function, *arguments):
    values, label = {}, min(function.blocks)
    for _ in range(100_000):
        *steps, last = function.blocks[label].body
        for step in steps:
            if isinstance(step.value, ir.Var):
                values[step.target.name] = values[step.value.name]
            else:
                operands = [values[var.name] for var in step.value.args]
                values[step.target.name] = result_of(step.value, operands, (None, None, *arguments))
        if isinstance(last, ir.Return):
            return values[last.value.name]
        label = last.get_targets()[isinstance(last, ir.Branch) and not values[last.cond.name]]
    raise AssertionError("only the IR goes on for ever")


def played(game, seed):
    """The outcome or the error, and the draws that were made on the way."""
    rng, draws = random.Random(seed), []

    def draw(sides):
        draws.append(sides)
        if len(draws) > 200:
            raise TooLong
        return rng.randrange(sides)

    try:
        return game(draw, 1), draws
    except (TooLong, NameError) as error:
        return isinstance(error, TooLong), draws


@pytest.mark.parametrize("first", range(0, 3000 * LONG or 200, 50))
def test_the_ir_of_a_generated_game_does_what_python_does(first):
    tried = 0
    for source in map(generated, range(first, first + 50)):
        rules = define(re.sub(r"(?m)^( *)((while|for) .*)", r"\1\2\n\1    draw(1)", source))
        try:
            function = read(rules.__code__, "", None, None)
        except (NotCompilable, RuntimeError):  # the second is Numba's, if a loop has no way out
            continue
        tried += 1
        for seed in range(20):
            found = played(lambda *x, function=function: interpreted(function, *x), seed)
            assert found == played(rules, seed), source
    assert tried > 15
