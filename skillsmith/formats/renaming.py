"""A skill's own files under another name. `pdf` is also a word, so only sure mentions change."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.formats.skill_md import SkillMd
from skillsmith.snapshot import Snapshot

_END = r"(?![\w-]|\.\w)"


def renamed(files: Snapshot, old: str, new: str) -> Snapshot:
    """With the new name in the frontmatter, the title, our commands, and paths that lead to the folder."""
    name = re.escape(old)
    leads = (r"\bskillsmith [a-z]+ ", r"\bskills/", rf"(?<![\w.])\.\./(?={name}/)", rf"^# `?(?={name}`?\r?$)")
    sure = re.compile(rf"(?m)({'|'.join(leads)}){name}{_END}")
    changed = {
        path: sure.sub(lambda match: match[1] + new, text).encode(errors="surrogateescape")
        for path, text in _texts(files)
        if sure.search(text)
    }
    files = files.replacing(changed)
    return files.replacing({files.main: SkillMd.of(files).with_field("name", new).text})


def mentions(files: Snapshot, name: str) -> list[str]:
    """Each place, as `path:line`, that has the name as a word."""
    word = re.compile(rf"(?<![\w.-]){re.escape(name)}{_END}")
    return [
        f"{path}:{number}"
        for path, text in _texts(files)
        for number, line in enumerate(text.split("\n"), 1)
        if word.search(line)
    ]


def _texts(files: Snapshot) -> Iterator[tuple[str, str]]:
    for path, mode in files.modes.items():
        if mode != "link" and b"\0" not in (data := files.read(path)):
            yield path, data.decode(errors="surrogateescape")
