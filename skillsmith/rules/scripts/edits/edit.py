"""The statements of the old scripts, matched with those of the new."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from skillsmith.rules.scripts import mentions
from skillsmith.rules.scripts.reading.program import Program, read
from skillsmith.rules.scripts.reading.statement import Statement, walk
from skillsmith.rules.scripts.reading.tokens import Token
from skillsmith.snapshot import Snapshot

SMALL = 6
"""How many statements a small edit may remove or alter. Messages don't count."""
MIN_LIKENESS = 0.3
MAX_CANDIDATES = 20
"""How many new statements an altered one is compared with."""
_LAYOUT = {Token("sign", sign) for sign in "(),;{}"}


class Concern(NamedTuple):
    """What the edit does, in words that follow "this", and the statements that show it."""

    what: str
    old: Statement | None
    new: Statement | None


class Edit:
    """Two statements are the same if their tokens are, wherever they stand.

    `kept` maps each old statement to the same one in the new version. The other old ones are `gone`, and
    the other new ones are `fresh`. A script that can't be read in either version is left out.
    """

    def __init__(self, before: Snapshot, after: Snapshot, paths: Iterable[str]) -> None:
        self.before, self.after = before, after
        olds, news = [], []
        for path in paths:
            earlier = mentions.earlier_path(before, after, path)
            old, new = read(before, earlier) if earlier else [], read(after, path)
            if old is not None and new is not None:
                olds.append(old)
                news.append(new)
        self.old, self.new = Program(olds), Program(news)
        self.kept = _same(self.old.statements, self.new.statements)
        taken = set(self.kept.values())
        self.gone = [one for one in self.old.statements if one not in self.kept]
        self.fresh = [one for one in self.new.statements if one not in taken]

    @cached_property
    def is_small(self) -> bool:
        """In a rewrite much is lost on purpose, so only a small edit is asked about in every detail."""
        return sum(not one.is_message for one in self.gone) <= SMALL

    @cached_property
    def altered(self) -> dict[Statement, Statement]:
        """For a statement that is gone, the fresh one that is most like it, if any is."""
        terms = {one: _terms(one) for one in self.fresh}
        holders = defaultdict(list)
        for one in self.fresh:
            for term in terms[one]:
                holders[term].append(one)
        found = {}
        for old in self.gone:
            own = _terms(old)
            rarest_first = sorted(own, key=lambda term: (len(holders[term]), term))[:MAX_CANDIDATES]
            near = list(dict.fromkeys(one for term in rarest_first for one in holders[term][:MAX_CANDIDATES]))
            scores = {one: _likeness(old, own, one, terms[one]) for one in near[:MAX_CANDIDATES]}
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= MIN_LIKENESS:
                found[old] = best
        return found

    @cached_property
    def became(self) -> dict[Statement, Statement]:
        return self.altered | self.kept

    @cached_property
    def was(self) -> dict[Statement, Statement]:
        return {new: old for old, new in self.became.items()}

    @cached_property
    def added(self) -> list[Statement]:
        """The fresh statements that are like no old one."""
        return [one for one in self.fresh if one not in self.was]

    @cached_property
    def first_kept_setters(self) -> dict[tuple[str, str, str], Statement]:
        """By variable, script and function: the first unchanged statement of the new version that sets it."""
        kept = (one for one in reversed(self.new.statements) if self.was.get(one) in self.kept)
        return {(name, one.path, one.function): one for one in kept for name in one.sets}

    def is_optional(self, new: Statement) -> bool:
        """Whether it depends on an option that the edit adds, so that it runs only if the user asks."""
        return any(not self._new_options.isdisjoint(one.tokens) for one in (new, *new.enclosing()))

    @cached_property
    def _new_options(self) -> set[Token]:
        """Their flags, and the variables and fields that hold their values."""
        flags = {text for one in self.fresh for text in one.strings if text.startswith("--")}
        if not flags:
            return set()
        known = {token for one in self.old.statements for token in one.tokens}
        flags = {flag for flag in flags if Token("text", flag) not in known}
        readers = [one for one in self.added if not flags.isdisjoint(one.strings)]
        names = {flag[2:].replace("-", "_") for flag in flags} | {
            n for one in walk(readers) for n in one.sets
        }
        holders = {token for name in names for token in (Token("name", name), Token("field", name))}
        return (holders - known) | {Token("text", flag) for flag in flags}


def _same(olds: list[Statement], news: list[Statement]) -> dict[Statement, Statement]:
    """Among equal statements, those in the same place are matched first, then those in the same function."""
    keys = {one: _keys(one) for one in (*olds, *news)}
    found: dict[Statement, Statement] = {}
    for level in range(3):
        taken, waiting = set(found.values()), defaultdict(list)
        for one in reversed(news):
            if one not in taken:
                waiting[keys[one][level]].append(one)
        for one in olds:
            if one not in found and (same := waiting.get(keys[one][level])):
                found[one] = same.pop()
    return found


def _keys(one: Statement) -> tuple[Hashable, Hashable, Hashable]:
    content = one.form, one.sets, tuple(token for token in one.tokens if token not in _LAYOUT)
    in_function = one.path, one.function, content
    return (in_function, one.parent and one.parent.text), in_function, content


def _terms(statement: Statement) -> set[str]:
    return {*statement.sets, *(text for kind, text in statement.tokens if kind != "sign")}


def _likeness(old: Statement, old_terms: set[str], new: Statement, new_terms: set[str]) -> float:
    shared = len(old_terms & new_terms)
    return (
        shared / (len(old_terms) + len(new_terms) - shared)
        + 0.15 * (old.form == new.form and old.function == new.function)
        + 0.01 * (old.line == new.line)
        - 0.2 * (old.is_message != new.is_message)
    )
