"""Playing rules in plain Python, which defines what they mean. Every engine starts here."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from types import FunctionType
from typing import Any

import numpy as np

from riddlerlib.results.errors import LimitError, RulesError, check_args, whole_number
from riddlerlib.results.outcomes import plain_outcome
from riddlerlib.rules.draws import Draws, Rejected, no_such_draw
from riddlerlib.rules.inlining import inlined
from riddlerlib.rules.locks import SHARED, Changed
from riddlerlib.rules.origin import references
from riddlerlib.rules.plan import Plan
from riddlerlib.rules.reach import is_copy, original_code
from riddlerlib.rules.rewriting import nested_code
from riddlerlib.rules.snapshot import FOREIGN, Snapshot
from riddlerlib.rules.stream import BATCH, BLOCK, Stream
from riddlerlib.rules.templates import SCOPE
from riddlerlib.rules.turns import Turns
from riddlerlib.rules.watch import Watch

MAX_STEPS = 1_000_000
REHEARSAL_KEY = np.array([1, 2, 3], np.uint64)
REHEARSAL_GAMES = 64
REHEARSAL_STEPS = 2_000
LOOKING = 20_000  # items that the watch may compare for each block
WORTH_INLINING = 50_000  # draws, which by then have cost about as much as inlining them does
REJECTED = object()


def _global_random_state() -> tuple[Any, ...]:
    _, words, *rest = np.random.get_state()
    return random.getstate(), words.tobytes(), rest  # type: ignore[attr-defined]


class Game:
    """Rules and their arguments, as they stand now."""

    def __init__(
        self, rules: Callable[..., Any] | Plan, args: Any, max_steps: float = MAX_STEPS
    ) -> None:
        #: The option to take for each ``knowing``, if the rules came as a plan.
        self.choices = None
        if isinstance(rules, Plan):
            if args:
                raise TypeError("A plan keeps the `args` that it was made for. Pass no others.")
            self.choices, args, rules = rules.choices, rules.args, rules.rules
        if not callable(rules):
            raise TypeError(f"Pass the rules as a function, without calling it; got {rules!r:.40}.")
        check_args(args)
        self.name = getattr(rules, "__name__", "rules")
        try:
            self._rng, *names = inspect.signature(rules).bind("rng", *args).arguments
        except TypeError as mismatch:
            raise TypeError(
                f"`{self.name}` must take `rng` and then the {len(args)} in `args`: {mismatch}."
            ) from None
        self._turns = Turns(min(whole_number("max_steps", max_steps), 2**60))
        snapshot = self._freeze(rules, args, names, set())
        # What an object holds must stay the very thing that the rules know by another name.
        if shared := self.watch.held & snapshot.made.keys():
            snapshot = self._freeze(rules, args, names, shared)
        self._copies = list(snapshot.copies.values())
        self._games = self._draws = 0
        self._may_inline = True
        #: Whether the rules reach an object that is watched, as it cannot be locked.
        self.opaque = snapshot.opaque or bool(shared)
        #: The code of the rules and of every helper.
        self.code = [code for f in snapshot.copies for code in nested_code(original_code(f))]
        #: Whether weights are rescaled to add up to 1: the rules mention ``given`` or
        #: ``observe``, or were seen to call one. Read it after playing.
        self.rescales = self.may_call("given") or self.may_call("observe")

    def _freeze(self, rules: Any, args: Any, names: list[str], leave: set[int]) -> Snapshot:
        snapshot = Snapshot(self._turns.ticks, leave)
        self.rules = snapshot.freeze(rules, is_rules=True)
        self.args = tuple(map(snapshot.freeze, args))
        named = dict(zip(names, self.args, strict=False))
        options = tuple((self.choices or {}).values())
        self.watch = Watch({**named, "plan": options, self.name: (self.rules, *self.args)})
        return snapshot

    def may_call(self, draw: str) -> bool:
        """Whether the rules or their helpers mention this draw."""
        return any(draw in c.co_names and draw in references(c).attributes for c in self.code)

    @property
    def tick(self) -> Callable[[], None]:
        """Call this on each turn of a loop."""
        return partial(next, self._turns.ticks)

    @property
    def max_steps(self) -> int:
        """How often one game may go round its loops. Set it to 0 to halt the game."""
        return self._turns.limit

    @max_steps.setter
    def max_steps(self, limit: int) -> None:
        self._turns.limit = limit

    @property
    def steps(self) -> int:
        """The turns of loops so far. Whoever calls ``rules`` sets it to 0 for each game."""
        return self._turns.taken

    @steps.setter
    def steps(self, taken: int) -> None:
        self._turns.restart(taken)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Catch what the rules do wrong outside the game, or inside other libraries."""
        before = _global_random_state()
        try:
            with np.errstate(over="raise"), self.watch:
                yield
        except Changed as change:
            raise RulesError(SHARED.format(change)).with_traceback(change.__traceback__) from None
        except ValueError as error:
            if "read-only" not in str(error):
                raise
            shared = RulesError(SHARED.format("an array from outside"))
            raise shared.with_traceback(error.__traceback__) from None
        except AttributeError as error:
            if isinstance(error.obj, Draws) and error.name:
                error.args = (no_such_draw(error.name),)
            raise
        except FloatingPointError as error:
            error.add_note("A NumPy number outgrew its type. Convert it with int() first.")
            raise
        except RecursionError:
            raise LimitError(
                f"`{self.name}` called itself too deeply. Check that it can end, or use a loop."
            ) from None
        if _global_random_state() != before:
            raise RulesError(FOREIGN.format(" through another library"))

    def _play(self, game: Callable[[], Any], rng: Stream, played: list[Any], trials: int) -> None:
        for _ in repeat(None, trials):
            try:
                played.append(game())
            except Rejected:
                played.append(REJECTED)
        self.rescales |= rng.rescales

    def _begin(self, key: np.ndarray) -> tuple[Stream, list[Any]]:
        played: list[Any] = []
        self._turns.follow(played)
        rng = Stream(key, self._turns, played)
        rng._choices = self.choices
        return rng, played

    def run(self, key: np.ndarray, block: int, trials: int) -> tuple[list[Any], list[float] | None]:
        """Play from the start of a block: what the kept games return, and their weights, if any."""
        if self._may_inline and self._draws * (self._games + trials) > WORTH_INLINING * self._games:
            rng, played = self._begin(key)
            with self._inlined(rng) as game:
                kept = self._blocks(game, rng, played, block, trials)
            if self._may_inline:
                return kept
        rng, played = self._begin(key)
        return self._blocks(self._bound(rng), rng, played, block, trials)

    def _bound(self, rng: Stream) -> Callable[[], Any]:
        return _with_arguments(self.rules, (rng, *self.args))

    @contextmanager
    def _inlined(self, rng: Stream) -> Iterator[Callable[[], Any]]:
        """The game with its draws inlined. If that gives up, this clears ``_may_inline``."""
        game, turns = self._bound(rng), self._turns
        certain: dict[FunctionType, dict[str, Any]] = {copy: {} for copy in self._copies}
        if isinstance(game, FunctionType):  # nothing else calls it, so its arguments are certain
            names = game.__code__.co_varnames
            certain[game] = dict(zip(names, game.__defaults__ or (), strict=False))
            if self.name not in game.__globals__:
                del certain[self.rules]
        ordinary = {function: function.__code__ for function in certain}
        turns.refused = False
        try:
            for function, args in certain.items():
                function.__globals__.update(SCOPE, _rl_self=rng, _rl_floats=rng._floats)
                function.__code__, hidden = inlined(function, self._rng, args)
                turns.hidden = max(turns.hidden, hidden * BATCH)
            yield game
        except Exception:
            if not turns.refused:
                raise
        finally:
            self._may_inline, turns.hidden = not turns.refused, 0
            for function, code in ordinary.items():
                function.__code__ = code

    def _blocks(
        self, game: Callable[[], Any], rng: Stream, played: list[Any], block: int, trials: int
    ) -> tuple[list[Any], list[float] | None]:
        every = 1 + self.watch.size // LOOKING
        with self.watched():
            for start in range(0, trials, BLOCK):
                if self.opaque and start // BLOCK % every == every - 1:
                    self.watch.check()
                rng.seek(block + start // BLOCK)
                self._play(game, rng, played, min(BLOCK, trials - start))
        self._games, self._draws = self._games + trials, self._draws + rng.used
        return _kept(rng, played)

    def play(self, key: np.ndarray, block: int, trials: int) -> list[tuple[Any, float]]:
        """The outcome and weight of each kept game among a block's first ``trials``."""
        return _pairs(*self.run(key, block, trials))

    def rehearse(self, most: int = REHEARSAL_GAMES) -> tuple[int, list[tuple[Any, float]]]:
        """Play a few games twice, so that mistakes show early. Gives their number and results."""
        rng, played = self._begin(REHEARSAL_KEY)
        rng.seek(0)
        # Look in mid-game too, since a game may tidy up after itself.
        rng.interrupt(self.watch.check, 2 + 5 * LOOKING // (self.watch.size + 5_000))
        game, steps = self._bound(rng), 0
        with self.watched():
            while len(played) < most and steps <= REHEARSAL_STEPS:
                self._turns.restart()
                self._play(game, rng, played, 1)
                steps += self.steps
        games = _pairs(*_kept(rng, played))
        if self.play(REHEARSAL_KEY, 0, len(played)) != games:
            raise RulesError(
                f"`{self.name}` gave different results for the same draws. It must take all its "
                "randomness from `rng`, and remember nothing from one game to the next."
            )
        return len(played), games


def _with_arguments(rules: Any, args: tuple[Any, ...]) -> Callable[[], Any]:
    """Like ``partial``, but through defaults where it can, which halves the cost of a call."""
    if not is_copy(rules) or rules.__kwdefaults__ or rules.__code__.co_argcount < len(args):
        return partial(rules, *args)
    if missing := rules.__code__.co_argcount - len(args):
        args += (rules.__defaults__ or ())[-missing:]
    return FunctionType(rules.__code__, rules.__globals__, rules.__name__, args, rules.__closure__)


def _kept(rng: Stream, played: list[Any]) -> tuple[list[Any], list[float] | None]:
    weights = None
    if rng.weights:
        weights = [rng.weights.get(n, 1.0) for n, x in enumerate(played) if x is not REJECTED]
    return [x for x in played if x is not REJECTED] if rng.rescales else played, weights


def _pairs(outcomes: list[Any], weights: list[float] | None) -> list[tuple[Any, float]]:
    return list(zip(map(plain_outcome, outcomes), weights or repeat(1.0), strict=False))
