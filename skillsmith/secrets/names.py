"""Values that are called a secret: `password=...`, `--token ...`, "the password is ..."."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from skillsmith.secrets import columns, literals
from skillsmith.secrets.fit import Link, fits
from skillsmith.secrets.literals import Literal
from skillsmith.secrets.roles import Name, Role, names_in
from skillsmith.secrets.secret import Secret

# Each of these leads from the end of a name to the start of its value.
_CLOSE = r"""(?>(?:\\*+["'`]|\*\*)?)[\])]?+"""
_GAP = r"[ \t]{0,40}+"
_TYPE = r"(?:\[\d*\]|:[ ]?[\w&'\[\]<>?| ]{2,24}?(?=[ ]?=)|[ ](?:string|As[ ]String))"
_GIVES = rf"""(?x)
    {_CLOSE} ,?\s{{1,40}}+ (?:\{{[^{{}}]{{0,200}}?)?            # name: DB_PASSWORD, and then value: ...
        \\?["']?(?:[vV]alue|default)\\?["']? {_GAP} [:=]
  | {_CLOSE} {_GAP} (?:\|\||\?\?|or\b|\?:) (?=[ ]?["']) | :-(?=\S)                # a fallback
  | {_CLOSE} {_TYPE}? {_GAP} (?:=>|[:?]=|<-|=(?![=~])|:(?!:)|：|%3[dD])
        (?:\*\*(?=[ ]) | {_GAP}[|>][-+]?\r?\n | [ ]!!\w+)?     # the end of bold type; YAML's block or tag
  | (?P<element> (?:["']|[ ][\w:]+="[^"\n]{{0,40}}")? > (?:<!\[CDATA\[|(?!\s*<))
               | </key>\s{{0,40}}<string> | </name>\s{{0,40}}<value> )
"""
_BESIDE = rf"""(?x)
    \((?=[@bu]?["']) | \\?["']{_GAP},{_GAP}(?=\\?["'])          # an argument
  | {_CLOSE}{_GAP}\|(?=[ ])                                     # the next cell
  | [ \t] (?:[07][ ])?                                          # a router gives the encoding first
"""
_NEXT_LINE = rf"""(?x)
    (?:(?!\[redacted)[^\n]){{0,30}}? [:：=(] {_GAP} \r?\n \s{{0,40}}+ (?:```\w*+\s++)?
    (?=[^\s:=]{{6,200}}+ =*+ \r?(?:\n|\Z))
"""
_SAYS = r"""(?x)
    [^\n.;。；]{0,60}? (?: \b(?:is|was|to|be|now|remains|reads)(?:[ ](?:now|still|just|currently))?:?[ ]
                        | :[ ] | [ ][-=–—][ ] | [是为為成：][了:：]? )
  | [ ]?[(（]
  | (?=[!-~]) (?<=[^ -~])                                       # Chinese needs no space
"""
_NEARBY = r"""(?xa)
    (?: (?![.;,|][ ] | \w["']?[ ]?[:=]) [^\n。] ){1,60}? (?<![\w+/=.:\#@%-])
    (?=[\w+/-]{20}) (?!(?:[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f-]{36})(?![\w-]))
"""
"""A long value later in the clause, unless it has a name of its own or the form of a digest or UUID."""
_ANOTHER_THING = r"""(?xi)
    (?<![a-z]) (?:id|hash|sha\d*|md5|digest|commit|fingerprint|checksum|uuid|request|trace|name|version|file
                 |username|address|contract|public|revision|build|job|run|etag|redacted) (?![a-z])
  | 哈希|指纹|提交|编号|用户名|账号|公钥|版本
"""
"""With one of these on the way, the value is no longer the name's."""


def find(text: str, lower: str) -> Iterator[Secret]:
    found = range(0)
    for name in names_in(text, lower):
        if name.start in found:
            continue
        fitting = (value for value, link in _candidates(text, name) if fits(value, name, link))
        if value := next(fitting, None):
            found = range(value.start, value.end)
            yield Secret(value.start, value.end, name.role.value)
        elif name.role is not Role.KEY and not name.is_ambiguous:
            yield from _column(text, name)


def _candidates(text: str, name: Name) -> Iterator[tuple[Literal, Link]]:
    """What the name may be the name of, closest first."""
    if given := _follow(_GIVES, text, name):
        yield given[0], _assignment(name, *given)
    elif beside := _follow(_BESIDE, text, name):
        value, way = beside
        is_option = name.text.startswith("-") and way[0] == " "
        is_argument = value.quoted and (name.text.isupper() or name.text.startswith(("set", "with")))
        yield value, Link.SETTING if is_option or is_argument else Link.MENTION
    if below := _follow(_NEXT_LINE, text, name):
        yield below[0], Link.MENTION
    if name.is_ambiguous or (name.role is Role.KEY and name.text.lower() != "key"):
        return
    if (said := _follow(_SAYS, text, name)) and not re.search(_ANOTHER_THING, said[1][0]):
        value, way = said
        is_spelt_out = way[0].strip(" :：") in ("is", "是", "为") and (value.quoted or value.text.isdigit())
        yield value, Link.SETTING if is_spelt_out else Link.MENTION
    near = None if name.role is Role.KEY else _follow(_NEARBY, text, name)
    if near and not re.search(_ANOTHER_THING, near[1][0]):
        yield near[0], Link.NEARBY


def _follow(pattern: str, text: str, name: Name) -> tuple[Literal, re.Match[str]] | None:
    """The value that the pattern leads to from the name, and the way there."""
    way = re.compile(pattern).match(text, name.end)
    return (value, way) if way and (value := literals.at(text, way.end())) else None


def _assignment(name: Name, value: Literal, way: re.Match[str]) -> Link:
    text = way.string
    if value.quoted or way["element"]:
        return Link.SETTING
    is_parameter = name.text.startswith("-") or text[name.start - 1 : name.start] in ("?", "&", ";")
    if way[0] == "=" and (name.text.isupper() or is_parameter):
        return Link.SETTING
    ends_line = re.compile(r"[ \t]{0,40}+(?:[\r\n#]|\Z)").match(text, value.end)
    is_variable_or_label = re.fullmatch(r"[a-z]++(?>(?:_[a-z]++|[A-Z][a-z]++)+)|[A-Z][a-z]++", value.text)
    return Link.SETTING if ends_line and not is_variable_or_label else Link.ASSIGNMENT


def _column(text: str, name: Name) -> Iterator[Secret]:
    cells = columns.below(text, name.start, name.end)
    for cell in takewhile(lambda cell: fits(cell, name, Link.MENTION), cells):
        yield Secret(cell.start, cell.end, name.role.value)
