"""The values of this process's secret variables, wherever they turn up."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from skillsmith.secrets import values, words
from skillsmith.secrets.roles import Role, role_of
from skillsmith.secrets.secret import MASK, Secret

MIN_LENGTH = 6
_PATH_OR_URL = r"(?:~|\.\.?|/[a-z]+|/Users)/[\w./ -]*|https?://[^@?]*"


def find(text: str, environ: Mapping[str, str]) -> Iterator[Secret]:
    for name in environ:
        if name == "PWD" or (role := role_of(name)) is None:
            continue
        for spelling, pattern in _spellings(environ[name].strip(), role):
            for match in re.finditer(pattern, text) if spelling in text else ():
                certain = role is not Role.KEY and values.look(spelling) is values.Look.RANDOM
                yield Secret(*match.span(), f"the value of ${name}", certain)


@lru_cache(maxsize=256)
def _spellings(value: str, role: Role) -> list[tuple[str, str]]:
    """The value, as JSON and a URL would have it, and each of its long lines; each with its expression."""
    import json
    from urllib.parse import quote

    if _is_ordinary(value, role):
        return []
    lines = (line.strip() for line in value.splitlines())
    escaped = json.dumps(value)[1:-1], quote(value, safe="", errors="surrogateescape")
    long_lines = (line for line in lines if len(line) >= 20 and not line.startswith("-----"))
    return [(spelling, _pattern(spelling)) for spelling in sorted({value, *escaped, *long_lines})]


def _is_ordinary(value: str, role: Role) -> bool:
    """A default such as `postgres` protects nothing, and ordinary text is full of it."""
    if len(value) < MIN_LENGTH or value in MASK or re.fullmatch(_PATH_OR_URL, value):
        return True
    if role is Role.KEY and len(value) < 20 and not values.is_random(value):
        return True
    if value.isdigit():
        return values.look(value) is values.Look.HARMLESS
    return all(words.is_stock(word) or word in words.SAMPLE for word in re.split(r"[_ -]", value.lower()))


def _pattern(secret: str) -> str:
    """A short secret counts only as a whole word, and a plain word only where it is no part of a sentence."""
    literal = re.escape(secret)
    if len(secret) >= 12 or not secret.isalnum():
        return literal
    in_a_sentence = rf"(?!(?<=[a-z,] {literal}) [a-z])(?!(?<![^\n]{literal}) [a-z])"
    whole = rf"{literal}(?![A-Za-z0-9])(?<![A-Za-z0-9]{literal})"
    return whole + in_a_sentence if words.could_be_a_word(secret) else whole
