"""Starting git, with nothing in its environment that would aim it at another repository."""

from __future__ import annotations

import os
import shutil
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, BinaryIO

from skillsmith.findings import Finding, Unusable

# Git sets these for its hooks. Inherited, they would point our commands at another repository or index.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_LITERAL_PATHSPECS"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_QUARANTINE_PATH"),
)


def start(
    root: Path, args: Sequence[str], stdin: int | BinaryIO, env: Mapping[str, str] | None
) -> Popen[bytes]:
    """Git, with both of its outputs piped. `env` is added to the user's environment."""
    # GitPython would force the C locale on the user's hooks. None unsets a variable.
    locale = {name: os.environ.get(name) for name in ("LC_ALL", "LANGUAGE")}
    started = git().execute(
        ["git", "-C", str(root), "-c", "core.safecrlf=false", *args],
        istream=stdin,
        env={**dict.fromkeys(_INHERITED), **locale, **(env or {})},
        as_process=True,
        allow_unsafe_options=args[0] == "commit",  # Its message comes through `--file=-`.
    )
    process: Popen[bytes] = started.proc
    started.proc = None  # Or it would be ended by whichever forked worker lets go of it first.
    return process


def git() -> Any:
    """GitPython's runner. The first call takes as long as several git commands."""
    if shutil.which("git") is None:
        hint = "install git, and make sure that it is on PATH"
        raise Unusable(Finding("git/missing", "git was not found, and this command needs it", hint=hint))
    from git.cmd import Git

    return Git("/")  # It would expand a `$` in our root, so each command names that with -C.


class Helper:
    """A git that answers one question after another. It ends when nothing refers to it any more."""

    def __init__(self, root: Path, args: Sequence[str]) -> None:
        self._process: Any = start(root, args, PIPE, {"GIT_FLUSH": "1"})
        weakref.finalize(self, _end, self._process, os.getpid())

    def ask(self, question: bytes) -> Any:
        """The stream on which the answer comes. It is at its end if git has given up."""
        with suppress(BrokenPipeError):
            self._process.stdin.write(question)
            self._process.stdin.flush()
        return self._process.stdout

    def last_words(self) -> bytes:
        return bytes(self._process.stderr.read())


def _end(process: Popen[bytes], owner: int) -> None:
    """Closing its input would not do: a forked child may hold that open. Nor may such a child end it."""
    if os.getpid() == owner:
        with suppress(OSError), process:
            process.terminate()
