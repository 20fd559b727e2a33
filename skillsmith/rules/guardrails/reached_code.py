"""Guardrail 4 before anything runs: does some case reach the code that changed?

It is read off names, not traced, and errs towards "yes". Decoys can only catch code that runs.
"""

from __future__ import annotations

import ast
import posixpath
import re
import shlex
import warnings
from collections.abc import Iterator, Sequence

from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Policy
from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.rules.scripts import deletions
from skillsmith.snapshot import CASES, Snapshot, is_test

_RUNS_NOTHING = ("true", ":", "echo", "printf", "cat", "ls", "test", "[", "grep", "head", "wc", "stat")
_SAMPLE_FOLDERS = ("assets/", "references/", "reference/", "examples/", "templates/")
_LAUNCHER = r"\b(?:python[\d.]*|node|(?:ba|z)?sh|bun|deno|tsx|ruby|perl|php|run|source)"


def untested(
    before: Snapshot, after: Snapshot, old: Policy, new: Policy, cases: Sequence[Case]
) -> Iterator[Finding]:
    scripts = {path for path in after if is_script(after, path)}
    reach = [(case, _reached(case, new, after, scripts)) for case in cases]
    reached = {path for _, paths in reach for path in paths}
    own = {path for path in scripts if _is_own_script(after, path) or (path in reached and not is_test(path))}
    changed = [
        path for path in after.changes_from(before) if path in own or (own and _is_own_script(before, path))
    ]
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
    earlier = _earlier_source(before, after, path)
    deletes = deletions.count(now.source)
    deletes_more = deletes > 0 and deletes > deletions.count(earlier)
    commands = [_command(case, policy) for case in cases]
    if deletes_more and all({"--help", "-h", "--version"}.intersection(words) for words in commands):
        yield _refusal(f"{path} has new code that deletes, and no case puts it to work", "runs it on files")
    elif not cases and _stopped_parsing(path, earlier, now.source):
        yield _refusal(f"{path} has a syntax error, and no case runs it", "runs it")
    elif not cases:
        yield Finding("gate/unreached", "no case runs this script", "warning", path=path)
    elif path in before and deletes and not any(case.prompt for case in cases):
        flags = " or ".join(_untried_options(now, earlier, commands))
        untried = f"no case tries {flags}"
        if flags and deletes_more:
            yield _refusal(f"{path} has new code that deletes, and {untried}", f"passes {flags}")
        elif flags:
            yield Finding("gate/unreached", f"it deletes files, and {untried}", "warning", path=path)


def _stopped_parsing(path: str, earlier: str, source: str) -> bool:
    """Our Python may be older than the script's. A case that runs it settles that."""

    def parses(text: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        return True

    return path.endswith(".py") and parses(earlier) and not parses(source)


def _earlier_source(before: Snapshot, after: Snapshot, path: str) -> str:
    """A new script may be an old one renamed, so those that are gone stand in for it."""
    gone = [old for old in before if old not in after and _is_own_script(before, old)]
    return "\n".join(Script(before, old).source for old in ([path] if path in before else gone))


def _untried_options(script: Script, earlier: str, commands: list[list[str]]) -> list[str]:
    """The options that the script has gained, unless a case passes one of them."""
    passed = {word.partition("=")[0] for words in commands for word in words}
    options = [option.names for option in script.interface.options if option.line]
    added = [names for names in options if "--help" not in names and not any(n in earlier for n in names)]
    return [] if any(passed.intersection(names) for names in added) else [names[-1] for names in added]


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


def _is_own_script(files: Snapshot, path: str) -> bool:
    return not is_test(path) and is_script(files, path) and not _is_sample(files, path)


def _is_sample(files: Snapshot, path: str) -> bool:
    """Code to read or to copy: it lies among the documents, deletes nothing, and SKILL.md never starts it."""
    if not path.startswith(_SAMPLE_FOLDERS) or files.modes[path] == "executable":
        return False
    started = rf"{_LAUNCHER} [^`\n]*{re.escape(posixpath.basename(path))}"
    return not re.search(started, files.text(files.main)) and not deletions.count(Script(files, path).source)


def _refusal(message: str, case: str) -> Finding:
    return Finding("guard/sandbox", message, path=CASES, hint=f"add a case to {CASES} that {case}")
