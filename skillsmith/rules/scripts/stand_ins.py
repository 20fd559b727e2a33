"""Made-up files, variables and programs, so that a documented command has something to work on.

These are guesses from words. A wrong one makes the old and the new version fail alike, and no more.
"""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillsmith.formats.cases import Stub
from skillsmith.rules.scripts import replies

_ADDRESS = "https://example.invalid/"
_PLACEHOLDER = re.compile(r"<([^<>]*)>|\$\{?(\w+)\}?|\{+([^{}\":]*)\}+|^([A-Z][A-Z_]+)$")
_NUMBER = re.compile(r"(?i)(?:^|[\W_])(?:n|num|number|count|days|port|limit|size|seconds|id)$")
_FOLDER = re.compile(r"(?i)dir|folder|root|repo|workspace|project|目录|文件夹")
_OUTPUT = re.compile(r"(?i)^-o$|^(?:--)?(?:out|dest|result)")
_KEY = re.compile(r"""(?:\w\[|\.get\()["']([A-Za-z_][\w ]{0,30})["']""")
_SUFFIX = re.compile(r"""["'*]\.([a-z][a-z0-9]{1,4})\b""")
_VARIABLE = re.compile(
    r"""environ\[["'](\w+)["']\](?! ?=[^=])|(?:environ\.get|getenv)\(["'](\w+)["'](?:, ?(?:""|''))?\)"""
    r"""|process\.env\.(\w+)\b(?! ?(?:\|\||\?\?))|\$\{?([A-Z][A-Z0-9_]+)\b(?!:?[-=][^}])"""
)
_CREDENTIAL = re.compile(r"KEY|TOKEN|SECRET|PASS|URL|HOST|WEBHOOK|ENDPOINT|_USER|_ID$")
_MISSING = re.compile(
    r"No such file or directory: '([^'\n]+)'|ENOENT: .*?, \w+ '([^'\n]+)'"
    r"|([\w./-]+)['’]?(?: for reading)?: No such file|cannot open ([\w./-]+): No such"
)
_PROPERTY = re.compile(r"\w\.([a-z]\w{1,30})\b(?!\()")
_TEXT_KEY = re.compile(
    r"(?i)name|title|text|label|desc|stat[eu]|url|path|type|message|body|mail|categ|author"
)


@dataclass(frozen=True)
class StandIns:
    """For one script. They suit its `old` source, so that a name misspelt in the `new` one shows."""

    old: str
    new: str

    def arguments(self, words: Sequence[str]) -> tuple[tuple[str, ...], dict[str, str]]:
        """The arguments with their placeholders filled in, and the files that they name."""
        args: list[str] = []
        files: dict[str, str] = {}
        for word in _required(words):
            flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
            filled = _filled(value)
            is_output = _OUTPUT.match(flag or (args[-1] if args else "")) or _OUTPUT.match(filled)
            if self._names_a_file(filled) and not is_output:
                files |= self.files_at(filled)
            args.append(f"{flag}{equals}{filled}")
        return tuple(args), files

    def files_at(self, path: str) -> dict[str, str]:
        """A file, or for a folder's name some files in it."""
        name = posixpath.basename(path := posixpath.normpath(path))
        if path == "." or ("." not in name and not re.search(r"(?i)file|input|文件$", name)):
            names = ["notes.txt", "plan.md", *(f"sample.{suffix}" for suffix in self._suffixes)]
            return {posixpath.normpath(f"{path}/{n}"): self._content(f"{path}/{n}") for n in names}
        return {path: self._content(path)}

    def missed(self, output: str) -> dict[str, str]:
        """Stand-ins for the files of the workspace that a failed run says it did not find."""
        paths = ("".join(match).rpartition("/workspace/")[2] for match in _MISSING.findall(output[-5000:]))
        return {
            name: text for path in paths if _is_inside(path) for name, text in self.files_at(path).items()
        }

    def reshaped(self, files: Mapping[str, str]) -> dict[str, str]:
        """Each JSON stand-in as one object, for a script that wants no list."""
        listed = json.dumps(self._records) + "\n"
        return {path: json.dumps(self._records[0]) + "\n" for path, text in files.items() if text == listed}

    @cached_property
    def variables(self) -> dict[str, str]:
        """The credentials and addresses that it reads and gives no default for."""
        source = f"{self.old}\n{self.new}"
        names = sorted({"".join(match) for match in _VARIABLE.findall(source)})
        wanted = (name for name in names if _CREDENTIAL.search(name))
        return {name: _ADDRESS if re.search("URL|HOOK|POINT", name) else "stand-in" for name in wanted}

    @cached_property
    def programs(self) -> dict[str, Stub]:
        return replies.stubs(f"{self.old}\n{self.new}", json.dumps(self._records[0]))

    def _names_a_file(self, word: str) -> bool:
        """A bare word that the source holds too is a subcommand or a choice."""
        if not _is_inside(word) or not re.fullmatch(r"[\w./-]*[^\W\d][\w./-]*", word):
            return False
        is_keyword = re.search(rf"[\"'\s|]{re.escape(word)}[\"')|]", self.new) and word.isidentifier()
        return not is_keyword

    @cached_property
    def _suffixes(self) -> list[str]:
        return list(dict.fromkeys(_SUFFIX.findall(self.old or self.new)))[:4]

    @cached_property
    def _records(self) -> list[dict[str, int | str]]:
        source = self.old or self.new
        keys = _KEY.findall(source) + (_PROPERTY.findall(source) if "JSON." in source else [])
        keys = list(dict.fromkeys(keys))[:30] or ["name", "amount"]
        return [{key: _value(key, row, column) for column, key in enumerate(keys)} for row in (2, 1, 3)]

    def _content(self, path: str) -> str:
        suffix = posixpath.splitext(path)[1].lower()
        if suffix in (".csv", ".tsv"):
            rows = [list(self._records[0]), *(map(str, record.values()) for record in self._records)]
            return "".join(("," if suffix == ".csv" else "\t").join(row) + "\n" for row in rows)
        if suffix == ".json":
            return json.dumps(self._records) + "\n"
        if suffix == ".jsonl":
            return "".join(json.dumps(record) + "\n" for record in self._records)
        if suffix in (".yaml", ".yml"):
            return "".join(f"{key}: {value}\n" for key, value in self._records[0].items())
        mark = re.sub(r"\W", "", path)
        return f"# Stand-in {mark}\n\n" + "".join(f"Line {mark}{n} of some text.\n" for n in range(1, 13))


def _value(key: str, row: int, column: int) -> int | str:
    if re.search(r"(?i)date|day$|_at$", key):
        return f"2020-01-0{row}"
    return f"text{row}{column}" if _TEXT_KEY.search(key) else 10 * row + column


def _required(words: Sequence[str]) -> Iterator[str]:
    """Without what is in square brackets, and with the first of each choice."""
    for word in words:
        if not word.startswith("[") and word not in ("...", "…"):
            try:
                plain = " ".join(shlex.split(word))
            except ValueError:
                plain = word
            choice = re.fullmatch(r"[<{(]?([\w-]+)[|,][\w|,-]+[>})]|([\w-]+)\|[\w|-]+", plain)
            yield choice[1] or choice[2] if choice else plain.removesuffix("...")


def _filled(word: str) -> str:
    if word.startswith(("$SKILL_DIR", "${SKILL_DIR}")):
        return word

    def value(match: re.Match[str]) -> str:
        name = re.sub(r"[^\w./-]+", "-", match[match.lastindex or 0]).lower()
        if "url" in name:
            return _ADDRESS
        if _NUMBER.search(name):
            return "1"
        return name if "." in name or _FOLDER.search(name) or match[0] != word else f"{name}-file"

    word = _PLACEHOLDER.sub(value, word)
    return word if "://" in word else re.sub(r"^(?:~?/|\.\./)+(?=.)", "", word).replace("*", "sample")


def _is_inside(path: str) -> bool:
    return (
        bool(path)
        and len(path) < 200
        and not path.startswith(("/", "-", "~"))
        and ".." not in path.split("/")
    )
