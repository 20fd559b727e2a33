"""A skill's scripts, each read only as far as a question about it requires."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from skillsmith.rules.drift.parsers.interface import Interface
from skillsmith.snapshot import Snapshot

MAX_BYTES = 1_000_000
_CODE = re.compile(
    r"\.(?:pyw?|(?:ba|z|fi)?sh|[mc]?[jt]s|[jt]sx|rb|p[lm]|php|lua|r|psm?1|bat|cmd|go|rs|java|kt|swift"
    r"|c|cc|cpp|cs|awk|applescript)"
)
_NEVER_CODE = re.compile(r"\.(?:mdx?|markdown|txt|rst|json|ya?ml|toml|csv|png|jpe?g|gif|svg|pdf)")
_DECLARED = re.compile(r"add_argument\(\s*((?:[\"']-[\w-]+[\"'],?\s*)+)")


def is_script(files: Snapshot, path: str) -> bool:
    """Code by its suffix, its shebang or its mode. The mode alone doesn't make a document or data code."""
    if path not in files:
        return False
    suffix = _suffix(path)
    if _CODE.fullmatch(suffix) or (files.modes[path] == "executable" and not _NEVER_CODE.fullmatch(suffix)):
        return True
    return files.read(path).removeprefix(b"\xef\xbb\xbf").startswith(b"#!")


class Script:
    def __init__(self, files: Snapshot, path: str) -> None:
        self.path = path
        self._files = files

    @cached_property
    def source(self) -> str:
        data = self._files.read(self.path)
        text = data.decode(errors="replace").removeprefix("\ufeff") if len(data) <= MAX_BYTES else ""
        return text.replace("\r\n", "\n") if "\r" in text else text

    @cached_property
    def plainly_declared(self) -> frozenset[str]:
        """Flags that need no parse to be cleared: argparse declares them, and there are no subcommands."""
        if "add_subparsers" in self.source:
            return frozenset()
        return frozenset(re.findall(r"-[\w-]+", " ".join(_DECLARED.findall(self.source))))

    def mentions(self, flags: list[str]) -> bool:
        """Whether one of the flags is written in the source, or named as typer and getopts name them."""
        return any(
            flag in self.source or f"{flag.lstrip('-').replace('-', '_')}:" in self.source for flag in flags
        )

    @cached_property
    def interface(self) -> Interface:
        suffix = _suffix(self.path)
        shebang = "" if suffix else self.source[:200].partition("\n")[0]
        if suffix == ".py" or re.match(r"#!.*\b(?:python|uv run)", shebang):
            from skillsmith.rules.drift.parsers import python

            return python.read(self.source)
        if suffix in (".sh", ".bash", ".zsh") or re.match(r"#!.*\b(?:ba|z|da)?sh\b", shebang):
            from skillsmith.rules.drift.parsers import shell

            return shell.read(self.source)
        from skillsmith.rules.drift.parsers import by_hand

        return Interface(by_hand.compared(self.source))


class Scripts(dict[str, Script]):
    def __init__(self, files: Snapshot) -> None:
        super().__init__()
        self._files = files

    def __missing__(self, path: str) -> Script:
        return self.setdefault(path, Script(self._files, path))


def may_be_read(path: str | None) -> bool:
    """Whether a file's name leaves it open that we can read all its options."""
    if path is None:
        return False
    return path.endswith((".py", ".sh", ".bash", ".zsh")) or "." not in path.rpartition("/")[2]


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
