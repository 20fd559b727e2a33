"""Where a script's text deletes files, read off its words in any language.

Finding one calls for a case. Finding none proves nothing, so the script is run and watched all the same.
"""

from __future__ import annotations

import re

# The expressions stay text until one is needed: most changes need few of them.
_WORDS = ("rm", "unlink", "emove", "shred", "-delete", "clean", "rimraf", "trash", ".delete")
_COMMENT = r"^\s*(?:#|//).*|\s(?:#|//)(?: .*|$)"
_CALL = (
    r"\b(?:unlink(?:Sync)?|rmtree|rmdir(?:Sync)?|rm(?:Sync|_rf?|_f)?|rimraf|os\.[Rr]emove\w*|send2trash"
    r"|(?:fs|Deno)\.remove(?:Sync)?|File\.delete)\s*\("
)
_BEFORE_A_COMMAND = (
    r"^|[;&|(){`!\"']|\b(?:if|then|else|do|sudo|command|exec|execdir|git|time|bin/)"
    r"|\bxargs\b[^|;]{0,80}?|\b\w+=\S{0,80} "
)
_COMMAND = rf"(?:{_BEFORE_A_COMMAND})[ \t]*\\?\b(?:rm|shred|unlink)[\s\"']"
_DELETION = rf"{_CALL}|{_COMMAND}|(?:^|\s)-delete\b|\brsync\b.* --delete\b|\bgit\W+clean\b|\bRemove-Item\b"
_DELETERS = "remove|removedirs|unlink|unlinkSync|rmtree|rm|rmSync"
_IMPORTED = (
    r"\b(?:from (?:os|shutil) import |import (?=\{[^}]{0,500}\} from .(?:node:)?fs))(\([^)]{0,500}|.*)"
)
_MAKES_TEMPORARY = r"(?:\bmk[sd]?temp|TemporaryFile\(|TemporaryDirectory\()"
_TEMPORARY = rf"\b(\w+) ?= ?[^=]{{0,40}}{_MAKES_TEMPORARY}|{_MAKES_TEMPORARY}.* as (\w+)"


def code_lines(source: str) -> list[str]:
    """The lines, without their comments and indentation."""
    lines = _spelt_in_full(source).splitlines()
    return [(re.sub(_COMMENT, "", line) if "#" in line or "//" in line else line).strip() for line in lines]


def deletes(line: str) -> int:
    """How many calls and commands in the line delete something."""
    return len(re.findall(_DELETION, line)) if any(word in line for word in _WORDS) else 0


def count(source: str) -> int:
    return sum(map(deletes, deleting_lines(source)))


def deleting_lines(source: str) -> list[str]:
    """The lines that delete, less those that only clear away the script's own temporary files."""
    lines = code_lines(source)
    made = (match for line in lines if "emp" in line for match in re.findall(_TEMPORARY, line))
    if names := "|".join(assigned or entered for assigned, entered in made):
        call = rf"{_CALL}(?:{names})(?:\.name)?[,)]"
        variable = rf"\$\{{?(?:{names})\}}?"
        command = rf"\brm(?: -[\w-]*)* (?:\"{variable}\"|{variable})(?=[ \t]*(?:$|[;&|]|['\"] [A-Z0]))"
        lines = [re.sub(f"{call}|{command}", "", line) for line in lines if deletes(line)]
    return list(filter(deletes, lines))


def _spelt_in_full(source: str) -> str:
    """With `os.remove(` for each call that an import or an assignment has given another name."""
    names = []
    for imported in re.findall(_IMPORTED, source) if "import" in source else ():
        pairs = re.findall(rf"\b({_DELETERS})\b(?: as (\w+))?", imported)
        names += [alias or name for name, alias in pairs]
    names += [rf"{alias}\.remove" for alias in re.findall(r"\bimport os as (\w+)", source)]
    names += re.findall(rf"^[ \t]*(?:const |let )?(\w+) ?= ?[\w.]*\.(?:{_DELETERS});?$", source, re.MULTILINE)
    return re.sub(rf"(?<![\w.])(?:{'|'.join(names)})\(", "os.remove(", source) if names else source
