"""A lesson: what a change for an observation did to a skill's text. Seals hold them."""

from __future__ import annotations

from dataclasses import field
from typing import Any

from skillsmith.frozen import Frozen


class Words(Frozen):
    """A sentence or a command, with secrets masked. The fields are those of `rules.text.Sentence`."""

    text: str
    kind: str = "prose"
    stance: str = "do"

    def to_json(self) -> str | list[str]:
        return self.text if self == Words(self.text) else [self.text, self.kind, self.stance]


class Lesson(Frozen):
    """A later seal's lesson for the same observations and version takes its place. An empty one ends it."""

    observations: tuple[str, ...]
    version: str
    """The version that first had it."""
    adds: tuple[Words, ...] = field(default=(), hash=False)
    removes: tuple[Words, ...] = field(default=(), hash=False)

    def to_json(self) -> dict[str, object]:
        return {
            "for": self.observations,
            "since": self.version,
            "adds": [words.to_json() for words in self.adds],
            "removes": [words.to_json() for words in self.removes],
        }

    @classmethod
    def from_json(cls, data: Any) -> Lesson:
        """Raises ValueError where it is damaged."""
        match data:
            case {"for": [*ids], "since": str(version), "adds": [*adds], "removes": [*removes]} if all(
                isinstance(id, str) for id in ids
            ):
                return cls(tuple(ids), version, tuple(map(_words, adds)), tuple(map(_words, removes)))
        raise ValueError("the seal is damaged: one of its `lessons` can't be read")


def _words(data: object) -> Words:
    match data:
        case str(text):
            return Words(text)
        case [str(text), str(kind), str(stance)]:
            return Words(text, kind, stance)
    raise ValueError("the seal is damaged: one of its `lessons` can't be read")
