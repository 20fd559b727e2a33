"""Work on many skills, spread over the machine's cores once it proves slow enough to pay for that.

This process forks, and takes its share. `concurrent.futures` would take longer to import and start than a
library that has not changed takes to check.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import BinaryIO, Generic, NoReturn, TypeVar

from skillsmith.result import Progress

Item = TypeVar("Item")
T = TypeVar("T")
BatchWork = Callable[[Sequence[Item]], list[T]]

MAX_WORKERS = 8
_SAMPLE = 4
_SECONDS_A_WORKER = 0.015
"""The least work that pays for a fork."""
_MAX_BATCHES = 256
"""A batch's number is one byte, which no two processes can both read from a pipe."""


def in_parallel(work: Callable[[Item], T], skills: Sequence[Item], progress: Progress = iter) -> list[T]:
    """Each skill's result, in order. `work` must change nothing: where it fails, it may be called again."""
    return in_batches(_each(work), skills, progress, least=1)


def in_batches(work: BatchWork[Item, T], skills: Sequence[Item], progress: Progress, least: int) -> list[T]:
    """The same for work on several skills at once. A worker takes at `least` so many."""
    results: list[T] = []
    steps = iter(progress(skills))

    def advance(count: int) -> None:
        list(islice(steps, count))

    while len(results) < len(skills):
        start, began = len(results), time.perf_counter()
        results += work(skills[start : start + _SAMPLE])
        left = (time.perf_counter() - began) / _SAMPLE * (len(skills) - len(results))
        advance(_SAMPLE)
        # The first sample pays for imports, and says little about the rest.
        if start and (count := min(_cores(), int(left / _SECONDS_A_WORKER))) > 1:
            results += _Team(work, skills[len(results) :], least).results(count, advance)
    list(steps)
    return results


def handed_over(work: Callable[[Item], T], items: Sequence[Item], meanwhile: Callable[[], object]) -> list[T]:
    """As `in_parallel`, but one worker starts at once, and this process joins in after `meanwhile`."""
    return list(_Team(_each(work), items).results(min(_cores(), 2), meanwhile=meanwhile))


def _each(work: Callable[[Item], T]) -> BatchWork[Item, T]:
    return lambda batch: list(map(work, batch))


def _cores() -> int:
    """Forking is safe only on Linux, and only in a process with one thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS)


class _Team(Generic[Item, T]):
    """Processes that each take the next batch of items, until none is left."""

    def __init__(self, work: BatchWork[Item, T], items: Sequence[Item], least: int = 1) -> None:
        self._work, self._size = work, max(len(items) // _MAX_BATCHES + 1, least)
        self._batches = [items[start : start + self._size] for start in range(0, len(items), self._size)]
        self._done: dict[int, list[T]] = {}
        self._ending = ExitStack()

    def results(
        self,
        count: int,
        advance: Callable[[int], None] = lambda _: None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Iterator[T]:
        """What was not done is done here at the end, so an error is raised as it is without workers."""
        with self._ending:
            self._queue, filling = self._pipe()
            with filling:
                filling.write(bytes(range(len(self._batches))))
            self._lifeline, self._held = self._pipe()
            answers: list[BinaryIO] = []
            with suppress(OSError):  # A sandbox or a limit may forbid another process.
                while len(answers) < count - 1:
                    answers.append(self._start())
            meanwhile()
            reached = 0
            for number in self._take():
                advance((number + 1 - reached) * self._size)
                reached = number + 1
            for answer in answers:
                with suppress(EOFError, pickle.UnpicklingError):  # The worker was killed.
                    self._done.update(pickle.loads(answer.read()))
        for number, batch in enumerate(self._batches):
            yield from self._done.get(number) or self._work(batch)

    def _take(self) -> Iterator[int]:
        """Work until the batches run out or one fails. Gives the number of each that is done."""
        while taken := self._queue.read(1):
            try:
                self._done[taken[0]] = self._work(self._batches[taken[0]])
            except Exception:
                self._queue.read()
                return
            yield taken[0]

    def _start(self) -> BinaryIO:
        answer, answering = self._pipe()
        if not (child := os.fork()):
            self._serve(answering)
        self._ending.callback(self._end, child)
        answering.close()
        return answer

    def _serve(self, answering: BinaryIO) -> NoReturn:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._held.close()
            threading.Thread(target=self._end_with_parent, daemon=True).start()
            list(self._take())
            with open(answering.fileno(), "wb") as whole:
                pickle.dump(self._done, whole)
        finally:
            os._exit(0)

    def _end(self, child: int) -> None:
        self._held.close()
        with suppress(ChildProcessError):  # Where SIGCHLD is ignored, there is nothing to wait for.
            os.waitpid(child, 0)

    def _end_with_parent(self) -> None:
        """The lifeline reads as ended once the parent has closed its end, or is gone."""
        self._lifeline.read()
        os._exit(1)

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        reading, writing = os.pipe()
        keep = self._ending.enter_context
        return keep(open(reading, "rb", 0)), keep(open(writing, "wb", 0))
