"""Printing and asking. Whatever a user or a script wrote is printed as text, never as control codes."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import typer

from skillsmith.findings import Finding
from skillsmith.questions import Question

T = TypeVar("T")

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
MAX_CHANGES = 20
"""How many of a question's changes are printed among findings. When it is asked, all are shown."""
SIGNALS = {"red": "🔴", "yellow": "🟡"}
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_HAN = "\u3000-\u9fff"
_PIECE = rf" *(?:[{_HAN}]|(?:`[^`]*`|[^ {_HAN}])+)[，。、；：！？）”]*"
"""What a line may not break within: a word, a `command`, or one Chinese character with its punctuation."""
_YES = ("y", "yes", "是", "是的", "有", "对", "好")
_NO = ("n", "no", "否", "不", "不是", "没有", "无")


def is_interactive() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())


def indented(text: str, by: str = "  ") -> str:
    return textwrap.indent(text, by)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def near(path: Path) -> str:
    """A path from the current folder, if it lies below it."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, FileNotFoundError):  # The command may just have taken the current folder away.
        return str(path)


def say(
    text: str = "", *, err: bool = False, colour: str | None = None, bold: bool = False, dim: bool = False
) -> None:
    """Print lines as they are."""
    stream = sys.stderr if err else sys.stdout
    text = safe(text)
    if (colour or bold or dim) and stream.isatty() and not os.environ.get("NO_COLOR"):
        text = typer.style(text, fg=colour, bold=bold or None, dim=dim or None)
    print(text, file=stream, flush=err)


def tell(text: str, *, hang: str = "  ", err: bool = False, **style: Any) -> None:
    """Print a sentence. On a terminal it is wrapped, though never inside a `command`."""
    if (sys.stderr if err else sys.stdout).isatty():
        text = wrapped(text, shutil.get_terminal_size().columns, hang)
    say(text, err=err, **style)


def wrapped(text: str, width: int, hang: str) -> str:
    """By the columns that characters take, which textwrap doesn't know."""
    from rich.cells import cell_len

    lines = [""]
    for piece in re.findall(_PIECE, re.sub("[\t\n]", " ", safe(text))):
        if lines[-1] and cell_len(lines[-1] + piece) > width:
            lines.append(hang + piece.lstrip(" "))
        else:
            lines[-1] += piece
    return "\n".join(lines)


def hint(text: str, *, err: bool = False) -> None:
    tell(f"  hint: {one_line(text)}", hang="        ", err=err, dim=True)


def print_json(data: object) -> None:
    print(json.dumps(data))


def place_of(finding: Finding) -> str:
    return ":".join(str(part) for part in (finding.path, finding.path and finding.line) if part)


def print_findings(findings: Iterable[Finding], *, err: bool = False) -> None:
    """Neighbours that call for the same step share their hint."""
    for step, neighbours in groupby(findings, lambda finding: finding.hint):
        for finding in neighbours:
            kind = "question" if isinstance(finding, Question) else finding.severity
            parts = (place_of(finding), kind, f"{one_line(finding.message)} [{finding.rule}]")
            tell(": ".join(filter(None, parts)), hang="    ", err=err, colour=COLOURS[finding.severity])
            if isinstance(finding, Question):
                say(indented(finding.listing(MAX_CHANGES), "    "), err=err)
            if finding.detail:
                say(indented(finding.detail, "    "), err=err)
        if step:
            hint(step, err=err)


def print_table(rows: Sequence[Sequence[str]], *, by: str = "") -> None:
    """Columns that line up, Chinese too. On a terminal the last one is cut to fit."""
    from rich.cells import cell_len, set_cell_size

    rows = [[safe(one_line(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for row in rows:
        line = (by + "  ".join(set_cell_size(*both) for both in zip(row, widths, strict=True))).rstrip()
        say(line if cell_len(line) <= room else f"{set_cell_size(line, room - 1)}…")


def progress(items: Sequence[T]) -> Iterator[T]:
    """Show a bar on a terminal, once the work has taken long enough to need one."""
    import time

    started = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - started > 0.5 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(items[done:], "skills", len(items), done, console=console, transient=True)
            return
        yield item


def ask(question: str, default: str = "") -> str:
    """One line from the person. Raises typer.Abort on Ctrl-C or Ctrl-D."""
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` line editing)
    prompt = safe(f"{question} [{default}] " if default else f"{question} ")
    try:
        if sys.stdout.isatty():
            return input(prompt).strip() or default
        print(prompt, end="", file=sys.stderr, flush=True)
        return input().strip() or default
    except (EOFError, KeyboardInterrupt):
        say(err=True)
        raise typer.Abort from None


def confirm(question: str, *, default: bool = False) -> bool:
    import unicodedata

    while True:
        typed = ask(f"{question} [{'Y/n' if default else 'y/N'}]")
        answer = unicodedata.normalize("NFKC", typed).lower()
        if not answer or answer in (*_YES, *_NO):
            return answer in _YES if answer else default
        say("  Type y or n.", err=True, colour="yellow")
