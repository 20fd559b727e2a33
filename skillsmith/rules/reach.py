"""Guardrail 4 before anything runs: does some case reach the code that changed?

It is read off names, not traced, and errs towards "yes". Decoys can only catch code that runs.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Policy
from skillsmith.rules.coverage import is_test
from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.snapshot import CASES, Snapshot

_RUNS_NOTHING = ("true", ":", "echo", "printf", "cat", "ls", "test", "[", "grep", "head", "wc", "stat")
_DELETES = re.compile(
    r"\b(?:unlink(?:Sync)?|rmtree|rmdir(?:Sync)?|rmSync|rimraf|rm_rf?|os\.[Rr]emove\w*|fs\.rm)\s*\("
    r"|(?:^|[\s;&|(\"'])(?:rm|shred)[\s\"']|\s-delete\b|\bgit\W+clean\b|\bRemove-Item\b",
    re.M,
)


def untested(
    before: Snapshot, after: Snapshot, old: Policy, new: Policy, cases: Sequence[Case]
) -> Iterator[Finding]:
    scripts = {path for path in after if is_script(after, path)}
    own = {path for path in scripts if not is_test(path)}
    changed = [
        path for path in after.changes_from(before) if path in own or (own and _was_script(before, path))
    ]
    reach = [(case, _reached(case, new, after, scripts)) for case in cases]
    reached = {path for _, paths in reach for path in paths}
    through_run = any(case.run is None and _command(case, new) for case in cases)

    if new.run and new.run != old.run and not through_run:
        yield _refusal("`run` changed, and no case uses it", "has no `run:` of its own")
    elif changed and not reached & own:
        example = f"`- {{name: starts, run: PROGRAM $SKILL_DIR/{min(own & {*changed} or own)}}}`"
        yield _refusal(f"{changed[0]} changed, and no case runs any script", f"runs it, such as {example}")
    elif new.settings != old.settings and not (through_run or reached & own or any(c.prompt for c in cases)):
        yield _refusal("`settings` changed, and no case runs the skill", "runs it")
    else:
        for path in own.intersection(changed):
            yield from _unreached(before, after, path, [case for case, paths in reach if path in paths], new)


def _unreached(
    before: Snapshot, after: Snapshot, path: str, cases: list[Case], policy: Policy
) -> Iterator[Finding]:
    """Code that no case reaches is worth a warning. If it deletes more than before, it must be tried."""
    now = Script(after, path)
    gone = [
        old for old in before if old not in after and _was_script(before, old)
    ]  # It may have been renamed.
    earlier = "\n".join(Script(before, old).source for old in ([path] if path in before else gone))
    deletes_more = len(_DELETES.findall(now.source)) > len(_DELETES.findall(earlier))
    if deletes_more and all({"--help", "-h", "--version"} & {*_command(case, policy)} for case in cases):
        yield _refusal(f"{path} has new code that deletes, and no case puts it to work", "runs it on files")
    elif not cases:
        yield Finding("gate/unreached", "no case runs this script", "warning", path=path)
    elif path in before and _DELETES.search(now.source) and not any(case.prompt for case in cases):
        passed = {word.partition("=")[0] for case in cases for word in _command(case, policy)}
        options = [option.names for option in now.interface.options if option.line]
        added = [names for names in options if "--help" not in names and not any(n in earlier for n in names)]
        if added and not any(passed.intersection(names) for names in added):
            flags = " or ".join(names[-1] for names in added)
            if deletes_more:
                yield _refusal(
                    f"{path} has new code that deletes, and no case tries {flags}", f"passes {flags}"
                )
            else:
                yield Finding(
                    "gate/unreached", f"it deletes files, and no case tries {flags}", "warning", path=path
                )


def _reached(case: Case, policy: Policy, files: Snapshot, scripts: set[str]) -> set[str]:
    """The scripts that a case's command names, and those that they name in turn."""
    if case.prompt is not None:
        return scripts
    command = " ".join(_command(case, policy))
    found = {
        path
        for path in scripts
        if re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])", command)
    }
    if not found and "SKILL_DIR" in command:
        return scripts  # A folder, for make, pytest or `python -m`.
    pending = list(found)
    while pending:
        words = set(re.findall(r"[\w-]+", Script(files, pending.pop()).source))
        pending += (more := [path for path in scripts - found if _module(path) in words])
        found.update(more)
    return found


def _command(case: Case, policy: Policy) -> list[str]:
    """Empty where the program is one that executes nothing, or is stubbed out."""
    words = [*shlex.split(case.run or policy.run or ""), *case.args] if case.prompt is None else []
    return [] if not words or words[0] in (*_RUNS_NOTHING, *case.stubs) else words


def _module(path: str) -> str:
    """The word by which another script would import or start this one."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "__main__", "index") else stem


def _was_script(before: Snapshot, path: str) -> bool:
    return not is_test(path) and is_script(before, path)


def _refusal(message: str, case: str) -> Finding:
    return Finding("guard/sandbox", message, path=CASES, hint=f"add a case to {CASES} that {case}")
