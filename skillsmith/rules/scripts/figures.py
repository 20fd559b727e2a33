"""Lines of output that two versions of a script word alike, but with other numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

MAX_LINES = 2000
_NUMBER = r"(?<![\w.])-?\d{1,15}(?:,\d{3})*(?:\.\d{1,15})?(?![\d.]*[A-Za-z_])"
_INCIDENTAL = (
    r"(?i)\b(?:bytes?|[kmg]i?b|chars?|characters|lines|version|\d+px)\b|字节|\d:\d\d:\d|[{;] ?[\w-]+: ?[\d.]"
)
"""A size, a version, a time of day or a style: these differ although the result is the same."""


def differing(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Pairs of lines that differ in a number. Another order or count of decimals is no difference."""
    if old == new:
        return
    was, now = _by_wording(old), _by_wording(new)
    for wording, lines in was.items():
        shared = set(lines) & set(now[wording])
        gone, fresh = ([line for line in some if line not in shared] for some in (lines, now[wording]))
        unmatched = [line for line in gone[:20] if not any(_agree(line, other) for other in fresh)]
        if unmatched and fresh and not re.search(_INCIDENTAL, unmatched[0]):
            yield unmatched[0], fresh[0]


def _by_wording(text: str) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for line in text.splitlines()[:MAX_LINES]:
        unranked = re.sub(r"^\s*\d+[.)] ", "", line[:300]).strip()
        found[" ".join(re.sub(_NUMBER, "\0", unranked).split())].append(unranked)
    return found


def _agree(line: str, other: str) -> bool:
    for one, two in zip(*(re.findall(_NUMBER, text) for text in (line, other)), strict=False):
        decimals = min(len(number.partition(".")[2]) for number in (one, two))
        if abs(float(one.replace(",", "")) - float(two.replace(",", ""))) > 0.51 / 10**decimals:
            return False
    return True
