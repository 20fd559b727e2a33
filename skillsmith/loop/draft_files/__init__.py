"""A draft's files, for an agent that has no file access of its own. No path leads out of the draft."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable
from skillsmith.folders import write_atomically
from skillsmith.formats import markdown
from skillsmith.frozen import Frozen
from skillsmith.loop.draft_files.placeholders import PLACEHOLDER, masked
from skillsmith.patterns import printable
from skillsmith.result import Result
from skillsmith.secrets import MASK
from skillsmith.snapshot import LOGS, Mode
from skillsmith.store import files
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import locked

MAX_BYTES = 2_000_000
MAX_DEPTH = 40
_BOM = "\ufeff"


class DraftFile(Frozen):
    path: str
    mode: Mode
    bytes: int


@dataclass(kw_only=True)
class Listing(Result):
    skill: str
    files: list[DraftFile]


@dataclass(kw_only=True)
class Contents(Result):
    skill: str
    path: str
    text: str
    lines: int
    """In the whole file."""


@dataclass(kw_only=True)
class Changed(Result):
    skill: str
    path: str


def listing(library: Library, name: str) -> Listing:
    with _draft(library, name) as draft:
        modes = files.read(draft.folder, files.walk(draft.folder)).modes
        found = [
            DraftFile(path, modes[path], (draft.folder / path).lstat().st_size) for path in sorted(modes)
        ]
    return Listing(skill=draft.skill.name, files=found)


def read(library: Library, name: str, path: str, *, first: int = 1, last: int | None = None) -> Contents:
    """Lines `first` to `last`. Each secret is a placeholder, which `write` and `edit` turn back."""
    with _draft(library, name) as draft:
        lines = markdown.lines(masked(_text(draft, path))[0].removeprefix(_BOM))
    return Contents(
        skill=draft.skill.name, path=path, text="".join(lines[first - 1 : last]), lines=len(lines)
    )


def write(library: Library, name: str, path: str, text: str, *, executable: bool | None = None) -> Changed:
    """Make a file, or replace one that `read` can read. That keeps its line ends, BOM and mode."""
    with _draft(library, name, to_write=True) as draft:
        target = _target(draft, path)
        before = _text(draft, path) if target.exists() else ""
        _save(draft, path, before, _with_line_ends(before, text))
        if executable is not None:
            mode = target.stat().st_mode
            target.chmod(mode | 0o111 if executable else mode & ~0o111)
    return Changed(skill=draft.skill.name, path=path)


def edit(library: Library, name: str, path: str, old: str, new: str) -> Changed:
    """Replace the one place that reads `old`."""
    with _draft(library, name, to_write=True) as draft:
        before = _text(draft, path)
        shown, old = masked(before)[0], _with_line_ends(before, old)
        if (count := shown.count(old)) != 1:
            hint = "give more of the text around it" if count else "read the file, and copy the text exactly"
            message = f"the text to replace is in {count} places"
            raise Unusable(Finding("draft/no-match", message, path=path, hint=hint))
        ends = (start := shown.index(old), start + len(old))
        if any(match.start() < end < match.end() for match in PLACEHOLDER.finditer(shown) for end in ends):
            raise _lost_secret(path, "the text to replace has only a part of a placeholder")
        _save(draft, path, before, shown.replace(old, _with_line_ends(before, new)))
    return Changed(skill=draft.skill.name, path=path)


def remove(library: Library, name: str, path: str) -> Changed:
    """Remove a file, or a link but not what it leads to. A stray log may go too."""
    with _draft(library, name, to_write=True) as draft:
        target = _inside(draft, path)
        if not os.path.lexists(target):
            raise _missing(path)
        target.unlink()
        for folder in target.parents:
            if folder == draft.folder or any(folder.iterdir()):
                break
            folder.rmdir()
    return Changed(skill=draft.skill.name, path=path)


@contextmanager
def _draft(library: Library, name: str, *, to_write: bool = False) -> Iterator[Draft]:
    draft = Draft(library.find(name))
    with draft.skill.placing(draft.folder):
        _require_open(draft)
        if not to_write:
            yield draft
            return
        with locked(draft.skill.home):
            _require_open(draft)
            yield draft


def _require_open(draft: Draft) -> None:
    if not draft.exists:
        hint = "open one with `skillsmith revise {skill}`"
        raise Refused(Finding("draft/none", f"{draft.skill.name} has no draft", hint=hint))


def _inside(draft: Draft, path: str) -> Path:
    """`path` is from the draft's top, or absolute: agents often repeat the one that `revise` printed."""
    relative = PurePosixPath(path.removeprefix(f"{draft.folder}/"))
    if relative.is_absolute() or ".." in relative.parts or not relative.parts or "\0" in path:
        raise _bad_path(
            path, "is no path inside the draft", "give it from the draft's top, as in scripts/x.py"
        )
    if len(relative.parts) > MAX_DEPTH:
        raise _bad_path(path, f"is more than {MAX_DEPTH} folders deep", "give a shorter path")
    if any((draft.folder / folder).is_symlink() for folder in relative.parents[:-1]):
        raise _bad_path(path, "goes through a link", "give the path of the file itself")
    if any((draft.folder / folder).is_file() for folder in relative.parents):
        raise _bad_path(path, "goes through a file", "pick another name, or remove that file")
    if ".git" in (part.lower() for part in relative.parts):
        raise _bad_path(path, "belongs to git", "pick another name")
    target = draft.folder / relative
    if target.is_dir() and not target.is_symlink():
        raise _bad_path(path, "is a folder", "name a file in it")
    return target


def _target(draft: Draft, path: str) -> Path:
    target = _inside(draft, path)
    if target.is_symlink():
        raise _bad_path(path, "is a link", "give the path of the file itself, or remove the link")
    if (top := target.relative_to(draft.folder).parts[0]) in LOGS:
        hint = "`skillsmith show {skill}` reads the logs; `observe`, `rule` and `apply` add to them"
        raise Refused(Finding("guard/history", f"a draft holds no logs, so no {top}", hint=hint))
    return target


def _text(draft: Draft, path: str) -> str:
    target = _target(draft, path)
    if not target.is_file():
        raise _missing(path)
    _require_small(path, target.stat().st_size)
    path = target.relative_to(draft.folder).as_posix()
    found = files.read(draft.folder, [path])
    if files.is_secret(path, found):
        raise _bad_path(path, "holds secrets", "leave that file to the person")
    if b"\0" in found.read(path):
        raise Unusable(Finding("file/encoding", "this is not text", path=path, hint="leave it, or remove it"))
    return found.text(path)


def _with_line_ends(before: str, text: str) -> str:
    """`text` with the line ends of `before`. Models write LF, whatever they have read."""
    is_crlf = 0 < before.count("\r\n") == before.count("\n")
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if is_crlf else text


def _save(draft: Draft, path: str, before: str, text: str) -> None:
    _require_small(path, len(text.encode()))
    text = _unmasked(draft, path, before, text)
    bom = _BOM if before.startswith(_BOM) and not text.startswith(_BOM) else ""
    write_atomically(draft.folder / path, (bom + text).encode())


def _unmasked(draft: Draft, path: str, before: str, text: str) -> str:
    """The text with its secrets back in place. No mask is ever saved where a secret was."""
    hidden = masked(before)[1]
    if hidden and text.count(MASK) > before.count(MASK):
        raise _lost_secret(path, f"{MASK} would take a secret's place")
    wanted = set(PLACEHOLDER.findall(text)) - set(PLACEHOLDER.findall(before))
    for other in files.walk(draft.folder) if wanted - hidden.keys() else ():
        with suppress(SkillsmithError):
            hidden |= masked(_text(draft, other))[1]
    if unknown := wanted - hidden.keys():
        raise _lost_secret(path, f"{min(unknown)} stands for nothing in the draft")
    restored = PLACEHOLDER.sub(lambda match: hidden.get(match[0], match[0]), text)
    shown = masked(restored)[0] if wanted else ""
    for placeholder in Counter(PLACEHOLDER.findall(text)) - Counter(PLACEHOLDER.findall(shown)):
        if placeholder in wanted and shown.count(hidden[placeholder]) > text.count(hidden[placeholder]):
            raise _lost_secret(path, f"{placeholder} has moved to where its secret would show")
    return restored


def _require_small(path: str, size: int) -> None:
    if size > MAX_BYTES:
        message = f"a draft's file is read and written only up to {MAX_BYTES:,} bytes"
        raise Unusable(Finding("file/too-large", message, path=path, hint="leave it to an editor"))


def _lost_secret(path: str, message: str) -> Refused:
    hint = "read the draft's file again, and keep each placeholder in the setting that has it"
    return Refused(Finding("draft/redacted", message, path=path, hint=hint))


def _missing(path: str) -> Unusable:
    return Unusable(
        Finding("draft/no-file", "there is no such file", path=path, hint="list the draft's files")
    )


def _bad_path(path: str, fault: str, hint: str) -> Refused:
    return Refused(Finding("draft/path", f"`{printable(path)}` {fault}", hint=hint))
