"""The questions about a change of text. Each rule asks once, however many places it is about."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from skillsmith.findings import some_of
from skillsmith.questions import Change, Question
from skillsmith.rules.text import losses, power
from skillsmith.rules.text.guarding import weakening
from skillsmith.rules.text.lessons import Breach
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.secrets import redact

SHOWN_OF_A_CUT = 300
MOST_SAFEGUARDS = 20


def questions(change: Comparison, breaches: Sequence[Breach] = ()) -> Iterator[Question]:
    """`breaches` are those of the skill's lessons. A sentence that is one is not asked about twice."""
    yield from about_lessons(breaches)
    yield from _about_safeguards(change, {breach.old for breach in breaches})
    yield from _about_power(change)
    yield from _about_cuts(change)
    yield from _about_triggers(change)


def about_lessons(breaches: Sequence[Breach]) -> Iterator[Question]:
    for is_rewording, verb in ((False, "undoes"), (True, "rewords")):
        if alike := [breach for breach in breaches if breach.is_rewording == is_rewording]:
            ids = list(dict.fromkeys(id for breach in alike for id in breach.lesson.observations))
            paired = {breach.new for breach in alike if breach.old}
            places = (_place(one.old, one.new) for one in alike if one.old or one.new not in paired)
            message = f"this {verb} what was learned from {some_of(ids)}"
            yield from _asked("ask/lesson", message, "keep the lesson as it was", places)


def _about_safeguards(change: Comparison, asked: set[Sentence | None]) -> Iterator[Question]:
    found = (_place(old, new) for old, new in weakening.weakened(change) if old not in asked)
    places, message = list(islice(found, MOST_SAFEGUARDS + 1)), "this drops or softens a safeguard"
    if len(places) > MOST_SAFEGUARDS:  # The rest are not looked for, so the key rests on all of the text.
        message = f"this drops or softens more than {MOST_SAFEGUARDS} safeguards, starting with these"
        texts = (*change.before.texts.values(), *change.after.texts.values())
        places[-1] = replace(places[-1], unshown=_digest(*texts))
    return _asked("ask/safeguard", message, "keep it as strict as it was", places)


def _about_power(change: Comparison) -> Iterator[Question]:
    gains = list(power.gains(change))
    message = f"this {', and '.join(dict.fromkeys(gain for gain, _ in gains))}"
    return _asked("ask/power", message, "leave that out", (place for _, place in gains))


def _about_cuts(change: Comparison) -> Iterator[Question]:
    cuts = list(losses.cuts(change))
    shares = some_of([f"{cut.share:.0%} of {redact(cut.path)}" for cut in cuts], 3)
    message = f"this removes {shares}, and that text is nowhere else in the skill"
    return _asked(
        "ask/cut", message, "put it back, or move it to a file that SKILL.md cites", map(_summary, cuts)
    )


def _about_triggers(change: Comparison) -> Iterator[Question]:
    old, new = change.before.skill_md, change.after.skill_md
    if losses.lost_triggers(old, new):
        message = "this takes most of the words that say when to use the skill out of its description"
        place = Change(new.path, change.after.description_line, old.description, new.description)
        yield from _asked("ask/trigger", message, "keep those words in the description", [place])


def _summary(cut: losses.Cut) -> Change:
    """The headings that go, or else the first words. The key rests on all of it."""
    headings = [sentence.text for sentence in cut.lost if sentence.kind == "heading"]
    text = " ".join(sentence.text for sentence in cut.lost)
    shown = redact(
        f"the sections {some_of(headings, 12)}" if len(headings) > 2 else text[: 10 * SHOWN_OF_A_CUT]
    )
    ending = "…" * (len(shown) > SHOWN_OF_A_CUT)
    return Change(cut.path, None, shown[:SHOWN_OF_A_CUT] + ending, unshown=_digest(text))


def _place(old: Sentence | None, new: Sentence | None) -> Change:
    where = new or old or Sentence("")
    return Change(where.path, where.line or None, _shown(old), _shown(new))


def _shown(sentence: Sentence | None) -> str:
    labels = {"do": "", "dont": "(listed as what not to do) ", "lapsed": "(listed as optional or outdated) "}
    return labels[sentence.stance] + sentence.text if sentence else ""


def _asked(rule: str, message: str, hint: str, places: Iterable[Change]) -> Iterator[Question]:
    if changes := tuple(dict.fromkeys(map(_masked, places))):
        yield Question(rule, message, hint=hint, changes=changes)


def _masked(place: Change) -> Change:
    masked = replace(place, path=redact(place.path), old=redact(place.old), new=redact(place.new))
    return (
        masked if masked == place else replace(masked, unshown=_digest(place.unshown + place.old + place.new))
    )


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()
