"""Sharing out one call's trials among the cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

import numpy as np

from riddlerlib.results.display import Progress
from riddlerlib.results.errors import whole_number
from riddlerlib.rules.stream import BLOCK
from riddlerlib.simulate.batch import Batch
from riddlerlib.simulate.player import FEW, Player

TASKS = 32  # enough to keep the workers even
TASK_BLOCKS = 2048
MAX_TRIALS = 2**53  # floats count exactly up to here

Digest = TypeVar("Digest")


class Run:
    """One call's trials, cut into tasks in a way that does not depend on the workers."""

    def __init__(self, trials: float, seed: int | None, workers: int | None) -> None:
        self.trials = whole_number("trials", trials, 1, MAX_TRIALS)
        self.workers = whole_number("workers", os.cpu_count() or 1 if workers is None else workers)
        entropy = None if seed is None else whole_number("seed", seed, least=0)
        self.key = np.random.SeedSequence(entropy).generate_state(3, np.uint64)

    def digests(self, player: Player, digest: Callable[[int, Batch], Digest]) -> Generator[Digest]:
        """``digest`` of each task's first trial and its games, in order."""
        most = TASK_BLOCKS if player.program else FEW // (TASKS * BLOCK) + 1
        blocks = min(most, -(-self.trials // (TASKS * BLOCK)))
        starts = range(0, self.trials, blocks * BLOCK)

        def task(start: int) -> list[Digest]:
            stop = min(start + starts.step, self.trials)
            return [digest(start, player.play(self.key, start, stop))]

        with closing(Progress(self.trials)) as progress:
            # Plain Python gains nothing from threads, and here Ctrl-C reaches it directly.
            finished = self._threaded(player, task, starts) if player.program else map(task, starts)
            try:
                for digests in finished:
                    progress.advance(starts.step if digests else 0)
                    yield from digests
            finally:
                getattr(finished, "close", lambda: None)()

    def _threaded(
        self, player: Player, task: Callable[[int], list[Digest]], starts: range
    ) -> Iterator[list[Digest]]:
        """The tasks' results in order, with an empty one whenever the wait is long."""
        waiting = iter(starts)
        pending: deque[Future[list[Digest]]] = deque()
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                while True:
                    for start in islice(waiting, 4 * self.workers - len(pending)):
                        # The context holds the reader's settings, such as those of `np.seterr`.
                        pending.append(pool.submit(copy_context().run, task, start))
                    if not pending:
                        return
                    # Ctrl-C cannot interrupt an endless wait on Windows.
                    done = wait([pending[0]], timeout=0.2).done
                    yield pending.popleft().result() if done else []
            finally:
                player.halt()
