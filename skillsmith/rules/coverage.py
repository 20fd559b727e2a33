"""Guardrail 4 before anything runs: are there cases enough, and has none been let go in silence?

Running the old cases is not enough. Without these rules one revision could gut a case, and the next
bring back the fault that it kept out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Policy
from skillsmith.rules.drift import is_script
from skillsmith.snapshot import CASES, Snapshot


def is_test(path: str) -> bool:
    return path.startswith(("tests/", "evals/"))


def untested(
    before: Snapshot, after: Snapshot, old: Policy, new: Policy, cases: Sequence[Case]
) -> list[Finding]:
    """A change to what the skill executes needs a case that executes the skill."""
    scripts = [
        path
        for path in after.changes_from(before)
        if not is_test(path) and is_script(after if path in after else before, path)
    ]
    if not any(is_script(after, path) for path in after if not is_test(path)):
        scripts = []  # The last script is gone, and there is nothing left to run.
    through_run = any(case.prompt is None and case.run is None for case in cases)
    if new.run and new.run != old.run and not through_run:
        what, how = "`run`", "has `args:` or nothing in place of its own `run:`"
    elif (scripts or new.settings != old.settings) and not any(map(_executes_skill, cases)):
        what = scripts[0] if scripts else "`settings`"
        how = "runs it, such as `- {name: starts, run: python3 $SKILL_DIR/scripts/x.py --help}`"
    else:
        return []
    hint = f"add a case to {CASES} that {how}"
    return [Finding("guard/sandbox", f"{what} changed, and no case runs it", path=CASES, hint=hint)]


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


def _executes_skill(case: Case) -> bool:
    return case.run is None or "SKILL_DIR" in case.run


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
