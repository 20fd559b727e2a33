"""`rollback`: an earlier version's files, as a new version, through the same gate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from skillsmith.findings import Finding, Refused, Unusable, some_of
from skillsmith.formats import renaming
from skillsmith.formats.case_text import excerpt
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import policy_block
from skillsmith.formats.skill_md import SkillMd
from skillsmith.gate import messages, script_cases
from skillsmith.gate.candidate import Candidate
from skillsmith.gate.proposal import Proposal
from skillsmith.gate.steps import Intent
from skillsmith.gate.versions import SealedVersion, Version
from skillsmith.kinds import Kind
from skillsmith.logs.seal import Seal
from skillsmith.loop.apply import through_gate
from skillsmith.questions import refusals
from skillsmith.secrets import masking_report
from skillsmith.snapshot import CASES, Snapshot
from skillsmith.store.author.installed import former_names
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.survey import examine


def propose_rollback(
    library: Library, name: str, message: str, *, to: str | None = None, accept: Sequence[str] = ()
) -> Proposal:
    """Propose going back to version `to`, by default the one before the newest.

    The lists stay as strict as they are, and so do the cases that cover a red. `accept` is as in `propose`.
    """
    skill = library.find(name)
    with opened(skill) as baseline:
        if not baseline.sealed:
            raise Refused(*examine.broken_guardrails(baseline))
        target, undone = _target(baseline, to)
        # A squash keeps no files of the steps within it, so go back to before all of them.
        if to is None and not skill.home.git.shallow_commits and (nearest := baseline.findable(target)):
            target, undone = _target(baseline, nearest.version)
        old_files = baseline.files_of(target)
        if old_files is None:
            raise Refused(_not_in_git(baseline, target))
        if (was := str(SkillMd.of(old_files).fields.get("name"))) in former_names(baseline):
            old_files = renaming.renamed(old_files, was, skill.name)
        ledger = baseline.ledger
        now, old = SealedVersion(baseline.files.without_logs()), SealedVersion(old_files)
        reds = {row.id for row in ledger.observations if row.signal == "red"}
        staying = [case for case in now.cases if script_cases.covered(case, ledger) & reds]
        files = _with_cases(_with_lists(old, now), old, now, staying)
        files = files.replacing({files.main: SkillMd.of(files).with_version(baseline.newest.version).text})

        # A red whose case stays must still pass it, so its fix is not undone.
        closed = {id for seal in undone for id in seal.closes}
        closed -= {id for case in staying for id in script_cases.covered(case, ledger) & reds}
        reopens = [
            row.id
            for row in baseline.observations
            if row.id in closed and row.status in ("revised", "to-verify")
        ]
        retired = [case.name for case in now.cases if case not in Version(files).cases]
        masked = tuple(masking_report("the message", message))
        intent = Intent(
            messages.clean_message(message), (), tuple(retired), tuple(reopens), target.version, masked
        )
        try:
            return through_gate(baseline, Candidate(files.frozen()), intent, accept=accept)
        except Refused as error:
            if any(not f.is_(Kind.REQUEST) for f in refusals(error.findings)):
                hint = "undo what can be undone in a draft: `skillsmith revise {skill}`"
                message = f"these are faults of {target.version}, held to today's lists and cases"
                error.findings.append(Finding("gate/rollback", message, "note", hint=hint))
            raise


def _target(baseline: Baseline, version: str | None) -> tuple[Seal, list[Seal]]:
    """The seal to go back to, and those that came after it."""
    seals = [entry.seal for entry in baseline.entries]
    for index, seal in enumerate(seals[1:], 1):
        if (seal.version == version.removeprefix("v")) if version else (seal.digest in seals[0].after):
            return seal, seals[:index]
    earlier = ", ".join(seal.version for seal in seals[1:])
    hint = f"the earlier versions are {earlier}" if earlier else "change it with `skillsmith revise {skill}`"
    raise Unusable(
        Finding("gate/no-version", f"there is no earlier version {version or ''}".strip(), hint=hint)
    )


def _not_in_git(baseline: Baseline, target: Seal) -> Finding:
    if baseline.skill.home.git.shallow_commits:
        cause, hint = "this clone is shallow", "fetch the whole history with `git fetch --unshallow`"
    else:
        kept = [entry.seal.version for entry in baseline.entries[1:] if baseline.files_of(entry.seal)]
        cause = "no commit of this branch has them, as after a squash"
        hint = f"go back to one of {some_of(kept)} with --to, or " if kept else ""
        hint += "make the change in a draft: `skillsmith revise {skill}`"
    return Finding("gate/no-version", f"the files of {target.version} are not in git: {cause}", hint=hint)


def _with_lists(old: Version, now: Version) -> Snapshot:
    if old.policy.lists == now.policy.lists:
        return old.files
    wanted = replace(old.policy, lists=now.policy.lists)
    block = SkillMd.of(now.files).policy_block
    if wanted != now.policy or block is None:
        block = policy_block(wanted)
    return old.files.replacing({old.files.main: SkillMd.of(old.files).with_policy_block(block).text})


def _with_cases(files: Snapshot, old: Version, now: Version, staying: Sequence[Case]) -> Snapshot:
    """Add the staying cases, and whatever they may use of today's tests/."""
    missing = [case for case in staying if case not in old.cases]
    if not missing:
        return files
    fixtures = {path for case in missing for path in case.fixture_files(now.files).values()}
    helpers = now.files.only(lambda path: path.startswith("tests/"))
    names = {case.name for case in missing}
    kept = [case.name for case in old.cases if case.path == CASES and case.name not in names]
    text = excerpt(old.files.text(CASES), kept) + excerpt(now.files.text(CASES), names)
    return Snapshot.union([helpers, files, now.files.only(fixtures.__contains__)]).replacing({CASES: text})
