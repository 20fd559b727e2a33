"""`apply --amend`: replace the newest revision while nobody else can have seen it or run it."""

from __future__ import annotations

from collections.abc import Sequence

from skillsmith.findings import Finding, Refused
from skillsmith.gate import amendment, messages
from skillsmith.gate.candidate import candidate
from skillsmith.gate.proposal import Proposal
from skillsmith.gate.steps import Intent
from skillsmith.loop.apply import through_gate
from skillsmith.secrets import masking_report
from skillsmith.store.library import Library
from skillsmith.store.opening import opened


def propose_amendment(
    library: Library,
    name: str,
    message: str | None = None,
    *,
    closes: Sequence[str] = (),
    version: str | None = None,
    retire: Sequence[str] = (),
    accept: Sequence[str] = (),
) -> Proposal:
    """As `propose`, but judged against the version before the newest, whose place it takes.

    It keeps that revision's message unless given another, closes what that one closed, and does not ask
    again what the owner has accepted for it.
    """
    with opened(library.find(name)) as baseline:
        amends, change = amendment.of(baseline), candidate(baseline)
        replaced = amends.entry
        text = replaced.message if message is None else messages.clean_message(message)
        ids = (*replaced.seal.closes, *(baseline.ledger.observation(id).id for id in closes))
        is_same = baseline.sealed and not change.files.changes_from(baseline.files.without_logs())
        if is_same and text == replaced.message and not (closes or version or change.faults):
            hint = "mend it in a draft: `skillsmith revise {skill}`"
            raise Refused(
                Finding("gate/no-change", f"nothing in {replaced.seal.version} is amended", hint=hint)
            )
        masked = tuple(masking_report("the message", message or ""))
        intent = Intent(text, tuple(dict.fromkeys(ids)), tuple(retire), masked=masked, amends=amends)
        return through_gate(baseline, change, intent, version, accept)
