"""What was found in each transcript, kept so that only what is new is read.

It holds the user's words. So they are masked first, only the user can read the file, and an entry goes
when its transcript does.
"""

from __future__ import annotations

import os
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillsmith import __version__
from skillsmith.folders import cache_folder, key_of, may_cache, write_atomically
from skillsmith.hosts import transcripts
from skillsmith.hosts.transcripts.files import Transcript
from skillsmith.secrets import redact

UNUSED_DAYS = 30


@dataclass
class _Entry:
    transcript: Transcript
    stamp: tuple[int, ...] = ()
    is_read: bool = False


class Cache:
    """A context manager, for the files below one place. Those that are not asked for are forgotten."""

    def __init__(self, place: str) -> None:
        self.bytes_read = 0
        self._path = cache_folder() / "mined" / key_of(Path(place))
        self._old: dict[str, _Entry] = {}
        self._new: dict[str, _Entry] = {}
        self._changed = False
        if may_cache():
            with suppress(Exception), self._path.open("rb") as file:  # A damaged cache is no cache.
                self._old = pickle.load(file) if pickle.load(file) == _code_stamp() else {}
                os.utime(self._path)

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        entries = self._old | self._new if error else self._new  # After Ctrl-C, the next run goes on.
        with suppress(OSError):
            if may_cache() and (self._changed or (self._old and not error)):
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._path.touch(mode=0o600)
                data = pickle.dumps(_code_stamp()) + pickle.dumps(entries)
                write_atomically(self._path, data, durable=False)
            for other in self._path.parent.iterdir():
                if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                    other.unlink()

    def get(self, path: str, status: os.stat_result, is_wanted: Callable[[str], bool]) -> Transcript | None:
        """None if its project is not wanted: then only its first records are looked at. Raises OSError."""
        entry = self._old.pop(path, None) or _Entry(Transcript(path))
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if entry.stamp != stamp:
            self._changed = True
            entry.transcript.identify()
            entry.stamp, entry.is_read = stamp, False
        transcript = entry.transcript
        is_passed = transcript.host is not None and not is_wanted(transcript.project)
        if transcript.host and not (is_passed or entry.is_read):
            self._changed = True
            self.bytes_read += transcript.read()
            for friction in transcript.found.frictions:
                friction.said, friction.call = _masked(friction.said), _masked(friction.call)
            entry.is_read = True
        self._new[path] = entry
        return None if is_passed else transcript


def _masked(text: str) -> str:
    return text and redact(text)


def _code_stamp() -> object:
    """Changes with the code that decides what an entry holds."""
    sources = [Path(__file__), *sorted(Path(transcripts.__file__).parent.glob("*.py"))]
    return __version__, [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sources)]
