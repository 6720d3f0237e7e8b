"""What ``itertools`` and the other lazy builtins do.

A loop calls ``advance`` for each turn in order. An iterator over another passes that call on, and
any other says whether it has ``more``, and then gives the ``item_at`` that turn.
"""

import math
from collections.abc import Callable
from typing import Any

from riddlerlib.native.stand_ins.operations import (
    Operation,
    advance,
    assume,
    loop_over,
    parts,
    python_only,
    same,
    unseen,
)

#: The number of fields in each kind of iterator.
FIELDS = dict.fromkeys(["keys", "values", "items", "enumerate", "reversed", "pairwise"], 2)
FIELDS |= dict.fromkeys(["count", "cycle", "islice", "pairs", "queue", "run"], 2)
FIELDS |= dict.fromkeys(["zip", "accumulate", "combinations", "permutations", "product"], 3)
FIELDS |= {"triples": 1, "columns": 1, "groupby": 4, "iterator": 3}
new = {kind: Operation(f"new {kind}") for kind in FIELDS}
new_islice, new_groupby, new_run = new["islice"], new["groupby"], new["run"]
new_combinations, new_permutations = new["combinations"], new["permutations"]
new_product, new_accumulate = new["product"], new["accumulate"]
ENDLESS = 2**24  # turns, past which Python takes over, in case nothing will stop the loop
USED_UP = 2**50
LONGEST = 1000  # of a selection. Python makes room for one first, and may have none.


def mapped(function: Any, items: Any) -> Any:
    return ((unseen(turn), function(item))[1] for turn, item in enumerate(items))


def filtered(test: Any, items: Any) -> Any:
    return (item for turn, item in enumerate(items) if (unseen(turn), test(item))[1])


def holding(make: Operation) -> Callable[..., Any]:
    """An iterator over another, with a list for what it must remember."""
    return lambda items: make(loop_over(items), [])


def next_kept(iterator: Any, _: int) -> Any:
    """An iterator that is kept counts its own turns. Only a sequence's is sure to stay used up."""
    items, turn, stays_used_up = parts(iterator)
    if turn[0] < 0:
        assume(stays_used_up)
        return None
    found = advance(items, turn[0])
    turn[0] = -1 if found is None else turn[0] + 1
    return found


def next_numbered(loop: Any, turn: int) -> Any:
    items, start = parts(loop)
    return None if (found := advance(items, turn)) is None else ((start + turn, found[0]),)


def next_zipped(loop: Any, turn: int) -> Any:
    first, second, strict = parts(loop)
    if (one := advance(first, turn)) is None and not strict:
        return None
    other = advance(second, turn)  # in one place, or nested zips would double the code
    assume(not strict or (one is None) == (other is None))
    return None if one is None or other is None else (one + other,)


def next_triple(loop: Any, turn: int) -> Any:
    found = advance(parts(loop)[0], turn)
    return None if found is None else (found[0][0] + found[0][1:],)


def has_column(loop: Any, turn: int) -> bool:
    rows = parts(loop)[0]
    return len(rows) > 0 and all(turn < len(row) for row in rows)


def next_pair(loop: Any, turn: int) -> Any:
    """Python keeps the item that it last fetched, whatever has since become of the list."""
    items, held = parts(loop)
    pair = held.pop() if turn else items[0], items[turn + 1]
    held.append(pair[1])
    return pair


def goes_on(turn: int) -> bool:
    assume(turn < ENDLESS)
    return True


def next_in_cycle(loop: Any, turn: int) -> Any:
    items, held = parts(loop)
    if turn == len(held) and (found := advance(items, turn)) is not None:
        held.append(found[0])
    return (held[turn % len(held)],) if held and goes_on(turn) else None


def first_few(items: Any, stop: int) -> Any:
    assume(stop >= 0)
    return new_islice(loop_over(items), stop)


def totals(items: Any, combine: Any) -> Any:
    return new_accumulate(loop_over(items), [], combine)


def next_total(loop: Any, turn: int) -> Any:
    items, held, combine = parts(loop)
    if (found := advance(items, turn)) is None:
        return None
    held.append(combine(held.pop(), found[0]) if turn else found[0])
    return (held[0],)


# Selections. Each has a copy of the items, what it needs to make a tuple, and the number of tuples.


def combinations(items: Any, size: int) -> Any:
    assume(size < LONGEST)
    pool = list(items)
    ways = math.comb(len(pool), size)
    return new_combinations(pool, list(range(size if ways else 0)), ways)


def next_combination(loop: Any, turn: int) -> Any:
    pool, places, _ = parts(loop)
    if turn:
        last = len(places) - 1
        while places[last] == last + len(pool) - len(places):
            last -= 1
        places[last] += 1
        for later in range(last + 1, len(places)):
            places[later] = places[later - 1] + 1
    return tuple(pool[place] for place in places)


def permutations(pool: list[Any], size: int) -> Any:
    python_only()  # Python takes no NumPy int for the size
    return new_permutations(pool, size, math.perm(len(pool), size))


def permutation_at(loop: Any, turn: int) -> Any:
    pool, size, ways = parts(loop)
    left, chosen = list(pool), []
    for _ in range(size):
        ways //= len(left)
        chosen.append(left.pop(turn // ways))
        turn %= ways
    return tuple(chosen)


def repeated_product(items: Any, repeat: int) -> Any:
    assume(0 < repeat < LONGEST)  # with none, Python does not look at the items
    pool = list(items)
    return new_product(pool, repeat, len(pool) ** repeat)


def product_at(loop: Any, turn: int) -> Any:
    pool, repeat, _ = parts(loop)
    return tuple(pool[turn // len(pool) ** power % len(pool)] for power in reversed(range(repeat)))


def pair_at(loop: Any, turn: int) -> Any:
    first, second = parts(loop)
    return first[turn // len(second)], second[turn % len(second)]


# `groupby` has the items and the key function; any item fetched but not used, with its key; any key
# so far; and two ints: the next place to fetch, and the turn whose run may still be read.


def runs(items: Any, key: Any) -> Any:
    return new_groupby((items, key), [], [], [0, -1])


def _continues(loop: Any) -> bool:
    (items, key_of), held, key, state = parts(loop)
    if not held and state[0] < len(items):
        item = items[state[0]]
        unseen(state[0])
        state[0] += 1
        held.append((key_of(item), item))
    elif not held:
        state[0] = USED_UP
    return len(held) > 0 and len(key) > 0 and same(key[0], held[0][0])


def has_another_run(loop: Any, turn: int) -> bool:
    _, held, _, state = parts(loop)
    state[1] = -1
    while _continues(loop):
        held.pop()
    return len(held) > 0


def next_run(loop: Any, turn: int) -> Any:
    _, held, key, state = parts(loop)
    key.clear()
    key.append(held[0][0])
    state[1] = turn
    return key[0], new_run(parts(loop), turn)


def run_has_more(run: Any, _: int) -> bool:
    loop, turn = parts(run)
    return loop[3][1] == turn and _continues(loop)
