"""How large a ledger and its archive may be together. The shelf does not count."""

from __future__ import annotations

from skillsmith.findings import Finding, Unusable
from skillsmith.frozen import Frozen
from skillsmith.snapshot import ARCHIVE, LEDGER, Snapshot

MAX_LINES = 20_000
MAX_BYTES = 8 * 2**20
NEARLY_FULL = 0.75


class Size(Frozen):
    lines: int
    length: int
    """In bytes."""

    @classmethod
    def of(cls, *parts: bytes) -> Size:
        return cls(sum(max(part.count(b"\n"), part.count(b"\r")) for part in parts), sum(map(len, parts)))

    @classmethod
    def of_logs(cls, logs: Snapshot) -> Size:
        return cls.of(*(logs.read(name) for name in (LEDGER, ARCHIVE) if name in logs))

    def __sub__(self, other: Size) -> Size:
        return Size(self.lines - other.lines, self.length - other.length)

    @property
    def fullness(self) -> float:
        """1 at the limit."""
        return max(self.lines / MAX_LINES, self.length / MAX_BYTES)

    def require_allowed(self) -> None:
        if self.fullness > 1:
            raise Unusable(*self.findings)

    @property
    def findings(self) -> list[Finding]:
        """An error past the limit, and a warning near it."""
        if self.fullness <= NEARLY_FULL:
            return []
        if self.lines / MAX_LINES >= self.length / MAX_BYTES:
            used, limit = f"{self.lines:,} lines", f"{MAX_LINES:,}"
        else:
            used, limit = f"{self.length / 2**20:.1f} MB", f"{MAX_BYTES >> 20} MB"
        message = f"the ledger and its archive have {used}, and the limit is {limit}"
        hint = "`skillsmith tidy {skill}` puts the oldest rows on a shelf, and loses none"
        if self.fullness > 1:
            return [Finding("ledger/too-large", message, path=LEDGER, hint=hint, subject="size")]
        return [Finding("ledger/nearly-full", message, "warning", path=LEDGER, hint=hint, subject="size")]
