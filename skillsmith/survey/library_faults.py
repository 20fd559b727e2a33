"""Faults of the library as a whole: shadowed skills, replaced links, and governed skills that are gone."""

from __future__ import annotations

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress, groupby
from pathlib import Path

from skillsmith import hosts
from skillsmith.findings import Finding, SkillsmithError
from skillsmith.store.git.repository import find_root
from skillsmith.store.governed import has_our_attributes
from skillsmith.store.home import Home
from skillsmith.store.library import Library, Selection, links, removals, successors
from skillsmith.store.library.names import Surroundings, package_of
from skillsmith.store.library.removals import Removal
from skillsmith.store.skill import Skill
from skillsmith.survey.head_start import searched

BySkill = dict[Skill, list[Finding]]
"""Findings as a rule gives them, for `Skill.place`."""


def placed(found: Mapping[Skill, Sequence[Finding]]) -> list[Finding]:
    return [finding for skill, own in found.items() for finding in skill.place(own)]


def select_with_gone(library: Library, names: Sequence[str]) -> tuple[Selection, BySkill]:
    """As `Library.select`, with findings for the governed skills that the library has lost."""
    selection = library.select(names, required=False, around=None if names else searched(library))
    gone = {} if names else _gone(library, selection)
    if not (selection.skills or gone or library.folder.is_dir()):
        raise library.absent()
    return selection, gone


def staged_removals(library: Library, index: str | None = None) -> list[Finding]:
    """The governed skills that committing the index would remove. Git names `index` to its hooks."""
    home = Home(find_root(library.cwd) or library.cwd, in_git=True)
    found = removals.from_index(home, {"GIT_INDEX_FILE": index} if index else None)
    return placed({_former(library, home, one): [_removal(one, being_committed=True)] for one in found})


def removed_since(library: Library, home: Home, start: str, present: Sequence[Skill]) -> list[Finding]:
    """The governed skills that a commit had and the library lacks. A reviewer sees the confirmed ones too."""
    gone: BySkill = {}
    for removal in _removals(home, present, since=start):
        skill = _former(library, home, removal)
        hint = "if that is a mistake: `skillsmith restore {skill}`"
        message = f"the governed skill {removal.prefix or '.'} was removed"
        gone[skill] = [replace(_removal(removal), message=message, hint=hint)]
    return placed(gone)


def clashes(library: Library, selection: Selection, governed: Sequence[bool]) -> BySkill:
    """The selected skills whose name another has or has given up, and those that have lost a link."""
    around = selection.around
    selected = {str(skill.folder): skill for skill in selection.skills}
    near = [*around.above, *around.users]
    further = [] if library.user or library.is_narrowed or not selection.folders else around.below
    found: BySkill = defaultdict(list)
    replaced = set()
    for top in dict.fromkeys(Path(os.path.realpath(top)) for top in (*near, *further)):
        now = around.scanner.folders_in(top)
        for name, target in links.made_in(top).items():
            if (
                now.get(name) != target
                and (skill := selected.get(target))
                and _is_replaced(around, top, name, skill)
            ):
                found[skill].append(_replaced(library, top / name))
                replaced.add(around.scanner.entry(top, name))
    for skill, finding in _under_old_names(selection.skills, governed):
        found[skill].append(finding)
    for tops in (near, *(list(own) for _, own in groupby(further, package_of))):
        for name, skills in around.namesakes(tops).items():
            rivals = [skill for skill in skills if skill not in replaced]
            if len(rivals) > 1 and _compete(around, tops, name):
                for own in [folder for folder in rivals if str(folder) in selected][:1]:
                    others = [folder for folder in rivals if folder != own]
                    loaded = around.loaded(name) if tops is near else {}
                    found[selected[str(own)]].append(_shadowed(library, name, others, loaded))
    return found


def _under_old_names(skills: Sequence[Skill], governed: Sequence[bool]) -> Iterator[tuple[Skill, Finding]]:
    """A large library is mostly governed or not at all, and in neither case is a file read for each skill."""
    ours = {skill.home for skill in compress(skills, governed)}
    ours |= {home for home in {skill.home for skill in skills} if home.scratch.exists()}
    for skill, is_governed in zip(skills, governed, strict=True):
        if not is_governed and skill.home in ours:
            with suppress(SkillsmithError):  # What ails git is reported with each governed skill.
                if later := successors.successor(skill):
                    yield skill, successors.reinstalled(skill, later)


def _is_replaced(around: Surroundings, top: Path, name: str, skill: Skill) -> bool:
    """Whether something else stands in a link's place. Just deleting a link is how one unlinks."""
    return around.scanner.entry(top, name) != skill.folder and (top / name).exists()


def _compete(around: Surroundings, tops: Sequence[Path], name: str) -> bool:
    """Whether skills of this name hide each other. Those of different packages don't."""
    places = [top for top in tops if around.scanner.entry(top, name)]
    if any(top in around.users for top in places):
        return True
    packages = groupby(sorted(places, key=package_of), package_of)
    return any(len({around.scanner.entry(top, name) for top in own}) > 1 for _, own in packages)


def _replaced(library: Library, link: Path) -> Finding:
    message = f"its link {library.shown(link)} was replaced, so agents load what is there instead"
    is_users = str(link.parent) in map(os.path.realpath, hosts.all_user_skill_folders())
    hint = (
        "if that is the author's new version, merge it with `skillsmith update {skill}`; "
        f"if not, move it away and run `skillsmith link {{skill}}{' --user' * is_users}`"
    )
    return Finding("link/replaced", message, "warning", path=".", hint=hint, subject=str(link))


def _shadowed(library: Library, name: str, others: list[Path], loaded: Mapping[str, list[Path]]) -> Finding:
    message = f"`{name}` is also the name of {' and '.join(map(library.shown, others))}"
    message += "".join(f"; {choice}" for choice in _choices(library, loaded))
    typed = shlex.quote(name)
    hint = (
        "rename one; or remove one, and show the other to every host with "
        f"`skillsmith link {typed}{' --user' * library.user}`; "
        f"if one is the author's new version, merge it with `skillsmith update {typed} --from DIR`"
    )
    return Finding("library/shadowed", message, "warning", path=".", hint=hint, subject=name)


def _choices(library: Library, loaded: Mapping[str, list[Path]]) -> Iterator[str]:
    """Which host loads which skill, in words."""
    by_choice = defaultdict(list)
    for host, skills in loaded.items():
        if skills:
            by_choice[" and ".join(map(library.shown, skills))].append(hosts.HOSTS[host].title)
    for choice, names in by_choice.items():
        yield f"{' and '.join(names)} load{'s' * (len(names) == 1)} {choice}"


def _gone(library: Library, selection: Selection) -> BySkill:
    homes = {home.root: home for home in (library.home, *selection.homes)}
    for root in filter(None, map(find_root, selection.folders)):
        homes.setdefault(root, Home(root, in_git=True))
    project = None if library.user or library.is_narrowed else selection.around.root
    tops = [library.folder, *selection.folders]
    gone: BySkill = {}
    for home in homes.values():
        # Reading the seals' history is slow in a large repository, and needless in one that we never touched.
        is_ours = home.scratch.exists() or any(map(has_our_attributes, (home.root, *tops)))
        if is_ours or not selection.skills:
            with suppress(SkillsmithError):  # What ails git is reported with each skill that is left.
                for removal in _removals(home, selection.skills):
                    skill = _former(library, home, removal)
                    if home.root == project or any(map(skill.folder.is_relative_to, tops)):
                        gone[skill] = [_removal(removal, is_link=skill.folder.is_symlink())]
    return gone


def _removals(home: Home, present: Sequence[Skill], since: str | None = None) -> list[Removal]:
    """`present` may be only a part of the repository's skills, and one that moved to the rest is not gone."""
    if not removals.from_disk(home, present, since=since):
        return []
    everywhere = Library(cwd=home.root).select(required=False).skills
    return removals.from_disk(home, [*present, *everywhere], since=since)


def _former(library: Library, home: Home, removal: Removal) -> Skill:
    return Skill(home.root / removal.prefix, home, library.cwd, found_by_name=False)


def _removal(removal: Removal, *, being_committed: bool = False, is_link: bool = False) -> Finding:
    """Removing a skill is the owner's right, so it is a warning."""
    path = removal.prefix or "."
    line = shlex.quote(f"{removals.TRAILER}: {path}")
    if removal.commit:
        what, confirm = f"was removed in {removal.commit[:7]}", f"`git commit --allow-empty -m {line}`"
    elif being_committed:
        what, confirm = "is removed by this commit", f"add the line {line} to the message"
    else:
        what, confirm = "is gone", f"commit that with the line {line} in the message"
    back = "bring it back with `skillsmith restore {skill}`"
    if is_link:
        back = "a link stands in its place; if an installer made that, run `skillsmith update {skill}`"
    hint = f"{back}; or, if you meant it, {confirm}"
    message = f"the governed skill {path} {what}"
    return Finding("guard/trace", message, "warning", path=".", hint=hint, subject="removed")
