"""`library/twin`: two skills that an agent can't tell apart by what it sees, their names and descriptions.

Sharing words is not enough. Authors write whole families from one sentence, with another product or
language in each, and an agent has no trouble with those.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.rules.growth import severity
from skillsmith.rules.growth.size import ENTRY_CHARACTERS

LIKENESS = 0.6
"""The share of their words that twins have in common, at least."""
LIKENESS_OF_NAMESAKES = 0.25
"""The same, where the names differ only in case and punctuation."""
SWAPPED = 2
"""Descriptions that differ by a swap of up to this many words are about different things."""
KEYS = 6
NEIGHBOURS = 8
"""A skill is compared with this many others under each of its KEYS rarest words, so the work is linear."""

_UNSPACED = (("\u0e00", "\u0e7f"), ("\u3040", "\u30ff"), ("\u3400", "\u9fff"))  # Thai, kana and Chinese
_IDEOGRAPHS = "".join(map("-".join, _UNSPACED))
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel marks are no `\w`.
_WORD = re.compile(rf"[{_IDEOGRAPHS}]+|(?>(?:[^\W_{_IDEOGRAPHS}]+|[{_INDIC}])+)[+#]*")
_ENDING = re.compile(r"(?:ies|(?:ing|ion|er|or|e)s?|ed|(?<!s)s|y)$")
_PUNCTUATION = re.compile(r"[\W_]")
_PUNCTUATION_TO_SPACES = "".join(c if c.isalnum() or c in "+#" else " " for c in map(chr, range(128)))
"""For `str.translate`. It leaves most words bare, and those need no `_WORD`."""
_FILLER = """a about after all also an and any are as ask at be before by can for from has have help helper if
in into is it its like mention my need of on or request say should skill such that the their them these this
to tool trigger use user via want what when whenever which will with you your"""
_FILLER_CHINESE = re.compile(
    "当用户|用户|使用|用于|适用|技能|需要|要求|想要|触发|进行|帮助|可以|[的和与或及并时了在]"
)
_SYNONYMS = (
    "create make generate write build draft open produce new",
    "check review inspect audit verify validate",
)


class Twin(NamedTuple):
    skill: int
    other: int
    """Both are places in the list that was searched. `other` is the earlier."""
    likeness: float


class _Offer:
    def __init__(self, name: str, description: str, stems: str) -> None:
        self.name, self.description = name, description[:ENTRY_CHARACTERS]
        self.in_order = stems.split()
        self.words = frozenset(self.in_order)
        self.letters = _PUNCTUATION.sub("", name.casefold())
        """The name's letters and digits, run together."""

    @cached_property
    def name_words(self) -> frozenset[str]:
        return frozenset(_in_order(self.name))

    @cached_property
    def named_words(self) -> list[str]:
        """The words of its description that are in its name."""
        return list(filter(self.is_named, self.words))

    def is_named(self, word: str) -> bool:
        """Whether the word is in its name, as `maps` is in `googlemaps`.

        A short word must stand by itself.
        """
        return (len(word) > 2 and word in self.letters) or word in self.name_words


def stems(description: str) -> str:
    """What a description is compared by. It needs no other skill, so it is cached with its facts."""
    return " ".join(_in_order(description[:ENTRY_CHARACTERS]))


def find(skills: Sequence[tuple[str, str]], known: Sequence[str] = ()) -> list[Twin]:
    """For each name and description, the most alike of its twins before it. `known` has their `stems`."""
    each = known or [stems(description) for _, description in skills]
    offers = [_Offer(*skill, own) for skill, own in zip(skills, each, strict=True)]
    found = []
    for index, others in _neighbours(offers):
        offer = offers[index]
        alike = [
            (share, -at)
            for at in others
            if (share := _likeness(offer, offers[at])) >= LIKENESS
            or (share >= LIKENESS_OF_NAMESAKES and offer.letters == offers[at].letters)
        ]
        for share, at in sorted(alike, reverse=True):
            if not _are_told_apart(offer, offers[-at]):
                found.append(Twin(index, -at, share))
                break
    return found


def finding(twin: Twin, main: str, other: str, description: str, *, governed: bool) -> Finding:
    """`other` and `description` are those of the earlier skill."""
    share = "the same words" if twin.likeness == 1 else f"{twin.likeness:.0%} of their words in common"
    message = f"an agent can't tell it from `{other}`: their descriptions have {share}"
    hint = "say in each description when to pick that one and not the other; or merge the two"
    detail = f"{other}: {' '.join(description.split())[:300]}"
    return Finding(
        "library/twin", message, severity(governed), path=main, hint=hint, subject=other, detail=detail
    )


def _neighbours(offers: Sequence[_Offer]) -> Iterator[tuple[int, set[int]]]:
    """Each skill, with the earlier ones that are worth comparing it with.

    Two sets that are alike enough must share one of their rarer words, so the common ones need no look.
    """
    counts = Counter(chain.from_iterable(offer.words for offer in offers))
    ranks = {word: rank for rank, word in enumerate(sorted(sorted(counts), key=counts.__getitem__))}
    having: dict[str, list[int]] = defaultdict(list)
    first: dict[frozenset[str] | str, int] = {}
    for index, offer in enumerate(offers):
        if not offer.words:
            continue
        rarest = sorted(offer.words, key=ranks.__getitem__)[: int(len(offer.words) * (1 - LIKENESS)) + 1]
        others = {first.setdefault(offer.words, index), first.setdefault(offer.letters, index)} - {index}
        for word in [word for word in rarest if counts[word] > 1][:KEYS]:
            others.update(having[word][-NEIGHBOURS:])
            having[word].append(index)
        if others:
            yield index, others


def _likeness(one: _Offer, other: _Offer) -> float:
    shared = len(one.words & other.words)
    return shared / (len(one.words) + len(other.words) - shared)


def _are_told_apart(one: _Offer, other: _Offer) -> bool:
    if one.name == other.name:
        return True  # These are copies of one skill, and `library/shadowed` says if one hides the other.
    if one.letters == other.letters:
        return False
    if _dwells_on_its_name(one, other) or _dwells_on_its_name(other, one):
        return True
    mine, theirs = _own_words(one, other), _own_words(other, one)
    is_swap = mine and theirs and max(_length(mine), _length(theirs)) <= SWAPPED
    return bool(is_swap) or _points_to(one, other) or _points_to(other, one)


def _dwells_on_its_name(one: _Offer, other: _Offer) -> bool:
    """Whether a word that only its name has is also one that its description uses more."""
    only_its = (word for word in one.named_words if not other.is_named(word))
    return any(one.in_order.count(word) > other.in_order.count(word) for word in only_its)


def _own_words(one: _Offer, other: _Offer) -> set[str]:
    """The words of its description that the other skill has nowhere.

    A Chinese pair does not count if the other description has both of its characters.
    """
    return {
        word
        for word in one.words - other.words
        if not (other.is_named(word) or (_is_unspaced(word) and all(c in other.description for c in word)))
    }


def _length(words: set[str]) -> float:
    """How many words these are. One Chinese word touches two or three pairs of characters."""
    return sum(0.5 if _is_unspaced(word) else 1 for word in words)


def _points_to(one: _Offer, other: _Offer) -> bool:
    """Whether its description sends the agent to the other skill, as in "for scans, use pdf-ocr"."""
    named = rf"(?<![\w-]){re.escape(other.name)}(?![\w-])"
    is_new = "-" in other.name and other.name not in other.description  # A copy names its original too.
    return is_new and re.search(named, one.description, re.A) is not None


def _in_order(text: str) -> Iterator[str]:
    """Stems, without filler. Chinese has no spaces, so each pair of characters stands for a word."""
    text = text.casefold()
    if text.isascii():
        text = text.translate(_PUNCTUATION_TO_SPACES)
    else:
        text = _FILLER_CHINESE.sub(" ", unicodedata.normalize("NFKC", text))
    return chain.from_iterable(map(_terms_between_spaces, text.split()))


@lru_cache(maxsize=100_000)
def _terms_between_spaces(text: str) -> tuple[str, ...]:
    if text.isascii() and text.isalnum():
        return _terms(text)
    return tuple(chain.from_iterable(map(_terms, _WORD.findall(text))))


@lru_cache(maxsize=100_000)
def _terms(word: str) -> tuple[str, ...]:
    if _is_unspaced(word):
        return tuple(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    stem = _stem(word)
    return () if stem in _FILLER_STEMS else (_MEANINGS.get(stem, stem),)


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and any(first <= word[0] <= last for first, last in _UNSPACED)


def _stem(word: str) -> str:
    """Rough, and enough to make `creates`, `creating`, `creator` and `creation` one word."""
    ending = _ENDING.search(word, max(3, len(word) - len("ings")))
    return word[: ending.start()] if ending else word


_FILLER_STEMS = {*map(_stem, _FILLER.split()), "used", "using"}
_MEANINGS = {_stem(word): _stem(group.split()[0]) for group in _SYNONYMS for word in group.split()}
