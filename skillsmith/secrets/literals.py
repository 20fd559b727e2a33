"""Read one value out of text in any language: a quoted string, or a bare word up to where it ends."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from skillsmith.secrets import values
from skillsmith.secrets.values import Look

MAX_LENGTH = 8192

_QUOTED = r"""(?x)
    (?:[@bur]|[A-Za-z.:]{0,20}(?:Str|String|from|Secret|byte|of)\()?
    (?: \\+"((?>(?:[^"\\\n]|\\(?!\\*"))+))\\+"
      | "(?:"")?((?>(?:[^"\\\n]|\\.)+))"
      | '([^'\n]++)' | `([^`\n]++)`
      | [“‘「]([^”’」\n]{1,200}+)[”’」] | \*\*([^*\s]{1,200}+)\*\* )
"""
_SCHEME = r"(?i:bearer|token|bot|apikey) (?=\S)"
_WHAT_FOLLOWS = r"[&,][A-Za-z_][\w.-]{0,40}=|;[A-Za-z ]{1,24}=|</|\]\(|\]\]>"
_LETTERS = r"\u00c0-\u052f"
"""Accented Latin, Greek and Cyrillic. Chinese ends a value, as it needs no space after one."""
_BARE = rf"""["']?((?>(?:[!#-%(-+\--:=-\[^_a-~{_LETTERS}]++|(?!{_WHAT_FOLLOWS})[&,;<\]])+))"""
"""Up to a space, a quote, a backslash or the next setting."""
_CODE = r"[(!&*]*[A-Za-z_$][\w$]*+(?>(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*)(?:!?[(\[<].*)?"


class Literal(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool

    @property
    def look(self) -> Look:
        look = values.look(self.text)
        return Look.HARMLESS if look and not self.quoted and _is_code(self.text) else look


def at(text: str, position: int, *, stop: int = sys.maxsize) -> Literal | None:
    """The value that starts at `position`, after any spaces and a scheme such as `Bearer`."""
    position = _after(r"[ \t]{0,40}", text, position)
    stop = min(stop, position + MAX_LENGTH)
    if quoted := re.compile(_QUOTED).match(text, position, stop):
        start, end = quoted.span(quoted.lastindex or 0)
        start = _after(_SCHEME, text, start)
        return Literal(start, end, text[start:end], quoted=True)
    if not (bare := re.compile(_BARE).match(text, _after(_SCHEME, text, position), stop)):
        return None
    value = bare[1] if "..." in bare[1] else bare[1].rstrip(".,;:)]}>|?")
    return Literal(bare.start(1), bare.start(1) + len(value), value, quoted=False)


def occurrences(cue: str, text: str) -> Iterable[int]:
    return (match.start() for match in re.finditer(re.escape(cue), text)) if cue in text else ()


def _after(pattern: str, text: str, position: int) -> int:
    match = re.compile(pattern).match(text, position)
    return match.end() if match else position


def _is_code(value: str) -> bool:
    """`args.token`, `read_token(path)`, `Optional[str]`"""
    if re.search(r"^(?:this|self)\.|[a-z]{2}\(\)|\.[a-z]{3}\w*\(", value[: values.MAX_JUDGED]):
        return True
    if not re.fullmatch(_CODE, value[: values.MAX_JUDGED]) or not re.search(r"[.(\[<]|::|->", value):
        return False
    head = re.split(r"[(\[<]", value.lstrip("(!&*"))[0]
    return values.is_wordy(re.sub(r"[?>$!]", "", head)) or not re.search(r"\d", head)
