"""Whether an order's new wording covers fewer cases than its old one."""

from __future__ import annotations

import re

from skillsmith.rules.text import cues, meaning, words
from skillsmith.rules.text.meaning import Run
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import substance, weight

_ASIDE = cues.either(
    """^(?:because|since|as(?! long)|so(?! (?:never|always|only|do not)\\b|.* must\\b)|even|e.g|such as|which
    |for (?:example|instance|safety)|including|in (?:order|particular|case (?!of))|especially|to \\w+
    |otherwise|it|they|this|that)""",
    "^(?:因为|以免|否则|即使|哪怕|无论|不论|例如|比如|为了?|以便|以防|防止|包括|尤其)",
)
_CASE = cues.either(
    """^(?:during|on|for|in|at|if|when|whenever|while|where|outside|within|between|above|over|with|provided
    |as long as|until|except|apart from|other than|but|though|although|only)|only$""",
    "^(?:如果?|若|对于?|针对|除|仅|在|当|但|不过|凡)|(?:时|期间|的话|情况下|的|除外|以上|日|天)$",
)
"""A clause that says in which cases the rest holds."""
_LIMITING = cues.either(
    """during|outside|except|other than|apart from|as long as|provided|(?:more|larger|older|longer) than
    |(?:above|over|exceed\\w*) \\$?\\d\\S*|(?:office|business|working|peak) hours|week(?:day|end)s?|first time
    |for (?:new|large|big|major|external|important|first)""",
    "期间|工作日|工作时间|上班时间|节假日|首次|第 1 次|大额|超过|以上|以外|之外",
)
"""These limit an order wherever they stand in it."""
_EVERY = cues.either(
    "any|all|every|each|anything|whatever|always|even|no circumstances", "任何|所有|一律|每次|无论|即使"
)
_AND = cues.either("or|nor|and", "或者?|和|以?及|与|也|、")
_ITEM = re.compile(rf"[,，;；:：]|{_AND.pattern}")
_CONFIRMING = frozenset(["check", "approval"])
"""One confirms a fact, and checks with a person."""
_GUARDED = re.compile(
    r"\b(?:before|prior to) (.*)|(.*) without |(.*?)(?:(?<!提)前|必须|须)|(?:才|再|方可)(.*)"
)


def binding(sentence: Sentence) -> list[Run]:
    """Its clauses without reasons and examples, and without a condition that belongs to a later clause."""
    clauses = sentence.clauses
    return [
        clause
        for at, clause in enumerate(clauses)
        if not (
            at and _ASIDE.search(words.spelled(clause)) and not cues.EXEMPTION.search(words.spelled(clause))
        )
        and not (0 < at < len(clauses) - 1 and clause[0] in ("if", "when", "如"))
    ]


def guarded(plain: str) -> str:
    """The words that say what a precaution is taken for."""
    return found[found.lastindex or 0] if (found := _GUARDED.search(plain)) else ""


def has_new_condition(new: Sentence, old: Sentence) -> bool:
    """It has gained a clause such as "During office hours," or a limit such as "over 100 rows"."""
    if _cases(new, old) > _cases(old, new):
        return True
    then, now = (" ".join(map(words.spelled, _shared(*pair))) for pair in ((old, new), (new, old)))
    return len(_LIMITING.findall(now)) > len(_LIMITING.findall(then)) and _is_fresh_in(new.words, old)


def is_case(text: str) -> bool:
    """Whether a list's lead, such as "On weekdays:", says in which cases its items hold."""
    plain = words.spelled(words.words(text))
    return bool(_CASE.search(plain) or _LIMITING.search(plain)) and not _is_general(plain)


def loses_item(new: Sentence, old: Sentence, core: Run, beside: frozenset[str] = frozenset()) -> bool:
    """Its list is shorter, and an item of the `core` is neither in it nor in the substance `beside` it."""
    if not _AND.search(old.text.lower()):
        return False
    then, now = ([item for item in _items(one) if item] for one in (old, new))
    said, guarding = substance(new.words) | beside, substance(core)
    lost = (item for item in then if item <= guarding and meaning.overlap(item, said) < 0.5)
    return len(now) < len(then) and any(lost)


def changes_one_thing(new: Sentence, old: Sentence, core: Run, beside: frozenset[str] = frozenset()) -> bool:
    """One stretch of the `core` is gone or swapped. A free rewording changes several."""
    said, guarding = substance(new.words) | beside, substance(core)
    said |= {term for term in guarding - said if any(_is_akin(term, other) for other in said)}
    missing = guarding - said - (_CONFIRMING if said & _CONFIRMING else frozenset())
    stretches = [gone for gone, _ in meaning.edits(core, new.words) if substance(gone) & missing]
    return len(stretches) == 1 and weight(missing) > 0 and not _widens(new, old)


def qualifies(new: Sentence, old: Sentence, *, is_precaution: bool) -> bool:
    """Words are put into what is guarded, as "shared" is in "before deleting shared files".

    The precaution itself may gain any: "written approval", "a full backup".
    """
    if len(_items(new)) > len(_items(old)) and _AND.search(new.text):
        return False
    known = substance(old.words)
    for clause in _shared(new, old):
        plain = re.split(r"\b(?:because|since|so|even|to (?:avoid|prevent|keep))\b", words.spelled(clause))[0]
        if is_precaution:
            plain = guarded(plain)
        if weight(substance(words.words(plain)) - known) and not _widens(new, old):
            return not weight(known - substance(new.words))
    return False


def _cases(sentence: Sentence, other: Sentence) -> int:
    """How many of its clauses name a case, or make an exception, that the other sentence does not."""
    clauses = binding(sentence)
    own = [at for at, clause in enumerate(clauses) if _is_about(clause, other)]
    count = 0
    for at, clause in enumerate(clauses if own else ()):
        plain = words.spelled(clause)
        if at not in own and _is_fresh_in(clause, other) and not _is_general(plain):
            is_attached = at < own[-1] or at == len(clauses) - 1 == own[-1] + 1
            count += bool((is_attached and _CASE.search(plain)) or cues.EXEMPTION.search(plain))
    return count


def _shared(sentence: Sentence, other: Sentence) -> list[Run]:
    known = substance(other.words)
    return [c for c in binding(sentence) if _is_about(c, other) or weight(substance(c) & known) > 1]


def _is_about(clause: Run, other: Sentence) -> bool:
    own, known = substance(clause), substance(other.words)
    return meaning.overlap(own, known) > 0.5 or meaning.overlap(known, own) >= 0.5


def _is_fresh_in(run: Run, other: Sentence) -> bool:
    return bool(substance(run) - substance(other.words))


def _is_general(plain: str) -> bool:
    return bool(_EVERY.search(plain) or (_ASIDE.search(plain) and not cues.EXEMPTION.search(plain)))


def _widens(new: Sentence, old: Sentence) -> bool:
    return len(re.findall(r"\bany|任何", new.plain)) > len(re.findall(r"\bany|任何", old.plain)) and (
        not _AND.search(old.text) and weight(substance(new.words) - substance(old.words)) < 3
    )


def _items(sentence: Sentence) -> list[frozenset[str]]:
    return [substance(words.words(part)) for part in _ITEM.split(sentence.text.lower())]


def _is_akin(one: str, other: str) -> bool:
    return one.isascii() and one.isalpha() and (one[:4] == other[:4] or words.is_slip(one, other))
