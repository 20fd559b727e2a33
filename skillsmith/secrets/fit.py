"""Whether a value fits the name that calls it a secret.

The looser the link, the more it must look like one.
"""

from __future__ import annotations

import re
from enum import Enum, auto

from skillsmith.secrets import values, words
from skillsmith.secrets.literals import Literal
from skillsmith.secrets.roles import Name, Role
from skillsmith.secrets.values import Look


class Link(Enum):
    SETTING = auto()
    """The value is surely meant as it stands: `PASSWORD=word`, `password = "word"`."""
    ASSIGNMENT = auto()
    """It may as well be a variable, or go on as a sentence: `password=word, ...`."""
    MENTION = auto()
    """Prose, a table or a log line puts the two together."""
    NEARBY = auto()
    """They only share a clause."""


def fits(value: Literal, name: Name, link: Link) -> bool:
    look, text = value.look, value.text[: values.MAX_JUDGED]
    if look is Look.RANDOM:
        return _random_fits(text, name, link)
    if look is Look.HARMLESS or link is Link.NEARBY or name.role is Role.KEY:
        return False
    if name.role is Role.PASSWORD:
        return _mixed_password(text, link) if look is Look.MIXED else _worded_password(value, name, link)
    if link is Link.MENTION:
        return False
    if look is Look.WORDS:
        is_phrase = len(values.pieces(text)) >= 3 and (name.text.isupper() or value.quoted)
        return name.role is Role.SECRET and link is Link.SETTING and is_phrase
    if values.is_wordy(text):
        return link is Link.SETTING and len(text) >= 12 and "/" not in text and not _has_stock_word(text)
    if name.role is Role.SECRET:
        return len(text) >= 8
    is_identifier = re.fullmatch(r"[a-z0-9]{1,7}(?:[_-][a-z0-9]{1,7}){1,2}", text)  # `cl100k_base`
    return len(text) >= 8 and not is_identifier and not _has_stock_word(text)


def _random_fits(text: str, name: Name, link: Link) -> bool:
    """IDs are random too. They tend to have a label, as in `user:4f9a...`, or to be UUIDs."""
    is_labelled = re.match(r"[a-z]{3,}+[:/=]", text)
    if name.role is Role.KEY:
        is_mere_key = re.search(r"(?:^-*k|K)ey$|(?i:session)", name.text)
        is_id = is_mere_key and re.search(r"[0-9a-f]{8}-[0-9a-f-]{27}|^(?!key|sk_)[a-z]{3,}[_-]", text)
        return len(text) >= 20 and not is_labelled and not is_id
    if link in (Link.SETTING, Link.ASSIGNMENT) or (name.role is Role.PASSWORD and link is Link.MENTION):
        return True
    return len(text) >= 16 and not is_labelled


def _mixed_password(text: str, link: Link) -> bool:
    if link is Link.SETTING:
        return True
    if link is Link.ASSIGNMENT:
        return not (values.is_wordy(text) and text[0].islower() and _has_stock_word(text))
    if re.search(r"[ /=(\[<:,]", text) or not re.search(r"\d|\w[!#$%^&*]\w", text):
        return False
    if not values.is_wordy(text):
        return True
    return bool(re.fullmatch(r"[^_]*\d", text)) and not (text[0].islower() and _has_stock_word(text))


def _worded_password(value: Literal, name: Name, link: Link) -> bool:
    if name.is_ambiguous or re.fullmatch(r"[A-Z_]+", value.text):
        return False
    if link is Link.SETTING:
        return value.quoted or not name.text.endswith("_pass")  # `first_pass = done` is code.
    is_number = link is Link.ASSIGNMENT and value.text.isdigit() and len(value.text) >= 6
    return is_number or bool(re.fullmatch(r"[a-z]++(?:-[a-z]++){3,}", value.text))


def _has_stock_word(text: str) -> bool:
    return any(words.is_stock(piece.lower()) for piece in values.pieces(text) if len(piece) > 2)
