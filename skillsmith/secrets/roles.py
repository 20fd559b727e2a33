"""Which names call their value a secret, and where they stand in a text."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from skillsmith.secrets import literals, values


class Role(Enum):
    """What a name says of its value."""

    PASSWORD = "a password"
    """People choose these, so they may be mere words."""
    SECRET = "a secret"
    """Usually generated at random, but sometimes chosen by a person."""
    TOKEN = "a token or key"
    KEY = "a key"
    """Most things that are called a key or a session are no secret."""


class Name(NamedTuple):
    start: int
    end: int
    text: str
    role: Role

    @property
    def is_ambiguous(self) -> bool:
        """Whether it mostly means something else, as in "pass the flag" and "pin 7"."""
        return self.text.lower().rstrip(string.digits) in ("pass", "pin", "pw", "pwd")


# Names are matched in one spelling: `dbPassword` and `DB-PASSWORD` are both `_db_password`.
_ENDINGS = {
    Role.PASSWORD: r"pass(?:word|wd|phrase|code)|(?:_|db|ssh|require|store|key|user|admin|root)(?:pass|pwd?)"
    r"|_(?:psk|pin(?:_code)?|mnemonic|seed_phrase|masterauth)|rediscli_auth",
    Role.SECRET: r"secret(?:_?key(?:_base)?)?",
    Role.TOKEN: r"token|credentials?|_(?:creds?|pat|auth|authorization|bearer|jwt)|(?:api|access|private"
    r"|account|app|auth|master|signing|encryption|license|subscription|shared|admin|client)_?key",
    Role.KEY: r"_key|sess(?:ion)?(?:_?id)?|_sid|_cookie|_sk|_pepper|otp_seed",
}
_QUALIFIERS = (
    r"(?:_(?:\d+|v|prod|production|staging|dev|live|old|new|backup|primary|secondary"
    r"|value|data|str|string|b|base|hex|plain|raw))*"
)
"""What may follow without changing the role, as `_id`, `_file` or `_length` would."""
_NO_SECRET = (
    r"_(?:pub|public|publishable|site|hashed|encrypted|csrf|xsrf|example|sample|fake|dummy|mock)_"
    r"|_(?:page|next|continuation|cursor|sync|cancel|cancellation|resume|idempotency|max|sort|primary|foreign"
    r"|partition|cache|row|object|s_3|dedup|routing|inchi|host|gpg|issue|project|eos|bos|pad|design|config"
    r"|kms)_?(?:token|key)|(?:account|twilio|service|message|call|key)_sid"
)
_CUES = (
    "pass pw secret token key auth cred sess bearer _pat psk sid pin jwt cookie mnemonic seed pepper "
    "_sk sk: sk="
)
"""Each of the endings holds one of these."""
_CHINESE = {
    **dict.fromkeys(("密码", "密碼", "口令", "授权码"), Role.PASSWORD),
    **dict.fromkeys(("密钥", "秘钥", "私钥", "金鑰", "密鑰", "令牌", "凭证", "凭据"), Role.TOKEN),
}
_LETTERS = string.ascii_lowercase + string.digits + "_-"
_REACH = 40


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    plain = "".join(f"_{piece.lower()}" for piece in values.pieces(name))
    if re.search(_NO_SECRET, plain):
        return None
    roles = (role for role, ending in _ENDINGS.items() if re.search(f"(?:{ending}){_QUALIFIERS}$", plain))
    return next(roles, None)


def names_in(text: str, lower: str) -> list[Name]:
    """The names that have a role, in order."""
    chinese = (
        Name(start, start + len(word), word, role)
        for word, role in _CHINESE.items()
        for start in literals.occurrences(word, text)
    )
    return sorted({*_english_names(text, lower), *chinese}, key=lambda name: (name.start, name.end))


def _english_names(text: str, lower: str) -> Iterator[Name]:
    for cue in _CUES.split():
        for at in literals.occurrences(cue, lower):
            before, after = lower[max(0, at - _REACH) : at], lower[at : at + _REACH]
            start = at - len(before) + len(before.rstrip(_LETTERS))
            start += lower[start - 1 : start + 1] in ("\\n", "\\t")
            end = at + len(after) - len(after.lstrip(_LETTERS))
            role = role_of(name := text[start:end])
            if role is Role.KEY and name.isalpha():  # In prose, the word before tells which key it is.
                role = role_of(" ".join(text[max(0, start - 16) : end].split(" ")[-2:]))
            if role:
                yield Name(start, end, name, role)
