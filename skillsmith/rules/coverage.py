"""Guardrail 4 before anything runs: has any case been let go in silence?

Running the old cases is not enough. Without these rules one revision could gut a case, and the next
bring back the fault that it kept out.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.snapshot import Snapshot


class Suite(NamedTuple):
    """Cases, and the skill's files that hold their fixtures."""

    cases: Sequence[Case]
    files: Snapshot

    def workspace(self, case: Case) -> dict[str, bytes]:
        fixture = {path: self.files.read(source) for path, source in case.fixture_files(self.files).items()}
        return fixture | {path: text.encode() for path, text in case.files.items()}


def is_test(path: str) -> bool:
    return path.startswith(("tests/", "evals/"))


def let_go(old: Suite, new: Suite, retired: Collection[str]) -> Iterator[Finding]:
    """Each old case that is not retired must live on, under any name, asking at least as much."""
    heirs = {heir.name: (heir, new.workspace(heir)) for heir in new.cases}
    for case in old.cases:
        elder = case, old.workspace(case)
        namesake = heirs.get(case.name)
        if case.name in retired or any(
            not any(_weaknesses(*elder, *heir)) for heir in filter(None, [namesake, *heirs.values()])
        ):
            continue
        fate = f"is weakened: {next(_weaknesses(*elder, *namesake))}" if namesake else "is gone"
        hint = (
            f"keep it as it was and add another beside it, or let it go with --planned --retire {case.name}"
        )
        if case.covers:
            hint += "; if it covers a red, another case must then cover that"
        line = namesake[0].line if namesake else None
        message = f"the case `{case.name}` {fate}"
        yield Finding("guard/sandbox", message, path=case.path, line=line, hint=hint, subject=case.name)


def _weaknesses(old: Case, had: dict[str, bytes], new: Case, has: dict[str, bytes]) -> Iterator[str]:
    """The ways in which `new` asks less than `old`."""
    if (old.run, old.args, old.prompt) != (new.run, new.args, new.prompt):
        yield "it runs something else"
    for path, content in had.items():
        if path not in has or not _holds_all_of(has[path], content):
            yield f"its workspace has lost all or part of `{path}`"
    for name in (*_altered(old.env, new.env), *_altered(old.stubs, new.stubs)):
        yield f"its `{name}` has changed"
    for id in _lost(old.covers, new.covers):
        yield f"it no longer covers {id}"

    was, now = old.expect, new.expect
    if was.exit != now.exit:
        yield f"it no longer expects exit {was.exit}"
    for path in (*_lost(was.kept, now.kept), *_lost(was.gone, now.gone)):
        yield f"it expects less of `{path}`"
    # With more to work on, a script may rightly print other counts.
    recounted = has != had and not any(_unsaid(_numberless(was.stdout), _numberless(now.stdout)))
    unsaid = (
        *(
            text
            for path, texts in was.contains.items()
            for text in _unsaid(texts, now.contains.get(path, ()))
        ),
        *(() if recounted else _unsaid(was.stdout, now.stdout)),
        *_unsaid(was.stderr, now.stderr),
        *_lost(was.not_stdout, now.not_stdout),
        *_lost(old.expectations, new.expectations),
    )
    for text in unsaid:
        yield f"it no longer checks for {text!r}"


def _holds_all_of(new: bytes, old: bytes) -> bool:
    """A file may be reformatted or added to. An empty one is empty on purpose."""
    words, wanted = (re.findall(rb"[\w\x80-\xff]+", content) for content in (new, old))
    rest = iter(words)
    return new == old or (bool(wanted) and all(word in rest for word in wanted))


def _altered(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [key for key, value in old.items() if new.get(key) != value]


def _lost(old: Iterable[str], new: Collection[str]) -> list[str]:
    return [item for item in old if item not in new]


def _unsaid(old: Iterable[str], new: Collection[str]) -> list[str]:
    return [text for text in old if not any(text in longer for longer in new)]


def _numberless(texts: Iterable[str]) -> list[str]:
    return [re.sub(r"\d+", "0", text) for text in texts]
