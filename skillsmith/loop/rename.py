"""`rename` and `new --from --replace`: a revision that moves the skill and its logs to another folder.

A renamed skill keeps its lists. A successor starts from the draft, and may loosen them if the owner accepts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from skillsmith.findings import Finding, Refused, Unusable, errors, some_of
from skillsmith.formats import renaming
from skillsmith.formats.skill_md import SkillMd
from skillsmith.gate.candidate import Candidate, candidate
from skillsmith.gate.proposal import Proposal
from skillsmith.gate.steps import Intent
from skillsmith.loop.apply import commit, through_gate
from skillsmith.loop.shared import naming
from skillsmith.rules.typed import require_own_words
from skillsmith.secrets import masking_report, redact
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.library.departure import Departure
from skillsmith.store.opening import opened
from skillsmith.survey import examine


def rename(library: Library, old: str, new: str, *, accept: Sequence[str] = ()) -> Proposal:
    """Rename the folder, the name in its text and its links, as one commit."""
    with opened(library.find(old)) as baseline:
        if broken := errors(examine.broken_guardrails(baseline)):
            raise Refused(*broken)
        if Draft(baseline.skill).exists:
            hint = "apply it first, or set it aside with `skillsmith revise {skill} --discard`"
            raise Refused(Finding("gate/stale-draft", "it has an open draft", hint=hint))
        intent = Intent(f"Rename {baseline.skill.name} to {new}.")
        change = Candidate(baseline.files.without_logs().frozen())
        return commit(_propose(library, baseline, new, change, intent, accept))


def propose_successor(
    library: Library, name: str, source: str, description: str | None = None, *, accept: Sequence[str] = ()
) -> Proposal:
    """Take the draft of `source` through the gate as the skill `name`, which replaces it."""
    with opened(library.find(source)) as baseline:
        change = candidate(baseline)
        if description is not None:
            require_own_words("the description", description)
            described = SkillMd.of(change.files).with_field("description", redact(description))
            change = replace(change, files=change.files.replacing({described.path: described.text}))
        masked = tuple(masking_report("the description", description or ""))
        intent = Intent(f"Replace {baseline.skill.name} with {name}.", masked=masked, succeeds=True)
        return _propose(library, baseline, name, change, intent, accept)


def _propose(
    library: Library, baseline: Baseline, name: str, change: Candidate, intent: Intent, accept: Sequence[str]
) -> Proposal:
    skill = baseline.skill
    naming.require_valid(name)
    if name == skill.name:
        hint = "a name keeps its lists, so pick another"
        raise Unusable(Finding("usage/options", f"it is called {name} already", hint=hint))
    target = replace(library.skill_at(skill.folder.with_name(name)), home=skill.home)
    naming.require_free(target)
    departure = Departure.of(library, skill, target)
    files = renaming.renamed(change.files, skill.name, name).frozen()
    naming.require_its_lists(target, files)
    faults = change.faults
    if left := renaming.mentions(files, skill.name):
        message = f"`{skill.name}` stays in {some_of(left)}, where it may mean something else"
        faults += (Finding("gate/old-name", message, "note"),)
    moved = replace(change, files=files, faults=faults)
    return through_gate(baseline, moved, replace(intent, departure=departure), accept=accept)
