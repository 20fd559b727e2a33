"""Recognise a crash in a script's error output, and name its kind and its place.

The name goes into git unasked, so it holds none of the error's message: that may quote an argument or a key.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import NamedTuple

_MAX_LINE = 500
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FILE, _FUNCTION = r"(?P<file>[^\s():\"]+)", r"(?P<function>[\w.$<>#]+)"
_PYTHON_FRAME = r'File "(?P<file>[^"]+)", line \d+(?:, in (?P<function>\S+))?'
_STACK_FRAME = rf"^[ \t]+at (?:async |new )?(?:{_FUNCTION} ?\()?(?:file://)?{_FILE}:\d+"


class _Report(NamedTuple):
    pattern: str
    frame: str
    kind: str = ""
    """Where the pattern has no group of that name."""
    innermost_last: bool = False


_REPORTS = (  # The first that matches wins.
    # Python: a traceback, an exception group, and a file that does not compile
    _Report(
        r"(?<!Group )Traceback \(most recent call last\):\n(?>(?:  .*\n){1,2000})"
        r"(?:(?P<kind>[A-Za-z_][\w.<>]*)(?::|$))?",
        _PYTHON_FRAME,
        "an exception",
        innermost_last=True,
    ),
    _Report(r"^  \| (?P<kind>\w*ExceptionGroup): ", _PYTHON_FRAME),
    _Report(
        r"^  File .*, line \d+\n(?: .*\n){0,9}(?P<kind>(?:Syntax|Indentation|Tab)Error): ", _PYTHON_FRAME
    ),
    # Node, Deno and the JVM
    _Report(
        r"^(?:error: Uncaught (?:\(in promise\) )?|Exception in thread \".*?\" )?"
        r"(?P<kind>[\w.$]*(?:Error|Exception))\b.*\n(?:.*\n){0,20}?(?:[ \t]+at .*(?:\(|:\d).*\n){1,50}",
        _STACK_FRAME,
    ),
    _Report(r"^\(Use `node --trace-uncaught", _STACK_FRAME, "an exception"),
    # Go
    _Report(
        r"^(?P<kind>panic|fatal error): .*\n(?:.*\n){0,20}?goroutine \d+ .*\n(?:.+\n){0,50}",
        rf"^{_FUNCTION}\(.*\n\t{_FILE}:\d+",
    ),
    # Rust
    _Report(r"^thread '.*' (?:\(\d+\) )?panicked at .*", rf" {_FILE}:\d+:\d+:?$", "panic"),
    # Ruby
    _Report(r"^\S+:\d+:in [`'].+?': .* \((?P<kind>[A-Z][\w:]*)\)$", rf"^{_FILE}:\d+:in [`']{_FUNCTION}?"),
    # sh, bash and zsh
    _Report(
        r"^.+?:(?: line | )?\d+: (?:[Ss]yntax error|parse error|unexpected EOF)\b",
        rf"^{_FILE}:",
        "syntax error",
    ),
)


class Crash(NamedTuple):
    kind: str
    file: str | None = None
    function: str | None = None

    def __str__(self) -> str:
        place = ", ".join(filter(None, (self.file, self.function)))
        return f"{self.kind} (in {place})" if place else self.kind


def find(stderr: str, scripts: Collection[str] = ()) -> Crash | None:
    """The last uncaught error, at its innermost place in one of the `scripts`, or else in any function."""
    text = "".join(f"{line[:_MAX_LINE]}\n" for line in _COLOUR.sub("", stderr).splitlines())
    for report in _REPORTS:
        if matches := list(re.finditer(report.pattern, text, re.MULTILINE)):
            kind = matches[-1].groupdict().get("kind") or report.kind
            frames = [frame.groupdict() for frame in re.finditer(report.frame, matches[-1][0], re.MULTILINE)]
            places = [
                Crash(kind, os.path.basename(frame["file"]), _named(frame.get("function")))
                for frame in (reversed(frames) if report.innermost_last else frames)
            ]
            elsewhere = Crash(kind, None, places[0].function if places else None)
            return next((place for place in places if place.file in scripts), elsewhere)
    return None


def _named(function: str | None) -> str | None:
    return function if function and "<" not in function else None
