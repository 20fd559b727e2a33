"""Where hosts keep skills and we keep conversations, found with a few system calls and next to no imports."""

import os

from skillsmith import local
from skillsmith.hosts import LIBRARY_FOLDERS
from skillsmith.hosts.host import Event, Host, project_around, upwards
from skillsmith.ownership import innermost

WATCHING = "watching"
"""This file is in a conversation's folder for as long as its prompts and stops concern us."""


def conversation_folder(host: Host, conversation: str) -> str:
    return local.state("conversations", f"{host.name}-{local.file_name(conversation)}")


def has_deliveries(cwd: str) -> bool:
    """Whether rows wait in the user's inbox or the project's."""
    inboxes = [local.state("mail", "inbox"), *(f"{top}/.skillsmith/inbox" for top in project_around(cwd))]
    readable = (inbox for inbox in inboxes if os.access(inbox, os.R_OK))
    return any(name.endswith(".json") for inbox in readable for name in os.listdir(inbox))


def libraries(host: Host, cwd: str) -> list[str]:
    """The folders of skills that a conversation has to do with. Of two namesakes, the first counts."""
    project = project_around(cwd)
    shared = [f"{folder}/.agents/skills" for folder in (*project, os.path.expanduser("~"))]
    ours = [os.environ.get("SKILLSMITH_SKILLS", ""), *(f"{folder}/skills" for folder in project)]
    folders = dict.fromkeys([*host.search_order(project), *shared, *ours])
    return [folder for folder in folders if os.path.isdir(folder)]


def loaded(event: Event) -> list[str]:
    """The real folders of the skills that an event loads, if they are governed or may have been."""
    folders = [os.path.join(event.cwd, folder) for folder in event.used_folders()]
    names = [name for name in dict.fromkeys(event.used_names()) if name and not name.startswith(".")]
    if names:
        project = project_around(event.cwd)
        tops = event.loaded_from(project)
        tops = libraries(event.host, event.cwd) if tops is None else tops
        folders += filter(None, (_named(name, tops, event, project) for name in names))
    return list(dict.fromkeys(filter(None, (governed(folder) or _wiped(folder) for folder in folders))))


def _named(name: str, tops: list[str], event: Event, project: list[str]) -> str | None:
    package, colon, own = name.rpartition(":")
    if "/" in own:
        return None
    if colon:
        places = (f"{top}/{package}/{event.host.project_folders[0]}/{own}" for top in project)
        return next(filter(main_file, places), None) or event.host.plugin_skill(name, project)
    if found := next(filter(main_file, (f"{top}/{name}" for top in tops)), None):
        return found
    return _in_package(name, event) if tops and project and event.host.loads_from_packages else None


def _in_package(name: str, event: Event) -> str | None:
    """The skill of this name in a package below the working folder, if there is exactly one."""
    from skillsmith.store.library import Library

    below = map(str, Library(cwd=event.cwd).surroundings().below)
    found = list(
        filter(main_file, (f"{top}/{name}" for top in below if top.endswith(event.host.project_folders)))
    )
    return found[0] if len(found) == 1 else None


def _wiped(folder: str) -> str | None:
    """The real folder of a skill with no seal, near governed ones: it may be an installer's copy of one."""
    real = os.path.realpath(folder)
    around = project_around(real) if main_file(real) and "/.skillsmith/" not in real else []
    tops = (f"{top}/{library}" for top in around for library in ("", *LIBRARY_FOLDERS))
    return real if any(_holds(f"{top}/.gitattributes", b"# skillsmith:") for top in tops) else None


def ending_in(ending: str, event: Event) -> list[str]:
    """The files of skills whose paths end so, unless the working folder itself has such a file."""
    if not ending or os.path.exists(os.path.join(event.cwd, ending)):
        return []
    tops = (top for top in libraries(event.host, event.cwd) if top.startswith(os.path.realpath(event.cwd)))
    name = os.path.basename(ending)
    paths = (f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) if name in names)
    return [path for path in paths if path.endswith(ending)]


def governed(folder: str) -> str | None:
    """The real folder of the skill here, if its changelog has a seal."""
    main = main_file(folder)
    if main is None:
        return None
    # A SKILL.md that is a link to another stands for that skill.
    for real in (os.path.dirname(os.path.realpath(main)), os.path.realpath(folder)):
        if _holds(f"{real}/CHANGELOG.md", b"<!-- skillsmith"):
            return real
    return None


def maybe_renamed_to(folder: str) -> list[str]:
    """The folders beside a vanished skill's whose changelogs mention its name, as that of a rename does."""
    top, name = os.path.split(folder)
    beside = (f"{top}/{other}" for other in sorted(os.listdir(top))) if os.access(top, os.R_OK) else ()
    readable = (other for other in beside if os.access(f"{other}/CHANGELOG.md", os.R_OK))
    found = (governed(other) for other in readable if _holds(f"{other}/CHANGELOG.md", os.fsencode(name)))
    return list(filter(None, found))


def owners(path: str) -> list[tuple[str, str]]:
    """The governed skills that a write to `path` would change, each with the path inside it."""
    unfollowed = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    found = []
    for file in dict.fromkeys([os.path.realpath(path), unfollowed]):
        around = [folder for folder in upwards(os.path.dirname(file)) if main_file(folder)]
        if (folder := innermost(around)) and governed(folder) == folder:
            found.append((folder, file.removeprefix(f"{folder}/")))
    return found


def main_file(folder: str) -> str | None:
    paths = (f"{folder}/{name}" for name in ("SKILL.md", "skill.md", "SKILL.MD", "Skill.md"))
    return next((path for path in paths if os.path.isfile(path)), None)


def _holds(path: str, mark: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return mark in file.read()
