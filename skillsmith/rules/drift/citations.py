"""Find all that a page writes like a path. Whether the path is meant to be bundled is decided later."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillsmith.rules.drift.document import Page

_SUFFIXES = (
    "md mdx markdown txt rst tex bib sty py sh bash zsh js mjs cjs ts tsx jsx rb pl ps1 R go rs java lua sql "
    "json jsonl yaml yml toml ini cfg conf xml xsd csv tsv html css j2 jinja tmpl tpl template example "
    "png jpg jpeg gif svg webp pdf docx pptx xlsx ipynb ttf otf zip"
)


def _any_suffix() -> str:
    """The suffixes grouped by first letter, as the engine tries alternatives one by one."""
    groups: dict[str, list[str]] = {}
    for suffix in _SUFFIXES.split():
        groups.setdefault(suffix[0], []).append(suffix[1:])
    return "|".join(f"{first}(?:{'|'.join(rests)})" for first, rests in groups.items())


# Each pattern starts with a literal, which the engine finds at memory speed.
_SUFFIX = re.compile(rf"\.(?=[a-zR])(?:{_any_suffix()})(?![\w/(-]|\.\w)", re.A)
_IN_FOLDER = re.compile(
    r"/(?<=[snR}]/)(?:(?<=scripts/)|(?<=assets/)|(?<=\bbin/)|(?<=SKILL_DIR/)|(?<=SKILL_DIR\}/))"
    r"(?>[\w./-]{0,200}\w)(?![/{<$\[_-]|\*(?!\*)|\.\S)",
    re.A,
)
_MODULE = re.compile(r"-m (scripts(?:\.\w+)+)")
_LINK = re.compile(
    r"\](?:\( *(?:<([^<>\n]{1,300})>|((?>(?:[^\s()]|\([^\s()]{0,50}\)){1,300})))(?= *[)\"'])"
    r"|: +(\S{1,300}+)(?= *(?:\n|\")))"
)
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[#/~]|www\.")
# Read from a path's end to its start: `{baseDir}`, `<skill dir>`, `[name]` and `"$DIR"/` are parts of it.
_BACKWARDS = re.compile(r"(?>(?:[\w.+@~$%*/\\-]++|\"(?<=/\")|\}++[^{}\n]*+\{++|>[\w /-]++<|\][\w-]++\[)*)")
# What is stuck to a path's start: Chinese words, or emphasis.
_WORDS_BEFORE = re.compile(r"^[^\x00-\x7f]+(?=[\w.$]+/|[A-Za-z])|^[*@]+(?=[\w$]|\./)")


Form = Literal["link", "path", "tree", "run", "command"]


class Citation(NamedTuple):
    start: int
    end: int
    written: str
    form: Form
    """A link's target, a path in the text, a file in a drawn tree, a path in the policy's `run`, or a
    `skillsmith run` that starts the file."""
    file: str | None = None
    """The skill's own file that it names, if there is one."""


def find(page: Page) -> Iterator[tuple[int, int, str, Form]]:
    """The first four fields of each citation. Most are dropped, so none is made here."""
    text, ends = page.text, set()
    for link in _LINK.finditer(text):
        group = link.lastindex or 0
        defines = group != 3 or re.fullmatch(r" {0,3}\[[^\]^]+", page.before(link.start()))
        if defines and not _URL.match(link[group]):
            target = link[group].partition("#")[0].partition("?")[0]
            ends.add(link.start(group) + len(target))
            yield link.start(group), link.end(group), _unescaped(target), "link"
    for pattern in (_SUFFIX, _IN_FOLDER):
        for tail in pattern.finditer(text):
            start, end = tail.span()
            if end not in ends and (path := _ending_at(text, start, end)):
                ends.add(end)
                yield end - len(path), end, _normal(path), "path"
    for module in _MODULE.finditer(text) if "-m scripts." in text else ():
        yield module.start(), module.end(), module[1].replace(".", "/") + ".py", "path"


def through_variable(page: Page, citation: Citation) -> Iterator[Citation]:
    """After `TOOL=scripts/tool.py`, each `$TOOL` cites that file, unless the page gives it another value."""
    variable = re.search(r"(?<![\w-])(\w++)=[\"']?$", page.before(citation.start)[-60:])
    if variable and len(set(re.findall(rf"\b{variable[1]}=(\S+)", page.text))) == 1:
        for use in re.finditer(rf"\$(?:{variable[1]}\b|\{{{variable[1]}\}})", page.text):
            yield Citation(*use.span(), use[0], "path", citation.file)


def through_skillsmith(page: Page, name: str, script: str) -> Iterator[Citation]:
    """Each `skillsmith run NAME --` cites the script that it starts. What follows is the script's."""
    own_options = r"(?: +(?!--\s)[^\s`#|;&]+){0,12}?"
    for command in re.finditer(rf"skillsmith run {re.escape(name)}{own_options} +--(?=\s)", page.text):
        yield Citation(*command.span(), command[0], "command", script)


def _ending_at(text: str, tail: int, end: int) -> str:
    """The path that ends in the text from `tail` to `end`, or ""."""
    head = _BACKWARDS.match(text[tail - 1 : tail - 201 if tail > 200 else None : -1])
    if not (head and head[0]) or "//" in head[0]:
        return ""
    written = text[tail - head.end() : end]
    return written if written.isascii() and written[0].isalpha() else _WORDS_BEFORE.sub("", written)


def _normal(written: str) -> str:
    if written.startswith("/references/"):  # the slash stands for the skill's folder
        written = written[1:]
    return written.replace('"', "").replace("\\", "/")


def _unescaped(target: str) -> str:
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target)
    return re.sub(r"\\(?=[\W_])", "", target).replace("\\", "/") if "\\" in target else target
