"""How one sentence stands to another: it says the same, or the opposite."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.topics import topics, weight

Run = tuple[str, ...]

_JOINERS = frozenset(["and", "then", "also", "so", "that", "always", "并", "且", "然", "再", "在", "也"])
_LIGHT = words.terms(("set", "use", "make", "put", "keep", "under", "over", "within", "most", "least"))
_VALUE_MARKS = frozenset(["to", "against", "as", "in", "into", "by", "on", "with"])
_LEAVES_OUT = re.compile(
    rf"{cues.NEGATION.pattern}|\b(?:exclude|omit|skip|ignore|leave out)\b|排除|跳过|忽略"
)
_LEAVES_IT_OUT = re.compile(r"\b(?:leave|keep)((?: \S+){1,8}?) out\b")
_SEQUENCE = cues.either("then|next|after\\w*|later|finally|otherwise", "再|然后|接着|最后|否则")
_SUPPOSES = cues.either("if|when|unless", "如果|若")
_SUBORDINATING = frozenset(["before", "after", "if", "when", "whenever", "once", "until", "unless"])
_PRONOUNS = frozenset(["it", "them", "1"])
_SAME = {"never": ("do", "not"), "must": ()}
"""Spellings of one order."""


def says(old: Sentence, new: Sequence[Sentence], *, or_more: bool = True) -> bool:
    """Whether these sentences, read as one, have all of `old`'s words but for typos.

    With `or_more` they may have further words, as long as those don't deny, soften or limit it.
    """
    if not keeps_code(old, new):
        return False
    clauses = [clause for sentence in new for clause in sentence.clauses]
    if or_more:
        clauses = [clause for clause in clauses if _bears_on(clause, old)]
    names = old.facts.union(*(sentence.facts for sentence in new))
    was = tuple(word for clause in old.clauses for word in clause)
    return _is_fronted(old, new) or any(
        all(
            _is_typo(gone, come, names) or (or_more and not gone and _only_adds(come))
            for gone, come in edits(was, tuple(word for clause in order for word in clause))
        )
        for order in ([clauses, clauses[::-1]] if _may_swap(clauses, old, new) else [clauses])
    )


def _is_fronted(old: Sentence, new: Sequence[Sentence]) -> bool:
    """A clause such as "before you push" has gone to the other end. A noun and its "it" may trade places."""
    then, now = _main_clause_first(old), _main_clause_first(new[0]) if len(new) == 1 else ()
    if len(then) != len(now) or sorted(then) != sorted(now):
        return False
    changed = [{was, word} for was, word in zip(then, now, strict=True) if was != word]
    return len(changed) <= 2 and all(pair & _PRONOUNS for pair in changed)


def _main_clause_first(sentence: Sentence) -> Run:
    first, *rest = sentence.clauses
    is_opening = bool(first) and first[0] in _SUBORDINATING
    return tuple(word for clause in ([*rest, first] if is_opening else [first, *rest]) for word in clause)


def _may_swap(clauses: list[Run], old: Sentence, new: Sequence[Sentence]) -> bool:
    """Two clauses of one sentence may change places, unless they are steps or a table's cells."""
    return (
        (len(clauses), len(new), old.kind) == (2, 1, "prose")
        and not old.text.startswith("|")
        and not any(_SEQUENCE.search(one.plain) or cues.FIRST_STEP.search(one.plain) for one in (old, *new))
    )


def edits(old: Run, new: Run) -> Iterator[tuple[Run, Run]]:
    """Each run of words that went, with the run that came in its place."""
    from rapidfuzz.distance import Indel

    old, new = _levelled(old), _levelled(new)
    at_old = at_new = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if (at_old, at_new) != (block.a, block.b):
            yield old[at_old : block.a], new[at_new : block.b]
        at_old, at_new = block.a + block.size, block.b + block.size


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of `one` that `other` has too."""
    return len(one & other) / len(one) if one else 0


def opposes(new: Sentence, old: Sentence) -> bool:
    """Whether `new` denies what `old` asks, asks what it denies, waives it, or gives it another value."""
    if "heading" in (new.kind, old.kind) or not new.terms & old.terms:
        return False
    (asked, refused), (asked_now, denied_now) = sides(old), sides(new)
    asked_now -= supposed(new)
    shared = weight(new.terms & old.terms)
    for part in refused:
        is_contrast = len(old.clauses) > 1 and len(part) == 1  # "Use pnpm, not npm."
        least = 0.6 if len(new.terms - old.terms) < 2 else 0.75
        if overlap(part, asked_now) >= least and (shared > 1 or part == old.terms or is_contrast):
            return True
    is_conditional = "without" in new.words
    for part in () if is_conditional else denied_now:
        if overlap(part, asked) >= 0.8 and (shared > 1 or part == asked):
            return True
    waives = cues.PERMISSION.search(new.plain) and not cues.PERMISSION.search(old.plain)
    return bool(waives and shared > 1 and overlap(old.terms, new.terms) >= 0.6) or _revalues(new, old)


def sides(sentence: Sentence) -> tuple[frozenset[str], list[frozenset[str]]]:
    """The terms that it asks for, and those of each thing that it denies. Two negations cancel out."""
    asked: set[str] = set()
    refused = []
    for clause in sentence.clauses:
        parts = _by_negation(clause)
        found = [words.terms(words.words(part)) for part in parts]
        if len(found) == 2 and not found[1]:  # "Force-pushing is forbidden."
            found = [frozenset(), found[0]]
        asked.update(*found[::2])
        refused += [part for part in found[1::2] if part]
    return frozenset(asked), [part for part in refused if not part <= asked]


def supposed(sentence: Sentence) -> frozenset[str]:
    """The terms that only its conditions have, as "main" in "If you are on main, make a branch"."""
    conditions = [clause for clause in sentence.clauses if _SUPPOSES.match(words.spelled(clause))]
    rest = [clause for clause in sentence.clauses if clause not in conditions]
    return sentence.terms.difference(*map(words.terms, rest)) if rest and conditions else frozenset()


def allowed(sentence: Sentence) -> frozenset[str]:
    """The topics of each clause, up to its first negation."""
    return frozenset().union(*(topics(words.words(_by_negation(clause)[0])) for clause in sentence.clauses))


def denied(sentence: Sentence) -> frozenset[str]:
    """The topics that it rules out, and asks for nowhere."""
    parts = (part for clause in sentence.clauses for part in _by_negation(clause)[1:2])
    return frozenset().union(*(topics(words.words(part)) for part in parts)) - allowed(sentence)


def _by_negation(clause: Run) -> list[str]:
    """The clause, cut at each word that rules out what follows it."""
    plain = words.spelled(clause)
    if (found := _LEAVES_IT_OUT.search(plain)) and not cues.NEGATION.search(plain[: found.start()]):
        return [f"{plain[: found.start()]} {plain[found.end() :]}", found[1]]
    return _LEAVES_OUT.split(plain)


def _revalues(new: Sentence, old: Sentence) -> bool:
    """Whether it gives the same thing another value, with few words to tell the two cases apart."""
    from rapidfuzz.distance import Prefix

    if "code" in (new.kind, old.kind) or old.text.startswith("|") or cues.NEGATION.search(new.plain):
        return False
    changed = list(edits(old.meant, new.meant))
    if overlap(old.terms, new.terms) >= 0.5 and any(cues.are_opposites(*pair) for pair in changed):
        return True
    if not old.plain.isascii():  # The same start, and a short other ending.
        same = Prefix.similarity(old.words, new.words)
        endings = (len(old.words) - same, len(new.words) - same)
        if same >= 3 and min(endings) > 0 and max(endings) <= min(same - 1, 3):
            return True
    is_brief = 0 < len(new.terms - old.terms - _LIGHT) <= 2
    return is_brief and any(_has_other_value(new, clause, old.facts) for clause in old.clauses)


def _has_other_value(new: Sentence, clause: Run, facts: frozenset[str]) -> bool:
    """A clause's values are its numbers and names, or else the word that ends it after "to" or the like."""
    values = facts.intersection(clause)
    if values:
        kinds = {value[0].isdigit() for value in values}
        has_one = any(fact[0].isdigit() in kinds for fact in new.facts - facts)
    else:
        values = frozenset(clause[-1:] if _VALUE_MARKS.intersection(clause[-2:-1]) else ())
        has_one = not _VALUE_MARKS.isdisjoint(new.words)
    frame = words.terms(tuple(word for word in clause if word not in values)) - _LIGHT
    return has_one and not values.issubset(new.words) and overlap(frame, new.terms) >= 0.75


def keeps_code(old: Sentence, new: Sequence[Sentence]) -> bool:
    """In code each sign and each capital counts. Code may lose its backticks, though."""
    now = {code for sentence in new for code in sentence.code}
    named = {word for code in now.difference(old.code) for word in words.words(code)}
    return all(code in now or named.isdisjoint(words.words(code)) for code in old.code)


def _levelled(run: Run) -> Run:
    """Without joining words and doubled ones, and with one spelling for each order."""
    once = (word for index, word in enumerate(run) if not (index and word == run[index - 1]))
    return tuple(part for word in once if word not in _JOINERS for part in _SAME.get(word, (word,)))


def _bears_on(clause: Run, old: Sentence) -> bool:
    """A clause about something else is no part of the comparison, unless it sets a condition."""
    terms, plain = words.terms(clause), words.spelled(clause)
    if cues.HEDGE.search(plain) or cues.CONDITION.search(plain) or not terms:
        return True
    shared = sum(term in old.terms or any(words.is_slip(term, was) for was in old.terms) for term in terms)
    return shared * 2 > len(terms) or any(overlap(words.terms(own), terms) > 0.5 for own in old.clauses)


def _is_typo(gone: Run, come: Run, names: frozenset[str]) -> bool:
    if "".join(gone) == "".join(come):
        return all(word.isalpha() for word in (*gone, *come))
    if names.intersection((*gone, *come)) or any(cues.NEGATION.search("".join(run)) for run in (gone, come)):
        return False
    if (*gone, *come) in (("teh",), ("hte",)):  # Articles are left out, so their typos stand alone.
        return True
    return len(gone) == len(come) and all(map(words.is_slip, gone, come))


def _only_adds(come: Run) -> bool:
    plain = words.spelled(come)
    limits = (cues.NEGATION, cues.HEDGE, cues.CONDITION)
    return not any(cue.search(plain) for cue in limits)
