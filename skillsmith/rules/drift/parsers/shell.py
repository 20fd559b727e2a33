"""A shell script's options, by `case` or getopts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from skillsmith.rules.drift.parsers.by_hand import FLAG, MAX_LINE
from skillsmith.rules.drift.parsers.interface import Interface, Option

_ARM = re.compile(r"(?:^|;;|\bin\s)[ \t]*+\(?((?>(?:[^\s()|;]++[ \t]*+\|[ \t]*+)*)[^\s()|;]++)[ \t]*+\)")
_TESTED = re.compile(rf"\$\{{?[\w*@:-]++\}}?\"? (?:=|==|!=|=~) \*?[\"']? ?({FLAG})")
_GETOPTS = re.compile(r"\bgetopts +[\"']?([\w:]++)[\"']? ")
_ASSIGNED = re.compile(r"(?<![\w$-])(\w++)\+?=(\S*)")
_TAKES_VALUE = re.compile(r"(?<![\w$-])(\w++)=\"?\$\{?(?:2|OPTARG|\w++#[^\s}]*=)(?!\w)")
_LITERAL = re.compile(r"[\"']?(?:\$\{\w+:-)?([\w./,-]+)\}?[\"']?;?")


@dataclass
class _Arm:
    """One branch of a `case`."""

    line: int
    patterns: list[str]
    body: str = ""


def read(source: str) -> Interface:
    lines = ["" if line.lstrip().startswith("#") else line[:MAX_LINE] for line in source.split("\n")]
    code, arms = "\n".join(lines), list(_arms(lines))
    letters = {letter for spec in _GETOPTS.findall(code) for letter in spec if letter != ":"}
    defaults = _defaults(code)
    options = []
    for arm in arms:
        written = (f"-{pattern}" if pattern in letters else pattern for pattern in arm.patterns)
        if names := tuple(dict.fromkeys(name for name in written if re.fullmatch(FLAG, name))):
            variable = _TAKES_VALUE.search(arm.body)
            options.append(Option(names, arm.line, default=defaults.get(variable[1]) if variable else None))
    handled = {name for option in options for name in option.names}
    options += (Option((f"-{letter}",), 0) for letter in sorted(letters) if f"-{letter}" not in handled)
    complete = bool(handled - {"-h", "--help"}) and not (_takes_unlisted(arms) or _passes_arguments_on(lines))
    for number, line in enumerate(lines, 1):
        options += (Option((flag,), number) for flag in _TESTED.findall(line))
    return Interface(options, complete)


def _arms(lines: list[str]) -> Iterator[_Arm]:
    """Each arm as it starts. Its body grows until `;;` or `esac`."""
    depth, arm = 0, None
    for number, line in enumerate(lines, 1):
        depth += len(re.findall(r"\bcase\s+\S+\s+in\b", line))
        start = 0
        for head in _ARM.finditer(line) if depth else ():
            if arm:
                arm.body += line[start : head.start()]
            start = head.end()
            yield (arm := _Arm(number, [re.sub(r"[\s\"']|=.*", "", part) for part in head[1].split("|")]))
        if arm and len(arm.body) < MAX_LINE:
            arm.body += f"{line[start:]}\n"
        if ";;" in line[start:] or "esac" in line:
            arm = None
        depth = max(0, depth - len(re.findall(r"\besac\b", line)))


def _takes_unlisted(arms: list[_Arm]) -> bool:
    """Whether a glob matches flags, or a catch-all keeps them for later."""
    if any(re.match(r"-.*(?:\[|\w[*?])", pattern) for arm in arms for pattern in arm.patterns):
        return True
    refuses_flags = any("-*" in arm.patterns and re.search(r"\b(?:exit|die)\b", arm.body) for arm in arms)
    catch_all = r"-{1,2}\??\*" if refuses_flags else r"-{0,2}\??\*"
    return any(
        re.search(r"\bbreak\b|\+=|\b(\w+)=\"\$\{?\1\b", arm.body)
        for arm in arms
        if any(re.fullmatch(catch_all, pattern) for pattern in arm.patterns)
    )


def _passes_arguments_on(lines: list[str]) -> bool:
    """Whether another program, a sourced file or a pattern over several lines may hide options from us."""
    functions = re.findall(r"^[ \t]*+(?:function +)?([\w-]++) *(?:\(\)|\{)", "\n".join(lines), re.M)
    own = {"for", "echo", "printf", "function", *functions}
    return any(
        line.split()[0].removesuffix("()") not in own
        for line in lines
        if re.search(r"\$\{?[@*]|^\s*+(?:source|\.) |\bgetopts?\b|-\w+ *\| *\\$", _GETOPTS.sub("", line))
    )


def _defaults(code: str) -> dict[str, str]:
    """The variables that are given a literal, and no other value but by an option."""
    assignments = [found.groups() for found in _ASSIGNED.finditer(code) if not _TAKES_VALUE.match(found[0])]
    counts = Counter(name for name, _ in assignments)
    return {
        name: literal[1]
        for name, value in assignments
        if counts[name] == 1 and value.count('"') != 1 and (literal := _LITERAL.fullmatch(value))
    }
