"""Recognise a crash in a script's error output, and name it the same way each time that it recurs."""

from __future__ import annotations

import re

_MAX_LINE = 500
_MAX_DESCRIPTION = 200
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")

# In each, `what` is the error and `where` is the function that raised it. The first kind that matches wins.
_REPORTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # Python: a traceback, an exception group, and a file that does not compile
        r"Traceback \(most recent call last\):\n"
        r"(?>(?:  File .*, in (?P<where>.+)\n|  (?!File .*, in ).*\n){1,2000})"
        r"(?P<what>\S.*)",
        r"^  \| (?P<what>\w*ExceptionGroup: .*)",
        r"^  File .*, line \d+\n(?: .*\n){0,9}(?P<what>(?:Syntax|Indentation|Tab)Error: .*)",
        # Node, Deno and the JVM
        r"^(?:error: Uncaught (?:\(in promise\) )?|Exception in thread \".*?\" )?"
        r"(?P<what>[\w.$]*(?:Error|Exception)\b.*)\n(?:.*\n){0,20}?"
        r"[ \t]+at (?:async |new )?(?:(?P<where>[\w.$<>]+) ?\(|\S+:\d+)",
        r"^(?P<what>.+)\n\(Use `node --trace-uncaught",
        # Go
        r"^(?P<what>(?:panic|fatal error): .*)\n(?:.*\n){0,20}?goroutine \d+ .*\n(?P<where>[\w./]+)?",
        # Rust
        r"^thread '.*' (?:\(\d+\) )?(?P<what>panicked at .*:\n.*|panicked at .*)",
        # Ruby
        r"^\S+:\d+:in [`'](?P<where>.+?)': (?P<what>.* \([\w:]+\))$",
        # sh, bash and zsh
        r"^.+?:(?: line | )?\d+: (?P<what>(?:[Ss]yntax error|parse error|unexpected EOF)\b.*)",
    )
]
_VARYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![\w.])(?:file://)?/(?:[^\s/'\"]+/)+", ""),
        (r"\btmp[\w.]\w{5,}", "tmp"),
        (
            r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{8,}\b",
            "N",
        ),
        (r"(?<=\w)(?::\d+)+\b", ""),
        (r"(?<![A-Za-z\d])(?<![A-Za-z]-)\d+(?:\.\d+)*", "N"),
        (r"\s+", " "),
    )
]


def describe(stderr: str) -> str | None:
    """The last uncaught error in one line, without what differs from run to run; or None."""
    text = "".join(f"{line[:_MAX_LINE]}\n" for line in _COLOUR.sub("", stderr).splitlines())
    for report in _REPORTS:
        if matches := list(report.finditer(text)):
            found = matches[-1].groupdict()
            what = found["what"]
            for varying, replacement in _VARYING:
                what = varying.sub(replacement, what)
            where = found.get("where")
            named = where and "<" not in where
            return what.strip()[:_MAX_DESCRIPTION] + (f" (in {where})" if named else "")
    return None
