"""Making a repository ready for skills: starting one, and the files that we keep in it."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.formats import markdown
from skillsmith.hosts import host_folder_around
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import files
from skillsmith.store.git.repository import Repository, joined
from skillsmith.store.governed import ATTRIBUTES_MARK
from skillsmith.store.home import SETTINGS
from skillsmith.store.skill import Skill

_OWN_SETTINGS = """\
# This repository holds only skills, so each ledger write is committed at once.
commit_ledger: true
"""


def library_of(skill: Skill, library: Path) -> Path:
    """The folder of skills that holds this one; or the skill's own folder, if it stands alone."""
    if skill.folder.is_relative_to(library):
        return library
    if loaded_from := host_folder_around(str(skill.folder)):
        return Path(loaded_from)
    above = skill.up_to_home()[1:] if skill.home.repository else []
    folders = (skill.folder.parent, *map(Path, above))
    return next((folder for folder in folders if folder.name == "skills"), skill.folder)


def place_for(skill: Skill, library: Path) -> Path:
    """Where to start a repository: in the library, unless git tracks part of it; then in the skill."""
    folder, repository = library_of(skill, library), skill.home.repository
    if repository is None:
        return folder
    if not folder.is_relative_to(repository.root) or folder == repository.root:
        return skill.folder
    return skill.folder if repository.tracked(folder.relative_to(repository.root).as_posix()) else folder


def needing_repository(skills: Sequence[Skill]) -> list[Skill]:
    """Those skills of one home that git does not reach, or ignores."""
    repository = skills[0].home.repository
    if repository is None:
        return list(skills)
    ignored = repository.ignored(joined(skill.prefix, "SKILL.md") for skill in skills)
    return [skill for skill in skills if joined(skill.prefix, "SKILL.md") in ignored]


@contextmanager
def starting(folder: Path) -> Iterator[Finding]:
    """Start a repository, and yield a note that says so. It goes again if it gets no commit."""
    made = [
        path for path in (folder / ".git", folder / ".skillsmith", folder / SETTINGS) if not path.exists()
    ]
    new_folder = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder)
    try:
        repository.run("init", "--quiet")
        if folder / SETTINGS in made:
            (folder / SETTINGS).write_text(_OWN_SETTINGS)
        yield Finding("git/started", f"started a git repository in {folder}", "note")
    finally:
        if not (folder / ".git").exists() or repository.commit_of("HEAD") is None:
            for path in made:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            if new_folder and not any(folder.iterdir()):
                folder.rmdir()


def own_files(skills: Sequence[Skill], library: Path) -> Snapshot:
    """What the first commit of these skills brings along, by paths from the repository's root."""
    home = skills[0].home
    wanted = dict(_attributes(skill, library_of(skill, library)) for skill in skills)
    present = files.read(home.root, [*wanted, SETTINGS])
    changed = {}
    for path, lines in wanted.items():
        text = present.text(path)
        if missing := [line for line in lines if line not in text]:
            gap = "\n" if text and not text.endswith("\n") else ""
            changed[path] = text + (gap + "\n".join(missing) + "\n").replace("\n", markdown.newline(text))
    if home.git.head is None and present.text(SETTINGS) == _OWN_SETTINGS:
        changed[SETTINGS] = _OWN_SETTINGS
    return Snapshot.of(changed)


def _attributes(skill: Skill, library: Path) -> tuple[str, list[str]]:
    """The path of a .gitattributes, and its lines. It must not lie in a skill, whose seal would break."""
    root = skill.home.root
    usable = library.is_relative_to(root) and library != skill.folder and not (library / "SKILL.md").exists()
    folder = library if usable else root
    below = "*/**/" if skill.prefix else "/"
    lines = [
        f"{ATTRIBUTES_MARK} both sides of a merge keep their rows",
        *(f"{below}{log} merge=union" for log in LOGS),
    ]
    return (folder / ".gitattributes").relative_to(root).as_posix(), lines
