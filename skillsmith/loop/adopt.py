"""`adopt`: govern skills that exist already, as they are."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable, failure
from skillsmith.formats import learnings_import
from skillsmith.formats.changelog import Changelog
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.policy import Lists
from skillsmith.formats.rows import Language, Observation
from skillsmith.formats.skill_md import SkillMd
from skillsmith.loop import founding, rows, sealing
from skillsmith.loop.founding import Founding
from skillsmith.loop.result import Progress, Result
from skillsmith.rules import lists
from skillsmith.snapshot import LOGS, decode
from skillsmith.store import ledgers, repositories, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.store.templates import Templates


@dataclass(kw_only=True)
class Adopted(Result):
    adopted: list[str] = field(default_factory=list)
    already: list[str] = field(default_factory=list)
    """Governed before, and left as they were."""
    imported: int = 0
    commits: list[str] = field(default_factory=list)


def adopt(
    library: Library,
    names: Sequence[str] = (),
    *,
    language: Language | None = None,
    import_from: Path | None = None,
    progress: Progress = iter,
) -> Adopted:
    """Seal the named skills, or all, in one commit for each repository. A bad skill doesn't stop the rest.

    `import_from` is a `.learnings/LEARNINGS.md` whose open entries become one skill's observations.
    """
    selection = library.select(names)
    entries = _entries(library, import_from, selection.skills) if import_from else []
    result = Adopted(findings=selection.problems)
    with ExitStack() as stack:
        bare = [
            skill for group in _by_home(selection.skills) for skill in repositories.needing_repository(group)
        ]
        for folder in {_repository_for(skill, library) for skill in bare}:
            result.findings.append(stack.enter_context(repositories.starting(folder)))
        skills = library.select(names).skills if bare else selection.skills
        for group in _by_home(skills):
            _adopt_together(group, library, language, progress, result)
    if entries and result.ok:
        result.imported = _import(library.skill_at(skills[0].folder), entries, result)
    return result


def _by_home(skills: Iterable[Skill]) -> list[list[Skill]]:
    groups: dict[Path, list[Skill]] = defaultdict(list)
    for skill in skills:
        groups[skill.home.root].append(skill)
    return list(groups.values())


def _repository_for(skill: Skill, library: Library) -> Path:
    """The library, unless git tracks part of it: then the ignored skill gets a repository to itself."""
    folder = repositories.library_of(skill, library.folder)
    repository = skill.home.repository
    if repository is None:
        return folder
    if not folder.is_relative_to(repository.root) or folder == repository.root:
        return skill.folder
    return skill.folder if repository.tracked(folder.relative_to(repository.root).as_posix()) else folder


def _adopt_together(
    skills: list[Skill], library: Library, language: Language | None, progress: Progress, result: Adopted
) -> None:
    home = skills[0].home
    templates = Templates(home, language)
    home.git.require_identity()
    with transaction.locked(home):
        foundings = []
        for skill in progress(skills):
            try:
                if start := _founding(skill, templates, result):
                    foundings.append(start)
            except (SkillsmithError, OSError) as error:
                result.findings += skill.place(failure(error).findings)
        if not foundings:
            return
        names = [start.skill.name for start in foundings]
        if len(names) == 1:
            message = sealing.commit_message("chore", names[0], "adopt the skill")
        else:
            message = sealing.commit_message("chore", "skills", f"adopt {len(names)} skills", names)
        commit, notes = founding.found(foundings, library.folder, templates, message)
    result.adopted += names
    result.commits.append(commit)
    result.findings += notes


def _founding(skill: Skill, templates: Templates, result: Adopted) -> Founding | None:
    baseline = Baseline(skill)
    if baseline.entries:
        result.already.append(skill.name)
        if not baseline.sealed:
            message = "it is governed already and has changed since; adopting never resets a baseline"
            hint = "`skillsmith restore {skill}` turns the change into a draft for the gate"
            result.findings += skill.place([Finding("guard/trace", message, "warning", path=".", hint=hint)])
        if not baseline.in_git:
            result.findings += skill.place(_keep_as_is(baseline, result))
        return None
    files, left_out = skill.committable()
    if damaged := Changelog.of(files).problems:
        raise Refused(*damaged)
    for path in (files.main, *LOGS):
        if (skill.folder / path).is_symlink():
            hint = "replace the link with a copy of the file"
            raise Refused(
                Finding("file/link", "this is a link, and adopting would write to it", path=path, hint=hint)
            )
    futile = lists.futile(Lists(), SkillMd.of(files).policy, files.main)
    remarks = [*futile, *Ledger.of(files).problems]
    result.findings += skill.place(
        [*sealing.left_out(left_out), *(replace(f, severity="warning") for f in remarks)]
    )
    return Founding(
        skill, founding.with_section(files, skill.name, templates), "adopt", "Adopt the skill as it is."
    )


def _keep_as_is(baseline: Baseline, result: Adopted) -> list[Finding]:
    """A governed skill that was copied here brings its seals along, and only needs to be in git."""
    skill = baseline.skill
    files = skill.from_root(baseline.files).overlaid(repositories.own_files([skill], skill.folder.parent))
    message = sealing.commit_message("chore", skill.name, "track the skill")
    result.commits.append(sealing.commit(skill.home, files, message))
    skill.home.forget()
    return [Finding("git/tracked", f"{skill.name} is committed with the seals that it came with", "note")]


def _entries(library: Library, path: Path, skills: list[Skill]) -> list[Observation]:
    if len(skills) != 1:
        hint = "name the one skill that the entries are about"
        raise Unusable(Finding("usage/options", "--import fills one skill's ledger", hint=hint))
    return learnings_import.parse(decode((library.cwd / path).read_bytes(), str(path)), str(path))


def _import(skill: Skill, entries: list[Observation], result: Adopted) -> int:
    with ledgers.editing(skill) as edit:
        known = {(row.text, row.evidence) for row in edit.ledger.observations}
        fresh = []
        for entry in entries:
            row = rows.new_observation(
                "", entry.category, entry.text, entry.evidence, action=entry.action, signal=entry.signal
            )
            if (row.text, row.evidence) not in known:
                fresh.append(replace(row, id=edit.new_id("O"), date=entry.date or datetime.date.today()))
        edit.put(*fresh)
        edit.subject = f"import {len(fresh)} observations"
    result.findings += edit.findings
    return len(fresh)
