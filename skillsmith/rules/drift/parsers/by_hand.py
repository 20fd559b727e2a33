"""Options that a script picks out of its arguments itself: a shell `case`, or comparisons in any language."""

from __future__ import annotations

import re

from skillsmith.rules.drift.parsers.interface import Interface, Option

_FLAG = r"--?[A-Za-z][\w-]*"
_ARM = re.compile(r"(?:^|;;|\bin\s)[ \t]*+\(?((?:[^\s()|;]++[ \t]*+\|[ \t]*+)*+[^\s()|;]++)[ \t]*+\)")
_COMPARED = re.compile(
    rf"(?:[=!]==?|\bcase|\.(?:includes|indexOf|has|index|startsWith|startswith)\()\s*[\"']({_FLAG})=?[\"']"
    rf"|[\"']({_FLAG})[\"'] (?:not )?in (?:sys\.)?arg"
)
_ARGUMENT = re.compile(r"(?i)arg|\bcase\b|\$\{?\d")


def compared(source: str) -> list[Option]:
    """The flags that the source compares an argument with."""
    return [
        Option((found[1] or found[2],), number)
        for number, line in enumerate(source.split("\n"), 1)
        if "-" in line and _ARGUMENT.search(line)
        for found in _COMPARED.finditer(line)
    ]


def shell(source: str) -> Interface:
    lines = ["" if line.lstrip().startswith("#") else line[:1000] for line in source.split("\n")]
    functions = set(re.findall(r"^[ \t]*(?:function +)?([\w-]+) *(?:\(\)|\{)", "\n".join(lines), re.M))
    options, complete, depth, default_arm = [], True, 0, False
    for number, line in enumerate(lines, 1):
        depth += len(re.findall(r"\bcase\s+\S+\s+in\b", line))
        for arm in _ARM.findall(line) if depth else ():
            patterns = [pattern.strip().replace('"', "").replace("'", "") for pattern in arm.split("|")]
            flags = [re.sub(r"=.*", "", pattern) for pattern in patterns if pattern.startswith("-")]
            if names := tuple(dict.fromkeys(flag for flag in flags if re.fullmatch(_FLAG, flag))):
                options.append(Option(names, number))
            default_arm = any(re.fullmatch(r"-{0,2}\??\*", pattern) for pattern in patterns)
            complete &= all(re.fullmatch(rf"{_FLAG}|-{{1,2}}\??\*?", flag) for flag in flags)
        if default_arm and re.search(r"\bbreak\b|\+=|(\w+)=\"\$\{?\1\b", line):
            complete = False
        default_arm &= ";;" not in line and "esac" not in line
        depth = max(0, depth - len(re.findall(r"\besac\b", line)))
        if re.search(r"\$\{?[@*]|^\s*(?:source|\.) |\bgetopts?\b", line):
            complete &= line.split()[0] in {
                "for",
                "echo",
                "printf",
                *functions,
                *(f"{name}()" for name in functions),
            }
    takes_options = any(set(option.names) - {"-h", "--help"} for option in options)
    return Interface([*options, *compared("\n".join(lines))], complete and takes_options)
