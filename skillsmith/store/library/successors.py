"""What became of a name that a skill gave up, by `rename`, `new --replace` or `git mv`.

An installer knows only the author's name, and writes each new version under that one.
"""

from __future__ import annotations

from itertools import takewhile
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.snapshot import CHANGELOG
from skillsmith.store.git.repository import joined
from skillsmith.store.governed import SEAL_MARK, looks_governed, may_be_governed
from skillsmith.store.library.names import package_of
from skillsmith.store.skill import Skill


def successor(skill: Skill) -> Skill | None:
    """The governed skill of the same package that used to have this one's name. `skill` need not exist."""
    home = skill.home
    if home.repository is None or looks_governed(skill) or not may_be_governed(skill):
        return None
    history, package = home.seals(home.git.head), package_of(skill.folder.parent)
    namesakes = history.named(skill.name)
    last = next((s for s in namesakes if package_of((home.root / s.prefix).parent) == package), None)
    if last is None or history.is_released(last.prefix):
        return None
    lineage = history.of(last.seal.skill)
    for prefix in dict.fromkeys(s.prefix for s in takewhile(lambda s: s.prefix != last.prefix, lineage)):
        began = [s.commit for s in lineage if s.prefix == prefix][-1]
        left = home.git.read(f"{began}:{joined(last.prefix, CHANGELOG)}") or b""
        later = Skill(home.root / prefix, home, skill.cwd, skill.found_by_name)
        is_copy = SEAL_MARK.encode() in left
        if not is_copy and Path(prefix).name != skill.name and looks_governed(later):
            return later
    return None


def reinstalled(skill: Skill, later: Skill) -> Finding:
    """For a skill that is there under a name which `later` gave up."""
    message = f"{skill.name} is now {later.name}, and this is a copy under the old name"
    hint = (
        f"if it is the author's new version, merge it with `skillsmith update {later.handle}`; "
        f"if it is another skill, `skillsmith adopt {skill.handle}`"
    )
    return Finding("library/old-name", message, "warning", path=".", hint=hint)
