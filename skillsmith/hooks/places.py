"""Where hosts keep skills and we keep conversations, found with a few system calls and next to no imports."""

import os

from skillsmith.hosts.host import Host
from skillsmith.ownership import innermost


def conversation_folder(host: Host, conversation: str) -> str:
    """XDG's rule on every system: importing platformdirs takes longer than a whole quiet event."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return f"{state}/skillsmith/conversations/{host.name}-{ascii(conversation)[1:-1].encode().hex()[-200:]}"


def libraries(host: Host, cwd: str) -> list[str]:
    """The folders of skills that a conversation has to do with. Of two namesakes, the first counts."""
    project = _project(cwd)
    shared = [f"{folder}/.agents/skills" for folder in (*project, os.path.expanduser("~"))]
    ours = [os.environ.get("SKILLSMITH_SKILLS", ""), *(f"{folder}/skills" for folder in project)]
    folders = dict.fromkeys([*host.search_order(project), *shared, *ours])
    return [folder for folder in folders if os.path.isdir(folder)]


def named(names: list[str], host: Host, cwd: str) -> list[str]:
    """The folders of the skills with these names."""
    names = [name for name in dict.fromkeys(names) if name and not name.startswith(".")]
    folders = libraries(host, cwd) if names else []
    found = []
    for name in names:
        places = [] if "/" in name else [f"{folder}/{name}" for folder in folders]
        if folder := next(filter(_main, places), None) or (
            host.loads_from_packages and _in_package(name, cwd)
        ):
            found.append(folder)
    return found


def _in_package(name: str, cwd: str) -> str | None:
    """A package's skill. Claude Code calls it `deploy` or, if that is taken, `apps/web:deploy`."""
    package, colon, own = name.rpartition(":")
    project = _project(cwd)
    if "/" in own or not project:
        return None
    if colon:
        return next(filter(_main, (f"{top}/{package}/.claude/skills/{own}" for top in project)), None)
    from skillsmith.store.library import Library

    places = (f"{top}/{own}" for top in Library(cwd=cwd).surroundings().below if top.parent.name == ".claude")
    found = list(filter(_main, places))
    return found[0] if len(found) == 1 else None


def _project(cwd: str) -> list[str]:
    """The working folder and those above it, up to the repository's root."""
    project = []
    for folder in _upwards(os.path.realpath(cwd)):
        project.append(folder)
        if os.path.exists(f"{folder}/.git"):
            break
    return project


def governed(folder: str) -> str | None:
    """The real folder of the skill here, if its changelog has a seal."""
    main = _main(folder)
    if main is None:
        return None
    # A SKILL.md that is a link to another stands for that skill.
    for real in (os.path.dirname(os.path.realpath(main)), os.path.realpath(folder)):
        if os.path.isfile(f"{real}/CHANGELOG.md"):
            with open(f"{real}/CHANGELOG.md", "rb") as changelog:
                if b"<!-- skillsmith" in changelog.read():
                    return real
    return None


def owners(path: str) -> list[tuple[str, str]]:
    """The governed skills that a write to `path` would change, each with the path inside it."""
    unfollowed = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    found = []
    for file in dict.fromkeys([os.path.realpath(path), unfollowed]):
        around = [folder for folder in _upwards(os.path.dirname(file)) if _main(folder)]
        if (folder := innermost(around)) and governed(folder) == folder:
            found.append((folder, file.removeprefix(f"{folder}/")))
    return found


def _main(folder: str) -> str | None:
    paths = (f"{folder}/{name}" for name in ("SKILL.md", "skill.md", "SKILL.MD", "Skill.md"))
    return next((path for path in paths if os.path.isfile(path)), None)


def _upwards(folder: str) -> list[str]:
    """A folder and those above it, the file system's root left out."""
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:count]) for count in range(len(parts), 1, -1)]
