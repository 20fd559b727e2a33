"""`adopt`: govern skills that exist already, as they are."""

from __future__ import annotations

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable, failure
from skillsmith.formats.policy import Lists
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.gate import messages
from skillsmith.logs import importing
from skillsmith.logs.changelog import Changelog, acceptance
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.rows import Language, Observation
from skillsmith.loop.shared import first_seal, naming
from skillsmith.loop.shared.first_seal import FirstSeal
from skillsmith.questions import Question, answer, put, unknown_keys
from skillsmith.result import Progress, Result
from skillsmith.rules.guardrails import lists
from skillsmith.secrets import masking_report
from skillsmith.snapshot import LEDGER, LOGS, Snapshot, decode
from skillsmith.store import git_copy, new_rows, plugins, transaction
from skillsmith.store.author import installed
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed, may_be_governed
from skillsmith.store.library import Library, setup
from skillsmith.store.opening import editing, locked
from skillsmith.store.skill import Skill
from skillsmith.store.templates import Templates

BATCH_SKILLS = 1000
BATCH_BYTES = 32 * 2**20


@dataclass(kw_only=True)
class Adopted(Result):
    adopted: list[str] = field(default_factory=list)
    already: list[str] = field(default_factory=list)
    """Governed before, and left as they were."""
    imported: int = 0
    commits: list[str] = field(default_factory=list)
    accepted: list[Question] = field(default_factory=list)


class _Copied(Frozen):
    """A skill that is governed already, and that git lacks."""

    skill: Skill
    files: Snapshot
    accepted: tuple[Question, ...]


def adopt(
    library: Library,
    names: Sequence[str] = (),
    *,
    language: Language | None = None,
    import_from: Path | None = None,
    accept: Sequence[str] = (),
    progress: Progress = iter,
) -> Adopted:
    """Seal the named skills, or all, in one commit unless they are many. A bad skill doesn't stop the rest.

    `import_from` is a `.learnings/LEARNINGS.md` whose open entries become one skill's observations.
    `accept` has the keys of the questions that the owner says yes to; a skill with an open one is left out.
    """
    selection = library.select(names, nested=False)
    for skill in selection.skills:
        plugins.require_outside(skill)
    result = Adopted(findings=selection.problems)
    entries = _entries(library, import_from, selection.skills, result) if import_from else []
    with ExitStack() as stack:
        bare = [skill for group in _by_home(selection.skills) for skill in setup.needing_repository(group)]
        folders = sorted({setup.place_for(skill, library.folder) for skill in bare})
        started = {folder: stack.enter_context(setup.starting(folder)) for folder in folders}
        skills = library.select(names, nested=False).skills if bare else selection.skills
        if not names:
            passed_over = left_alone(library, skills)
            result.findings += (skill.place([note])[0] for skill, note in passed_over.items())
            skills = [skill for skill in skills if skill not in passed_over]
        groups = _by_home(skills)
        for group in groups:
            try:
                _adopt_together(group, library, language, accept, progress, result)
            except (SkillsmithError, OSError) as error:
                if len(groups) == 1:
                    raise
                root = str(group[0].home.root)
                result.findings += [replace(f, path=f.path or root) for f in failure(error).findings]
    # A repository that got no commit has been taken away again.
    result.findings += [note for folder, note in started.items() if (folder / ".git").exists()]
    result.findings += unknown_keys(accept, result.accepted)
    if entries and skills and result.ok:
        result.imported = _import(library.skill_at(skills[0].folder), entries, result)
    return result


def left_alone(library: Library, skills: Sequence[Skill]) -> dict[Skill, Finding]:
    """Those of a whole library that are adopted only by name, each with a note that says why."""
    names, found = Counter(skill.name for skill in skills), {}
    for skill in skills:
        if looks_governed(skill):
            continue
        baseline = Baseline(skill)
        if may_be_governed(skill) and baseline.released:
            why, hint = "it was released", "to govern it again, name it: `skillsmith adopt {skill}`"
        elif ours := baseline.successor or (names[skill.name] > 1 and installed.displaced_by(library, skill)):
            why = f"it looks like an installer's copy of {ours.shown('.')}"
            hint = f"merge it with `skillsmith update {ours.handle}`, or else `skillsmith adopt {{skill}}`"
        else:
            continue
        found[skill] = Finding("ledger/left-alone", f"not adopted, as {why}", "note", path=".", hint=hint)
    return found


def _by_home(skills: Iterable[Skill]) -> list[list[Skill]]:
    groups: dict[Path, list[Skill]] = defaultdict(list)
    for skill in skills:
        groups[skill.home.root].append(skill)
    return list(groups.values())


def _adopt_together(
    skills: list[Skill],
    library: Library,
    language: Language | None,
    accept: Sequence[str],
    progress: Progress,
    result: Adopted,
) -> None:
    home = skills[0].home
    templates = Templates(home, language)
    remaining = iter(progress(skills))
    with locked(home):
        while any(batch := _next_batch(remaining, templates, accept, result)):
            starts, copied = batch
            if copied:
                _track(copied, library, result)
            if starts:
                names = [start.skill.name for start in starts]
                commit, notes = first_seal.commit(starts, library.folder, templates, _message("adopt", names))
                result.adopted += names
                result.commits.append(commit)
                result.findings += notes


def _next_batch(
    skills: Iterator[Skill], templates: Templates, accept: Sequence[str], result: Adopted
) -> tuple[list[FirstSeal], list[_Copied]]:
    """Skills to seal, and governed ones that git lacks: as many as one commit should hold in memory."""
    starts, copied, size = [], [], 0
    for skill in skills:
        baseline = Baseline(skill)
        try:
            if not baseline.entries:
                starts.append(_first_seal(skill, templates, accept, result))
                size += starts[-1].files.size
            else:
                result.findings += skill.place(_changed_since(baseline))
                if not baseline.in_git:
                    files = baseline.files.frozen()
                    copied.append(_Copied(skill, files, _accepted_secrets(skill, files, accept, result)))
                    size += files.size
                result.already.append(skill.name)
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(failure(error).findings)
        if size > BATCH_BYTES or len(starts) + len(copied) >= BATCH_SKILLS:
            break
    return starts, copied


def _first_seal(skill: Skill, templates: Templates, accept: Sequence[str], result: Adopted) -> FirstSeal:
    """Prepare one skill's seal. Any fault is raised here, so that it can't fail the shared commit."""
    files, left_out = skill.committable()
    files = files.frozen()
    if damaged := Changelog.of(files).problems:
        raise Refused(*damaged)
    for path in (files.main, *LOGS):
        if (skill.folder / path).is_symlink():
            message, hint = (
                "this is a link, and adopting would write to it",
                "replace it with a copy of the file",
            )
            raise Refused(Finding("file/link", message, path=path, hint=hint))
        if (skill.folder / path).is_dir():
            message = "this is a folder, and adopting needs the name for a file"
            raise Refused(Finding("file/unusable", message, path=path, hint="rename the folder"))
    naming.require_its_lists(skill, files)
    accepted = _accepted_secrets(skill, files, accept, result)
    futile = lists.futile(Lists(), SkillMd.of(files).policy, files.main)
    remarks = [replace(finding, severity="warning") for finding in (*futile, *Ledger.of(files).problems)]
    result.findings += skill.place([*messages.left_out(left_out), *remarks, *_inherited(Ledger.of(files))])
    governed = first_seal.with_section(files, skill.name, templates).frozen()  # Lets the parsed text go.
    return FirstSeal(
        skill, governed, "adopt", "Adopt the skill as it is.", accepted=accepted, has_author=True
    )


def _inherited(ledger: Ledger) -> Iterator[Finding]:
    """A note that the notes, rules and open observations from before adoption stay in effect."""
    counts = {
        "line": ledger.sheets[LEDGER].journal_lines,
        "rule": sum(not rule.archived for rule in ledger.rules),
        "open observation": sum(row.is_open for row in ledger.observations),
    }
    if held := [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]:
        held[0] += " of notes" * bool(counts["line"])
        message = f"{LEDGER} has {' and '.join(held)} from before, which agents are given or sent to read"
        hint = "`skillsmith learn {skill} TEXT` makes a note into a rule" if counts["line"] else None
        yield Finding("ledger/inherited", message, "note", path=LEDGER, hint=hint)


def _accepted_secrets(
    skill: Skill, files: Snapshot, accept: Sequence[str], result: Adopted
) -> tuple[Question, ...]:
    """The questions that the owner has accepted. Raises Refused if the files may not go into git."""
    secrets = put(git_copy.secrets_beyond_head(skill, files), skill.name)
    left, accepted = answer(skill.place(secrets), accept)
    result.accepted += accepted
    if left:
        raise Refused(*left)
    return tuple(accepted)


def _changed_since(baseline: Baseline) -> list[Finding]:
    if baseline.sealed:
        return []
    message = "it is governed already and has changed since; adopting never resets a baseline"
    hint = "`skillsmith restore {skill}` turns the change into a draft for the gate"
    return [Finding("guard/trace", message, "warning", path=".", hint=hint)]


def _track(copied: list[_Copied], library: Library, result: Adopted) -> None:
    """Governed skills that were copied here bring their seals along, and only need to be in git."""
    skills = [one.skill for one in copied]
    parts = [one.skill.from_root(one.files) for one in copied]
    everything = Snapshot.union([*parts, setup.own_files(skills, library.folder)])
    # They get no new changelog entry, so the commit says what was accepted.
    notes = [acceptance(question) for one in copied for question in one.accepted]
    message = _message("track", [skill.name for skill in skills], notes)
    result.commits.append(transaction.commit(skills[0].home, everything, message))
    for skill in skills:
        note = Finding("git/tracked", f"{skill.name} is committed with the seals that it came with", "note")
        result.findings += skill.place([note])


def _message(verb: str, names: list[str], notes: Sequence[str] = ()) -> str:
    if len(names) == 1:
        return messages.commit_message("chore", names[0], f"{verb} the skill", notes)
    return messages.commit_message("chore", "skills", f"{verb} {len(names)} skills", [*names, *notes])


def _entries(library: Library, path: Path, skills: list[Skill], result: Adopted) -> list[Observation]:
    if len(skills) != 1:
        hint = "name the one skill that the entries are about"
        raise Unusable(Finding("usage/options", "--import fills one skill's ledger", hint=hint))
    text = decode((library.cwd / path).read_bytes(), str(path))
    result.findings += importing.left_behind(text, str(path))
    return importing.parse(text, str(path))


def _import(skill: Skill, entries: list[Observation], result: Adopted) -> int:
    with editing(skill) as edit:
        known = {importing.identity(row) for row in edit.ledger.observations}
        fresh = []
        for entry in entries:
            row = new_rows.new_observation(
                "",
                entry.category,
                entry.text,
                entry.evidence,
                run=entry.run,
                action=entry.action,
                signal=entry.signal,
            )
            if importing.identity(row) not in known:
                known.add(importing.identity(row))
                fresh.append(replace(row, id=edit.new_id("O"), date=entry.date or datetime.date.today()))
                typed = "\n".join((entry.text, entry.evidence, entry.action))
                result.findings += skill.place(masking_report(fresh[-1].id, typed))
        edit.put(*fresh)
        edit.subject = f"import {len(fresh)} observations"
    result.findings += edit.findings
    return len(fresh)
