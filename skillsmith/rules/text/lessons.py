"""What a change teaches, and whether a later version still holds to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import cast

from skillsmith.logs.lesson import Lesson, Words
from skillsmith.rules.text import cues, meaning
from skillsmith.rules.text.guarding import narrowing, placing, undercutting
from skillsmith.rules.text.guarding.safeguards import safeguard
from skillsmith.rules.text.prose import Comparison, Prose, Sentences
from skillsmith.rules.text.reading import Markup, Stance
from skillsmith.rules.text.sentences import Sentence, sentences
from skillsmith.rules.text.topics import count, topics
from skillsmith.secrets import MASK, redact
from skillsmith.snapshot import Snapshot

MOST_READ_CLOSELY = 200
"""Where a change adds more sentences than this, a lesson is compared only with those most like it."""
_PREPOSITION = re.compile(r"\b(?:at|by|for|from|in|into|of|on|to|under|with|when|if|so|before|after)\b")


class How(Enum):
    REWORDED = "it says something else in much the same words"
    LOST = "it is gone, or turned round"
    OPPOSED = "it stands, and its opposite is added"
    RETURNED = "what it removed is back"


@dataclass(frozen=True)
class Breach:
    """One place where a change goes against a lesson."""

    lesson: Lesson
    words: Words
    """What the lesson added or removed."""
    old: Sentence | None
    """Where that stood. None for what the lesson removed."""
    new: Sentence | None
    """Its new wording, its opposite, or what has come back."""
    how: How

    @property
    def is_rewording(self) -> bool:
        return self.how is How.REWORDED


def taught(change: Comparison, observations: Sequence[str], version: str) -> Lesson:
    """What the change does to the text. Moving, reformatting and mending typos are no part of it."""
    old = change.before.sentences
    adds = (s for s in change.come.all if s.kind != "heading" and not old.holds(s, or_more=False))
    removes = (s for s in change.gone if s.kind != "heading" and not change.standing.holds(s))
    return Lesson(tuple(observations), version, _stored(adds), _stored(removes))


def holds(files: Snapshot, lesson: Lesson) -> bool:
    """Whether this version says all that the lesson added, and nothing that it removed."""
    return held_part(files, lesson) == lesson


def held_part(files: Snapshot, lesson: Lesson) -> Lesson:
    text = Prose.of(files).sentences
    adds = tuple(words for words in lesson.adds if _says(text, words))
    removes = tuple(words for words in lesson.removes if not text.holds(_sentence(words), or_more=False))
    return replace(lesson, adds=adds, removes=removes)


def breaches(change: Comparison, lesson: Lesson) -> Iterator[Breach]:
    """A lesson binds even if the old version lacks it, as one side of a merge does."""
    before, own = change.before.sentences, Sentences(map(_sentence, lesson.adds))
    back = list(_brought_back(change, lesson, own))
    yield from back
    for words in lesson.adds:
        sentence = _sentence(words)
        if _says(change.standing, words) and not _is_limited(sentence, change):
            for added in dict.fromkeys(_against(sentence, change)):
                if _is_news(added, own, before):
                    yield Breach(lesson, words, before.find(sentence), added, How.OPPOSED)
            for added in _displacing(sentence, change):
                yield Breach(lesson, words, before.find(sentence), added, How.OPPOSED)
            for added, affected in change.set_aside:
                if change.standing.find(sentence) in affected and not own.holds(added):
                    yield Breach(lesson, words, before.find(sentence), added, How.OPPOSED)
        else:
            old = before.find(sentence, 0.7) or replace(sentence, path=change.after.main)
            new = change.come.successor(sentence) or _in_place_of(change, old)
            undone = not new or any(new is breach.new for breach in back) or _reverses(new, sentence)
            yield Breach(lesson, words, old, new, How.LOST if undone else How.REWORDED)


def after_accepting(lesson: Lesson, accepted: Iterable[Breach]) -> Lesson:
    """A rewording takes the old words' place. What is lost, or has returned, is let go."""
    own = {one.words: one for one in accepted if one.lesson == lesson and one.how is not How.OPPOSED}
    reworded = (breach.new for breach in own.values() if breach.is_rewording and breach.new)
    adds = (*(words for words in lesson.adds if words not in own), *_stored(reworded))
    return replace(lesson, adds=adds, removes=tuple(words for words in lesson.removes if words not in own))


def _is_limited(sentence: Sentence, change: Comparison) -> bool:
    """Its words are all there, but a condition has been put on them."""
    if change.standing.has(sentence) or not (new := change.come.successor(sentence, 0.7)):
        return False
    return narrowing.has_new_condition(new, change.before.sentences.find(sentence, 0.7) or sentence)


def _against(sentence: Sentence, change: Comparison) -> Iterator[Sentence]:
    """The new sentences that deny it, excuse from it, or give its subject another value."""

    def is_newly(new: Sentence, against: Callable[[Sentence], bool]) -> bool:
        """Not if it only rewords a sentence that stood in the same way to the lesson."""
        if not against(new):
            return False
        was = change.before.sentences.successor(new, 0.6)
        return not (was and was.text != sentence.text and against(was))

    opposes = partial(meaning.opposes, old=sentence)
    yield from (new for new in change.come.like(sentence) if is_newly(new, opposes))
    if not 0 < len(change.come.all) <= MOST_READ_CLOSELY:
        return
    said, own = change.standing.all, change.standing.find(sentence)
    own_at = next((at for at, one in enumerate(said) if one is own), None)
    for at, new in change.fresh.items():
        if new is not own and new.kind != "heading" and new.stance != "dont":
            goes_against = partial(
                undercutting.goes_against, lesson=sentence, reach=undercutting.reach(said, at, own_at)
            )
            if is_newly(new, goes_against):
                yield new


def _displacing(sentence: Sentence, change: Comparison) -> Iterator[Sentence]:
    """A step that it must come before and no longer does, or a new lead that puts a condition on it."""
    if len(change.come.all) <= MOST_READ_CLOSELY and not change.is_same:
        yield from (lead for old, lead in placing.made_conditional(change) if old.text == sentence.text)
        if cues.AHEAD.search(sentence.plain) or safeguard(sentence):
            yield from (step for _, step in placing.reordered(change, sentence))


def _brought_back(change: Comparison, lesson: Lesson, own: Sentences) -> Iterator[Breach]:
    for words in lesson.removes:
        removed = _sentence(words)
        instead = own.successor(removed)
        # Where the lesson changed a few words of a sentence, it is those that must not come back.
        telling = removed.terms - instead.terms if instead else removed.terms
        is_swap = bool(instead) and len(telling) <= 2 and removed.plain.isascii()
        # What the skill has not spoken of since can come back in any words.
        is_order = removed.stance == "do" and not cues.PROHIBITION.search(removed.plain)
        is_small = len(change.come.all) <= MOST_READ_CLOSELY
        unspoken = topics(removed.words) - change.before.topics if is_small else frozenset()
        for new in dict.fromkeys([*change.come.like(removed), *(change.come.all if unspoken else ())]):
            is_alike = (
                (
                    meaning.overlap(removed.terms, new.terms) >= 0.7
                    or (is_swap and len(removed.terms & new.terms) > len(telling))
                )
                and meaning.overlap(telling, meaning.sides(new)[0]) >= 0.7
                and not _reverses(new, removed)
            )
            is_back = is_order and new.stance == "do" and _has_object(new, removed, unspoken, bool(instead))
            if (is_alike or is_back or meaning.says(removed, [new])) and _is_news(
                new, own, change.before.sentences
            ):
                yield Breach(lesson, words, None, new, How.RETURNED)


def _has_object(new: Sentence, removed: Sentence, unspoken: frozenset[str], was_replaced: bool) -> bool:
    """Whether it asks for what the removed order was about, whatever its verb.

    That is the first phrase after the verb, or in Chinese the end, among words that the skill no longer has.
    Where the lesson only changed the sentence, its object is still there, and it takes half of what went.
    """
    now = meaning.allowed(new)
    if removed.plain.isascii():
        phrases = [tuple(part.split()) for part in _PREPOSITION.split(" ".join(removed.words[1:]))]
    else:
        phrases = [removed.words[-4:]]
    named = (frozenset(filter(str.isalpha, topics(phrase) & unspoken)) for phrase in phrases)
    thing = next(filter(None, named), frozenset())
    is_named = not was_replaced and bool(thing & now) and count(thing & now) * 2 >= count(thing)
    return is_named or count(unspoken & now) >= max(2, count(unspoken) / 2)


def _is_news(new: Sentence, own: Sentences, before: Sentences) -> bool:
    """Neither the lesson itself nor something that the skill said already."""
    is_own = any(meaning.says(sentence, [new]) for sentence in own.like(new))
    return not is_own and not before.holds(new, or_more=False)


def _reverses(new: Sentence, old: Sentence) -> bool:
    return bool(meaning.sides(new)[1]) != bool(meaning.sides(old)[1]) and meaning.opposes(new, old)


def _in_place_of(change: Comparison, old: Sentence) -> Sentence | None:
    """A freer rewording: it is on the same line, and shares a term."""
    return next((s for s in change.come.like(old) if (s.path, s.line) == (old.path, old.line)), None)


def _says(text: Sentences, words: Words) -> bool:
    sentence = _sentence(words)
    if MASK in words.text:
        text = Sentences(replace(near, text=redact(near.text)) for near in text.like(sentence))
    return text.holds(sentence) or (words.kind == "code" and _stands_as_prose(text, words))


def _stands_as_prose(text: Sentences, words: Words) -> bool:
    """0.2.0 sealed the prose that follows a sample of Markdown as lines of code."""
    return bool(said := sentences(words.text)) and all(map(text.has, said))


def _stored(found: Iterable[Sentence]) -> tuple[Words, ...]:
    return tuple(dict.fromkeys(Words(redact(s.text), s.kind, s.stance) for s in found if s.terms))


def _sentence(words: Words) -> Sentence:
    return Sentence(words.text, kind=cast("Markup", words.kind), stance=cast("Stance", words.stance))
