"""Mask secrets in text that we store, commit or send to an agent.

A secret is known by its shape, by the name that it is given, or by being in the environment. Randomness
is no sign: hashes and IDs look the same. Each expression starts at a boundary and never gives back
what it took, so time is linear in the text.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

MASK = "[redacted]"
MIN_SECRET_LENGTH = 6

# A word starts here, though perhaps right after a colour code, a `\n` spelt out or a `%3D`.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=[0-9\[]m)|(?<=%[23][0-9A-F]))"

_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"LTAI[A-Za-z0-9]{12,}+|AKID[A-Za-z0-9]{28,}+",  # Alibaba Cloud, Tencent Cloud
    r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{22,}+|gl(?:pat|rt|dt)-[\w-]{20,}+",
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+|sk-(?=[\w-]{0,40}?[A-Za-z0-9]{20})[\w-]++",  # model hosts
    r"(?:gsk_|xai-|hf_|npm_|pplx-|r8_|dop_v1_|shpat_|lin_api_|ntn_)[A-Za-z0-9]{30,}+",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+|whsec_[A-Za-z0-9+/]{24,}+",  # Stripe
    r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}+",  # Slack
    r"AIza[\w-]{35,}+|ya29\.[\w.-]{20,}+|GOCSPX-[\w-]{20,}+",  # Google
    r"pypi-Ag[\w-]{40,}+|SG\.[\w-]{22}\.[\w-]{43}|AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,}+\.[\w-]*+",  # JSON web tokens
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?>(?:[^-]|-(?!----))*)-----END [A-Z0-9 ]{1,40}-----"
    r"|(?>(?:(?>(?:\s|\\[nr])+)[A-Za-z0-9+/=]{16,}+)+))"
)
_RANDOM_PASSWORD_IN_URL = (
    r"://[\w.-]{1,64}+:(?=(?:[A-Za-z]*+\d++){3})(?=[a-z\d]*+[A-Z])[A-Za-z\d]{12,128}+"
    r"@(?!localhost|127\.)[\w-]++\.[\w.-]++"
)

# In each of these, the secret is what follows the first group.
_PLACES = (
    r"(://[^\s:/@]{0,256}+:)(?!\d{1,5}[/?#])[^\s/\"<>]{1,512}(?=@[\w\[])",
    r"(?i)(authorization\\?[\"']?[ \t]{0,4}[:=][ \t]{0,4}\\?[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}+",
    r"(\b[Bb]earer )(?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{16,}+",
    r"(?i)(cookie: )[\w.-]{1,64}=[^\r\n\"']++",
    r"(\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])[\"']?[^\s:]{1,64}:)[^\s\"']++",
    r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/|/bot/v2/hook/)[\w/-]{20,}+",
    r"(api\.telegram\.org/bot)\d++:[\w-]++",
    r"((?:密码|口令|密钥|令牌)[:：=] ?)[!-~]{6,}+",
    r"([?&](?:key|sig|X-Amz-Signature)=)[\w%+/=-]{20,}+",
)

_ASSIGNMENT = (
    r"(?<![\w.-])(?P<name>[\w.-]{3,80}+)"
    r"(?P<sign>\\?[\"']?[ \t]{0,8}+(?:=>|:=|=(?!=)|:(?!:)|：)[ \t]{0,8}+| (?!-))"
)
_VALUE = r"""\\?"((?>(?:[^"\\\n]|\\[^"\n]){1,4096}))\\?"|'([^'\n]{1,4096}+)'|([^\s"'`&,;|\\，。]++)"""
_SECRET_HINT = r"(?i)pass|pwd|secret|token|key|credential|auth|_pat"
_SECRET_WORD = (
    r"(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|private|secret|account)_?key)"
)
_SECRET_NAME = rf"(?:{_SECRET_WORD}|_pass|_pwd|secret_key_base)(?:_?\d+)?$"
_SECRET_VARIABLE = rf"(?:{_SECRET_WORD}|(?<![a-z])(?:key|pass|pat|auth)|_pwd)(?![a-z])"
_ABOUT_A_SECRET = (
    r"public|^git_config_key|(?:page|next|continuation|max|sort|primary|foreign|cache|eos|bos|pad)_?(?:token|key)"
    r"|_(?:file|path|dir|sock|url|uri|id|name|user|username|type|mode|method|provider|helper|store|backend"
    r"|limit|length|timeout|ttl|enabled|header|env|host|region)$"
)
_CODE = r"[A-Za-z_][\w.]*+[(\[]|[A-Za-z_]++(?>(?:\.[A-Za-z_]++)+)\W*+$"
_WORD = r"[(*]*+(?:[A-Z_]++|[a-zA-Z][a-z_-]*+(?>(?:[A-Z][a-z]{2,}+)*)|[^\x00-\x7f]++)[.:!?)*]*+"
_PROSE = (
    r"(?i)(?:option|argument|parameter|missing|invalid|incorrect|expired|changed|denied|instead|should)s?\W*"
)
_SWITCH_OR_PATH = (
    r"(?i:true|false|none|null|undefined|unset|required|optional|enabled|disabled|default|string)"
    r"|(?:~|\.\.?|/[a-z]+|/Users)/[\w./ -]*"
)
_MADE_UP = (
    r"(?i)example|your|placeholder|dummy|fake|xxxx|12345|abcde|xMjM0NTY3ODkw"  # the last: JWTs for 1234567890
)
_STAND_IN = rf"{_SWITCH_OR_PATH}|(?i:[*x.…]+|your[_ -].*|\$[{{(].*|\$[a-z_]+|[<{{\[].*|%\w*%?)"


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str
    """A few words for a message, such as "a GitHub token"."""
    certain: bool


def scan(text: str, environ: Mapping[str, str] | None = None) -> Iterator[Secret]:
    """The secrets in the text, in order and without overlap."""
    found = [
        Secret(*match.span(), "a token or key", _looks_live(match[0]))
        for shape in _certain(environ)
        for match in shape.finditer(text)
    ]
    found += [
        Secret(match.end(1), match.end(), "a password or token", False)
        for place in _PLACES
        for match in re.finditer(place, text)
        if not re.fullmatch(_STAND_IN, text[match.end(1) : match.end()])
    ]
    found += _named_secrets(text)
    done = 0
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end, not secret.certain)):
        if secret.start >= done and text[secret.start : secret.end] != MASK:
            yield secret
            done = secret.end


def redact(text: str, environ: Mapping[str, str] | None = None) -> str:
    """The text with each secret that `scan` finds replaced by `[redacted]`."""
    for secret in reversed(list(scan(text, environ))):
        text = text[: secret.start] + MASK + text[secret.end :]
    return text


def each_text(value: Any, change: Callable[[str], str] = redact) -> Any:
    """JSON with each of its strings redacted, or changed in some other way."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def credentials(text: str) -> Iterator[re.Match[str]]:
    """What is all but sure to be a live secret. Unlike `redact`, it passes over examples and guesses."""
    for shape in _certain(None):
        for match in shape.finditer(text):
            if _looks_live(match[0]):
                yield match
    for match in re.finditer(_RANDOM_PASSWORD_IN_URL, text):
        if not re.search(_MADE_UP, match[0]):
            yield match


def _looks_live(secret: str) -> bool:
    if secret.startswith("-----") and not re.search(r"[A-Za-z0-9+/]{40}", secret):
        return False  # only the frame of a key
    return len(secret) >= 16 and len(set(secret[-16:])) >= 8 and not re.search(_MADE_UP, secret)


def _certain(environ: Mapping[str, str] | None) -> Iterator[re.Pattern[str]]:
    if values := _secret_values(tuple((os.environ if environ is None else environ).items())):
        yield values
    yield re.compile(_PRIVATE_KEY)
    yield re.compile(rf"(?=[ALSGgsrxhnpdlwye]){_START}(?:{'|'.join(_TOKENS)})", re.ASCII)


def _named_secrets(text: str) -> Iterator[Secret]:
    """The values of `password=...`, `"apiKey": "..."` and `--token ...`."""
    looked_at = 0
    hint, value_at = re.compile(_SECRET_HINT).search, re.compile(_VALUE).match
    for match in re.finditer(_ASSIGNMENT, text, re.ASCII) if hint(text) else ():
        name, sign = match.groups()
        if match.end() < looked_at or (sign == " " and not name.startswith("--")) or not hint(name):
            continue
        if _names_a_secret(name) and (value := value_at(text, match.end())):
            looked_at = value.end()
            start, end = value.span(value.lastindex or 0)
            if _is_secret(name, sign, value):
                yield Secret(start, end, "a password or token", False)


def _names_a_secret(name: str) -> bool:
    plain = re.sub(r"[.-]", "_", name.lower())
    if re.search(_ABOUT_A_SECRET, plain):
        return False
    return name.endswith("_KEY") or bool(re.search(_SECRET_NAME, plain))


def _is_secret(name: str, sign: str, match: re.Match[str]) -> bool:
    """`token=abc` gives a value, but `token: expired` is a sentence and `token = read()` is code."""
    value = match[match.lastindex or 0]
    if len(value) < 4 or re.fullmatch(_STAND_IN, value):
        return False
    if value != match[0] or (sign == "=" and name.isupper()):  # in quotes, or a variable
        return True
    if re.match(_CODE, value) or value.lower() in name.lower():
        return False
    if sign == "=":
        return True
    if re.fullmatch(_WORD, value):
        ends_line = match.string[match.end() : match.end() + 1] in "\r\n"
        is_given = "pass" in name.lower() and (sign == " " or ends_line)
        return is_given and len(value) >= MIN_SECRET_LENGTH and not re.fullmatch(_PROSE, value)
    return len(value) >= MIN_SECRET_LENGTH


@lru_cache(maxsize=4)
def _secret_values(variables: tuple[tuple[str, str], ...]) -> re.Pattern[str] | None:
    """An expression for the values of the secret-looking variables, in the spellings that output has."""
    spellings = {
        spelling
        for name, value in variables
        if re.search(_SECRET_VARIABLE, name.lower()) and not re.search(_ABOUT_A_SECRET, name.lower())
        for spelling in _spellings(value.strip())
    }
    longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    return re.compile("|".join([re.escape(MASK), *map(_as_a_whole, longest_first)])) if spellings else None


def _spellings(value: str) -> set[str]:
    """The value, as JSON and a URL would have it, and each of its long lines."""
    import json
    from urllib.parse import quote

    if len(value) < MIN_SECRET_LENGTH or re.fullmatch(_SWITCH_OR_PATH, value):
        return set()
    lines = (line.strip() for line in value.splitlines())
    escaped = json.dumps(value)[1:-1], quote(value, safe="", errors="surrogateescape")
    return {value, *escaped, *(line for line in lines if len(line) >= 20)}


def _as_a_whole(secret: str) -> str:
    """A short password such as `postgres` or `123456` is not masked inside `postgresql` or a hash."""
    if len(secret) < 12 and secret.isalnum():
        return rf"{re.escape(secret)}(?![A-Za-z0-9])(?<![A-Za-z0-9]{re.escape(secret)})"
    return re.escape(secret)
