"""Guardrail 4 before anything runs: has any case been let go in silence?

Running the old cases is not enough. Without these rules one revision could gut a case, and the next
bring back the fault that it kept out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case


def is_test(path: str) -> bool:
    return path.startswith(("tests/", "evals/"))


def let_go(old: Sequence[Case], new: Sequence[Case], retired: Collection[str]) -> list[Finding]:
    """Each old case that is not retired must live on, under any name, asking at least as much."""
    findings = []
    for case in old:
        if case.name in retired or any(_weakness(case, heir) is None for heir in new):
            continue
        namesake = next((heir for heir in new if heir.name == case.name), None)
        fate = f"is weakened: {_weakness(case, namesake)}" if namesake else "is gone"
        hint = "keep it as it was and add another beside it, or let it go with --planned --retire NAME"
        line = namesake.line if namesake else None
        message = f"the case `{case.name}` {fate}"
        findings.append(
            Finding("guard/sandbox", message, path=case.path, line=line, hint=hint, subject=case.name)
        )
    return findings


def _weakness(old: Case, new: Case) -> str | None:
    """The first way in which `new` asks less than `old`."""
    was, now = old.expect, new.expect
    # With more files to work on, a script may rightly print other counts.
    regrown = len(new.files) > len(old.files)
    kept = {
        "it runs something else": (old.run, old.args, old.prompt) == (new.run, new.args, new.prompt),
        "its workspace has changed": old.fixture == new.fixture and _within(old.files, new.files),
        "its `env` or `stubs` have changed": _within(old.env, new.env) and _within(old.stubs, new.stubs),
        "it covers less": set(old.covers) <= set(new.covers),
        "it expects another exit code": was.exit == now.exit,
        "it expects less of the files": (
            set(was.kept) <= set(now.kept)
            and set(was.gone) <= set(now.gone)
            and all(
                path in now.contains and _implied(texts, now.contains[path])
                for path, texts in was.contains.items()
            )
        ),
        "it expects less of the output": (
            set(was.not_stdout) <= set(now.not_stdout)
            and _implied(was.stderr, now.stderr)
            and (_implied(was.stdout, now.stdout) or (regrown and len(now.stdout) >= len(was.stdout)))
        ),
        "it has lost an expectation": set(old.expectations) <= set(new.expectations),
    }
    return next((fault for fault, holds in kept.items() if not holds), None)


def _within(old: Any, new: Any) -> bool:
    return all(key in new and new[key] == value for key, value in old.items())


def _implied(old: Iterable[str], new: Collection[str]) -> bool:
    return all(any(text in longer for longer in new) for text in old)
