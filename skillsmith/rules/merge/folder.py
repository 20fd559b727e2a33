"""The merge of a whole skill: which file is which, and how each is merged."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from skillsmith.findings import Finding
from skillsmith.rules.merge import skill_parts
from skillsmith.rules.merge.conflicts import OUR_COPY, OURS, THEIR_COPY, Conflict, ConflictKind
from skillsmith.rules.merge.lines import Text, conflict, merge_lines
from skillsmith.rules.merge.prose import merge_prose
from skillsmith.rules.merge.skill_parts import MainFile, pick
from skillsmith.snapshot import CASES, MARKDOWN, Mode, Snapshot

RENAMED = 50
"""The share of lines, of 100, that a new file must have in common with a removed one to be that file."""
MAX_RENAME_PAIRS = 10_000


@dataclass
class Merged:
    files: Snapshot
    conflicts: list[Conflict] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """What merged, and is worth a look."""


def merge(base: Snapshot, ours: Snapshot, theirs: Snapshot) -> Merged:
    """Every change of both sides, or a conflict that shows both. Logs are left out."""
    return _Merge(base.without_logs(), ours.without_logs(), theirs.without_logs()).merged()


class _Merge:
    def __init__(self, base: Snapshot, ours: Snapshot, theirs: Snapshot) -> None:
        if CASES in ours and CASES not in theirs:  # Then what the author's copy lacks of them is no removal.
            needed = skill_parts.needed_by_cases(ours)
            base = base.only(lambda path: path in theirs or path not in needed)
        theirs_moved = _renames(base, theirs, wanted=set(ours.changes_from(base)), taken=ours)
        ours_moved = _renames(base, ours, wanted=set(theirs.changes_from(base)), taken=theirs)
        moved = {**theirs_moved, **ours_moved}
        self.base = _renamed(base, moved)
        self.ours = _renamed(ours, {old: moved[old] for old in theirs_moved if old in ours})
        self.theirs = _renamed(theirs, {old: moved[old] for old in ours_moved if old in theirs})
        self.data: dict[str, bytes] = {}
        self.modes: dict[str, Mode] = {}
        self.conflicts: list[Conflict] = []
        self.findings: list[Finding] = []

    def merged(self) -> Merged:
        prose = [path for path in {*self.base, *self.ours, *self.theirs} if self._take(path)]
        self._merge_prose(sorted(prose))
        folders = {str(folder) for path in self.data for folder in PurePosixPath(path).parents}
        for path in folders.intersection(self.data):
            self._side_by_side(path, "file-and-folder")
        files = Snapshot(self.modes, self.data.__getitem__)
        return Merged(files, sorted(self.conflicts), self.findings)

    def _take(self, path: str) -> bool:
        """Merge one file. Returns True instead for prose that both sides changed, which is merged later."""
        sides = (self.base, self.ours, self.theirs)
        old, mine, new = (
            (side.modes[path] == "link", side.digest_of(path)) if path in side else None for side in sides
        )
        texts = (
            [Text.of(side, path) if path in side else None for side in sides] if old != new != mine else []
        )
        is_main = path == self.theirs.main and bool(texts) and all(texts)
        if not is_main and (old in (mine, new) or mine == new):
            source = self.theirs if mine == old != new else self.ours
            if path in source:
                self._put(path, source.read(path), source)
        elif path == CASES and mine and new:
            self._put(
                path, skill_parts.merge_cases(*sides, lambda what: self._overruled(path, what)).encode()
            )
        elif not mine:
            self._side_by_side(path, "we-removed")
        elif path.lower().endswith(MARKDOWN) and texts[0] and texts[1] and (texts[2] or not new):
            return True
        elif not new:
            self._side_by_side(path, "author-removed")
        elif texts[1] and texts[2]:
            ours, theirs = texts[1].lines, texts[2].lines
            self._write(path, merge_lines(texts[0].lines, ours, theirs) if texts[0] else _added(ours, theirs))
        else:
            self._side_by_side(path, "binary")
        return False

    def _merge_prose(self, paths: list[str]) -> None:
        if not paths:
            return
        base, theirs = dict(_pages(self.base)), dict(_pages(self.theirs))
        ours = dict(_pages(self.ours.only(set(paths).__contains__)))
        # Only what the author changed can have gained text, and nothing goes into a file that we removed.
        changed = set(self.theirs.changes_from(self.base))
        theirs = {
            path: theirs[path]
            for path in theirs
            if path in paths or (path in changed and self._is_theirs(path))
        }
        name, main = self.theirs.main, None
        if name in paths and name in theirs:
            main = MainFile(Text(base[name]), Text(ours[name]), Text(theirs[name]))
            base[name], ours[name], theirs[name] = main.bodies()
        merged = merge_prose(base, ours, theirs)
        pages = {path: theirs[path] for path in paths if path in theirs} | merged.pages
        for path, lines in pages.items():
            if main and path == name:
                self._write(path, main.assembled(lines, lambda what: self._overruled(name, what)))
            else:
                self._write(path, skill_parts.without_policy(lines))
        for path in merged.homeless:
            self._side_by_side(path, "author-removed")
        for path, line in merged.adrift:
            if skill_parts.without_policy([line]):
                self.findings.append(self._adrift(path, line))

    def _is_theirs(self, path: str) -> bool:
        return self.data.get(path) == self.theirs.read(path)

    def _put(self, path: str, data: bytes, source: Snapshot | None = None) -> None:
        old, mine, new = (side.modes.get(path) for side in (self.base, self.ours, self.theirs))
        own = (source or self.theirs).modes[path]
        # A file that we made executable stays so through the author's edits. A link has no such choice.
        mode = "executable" if old is None and "executable" in (mine, new) else pick(old, mine, new)
        self.data[path], self.modes[path] = data, own if "link" in (own, mode) or not mode else mode

    def _write(self, path: str, lines: list[str]) -> None:
        text = Text.of(self.theirs, path)
        assert text
        if path == self.theirs.main:  # It ends with our section.
            text = replace(text, ends_line=True)
        self._put(path, text.written(lines))
        self.conflicts += [Conflict(path, "text", n) for n, line in enumerate(lines, 1) if line == OURS]

    def _side_by_side(self, path: str, kind: ConflictKind) -> None:
        self.data.pop(path, None)
        self.modes.pop(path, None)
        for side, ending in ((self.ours, OUR_COPY), (self.theirs, THEIR_COPY)):
            if path in side:
                self.data[path + ending], self.modes[path + ending] = side.read(path), side.modes[path]
        self.conflicts.append(Conflict(path, kind))

    def _overruled(self, path: str, what: str) -> None:
        message = f"the author changed {what} too; the draft keeps ours"
        hint = "copy over what you want of the author's"
        self.findings.append(Finding("update/kept-ours", message, "warning", path=path, hint=hint))

    def _adrift(self, path: str, line: str) -> Finding:
        lines = Text.parse(self.data[path].decode(errors="surrogateescape")).lines
        number = lines.index(line) + 1 if line in lines else None
        message = "the author removed or rewrote the text that this addition of ours followed"
        hint = "see that it still makes sense where it stands"
        return Finding("update/adrift", message, "warning", path=path, line=number, hint=hint, detail=line)


def _added(ours: list[str], theirs: list[str]) -> list[str]:
    """A file that both sides added, or whose base is lost."""
    return theirs if ours == theirs else conflict(ours, theirs)


def _pages(files: Snapshot) -> Iterator[tuple[str, list[str]]]:
    for path in files:
        if path.lower().endswith(MARKDOWN) and (text := Text.of(files, path)):
            yield path, text.lines


def _renames(base: Snapshot, side: Snapshot, *, wanted: set[str], taken: Snapshot) -> dict[str, str]:
    """The new names that `side` gave to files that the other side changed."""
    gone = [path for path in base if path not in side and path in wanted]
    new = [path for path in side if path not in base and path not in taken]
    found = {base.main: side.main} if base.main in gone and side.main in new else {}
    if not gone:
        return found
    by_digest = {side.digest_of(path): path for path in reversed(new)}
    scores = [
        (101.0, old, by_digest[base.digest_of(old)]) for old in gone if base.digest_of(old) in by_digest
    ]
    if len(gone) * len(new) <= MAX_RENAME_PAIRS:
        was, now = ({p: _filled(files, p) for p in paths} for files, paths in ((base, gone), (side, new)))
        scores += [(fuzz.ratio(was[old], now[path]), old, path) for old in gone for path in new if was[old]]
    for score, old, path in sorted(scores, reverse=True):
        if score >= RENAMED and old not in found and path not in found.values():
            found[old] = path
    return found


def _filled(files: Snapshot, path: str) -> list[str]:
    text = Text.of(files, path)
    return [line for line in text.lines if line.strip()] if text else []


def _renamed(files: Snapshot, names: dict[str, str]) -> Snapshot:
    sources = {names.get(path, path): path for path in files}
    modes = {path: files.modes[source] for path, source in sources.items()}
    return Snapshot(modes, lambda path: files.read(sources[path]))
