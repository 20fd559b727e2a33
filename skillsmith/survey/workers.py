"""Work on many skills, spread over the machine's cores once it proves slow enough to pay for that."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from skillsmith.result import Progress
from skillsmith.store.skill import Skill

T = TypeVar("T")

MAX_WORKERS = 8
_SAMPLE = 16
_WORTHWHILE_SECONDS = 0.25

_job: tuple[Callable[[Skill], Any], Sequence[Skill]]
"""Set in a worker. It comes by fork, so that neither the work nor the skills need to be pickled."""


def in_parallel(work: Callable[[Skill], T], skills: Sequence[Skill], progress: Progress = iter) -> list[T]:
    """Each skill's result, in order."""
    return [result for result, _ in zip(_results(work, skills), progress(skills), strict=True)]


def _results(work: Callable[[Skill], T], skills: Sequence[Skill]) -> Iterator[T]:
    for start in range(0, len(skills), _SAMPLE):
        began = time.perf_counter()
        sample = [work(skill) for skill in skills[start : start + _SAMPLE]]
        rest = skills[start + _SAMPLE :]
        # The first sample pays for imports, and says little about the rest.
        slow = start and (time.perf_counter() - began) * min(len(rest), 1000) / _SAMPLE > _WORTHWHILE_SECONDS
        if slow and (workers := _workers()) > 1:
            yield from sample
            yield from _in_workers(work, rest, workers)
            return
        yield from sample


def _workers() -> int:
    """Forking is safe only on Linux, and only in a process with one thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS)


def _in_workers(work: Callable[[Skill], T], skills: Sequence[Skill], workers: int) -> Iterator[T]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import current_process, get_context

    try:
        pool = (
            None
            if current_process().daemon
            else ProcessPoolExecutor(workers, get_context("fork"), _begin, (work, skills))
        )
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        pool = None
    if pool is None:
        yield from map(work, skills)
        return
    try:
        yield from pool.map(_work_on, range(len(skills)), chunksize=_SAMPLE)
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[Skill], Any], skills: Sequence[Skill]) -> None:
    global _job
    _job = work, skills
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work_on(index: int) -> Any:
    work, skills = _job
    return work(skills[index])
