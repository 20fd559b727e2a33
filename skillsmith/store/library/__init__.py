"""Finding skills, by name or by path."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from skillsmith import hosts
from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.store import files
from skillsmith.store.git.repository import find_root, is_root
from skillsmith.store.governed import may_be_governed
from skillsmith.store.home import Home
from skillsmith.store.library.discovery import Scanner
from skillsmith.store.library.names import Surroundings
from skillsmith.store.skill import Skill

DRAFT_OWNERS = "draft-owners"
"""Beside `drafts`: a file for each draft, with the path from there to its skill."""


@dataclass
class Selection:
    skills: list[Skill]
    problems: list[Finding]
    """Links that lead nowhere and folders that can't be read. They never stop the rest."""
    folders: list[Path]
    """The library's folders, if all of it is selected."""
    around: Surroundings = field(repr=False)

    @property
    def homes(self) -> list[Home]:
        return list(dict.fromkeys(skill.home for skill in self.skills))


class Library:
    """Every skill that agents would load in `cwd`. It holds no state: each call looks at the disk afresh.

    That is skills/, .agents/skills/, .claude/skills/ and the like, from `cwd` up to the repository's root and
    in the packages below. With `user` it is the user's own skills instead. `folder`, or else
    $SKILLSMITH_SKILLS, narrows it to one folder. Inside a draft, the search starts from its skill.
    """

    def __init__(
        self, folder: str | Path | None = None, *, cwd: str | Path | None = None, user: bool = False
    ) -> None:
        self.cwd = Path(cwd or _current_folder()).resolve()
        skill = next(filter(None, map(drafted, (self.cwd, *self.cwd.parents))), None)
        self._start = skill or self.cwd
        self._nearest = _holding(skill) if skill else _nearest(self.cwd)
        variable = os.environ.get("SKILLSMITH_SKILLS")
        self.user = user and not folder
        self.is_narrowed = not self.user and bool(folder or variable)
        usual = self._resolved(variable or self._nearest)
        self.folder = self._resolved(_users_first() if self.user else folder or usual)
        """The library's main folder, where `new` puts a skill."""
        self._is_usual = not self.user and self.folder == usual
        """Whether a command line with no option has the same main folder."""
        self._narrowed_by_variable = self._is_usual and bool(variable)

    @property
    def home(self) -> Home:
        root = find_root(self.folder)
        return Home(root or self.folder, in_git=root is not None, cwd=self.cwd)

    def surroundings(self) -> Surroundings:
        return Surroundings(self._start, self._nearest)

    def folders(self, around: Surroundings | None = None) -> list[Path]:
        """All of the library's folders that exist, with links resolved."""
        if self.is_narrowed:
            return [self.folder] if self.folder.is_dir() else []
        around = around or self.surroundings()
        tops = around.users if self.user else (*around.above, *around.below)
        return list(dict.fromkeys(map(self._resolved, tops)))

    def find(self, name: str, *, to_read: bool = False) -> Skill:
        """The one skill that a name or a path stands for. A draft's path stands for its skill.

        A name must mean the same skill to the project and to every host. Only `to_read` it, the hosts decide.
        """
        around = self.surroundings()
        folder = self._locate(name, around, to_read=to_read)
        return self._skills([drafted(folder) or folder], around, by_name=not _is_path(name))[0]

    def select(
        self,
        names: Sequence[str] = (),
        *,
        nested: bool = True,
        required: bool = True,
        around: Surroundings | None = None,
    ) -> Selection:
        """The whole library, or the named skills and all skills below the named folders.

        Without `nested`, a skill's own folder stands for that skill alone, and so does its draft. Unless it
        is `required`, a library that does not exist is an empty one.
        """
        around = around or self.surroundings()
        scanner, tops = around.scanner, [] if names else self.folders(around)
        problems: list[Finding] = []
        folders = [folder for top in tops for folder in scanner.below(top, problems)]
        if required and not (names or folders or self.folder.is_dir()):
            raise self.absent()
        by_name = True
        for name in names:
            path = self._resolved(name)
            path = path if nested else drafted(path) or path
            is_folder = path.is_dir() and (_is_path(name) or not self._has(name, around))
            is_skill = is_folder and os.access(path, os.R_OK) and scanner.skill_in(path)
            below = scanner.below(path, problems) if is_folder and (nested or not is_skill) else []
            folders += below or [path if is_skill == path else self._locate(name, around)]
            by_name = by_name and not (is_folder or _is_path(name))
        shown = {replace(one, path=self.shown(one.path or "")) for one in problems}
        skills = self._skills({str(folder): folder for folder in folders}.values(), around, by_name=by_name)
        return Selection(skills, sorted(shown, key=lambda one: one.path or ""), tops, around)

    def once_named(self, name: str) -> list[Skill]:
        """The folders where a skill of this name was ever sealed, newest first: ours, then the user's own."""
        found = []
        for top in dict.fromkeys((self.folder, *map(self._resolved, self.surroundings().users))):
            home = Home(root, in_git=True, cwd=self.cwd) if (root := find_root(top)) else None
            if home and may_be_governed(Skill(top / name, home, self.cwd)):
                prefixes = dict.fromkeys(one.prefix for one in home.seals(home.git.head).named(name))
                found += [Skill(home.root / prefix, home, self.cwd) for prefix in prefixes]
        return found

    def reaches(self, skill: Skill) -> bool:
        """Whether a skill is in the library, or in one of the agents' own folders."""
        around = self.surroundings()
        if (
            skill.folder.parent == self.folder
            and around.scanner.entry(self.folder, skill.name) == skill.folder
        ):
            return True  # The usual place, which takes no search.

        def holds(tops: Iterable[Path]) -> bool:
            return any(skill.folder in around.scanner.below(top, []) for top in tops)

        agents = (self.home.root / name for name in hosts.HOST_FOLDERS)
        return holds((self.folder, *agents, *around.users)) or holds(self.folders(around))

    def scope(self, names: Sequence[str] = ()) -> str:
        """What to add to a command line so that it selects these skills again."""
        words = [*names, *["--user"] * self.user]
        if self.is_narrowed and not self._narrowed_by_variable:
            words += ["--skills", self.shown(self.folder)]
        return "".join(f" {shlex.quote(word)}" for word in words)

    def how_to_list(self) -> str:
        """A name finds the user's own skills too, so those are listed where the project has none."""
        scope = self.scope() or " --user" * (not self.folders() and bool(self.surroundings().users))
        return f"see the names with `skillsmith list{scope}`"

    def shown(self, path: str | Path) -> str:
        """An absolute path, as it is best shown to the user."""
        return "." if str(path) == str(self.cwd) else str(path).removeprefix(f"{self.cwd}/")

    def as_typed(self, folder: str) -> tuple[Skill, str]:
        """The skill in a folder, and what finds it from here: its name if that will do, else its path."""
        with suppress(SkillsmithError):
            if (skill := self.find(Path(folder).name)).folder == Path(folder):
                return skill, skill.name
        return self.find(folder), folder

    def skill_at(self, folder: Path) -> Skill:
        """The skill in a folder that may not exist yet."""
        return self.skills_at([folder])[0]

    def skills_at(self, folders: Iterable[Path]) -> list[Skill]:
        folders, around = list(folders), self.surroundings()
        tops = [self.folder] if self.is_narrowed else [self.folder, *map(self._resolved, around.above)]
        by_name = all(any(map(folder.is_relative_to, tops)) for folder in folders)
        return self._skills(folders, around, by_name=by_name)

    def absent(self) -> Unusable:
        """The error for a library that does not exist."""
        if self.user:
            message = f"you have no skills in {' or '.join(hosts.all_user_skill_folders())}"
            return Unusable(Finding("skill/no-library", message, hint="leave out --user for the project's"))
        hint = (
            "use `--skills .` for skills anywhere below this folder, `--user` for your own, "
            "or start with `skillsmith new NAME --description TEXT`"
        )
        return Unusable(Finding("skill/no-library", f"there is no library at {self.folder}", hint=hint))

    def _resolved(self, path: str | Path) -> Path:
        return Path(os.path.realpath(self.cwd / os.path.expanduser(path)))

    def _has(self, name: str, around: Surroundings) -> bool:
        return bool(around.named(self.folders(around), name))

    def _locate(self, name: str, around: Surroundings, *, to_read: bool = False) -> Path:
        path, skill_in = self._resolved(name), around.scanner.skill_in
        if _is_path(name) and (folder := skill_in(path.parent if files.is_main(path.name) else path)):
            return folder
        if self.is_narrowed or self.user:
            found = around.named(self.folders(around), name) or around.named(around.users, name)
        else:
            found = around.meanings(name, hosts_only=to_read)
        if len(found) > 1:
            paths = " and ".join(map(self.shown, found))
            message = f"`{name}` names more than one skill: {paths}"
            raise Unusable(Finding("skill/ambiguous", message, hint="give the path instead of the name"))
        if found:
            return found[0]
        tops = [*self.folders(around), *around.users]
        if folder := next(filter(None, map(skill_in, (*(top / name for top in tops), path))), None):
            return folder
        known = [skill.name for top in tops for skill in around.scanner.below(top, [])]
        raise Unusable(self._missing(name, known))

    def _missing(self, name: str, known: list[str]) -> Finding:
        from difflib import get_close_matches

        from skillsmith.store import plugins

        if _is_path(name):
            hint = "give a folder that holds a SKILL.md, or a skill's name"
            return Finding("skill/not-found", f"there is no skill at {name}", hint=hint)
        fate = self._fate(name)
        if not fate and (installed := plugins.named(name)):
            return installed
        close = get_close_matches(name, known, n=1)
        hint = fate or (f"did you mean `{close[0]}`?" if close else self.how_to_list())
        where = self.folder if self.is_narrowed else "the library"
        return Finding("skill/not-found", f"there is no skill `{name}` in {where}", hint=hint)

    def _fate(self, name: str) -> str | None:
        """What became of a governed skill that had this name."""
        from skillsmith.store.library.successors import successor

        for former in self.once_named(name)[:1]:
            if later := successor(former):
                return f"it is now called `{later.name}`"
            history = former.home.seals(former.home.git.head)
            if not (former.folder.exists() or history.is_released(former.prefix)):
                handle = self.skill_at(former.folder).handle
                return f"it was removed; `skillsmith restore {handle}` brings it back"
        return None

    def _skills(self, folders: Iterable[Path], around: Surroundings, *, by_name: bool) -> list[Skill]:
        """`by_name` says that the library finds these by name. A bare command line may still find others."""
        folders = sorted(folders, key=str)
        names = Counter(folder.name for folder in folders)
        by_name = by_name and (self._is_usual or (self.user and not os.environ.get("SKILLSMITH_SKILLS")))
        rivals = [] if self._narrowed_by_variable or not by_name else [*around.above, *around.users]
        taken = [around.scanner.folders_in(top) for top in rivals]
        homes: dict[Path, Home] = {}
        inside = f"{self.folder}/"

        @cache
        def home_of(place: str) -> Home:
            if place.startswith(inside) and not is_root(place):
                return home_of(os.path.dirname(place))
            top = (root := find_root(Path(place))) or Path(place)
            return homes.setdefault(top, Home(top, in_git=root is not None, cwd=self.cwd))

        skills = []
        for folder in folders:
            home = home_of(str(folder) if is_root(folder) else os.path.dirname(folder))
            name, path = folder.name, str(folder)
            is_alone = names[name] == 1 and all(others.get(name, path) == path for others in taken)
            skills.append(Skill(folder, home, self.cwd, by_name and is_alone and not name.startswith("-")))
        return skills


def _is_path(name: str) -> bool:
    return "/" in name or name in (".", "..") or files.is_main(name)


def drafted(folder: Path) -> Path | None:
    """The folder of the skill that this one is the draft of."""
    if folder.parts[-3:-2] != ("drafts",):
        return None
    note = Path(folder.parents[2], DRAFT_OWNERS, *folder.parts[-2:])
    return Path(os.path.normpath(folder / os.fsdecode(note.read_bytes()))) if note.is_file() else None


def _current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        message = "the current folder no longer exists"
        hint = "`cd` to your project; a draft's folder goes away when it is applied"
        raise Unusable(Finding("file/unusable", message, hint=hint)) from None


def _users_first() -> str:
    folders = hosts.all_user_skill_folders()
    return next(filter(os.path.isdir, folders), folders[0])


def _holding(skill: Path) -> Path:
    """The library that a skill is in."""
    if find_root(skill) == skill:
        return skill
    nearest = _nearest(skill.parent)
    return nearest if skill.is_relative_to(nearest) else skill.parent


def _only_shows_others(folder: Path) -> bool:
    """Whether it holds nothing but links, as a folder that `link` has made does."""
    with suppress(OSError), os.scandir(folder) as entries:
        return all(entry.is_symlink() for entry in entries)
    return False


def _nearest(cwd: Path) -> Path:
    """Outside a repository the search stops below the home folder, whose skills are not the project's."""
    root = find_root(cwd)
    for folder in (cwd, *cwd.parents):
        if root is None and folder == Path.home() != cwd:
            break
        if (folder / "skills").is_dir():
            return folder / "skills"
        if found := [folder / name for name in hosts.AGENT_FOLDERS if (folder / name).is_dir()]:
            return min(found, key=_only_shows_others)
        if folder == root:
            return root if root.name == "skills" or Scanner().skill_in(root) else root / "skills"
    return cwd if Scanner().skill_in(cwd) else cwd / "skills"
