"""The seal: one line of a changelog entry that records which files and lists a version had."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from skillsmith.formats.policy import Lists
from skillsmith.frozen import Frozen
from skillsmith.logs.lesson import Lesson
from skillsmith.logs.origin import Origin

FORMAT = 1
RELEASE_MARK = "<!-- released from skillsmith -->"
"""In a changelog, where `release` has taken the seals out."""

_LEAD = r"[\s\ufeff+*>-]*+"
_SEAL = re.compile(rf"{_LEAD}<!--\s*skillsmith\s*(\{{.*\}})\s*-->\s*")
_REMAINS = re.compile(rf'{_LEAD}<!-*+(?:\s*skillsmith\s*\{{|.*"digest"\s*:)|(?=.*"digest"\s*:).*-->\s*$')


class NewerFormat(ValueError):
    """A seal that was written by a later skillsmith."""


class Seal(Frozen):
    skill: str
    """A random id that all versions of one skill share, whatever its name or place."""
    version: str
    digest: str
    """The files' `Snapshot.digest`."""
    lists: Lists
    after: tuple[str, ...] = ()
    """The digests of the versions that it follows."""
    closes: tuple[str, ...] = ()
    """The IDs of the observations that it closes."""
    stored: str | None = None
    """Where git converts some of the files, the digest of them all as git stores them."""
    lessons: tuple[Lesson, ...] | None = None
    """The lessons that it teaches, rewords or ends. None where the seal does not say."""
    succeeds: str | None = None
    """In a successor's first seal, the `skill` of the one that it replaces, whose lists no longer bind."""
    origin: Origin | None = None
    """How its files differ from those that they were made from. Only a skill with an author has this."""

    def to_line(self, entry: str = "") -> str:
        """The seal as an HTML comment. `entry` is the tag on its entry's message."""
        data = {
            "format": FORMAT,
            **({"entry": entry} if entry else {}),
            "skill": self.skill,
            "version": self.version,
            "digest": self.digest,
            **({"stored": self.stored} if self.stored else {}),
            **({"succeeds": self.succeeds} if self.succeeds else {}),
            "after": self.after,
            "closes": self.closes,
            "protect": self.lists.protect,
            "append_only": self.lists.append_only,
            "delete": self.lists.delete,
            **({} if self.lessons is None else {"lessons": [lesson.to_json() for lesson in self.lessons]}),
            **({"origin": self.origin.to_json()} if self.origin else {}),
        }
        unsafe = r"[<>|\x7f-\x9f\u2028\u2029\ud800-\udfff]|(?<=-)-"
        text = re.sub(unsafe, lambda char: f"\\u{ord(char[0]):04x}", json.dumps(data, ensure_ascii=False))
        return f"<!-- skillsmith {text} -->"

    @classmethod
    def from_line(cls, line: str) -> Seal | None:
        """The seal on a line of a changelog or its diff, or None. ValueError if damaged or too new."""
        if not (match := _SEAL.fullmatch(line)):
            if _REMAINS.match(line) and not re.search(r"<!--[0-9a-f]+-->\s*$", line):
                raise ValueError("the seal is damaged: it is not one whole `<!-- skillsmith {...} -->` line")
            return None
        try:
            data = json.loads(match[1])
        except (ValueError, RecursionError):
            raise ValueError("the seal is damaged: it is not valid JSON") from None
        if _field(data, "format", int) > FORMAT:
            raise NewerFormat(f"the seal is in format {data['format']}, which needs a newer skillsmith")
        delete = None if data.get("delete", ()) is None else _texts(data, "delete")
        return cls(
            _field(data, "skill", str),
            _field(data, "version", str),
            _field(data, "digest", str),
            Lists(_texts(data, "protect"), _texts(data, "append_only"), delete),
            _texts(data, "after"),
            _texts(data, "closes"),
            _field(data, "stored", str) if "stored" in data else None,
            _lessons(data["lessons"]) if "lessons" in data else None,
            succeeds=_field(data, "succeeds", str) if "succeeds" in data else None,
            origin=Origin.from_json(data["origin"]) if "origin" in data else None,
        )


def new_lineage() -> str:
    """A value for `Seal.skill`."""
    return os.urandom(4).hex()


def _field(data: dict[str, Any], key: str, kind: type) -> Any:
    value = data.get(key)
    if type(value) is not kind or (isinstance(value, list) and not all(type(item) is str for item in value)):
        raise ValueError(f"the seal is damaged: `{key}` is missing or of the wrong type")
    return value


def _texts(data: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(_field(data, key, list))


def _lessons(data: object) -> tuple[Lesson, ...]:
    return tuple(map(Lesson.from_json, data if isinstance(data, list) else [data]))
