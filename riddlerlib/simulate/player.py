"""Playing a stretch of trials: compiled where that is allowed and pays, in Python otherwise."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from riddlerlib.results import display
from riddlerlib.results.errors import LimitError
from riddlerlib.rules.game import MAX_STEPS, REHEARSAL_KEY, Game
from riddlerlib.rules.stream import BLOCK
from riddlerlib.rules.turns import ENDLESS
from riddlerlib.simulate.batch import Batch

if TYPE_CHECKING:
    from riddlerlib.native.driver import Program

QUICKEST_COMPILE = 0.4  # seconds
NOISE = 0.002  # seconds, in timing a rehearsal
WORTH_A_RACE = 0.02  # seconds, for one stretch of compiled games
WORTH_A_NOTE = 3.0  # seconds of plain Python
FEW = 4_000_000  # trials that either engine might be given, so both must add them up alike
SLOWER = "runs in plain Python, since it is slower when compiled."
OFTEN = (
    "often needs plain Python, which is much slower. Look for integers over 2**52, in a Fraction "
    "too, or a negative power of an integer (write 10.0**-k)."
)

# By the rules' code: what Python would take for all jobs so far, so that a sweep earns a compile.
_spent: dict[Any, float] = defaultdict(float)
_noted: set[Any] = set()


@dataclass(frozen=True, repr=False)
class Kernel:
    """A tuned simulation, which ``simulate`` and ``estimate`` take in place of rules.

    ``prepare(*args)`` checks the arguments, and gives the compiled program.
    """

    name: str
    prepare: Callable[..., "Program"]

    def __repr__(self) -> str:
        return f"<tuned rules {self.name}>"


class Player:
    """Plays any stretch of a run's trials. Threads may share one."""

    def __init__(
        self, rules: Any, args: Any, max_steps: float, compiled: bool | None, trials: int = FEW
    ) -> None:
        self.game: Game | None = None
        self.program: Program | None = None
        self._trials, self._halted = trials, False
        self._replayed, self._replaying = 0, 0.0
        self._pace, self._outrun = math.inf, False  # Python's seconds for a game, and if it won
        self._python = threading.Lock()
        self._scratch = threading.local()
        if isinstance(rules, Kernel):
            self.program = rules.prepare(*args)
            return
        self.game = Game(rules, args, max_steps)
        self._code = tuple(self.game.code)
        start = time.process_time()
        rehearsed, games = self.game.rehearse()
        if compiled is False or not _has_numba():
            return
        took = (time.process_time() - start) / 2  # it played them twice
        self._pace = took / rehearsed
        seconds = self._pace * trials
        _spent[self._code] += math.inf if compiled else seconds
        if _spent[self._code] > QUICKEST_COMPILE:
            reason = self._compile(self.game, rehearsed, games)
            if reason and (compiled or seconds > WORTH_A_NOTE):
                self._note(f"runs in plain Python, which is much slower. The cause: {reason}.")
        # Python is quicker at a few things, such as a huge array of zeros that is barely used.
        if self.program and all(self._time(rehearsed) > took + NOISE for _ in range(3)):
            self.program = None
            if compiled:
                self._note(SLOWER)

    def _time(self, trials: int) -> float:
        """The seconds that compiled code takes for so many games."""
        assert self.program
        start = time.thread_time()
        self._compiled(self.program, REHEARSAL_KEY, 0, trials)
        return time.thread_time() - start

    def _compile(self, game: Game, rehearsed: int, games: list[tuple[Any, float]]) -> str:
        """Set the program, or give any reason why the rules cannot have one."""
        from riddlerlib.native.rules import NotCompilable, NotWorthIt, Rules

        try:
            self.program = Rules(game, _spent[self._code])
        except NotWorthIt:
            return ""
        except NotCompilable as reason:
            return str(reason)
        self.program.learn([outcome for outcome, _ in games])
        # The table should make this needless. It is a second line of defence, and cheap.
        batch = self._compiled(self.program, REHEARSAL_KEY, 0, rehearsed)
        weights = [1.0] * batch.kept if batch.weights is None else batch.weights.tolist()
        if batch.trials and list(zip(batch.outcomes(), weights, strict=True)) != games:
            self.program = None
            return "compiled, it gave other results, which is a fault in riddlerlib"
        return ""

    @property
    def engine(self) -> str:
        """What played most of the games."""
        return "compiled" if self.program and 2 * self._replayed <= self._trials else "python"

    @property
    def power_sums(self) -> Any:
        """A compiled way to add up outcomes, for a long compiled run."""
        if not self.program or self._trials <= FEW:
            return None
        from riddlerlib.native.driver import power_sums

        return power_sums

    def _note(self, message: str) -> None:
        """Say why these rules are slow, once."""
        assert self.game
        if (self._code, message) not in _noted:
            _noted.add((self._code, message))
            display.note(f"`{self.game.name}` {message}")

    def halt(self) -> None:
        """Make every thread raise as soon as it can."""
        self._halted = True
        if self.program:
            self.program.halt()
        if self.game:
            self.game.max_steps = 0

    def play(self, key: np.ndarray, start: int, stop: int) -> Batch:
        """These trials, in one batch whoever played them. It lasts until this thread plays more."""
        copies = []
        for batch in self._batches(key, start, stop):
            if batch.trials == stop - start:
                return batch
            copies.append(Batch.join([batch]))
        return Batch.join(copies)

    def _batches(self, key: np.ndarray, start: int, stop: int) -> Iterator[Batch]:
        while start < stop:
            if program := not self._outrun and self.program:
                began = time.thread_time()
                batch = self._compiled(program, key, start, stop)
                if batch.trials == stop - start:
                    self._race(key, start, stop, time.thread_time() - began)
                yield batch
                start += batch.trials
            if start < stop:
                trials = min(BLOCK, stop - start) if program else stop - start
                yield self._in_python(key, start, trials)
                start += trials

    def _race(self, key: np.ndarray, start: int, stop: int, seconds: float) -> None:
        """Compiled games were slow, perhaps on a branch that the rehearsal missed.

        Python plays the same ones, and takes over if it needs under half the time.
        """
        if seconds < max(WORTH_A_RACE, self._pace * (stop - start)):
            return
        with self._python:
            began, reached = time.thread_time(), start
            while self.game and not self._halted and not self._outrun:
                trials = min(BLOCK * (1 + (reached - start) // (2 * BLOCK)), stop - reached)
                self.game.run(key, reached // BLOCK, trials)
                reached += trials
                if time.thread_time() - began > seconds / 2:
                    self._pace = 4 * seconds / (stop - start)  # only far slower games race again
                    return
                self._outrun = reached == stop

    def _in_python(self, key: np.ndarray, start: int, trials: int) -> Batch:
        with self._python:  # the game counts its steps, so one thread at a time
            if self._halted or not self.game:
                raise KeyboardInterrupt
            began = time.process_time()
            outcomes, weights = self.game.run(key, start // BLOCK, trials)
            if self.program:
                self.program.learn(outcomes)
                self._replayed += trials
                self._replaying += time.process_time() - began
                if self._replaying > WORTH_A_NOTE and 50 * self._replayed > start:
                    self._note(SLOWER if self._outrun else OFTEN)
            return Batch.of(trials, outcomes, weights)

    def _compiled(self, program: "Program", key: np.ndarray, start: int, stop: int) -> Batch:
        """Play from ``start`` until ``stop``, or up to a block on which the rules give up."""
        from riddlerlib.native.generator import TooLong

        table = getattr(self._scratch, "table", np.empty((0, 0)))
        if table.shape[1] < stop - start:
            table = self._scratch.table = np.empty((program.rows, stop - start), np.int64)
        cursor = np.array([start, 0], np.int64)
        try:
            program(key, cursor, stop, table)
        except TooLong:
            if self.game and self.game.max_steps > MAX_STEPS:  # too slow for Python to confirm
                raise LimitError(ENDLESS.format(self.game.max_steps)) from None
        except Exception:  # Python will say what is wrong, if anything is
            if not self.game:
                raise
        reached, kept = cursor.tolist()
        return Batch.from_leaves(reached - start, program.example, *program.read(table[:, :kept]))


def _has_numba() -> bool:
    try:
        return find_spec("numba") is not None
    except (ImportError, ValueError):
        return False
