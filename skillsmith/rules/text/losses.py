"""Losses in bulk: a large part of a document, or most of what makes an agent pick the skill."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.prose import Comparison, Prose
from skillsmith.rules.text.sentences import Sentence, sentences

CUT = 1 / 3
LEAST_CUT = 15
"""The fewest terms that make a cut. The diff shows the loss of one short sentence well enough."""

_WHEN = cues.either(
    r"when|whenever|if|triggers?|triggered|use (?:\S+ ){0,2}(?:for|before|after|on|during|to)|used for",
    "当|时|适用|用于|触发|提到",
)
_ABOUT_USE = words.terms(
    words.words(
        """use used user skill ask want need mention request say trigger invoke whenever someone like such
        include phrase task work help 当用户使提需想求触发适于说技"""
    )
)


@dataclass(frozen=True)
class Cut:
    path: str
    share: float
    lost: list[Sentence]


def cuts(change: Comparison) -> Iterator[Cut]:
    """Each cited document that loses much of its text.

    Rewordings and skillsmith's own section don't count.
    """
    gone = defaultdict(list)
    for sentence in change.gone:
        gone[sentence.path].append(sentence)
    for path, candidates in gone.items():
        document = change.before.documents[path]
        if (
            sum(len(s.text) for s in candidates) * 10 < sum(len(s.text) for s in document)
            and len(document) > 200
        ):
            continue
        own = _own(document, change.before)
        lost = [sentence for sentence in _own(candidates, change.before) if not _lives_on(sentence, change)]
        size, whole = (sum(len(sentence.terms) for sentence in part) for part in (lost, own))
        is_large = size >= max(CUT * whole, LEAST_CUT) or size > 2 * CUT * whole
        if is_large and path in change.before.cited:
            yield Cut(path, size / whole, lost)


def lost_triggers(old: SkillMd, new: SkillMd) -> bool:
    """Whether most of the terms that say when to use the skill are no longer in its description.

    Where as many new ones take their place, it is a rewording until two in three are gone.
    """
    was, now = _listing(old), words.terms(words.words(_listing(new)))
    triggers = _triggers(was) or words.terms(words.words(was)) - _ABOUT_USE
    kept = [term for term in triggers if term in now or any(words.is_slip(term, other) for other in now)]
    is_rewritten = len(_triggers(_listing(new))) * 2 >= len(triggers)
    return bool(new.description) and len(kept) * (3 if is_rewritten else 2) < len(triggers)


def _triggers(description: str) -> frozenset[str]:
    """The terms from each "when" to the end of its sentence, or to a dash. Chinese puts them before it."""
    found: set[str] = set()
    for sentence in sentences(re.sub(r"\s[-–—]\s", ". ", description)):
        if (cue := _WHEN.search(sentence.plain)) and not cues.PROHIBITION.match(sentence.plain):
            found |= words.terms(words.words(sentence.plain[cue.start() if cue[0].isascii() else 0 :]))
    return frozenset(found) - _ABOUT_USE


def _listing(skill_md: SkillMd) -> str:
    return f"{skill_md.description}\n\n{skill_md.fields.get('when_to_use') or ''}"[:5000]


def _own(said: list[Sentence], prose: Prose) -> list[Sentence]:
    """Without the description and skillsmith's section."""
    line, section = prose.description_line, prose.section
    return [one for one in said if one.path != prose.main or (one.line != line and one.text not in section)]


def _lives_on(sentence: Sentence, change: Comparison) -> bool:
    if len(sentence.terms & change.standing.terms) * 2 < len(sentence.terms):
        return False
    near = change.come.like(sentence)[:2]
    if meaning.overlap(sentence.terms, frozenset().union(*(other.terms for other in near))) >= 0.5:
        return True
    return any(meaning.overlap(sentence.terms, s.terms) >= 0.8 for s in change.standing.like(sentence)[:1])
