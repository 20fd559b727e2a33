"""Judge what a case did against its `expect`."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from pathlib import Path

from skillsmith.execution.process import Outcome
from skillsmith.execution.process.streams import Excerpt
from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.secrets import redact

_SHOWN_BYTES = 2000


def judge(case: Case, outcome: Outcome, workspace: Path) -> list[Finding]:
    """One finding with all that is not as the case expects, or none. An agent's reply is its `stdout`."""
    unmet = unmet_checks(case, outcome, workspace)
    if not unmet:
        return []
    hint = "correct the skill, or the case if it is a new one, then run `skillsmith test {skill}`"
    if any(words in outcome.stderr for words in ("Permission denied", "not permitted", "Read-only file")):
        hint += "; a case has no network and no files but its own, so use `stubs`, `files` and $TMPDIR"
    more = f" (and {len(unmet) - 1} more)" if unmet[1:] else ""
    return [
        Finding(
            "guard/sandbox",
            f"case `{case.name}` failed: {unmet[0]}{more}",
            path=case.path,
            line=case.line,
            hint=hint,
            subject=case.name,
            detail="\n".join([*unmet, *shown(outcome)]),
        )
    ]


def unmet_checks(case: Case, outcome: Outcome, workspace: Path) -> list[str]:
    """A redacted line for each check of `expect` that fails."""
    return [redact(line) for line in (*_unmet_by_output(case, outcome), *_unmet_by_files(case, workspace))]


def shown(outcome: Outcome) -> list[str]:
    """The output as lines for a person: redacted, and then cut to a screenful."""
    lines = []
    for name, text in (("stdout", outcome.stdout), ("stderr", outcome.stderr)):
        if text.strip():
            excerpt = _cut(redact(_cut(text, 50 * _SHOWN_BYTES)), _SHOWN_BYTES)
            lines += [f"{name}:", *(f"  {line}" for line in excerpt.splitlines())]
    return lines or ["it printed nothing"]


def _cut(text: str, size: int) -> str:
    excerpt = Excerpt(size)
    excerpt.add(text.encode(errors="replace"))
    return excerpt.text()


def _unmet_by_output(case: Case, outcome: Outcome) -> Iterator[str]:
    expect = case.expect
    if outcome.timed_out:
        yield f"expected exit {expect.exit}, but it timed out"
    elif outcome.exit_code != expect.exit:
        yield f"expected exit {expect.exit}, got {outcome.exit_code}"
    for name in ("stdout", "stderr"):
        for text in getattr(expect, name):
            if text not in getattr(outcome, name):
                yield f"expected {text!r} in {name}, but it is not there"
    for text in expect.not_stdout:
        if text in outcome.stdout:
            yield f"expected no {text!r} in stdout, but it is there"
        elif outcome.truncated:
            yield f"expected no {text!r} in stdout, but there is too much output to tell"


def _unmet_by_files(case: Case, workspace: Path) -> Iterator[str]:
    for path in case.expect.kept:
        if not os.path.lexists(workspace / path):
            yield f"expected `{path}` to be kept, but it is gone"
    for path in case.expect.gone:
        if os.path.lexists(workspace / path):
            yield f"expected `{path}` to be gone, but it is still there"
    for path, texts in case.expect.contains.items():
        # This runs outside the sandbox, so a link must not lead it to a file of the user's.
        file = Path(os.path.realpath(workspace / path))
        inside = file.is_relative_to(Path(os.path.realpath(workspace.parent), workspace.name))
        if not (inside and os.path.isfile(file) and os.access(file, os.R_OK)):
            yield f"expected a file `{path}`, but there is none to read"
        else:
            yield from (
                f"expected {t!r} in `{path}`, but it is not there" for t in texts if not _holds(file, t)
            )


def _holds(file: Path, text: str) -> bool:
    if not file.stat().st_size:
        return not text
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0
