"""Secrets that say what they are: tokens with their issuer's prefix, and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from skillsmith.secrets import values
from skillsmith.secrets.secret import Secret


class Shape(NamedTuple):
    kind: str
    prefix: str
    body: str
    certain: bool = True
    """False where such tokens are often public or short-lived, or the prefix has other uses."""


_SHAPES = (
    Shape("an AWS key", "AKIA|ASIA", r"[A-Z0-9]{16}(?![A-Z0-9])"),
    Shape("an Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,}+"),
    Shape("a Tencent Cloud key", "AKID", r"[A-Za-z0-9]{28,}+"),
    Shape("a GitHub token", "gh[pousr]_|github_pat_", r"\w{20,}+"),
    Shape("a GitLab token", "gl(?:pat|rt|dt|ptt|cbt|oas)-", r"[\w-]{20,}+(?:\.\w\w\.\w{9})?"),
    Shape("a model host's key", "sk-(?:ant|proj|svcacct|admin|or|lf)-", r"[\w-]{20,}+"),
    Shape("a model host's key", "sk-", r"(?=[\w-]{0,40}?[A-Za-z0-9]{20})[\w-]++"),
    Shape("a model host's key", "gsk_|xai-|hf_|pplx-|r8_", r"[A-Za-z0-9]{30,}+"),
    Shape("a Stripe key", "[sr]k_live_", r"[A-Za-z0-9]{16,}+"),
    Shape("a webhook's secret", "whsec_", r"[A-Za-z0-9+/]{24,}+=*+"),
    Shape("a Slack token", "xox[abcdeprs]-|xapp-", r"(?=\d)[\w-]{20,}+"),
    Shape("a Google token", r"ya29\.|GOCSPX-", r"[\w-]{1,}+(?>(?:\.[\w-]++)*)"),
    Shape("a package registry's token", "npm_|rubygems_", r"[A-Za-z0-9]{30,}+"),
    Shape("a package registry's token", "pypi-Ag|dckr_pat_", r"[\w-]{24,}+"),
    Shape("a SendGrid key", r"SG\.", r"[\w-]{16,32}+\.[\w-]{30,}+"),
    Shape("a Vault token", r"hv[sbr]\.", r"[\w-]{24,}+"),
    Shape("a private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}+"),
    Shape(
        "an access token",
        r"do[opr]_v1_|shp(?:at|ss|ca|pa)_|lin_api_|ntn_|sbp_|sb_secret_|glsa_|glc_|sntry[su]_|figd_|nfp_|PMAK-"
        r"|pscale_(?:pw|tkn)_|dp\.(?:pt|st|ct|sa)\.|ATATT3|sq0(?:atp|csp)-|xkeysib-|lsv2_(?:pt|sk)_|tskey-|NRAK-"
        r"|nvapi-|tvly-|pcsk_|sq[apu]_|ops_eyJ",
        r"[\w+/-]{24,}+(?:=[\w=]*+)?",
    ),
    Shape("a Google API key", "AIza", r"[\w-]{30,}+", certain=False),
    Shape("a JSON web token", "eyJ", r"[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]{8,}+", certain=False),
    Shape("a Telegram bot's token", r"(?:bot)?\d{8,10}:AA", r"[\w-]{30,}+", certain=False),
    Shape("a Discord bot's token", r"[MNO][TDjz][\w-]{22,26}+\.[\w-]{6}\.", r"[\w-]{27,}+", certain=False),
    Shape("an access token", "dapi|key-|SK|pul-", r"[0-9a-f]{32,40}+(?!\w)", certain=False),
    Shape("an access token", r"[A-Za-z0-9]{14}\.atlasv1\.|1//0", r"[\w-]{40,}+", certain=False),
    Shape(
        "an access token",
        r"(?!pk_|pub)(?:[a-z]{2,10}+[_-](?:live|test|prod|sk|pat|api|key|token)|sk|pat|secret)_",
        r"[A-Za-z0-9]{24,}+",
        certain=False,
    ),
)

_LONG_WORD = b"x" * 16
_AS_WORDS = bytes(ord("x" if chr(code).isalnum() or chr(code) in "_-.:/+=" else " ") for code in range(256))

# A word starts here, though perhaps right after a colour code, a `\n` spelt out or a `%3D`.
_START = r"(?:(?<![A-Za-z0-9])(?!(?<=\\)[nrt])|(?<=\\[nrt])|(?<=[0-9\[]m)|(?<=%[23][0-9A-F]))"
_MAX_ENCLOSING = 400
"""A prefix this deep in a run of token characters is there by chance, in encoded data."""

_PEM = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?>(?:[^-]++|-(?!----))*)-----END [A-Z0-9 ]{1,40}-----"
    r"|(?>(?:(?>(?:\s|\\[nr]|[A-Z][\w-]++: [\w,-]++)+)[A-Za-z0-9+/=]{16,}+)+))"
)
_PUTTY = r"Private-Lines: \d++(?>(?:\s++[A-Za-z0-9+/=]{16,}+)+)"
_KEY_STARTS = (
    r"MII[A-Za-z0-9+/]{2}[AQgw]IBA(?:DAN|AK)|b3BlbnNzaC1rZXktdjE|MHcCAQEEI|MIGHAgEAMBMG|MC4CAQAwBQYDK2V"
    r"|LS0tLS1CRUdJTi[A-Za-z0-9]{0,12}?(?:BQUklWQVRF|UFJJVkFURS|BSSVZBVEUg)"
)
_BARE_KEY = (
    rf"(?:[\w.=:-]{{0,60}}?{_START})((?:{_KEY_STARTS})[A-Za-z0-9+/=]{{30,}}+"
    r"(?>(?:\r?\n[ \t]*+[A-Za-z0-9+/=]{16,}+(?![^\r\n]))*))"
)
"""A key that has lost its frame, or has been encoded once more."""


def find(text: str) -> Iterator[Secret]:
    yield from _framed_keys(text)
    done = 0
    for start, end in _long_words(text):
        for match in _tokens().finditer(text, start, end):
            if secret := _token(match, start):
                yield secret
        if start >= done and (key := re.compile(_BARE_KEY).match(text, start)):
            done = key.end()
            yield Secret(*key.span(1), "a private key", certain=True)


def _long_words(text: str) -> Iterator[tuple[int, int]]:
    """Where a token could be. This is many times faster than a search for all the prefixes."""
    outline = text.encode("ascii", "replace").translate(_AS_WORDS) + b" "
    end = 0
    while (start := outline.find(_LONG_WORD, end)) >= 0:
        end = outline.index(b" ", start)
        if not re.compile(r"(?>(?:[A-Z]?[a-z]{2,19}+(?![a-z])|[_./:=-]){1,40})").fullmatch(text, start, end):
            yield start, end


@cache
def _tokens() -> re.Pattern[str]:
    """Group N is the body of shape N."""
    shapes = "|".join(f"(?:{shape.prefix})({shape.body})" for shape in _SHAPES)
    return re.compile(f"{_START}(?:{shapes})", re.ASCII)


def _token(match: re.Match[str], word_start: int) -> Secret | None:
    group = match.lastindex or 0
    shape, body = _SHAPES[group - 1], match[group][: values.MAX_JUDGED]
    before = match.string[max(word_start, match.start() - _MAX_ENCLOSING) : match.start()]
    if len(before) == _MAX_ENCLOSING and ":" not in before and "." not in before:
        return None
    if (
        len(body) < 12
        or values.is_sample(body)
        or (values.is_wordy(body) and not values.is_random(body) and not body.isupper())
    ):
        return None
    return Secret(*match.span(), shape.kind, shape.certain and len(set(body)) >= 8)


def _framed_keys(text: str) -> Iterator[Secret]:
    for cue, frame in (("PRIVATE KEY", _PEM), ("Private-Lines", _PUTTY)):
        for match in re.finditer(frame, text) if cue in text else ():
            lines = re.findall(r"[A-Za-z0-9+/]{32,}", match[0])
            if any(values.is_random(line) and not values.is_sample(line) for line in lines):
                yield Secret(*match.span(), "a private key", certain=sum(map(len, lines)) >= 60)
