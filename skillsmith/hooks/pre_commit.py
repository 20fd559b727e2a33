"""Git's pre-commit hook: our line in it, and the check that the line runs."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.folders import write_atomically
from skillsmith.loop.hooked.git_setup import find_root
from skillsmith.result import Result
from skillsmith.store.library import Library

_MARK = b" # added by skillsmith"
_SHEBANG = b"#!/bin/sh\n"
_CHAIN = b'[ ! -x "$0.before-skillsmith" ] || exec "$0.before-skillsmith" "$@"' + _MARK + b"\n"
_SHELL_SCRIPT = re.compile(rb"#!.*[/ ](ba|da|k|z)?sh\b.*\n")
_ASKS_ITS_NAME = re.compile(
    rb"basename\W{1,4}(0|sys\.argv|process\.argv|PROGRAM_NAME|__file__)|\$\{0##", re.I
)


class PreCommit:
    """A shell script gets one more line. Any other hook is renamed, and runs after ours."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "pre-commit"
        self._earlier = folder / "pre-commit.before-skillsmith"

    def commands(self) -> list[str]:
        calls = (re.search(rb"then (.* hooks run git)", line) for line in self._lines() if _is_ours(line))
        return [os.fsdecode(call[1]) for call in calls if call]

    def is_complete(self) -> bool:
        return bool(self.commands()) and os.access(self.path, os.X_OK)

    def install(self, program: str) -> bool:
        """Add or update our line. Returns whether that changed anything."""
        lines, ours, was_runnable = self._lines(), _line(program), os.access(self.path, os.X_OK)
        if self.commands():
            new = [ours if _is_ours(line) and line != _CHAIN else line for line in lines]
        elif not os.path.lexists(self.path):
            new = [_SHEBANG, ours]
        elif was_runnable and not self.path.is_symlink() and lines and _SHELL_SCRIPT.fullmatch(lines[0]):
            new = [lines[0], ours, *lines[1:]]
        else:
            self._make_way(b"".join(lines))
            new = [_SHEBANG, ours, _CHAIN]
        if new == lines and was_runnable:
            return False
        write_atomically(self.path, b"".join(new))
        if not os.access(self.path, os.X_OK):
            self.path.chmod(0o755)
        return True

    def uninstall(self) -> bool:
        if not self.commands():
            return False
        lines = self._lines()
        kept = [line for line in lines if not _is_ours(line)]
        if kept != [_SHEBANG]:  # If somebody has added to our wrapper, it must still run the earlier hook.
            write_atomically(self.path, b"".join(line for line in lines if line in kept or line == _CHAIN))
        elif os.path.lexists(self._earlier):
            self._earlier.replace(self.path)
        else:
            self.path.unlink()
        return True

    def _lines(self) -> list[bytes]:
        return self.path.read_bytes().splitlines(keepends=True) if self.path.is_file() else []

    def _make_way(self, hook: bytes) -> None:
        if os.path.lexists(self._earlier):
            message, hint = f"{self._earlier.name} is in the way", "remove the one of the two that is stale"
        elif _ASKS_ITS_NAME.search(hook):
            message = "this hook goes by its own name, so it can't be renamed to make way for ours"
            hint = "have it run `skillsmith hooks run git`, and fail when that fails"
        else:
            self.path.rename(self._earlier)
            return
        raise Refused(Finding("hooks/taken", message, path=str(self.path), hint=hint))


def check(library: Library) -> Result:
    """What the commit that git is making would bring in."""
    from skillsmith.survey.changes import check_staged
    from skillsmith.survey.library_faults import staged_removals

    if find_root(library.cwd) is None:
        raise Unusable(Finding("git/no-repository", f"{library.cwd} is in no git repository"))
    index = os.environ.get("GIT_INDEX_FILE")
    index = os.path.abspath(index) if index else None
    return Result(findings=[*check_staged(library, index), *staged_removals(library, index)])


def _line(program: str) -> bytes:
    """Our line in the hook. It lets somebody who doesn't have skillsmith commit."""
    there = f"command -v {shlex.quote(shlex.split(program)[0])} >/dev/null"
    otherwise = "echo 'skillsmith was not found, so the skills are not checked' >&2"
    return (
        os.fsencode(f"if {there}; then {program} hooks run git || exit; else {otherwise}; fi") + _MARK + b"\n"
    )


def _is_ours(line: bytes) -> bool:
    return line.rstrip().endswith(_MARK)
