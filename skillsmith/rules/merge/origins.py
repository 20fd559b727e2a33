"""Recording in a seal which files a version was made from, and rebuilding those files from that record."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from skillsmith.logs.origin import Edit, FileOrigin, Origin
from skillsmith.rules.merge.alignment import changes
from skillsmith.rules.merge.lines import Text
from skillsmith.secrets import redact
from skillsmith.snapshot import Mode, Snapshot

MAX_NAMED_LINES = 1000
"""A file that has lost more lines than this is named by one digest."""
MAX_KEPT_CHARACTERS = 4000
"""The most of the author's text that one seal holds."""
MAX_DRIFT = 200
"""How many lines away an edit is looked for, in files that were edited after their seal."""

_UNKNOWN = "\ufffd unknown "
"""With its digest, this stands for a line or a file whose content is lost. It matches nothing else."""


def record(files: Snapshot, source: Snapshot, *, is_authors: bool) -> Origin:
    """How to get from `files` back to `source`."""
    recorded, words = [], dict[str, None]()
    for path in source.without_logs().changes_from(files.without_logs()):
        if path not in source:
            recorded.append(FileOrigin(path, None))
            continue
        was: str | tuple[Edit, ...] = _file_digest(source, path)
        if path in files and (now := Text.of(files, path)) and (old := Text.of(source, path)):
            found = changes(now.lines, old.lines)
            lost = [old.lines[change.new_start : change.new_stop] for change in found]
            if sum(map(len, lost)) <= MAX_NAMED_LINES:
                digests = list(map(_digest, now.lines))
                was = tuple(
                    Edit(start, stop - start, _check(digests, start, stop), " ".join(map(_digest, lines)))
                    for (start, stop, _, _), lines in zip(found, lost, strict=True)
                )
                if is_authors and any(lost):
                    harmless = set(redact("\n".join(old.lines)).split("\n"))
                    words |= dict.fromkeys(line for lines in lost for line in lines if line in harmless)
        recorded.append(FileOrigin(path, source.modes[path], was))
    return Origin(is_authors, tuple(recorded), tuple(_as_many_as_fit(words)))


def trace_back(files: Snapshot, origins: Sequence[Origin], others: Sequence[Snapshot] = ()) -> Snapshot:
    """What `files` were made from, through each of `origins` in turn.

    A line or a file that is named is looked for in `files`, in the origins and in `others`.
    """
    modes: dict[str, Mode] = dict(files.modes)
    traced: dict[str, list[str] | str] = {}
    sources = [files, *others]
    for path, mode, was in (one for origin in origins for one in origin.files):
        if mode is None:
            modes.pop(path, None)
            traced.pop(path, None)
            continue
        if isinstance(was, str):
            traced[path] = was
        elif path not in modes:
            continue
        elif isinstance(named := traced.get(path), list):
            traced[path] = _undone(named, was)
        elif text := Text.of(Snapshot.of({path: _whole(named, path, sources)}) if named else files, path):
            traced[path] = _undone(list(map(_digest, text.lines)), was)
        modes[path] = mode
    kept = [line for origin in origins for line in origin.lines]

    def load(path: str) -> bytes:
        if (named := traced.get(path)) is None:
            return files.read(path)
        if isinstance(named, str):
            return _whole(named, path, sources)
        texts = [text for side in sources if path in side and (text := Text.of(side, path))]
        known = {_digest(line): line for lines in (*(t.lines for t in texts), kept, [""]) for line in lines}
        if not known.keys() >= set(named):  # The author may have moved it to another file.
            known = {_digest(line): line for line in _all_lines(sources)} | known
        lines = [known.get(digest, _UNKNOWN + digest) for digest in named]
        same = next((text for text in reversed(texts) if text.lines == lines), Text([]))
        return same.written(lines)

    return Snapshot(modes, load)


def _undone(digests: list[str], edits: Sequence[Edit]) -> list[str]:
    """A file's line digests with the edits undone. An edit that is not found is skipped."""
    result: list[str] = []
    done = drift = 0
    for start, size, check, was in edits:
        nearby = (start + drift + way * far for far in range(MAX_DRIFT) for way in (1, -1))
        fitting = (
            n for n in nearby if done <= n <= len(digests) - size and _check(digests, n, n + size) == check
        )
        if (at := next(fitting, None)) is not None:
            result += [*digests[done:at], *was.split()]
            done, drift = at + size, at - start
    return [*result, *digests[done:]]


def _whole(digest: str, path: str, sources: Sequence[Snapshot]) -> bytes:
    places = [(side, path) for side in sources if path in side] + [
        (side, p) for side in sources for p in side
    ]
    found = (side.read(other) for side, other in places if _file_digest(side, other) == digest)
    return next(found, f"{_UNKNOWN}{digest}\n".encode())


def _all_lines(sides: Iterable[Snapshot]) -> Iterator[str]:
    for side in sides:
        for text in filter(None, (Text.of(side, path) for path in side)):
            yield from text.lines


def _as_many_as_fit(lines: Iterable[str]) -> Iterator[str]:
    room = MAX_KEPT_CHARACTERS
    for line in lines:
        if line.strip() and line.expandtabs().isprintable() and len(line) <= room:
            room -= len(line)
            yield line


def _check(digests: Sequence[str], start: int, stop: int) -> str:
    return _digest(" ".join(digests[start:stop] or digests[max(start - 1, 0) : start]))


def _digest(line: str) -> str:
    if line.startswith(_UNKNOWN):
        return line.removeprefix(_UNKNOWN)
    return hashlib.blake2s(line.encode(errors="surrogateescape"), digest_size=4).hexdigest()


def _file_digest(files: Snapshot, path: str) -> str:
    if (data := files.read(path)).startswith(mark := _UNKNOWN.encode()) and data.count(b"\n") == 1:
        return data.removeprefix(mark).decode().strip()
    return files.digest_of(path)[:16]
