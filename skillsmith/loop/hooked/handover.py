"""What an agent must know when it loads a skill, and the files that this was worked out from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TypedDict

from skillsmith.findings import Finding, SkillsmithError, failure, some_of
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.ledger.limit import Size
from skillsmith.rules import stale
from skillsmith.secrets import redact
from skillsmith.settings import Reflect, Settings
from skillsmith.snapshot import LOGS
from skillsmith.store import files, inbox_paths, plugins
from skillsmith.store.author import installed
from skillsmith.store.baseline import Baseline
from skillsmith.store.git.repository import Repository, find_root
from skillsmith.store.governed import looks_governed
from skillsmith.store.home import SETTINGS
from skillsmith.store.journal import Journal
from skillsmith.store.library import Library, successors
from skillsmith.store.opening import glanced, settle
from skillsmith.store.skill import Skill
from skillsmith.store.uses.rows import Uses
from skillsmith.survey.refusals import refusals
from skillsmith.survey.rules import in_force_for


class Handover(TypedDict):
    """What a hook tells the agent about a skill. Plain JSON, so that it can be cached, and redacted."""

    name: str
    handle: str
    version: str
    has_run_line: bool
    rules: list[str]
    """Newest first."""
    journal: str
    """The line that sends the agent to notes from before adoption, if there are any."""
    warnings: list[str]
    """Open reds, broken guardrails, and whatever could not be read."""
    reflect: Reflect
    counter: str
    """Where its uses are counted. Empty if that can't be told."""
    uses_elsewhere: int


def prepare(folder: str, cwd: str) -> tuple[Handover | None, list[str]]:
    """The handover, or None if the skill is not governed; and the paths that it depends on.

    With no paths, the result must not be cached.
    """
    library = Library(cwd=cwd)
    skill = library.as_typed(folder)[0]
    if plugins.owner(skill.folder):
        return None, [folder]
    baseline = glanced(skill)
    found = Handover(
        name=skill.name,
        handle=skill.handle,
        version="",
        has_run_line=False,
        rules=[],
        journal="",
        warnings=[],
        reflect=Settings.reflect,
        counter="",
        uses_elsewhere=0,
    )
    try:
        if later := baseline.successor:
            return _in_place_of(later, skill, successors.reinstalled(skill, later)), []
        if not (baseline.entries or looks_governed(skill)):
            if ours := installed.displaced_by(library, skill):
                return _in_place_of(ours, skill, _replaced_link(skill, ours)), []
            return None, [folder, *(f"{folder}/{name}" for name in LOGS)]
        _fill(found, baseline if baseline.entries else Baseline.required(skill))
        return found, [*_own_paths(library, skill), *_git_paths(baseline, is_sound=not found["warnings"])]
    except (SkillsmithError, OSError) as error:
        found["warnings"] += _sentences(skill, failure(error).findings)
        return found, []


def _in_place_of(ours: Skill, copy: Skill, why: Finding) -> Handover | None:
    """An installer's copy gets what the owner has taught the skill. Its use is not counted as ours."""
    if found := prepare(str(ours.folder), str(ours.cwd))[0]:
        found["warnings"][:0] = _sentences(ours, [why])
        found["counter"] = ""
        # The copy's text lacks what was folded into ours, so those rules count again.
        as_loaded = Baseline(ours, copy.on_disk().without_logs().overlaid(Baseline(ours).logs))
        found["rules"] = [redact(rule) for rule in in_force_for(as_loaded).rules]
    return found


def _replaced_link(copy: Skill, ours: Skill) -> Finding:
    message = f"{copy.shown('.')} is an installer's copy, loaded in place of {ours.shown('.')}"
    return Finding("link/replaced", message, hint="`skillsmith update {skill}` merges it with yours")


def is_ready(library: Library, folder: str) -> bool:
    """Whether the skill opens with no wait. Git may still be at work for a command that was killed."""
    try:
        settle(library.skill_at(Path(folder)).home, orphan_seconds=0)
    except SkillsmithError:
        return False
    return True


def _fill(found: Handover, baseline: Baseline) -> None:
    """The rules come first, so that the agent gets them even if something else can't be read."""
    skill, uses = baseline.skill, Uses.of(baseline)
    found["version"], found["counter"] = baseline.newest.version, uses.path
    found["uses_elsewhere"] = uses.elsewhere(baseline.newest.version)
    in_force = in_force_for(baseline)
    found["rules"] = [redact(rule) for rule in in_force.rules]
    found["journal"] = str(in_force.journal or "") if looks_governed(skill) else ""
    found["warnings"] = _sentences(skill, _warnings(baseline))
    with suppress(SkillsmithError):  # A policy that can't be read is among the warnings.
        found["has_run_line"] = bool(SkillMd.of(baseline.files).policy.run)
    found["reflect"] = skill.home.settings.reflect


def _warnings(baseline: Baseline) -> Iterator[Finding]:
    yield from (reasons := refusals(baseline))
    told = {reason.subject for reason in reasons}
    for row in baseline.observations:
        if row.signal == "red" and row.is_open and row.id not in told:
            yield Finding("ledger/open-red", f"{row.id} ({row.category}) is open: {stale.excerpt(row.text)}")
    yield from Size.of_logs(baseline.logs).findings


def _sentences(skill: Skill, findings: Iterable[Finding]) -> list[str]:
    """Neighbours with one remedy make one sentence."""
    sentences = []
    for hint, group in groupby(skill.place(findings), lambda finding: finding.hint):
        messages = [finding.message for finding in group]
        sentences += [f"{some_of(messages)} ({hint})"] if hint else messages
    return list(map(redact, sentences))


def _own_paths(library: Library, skill: Skill) -> set[str]:
    """The paths outside git whose change invalidates a cached handover.

    The skill's folders reveal added and removed files, the library's folders a new skill of the same name,
    and this module an upgrade of skillsmith.
    """
    inside = [skill.folder / path for path in files.walk(skill.folder) if not files.is_junk(path)]
    folders = {above for path in inside for above in path.parents if above.is_relative_to(skill.folder)}
    home = skill.home
    shared = (
        home.root / SETTINGS,
        *inbox_paths.inboxes(skill.cwd, home.root),
        Journal(home).folder,
        *library.folders(),
    )
    return set(map(str, (*inside, *folders, *shared, __file__)))


def _git_paths(baseline: Baseline, *, is_sound: bool) -> Iterator[str]:
    """Git's files change with every commit, so they are named only where they can make a difference."""
    skill = baseline.skill
    has_untracked = not set(skill.on_disk()) <= set(baseline.files)
    if skill.home.repository and (has_untracked or not is_sound):
        yield from (f"{skill.home.git.folder}/{name}" for name in ("index", "HEAD", "logs/HEAD"))
    if any(rule.project for rule in baseline.ledger.rules):  # A project is known by its remotes.
        root = find_root(skill.cwd)
        yield str(Repository(root).common_folder / "config" if root else skill.cwd / ".git")
