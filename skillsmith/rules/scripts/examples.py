"""Text that a script's regular expressions match, so that a stand-in reaches the code behind them."""

from __future__ import annotations

import re
import warnings

MOST = 4

_LITERAL = re.compile(r"""\br"([^"\n]{4,80})"|\br'([^'\n]{4,80})'|[=(] ?/([^/\s*][^/\n]{3,80})/[gimsu]*""")
_NO_TEXT = re.compile(r"\(\?(?::|P?<\w+>|[a-z]+\))|\\b|(?<!\\)[()]|^\^|\$$")
_ATOM = re.compile(r"(\\.|\[\^?(?:\\.|[^\]])+\]|.)(?:\{(\d\d?)(?:,\d*)?\}|([?*+]))?\??")
_CANDIDATES = "1a A-.,:/#"


def matching(source: str) -> list[str]:
    """One for each of its first plain patterns. Those with choices or lookarounds get none."""
    patterns = dict.fromkeys("".join(match) for match in _LITERAL.findall(source))
    return [*filter(None, map(_example, [*patterns][: 5 * MOST]))][:MOST]


def _example(pattern: str) -> str:
    is_of_data = re.search(r"\\[dwS]|(?<!\\)\[", pattern)  # The others find what the script itself wrote.
    if not is_of_data or re.search(r"(?<!\\)\||\(\?[=!]|\(\?<[=!]", pattern):
        return ""
    atoms = _ATOM.findall(_NO_TEXT.sub("", pattern))
    return "".join(_character(atom) * int(count or repeat != "?") for atom, count, repeat in atoms).strip()


def _character(atom: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return next((one for one in _CANDIDATES + atom[-1] if re.fullmatch(atom, one)), "")
    except re.error:
        return ""
