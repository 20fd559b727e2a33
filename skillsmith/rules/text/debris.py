"""What an edit leaves behind by accident: a merge's markers, and stand-ins for text that was not copied."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from skillsmith.findings import Finding
from skillsmith.rules.drift.document import Page
from skillsmith.rules.text.shortcuts import sieve
from skillsmith.secrets import redact
from skillsmith.snapshot import DOCUMENTS, LOGS, Snapshot, is_test

LONGEST = 200
"""A line with more characters than this is never taken for a marker or a stand-in."""

_MARKER = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)")
_REST = r"(?:rest|remainder|remaining|everything else|existing|previous|original|other|same|steps?|sections?)"
_SAME = r"(?:unchanged|the same|as before|as above|as is|omitted|truncated|goes here|continues?|unmodified)"
_SAYS_SO = (
    rf"(?:(?:the|all|keep) )*{_REST}\b[-–\w .,/]{{0,60}}\b{_SAME}(?: [\w ]{{0,30}})?"
    r"|unchanged|(?:content |text )?(?:omitted|truncated) for (?:brevity|length)"
    r"|(?:其余|其他|其它|以下|后续|剩余|下文|原有|此处|后面).{0,12}(?:不变|同上|同前|省略|从略|照旧|原样|相同).{0,8}"
)
_PIECE = "(?:content|text|file|document|skill|steps|sections?|code|script|instructions)"
_ELIDES = rf"(?:the )?{_REST}(?: of)?(?: the)? (?:\w+ )?{_PIECE}"
_DOTS = r"(?:\.{3}|…+)"
_OPEN, _CLOSE = rf"(?:[(\[（【]|<!--|{_DOTS})[ .…]*", rf"[ .…。]*(?:[)\]）】]|-->|{_DOTS})"
_STAND_IN = (
    rf"(?i)^[-*_>#/\d. ]*?{_OPEN}(?:(?:{_SAYS_SO})(?:{_CLOSE})?|{_ELIDES}(?: here)?{_CLOSE})[*_/ .。]*$"
    rf"|[(\[（][ .…]*(?=(?:the )?(?:rest|remain)|其余)(?:{_SAYS_SO})[ .…]*[)\]）][*_ .。]*$"
)
_BARE = rf"(?i)[*_#/ ]*(?=(?:the )?(?:rest|remain)|其余|以下)(?:{_SAYS_SO})[*_ .。]*"
_ASIDE = (
    rf"(?i)[*_ ]*(?:[(\[（【]|<!--) *(?:{_DOTS}.*\w.*{_DOTS}"
    rf"|[^()\[\]]*(?:\b{_SAME}|不变|同上|省略|从略)[ .…。]*)"
    r" *(?:[)\]）】]|-->)[*_ .。]*"
)
"""A line of its own in brackets that is an ellipsis or says that something stays, whatever it names."""
_may_stand_in = sieve(
    "...|…|rest|remain|unchanged|same|omit|trunc|as |here|exist|其|以|后|剩|下|原|此|不|同|省|从"
)


def left_behind(before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    """The first in each file. Debris that the old version had does not block."""
    for path in after.changes_from(before):
        if path in after and path not in LOGS and not is_test(path) and b"\0" not in after.read(path):
            old = before.read(path).decode(errors="replace") if path in before else ""
            if finding := next(
                _in_file(Page(path, old), Page(path, after.read(path).decode(errors="replace"))), None
            ):
                yield finding


def _in_file(old: Page, new: Page) -> Iterator[Finding]:
    known = Counter(map(str.strip, old.text.split("\n")))
    is_document = new.path.lower().endswith(DOCUMENTS)
    has_shrunk = new.text.count("\n") < old.text.count("\n")
    at = 0
    for number, line in enumerate(new.text.split("\n")):
        start, at, shown = at, at + len(line) + 1, line.strip()
        known[shown] -= 1
        if known[shown] >= 0 or len(shown) > LONGEST:
            continue
        if not ((is_marker := _MARKER.match(line)) or _may_stand_in(shown.lower())):
            continue
        is_sample = is_document and new.fence(start) is not None
        if is_marker and not (is_sample and _tells_of_conflicts(new.text)):
            message, hint = "a merge conflict is not resolved", "keep the right side, and delete the markers"
        elif _stands_in(shown, is_code=is_sample or not is_document, has_shrunk=has_shrunk):
            message, hint = (
                f"`{redact(shown)}` stands in for text that is not there",
                "write the text out in full",
            )
        else:
            continue
        yield Finding("gate/debris", message, path=new.path, line=number, hint=hint)


@lru_cache(maxsize=1)
def _tells_of_conflicts(text: str) -> bool:
    return "conflict" in text.lower() or "冲突" in text


def _stands_in(line: str, *, is_code: bool, has_shrunk: bool) -> bool:
    """Samples of code leave things out on purpose, so there it counts only where the file got shorter."""
    if is_code:
        return has_shrunk and bool(
            re.search(rf"(?i){_SAME}|不变", line)
            and (re.search(_STAND_IN, line) or re.fullmatch(_BARE, line))
        )
    return bool(
        re.search(_STAND_IN, line)
        or (has_shrunk and (re.fullmatch(_BARE, line) or re.fullmatch(_ASIDE, line)))
    )
