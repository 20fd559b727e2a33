"""Made-up files, variables and programs, so that a documented command has something to work on.

These are guesses from words. A wrong one makes the old and the new version fail alike, and no more.
"""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from skillsmith.formats.cases import Stub
from skillsmith.frozen import Frozen
from skillsmith.rules.scripts import replies
from skillsmith.rules.scripts.samples import Samples, mark_of

_ADDRESS = "https://example.invalid/"
_PLACEHOLDER = re.compile(r"<([^<>]*)>|\$\{?(\w+)\}?|\{+([^{}\":]*)\}+|^([A-Z][A-Z_]+)$")
_NUMBER = re.compile(r"(?i)(?:^|[\W_])(?:n|num|number|count|days|port|limit|size|seconds|id)$")
_FOLDER = re.compile(r"(?i)dir|folder|root|repo|workspace|project|目录|文件夹")
_OUTPUT = re.compile(r"(?i)^-o$|^(?:--)?(?:out|dest|result)")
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
_NAMED_FOLDER = re.compile(
    r"""(?:listdir|scandir|walk|readdir(?:Sync)?|isdir)\(["']([\w/-]+)["']|(?:-d|\bfind) +"?(\w[\w/-]*)"?\s"""
    r"""|(?<![\w$}/.-])(\w[\w/-]*)"?/[\w-]*\*|Path\(["']([\w/-]+)["']\)\.(?:r?glob|iterdir)"""
)
_ASSIGNED = re.compile(r"""\b(\w+) ?= ?(?:Path\()?["']?(\w[\w/-]*)["']?\)?;?$""", re.MULTILINE)
_LISTED = re.compile(
    r"""\b(\w+)\.(?:r?glob|iterdir)|(?:listdir|scandir|walk|readdir(?:Sync)?)\((?=(\w+))"""
    r"""|\$\{?(\w+)\}?"?/[\w-]*\*|(?:-d|find) +"?\$\{?(\w+)"""
)
_DATA_FILE = re.compile(r"""["'= ]([\w.][\w/.-]*\.(?:jsonl?|[ct]sv|ya?ml|txt|md|log))["'\s]""")
_ASKS_IF_THERE = re.compile(r"exists(?:Sync)?\(|is_?file\(|FileNotFoundError|ENOENT|\[ (?:! )?-[efs] ")
_TIDIES_NAMES = re.compile(r"\.(?:lower|toLowerCase|replace(?:All)?|sub)\(|\btr |\$\{\w+(?:,,|//)")
_FILE_NAME = re.compile(r"[\w/.-]*\w\.[a-z]\w{1,4}\b")


class StandIns(Frozen):
    """For one script. They suit its `old` source, so that a name misspelt in the `new` one shows."""

    old: str
    new: str
    text: str = ""
    """The old version's SKILL.md. Real data has the fields that it names, whether or not they were read."""
    for_new_command: bool = False
    """The old version can't run it, and so is no guide to the fields that it needs."""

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
            names += ["sample2.json"] * ("json" in self._suffixes)  # Each may be one record.
            if _TIDIES_NAMES.search(self.old):
                names.append(f"Untidy Name_1.{next(iter(self._suffixes), 'txt')}")
            if re.search(r"\\d|\[0-9\]|%Y", self.old or self.new):
                names += [f"sample-2020-01-02.{suffix}" for suffix in self._suffixes]
            return {(one := posixpath.normpath(f"{path}/{n}")): self._samples.content(one) for n in names}
        return {path: self._samples.content(path)}

    @cached_property
    def workspace(self) -> dict[str, str]:
        """Some files at the top, and in each folder that the script looks through by name."""
        source = self.old or self.new
        folders = ["".join(match) for match in _NAMED_FOLDER.findall(source)]
        listed = {"".join(match) for match in _LISTED.findall(source)}
        folders += [value for name, value in _ASSIGNED.findall(source) if name in listed]
        inside = [folder for folder in dict.fromkeys(folders) if _is_inside(folder)][:3]
        found = (self.files_at(folder).items() for folder in (".", *inside))
        return {path: text for files in found for path, text in files}

    @cached_property
    def optional(self) -> dict[str, str]:
        """The data files that it names, if it asks whether a file is there: its state, or its settings."""
        names = _DATA_FILE.findall(self.old) if _ASKS_IF_THERE.search(self.old) else []
        return {name: self._samples.content(name) for name in [*dict.fromkeys(filter(_is_inside, names))][:3]}

    def missed(self, output: str) -> dict[str, str]:
        """Stand-ins for the files of the workspace that a failed run says it did not find."""
        said, source = output[-5000:], self.old or self.new
        paths = ["".join(match).rpartition("/workspace/")[2] for match in _MISSING.findall(said)]
        if not paths:  # It may say so in its own words, on its last line.
            last = said.strip().rpartition("\n")[2][:300]
            paths = [
                name for name in _FILE_NAME.findall(last) if name in source and "usage" not in last.lower()
            ]
        return {
            name: text for path in paths if _is_inside(path) for name, text in self.files_at(path).items()
        }

    def reshaped(self, files: Mapping[str, str]) -> dict[str, str]:
        """Each JSON stand-in as one object, for a script that wants no list."""
        lists = {path: json.loads(text) for path, text in _made_up_json(files).items() if text[0] == "["}
        return {
            path: json.dumps(records[path.endswith("2.json")], indent=1) + "\n"
            for path, records in lists.items()
        }

    def as_text(self, files: Mapping[str, str]) -> dict[str, str]:
        """Each JSON stand-in with its numbers in quotes, for a script that takes one for a string."""
        return {path: re.sub(r'(?<=": )(\d+)', r'"\1"', text) for path, text in _made_up_json(files).items()}

    @cached_property
    def variables(self) -> dict[str, str]:
        """The credentials and addresses that it reads and gives no default for."""
        source = f"{self.old}\n{self.new}"
        names = sorted({"".join(match) for match in _VARIABLE.findall(source)})
        wanted = (name for name in names if _CREDENTIAL.search(name))
        return {name: _ADDRESS if re.search("URL|HOOK|POINT", name) else "stand-in" for name in wanted}

    @cached_property
    def programs(self) -> dict[str, Stub]:
        return replies.stubs(f"{self.old}\n{self.new}", json.dumps(self._samples.records("")[0]))

    def _names_a_file(self, word: str) -> bool:
        """A bare word that the source has as a string or a label is a subcommand or a choice."""
        if not _is_inside(word) or not re.fullmatch(r"[\w./-]*[^\W\d][\w./-]*", word):
            return False
        return not (word.isidentifier() and re.search(rf"([\"']){word}\1|[\s|]{word}[)|]", self.new))

    @cached_property
    def _samples(self) -> Samples:
        return Samples(self.old, self.new, self.text, self.for_new_command)

    @cached_property
    def _suffixes(self) -> list[str]:
        return list(dict.fromkeys(_SUFFIX.findall(self.old or self.new)))[:4]


def _made_up_json(files: Mapping[str, str]) -> dict[str, str]:
    return {
        path: text
        for path, text in files.items()
        if path.endswith(".json") and re.search(rf'"text\d+{mark_of(path)}"', text)
    }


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
