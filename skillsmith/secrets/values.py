"""How much a value looks like a secret, whatever stands around it."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from skillsmith.secrets import words

MAX_JUDGED = 200
"""A longer value is judged by its start."""


class Look(IntEnum):
    """How much a value looks like a secret. The weaker the hint around it, the higher this must be."""

    HARMLESS = 0
    """A sample, a placeholder, a reference, a path, a measure or ordinary wording."""
    WORDS = 1
    """`swordfish`, `purple monkey dishwasher`, `804417`"""
    MIXED = 2
    """`hunter2`, `Winter2031!`"""
    RANDOM = 3
    """Twelve or more characters that look randomly generated."""


_REFERENCE = r"""(?x)
    \$[{(] | \{\{ | \}\} | \#\{ | %[({] | <% | \{[\w.\[\]'"()]*\} | ^\{                     # a template
  | ^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)(?![A-Za-z0-9$!@\#%^&*])       # a variable
  | [/:=]\$[A-Z_]{3} | ^\$env: | ^%(?:\w+%|[a-z]$) | ^[@:*&!](?>(?:[A-Z]?[a-z]{2,}+[_./-]?)+)$
  | ^<[^<>]*> | ^<[A-Za-z_-]+$ | ^\[[^\d]*$ | ^__\w+__$ | ^@\w+@$ | \[redacted              # a blank
  | ^(?:arn|urn|vault|env|file|ref|secret|kms|ssm)[:-]                                      # a store
  | ^ENC[\[(] | ^(?i:sha\d+|md5)[:-] | ^(?:pbkdf2|scrypt|argon2)\w*[$:]                     # a hash or cipher
  | ^\$(?:2[abxy]?|argon2\w+|[156y]|apr1|scrypt|pbkdf2[\w-]*)\$
"""
"""Stands for the secret, and is not it."""

_OTHER_THING = r"""(?x)
    [a-z][\w+.-]*://.* | [\w./@-]+\.(?:[a-z]{2,4}|p12|p8|local)(?::\d+)*          # a URL, host or file
  | (?:~|\.\.?|/[a-z.][a-z_.-]*|/[A-Z][a-z]{3,}|[A-Z]:)[/\\][\w./\\ @*-]*         # a path
  | [\^~<>=v]*\d+(?:\.[\dx]+)+(?:[-+][\w.]+)?                                     # a version
  | [\w.-]+[=<>~]=\d+(?:\.\d+)+                                                   # a requirement
  | [-+$~<>]?\d{1,5}(?:[,._/-]\d+){0,3}                                           # a measure
        (?:[ ]?[a-zA-Z]{1,2}|[ -][a-z]{3,10}|(?:sec|min|hour|day|bit|byte|char|rem)s?|%|\+)
  | 0x[0-9a-fA-F]{40} | [a-z][a-z\d.-]*-20\d\d-?\d\d-?\d\d                        # an address, a release
  | \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)? | \d\d?:\d\d(?::\d\d)?                     # a date or time
  | \#[0-9a-fA-F]{3,8} | \\(?:033|x1b|e)\[.*                                      # a colour
  | [A-Z]{2,10}(?:-\d+)+ | --?[a-z][a-z-]*                                        # a ticket, an option
  | \^.*[$*+] | .*(?:\[[Aa0]-[ZzFf9]|\\[wdsS][+*{]|\(\?[:=!i]|\.[*+]).*           # a pattern
  | (?i:(?:[a-z]+\d?[_-]){0,2}
        (?:sha|md|aes|rsa|hs|rs|es|ed|utf|base|argon|oauth|pbkdf|pkcs|u?int|float|bytes|tls|ipv)
        [-_.]?\d+[a-z]{0,2}(?:[_-][a-z\d]{1,6}){0,3} | x\.?509 | x25519)          # an algorithm or type
"""

_ELIDED = r"\.\.\.|…|\*\*\*|•|(?i:xxxx|(?<![a-z0-9])xxx(?![a-z0-9]))|0{8}|([A-Za-z#?_])\1{7}"
_COUNTING = r"""(?xi)
    1234567 | [_-]12345 | abcdefg | abcdef\d*123 | 123456.?abc | abc.?123 | 123.?abc | xyz.?(?:123|789)
  | a1b2c3d4(?!.*a1b2) | deadbeef
  | xMjM0NTY3ODkw                     # 1234567890, as sample JSON web tokens have it
"""
_SYMBOLS = "!@#$%^&*~|<>;[]{}+?"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"


@lru_cache(maxsize=1024)
def look(value: str) -> Look:
    value = value[:MAX_JUDGED]
    if (
        len(value) < 4
        or len(set(value)) <= 2
        or re.search(_REFERENCE, value)
        or re.fullmatch(_OTHER_THING, value)
        or is_sample(value)
    ):
        return Look.HARMLESS
    if (" " not in value or len(set(value) & set(_SYMBOLS)) >= 4) and is_random(value):
        return Look.RANDOM
    if not value.isascii() and not re.search(r"[a-zA-Z].*[0-9]|[0-9].*[a-zA-Z]", value):
        return Look.HARMLESS
    parts = pieces(value)
    letters = [part.lower() for part in parts if part.isalpha()]
    known = [word for word in letters if words.is_stock(word) or word in words.SAMPLE]
    if value.isdigit():
        return Look.HARMLESS if value in "0123456789" else Look.WORDS
    if " " in value:
        is_phrase = len(letters) >= 3 and (value.islower() or len(letters) < len(parts))
        return Look.WORDS if is_phrase and not known and value[-1] not in ".:" else Look.HARMLESS
    if known == letters and all(part in "0123456789" for part in parts if part.isdigit()):
        return Look.MIXED if _meets_a_policy(value) and words.SAMPLE.isdisjoint(letters) else Look.HARMLESS
    if len(letters) < len(parts) or re.search(r"\w[!@#$%^&*+~?]+\w", value) or _is_gibberish(parts):
        return Look.MIXED if len(value) >= 6 else Look.WORDS
    return Look.HARMLESS if any(len(word) > 2 for word in known) or len(value) < 6 else Look.WORDS


def is_sample(value: str) -> bool:
    """Whether it says of itself that it is not real."""
    if re.search(_ELIDED, value) or re.search(_COUNTING, value) or re.search(words.MARKS_A_SAMPLE, value):
        return True
    if words.SAMPLE.isdisjoint(map(str.lower, pieces(value))):
        return False
    return set(value).isdisjoint("!@#$%^&*") and not is_random(value)


def is_random(value: str) -> bool:
    """Whether a value looks generated: it splits into many pieces that are no words."""
    parts = pieces(value[:MAX_JUDGED])
    length = sum(map(len, parts))
    scraps = [part for part in parts if not words.could_be_a_word(part)]
    if length < 12 or 2 * sum(map(len, scraps)) < length or all(map(str.isdigit, scraps)):
        return False
    joints = sum(a + b in value for a, b in pairwise(parts))
    return (
        joints >= 4
        or len(set(value) & set(_SYMBOLS)) >= 4
        or any(len(scrap) >= 12 and scrap.isalpha() for scrap in scraps)
    )


def is_wordy(value: str) -> bool:
    """Whether it is put together like a name: `prod-db-2`, `user1Token`."""
    if re.search(r"[a-zA-Z][013457][a-z]", value):  # Digits stand for letters.
        return False
    letters = [part for part in pieces(value) if part.isalpha()]
    readable = sum(
        len(part) for part in letters if words.could_be_a_word(part) or words.is_stock(part.lower())
    )
    return bool(re.fullmatch(r"[\w./:-]+", value)) and 4 * readable >= 3 * sum(map(len, letters))


def pieces(value: str) -> list[str]:
    """The words and numbers of a name, however it joins them."""
    return re.findall(_PIECE, value)


def _meets_a_policy(value: str) -> bool:
    """A default is left plain. `Admin@123` was made to get past a real login's rules."""
    return all(re.search(kind, value) for kind in ("[A-Z]", "[a-z]", "[0-9]", "[!@#$%^&*]"))


def _is_gibberish(parts: list[str]) -> bool:
    scraps = sum(len(part) for part in parts if not words.could_be_a_word(part))
    return scraps >= 7 and 3 * scraps >= 2 * sum(map(len, parts))
