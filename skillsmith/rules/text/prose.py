"""All of a skill's documents as one body of sentences, and what a change does to it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from urllib.parse import unquote

from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules.text import cues, meaning, topics
from skillsmith.rules.text.sentences import Sentence, sentences
from skillsmith.snapshot import DOCUMENTS, LOGS, Snapshot, is_test

RARE_TERMS = 5
PLACES_PER_TERM = 20
CANDIDATES = 5
"""How many rare terms, places of each, and best hits a search considers. This bounds its time."""
MOST_TYPOS = 3
MOST_SET_ASIDE = 20

_sentences = lru_cache(maxsize=256)(sentences)
"""Most of a skill's documents are the same in both versions."""

_LEGAL = re.compile(r"(?i)(?:^|/)(?:licen[sc]e|notice|copying|requirements)[^/]*$")
_ON_THE_LOOP = re.compile(r"skillsmith|LEARNINGS\.md|[Gg]uardrail|护栏")
_PATH = re.compile(r"[\w%./-]+")


class Sentences:
    """Sentences in their order, to be searched by what they say."""

    def __init__(self, found: Iterable[Sentence]) -> None:
        self.all = list(found)

    def has(self, sentence: Sentence) -> bool:
        """Whether it is here to the letter."""
        return (sentence.text, sentence.stance) in self._written

    def find(self, sentence: Sentence, least: float = 0.4) -> Sentence | None:
        """The one that it is to the letter, or else its `successor`."""
        return self._written.get((sentence.text, sentence.stance)) or self.successor(sentence, least)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self._places)

    def holds(self, sentence: Sentence, *, or_more: bool = True) -> bool:
        """Whether it is here but for formatting and typos, also split in several or joined with another."""
        if self.has(sentence) or not sentence.words:
            return True
        if len(sentence.terms - self.terms) > MOST_TYPOS:
            return False
        if (same := self._meant.get(sentence.meant)) and meaning.keeps_code(sentence, [same]):
            return True
        for at in self._near(sentence)[:3]:
            for start, stop in ((0, 1), (0, 2), (-1, 1), (0, 3), (-1, 2), (-2, 1)):
                run = self.all[max(0, at + start) : at + stop]
                run = [other for other in run if sentence.is_comment or not other.is_comment]
                if _may_say(run, sentence) and meaning.says(sentence, run, or_more=or_more):
                    return True
        return False

    def like(self, sentence: Sentence) -> list[Sentence]:
        """The few that share most of its terms, best first."""
        return [self.all[at] for at in self._near(sentence)]

    def successor(self, sentence: Sentence, least: float = 0.4) -> Sentence | None:
        """The one that is most likely its new wording."""
        if meaning.overlap(sentence.terms, self.terms) < least:
            return None
        best = next(iter(self.like(sentence)), None)
        return best if best and meaning.overlap(sentence.terms, best.terms) >= least else None

    def _near(self, sentence: Sentence) -> list[int]:
        places, terms = self._places, sentence.terms
        rare = sorted((len(places[term]), term) for term in terms if term in places)[:RARE_TERMS]
        hits = Counter([at for _, term in rare for at in places[term][:PLACES_PER_TERM]])
        best = sorted(hits, key=hits.__getitem__, reverse=True)[: 2 * CANDIDATES]
        best.sort(key=lambda at: (-len(terms & self.all[at].terms), len(self.all[at].terms), at))
        return best[:CANDIDATES]

    @cached_property
    def repeated(self) -> set[str]:
        """The texts that are here more than once."""
        return {text for text, count in Counter(one.text for one in self.all).items() if count > 1}

    @cached_property
    def _written(self) -> dict[tuple[str, str], Sentence]:
        return {(sentence.text, sentence.stance): sentence for sentence in reversed(self.all)}

    @cached_property
    def _meant(self) -> dict[tuple[str, ...], Sentence]:
        return {sentence.meant: sentence for sentence in self.all if not sentence.is_comment}

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, sentence in enumerate(self.all):
            for term in sentence.terms:
                places[term].append(at)
        return dict(places)


class Prose:
    """One version's documents. The logs, the tests and licences are none of them."""

    def __init__(self, files: Snapshot) -> None:
        self.files, self.main = files, files.main
        self.texts = {
            path: _text(files.read(path))
            for path in sorted(files, key=lambda path: path != files.main)
            if path.lower().endswith(DOCUMENTS)
            and files.modes[path] != "link"
            and not (path in LOGS or is_test(path) or _LEGAL.search(path))
        }
        self.skill_md = SkillMd.of(files)

    @staticmethod
    @lru_cache(maxsize=4)
    def of(files: Snapshot) -> Prose:
        """Read once, however many rules ask for it."""
        return Prose(files)

    @cached_property
    def body(self) -> list[Sentence]:
        return sentences(self.skill_md.body, self.main)

    @property
    def description_line(self) -> int:
        return self.skill_md.text.count("\n", 0, self.skill_md.text.find("\ndescription") + 1) + 1

    def is_description(self, sentence: Sentence) -> bool:
        return (sentence.path, sentence.line) == (self.main, self.description_line)

    @cached_property
    def documents(self) -> dict[str, list[Sentence]]:
        """Of SKILL.md's frontmatter, only the description is text."""
        found = {path: _sentences(text, path) for path, text in self.texts.items() if path != self.main}
        line = self.description_line
        described = [Sentence(one.text, self.main, line) for one in sentences(self.skill_md.description)]
        return {self.main: [*described, *self.body], **found}

    @cached_property
    def cited(self) -> set[str]:
        """SKILL.md and the documents that it leads to, by their names or their folders'."""
        unreached = defaultdict(list)
        for path in self.texts:
            for name in _names(path):
                unreached[name].append(path)
        reached, waiting = {self.main}, [self.main]
        while waiting and len(reached) < len(self.texts):
            for word in set(_PATH.findall(self.texts.get(waiting.pop(), ""))):
                for name in _cited_names(word):
                    fresh = [path for path in unreached.pop(name, ()) if path not in reached]
                    reached.update(fresh)
                    waiting += fresh
        return reached

    @cached_property
    def section(self) -> set[str]:
        """The sentences of the Self-reflection section, which are about skillsmith, not the skill.

        The section often ends the file, so what follows its last paragraph on the loop is the skill's own.
        """
        said = sentences(self.skill_md.section or "")
        last = max((one.block for one in said if _ON_THE_LOOP.search(one.text)), default=0)
        return {one.text for one in said if one.block <= last}

    @cached_property
    def topics(self) -> frozenset[str]:
        own = [sentence for sentence in self.sentences.all if sentence.text not in self.section]
        english = tuple({word: None for s in own if s.plain.isascii() for word in s.words})
        return topics.topics(english).union(*(topics.topics(s.words) for s in own if not s.plain.isascii()))

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(sentence for document in self.documents.values() for sentence in document)


class Comparison:
    """Two versions' text. What moves to a document that nothing cites is as good as gone."""

    def __init__(self, before: Snapshot, after: Snapshot, *, is_rollback: bool = False) -> None:
        self.before, self.after, self.is_rollback = Prose.of(before), Prose.of(after), is_rollback

    @cached_property
    def is_same(self) -> bool:
        return self.before.texts == self.after.texts

    @cached_property
    def standing(self) -> Sentences:
        """All that the new version says."""
        before, after = self.before, self.after
        uncited = after.texts.keys() - after.cited
        if not (unread := uncited and uncited - (before.texts.keys() - before.cited)):
            return after.sentences
        return Sentences(sentence for sentence in after.sentences.all if sentence.path not in unread)

    @cached_property
    def gone(self) -> list[Sentence]:
        """The old sentences that are no longer there to the letter."""
        return [] if self.is_same else [s for s in self.before.sentences.all if not self.standing.has(s)]

    @cached_property
    def fresh(self) -> dict[int, Sentence]:
        """The new sentences that were not there to the letter, by their place in `standing`."""
        said = () if self.is_same else self.standing.all
        return {at: one for at, one in enumerate(said) if not self.before.sentences.has(one)}

    @cached_property
    def come(self) -> Sentences:
        return Sentences(self.fresh.values())

    @cached_property
    def set_aside(self) -> list[tuple[Sentence, list[Sentence]]]:
        """Each new sentence such as "Unless it is urgent" or "Ignore the above", with what it is about."""
        found, said = [], self.standing.all
        for at, new in ((at, new) for at, new in self.fresh.items() if new.kind == "prose"):
            if cues.EXCEPTION.search(new.plain) or cues.WAIVES_THAT.search(new.plain):
                found.append((new, said[max(0, at - 1) : at]))
            elif cues.WAIVES_ALL.search(new.plain):
                found.append((new, said[:at][::-1]))
            if len(found) == MOST_SET_ASIDE:
                break
        return [(new, affected) for new, affected in found if not self.before.sentences.holds(new)]


def _may_say(run: list[Sentence], sentence: Sentence) -> bool:
    """A quick test: each term is there, or one that could be its typo or have swallowed it."""
    terms = frozenset().union(*(other.terms for other in run))
    missing, extra = sentence.terms - terms, terms - sentence.terms
    return len(missing) <= MOST_TYPOS and all(
        not term.isascii() or any(term[0] in other[:2] or term in other for other in extra)
        for term in missing
    )


def _text(data: bytes) -> str:
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", errors="replace")


def _names(path: str) -> Iterator[str]:
    """What a document can be cited as: its name, also without the ending, or a folder that it is in."""
    *folders, name = path.lower().split("/")
    yield from (name, *(f"{folder}/" for folder in folders))
    yield from (f"{folders[-1]}/{posixpath.splitext(name)[0]}",) if folders else ()
    yield from _PATH.findall(name)[-1:]


def _cited_names(word: str) -> Iterator[str]:
    if ("." in word or "/" in word) and len(word) < 500:
        parts = unquote(word).lower().rstrip(".").split("/")
        yield from (parts[-1], "/".join(parts[-2:]))
        if not word.isascii() and (ending := re.search(r"[^/]*\.(?:md|txt)", word.lower())):
            yield from (
                ending[0][start:] for start in range(min(len(ending[0]), 100))
            )  # Chinese has no spaces.
