"""An agent is about to write inside a governed skill: send it to the draft."""

from __future__ import annotations

from skillsmith.hooks.context import as_typed, clipped
from skillsmith.hosts.host import Event
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, SHELF, Snapshot
from skillsmith.store import files
from skillsmith.store.drafts import Draft
from skillsmith.store.git.repository import joined
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


def refusal(event: Event, owned: list[tuple[str, str]]) -> str:
    """Why the edit is denied, or nothing. `owned` holds a skill's folder and a path in it, for each file."""
    library = Library(cwd=event.cwd)
    skills = {folder: as_typed(library, folder)[0] for folder in dict(owned)}
    reasons: dict[str, str] = {}
    for folder, path in owned:
        if folder not in reasons and _is_guarded(skills[folder], path):
            reasons[folder] = _reason(skills[folder], path)
    return clipped("\n\n".join(reasons.values()))


def _is_guarded(skill: Skill, path: str) -> bool:
    """The ledger is open to all, and so is what never gets into a commit of the skill."""
    if path in (LEDGER, ARCHIVE, SHELF) or not skill.own([path]):
        return False
    unwanted = files.is_junk(path) or files.is_secret(path, Snapshot.of({path: b""}))
    repository = skill.home.repository
    if repository is None:
        return not unwanted
    if (skill.folder / path).exists() and path in repository.tracked(skill.prefix):
        return True
    main, file = joined(skill.prefix, "SKILL.md"), joined(skill.prefix, path)
    return not (unwanted or (file != main and repository.ignored([file, main]) == {file}))


def _reason(skill: Skill, path: str) -> str:
    name, draft = skill.handle, Draft(skill)
    if path == CHANGELOG:
        return f"The changelog of {skill.name} is written by `skillsmith apply {name} -m TEXT` alone."
    opening = (
        "A draft is open, so" if draft.exists else f"Run `skillsmith revise {name}` to open a draft, and"
    )
    return (
        f"{skill.name} is a governed skill, so its files change only through skillsmith's gate.\n"
        f"1. {opening} make this edit there: {draft.folder / path}\n"
        f"2. Run `skillsmith test {name}`.\n"
        f"3. Run `skillsmith apply {name} -m TEXT --dry-run`, with `--for ID` for an observation that is "
        "due, or `--planned` for a change that the user asked for. When the user agrees to the diff, "
        "run it with `--yes` instead.\n"
        "To note a fault and leave the skill as it is: "
        f"`skillsmith observe {name} TEXT --category C --evidence TEXT`."
    )
