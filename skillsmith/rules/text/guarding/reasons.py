"""Steps whose author has said why they are needed, such as "Give each card a folder, since the names clash".

Nobody explains a step that could as well be done another way. So the step and its reason may each be
reworded, and the reason may go, but a small change that takes both away has undone a decision.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse, groupby, islice

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.guarding.safeguards import ABOUT_STYLE
from skillsmith.rules.text.guarding.softening import FEW, added_substance
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance, weight

_WHY = cues.either(
    """because|(?<=, )since|(?<=, )so|so that|otherwise|or else|(?<=, )or (?:\\S+ ){1,3}(?:will|would|may|can)
    |to (?:avoid|prevent)""",
    "因为|否则|不然|以免|免得|以防|防止|(?<=, )避免|(?<![开社机学体晚])会(?![议员话计])",
)


def undone(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each explained step that goes with its reason, and the sentence that takes its place."""
    if max(len(change.gone), len(change.come.all)) > 2 * FEW:
        return
    said = added_substance(change)
    own = (old for old in change.gone if _is_own_prose(old, change))
    for _, together in groupby(own, lambda old: (old.path, old.block)):
        parts = {old: _step_and_reason(old) for old in together}
        steps, reasons = (frozenset().union(*part) for part in zip(*parts.values(), strict=True))
        if weight(reasons - said) and meaning.overlap(steps | reasons, said) <= 1 / 2:
            lost = (old for old, (step, _) in parts.items() if weight(step - said) >= 2)
            for old in islice(filterfalse(change.standing.holds, lost), 1):
                yield old, change.come.successor(old, 0)


def _is_own_prose(old: Sentence, change: Comparison) -> bool:
    if old.kind != "prose" or old.text in change.before.section or change.before.is_description(old):
        return False
    return not (cues.ON_WRITING.search(old.plain) or ABOUT_STYLE.search(old.plain))


def _step_and_reason(sentence: Sentence) -> tuple[frozenset[str], frozenset[str]]:
    """The substance before and after the word that gives a reason. Names and numbers go out of date."""
    step, *rest = _WHY.split(" , ".join(map(words.spelled, sentence.clauses)), maxsplit=1)
    named = words.terms(tuple(sentence.facts))
    return substance(words.words(step)) - named, substance(words.words("".join(rest))) - named
