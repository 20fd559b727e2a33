"""Guardrail 4 before anything runs: is any case let go, or weakened? (`ask/case`)

Running the old cases is not enough. Without these rules one revision could gut a case, and the next
bring back the fault that it kept out.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case, Stub
from skillsmith.questions import Change, Question
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot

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


class Fates(NamedTuple):
    """What a change does to the old cases."""

    findings: list[Finding]
    let_go: list[Case]
    """Those that are gone or weakened. The owner is asked about each."""
    held: list[Case]
    """The others, which must still pass: as they were, less any output that is now expected otherwise."""


def fates(old: Suite, new: Suite, retired: Collection[str]) -> Fates:
    """Each old case should live on, under any name, asking at least as much, unless it is `retired`."""
    new_cases = {new_case.name: _Staged(new_case, new.workspace(new_case)) for new_case in new.cases}
    found = Fates([], [], [])
    for case in old.cases:
        old_case, namesake = _Staged(case, old.workspace(case)), new_cases.get(case.name)
        lives_on = old_case == namesake or _lives_on(old_case, new_cases.values())
        reworded = (one.case for one in new_cases.values() if _only_output_differs(old_case, one))
        if lives_on and case.name not in retired:
            found.held.append(case)
        elif not lives_on and (now := next(reworded, None)):
            found.held.append(_without_output(case))
            message = f"the case `{now.name}` expects other output"
            detail = redact(f"was: {_output(case)}\nnow: {_output(now)}")
            found.findings.append(
                Finding("cases/output", message, "note", path=now.path, line=now.line, detail=detail)
            )
        else:
            found.let_go.append(case)
            found.findings.append(_question(old_case, namesake))
    return found


def _question(old_case: _Staged, namesake: _Staged | None) -> Question:
    case = old_case.case
    fate = "it is gone"
    if namesake:
        fate = "; ".join([*_lost_set_up(old_case, namesake), *_lost_checks(old_case, namesake)][:3])
    whole = [
        (replace(one.case, line=1), sorted(one.workspace.items())) for one in (old_case, namesake) if one
    ]
    change = Change(
        case.path,
        namesake.case.line if namesake else None,
        old=redact(f"the case `{case.name}`"),
        new=redact(fate or "it need not pass as it was"),
        unshown=hashlib.sha256(ascii(whole).encode()).hexdigest(),
    )
    message = "this lets a case go, or has it check less, so a fault that it kept out could come back"
    hint = "keep the case as it was, and add another beside it"
    return Question("ask/case", message, hint=hint, changes=(change,))


def _lives_on(old_case: _Staged, new_cases: Iterable[_Staged]) -> bool:
    """A case may be split, so it is enough that each of its checks is made by one that is set up alike."""
    unchecked = [
        set(_lost_checks(old_case, new_case))
        for new_case in new_cases
        if not any(_lost_set_up(old_case, new_case))
    ]
    return bool(unchecked) and not set.intersection(*unchecked)


def _only_output_differs(old_case: _Staged, new_case: _Staged) -> bool:
    """Whether it expects new texts in place of the old: no fewer, and none a mere piece of an old one."""
    old, new = _output(old_case.case), _output(new_case.case)
    shortened = any(text in was and text not in old for text in new for was in old)
    if old_case.case.covers or shortened or len(new) < len(old):
        return False
    return _lives_on(_Staged(_without_output(old_case.case), old_case.workspace), [new_case])


def _output(case: Case) -> list[str]:
    return [*case.expect.stdout, *case.expect.stderr, *case.expect.not_stdout]


def _without_output(case: Case) -> Case:
    return replace(case, expect=replace(case.expect, stdout=(), stderr=(), not_stdout=()))


def _lost_set_up(old_case: _Staged, new_case: _Staged) -> Iterator[str]:
    (old, had), (new, has) = old_case, new_case
    if (old.run, old.args, old.prompt) != (new.run, new.args, new.prompt):
        yield f"it runs `{new.prompt or ' '.join([new.run or '(run)', *new.args])}` instead"
    for path, content in had.items():
        if not (path in has and (_holds_all_of(has[path], content) or _refilled(old, content, has[path]))):
            yield f"its workspace has lost all or part of `{path}`"
    for name in (name for name, value in old.env.items() if new.env.get(name) != value):
        yield f"its `{name}` has changed"
    for name, stub in old.stubs.items():
        if name not in new.stubs or not _answers_as_before(new.stubs[name], stub):
            yield f"its `{name}` has changed"


def _lost_checks(old_case: _Staged, new_case: _Staged) -> Iterator[str]:
    old, new = old_case.case, new_case.case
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
    recounted = new_case.workspace != old_case.workspace and same_but_for_counts
    unsaid = (
        *(() if recounted else _unsaid(was.stdout, now.stdout)),
        *_unsaid(was.stderr, now.stderr),
        *_lost(was.not_stdout, now.not_stdout),
        *_lost(old.expectations, new.expectations),
    )
    for text in unsaid:
        yield f"it no longer checks for {text!r}"


def _refilled(case: Case, old: bytes, new: bytes) -> bool:
    """Whether only filler text changed. In a case about which files go, a word or two means nothing."""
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
