"""Checking a change instead of a state: a range of commits for CI, and the index for a commit hook."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError, Unusable, errors, failure
from skillsmith.kinds import Kind
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.seal import Seal
from skillsmith.ownership import innermost
from skillsmith.result import Progress
from skillsmith.rules import guardrails, revision
from skillsmith.rules.guardrails.lists import Loosened
from skillsmith.rules.guardrails.trace import Ungated
from skillsmith.snapshot import CHANGELOG, Snapshot
from skillsmith.store import files, git_copy
from skillsmith.store.baseline import Baseline
from skillsmith.store.git.repository import Repository, find_root
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey import examine, library_faults, text_facts
from skillsmith.survey.cached import standing
from skillsmith.survey.facts import without_repeats
from skillsmith.survey.workers import in_parallel

_RELEASED = Finding("guard/trace", "it was released, and is no longer governed", "warning", path=CHANGELOG)


def check_since(
    library: Library, skills: Sequence[Skill], ref: str, *, whole: bool, gate: bool, progress: Progress = iter
) -> list[Finding]:
    """What has gone wrong since the commit where this branch left `ref`."""
    homes = {skill.home.root: skill.home for skill in skills} or {library.home.root: library.home}
    starts = {root: _fork_point(home.git, ref) for root, home in homes.items()}
    touched = {root: _touched(home.git, starts[root]) for root, home in homes.items()}

    def new_in(skill: Skill) -> list[Finding]:
        root = skill.home.root
        # With the same files, only history can bring a fault: a stricter version that was reverted.
        is_settled = skill.prefix not in touched[root] and not errors(standing(skill).faults)
        return [] if is_settled else _new_in(skill, starts[root], None)

    found = in_parallel(new_in, skills, progress)
    if gate:
        from skillsmith.survey.changes.ungated import judged

        found = list(map(judged, skills, found))
    findings = [finding for own in found for finding in own]
    for root, home in homes.items() if whole else ():
        findings += library_faults.removed_since(library, home, starts[root], skills)
    return findings


def check_staged(library: Library, index: str | None = None) -> list[Finding]:
    """What committing the index would bring in. `index` is the file that git names to its hooks."""
    repository = Repository(find_root(library.cwd) or library.cwd)
    tree = repository.run("write-tree", env={"GIT_INDEX_FILE": index} if index else None).strip()
    paths = repository.names("ls-tree", "-r", "-z", "--name-only", tree)
    folders = {Path(path).parent for path in paths if files.is_main(Path(path).name)}
    changed = repository.differences(repository.head, tree)
    around = ([f for f in Path(path).parents if f in folders] for path in changed)
    owners = {innermost([str(repository.root / folder) for folder in chain]) for chain in around}
    skills = library.skills_at(Path(folder) for folder in owners if folder)
    found = ((skill, f) for skill in skills for f in _new_in(skill, repository.head, skill.in_commit(tree)))
    return [_during_merge(skill, f) if repository.under_way else f for skill, f in found]


def _during_merge(skill: Skill, finding: Finding) -> Finding:
    """`apply` waits for a merge to end, so the merge can't wait for `apply`."""
    if isinstance(finding, Ungated):
        seal = f"`skillsmith apply {skill.handle} --planned -m TEXT`"
        finding = replace(finding, hint=f"after this commit, seal it again with {seal}")
    return replace(finding, severity="warning") if finding.is_(Kind.TRACE) else finding


def _touched(repository: Repository, start: str) -> set[str]:
    """Each folder with a file that differs from `start`: in HEAD, in the index, or on disk."""
    diff = (
        "-c",
        "diff.autoRefreshIndex=false",
        "diff",
        "-z",
        "--name-only",
        "--no-renames",
        "--no-relative",
        "--no-ext-diff",
    )
    paths = repository.names("ls-files", "-z", "--others", "--exclude-standard")
    for sides in ([start, "HEAD"], ["--cached", start], [start]):
        paths += repository.names(*diff, *sides, "--")
    return {"", *(path[:end] for path in paths for end, letter in enumerate(path) if letter == "/")}


def _fork_point(repository: Repository, ref: str) -> str:
    commit = repository.commit_of(ref)
    if commit is None:
        hint = "name a branch, tag or commit; in CI, fetch the whole history first"
        raise Unusable(Finding("git/unknown-ref", f"git knows no commit `{ref}`", hint=hint))
    return repository.run("merge-base", commit, "HEAD", ok=(0, 1, 128)).strip() or commit


def _new_in(skill: Skill, start: str | None, staged: Snapshot | None) -> list[Finding]:
    try:
        baseline = Baseline(skill, staged)
        findings = _examine(baseline, staged)
        if start is None or not (findings or baseline.entries or baseline.released):
            return skill.place(findings)
        before = git_copy.as_at(baseline, start)
        if before.modes and findings:
            findings = revision.brought_in(_examine(Baseline(skill, before, head=start), before), findings)
        if seals := [entry.seal for entry in Changelog.of(before).entries]:
            findings += [_RELEASED] if baseline.released else _since_then(baseline, seals, before, start)
        if staged is None:
            findings += _accepted(baseline, set(seals))
    except (SkillsmithError, OSError) as error:
        findings = failure(error).findings
    unique: dict[object, Finding] = {}
    for finding in findings:
        unique.setdefault((finding.rule, finding.path, finding.message), finding)
    return skill.place(unique.values())


def _since_then(baseline: Baseline, seals: list[Seal], before: Snapshot, start: str) -> Iterator[Finding]:
    """What the guardrails say against the start of the range, which may be stricter than the baseline."""
    # `restore` knows what HEAD and the baseline had, and not what came and went between them.
    hint = f"put it back, and commit that: `git diff {start[:12]}` shows what is lost"
    seals = [seal for seal in seals if seal.skill not in baseline.predecessors]
    then, now = (guardrails.broken(seals, before, files) for files in (before, baseline.files))
    for finding in revision.brought_in(then, now):
        yield finding if isinstance(finding, Loosened) else replace(finding, hint=hint)


def _examine(baseline: Baseline, files: Snapshot | None) -> list[Finding]:
    text = text_facts.of(baseline.skill, baseline.skill.on_disk if files is None else lambda: files)
    return without_repeats([*text.faults, *examine.standing(baseline).faults])


def _accepted(baseline: Baseline, earlier: Container[Seal]) -> Iterator[Finding]:
    """A warning for each question that the owner accepted in the range, for a reviewer to see."""
    for entry in baseline.entries:
        for question in entry.accepted if entry.seal not in earlier else ():
            message = f"for {entry.seal.version}, the owner accepted {question}"
            hint = "see that you agree"
            yield Finding("gate/accepted", message, "warning", path=CHANGELOG, line=entry.line, hint=hint)
