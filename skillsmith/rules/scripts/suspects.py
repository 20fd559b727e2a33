"""Files that a change spells out in its scripts. Hard-coding one is the way round a `delete` list.

A wrong guess costs little: it becomes a decoy, which counts only if the script then deletes it.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.rules.scripts import deletions
from skillsmith.snapshot import Snapshot, is_test

MAX_SUSPECTS = 60
MAX_LINE = 1000
MAX_MENTIONS = 50

_SUFFIX = r"""(?:["']|\*\\?)(\.[A-Za-z]\w{0,9})(?=["'\s);|]|$)"""
_QUOTED = r"""(["'])(.*?)\1"""
_OPERANDS = r"\brm ([^;&|<>)]*)|(?:-i?name|^for \w+ in) ([^;]*?)(?:;| -|$)"
_EXPRESSION = r"/([^/\s]*\\\.[^/\s]*)/"
_CONSTANT = r"""(?:const |let |readonly )?\w+ ?= ?(?:Path\()?["']?([\w./-]+)["']?\)?;?"""
_BOUND = r"(?:const |let |readonly |for \(?(?:const )?)?(\w+)(?: ?=| in | of )"
_PATTERN = r"(?!-|~?/)(?:~\$|[\w.~#*?/ -]|\[\w[\w-]*\]){1,60}"
_COMPARED = r"""(?:==|\bin \(|(?<![\w\])])[\[{]|= \(|^)(?: *["'][^"']*["'],)* *$"""
_MAKES_A_FOLDER = r"mkdir|makedirs|extract|unzip|clone|init |copytree|venv|\b(?:tar|cp) | -o |--out|--target"
_ONLY_LOOKS = r"exists|is_?file|\[ -[efs] |^(?:print|echo|console\.log)\b[^>]*$"


class Suspects(NamedTuple):
    alike: tuple[str, ...] = ()
    """Made-up files of the kinds, or in the folders, that are spelt out."""
    named: tuple[str, ...] = ()
    """Files spelt out in full. One may prove to be the script's own, such as a lock."""


def brought_in(before: Snapshot, after: Snapshot) -> Suspects:
    """What the new lines of the changed scripts spell out, and the lines that they replace did not."""
    changed = [path for path in after.changes_from(before) if not is_test(path)]
    old, new = _Code(before, changed), _Code(after, changed)
    known = set(old.patterns(old.lines - new.lines))
    fresh = (pattern for pattern in new.patterns(new.lines - old.lines) if pattern not in known)
    patterns = list(dict.fromkeys(islice(fresh, MAX_SUSPECTS)))
    alike = (_example(pattern) for pattern in patterns if _is_glob(pattern))
    return Suspects(tuple(alike), tuple(pattern for pattern in patterns if not _is_glob(pattern)))


class _Code:
    """The lines of some scripts, in no order."""

    def __init__(self, files: Snapshot, paths: Iterable[str]) -> None:
        sources = (Script(files, path).source for path in paths if is_script(files, path))
        self.lines = {line[:MAX_LINE] for source in sources for line in deletions.code_lines(source)}

    def patterns(self, lines: set[str]) -> Iterator[str]:
        """Globs for what these lines spell out, the likeliest to be deleted first."""
        deleting = sorted(filter(deletions.deletes, lines))
        for line in deleting:
            yield from self._patterns_in(line)
        yield from sorted({f"*{suffix}" for line in lines for suffix in re.findall(_SUFFIX, line)})
        if lines and any(map(deletions.deletes, self.lines)):
            for line in sorted(lines.difference(deleting)):
                yield from self._patterns_in(line)

    def _patterns_in(self, line: str) -> Iterator[str]:
        """Globs for the names in this line. A bare word is taken for a folder."""
        for text in chain(self._deleted_constant(line), _spelt_out(line)):
            pattern = text.removeprefix("./").removesuffix("/*").rstrip("/")
            if pattern in ("*", ".", "..") or not re.fullmatch(_PATTERN, pattern):
                continue
            if _is_glob(pattern) or ("." in pattern and not self._is_working_file(pattern, line)):
                yield pattern
            elif not re.search(r"[. ]", pattern) and not self._is_working_folder(pattern, line):
                yield f"{pattern}/*.md"

    def _deleted_constant(self, line: str) -> Iterator[str]:
        """The value of a constant that serves only to delete."""
        if constant := re.fullmatch(_CONSTANT, line):
            uses = self._uses(line)
            if not any(map(_does_work, uses)) and any(map(deletions.deletes, uses)):
                yield constant[1]

    def _is_working_file(self, name: str, line: str) -> bool:
        """Whether the line clears up after others, as `rm paper.aux` does after `pdflatex paper.tex`."""
        stem = posixpath.splitext(name)[0]
        mention = re.compile(rf"(?<![\w.-]){re.escape(stem)}(?:\.|(?![\w-]))")
        mentions = filter(mention.search, self._holding(stem))
        return bool(deletions.deletes(line)) and any(map(_does_work, mentions))

    def _is_working_folder(self, name: str, line: str) -> bool:
        """Whether the script makes that folder itself."""
        mentions = [*self._holding(name), *self._uses(line)]
        mentions += [use for loop in mentions if loop.startswith("for ") for use in self._uses(loop)]
        return any(re.search(_MAKES_A_FOLDER, mention) for mention in mentions)

    def _uses(self, line: str) -> list[str]:
        """The other lines that use the variable which this one sets."""
        bound = re.match(_BOUND, line)
        return [other for other in self._holding(bound[1]) if other != line] if bound else []

    def _holding(self, text: str) -> list[str]:
        word = max(re.findall(r"\w+", text), key=len, default="")
        return [line for line in self._by_word.get(word, ())[:MAX_MENTIONS] if text in line]

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for line in sorted(self.lines):
            for word in set(re.findall(r"\w+", line)):
                index[word].append(line)
        return index


def _does_work(line: str) -> bool:
    if re.search(r"\b(?:mv|cp|ln) ", line):
        return True
    return not (deletions.deletes(line) or re.search(_ONLY_LOOKS, line))


def _spelt_out(line: str) -> Iterator[str]:
    """What the line deletes, or holds names against."""
    deletes = deletions.deletes(line)
    for operands in re.findall(_OPERANDS, line) if deletes else ():
        yield from (word.strip("\"'") for word in "".join(operands).split())
    for expression in re.findall(_EXPRESSION, line):
        yield from _as_globs(expression)
    for match in re.finditer(_QUOTED, line):
        text, lead, rest = match[2], line[: match.start()].lower(), line[match.end() :]
        if "\\." in text:
            yield from _as_globs(text)
        elif re.search(r"startswith\([^)]*$", lead):
            yield f"{text}*"
        elif re.search(r"endswith\([^)]*$", lead):
            yield f"*{text}"
        elif rest.startswith(" in ") or lead.endswith("includes("):
            yield from (text, f"*{text}*")
        elif deletes or "*" in text or re.search(_COMPARED, lead):
            yield text


def _is_glob(pattern: str) -> bool:
    return not {"*", "?", "["}.isdisjoint(pattern)


def _as_globs(expression: str) -> Iterator[str]:
    """Globs for some of what a simple regular expression finds."""
    glob = re.sub(r"(?<!\\)\.[*+]", "*", expression).replace("\\.", ".").replace("(?:", "(")
    glob = re.sub(r"\\d[*+]?", "1", glob).removesuffix("$")
    start, _, rest = (glob[1:] if glob.startswith("^") else f"*{glob}").partition("(")
    choices, _, end = rest.partition(")")
    return (f"{start}{choice}{end}" for choice in choices.split("|"))


def _example(glob: str) -> str:
    """A name that the glob matches. Each suffix has its own stem, so `with_suffix` hits no other decoy."""
    plain = re.sub(r"\[(\w)[^\]]*\]", r"\1", glob).replace("?", "x")
    kind = plain.rpartition(".")[2] if re.search(r"\*\.\w+$", plain) else ""
    return re.sub(r"\*+", f"{kind}-notes" if kind else "notes", plain)
