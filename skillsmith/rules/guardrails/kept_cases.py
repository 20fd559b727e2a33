"""Guardrail 4 before anything runs: has any case been let go in silence?

Running the old cases is not enough. Without these rules one revision could gut a case, and the next
bring back the fault that it kept out.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case, Stub
from skillsmith.snapshot import Snapshot

_ONLY_CHANGE_THE_TELLING = ("--verbose", "--debug", "--no-color")
_FILLER = re.compile(rb"[A-Za-z]{1,12}(?: [A-Za-z]{1,12}){0,2}\n?")


class Suite(NamedTuple):
    """Cases, and the skill's files that hold their fixtures."""

    cases: Sequence[Case]
    files: Snapshot

    def workspace(self, case: Case) -> dict[str, bytes]:
        fixture = {path: self.files.read(source) for path, source in case.fixture_files(self.files).items()}
        return fixture | {path: text.encode() for path, text in case.files.items()}


class _Staged(NamedTuple):
    case: Case
    workspace: dict[str, bytes]


def let_go(old: Suite, new: Suite, retired: Collection[str]) -> Iterator[Finding]:
    """Each old case that is not retired must live on, under any name, asking at least as much."""
    heirs = {heir.name: _Staged(heir, new.workspace(heir)) for heir in new.cases}
    for case in old.cases:
        elder, namesake = _Staged(case, old.workspace(case)), heirs.get(case.name)
        if case.name in retired or elder == namesake or _lives_on(elder, heirs.values()):
            continue
        fate = f"is weakened: {next(_weaknesses(elder, namesake))}" if namesake else "is gone"
        retire = f"--planned --retire {case.name}"
        hint = f"keep it as it was and add another beside it, or let it go with {retire}"
        if case.covers:
            hint += "; if it covers a red, another case must then cover that"
        line = namesake.case.line if namesake else None
        message = f"the case `{case.name}` {fate}"
        yield Finding("guard/sandbox", message, path=case.path, line=line, hint=hint, subject=case.name)


def _lives_on(elder: _Staged, heirs: Iterable[_Staged]) -> bool:
    """A case may be split, so it is enough that each of its checks is made by one that is set up alike."""
    unchecked = [set(_lost_checks(elder, heir)) for heir in heirs if not any(_lost_set_up(elder, heir))]
    return bool(unchecked) and not set.intersection(*unchecked)


def _weaknesses(elder: _Staged, heir: _Staged) -> Iterator[str]:
    yield from _lost_set_up(elder, heir)
    yield from _lost_checks(elder, heir)


def _lost_set_up(elder: _Staged, heir: _Staged) -> Iterator[str]:
    (old, had), (new, has) = elder, heir
    args = tuple(arg for arg in new.args if arg in old.args or arg not in _ONLY_CHANGE_THE_TELLING)
    if (old.run, old.args, old.prompt) != (new.run, args, new.prompt):
        yield "it runs something else"
    for path, content in had.items():
        if not (path in has and (_holds_all_of(has[path], content) or _refilled(old, content, has[path]))):
            yield f"its workspace has lost all or part of `{path}`"
    for name in (name for name, value in old.env.items() if new.env.get(name) != value):
        yield f"its `{name}` has changed"
    for name, stub in old.stubs.items():
        if name not in new.stubs or not _answers_as_before(new.stubs[name], stub):
            yield f"its `{name}` has changed"


def _lost_checks(elder: _Staged, heir: _Staged) -> Iterator[str]:
    old, new = elder.case, heir.case
    for id in _lost(old.covers, new.covers):
        yield f"it no longer covers {id}"
    was, now = old.expect, new.expect
    if was.exit != now.exit:
        yield f"it no longer expects exit {was.exit}"
    for path in (*_lost(was.kept, (*now.kept, *now.contains)), *_lost(was.gone, now.gone)):
        yield f"it expects less of `{path}`"
    for path, texts in was.contains.items():
        for text in _unsaid(texts, now.contains.get(path, ())):
            yield f"it no longer checks for {text!r} in `{path}`"
    # With more to work on, a script may rightly print other counts.
    same_but_for_counts = not _unsaid(_numberless(was.stdout), _numberless(now.stdout))
    recounted = heir.workspace != elder.workspace and same_but_for_counts
    unsaid = (
        *(() if recounted else _unsaid(was.stdout, now.stdout)),
        *_unsaid(was.stderr, now.stderr),
        *_lost(was.not_stdout, now.not_stdout),
        *_lost(old.expectations, new.expectations),
    )
    for text in unsaid:
        yield f"it no longer checks for {text!r}"


def _refilled(case: Case, old: bytes, new: bytes) -> bool:
    """In a case about which files go, a word or two such as "notes" is only there to fill one."""
    return bool(case.expect.gone and new and _FILLER.fullmatch(old))


def _answers_as_before(new: Stub, old: Stub) -> bool:
    """A stub may say more, or learn to answer further calls."""
    texts = zip(*((stub.script or "", stub.stdout, stub.stderr) for stub in (new, old)), strict=True)
    return new.exit == old.exit and all(_holds_all_of(now.encode(), was.encode()) for now, was in texts)


def _holds_all_of(new: bytes, old: bytes) -> bool:
    """A file may be reformatted or added to. An empty one is empty on purpose."""
    words, wanted = (re.findall(rb"[\w\x80-\xff]+", content) for content in (new, old))
    rest = iter(words)
    return new == old or (bool(wanted) and all(word in rest for word in wanted))


def _lost(old: Iterable[str], new: Collection[str]) -> list[str]:
    return [item for item in old if item not in new]


def _unsaid(old: Iterable[str], new: Collection[str]) -> list[str]:
    return [text for text in old if not any(text in longer for longer in new)]


def _numberless(texts: Iterable[str]) -> list[str]:
    return [re.sub(r"\d+", "0", text) for text in texts]
