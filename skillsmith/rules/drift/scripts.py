"""A skill's scripts, each read only as far as a question about it requires."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from skillsmith.rules.drift.parsers.interface import Interface
from skillsmith.snapshot import Snapshot

MAX_BYTES = 1_000_000
CODE = frozenset(
    ".py .pyw .sh .bash .zsh .fish .js .mjs .cjs .jsx .ts .mts .cts .tsx .rb .pl .pm .php .lua .r .ps1 .psm1 "
    ".bat .cmd .go .rs .java .kt .swift .c .cc .cpp .cs .awk .applescript".split()
)
_NEVER_CODE = frozenset(
    ".md .mdx .markdown .txt .rst .json .yaml .yml .toml .csv .png .jpg .jpeg .gif .svg .pdf".split()
)
_DECLARED = re.compile(r"add_argument\(\s*((?:[\"']-[\w-]+[\"'],?\s*)+)")


def is_script(files: Snapshot, path: str) -> bool:
    """Code by its suffix, its shebang or its mode. The mode alone doesn't make a document or data code."""
    if path not in files:
        return False
    suffix = _suffix(path)
    if suffix in CODE or (files.modes[path] == "executable" and suffix not in _NEVER_CODE):
        return True
    return files.read(path).removeprefix(b"\xef\xbb\xbf").startswith(b"#!")


class Script:
    def __init__(self, files: Snapshot, path: str) -> None:
        self.path = path
        self._files = files

    @cached_property
    def source(self) -> str:
        data = self._files.read(self.path)
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n") if len(data) <= MAX_BYTES else ""

    @cached_property
    def plainly_declared(self) -> frozenset[str]:
        """Flags that need no parse to be cleared: argparse declares them, and there are no subcommands."""
        if "add_subparsers" in self.source:
            return frozenset()
        return frozenset(re.findall(r"-[\w-]+", " ".join(_DECLARED.findall(self.source))))

    @cached_property
    def interface(self) -> Interface:
        suffix = _suffix(self.path)
        shebang = "" if suffix else self.source[:200].partition("\n")[0]
        if suffix == ".py" or re.match(r"#!.*\b(?:python|uv run)", shebang):
            from skillsmith.rules.drift.parsers import python

            return python.read(self.source)
        from skillsmith.rules.drift.parsers import by_hand

        if suffix in (".sh", ".bash", ".zsh") or re.match(r"#!.*\b(?:ba|z|da)?sh\b", shebang):
            return by_hand.shell(self.source)
        return Interface(by_hand.compared(self.source))


class Scripts(dict[str, Script]):
    def __init__(self, files: Snapshot) -> None:
        super().__init__()
        self._files = files

    def __missing__(self, path: str) -> Script:
        return self.setdefault(path, Script(self._files, path))


def may_be_read(path: str | None) -> bool:
    """Whether a file's name leaves it open that we can read all its options."""
    return path is not None and (path.endswith((".py", ".sh", ".bash", ".zsh")) or "." not in path[-9:])


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
