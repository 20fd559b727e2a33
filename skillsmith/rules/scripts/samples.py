"""What a stand-in file holds: records with the fields that a script reads, or lines that it looks for."""

from __future__ import annotations

import difflib
import json
import posixpath
import re
import zlib
from functools import cached_property

from skillsmith.frozen import Frozen
from skillsmith.rules.scripts import examples

_KEY = re.compile(r"""(?:[\w)]\[|\.get\()["']([A-Za-z_][\w ]{0,30})["']""")
_PROPERTY = re.compile(r"\w\.([a-z]\w{1,30})\b(?!\()")
_TEXT_KEY = re.compile(
    r"(?i)name|title|text|label|desc|stat[eu]|url|path|type|message|body|mail|categ|author|remark"
)
_AMOUNT = re.compile(r"(?i)amount|price|cost|total|qty|quantity|count$|hours")
_AS_TEXT = r"\.(?:r?split|[lr]?strip|trim|lower|upper|to\w+Case|starts[wW]ith|ends[wW]ith|replace)\("
_AS_LIST = r"\.(?:map|filter|forEach|push|append)\("
_COMPARED = r"""(?:\.\w+\(\))* ?(?:[!=]==?|(?:not )?in) ?[(\[{]?["']([^"'\\\n,]{1,20})["']"""
_UNREAD = "remark"
"""Real records have fields that the script knows nothing of, and must not lose."""
_SOUGHT = re.compile(
    r"""(?:starts[wW]ith|includes)\(["']([^"'\\\n]{1,20})["']|["']([^"'\\\n]{1,20})["'] in (?:line|text)\b"""
    r"""|\bgrep (?:-\w+ )*["']?\^?(\w[\w:]{1,20})"""
)


class Samples(Frozen):
    """For one script, by its `old` and its `new` source. See `StandIns` for the other two."""

    old: str
    new: str
    text: str
    for_new_command: bool

    @cached_property
    def _keys(self) -> list[str]:
        known = _keys_in(self.old or self.new)
        added = [
            key
            for key in _keys_in(self.new)
            if (self.for_new_command or re.search(rf"\b{re.escape(key)}\b", self.text))
            and not difflib.get_close_matches(key, known, cutoff=0.8)
        ]
        return [*known, *added][:30] or ["name", "amount"]

    def records(self, path: str) -> list[dict[str, object]]:
        """Files share their keys and no text, so that it shows whose content ends up where."""
        mark, keys = mark_of(path), [*self._keys, *[_UNREAD] * path.endswith(".json")]
        lists = self._lists if path.endswith((".json", ".jsonl")) or not path else set()

        def flat(row: int) -> dict[str, object]:
            return {key: self._value(key, row, at, mark) for at, key in enumerate(keys)}

        return [
            flat(row) | {key: [flat(row + 3), flat(row + 6)] for key in sorted(lists)} for row in (2, 1, 3)
        ]

    def content(self, path: str) -> str:
        suffix, records = posixpath.splitext(path)[1].lower(), self.records(path)
        if suffix in (".csv", ".tsv"):
            rows = [list(records[0]), *(map(str, record.values()) for record in records)]
            return "".join(("," if suffix == ".csv" else "\t").join(row) + "\n" for row in rows)
        if suffix == ".json":
            return "[" + ",\n".join(map(json.dumps, records)) + "]\n"
        if suffix == ".jsonl":
            return "".join(json.dumps(record) + "\n" for record in records)
        if suffix in (".yaml", ".yml"):
            return "".join(f"{key}: {value}\n" for key, value in records[0].items())
        mark = re.sub(r"\W", "", path)
        lines = (f"Line {mark}{n:02} of some text." for n in range(1, 13))
        sought = dict.fromkeys("".join(match) for match in _SOUGHT.findall(self.old or self.new))
        words = [word for word in sought if not re.match(r"--\w|--$", word)][:6]
        matched = examples.matching(self.old or self.new)
        hits = (" ".join([word, f"{mark}hit{n}", *matched]) for n, word in enumerate(words * 2))
        # Careless code loses what is not ASCII, and a last line that has no end.
        return "\n".join([f"# Stand-in {mark}top", "", *lines, *hits, *matched, f"Café {mark}end."])

    def _value(self, key: str, row: int, column: int, mark: str) -> int | str:
        if row != 1 and (values := self._compared[key]):
            return values[row % 2 % len(values)]
        if re.search(r"(?i)date|day$|_at$", key):
            return f"2020-01-0{row}"
        if "version" in key.lower():
            return f"1.{row}.0"
        is_number = _AMOUNT.search(key) or not (
            _TEXT_KEY.search(key) or key in self._texts or self._compared[key]
        )
        return 10 * row + column if is_number else f"text{row}{column:02}{mark}"

    @cached_property
    def _compared(self) -> dict[str, list[str]]:
        """For each field, the values that it is compared with. One record has none of them."""
        return {
            key: re.findall(_read(key) + _COMPARED, self.old or self.new) for key in [*self._keys, _UNREAD]
        }

    @cached_property
    def _texts(self) -> set[str]:
        return {key for key in self._keys if re.search(_read(key) + _AS_TEXT, self.old or self.new)}

    @cached_property
    def _lists(self) -> set[str]:
        """The fields that it loops over."""
        looped = r"{0}" + _AS_LIST + r"|\bfor\b.{{1,40}} (?:in|of) \w+{0}(?![.\[(])"
        return {key for key in self._keys if re.search(looped.format(_read(key)), self.old or self.new)}


def mark_of(path: str) -> str:
    """Digits that the text of each record in this file ends with."""
    return f"{zlib.crc32(path.encode()) % 10_000:04}"


def _read(key: str) -> str:
    """A pattern for the ways to read a field."""
    return rf"""(?:\[["']{key}["']\]|\.get\(["']{key}["'][^()\n]{{0,20}}\)|\.{key}\b)"""


def _keys_in(source: str) -> list[str]:
    return list(
        dict.fromkeys(_KEY.findall(source) + (_PROPERTY.findall(source) if "JSON." in source else []))
    )
