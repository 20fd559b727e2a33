"""The tests that the gate makes when code changes: syntax, the skill's own suite, and its commands.

Each runs on the old and the new version, and only doing worse counts.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillsmith.execution import sandbox
from skillsmith.execution.trials import endings
from skillsmith.execution.trials.endings import Ending, How
from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.starting import Starter, Trial
from skillsmith.findings import Finding, Refused, some_of
from skillsmith.formats.cases import Case
from skillsmith.gate import script_cases
from skillsmith.gate.made_tests import own_suite
from skillsmith.gate.made_tests.attempts import Source
from skillsmith.gate.made_tests.both_versions import BothVersions
from skillsmith.gate.made_tests.comparison import ScriptComparison
from skillsmith.gate.made_tests.differences import Compared
from skillsmith.gate.made_tests.planner import TIMEOUT, Planner
from skillsmith.gate.script_cases import Tested
from skillsmith.gate.versions import Version
from skillsmith.questions import Change, Question, refusals
from skillsmith.rules.drift.scripts import Script
from skillsmith.rules.scripts import languages, mentions, python_names
from skillsmith.rules.scripts.edits import asking
from skillsmith.rules.scripts.languages import Runtimes
from skillsmith.secrets import redact
from skillsmith.store.baseline import Baseline


def run(
    baseline: Baseline, old: Version, new: Version, cases: Tested, *, is_rollback: bool = False
) -> Tested:
    """`cases` is what the written cases have shown. A change of text alone starts nothing.

    With `is_rollback`, other results are intended.
    """
    folder = baseline.skill.folder
    runtimes = Runtimes.among(shutil.which, lambda path: (folder / path).exists())
    planner = Planner(baseline.skill.name, old, new, cases.opened, runtimes, is_rollback)
    if planner.is_text_alone:
        return Tested()
    changed = [path for path in planner.changed if path in planner.scripts]
    uncovered = [path for path in changed if not planner.is_run_by_a_case(path)]
    try:
        sandbox.require()
    except Refused as error:
        untested = [_untested(old, new, path, str(error)) for path in changed or [new.files.main]]
        return Tested(findings=[*untested, *_from_the_text(planner, [])])
    attempts, model = planner.attempts(), script_cases.trial_for(baseline, old, new)(Case(""), new.files)
    trials = [replace(model, files=old.files), model, *(replace(model, case=one.new) for one in attempts)]
    starter = Starter(trials, folder, own_suite.spare_packages(new.files))

    if unsound := [
        f for found in starter.each(lambda p: _syntax(planner, starter, p), changed) for f in found
    ]:
        return Tested(findings=unsound)
    suites = list(own_suite.run(starter, old, new, runtimes.python))
    comparison = ScriptComparison(BothVersions(planner, starter, model, cases.seen))
    results = comparison.of_all(attempts)
    findings = [finding for suite in suites for finding in suite.findings]
    findings += {(f.rule, f.path): f for one in reversed(results) for f in one.refusals}.values()
    if not findings:
        for path in uncovered:
            if obstacle := _obstacle(path, results, suites):
                findings.append(_untested(old, new, path, obstacle))
    findings += comparison.question(results)
    findings += [] if refusals(findings) else _from_the_text(planner, findings)
    return Tested(findings=findings, notes=list(_log(bool(changed), suites, results)))


def _from_the_text(planner: Planner, found: Sequence[Finding]) -> list[Question]:
    """The questions that need no run. If a run has shown other results, they are not asked about twice."""
    is_settled = planner.means_other_results or any(one.rule == "ask/behaviour" for one in found)
    return list(asking.questions(planner.old.files, planner.new.files, is_meant=is_settled))


def _syntax(planner: Planner, starter: Starter, path: str) -> list[Finding]:
    old, new = planner.old, planner.new
    was = mentions.earlier_path(old.files, new.files, path)
    if languages.language(new.files, path) == "python":
        undefined = python_names.undefined(Script(new.files, path).source)
        known = python_names.undefined(Script(old.files, was).source) if was else set()
        if names := sorted((undefined or set()) - (known or set())):
            message = f"{path} uses {some_of([f'`{name}`' for name in names])}, which nothing defines"
            return [Finding("guard/sandbox", message, path=path, hint="mend the name, or import it")]
        if undefined is not None:
            return []

    def complaints(version: Version, script: str) -> list[str]:
        if not (command := planner.runtimes.check(version.files, script)):
            return []
        case = Case(script, run=command, timeout=TIMEOUT)
        outcome = starter.run(Trial(case, version.files, version.policy)).outcome
        could_check = not outcome.timed_out and endings.of(outcome).how is not How.NOT_STARTED
        return shown(outcome) if outcome.exit_code and could_check else []

    if (said := complaints(new, path)) and not (was and complaints(old, was)):
        message = f"{path} has a syntax error"
        return [Finding("guard/sandbox", message, path=path, hint="mend it", detail="\n".join(said))]
    return []


def _obstacle(path: str, results: Sequence[Compared], suites: Sequence[own_suite.SuiteRun]) -> str | None:
    """Why nothing has shown that this script works, if that is not for want of real input."""
    if any(suite.passed and path in suite.opened for suite in suites):
        return None
    if stuck := next((suite for suite in suites if not suite.could_run), None):
        return f"{stuck.name} can't be run here"
    tried = [one for one in results if one.attempt.script == path or path in one.opened]
    if not any(one.new for one in tried):
        return "the gate has no command that starts it"
    telling = [one for one in tried if one.attempt.source is Source.TEXT]
    telling = telling or [one for one in tried if one.attempt.source is not Source.HELP] or tried
    seen = [(one.old, one.new) for one in telling if one.new]
    if any(new.how is How.SUCCEEDED for _, new in seen):
        return None
    return next((f"it {new.words}" for old, new in seen if _shows_nothing(old, new)), None)


def _shows_nothing(old: Ending | None, new: Ending) -> bool:
    """Whether a failure says nothing of the change: the script never began, or has no old version."""
    never_began = new.how in (How.NOT_STARTED, How.NO_PROGRAM, How.BROKEN)
    return never_began or (old is None and new.how is not How.TIMED_OUT)


def _untested(old: Version, new: Version, path: str, obstacle: str) -> Question:
    change = Change(path, new=redact(obstacle), unshown=new.files.digest_of(path))
    message = "this changes a script that can't be started here, so nothing has tested the change"
    hint = "install what it needs, or add a case with `stubs` in its place"
    if not mentions.earlier_path(old.files, new.files, path):
        message = "this adds a script that no run here has seen succeed"
        hint += "; `skillsmith test {skill} --record CASE --files DIR -- ARGS` makes one"
    return Question("ask/untested", message, hint=hint, changes=(change,))


def _log(syntax: bool, suites: Sequence[own_suite.SuiteRun], results: Sequence[Compared]) -> Iterator[str]:
    """The changelog's line on what was tried. It names no arguments, which may be private."""
    tried = ["syntax"] * syntax + [suite.name for suite in suites if suite.could_run]
    nouns = {
        Source.HELP: "`--help`",
        Source.TEXT: "documented commands",
        Source.GUESS: "other commands",
        Source.CASE: "cases",
        Source.CROSSED: "cases on each other's files",
    }
    for source, noun in nouns.items():
        if ended := [one.new for one in results if one.new and one.attempt.source is source]:
            succeeded = sum(ending.how is How.SUCCEEDED for ending in ended)
            tried.append(f"{noun} ({succeeded} of {len(ended)} exited 0)")
    if tried:
        yield f"Tried, old against new: {', '.join(tried)}"
