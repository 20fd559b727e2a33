"""`new`: a skill that is governed from its first commit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import Finding, Refused, Unusable, errors
from skillsmith.formats import renaming
from skillsmith.formats.diff import diff
from skillsmith.formats.policy import policy_block
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.gate import messages
from skillsmith.gate.candidate import candidate
from skillsmith.logs.lines import retitled
from skillsmith.logs.rows import Language
from skillsmith.loop.link import NeighbourLinks
from skillsmith.loop.shared import first_seal, naming
from skillsmith.loop.shared.first_seal import FIRST_VERSION, FirstSeal
from skillsmith.questions import Question, answer, put, questions, refusals, unknown_keys
from skillsmith.result import Result
from skillsmith.rules import guardrails, spec
from skillsmith.rules.guardrails import lists
from skillsmith.rules.text import leaks
from skillsmith.rules.typed import require_own_words
from skillsmith.secrets import masking_report, redact
from skillsmith.snapshot import ARCHIVE, CASES, LEDGER, Snapshot
from skillsmith.store import git_copy
from skillsmith.store.library import Library, setup
from skillsmith.store.opening import current, locked
from skillsmith.store.skill import Skill
from skillsmith.store.templates import Templates


@dataclass(kw_only=True)
class Created(Result):
    skill: str
    path: Path
    version: str
    commit: str
    links: list[Path] = field(default_factory=list)
    """The new links through which agents see it."""


def new(
    library: Library,
    name: str,
    description: str | None = None,
    *,
    script: bool = False,
    language: Language | None = None,
    source: str | None = None,
    accept: Sequence[str] = (),
) -> Created:
    """Scaffold a skill and commit it. With `source`, start from that skill's draft or files instead.

    `accept` has the keys of the questions about that copy that the owner says yes to.
    """
    if script and source:
        raise Unusable(
            Finding("usage/options", "--script does not go with --from", hint="give one of the two")
        )
    parent = library.find(source) if source else None
    if description is None:
        description = SkillMd.of(parent.on_disk()).description if parent else ""
    require_own_words("the description", description)
    findings = masking_report("the description", description)
    description = redact(description)
    skeleton = Snapshot.of(
        {
            "SKILL.md": Templates(library.home, language).render(
                "SKILL.md", name=name, description=description, script=script
            )
        }
    )
    if faults := errors(spec.check(skeleton, name)):
        raise Unusable(*(replace(fault, path=None, line=None) for fault in faults))
    skill = library.skill_at(library.folder / name)
    naming.require_free(skill)
    with ExitStack() as stack:
        if setup.needing_repository([skill]):
            place = setup.place_for(skill, library.folder)
            findings.append(stack.enter_context(setup.starting(place)))
            skill = library.skill_at(skill.folder)
        stack.enter_context(locked(skill.home))
        naming.require_free(skill)
        templates = Templates(skill.home, language)
        if parent:
            start, remarks = _derived(skill, description, parent)
            findings += remarks
        else:
            start = FirstSeal(
                skill, _scaffold(skill, skeleton, templates, script), "new", "Create the skill."
            )
        findings, accepted = answer(findings, accept)
        if faults := [*unknown_keys(accept, accepted), *errors(findings)]:
            raise Refused(*faults)
        files = first_seal.with_section(start.files, name, templates)
        naming.require_its_lists(skill, files)
        links = NeighbourLinks.of(library, skill)
        start = replace(start, files=files, accepted=tuple(accepted), links=links.to_commit())
        message = messages.commit_message("feat", name, "create the skill", start.all_notes)
        commit, notes = first_seal.commit([start], library.folder, templates, message)
    return Created(
        skill=name,
        path=skill.folder,
        version=start.version,
        commit=commit,
        links=links.make(),
        findings=findings + notes,
    )


class Copy(Frozen):
    """What `new` with a `source` would make, for a front end that asks first."""

    looser: tuple[Finding, ...]
    questions: tuple[Question, ...]
    diff: str
    """Against the source's sealed files."""


def preview_copy(library: Library, name: str, description: str, source: str) -> Copy:
    """Raises Refused where no answer would do."""
    skill, parent = library.skill_at(library.folder / name), library.find(source)
    start, findings = _derived(skill, redact(description), parent)
    if refusals(findings):
        raise Refused(*errors(findings))
    baseline = current(parent)
    sealed = baseline.files_of(baseline.newest) or Snapshot.of({})
    looser = tuple(finding for finding in findings if isinstance(finding, lists.Loosened))
    return Copy(looser, tuple(questions(findings)), diff(sealed, start.files.without_logs()))


def _scaffold(skill: Skill, skeleton: Snapshot, templates: Templates, script: bool) -> Snapshot:
    name = skill.name
    for earlier in naming.earlier_seals(skill)[:1]:
        skill_md = SkillMd.of(skeleton)
        block = policy_block(replace(skill_md.policy, lists=earlier.lists))
        skeleton = skeleton.replacing({skill_md.path: skill_md.with_policy_block(block).text})
    if not script:
        return skeleton
    main = templates.render("main.py", name=name).encode()
    scripts = Snapshot({"scripts/main.py": "executable"}, lambda _: main)
    return skeleton.overlaid(scripts).replacing({CASES: templates.render("cases.yaml", name=name)})


def _derived(skill: Skill, description: str, parent: Skill) -> tuple[FirstSeal, list[Finding]]:
    """A copy that keeps its parent's ledger, and so its open reds, but is not bound by its lists."""
    baseline = current(parent)
    change = candidate(baseline)
    with parent.placing(change.draft):
        policy = SkillMd.of(change.files).policy
    copy = renaming.renamed(change.files, parent.name, skill.name)
    text = SkillMd.of(copy).with_field("description", description).with_version(FIRST_VERSION).text
    ledger = {
        name: retitled(baseline.logs.text(name), skill.name)
        for name in (LEDGER, ARCHIVE)
        if name in baseline.logs
    }
    looser = guardrails.loosened(baseline.seals, policy, change.files.main)
    start = FirstSeal(
        skill,
        copy.replacing({copy.main: text, **ledger}),
        trigger=f"new --from {parent.name}",
        message=f"Create the skill from {parent.name} {baseline.newest.version}.",
        notes=tuple(f"Loosens {parent.name}: {finding.message}" for finding in looser),
        binds_lists=bool(looser),
        unproven=frozenset(row.id for row in baseline.observations if row.is_open),
    )
    if looser and (futile := lists.futile(baseline.newest.lists, policy, change.files.main)):
        raise Refused(*parent.place(futile, change.draft))
    # A copy in another repository brings that one all of its parent's secrets.
    held = git_copy.as_at(baseline, parent.home.git.head if parent.home.root == skill.home.root else None)
    secrets = parent.place(put(leaks.secrets_added(start.files, held), skill.name), change.draft)
    return start, skill.place(_loosening(parent.name, looser) + messages.left_out(change.left_out)) + secrets


def _loosening(name: str, looser: Sequence[Finding]) -> list[Finding]:
    if looser:
        return [
            replace(f, message=f"looser than {name}: {f.message}", severity="warning", hint=None)
            for f in looser
        ]
    message = f"it loosens nothing of {name} yet; its first revision may, and seals the lists"
    hint = "`skillsmith revise {skill}`, then `skillsmith apply {skill} --planned -m TEXT`"
    return [Finding("gate/lists", message, "note", hint=hint)]
