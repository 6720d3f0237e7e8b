"""Whole games, generated at random from a typed grammar, must play as they do in Python."""

import random
import re

import pytest
from engines import LONG, compare, define, rows_used

# A <name> is an expression of that type. The first form of each has no parts.
FORMS = {
    "int": "i | j | rng.roll(6) | 3 | -2 | n | <int> + <int> | <int> - <int> | <int> * <int> "
    "| <int> // 3 | <int> % 7 | <int> % rng.roll(5) | max(<int>, <int>) | abs(<int>) | len(<list>) "
    "| sum(<list>) | xs[<int> % 3] | <list>.count(<int>) | int(<float>) | round(<mixed>) "
    "| math.floor(<fraction>) | <int> + <bool> | (<int> if <bool> else <int>) | (j := <int>) "
    "| d.get(<int>, <int>) | c[<text>] | len(s) | len(<text>) | bump(xs, <int>) | p[0] "
    "| sum(k * v for k, v in d.items()) | sum(k + n for k in <list> if k % 2) | (<int> or <int>) "
    "| max(<list>, default=<int>) | min(xs, key=lambda k: k % 3) | twice(<int>) | rng.choice(xs) "
    "| <purse>.coins | <purse>.spend(<int>) | <card>.rank | climb(rng, <int> % 4) | q[-1] "
    "| len(<tuple>) | max(<loop>, default=0) | sum(<loop>) | len(set(<loop>)) | ord(<text>[-1]) "
    "| next(z, <int>) | g[<int> % 2][0] | next((k for k in <loop> if k > 2), 0) "
    "| c.most_common(1)[0][1]",
    "float": "x | rng.random() | 0.1 | 2.5 | <float> + <mixed> | <int> * <float> | <int> / 4 "
    "| float(<fraction>) | <float> // 0.3 | <float> % 1.5 | math.sqrt(abs(<mixed>)) "
    "| <float> ** 2 | round(<float>, 2) | <fraction> * <float> | rng.normal(<int>, 1) "
    "| math.hypot(<mixed>, <float>) | min(<float>, <float>)",
    "mixed": "m | i | x | <mixed> + <int> | <mixed> * <mixed> | max(<int>, <float>) | -<mixed> "
    "| (<int> if <bool> else <float>) | sum(k / 10 for k in <list>) | p[1] | <mixed> // 2",
    "fraction": "f | Fraction(1, 10) | Fraction(<int>, rng.roll(9)) | <fraction> + <fraction> "
    "| <fraction> * <int> | <int> - <fraction> | <fraction> / 3 | max(<fraction>, f)",
    "bool": "rng.chance(0.5) | last is None | last == i | <int> < <int> | <mixed> >= <mixed> "
    "| <fraction> == <fraction> | <fraction> < <int> | not <fraction> | <text> < <text> "
    "| <int> in <list> | <int> in d | <int> not in s | <text> in <text> | (<bool> and <bool>) "
    "| (<bool> or <bool>) | any(k > rng.roll(6) for k in <list>) | <list> == <list> "
    "| p < (<int>, <mixed>) | <text>.endswith(<text>) | 0 < <int> <= <int> | bool(<list>) "
    "| <purse> is <purse> | <card> < <card> | <card> in [<card>, <card>] | <tuple> < <tuple> "
    "| w == <int> | w == <text> | set(<list>) <= s | <tuple> in {u, <tuple>} | <list> in g",
    "text": "t | 'a' | 'é♠' | rng.choice('ab') | rng.choice(WORDS) | <text> + <text> "
    "| f'{<int>}-' | <text>[1:] | <text>[::-1] | (<text> if <bool> else <text>) "
    "| max(<text>, <text>) | <card>.suit | str(w) | <text> * 2 | '-'.join(map(str, <list>))",
    "list": "xs | ys | DECK.copy() | [<int>, <int>] | <list> + <list> | <list>[1:] | <list>[::-2] "
    "| sorted(<list>) | sorted(<list>, key=lambda k: k % 2, reverse=<bool>) | [<int>] * 2 "
    "| [k + rng.roll(2) for k in <list> if k != n] | list(d) | sorted(s) | rng.sample(xs, 2) "
    "| [a * b for a, b in zip(<list>, <list>)] | [i for i in range(rng.roll(3))] "
    "| <purse>.past | g[<int> % 2] | list(<loop>) | [*<tuple>, <int>] | sorted(s ^ set(<list>))",
    "tuple": "u | tuple(<loop>) | <tuple> + (<int>,) | <tuple>[1:] | tuple(sorted(<tuple>))",
    "loop": "xs | q | u | z | range(3) | <list> | reversed(<list>) | d.values() "
    "| itertools.accumulate(<loop>) | itertools.islice(itertools.cycle(<loop>), 5) "
    "| [a - b for a, b in itertools.pairwise(<list>)] | [a * b for a, b in enumerate(<loop>)] "
    "| [sum(a) for a in itertools.combinations(<list>[:4], 2)] "
    "| [len(list(a)) for _, a in itertools.groupby(<list>)] | [bump(xs, a) for a in <loop>]",
    "purse": "o | Purse(1, [2]) | Purse(<int>, <list>) | (<purse> if <bool> else <purse>)",
    "card": "e | Card(<int>, <text>) | rng.choice(CARDS) | max(<card>, <card>)",
}
STATEMENTS = (
    "i = <int> | j += <int> | i, j = j, <int> | x = <float> | m = <mixed> | m += <int> "
    "| f = <fraction> | t = <text> | ys = <list> | ys = xs | xs[<int> % 3] = <int> "
    "| ys.append(<int>) | ys += <list> | xs.sort() | rng.shuffle(ys) | ys.insert(<int>, <int>) "
    "| d[<int>] = <int> | c[<text>] += 1 | s.add(<int>) | s.discard(<int>) | p = (<int>, <mixed>) "
    "| last = <int> | last = None | rng.given(<bool> or rng.chance(0.9)) | rng.weight(0.5) "
    "| xs[0], xs[1] = xs[1], <int> | heapq.heappush(ys, <int>) | heapq.heapify(xs) "
    "| o = <purse> | o.coins += <int> | o.past = <list> | e = <card> | u = <tuple> | t += <text> "
    "| q.append(<int>) | q.rotate(<int>) | q.extend(<loop>) | j = q.popleft() | w = <text> "
    "| w = <int> | g[<int> % 2] = <list> | g[0].append(<int>) | g = [<list>] * 2 "
    "| i, *ys = <list> | ys[1:2] = <list> | d.pop(<int>, 0) | z = iter(<list>[:])"
)
BLOCKS = "if <bool>: | if rng.chance(1, 20): | for _ in range(rng.roll(3)): "
BLOCKS += "| for i in <list>[:4]: | for i, j in enumerate(<list>[:3]): | while rng.chance(0.5): "
BLOCKS += "| for j in itertools.islice(<loop>, 4): | for i, j in zip(<loop>, range(3)): "
BLOCKS += "| while True:"
START = """
WORDS, DECK = ["", "ab", "b"], [4, 1, 3, 1]

def bump(items, by):
    items[0] += by
    return items[0]

def climb(rng, k):
    return rng.roll(2) + climb(rng, k - 1) if k else 0

@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str

CARDS = [Card(1, "a"), Card(1, "b"), Card(3, "")]

class Purse:
    def __init__(self, coins, past):
        self.coins, self.past = coins, past

    def spend(self, cost):
        self.past.append(self.coins)
        self.coins -= cost
        return len(self.past)

def rules(rng, n):
    def twice(k):
        return 2 * k + n

"""
#: A variable's first value, and what the outcome shows of it.
VARIABLES = {
    "i": ("1", "i"),
    "j": ("2", "j"),
    "x": ("0.5", "x"),
    "m": ("0", "m"),
    "f": ("Fraction(1, 3)", "f"),
    "t": ("'a'", "t"),
    "last": ("None", "last == 1"),
    "p": ("(1, 2)", "p"),
    "xs": ("[3, 1, 2]", "xs[0], xs[1], len(xs)"),
    "ys": ("[5]", "len(ys), ys[-1] if ys else 0"),
    "d": ("{1: 2}", "len(d), sum(d.values())"),
    "c": ("Counter(['a'])", "len(c), c['a']"),
    "s": ("{1}", "len(s)"),
    "q": ("deque([1, 2, 3])", "len(q), sum(k * v for k, v in enumerate(q))"),
    "u": ("tuple(DECK)", "len(u), sum(u)"),
    "g": ("[[1], [2, 3]]", "len(g[0]), sum(g[0]), sum(g[1])"),
    "o": ("Purse(5, [1])", "o.coins, sum(o.past)"),
    "e": ("Card(2, 'a')", "e"),
    "z": ("iter(DECK * 3)", "next(z, None)"),
    "w": ("rng.choice([7, 'a'])", "w"),
}


def expression(rng, form, depth):
    for kind, forms in FORMS.items():
        while (hole := f"<{kind}>") in form:
            options = [x for x in forms.split(" | ") if depth or not re.search(r"<\w+>", x)]
            form = form.replace(
                hole, f"({expression(rng, rng.choice(options), max(depth - 1, 0))})", 1
            )
    return form


def lines(rng, count, indent, in_loop=False):
    for _ in range(count):
        if len(indent) < 12 and rng.random() < 0.3:
            head = expression(rng, rng.choice(BLOCKS.split(" | ")), 1)
            yield indent + head
            if rng.random() < 0.3:  # so that jumps over the block take two instructions
                yield indent + "    " + "n + n; " * 70
            if head == "while True:":
                yield f"{indent}    if rng.chance(0.5):"
                yield from lines(rng, 1, indent + "        ")
                yield f"{indent}        break"
            yield from lines(rng, 2, indent + "    ", in_loop or not head.startswith("if"))
            if rng.random() < 0.2:
                yield indent + "else:"
                yield from lines(rng, 1, indent + "    ", in_loop)
        elif in_loop and rng.random() < 0.15:
            yield f"{indent}if {expression(rng, '<bool>', 1)}: {rng.choice(['break', 'continue'])}"
        else:
            yield indent + expression(rng, rng.choice(STATEMENTS.split(" | ")), 2)


def generated(seed):
    """The source of the first game from this seed that the table allows."""
    rng = random.Random(seed)
    while True:
        body = "\n".join(lines(rng, 4, "    "))
        used = {name: pair for name, pair in VARIABLES.items() if re.search(rf"\b{name}\b", body)}
        source = START + "".join(f"    {name} = {first}\n" for name, (first, _) in used.items())
        source += f"{body}\n    return n, {', '.join(shown for _, shown in used.values())}\n"
        try:
            if rows_used(define(source), (4,)):
                return source
        except SyntaxError:  # a walrus where Python allows none
            continue


@pytest.mark.parametrize("first", range(0, 60 * LONG or 6, 3))
def test_generated_games_agree_with_python(first):
    finished = 0
    for seed in range(first, first + 3):
        source = generated(seed)
        try:
            finished += compare(define(source), (4,), games=300)
        except AssertionError as failure:
            failure.add_note(source)
            raise
    assert finished > 0
