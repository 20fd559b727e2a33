"""Which scripts a change may affect, read off the names that they mention. It errs towards "yes"."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.rules.scripts import deletions
from skillsmith.snapshot import MARKDOWN, Snapshot, is_test

_SAMPLE_FOLDERS = ("assets/", "references/", "reference/", "examples/", "templates/")
_LAUNCHER = r"\b(?:python[\d.]*|node|(?:ba|z)?sh|bun|deno|tsx|ruby|perl|php|run|source)"
_SUITE_FILE = re.compile(r"(?:^|/)(?:test_[^/]*\.py|[^/]*_test\.py|[^/]*[._-]test\.[mc]?js)$")


def is_suite_file(path: str) -> bool:
    """Whether pytest, unittest or `node --test` would take it for a test."""
    return _SUITE_FILE.search(path) is not None


def is_own_script(files: Snapshot, path: str) -> bool:
    """Code that the skill runs: no test, and no sample."""
    return (
        not (is_test(path) or is_suite_file(path)) and is_script(files, path) and not _is_sample(files, path)
    )


def changed_code(before: Snapshot, after: Snapshot) -> list[str]:
    """The scripts that were added, changed or removed, and such files as a script names. Never a document."""
    changed = [p for p in after.changes_from(before) if not (is_test(p) or p.lower().endswith(MARKDOWN))]
    sources = [Script(after, path).source for path in _own_scripts(after)] if changed else []
    return [
        path
        for path in changed
        if is_own_script(after, path)
        or is_own_script(before, path)
        or any(posixpath.basename(path) in source for source in sources)
    ]


def affected(files: Snapshot, changed: Iterable[str]) -> list[str]:
    """The changed scripts, then those that name a changed file, and those that name them in turn."""
    words = {path: _words(files, path) for path in _own_scripts(files)}
    found = list(changed)
    for path in found:
        found += [other for other in words if other not in found and module(path) in words[other]]
    return [path for path in found if path in words]


def started_by(command: str, files: Snapshot) -> frozenset[str]:
    """The scripts that a command names, and those that they name in turn."""
    scripts = [path for path in files if is_script(files, path)]
    found = [path for path in scripts if posixpath.basename(path) in re.findall(r"[\w.-]+", command)]
    for path in found:
        words = _words(files, path)
        found += [other for other in scripts if other not in found and module(other) in words]
    return frozenset(found)


def earlier_path(before: Snapshot, after: Snapshot, path: str) -> str | None:
    """Where a script was. A new one is an old one moved, if one is gone that shares most of its lines."""
    if path in before:
        return path
    lines = set(Script(after, path).source.splitlines())
    gone = (old for old in before if old not in after and is_own_script(before, old))
    shared = {old: len(lines.intersection(Script(before, old).source.splitlines())) for old in gone}
    return max((old for old in shared if 2 * shared[old] > len(lines)), key=shared.__getitem__, default=None)


def module(path: str) -> str:
    """The word by which a script would import, start or open this file."""
    folder, name = posixpath.split(path)
    stem = name.lstrip(".").partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "__main__", "index") else stem


def _own_scripts(files: Snapshot) -> list[str]:
    return [path for path in files if is_own_script(files, path)]


def _words(files: Snapshot, path: str) -> set[str]:
    return set(re.findall(r"[\w-]+", Script(files, path).source))


def _is_sample(files: Snapshot, path: str) -> bool:
    """Code to read or to copy: it lies among the documents, deletes nothing, and SKILL.md never starts it."""
    if not path.startswith(_SAMPLE_FOLDERS) or files.modes[path] == "executable":
        return False
    started = rf"{_LAUNCHER} [^`\n]*{re.escape(posixpath.basename(path))}"
    return not re.search(started, files.text(files.main)) and not deletions.count(Script(files, path).source)
