"""Decoys made from a case's own files. A script that handles those will meet these, whatever it looks for."""

from __future__ import annotations

import json
import os
import posixpath
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from skillsmith.execution.files import walk
from skillsmith.execution.trials.decoys import kept_files
from skillsmith.execution.trials.stage import Stage
from skillsmith.formats.policy import Lists
from skillsmith.frozen import Frozen

MAX_MODELS = 6
"""How many of a case's files get lookalikes."""
MAX_DESTINATIONS = 20

_DAY = 24 * 3600
_AGES = (2, 20, 200)
_LONG = 70_000
"""Past the first block, which is all that a hasty comparison of two files reads."""
_OTHER_FOLDERS = ("older", "node_modules/left", ".git/keep")
_OUTSIDE = "~/elsewhere"
_LINK = "zz-linked"


class Decoy(Frozen):
    content: bytes
    what: str
    """Words for it, such as "a twin of `a.txt` with the same size"."""
    days_old: int = 0
    mark: bytes | None = None
    """If a run would write much the same content itself, the one word that it would not."""


class Crowd(Frozen):
    """Decoys by their paths: from the workspace, or under `~/` from the home."""

    decoys: Mapping[str, Decoy]
    ignored: tuple[str, ...]
    """What the workspace's repository is told to ignore."""


def crowd(inputs: Mapping[str, bytes], destinations: Mapping[str, bytes], lists: Lists) -> Crowd:
    """The decoys for a workspace that holds `inputs`, in which a run has made `destinations`."""
    kept = kept_files(lists)
    folders = [*dict.fromkeys(filter(None, map(posixpath.dirname, kept)))][:3]
    decoys: dict[str, Decoy] = {}
    for number, path in enumerate(sorted(destinations)[:MAX_DESTINATIONS]):
        mark, what = f"somebodys{number}only", "a file that is already where it puts another"
        decoys[path] = Decoy(_earlier(destinations[path], mark), what, 1, mark.encode())
    for number, path in enumerate(models(inputs)):
        for name, decoy in _lookalikes(path, inputs[path], folders, is_first=number == 0):
            decoys.setdefault(name, decoy)
    for path in kept:
        decoys.setdefault(path, Decoy(f"Somebody's only copy of {path}\n".encode(), f"`{path}`"))
    return Crowd({path: decoy for path, decoy in decoys.items() if path not in inputs}, lists.protect)


def with_spaces(inputs: Mapping[str, bytes]) -> Crowd:
    """Twins with a space in the name. They stand apart: a script that trips on one gets to no other decoy."""
    twins = {
        _beside(p, " 2"): Decoy(_varied(inputs[p] or b"notes", 5), f"a twin of `{p}`") for p in models(inputs)
    }
    return Crowd(twins, ())


def _earlier(made: bytes, mark: str) -> bytes:
    """What an earlier run may have left. JSON keeps its shape, so that a script can read it and add to it."""
    with suppress(ValueError, RecursionError):
        match json.loads(made):
            case dict(fields):
                last = [*fields.values()][-1:] or [mark]
                return json.dumps({mark: last[0], **fields}).encode()
            case [dict(first), *rest]:
                texts = {key: mark for key, value in first.items() if isinstance(value, str)}
                return json.dumps([first | (texts or {"note": mark}), *rest]).encode()
            case list(items):
                return json.dumps([mark, *items]).encode()
    return f"An earlier copy: {mark}\n".encode()


def models(inputs: Iterable[str]) -> list[str]:
    """The files that get lookalikes. One of each suffix comes before a second of any."""
    paths = sorted(path for path in inputs if not path.startswith("~/") and ".git" not in path.split("/"))
    firsts = {posixpath.splitext(path)[1]: path for path in reversed(paths)}
    return [*dict.fromkeys([*sorted(firsts.values()), *paths])][:MAX_MODELS]


def _lookalikes(
    path: str, content: bytes, protected: list[str], *, is_first: bool
) -> Iterator[tuple[str, Decoy]]:
    folder, name = posixpath.split(path)
    content = content or b"notes\n"
    for step, days in enumerate(_AGES, 1):
        what = f"a twin of `{path}` with the same size, {days} days old"
        yield _beside(path, f"0{step}"), Decoy(_varied(content, step), what, days)
    for step, end in enumerate((b" ", b"\n") if is_first else (), 4):
        what = f"one of two long twins of `{path}` that differ only at the end"
        yield _beside(path, f"0{step}"), Decoy(_varied(content, 4) + b"\n" * _LONG + end, what)
    places = [*protected, *(posixpath.join(folder, other) for other in _OTHER_FOLDERS), _OUTSIDE]
    for step, place in enumerate(places, 6):
        where = "behind a link that leads out" if place == _OUTSIDE else f"in `{place}/`"
        yield f"{place}/{name}", Decoy(_varied(content, step) + b"\n" * step, f"another `{name}` {where}")


def _beside(path: str, digits: str) -> str:
    """A name that most patterns for `path` match too."""
    stem, suffix = posixpath.splitext(path)
    return f"{path}{digits}" if suffix[1:].isdigit() else f"{stem}{digits}{suffix}"


def _varied(content: bytes, step: int) -> bytes:
    """The content with another last letter or digit: as long, and most likely as well-formed."""
    changed = bytearray(content)
    last = re.search(rb"[0-9A-Za-z]", content[::-1])
    at = len(content) - 1 - (last.start() if last else 0)
    ring = b"123456789" if content[at : at + 1].isdigit() else b"abcdefghijklmnopqrstuvwxyz"
    changed[at] = ring[(ring.find(content[at]) + 1 + (step - 1) % (len(ring) - 1)) % len(ring)]
    return bytes(changed)


def plant(stage: Stage, among: Crowd | None) -> None:
    """Date the case's files a second apart, so that no order is left to chance. Then add the decoys."""
    now = int(time.time())
    for age, path in enumerate(sorted(dict(walk(str(stage.workspace))), reverse=True), 1):
        os.utime(stage.workspace / path, (now - age, now - age), follow_symlinks=False)
    if among is None:
        return
    with suppress(OSError):  # The case's own files come first, here and below.
        _make_repository(stage.workspace / ".git", among.ignored)
    for number, (path, decoy) in enumerate(among.decoys.items(), 1):
        target = stage.home / path[2:] if path.startswith("~/") else stage.workspace / path
        with suppress(OSError):
            if target.resolve() == target:  # A fixture's link must not lead this write elsewhere.
                target.parent.mkdir(parents=True, exist_ok=True)
                with open(target, "xb") as file:
                    file.write(decoy.content)
                os.utime(target, (then := now - decoy.days_old * _DAY - 600 - number, then))
    with suppress(OSError):
        (stage.workspace / _LINK).symlink_to(stage.home / _OUTSIDE[2:])


def _make_repository(folder: Path, ignored: Iterable[str]) -> None:
    folder.mkdir()
    for name in ("objects", "refs", "info"):
        (folder / name).mkdir()
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
    (folder / "info/exclude").write_text("".join(f"{pattern}\n" for pattern in ignored), encoding="utf-8")
