"""A reader's rules as a Program: the loop that plays a block of them, and their labels."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, compiler, compiler_lock, targetconfig
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from riddlerlib.native.checking import look_up, typed_function
from riddlerlib.native.driver import Program, driver, leaves, write_row
from riddlerlib.native.generator import (
    BIT,
    END,
    FREE,
    PLAN,
    REAL,
    REJECTED,
    RNG,
    TURNS,
    WEIGHT,
    WORD,
    GaveUp,
    OutOfMemory,
    TooLong,
    field,
    raise_if,
)
from riddlerlib.native.guards import Build, Site
from riddlerlib.native.kinds import (
    INT,
    LABEL,
    NONE,
    TEXT,
    UNKNOWN,
    NotCompilable,
    because,
    name_of,
    present,
    static,
    unify,
)
from riddlerlib.native.lowering import Typed, invoke
from riddlerlib.native.recursion import DEEPEST, Again
from riddlerlib.native.stand_ins.operations import spread, words, written
from riddlerlib.native.table import LONG_TUPLES
from riddlerlib.native.values import LONGEST_TUPLE, ROOM, Packed, load
from riddlerlib.results.outcomes import parts_of
from riddlerlib.rules.game import Game
from riddlerlib.rules.snapshot import is_copy

READY = types.UniTuple(INT, 3)  # the addresses of the game and of the labels, and the most turns
MOST_LESSONS = 200  # labels that never stop coming are left to Python
FLAGS = compiler.Flags()


class Unmeasured(NotCompilable):
    """The outcome is a tuple whose type does not give its length."""


def _one_game(length: int) -> Any:
    """Gives the outcome. With a ``length``, it must be a tuple of so many items."""
    return written(
        f"lambda rng, rules, args: {spread(length) if length else ''}(rules(rng, *args))"
    )


def _one_row(play: Any, rng: Any, rules: Any, args: Any, labels: Any) -> Any:
    return words(play(rng, rules, args), labels)


def _numbered(labels: list[str]) -> Packed:
    return Packed({label: place for place, label in enumerate(labels)})


LABELS = _numbered([""]).kind


class _Compiled:
    """The code for every game whose plan, rules and arguments have these types."""

    def __init__(self, game: Any, has_numpy: bool, length: int) -> None:
        self.game, self.play = game, static(_one_game(length))
        outcome = typed_function((self.play, RNG, *game[1:]), UNKNOWN, None)
        if outcome.error:
            raise because(str(outcome.error), outcome.error)
        self.outcome = outcome.result
        if name_of(present(self.outcome)) in LONG_TUPLES:
            raise Unmeasured("its outcomes are tuples that are long, or that differ in length")
        operands = static(_one_row), self.play, RNG, *game[1:], LABELS
        self.row = typed_function(operands, UNKNOWN, None)
        if self.row.error or self.outcome in (NONE, UNKNOWN):
            reason = "its outcome is not made of numbers and strings, or may be a bool or an int"
            raise because(reason, self.row.error)
        items = [kind.dtype for kind in self.row.uses if isinstance(kind, types.Array)]
        room = min([ROOM, *(item.maxval + 1 for item in items if isinstance(item, types.Integer))])
        forms = {getattr(row, "form", "") for row in self.row.uses}
        numpy = has_numpy or bool(items) or "np.sqrt({})" in forms
        self.weighs = bool(forms & {"{}.weight({})", "{}.observe({})"})
        self.rescales = bool(forms & {"{}.given({})", "{}.observe({})"})
        # Python counts no turns in recursion, methods or builtins, so it must say what is too long.
        self.recurs = any(isinstance(x, Again) for x in self.row.uses)
        is_unsure = self.recurs or forms & {"knowing_class({}, {})", "unseen({})"}
        self.too_long = GaveUp if is_unsure else TooLong
        self.build = Build(numpy, room, self._decide)
        self.fill = intrinsic(
            lambda _, rng, table, kept, trials, ready: (
                INT(rng, table, INT, INT, READY),
                self._fill,
            )
        )
        steps = [len(used.actions) for used in self.row.uses if isinstance(used, Typed)]
        #: About how long it would still take to write out and optimise.
        self.seconds = 0.25 + sum(max(0.02, 0.003 * (count - 100)) for count in steps)
        self.refusal: Exception | None = None

    def finish(self) -> None:
        if self.seconds:
            outcome = _refusing(driver, self.fill, READY)
            self.seconds, self.refusal = 0, outcome if isinstance(outcome, Exception) else None

    def _decide(self, site: Site, knowing: Any) -> Any:
        if self.game[0] == NONE:  # Python will ask for a plan, if the game gets here
            site.leave_if(BIT(1))
            return site.context.get_constant_null(site.result)
        action = look_up("{}[{}]", [self.game[0], site.kinds[0]])
        if action.error or unify(action.result, site.result) != site.result:
            raise NotCompilable("follows a plan whose options differ in type")
        address = site.builder.load(field(site.builder, site.rng, PLAN))
        plan = load(site.context, site.builder, self.game[0], address)
        return site.convert(action.emit(site, [plan, knowing]), action.result, site.result)

    def _fill(self, context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        rng, table, kept, trials, ready = arguments
        game, labels, turns = cgutils.unpack_tuple(builder, ready)
        gave_up = builder.append_basic_block()
        build = self.build.afresh()  # Ctrl-C may have cut short an earlier try
        site = Site(context.subtarget(enable_nrt=False), builder, [rng], build, lambda: gave_up)
        state = partial(field, builder, rng)
        builder.store(game, state(PLAN))
        _, rules, args = site.parts(self.game, load(context, builder, self.game, game))
        values = [site.join(static(_one_row), []), site.join(self.play, []), rng, rules, args]
        values.append(load(context, builder, LABELS, labels))
        afresh = {WEIGHT: REAL(1), REJECTED: BIT(0), TURNS: turns, FREE: builder.load(state(FREE))}
        place = cgutils.alloca_once_value(builder, kept)

        with cgutils.for_range(builder, trials), targetconfig.ConfigStack().enter(FLAGS):
            for index, value in afresh.items():
                builder.store(value, state(index))
            failed, row = invoke(site, self.row, values)
            with builder.if_else(failed, likely=False) as (unfinished, finished):
                with unfinished:
                    site.leave_if(builder.not_(builder.load(state(REJECTED))))
                with finished:
                    numbers = site.parts(self.row.result, row)
                    if self.weighs:
                        numbers.append(site.below(builder.load(state(WEIGHT)), np.inf))
                    write_row(context, builder, table, builder.load(place), numbers)
                    builder.store(builder.add(builder.load(place), WORD(1)), place)
        site.settle()

        with builder.goto_block(gave_up):
            is_full = builder.icmp_unsigned(
                ">", builder.load(state(FREE)), builder.load(state(END))
            )
            raise_if(context, builder, is_full, OutOfMemory)
            ran_out = cgutils.is_null(builder, builder.load(state(TURNS)))
            raise_if(
                context, builder, builder.and_(ran_out, builder.not_(site.flagged())), self.too_long
            )
            context.call_conv.return_user_exc(builder, GaveUp, ())
        return builder.load(place)


def _refusing(attempt: Callable[..., Any], *operands: Any) -> Any:
    try:
        return attempt(*operands)
    except NotCompilable as refusal:
        return refusal
    except Exception as error:  # Numba refuses in many ways, and Python is always right
        return because("it uses something that is not in the table", error)


@lru_cache(maxsize=256)
def _compiled(game: Any, has_numpy: bool, length: int = 0) -> Any:
    with compiler_lock.global_compiler_lock, targetconfig.ConfigStack().enter(FLAGS):
        cpu_target.target_context.refresh()
        return _refusing(_Compiled, game, has_numpy, length)


def checked(game: Game) -> tuple[Packed, _Compiled]:
    """The game's values and its typed code, if the table allows it all."""
    if not is_copy(game.rules):
        raise NotCompilable("it is not a plain function (pass its numbers through `args`)")
    values = _refusing(Packed, (game.choices, game.rules, game.args))
    code = values if isinstance(values, Exception) else _compiled(values.kind, values.numpy)
    if isinstance(code, Unmeasured):
        lengths = {len(outcome) for outcome, _ in game.rehearse()[1]}
        if len(lengths) == 1 and max(lengths) <= LONGEST_TUPLE:
            code = _compiled(values.kind, values.numpy, max(lengths))
    if isinstance(code, Exception):
        raise code.with_traceback(None)
    return values, code


class NotWorthIt(Exception):
    """The compile would take longer than it may."""


class Rules(Program):
    """Compile a reader's rules in about so many seconds at most, or raise."""

    def __init__(self, game: Game, seconds: float = math.inf) -> None:
        self._values, code = checked(game)
        if code.rescales and not game.rescales:  # Python finds out only when it happens
            raise NotCompilable("a method calls `given` or `observe`, but seldom")
        if code.build.numpy and np.geterr()["under"] != "ignore":
            raise NotCompilable("`np.seterr` asks to hear of underflow")
        if code.recurs and sys.getrecursionlimit() < 4 * DEEPEST:
            raise NotCompilable("it calls itself, and Python's limit on recursion has been lowered")
        if code.seconds > seconds:
            raise NotWorthIt
        code.finish()
        if code.refusal:
            raise code.refusal.with_traceback(None)
        self._turns, self._tables = game.max_steps + 1, list[Packed]()
        super().__init__(code.fill, (0, 0, 0), code.outcome, code.weighs)
        self._know([""])

    def _know(self, labels: list[str]) -> None:
        self._tables.append(_numbered(labels))  # a thread may still be reading an older one
        self.labels = np.array(labels, object)
        addresses = self._values.words.ctypes.data, self._tables[-1].words.ctypes.data
        self.ready = (*addresses, self._turns)

    def learn(self, outcomes: list[Any]) -> None:
        """A label goes into the table as its number. At a new one, compiled code gives up."""
        if {TEXT, LABEL} & set(leaves(self.kind)) and len(self._tables) < MOST_LESSONS:
            known = dict.fromkeys([*self.labels, *_strings(outcomes)])
            if len(known) > len(self.labels):
                self._know(list(known))


def _strings(outcomes: Any) -> Iterator[str]:
    for outcome in outcomes:
        yield from [outcome] if type(outcome) is str else _strings(parts_of(outcome) or ())
