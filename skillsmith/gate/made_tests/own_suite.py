"""A skill's own tests, for pytest, unittest or `node --test`: old against new."""

from __future__ import annotations

import posixpath
import re
import shlex
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.starting import Seen, Starter, Trial
from skillsmith.findings import Finding, some_of
from skillsmith.formats.cases import Case
from skillsmith.frozen import Frozen
from skillsmith.gate.versions import Version
from skillsmith.questions import Change, Question
from skillsmith.rules.scripts import mentions, renames
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot, is_test

TIMEOUT = 120.0

_NO_RUNNER = 97
_FAILED = re.compile(r"^(?:(?:FAILED|ERROR) (?!\()(\S+)| *not ok \d+ - (.+))", re.MULTILINE)
"""By pytest or Node. Not unittest's last line, `FAILED (failures=2)`."""
_FAILED_UNITTEST = re.compile(r"^={70}\n(?:FAIL|ERROR): (.+)", re.MULTILINE)
_CHECK = re.compile(rb"^[^#/\n]*\b(?:assert|raises\(|expect\()", re.MULTILINE)
_LOOP = re.compile(rb"\bfor\b|parametrize|\.(?:forEach|each)\(")
_LITERAL = re.compile(rb""""([^"\n]*)"|'([^'\n]*)'|\b(\d[\d.]*)""")
_PYTHON = """\
cd "$SKILL_DIR"
for python in {pythons}; do
  if "$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("pytest"))' 2>/dev/null; then
    exec "$python" -m pytest -q -rfE -p no:cacheprovider --continue-on-collection-errors "$@"
  fi
done
grep -q unittest "$@" || exit {no_runner}
for file; do {python} -m unittest discover -s "$(dirname "$file")" -p "$(basename "$file")" || failed=1; done
exit ${{failed:-0}}
"""
_NODE = 'cd "$SKILL_DIR" && exec node --test --test-reporter=tap "$@"'


class SuiteRun(Frozen):
    name: str
    findings: list[Finding]
    passed: bool
    could_run: bool
    """False if its runner is missing, or if it fails to load in both versions."""
    opened: frozenset[str]


def spare_packages(files: Snapshot) -> list[Path]:
    """Our own environment lends its pytest to a skill whose Python has none."""
    return [Path(sys.prefix)] if _files(files, python=True) and find_spec("pytest") else []


def hollowed(old: Snapshot, new: Snapshot) -> Iterator[Question]:
    """A question if the change takes assertions out of the skill's tests, which would let later faults by."""
    changed, before, after = _edited(old, new)
    was, now = len(_CHECK.findall(before)), len(_CHECK.findall(after))
    if now < was and not (now and _is_folded(before, after)):
        change = Change(changed[0], old=f"{was} assertions", new=f"{now} assertions", unshown=new.digest)
        message = "this takes checks out of the skill's own tests"
        yield Question("ask/case", message, hint="put them back", changes=(change,))


def has_grown(old: Snapshot, new: Snapshot) -> bool:
    _, before, after = _edited(old, new)
    return len(_CHECK.findall(after)) > len(_CHECK.findall(before))


def _edited(old: Snapshot, new: Snapshot) -> tuple[list[str], bytes, bytes]:
    """The files of the tests that changed, and all that they held before and after."""
    changed = [path for path in new.changes_from(old) if _belongs_to_tests(path) and _is_code(path)]
    before, after = (b"\n".join(files.read(p) for p in changed if p in files) for files in (old, new))
    return changed, before, after


def _is_folded(before: bytes, after: bytes) -> bool:
    """Whether the lost assertions became rows of a table: a loop is new, and their values are all there."""
    gone = filter(_CHECK.match, set(before.splitlines()) - set(after.splitlines()))
    values = {b"".join(match) for line in gone for match in _LITERAL.findall(line)}
    has_new_loop = len(_LOOP.findall(after)) > len(_LOOP.findall(before))
    return has_new_loop and bool(values) and all(value in after for value in values)


def run(starter: Starter, old: Version, new: Version, python: str) -> Iterator[SuiteRun]:
    pythons = " ".join([f'"{python}"', *[shlex.quote(sys.executable)] * bool(spare_packages(new.files))])
    for_python = _PYTHON.format(pythons=pythons, python=f'"{python}"', no_runner=_NO_RUNNER)
    for name, program, is_python in (
        ("its Python tests", for_python, True),
        ("its Node tests", _NODE, False),
    ):
        if _files(old.files, python=is_python) or _files(new.files, python=is_python):
            yield _Suite(starter, name, program, is_python).compare(old, new)


class _Suite(Frozen):
    starter: Starter
    name: str
    program: str
    is_python: bool

    def compare(self, old: Version, new: Version) -> SuiteRun:
        """Run the new tests and the old on the new code, so that a change can't pass by taking tests out.

        The old tests follow the change's renames, and none of its other edits.
        """
        now = self._run(new.files, new)
        old_tests = renames.followed(old.files.only(_belongs_to_tests), old.files, new.files)
        rewritten = new.files.only(_belongs_to_tests).changes_from(old_tests)
        held = self._run(new.files.overlaid(old_tests), new) if any(map(_is_code, rewritten)) else None
        then = self._run(old.files, old) if _failed(now) or _failed(held) else None
        findings: list[Finding] = []
        never_loaded = now is not None and then is None and _unloaded(now)
        if now and not never_loaded and (worse := sorted(_failed(now) - _failed(then))):
            message = redact(f"{self.name} fail where they did not before: {some_of(worse)}")
            detail = "\n".join(shown(now.outcome))
            findings.append(Finding("guard/sandbox", message, hint="mend the script", detail=detail))
        elif lost := sorted(_failed(held) - _failed(then)):
            changes = tuple(
                Change(
                    path, old=redact(f"{some_of(lost)} passed"), new="it would fail", unshown=new.files.digest
                )
                for path in [*filter(_is_code, rewritten)][:1]
            )
            message = "this rewrites or removes tests of the skill's own, which the new code would fail"
            findings.append(Question("ask/case", message, hint="keep those tests passing", changes=changes))
        could_run = now is None or (now.outcome.exit_code not in (_NO_RUNNER, 127) and not _unloaded(now))
        passed = now is not None and now.outcome.exit_code == 0
        return SuiteRun(self.name, findings, passed, could_run, now.opened if now else frozenset())

    def _run(self, files: Snapshot, version: Version) -> Seen | None:
        if not (tests := _files(files, python=self.is_python)):
            return None
        case = Case(self.name, run="sh -c", args=(self.program, "sh", *tests), timeout=TIMEOUT)
        return self.starter.run(Trial(case, files, version.policy))


def _files(files: Snapshot, *, python: bool) -> list[str]:
    """The test files for pytest, or for Node's own runner. Those for Jest and Vitest are left out."""
    if python:
        return [path for path in files if path.endswith(".py") and mentions.is_suite_file(path)]
    scripts = (path for path in files if path.endswith("js") and _belongs_to_tests(path))
    return [path for path in scripts if b"node:test" in files.read(path)]


def _belongs_to_tests(path: str) -> bool:
    return is_test(path) or mentions.is_suite_file(path) or path.startswith("test/")


def _is_code(path: str) -> bool:
    return path.endswith((".py", "js"))


def _failed(seen: Seen | None) -> set[str]:
    """The names of the tests that failed, without the folders of this one run."""
    if seen is None or seen.outcome.exit_code in (0, 5, _NO_RUNNER, 127):  # 5 is for "no tests".
        return set()
    said = f"{seen.outcome.stdout}\n{seen.outcome.stderr}"
    names = {posixpath.basename("".join(match)) for match in _FAILED.findall(said)}
    return names.union(_FAILED_UNITTEST.findall(said)) or {"all of them"}


def _unloaded(seen: Seen) -> bool:
    said = seen.outcome.stdout + seen.outcome.stderr
    return seen.outcome.timed_out or (
        bool(_failed(seen)) and re.search("No module named|MODULE_NOT_FOUND", said) is not None
    )
