"""Finding skills, by name or by path."""

from __future__ import annotations

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from skillsmith.findings import Finding, Unusable
from skillsmith.store import files
from skillsmith.store.git import find_root, is_root
from skillsmith.store.home import AGENT_FOLDERS, Home
from skillsmith.store.skill import Skill

FOLDERS = ("skills", *AGENT_FOLDERS)
MAX_DEPTH = 40
DRAFT_OWNERS = "draft-owners"
"""Beside `drafts`: a file for each draft, with the path from there to its skill."""

Index = Callable[[Path], dict[str, list[Path]]]
"""Gives the skills below a folder, by name."""


@dataclass
class Selection:
    skills: list[Skill]
    problems: list[Finding] = field(default_factory=list)
    """Links that lead nowhere and folders that can't be read. They never stop the rest."""

    @property
    def homes(self) -> list[Home]:
        return list(dict.fromkeys(skill.home for skill in self.skills))


class Library:
    """A folder of skills. It holds no state: each call looks at the disk afresh.

    The folder is `folder`, else $SKILLSMITH_SKILLS, else the nearest of skills/, .agents/skills/ and
    .claude/skills/ from `cwd` up to the repository's root. Inside a draft, the search starts from its skill.
    """

    def __init__(self, folder: str | Path | None = None, *, cwd: str | Path | None = None) -> None:
        self.cwd = Path(cwd or _current_folder()).resolve()
        self._drafted = next(filter(None, map(drafted, (self.cwd, *self.cwd.parents))), None)
        default = os.environ.get("SKILLSMITH_SKILLS") or (
            _holding(self._drafted) if self._drafted else _nearest(self.cwd)
        )
        self.folder = self._resolved(folder or default)
        self._is_default = self.folder == self._resolved(default)

    @property
    def home(self) -> Home:
        root = find_root(self.folder)
        return Home(root or self.folder, in_git=root is not None)

    def find(self, name: str) -> Skill:
        """The one skill that a name or a path stands for. A draft's path stands for its skill."""
        folder = self._locate(name, _index)
        by_name = self._is_default and not _is_path(name)
        return self._skills([drafted(folder) or folder], by_name=by_name)[0]

    def select(self, names: Sequence[str] = (), *, nested: bool = True) -> Selection:
        """The whole library, or the named skills and all skills below the named folders.

        Without `nested`, a skill's own folder stands for that skill alone, and so does its draft.
        """
        if not names and not self.folder.is_dir():
            hint = (
                "use `--skills .` for skills anywhere below this folder, "
                "or start with `skillsmith new NAME --description TEXT`"
            )
            raise Unusable(Finding("skill/no-library", f"there is no library at {self.folder}", hint=hint))
        problems: list[Finding] = []
        folders: list[Path] = [] if names else list(discover(self.folder, problems))
        by_name, index = self._is_default, cache(_index)
        for name in names:
            path = self._resolved(name)
            path = path if nested else drafted(path) or path
            is_folder = path.is_dir() and (_is_path(name) or name not in index(self.folder))
            below = (
                list(discover(path, problems)) if is_folder and (nested or not _skill_folder(path)) else []
            )
            folders += below or [
                path if is_folder and _skill_folder(path) == path else self._locate(name, index)
            ]
            by_name = by_name and not (is_folder or _is_path(name))
        shown = {replace(one, path=(one.path or "").removeprefix(f"{self.cwd}/")) for one in problems}
        return Selection(
            self._skills(set(folders), by_name=by_name), sorted(shown, key=lambda one: one.path or "")
        )

    def scope(self, names: Sequence[str] = ()) -> str:
        """What to add to a command line so that it selects these skills again."""
        folder = "." if self.folder == self.cwd else str(self.folder).removeprefix(f"{self.cwd}/")
        words = [*names, *(() if self._is_default else ("--skills", folder))]
        return "".join(f" {shlex.quote(word)}" for word in words)

    def skill_at(self, folder: Path) -> Skill:
        """The skill in a folder that may not exist yet."""
        return self.skills_at([folder])[0]

    def skills_at(self, folders: Iterable[Path]) -> list[Skill]:
        folders = list(folders)
        return self._skills(
            folders, by_name=self._is_default and all(f.is_relative_to(self.folder) for f in folders)
        )

    def _resolved(self, path: str | Path) -> Path:
        return Path(os.path.realpath(self.cwd / os.path.expanduser(path)))

    def _locate(self, name: str, index: Index) -> Path:
        path = self._resolved(name)
        if _is_path(name) and (folder := _skill_folder(path.parent if files.is_main(path.name) else path)):
            return folder
        libraries = (self.folder, *(Path.home() / folder for folder in AGENT_FOLDERS))
        known: list[dict[str, list[Path]]] = []
        for library in libraries:
            known.append(index(library))
            found = known[-1].get(name, [])
            if len(found) > 1:
                paths = " and ".join(skill.shown(".") for skill in self.skills_at(found))
                message = f"`{name}` names more than one skill: {paths}"
                raise Unusable(Finding("skill/ambiguous", message, hint="give the path instead of the name"))
            if folder := found[0] if found else _skill_folder(self._resolved(library / name)):
                return folder
        if folder := _skill_folder(path):
            return folder
        raise Unusable(self._missing(name, [other for names in known for other in names]))

    def _missing(self, name: str, known: list[str]) -> Finding:
        from difflib import get_close_matches

        if _is_path(name):
            hint = "give a folder that holds a SKILL.md, or a skill's name"
            return Finding("skill/not-found", f"there is no skill at {name}", hint=hint)
        close = get_close_matches(name, known, n=1)
        hint = f"did you mean `{close[0]}`?" if close else "see the names with `skillsmith list`"
        return Finding("skill/not-found", f"there is no skill `{name}` in {self.folder}", hint=hint)

    def _skills(self, folders: Iterable[Path], *, by_name: bool) -> list[Skill]:
        folders = sorted(folders, key=str)
        names = Counter(folder.name for folder in folders)
        homes: dict[Path, Home] = {}

        @cache
        def home_of(place: str) -> Home:
            root = find_root(folder := Path(place))
            top = root or (self.folder if folder.is_relative_to(self.folder) else folder)
            return homes.setdefault(top, Home(top, in_git=root is not None))

        skills = []
        for folder in folders:
            home = home_of(str(folder) if is_root(folder) else os.path.dirname(folder))
            name_will_do = by_name and names[folder.name] == 1 and not folder.name.startswith("-")
            skills.append(Skill(folder, home, self.cwd, name_will_do))
        return skills


def discover(top: Path, problems: list[Finding]) -> Iterator[Path]:
    """Each skill folder below `top`, once, with links resolved."""
    seen: set[str] = set()
    found: set[str] = set()
    pending = [(os.path.realpath(top), 0)] if top.is_dir() else []
    while pending:
        folder, depth = pending.pop()
        if folder in seen:
            continue
        seen.add(folder)
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            message, hint = f"cannot read the folder: {error.strerror}", "check its permissions"
            problems.append(Finding("file/unreadable", message, "warning", path=folder, hint=hint))
            continue
        main = next((entry for entry in entries if files.is_main(entry.name) and os.path.isfile(entry)), None)
        if main and (real := _holder(main)) not in found:
            found.add(real)
            yield Path(real)
        for entry in entries:
            if entry.name in files.JUNK or (main and entry.name == "tests"):
                continue
            if entry.is_dir(follow_symlinks=False):
                if depth < MAX_DEPTH:
                    pending.append((entry.path, depth + 1))
                else:
                    message = f"skills are looked for only {MAX_DEPTH} folders deep"
                    hint = "name this folder itself"
                    problems.append(Finding("file/too-large", message, "warning", path=entry.path, hint=hint))
            elif main or not entry.is_symlink():
                continue
            elif os.path.isdir(entry) and not f"{folder}/".startswith(
                f"{os.path.realpath(entry).rstrip('/')}/"
            ):
                pending.append((os.path.realpath(entry), depth))
            elif not os.path.exists(entry) and (
                files.is_main(entry.name) or folder.endswith("/skills") or not depth
            ):
                message = f"this link leads nowhere: {os.readlink(entry)}"
                hint = "remove the link, or point it at a skill"
                problems.append(
                    Finding("skill/dangling-link", message, "warning", path=entry.path, hint=hint)
                )


def _index(top: Path) -> dict[str, list[Path]]:
    named = defaultdict(list)
    for folder in discover(top, []):
        named[folder.name].append(folder)
    return dict(named)


def _holder(main: os.DirEntry[str]) -> str:
    """The folder that a SKILL.md belongs to. A link to another SKILL.md stands for that skill."""
    target = os.path.realpath(main) if main.is_symlink() else main.path
    return os.path.dirname(target if files.is_main(os.path.basename(target)) else main.path)


def _skill_folder(folder: Path) -> Path | None:
    entries = list(os.scandir(folder)) if folder.is_dir() else []
    main = next((entry for entry in entries if files.is_main(entry.name) and os.path.isfile(entry)), None)
    return Path(_holder(main)) if main else None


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


def _holding(skill: Path) -> Path:
    """The library that a skill is in."""
    if find_root(skill) == skill:
        return skill
    nearest = _nearest(skill.parent)
    return nearest if skill.is_relative_to(nearest) else skill.parent


def _nearest(cwd: Path) -> Path:
    """Outside a repository the search stops below the home folder, whose skills are not the project's."""
    root = find_root(cwd)
    for folder in (cwd, *cwd.parents):
        if root is None and folder == Path.home() != cwd:
            break
        for name in FOLDERS:
            if (folder / name).is_dir():
                return folder / name
        if folder == root:
            return root if root.name == "skills" or _skill_folder(root) else root / "skills"
    return cwd if _skill_folder(cwd) else cwd / "skills"
