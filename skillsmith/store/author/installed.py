"""What an installer has left: a copy over a skill's folder, or in the place of one of its links."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from skillsmith import hosts
from skillsmith.findings import Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.kinds import Kind
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.seal import Seal
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store.author.base import last_taken
from skillsmith.store.baseline import Baseline, has_seal
from skillsmith.store.git.repository import pathspec
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library, links
from skillsmith.store.library.names import package_of
from skillsmith.store.skill import Skill


def governed(library: Library, name: str) -> Skill:
    """The governed skill of this name, even if it is gone or agents now load an installer's copy."""
    found, failure = None, None
    try:
        found = library.find(name)
    except Unusable as error:
        if not error.findings[0].is_(Kind.NOT_FOUND | Kind.AMBIGUOUS):
            raise
        failure = error
    if found and Baseline(found).entries:
        return found
    home = found.home if found and found.home.repository else library.home
    sealings = home.seals(home.head).named(Path(name).name)
    typed = [Path(os.path.abspath(top / name)) for top in (library.folder, library.cwd)]
    places = [*typed, *(home.root / sealing.prefix for sealing in sealings)]
    places += [one.folder for one in library.once_named(name)] if failure and "/" not in name else []
    is_ambiguous = failure is not None and failure.findings[0].is_(Kind.AMBIGUOUS)
    if is_ambiguous:
        places = library.surroundings().meanings(name)
    # A link that an installer put in the folder's place is not followed.
    folders = dict.fromkeys(place.parent.resolve() / place.name for place in places)
    ours = [skill for skill in map(library.skill_at, folders) if _was_here(skill) and Baseline(skill).entries]
    ours = [skill for skill in ours if found is None or skill.folder.resolve() == found.folder]
    if ours and (len(ours) == 1 or not is_ambiguous):
        return ours[0]
    if failure:
        raise failure
    assert found
    return found


def _was_here(skill: Skill) -> bool:
    return not (skill.folder.is_symlink() and looks_governed(skill))


def is_text(files: Snapshot, path: str) -> bool:
    try:
        return files.modes.get(path) not in (None, "link") and files.text(path) is not None
    except Unusable:
        return False


def seals_in(files: Snapshot) -> list[Seal]:
    try:
        return [entry.seal for entry in Changelog.of(files).entries]
    except Unusable:
        return []


def lacks_section(files: Snapshot) -> bool:
    """Whether there is a SKILL.md to read, and it has no Self-reflection section."""
    try:
        return files.main in files and not SkillMd.of(files).section
    except Unusable:
        return False


def has_foreign_logs(baseline: Baseline) -> bool:
    """Whether the folder's changelog is that of an author who governs the skill too.

    It then has seals that git has never seen, and lacks some that git has.
    """
    skill, own = baseline.skill, set(seals_in(baseline.logs))
    repository = skill.home.repository
    if not (own and repository and baseline.head) or repository.under_way:
        return False
    committed = set(seals_in(repository.files(baseline.head, skill.prefix, baseline.logs.modes)))
    return bool(committed - own) and any(baseline.commit_of(seal) is None for seal in own - committed)


def with_our_logs(baseline: Baseline) -> Baseline:
    """The skill with the logs that git has, if those in its folder are the author's."""
    if not (has_foreign_logs(baseline) and baseline.head):
        return baseline
    skill = baseline.skill
    logs = skill.home.git.files(baseline.head, skill.prefix, LOGS)
    return Baseline(skill, baseline.files.without_logs().overlaid(logs))


def lost_its_logs(baseline: Baseline) -> bool:
    """Whether the whole folder was replaced. No edit of the skill does that."""
    return not looks_governed(baseline.skill) or has_foreign_logs(baseline)


def written_over(baseline: Baseline) -> Snapshot:
    """The copy in the folder. If that was not emptied first, the files that we added are left out."""
    found = baseline.skill.committable()[0].frozen()
    if lost_its_logs(baseline) or (ours := last_of_ours(baseline)) is None:
        return found
    base, changed = last_taken(baseline, ours, found).files, set(found.changes_from(ours))
    return found.without_logs().only(lambda path: path in base or path in changed)


def is_overwritten(baseline: Baseline) -> bool:
    """Whether the folder holds somebody else's copy of the skill, and not an edit of ours."""
    if has_foreign_logs(baseline):
        return True
    if baseline.sealed or not is_text(baseline.files, baseline.files.main):
        return False
    if not looks_governed(baseline.skill):  # A section that we wrote is no part of an author's copy.
        return "skillsmith" not in (SkillMd.of(baseline.files).section or "")
    sealed = baseline.files_of(baseline.newest)
    return lacks_section(baseline.files) and not (sealed and lacks_section(sealed))


def last_of_ours(baseline: Baseline) -> Snapshot | None:
    """The files as git last had them before they were overwritten, with any edits that nobody has sealed."""
    skill, since = baseline.skill, baseline.commit_of(baseline.newest)
    if baseline.head and since:
        later = skill.home.git.run("rev-list", f"{since}..{baseline.head}", "--", pathspec(skill.prefix))
        for commit in (*later.split(), since):
            files = skill.in_commit(commit)
            if has_seal(files) and files.main in files and not lacks_section(files):
                return files.without_logs()
    return baseline.files_of(baseline.newest)


def copies(library: Library, skill: Skill) -> list[Path]:
    """Where agents should find this skill through a link, and now find another of its name.

    The link was made by `link` on this machine, or is in git.
    """
    around, found = library.surroundings(), []
    for top in dict.fromkeys(Path(os.path.realpath(top)) for top in (*around.above, *around.users)):
        path = top / skill.name
        if path != skill.folder and around.scanner.entry(top, skill.name) not in (None, skill.folder):
            found += [path] if _was_linked(skill, path, skill.home.head) else []
    return list(dict.fromkeys([*found, *behind_link(skill)]))


def displaced_by(library: Library, copy: Skill) -> Skill | None:
    """The governed skill that has lost a link to this one. The reverse of `copies`."""
    around = library.surroundings()
    folders = [one for one in around.named([*around.above, *around.users], copy.name) if one != copy.folder]
    ours = filter(looks_governed, library.skills_at(folders))
    return next((one for one in ours if copy.folder in map(Path.resolve, copies(library, one))), None)


def lost_links(library: Library, skill: Skill) -> list[Path]:
    """The links that a removed skill had: those made on this machine, and those that git had beside it."""
    repository, around = skill.home.git, library.surroundings()
    removal = repository.run("rev-list", "-1", "HEAD", "--", pathspec(skill.prefix)).strip()
    project = package_of(skill.folder.parent)
    tops = (*around.above, *around.users, *(project / top for top in hosts.HOST_FOLDERS))
    paths = dict.fromkeys(top.resolve() / skill.name for top in tops)
    return [
        path
        for path in paths
        if not os.path.lexists(path) and _was_linked(skill, path, f"{removal}^" if removal else None)
    ]


def _was_linked(skill: Skill, path: Path, commit: str | None) -> bool:
    """Whether `link` made this path on this machine, or else the commit has it, as a link to the skill."""
    was = links.made_in(path.parent).get(skill.name)
    if was is None and commit and path.is_relative_to(skill.home.root):
        target = skill.home.git.read(f"{commit}:{path.relative_to(skill.home.root)}")
        was = os.path.normpath(path.parent / os.fsdecode(target)) if target else None
    return was == str(skill.folder)


def former_names(baseline: Baseline) -> list[str]:
    names = dict.fromkeys(Path(prefix).name for prefix in baseline.earlier_prefixes)
    return [name for name in names if name and name != baseline.skill.name]


def under_former_names(library: Library, baseline: Baseline) -> list[Path]:
    """The copies, and the links to them, that an installer has put under a name which the skill gave up."""
    skill, around = baseline.skill, library.surroundings()
    tops = dict.fromkeys(top.resolve() for top in (skill.folder.parent, *around.above, *around.users))
    paths = (top / name for name in former_names(baseline) for top in tops if around.scanner.entry(top, name))
    return [
        path
        for path in paths
        if (later := Baseline(library.skill_at(path.resolve())).successor) and later.folder == skill.folder
    ]


def take_away(skill: Skill, paths: list[Path]) -> list[Path]:
    """Remove an installer's folders and links. Returns where the folders are kept."""
    kept = []
    for path in paths:
        if path.is_symlink():
            path.unlink()
        elif path.exists():
            kept.append(Path(shutil.move(path, skill.home.aside(f"{skill.name}-installed"))))
    return kept


def behind_link(skill: Skill) -> list[Path]:
    """Where the skill's own folder has become a link: its target, if agents of this project load that."""
    target = skill.folder.resolve()
    project = package_of(skill.folder.parent)
    is_loaded = any(target.parent == project / top for top in hosts.HOST_FOLDERS)
    return [target] if skill.folder.is_symlink() and is_loaded else []


def link_again(skill: Skill, paths: list[Path]) -> list[Path]:
    """Make these lead to the skill. Returns where the folders that stood there are kept."""
    kept = take_away(skill, paths)
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        is_near = path.is_relative_to(skill.home.root)
        path.symlink_to(os.path.relpath(skill.folder, path.parent) if is_near else skill.folder)
    links.remember(dict.fromkeys(paths, skill.folder))
    return kept
