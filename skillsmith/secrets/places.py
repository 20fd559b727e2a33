"""Values that are secret because of where they stand: in a URL, a header, a command or a file of logins."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillsmith.secrets import literals, values
from skillsmith.secrets.secret import Secret
from skillsmith.secrets.values import Look


class Place(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    """In lower case. The search starts at each of them."""
    lead: str
    """From the cue on. The value is its group, or with none, the literal that follows.

    Each repeat has a bound, or text that is full of the cue would take quadratic time.
    """
    least: Look = Look.WORDS


_ARGUMENTS = r"\b(?:[^\n|;&]|\\\r?\n|(?<=\\)\n){0,200}?\s"
_USER = r"""["']?[^\s:"']{0,64}"""
_WORD = r"""([^\s"'`\\]{1,512}+)"""
_PASSWORD = "a password"

_PLACES = (
    Place(
        "a token in a URL",
        ("://",),
        r"://([\w-]{20,200}+)(?::|:x-oauth-basic)?@(?!\S{0,40}sentry)",
        Look.RANDOM,
    ),
    Place(_PASSWORD, ("jdbc:oracle", "sqlplus"), r"\w{4,7}+[ :][\w:]{0,40}?\w{1,40}+/([^\s@]{1,128}+)@"),
    Place(
        "a webhook's secret",
        ("hooks.slack.com/", "/api/webhooks/", "/bot/v2/hook/", "/webhookb2/", "hooks.zapier.com/"),
        r"(?:hooks\.[a-z.]{1,20}+/[a-z]{1,20}+/|/api/webhooks/|/bot/v2/hook/|/webhookb2/)([\w/@-]{20,512}+)",
        Look.RANDOM,
    ),
    Place(
        "a URL's signature", ("sig=", "signature="), r"(?<=[?&;-])\w{3,9}+=([\w%+/=-]{20,2048}+)", Look.RANDOM
    ),
    Place("a code in a URL", ("?code=", "&code="), r".code=([\w%+/=-]{30,2048}+)", Look.RANDOM),
    Place(
        "a token",
        ("authorization",),
        r"""(?i)authorization\\?["']?[:=] ?\\?["']?(?:bearer|token) ([\w.~+/=-]{8,8192}+)""",
    ),
    Place(
        "a token",
        ("authorization",),
        r"(?i)authorization: (?!basic)[\w-]{3,20} ([\w.~+/=:-]{16,8192}+)",
        Look.RANDOM,
    ),
    Place(
        _PASSWORD,
        ("curl", "wget"),
        rf"[a-z]{{4,12}}+{_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER}:{_WORD}",
    ),
    Place(_PASSWORD, ("http ", "https "), rf"https?{_ARGUMENTS}(?:-a|--auth)[ =]{_USER}:{_WORD}"),
    Place(_PASSWORD, ("mysql", "mariadb", "7z", "rar "), rf"\w{{2,12}}{_ARGUMENTS}-p(?=\S)"),
    Place(_PASSWORD, ("sshpass", " login", "mongo"), rf" ?\w{{2,12}}{_ARGUMENTS}-p ?(?![\d:]{{1,20}}+\s)"),
    Place(_PASSWORD, ("redis-cli",), rf"redis-cli{_ARGUMENTS}-a "),
    Place(_PASSWORD, ("sqlcmd", "zip ", "ipmitool", "mosquitto_", "bcp "), rf"\w{{2,14}}{_ARGUMENTS}-P ?"),
    Place(_PASSWORD, ("ldap",), rf"ldap[a-z]{{3,8}}{_ARGUMENTS}-w ?"),
    Place(_PASSWORD, ("smbclient", "lftp"), rf"[a-z]{{4,12}}+{_ARGUMENTS}-[uU] ?[^\s%,]{{1,64}}[%,]{_WORD}"),
    Place(_PASSWORD, ("htpasswd",), r"htpasswd -\w{0,4}b\w{0,4} (?:\S{0,99}[/.]\S{1,99} )?\S{1,64} "),
    Place(_PASSWORD, ("openssl ",), rf"openssl{_ARGUMENTS}-[kK] "),
    Place(_PASSWORD, ("snmp",), rf"snmp[a-z-]{{0,12}}+{_ARGUMENTS}(?:-[cAX]|community) ", Look.MIXED),
    Place("a token", ("vault login",), "vault login ", Look.RANDOM),
    Place(
        "a secret", ("jwt.",), r"""jwt\.(?:sign|verify|encode|decode)\([^\n"']{1,99}, ?(?=["'])""", Look.MIXED
    ),
    Place(_PASSWORD, (" pass:",), r" pass:(?=\S)"),
    Place(
        _PASSWORD,
        ("echo ", "printf "),
        rf"""\w{{4,6}}+ (?:-n )?["']?(?:\w{{1,32}}:)?{_WORD}["']? ?\|"""
        r"[^\n]{0,120}?(?:-stdin|sudo -S|chpasswd|--with-token)",
    ),
    Place(
        _PASSWORD,
        ("identified ",),
        r"""IDENTIFIED (?:WITH \w{1,40} )?BY |identified (?:with \w{1,40} )?by (?=["']\S{1,99};)""",
    ),
    Place(_PASSWORD, ("securestring ",), r"""(?i)securestring (?:-string )?(?=["'])"""),
    Place(_PASSWORD, ("net use",), r"net use(?:r \S{1,64}| [^\n]{0,200}?/user:\S{1,64}) (?!/)", Look.MIXED),
    Place(
        _PASSWORD,
        ("machine ", "default login"),
        r"(?:machine \S{1,200}+|default)\s{1,40}+login\s{1,40}+\S{1,200}+\s{1,40}+password\s{1,40}+",
    ),
    Place(_PASSWORD, ("requirepass ", "masterauth "), r"(?<![^\n])\w{10,11}+ "),
    Place(
        _PASSWORD,
        ("auth", "login(", "credential", "connect"),
        r"""(?i)[a-z]{4,14}(?: ?[=:] ?)?[(\[](?>(?:(?:["'][^"'\n]{1,200}["']|[\w.]{1,40}), ?){1,2})"""
        r"""(?=["'][^\s"']{1,99}["'][)\],])""",
        Look.MIXED,
    ),
    Place(
        _PASSWORD,
        ("login", "log in", "credentials", "creds", "sign in", "账号", "帐号", "账户"),
        r"(?:[^\n/]{0,40}?(?:[:：是为]| with| as| are) ?)[\w.@-]{2,40}+(?: ?/ ?|:)(?![/\d]{1,40}+\s)",
        Look.MIXED,
    ),
    Place("a private key", ('"d":',), r'"d": ?"([\w-]{40,2048}+)"', Look.RANDOM),
)

_LOGIN_IN_URL = r"://[^\s:/\"'<>]{0,256}+:(?!\d{1,5}[/?#])([^\s/\"<>]{1,512})@(?=([\w\[$<{][\w.-]*+))"
_NO_REAL_HOST = r"localhost|127\..*|[^.]*|(?:.*\.)?example\.\w+"

_LINES = (
    ("@tcp(", r"\w:([^\s:\"']{1,128})@tcp\(", Look.WORDS),  # a Go database's address
    (":", r":(?:\d{4,5}|\*):[\w*-]{1,64}+:[A-Za-z_*][\w.@-]{0,64}+:(\S{1,200}+)\r?$", Look.WORDS),  # .pgpass
    (" as the pass", r"""(?<!\S)["'`]?([^\s"'`]{6,80}+)["'`]? as the pass(?:word|phrase)""", Look.MIXED),
)
"""A cue, and a line in which the password comes before anything that tells of it."""


def find(text: str, lower: str) -> Iterator[Secret]:
    for place in _PLACES:
        for cue in place.cues:
            for position in literals.occurrences(cue, lower if cue.isascii() else text):
                if (value := _value(place, text, position)) and value.look >= place.least:
                    yield Secret(value.start, value.end, place.kind)
    yield from _logins_in_urls(text)
    yield from _basic_logins(text, lower)
    yield from _cookies(text, lower)
    yield from _lines(text)


def _value(place: Place, text: str, position: int) -> literals.Literal | None:
    if not (lead := re.compile(place.lead).match(text, position)):
        return None
    return (
        literals.Literal(*lead.span(1), lead[1], quoted=True)
        if lead.lastindex
        else literals.at(text, lead.end())
    )


def _logins_in_urls(text: str) -> Iterator[Secret]:
    for match in re.finditer(_LOGIN_IN_URL, text) if "@" in text else ():
        look = values.look(match[1])
        if look and f"://{match[1]}:" not in match[0]:
            certain = look is Look.RANDOM and not re.fullmatch(_NO_REAL_HOST, match[2])
            yield Secret(*match.span(1), "a password in a URL", certain)


def _basic_logins(text: str, lower: str) -> Iterator[Secret]:
    for position in literals.occurrences("basic ", lower):
        if match := re.compile(r"(?i)basic ([a-z0-9+/]{8,2000}+=*+)").match(text, position):
            try:
                login = binascii.a2b_base64(match[1] + "==").decode()
            except ValueError:
                continue
            if login.isprintable() and values.look(login.partition(":")[2]):
                yield Secret(*match.span(1), _PASSWORD)


def _cookies(text: str, lower: str) -> Iterator[Secret]:
    for header in re.finditer(r"cookie: [^\r\n\"']++", lower):
        for cookie in re.compile(r"(?<![\w.-])(?!_g)[\w.-]++=([^;\s\\]{16,}+)").finditer(
            text, *header.span()
        ):
            if values.look(cookie[1]) is Look.RANDOM:
                yield Secret(*cookie.span(1), "a cookie")


def _lines(text: str) -> Iterator[Secret]:
    for cue, pattern, least in _LINES:
        for match in re.finditer(pattern, text, re.MULTILINE) if cue in text else ():
            if values.look(match[1]) >= least:
                yield Secret(*match.span(1), _PASSWORD)
