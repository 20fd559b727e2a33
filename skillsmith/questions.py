"""Questions: findings that block a change until its owner says yes.

A rule yields a `Question` for each change that it doubts. `put` joins like ones and words their hint, and
`answer` sets aside those whose keys the owner has given. Nothing else decides what is accepted.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from skillsmith.findings import Finding, errors
from skillsmith.frozen import Frozen

KEY_BYTES = 4
KEY_ROUNDS = 50_000
"""A key is shown where a password is not, so checking guesses against it is made slow."""


class Change(Frozen):
    """One place that a question is about. Its words are shown and logged, so they hold no secret."""

    path: str
    """From the skill's folder."""
    line: int | None = None
    old: str = ""
    new: str = ""
    unshown: str = field(default="", repr=False)
    """A digest of whatever else the answer depends on, such as a masked value or a whole file."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, kw_only=True)
class Question(Finding):
    """A finding that blocks a change until the owner accepts it.

    Questions with the same ID and message are asked as one. The `hint` says what to do after a no.
    """

    changes: tuple[Change, ...]
    about: str = ""
    """The skill's name, which `put` fills in. The same change to another skill is another question."""

    @property
    def key(self) -> str:
        """Names these very changes. It is the same on any machine, and when lines move."""
        facts = sorted((change.path, change.old, change.new, change.unshown) for change in self.changes)
        return _slow_hash(hashlib.sha256(ascii((self.about, facts)).encode()).digest(), self.rule)

    def listing(self, most: int | None = None) -> str:
        """Each place with its old and new words, or only the first `most`."""
        lines = []
        for change in self.changes[:most]:
            sides = (("was", change.old), ("now", change.new))
            lines += [
                change.place,
                *(f"  {side}: {' '.join(words.split())}" for side, words in sides if words),
            ]
        if left := len(self.changes) - len(self.changes[:most]):
            lines.append(f"and {left:,} more")
        return "\n".join(lines)

    def to_json(self) -> dict[str, object]:
        changes = [{"path": c.path, "line": c.line, "old": c.old, "new": c.new} for c in self.changes]
        return {
            **super().to_json(),
            "key": self.key,
            "old": "\n".join(change.old for change in self.changes if change.old) or None,
            "new": "\n".join(change.new for change in self.changes if change.new) or None,
            "changes": changes,
        }


def put(findings: Iterable[Finding], skill: str) -> list[Finding]:
    """Join the questions that are alike, add the hint with each one's key, and put them last."""
    others = []
    alike: dict[tuple[str, str], list[Question]] = {}
    for finding in findings:
        if isinstance(finding, Question):
            alike.setdefault((finding.rule, finding.message), []).append(finding)
        else:
            others.append(finding)
    return [*others, *(_as_one(group, skill) for group in alike.values())]


def answer(findings: Sequence[Finding], keys: Collection[str]) -> tuple[list[Finding], list[Question]]:
    """The findings that are left, and the questions that the keys say yes to."""
    accepted = [question for question in questions(findings) if question.key in keys]
    return [finding for finding in findings if finding not in accepted], accepted


def unknown_keys(keys: Iterable[str], accepted: Iterable[Question]) -> Iterator[Finding]:
    """An error for each key that matches no question: it was given for some other change."""
    from skillsmith.secrets import redact

    known = {question.key for question in accepted}
    for key in dict.fromkeys(keys):
        if key not in known:
            message = f"no question has the key `{redact(key)}`: it is mistyped, or the change is another now"
            hint = "leave it out, and have the owner answer what is asked now"
            yield Finding("gate/unknown-key", message, hint=hint)


def questions(findings: Iterable[Finding]) -> list[Question]:
    return [finding for finding in findings if isinstance(finding, Question)]


def refusals(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that no answer can lift."""
    return [finding for finding in errors(findings) if not isinstance(finding, Question)]


def _as_one(alike: Sequence[Question], skill: str) -> Question:
    changes = tuple(dict.fromkeys(change for question in alike for change in question.changes))
    joined = replace(alike[0], changes=changes, about=skill, path=changes[0].path, line=changes[0].line)
    hint = (
        "only the skill's owner may answer this, so an agent must put the question to its user. "
        f"After a yes, add `--accept {joined.key}`"
    )
    return replace(joined, hint=f"{hint}; after a no, {joined.hint}" if joined.hint else hint)


@lru_cache(maxsize=1024)
def _slow_hash(digest: bytes, rule: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", digest, rule.encode(), KEY_ROUNDS, KEY_BYTES).hex()
