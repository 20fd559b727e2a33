"""Options that a script picks out of its arguments itself: a shell `case`, or comparisons in any language."""

from __future__ import annotations

import re

from skillsmith.rules.drift.parsers.interface import Interface, Option

_MAX_LINE = 1000
_FLAG = r"--?[A-Za-z][\w-]*"
_ARM = re.compile(r"(?:^|;;|\bin\s)[ \t]*+\(?((?:[^\s()|;]++[ \t]*+\|[ \t]*+)*+[^\s()|;]++)[ \t]*+\)")
_COMPARED = re.compile(
    rf"(?:[=!]==?|\bcase|\.(?:includes|indexOf|has|index|startsWith|startswith)\()\s*[\"']({_FLAG})=?[\"']"
    rf"|[\"']({_FLAG})[\"'] (?:not )?in (?:sys\.)?arg"
)
_TESTED = re.compile(rf"\$\{{?[\w*@:-]++\}}?\"? (?:=|==|!=|=~) \*?[\"']? ?({_FLAG})")
_ARGUMENT = re.compile(r"(?i)arg|\bcase\b|\$\{?\d")


def compared(source: str) -> list[Option]:
    """The flags that the source compares an argument with."""
    return [
        Option((found[1] or found[2],), number)
        for number, line in enumerate(source.split("\n"), 1)
        if "-" in line and len(line) < _MAX_LINE and _ARGUMENT.search(line)
        for found in _COMPARED.finditer(line)
    ]


def shell(source: str) -> Interface:
    lines = ["" if line.lstrip().startswith("#") else line[:_MAX_LINE] for line in source.split("\n")]
    options, complete, depth, in_catch_all = [], not _passes_arguments_on(lines), 0, False
    for number, line in enumerate(lines, 1):
        depth += len(re.findall(r"\bcase\s+\S+\s+in\b", line))
        for arm in _ARM.findall(line) if depth else ():
            patterns = [re.sub(r"[\s\"']|=.*", "", pattern) for pattern in arm.split("|")]
            if names := tuple(dict.fromkeys(name for name in patterns if re.fullmatch(_FLAG, name))):
                options.append(Option(names, number))
            in_catch_all = any(re.fullmatch(r"-{0,2}\??\*", pattern) for pattern in patterns)
            complete &= not any(re.match(r"-.*(?:\[|\w[*?])", pattern) for pattern in patterns)
        keeps_the_rest = in_catch_all and re.search(r"\bbreak\b|\+=|\b(\w+)=\"\$\{?\1\b", line)
        complete &= not (keeps_the_rest or (depth and line.endswith("|\\")))
        in_catch_all &= ";;" not in line and "esac" not in line
        depth = max(0, depth - len(re.findall(r"\besac\b", line)))
    complete &= any(set(option.names) - {"-h", "--help"} for option in options)
    tested = (
        Option((flag,), number) for number, line in enumerate(lines, 1) for flag in _TESTED.findall(line)
    )
    return Interface([*options, *tested], complete)


def _passes_arguments_on(lines: list[str]) -> bool:
    """Whether another program, a sourced file or getopts may take options that we don't see."""
    functions = re.findall(r"^[ \t]*+(?:function +)?([\w-]++) *(?:\(\)|\{)", "\n".join(lines), re.M)
    own = {"for", "echo", "printf", "function", *functions}
    passing = (line for line in lines if re.search(r"\$\{?[@*]|^\s*+(?:source|\.) |\bgetopts?\b", line))
    return any(line.split()[0].removesuffix("()") not in own for line in passing)
