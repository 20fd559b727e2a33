"""Guardrail 3: knowledge is never rewritten."""

from __future__ import annotations

from collections.abc import Iterator

from skillsmith.findings import Finding
from skillsmith.logs import losses
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.ledger import Ledger, shelf, words
from skillsmith.logs.lines import Passage
from skillsmith.logs.rows import Rule
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, LOGS, SHELF, Snapshot

_HOW = {
    "signal": "its signal was lowered",
    "category": "its category was changed",
    "action": "its Action was not only appended to",
    "reflection": "its Reflection was taken back",
}


def rewritten(before: Snapshot, after: Snapshot) -> list[Finding]:
    """All that the logs held in `before`, and have lost or reworded in `after`."""
    changed = {path for path in LOGS if _bytes(before, path) != _bytes(after, path)}
    findings: list[Finding] = []
    if changed & {LEDGER, ARCHIVE, SHELF}:
        new = Ledger.of(after)
        old = Ledger.of_any_size(shelf.less_shelved(before, after))
        findings += [*_ledger(old, new), *_shelf(old, new)]
    if CHANGELOG in changed:
        findings += _changelog(Changelog.of(before), Changelog.of(after))
    gone = sorted({finding.path for finding in findings if finding.path and finding.path not in after})
    deleted = [_finding(f"{path} was deleted", path, path) for path in gone]
    return deleted + [finding for finding in findings if finding.path not in gone]


def _ledger(before: Ledger, after: Ledger) -> Iterator[Finding]:
    for loss in losses.lost_rows(before, after):
        old, new = loss.old, loss.new
        subject = old.value.text if isinstance(old.value, Rule) else old.value.id
        name = f"the rule {_quoted(subject)}" if isinstance(old.value, Rule) else subject
        if new:
            how = "; ".join(_how(column, old.labels) for column in loss.columns)
            yield _finding(f"{name} was rewritten: {how}", new.records[0].path, subject, new.value.line)
        else:
            yield _finding(f"{name} was removed or reworded", old.records[0].path, subject)
    for record in losses.lost_unreadable_rows(before, after):
        row = " | ".join(record.cells.values())
        yield _finding(
            f"the unreadable row {_quoted(row)} was removed or reworded, not mended", record.path, row
        )
    for path, passages in losses.lost_ledger_text(before, after).items():
        yield from _text(path, passages)


def _shelf(before: Ledger, after: Ledger) -> Iterator[Finding]:
    if before.shelved and not after.shelved:
        yield _finding(f"{SHELF} was emptied", SHELF, SHELF)
        return
    for name, _ in losses.lost_from_shelf(before, after):
        yield _finding(f"{_quoted(name)} was removed from the shelf, or reworded", SHELF, name)


def _changelog(before: Changelog, after: Changelog) -> Iterator[Finding]:
    for loss in losses.lost_entries(before, after):
        old, new = loss.old, loss.new
        version = old.seal.version if old.seal else old.version
        if not new:
            yield _finding(f"the entry for {version} was removed", CHANGELOG, version)
        elif old.seal != new.seal:
            yield _finding(
                f"the seal of {version} was changed or removed", CHANGELOG, version, new.indexes[-1] + 1
            )
        else:
            yield _finding(f"the entry for {version} was reworded", CHANGELOG, version, new.indexes[0] + 1)
    yield from _text(CHANGELOG, losses.lost_changelog_text(before, after))


def _text(path: str, passages: list[Passage]) -> Iterator[Finding]:
    for passage in passages:
        yield _finding(f"the text {_quoted(passage.words)} was removed or reworded", path, passage.words)


def _how(column: str, labels: dict[str, str]) -> str:
    label = labels[column] if column[0] == "+" else words.HEADERS.write(column, "en")
    return _HOW.get(column, f"its {label} cell was changed")


def _finding(message: str, path: str, subject: str, line: int | None = None) -> Finding:
    hint = "skillsmith restore {skill}"
    return Finding("guard/history", message, path=path, line=line, hint=hint, subject=subject)


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def _bytes(files: Snapshot, path: str) -> bytes:
    return files.read(path) if path in files else b""
