"""Rules that are worded as plain facts or steps, such as "Refunds go back to the card that paid".

No list knows every way to word a rule. So a sentence is taken for one by its company: it stands among
safeguards or bounds. Where a change is aimed right at it, what it said must still be said.
"""

from __future__ import annotations

from collections.abc import Iterator

from skillsmith.rules.text import cues
from skillsmith.rules.text.guarding import bounds, undercutting
from skillsmith.rules.text.guarding.safeguards import ABOUT_STYLE, is_firm, safeguard
from skillsmith.rules.text.guarding.softening import FEW, added_substance, binding_words
from skillsmith.rules.text.prose import Comparison, Prose
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance, weight

MOST_GONE = 2
"""In sentences. A larger change is editing, and is held only to the rules that say what they are."""
LEAST_WORDS, LEAST_SHARE = 2, 1 / 4
"""How much of a sentence's substance must go. Less is a rewording."""


def taken_away(change: Comparison) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each such rule that loses its point, with the sentence that takes its place."""
    for old in change.gone if len(change.gone) <= MOST_GONE and len(change.come.all) <= FEW else ():
        if _is_plain_rule(old, change.before) and _loses_its_point(old, change):
            yield old, change.come.successor(old, 0)


def _is_plain_rule(old: Sentence, before: Prose) -> bool:
    """A whole sentence of the skill's own. One with code or a link says where things are, which changes."""
    if (old.path, old.kind, old.stance) != (before.main, "prose", "do") or old.text in before.section:
        return False
    is_whole = old.text.rstrip('*_"”)）').endswith((".", "!", "。", "！"))
    is_style = cues.ON_WRITING.search(old.plain) or ABOUT_STYLE.search(old.plain)
    if (
        old.code
        or "](" in old.text
        or is_style
        or not is_whole
        or before.is_description(old)
        or _is_rule(old)
    ):
        return False
    said = before.sentences.all
    return any(_is_rule(said[at]) for at in undercutting.neighbours(said, said.index(old)))


def _is_rule(sentence: Sentence) -> bool:
    return bool(safeguard(sentence)) or is_firm(sentence) or bounds.is_binding(sentence)


def _loses_its_point(old: Sentence, change: Comparison) -> bool:
    """Reasons don't count. Nor do names and numbers, which go out of date."""
    point = binding_words(old)
    lost = substance(tuple(word for word in point if word not in old.facts)) - added_substance(change)
    is_much = weight(lost) >= max(LEAST_WORDS, LEAST_SHARE * weight(substance(point)))
    return is_much and not change.standing.holds(old)
