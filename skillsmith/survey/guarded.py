"""Whether a write to a file would change a governed skill behind the gate's back."""

from __future__ import annotations

from pathlib import Path

from skillsmith.frozen import Frozen
from skillsmith.snapshot import ARCHIVE, LEDGER, SHELF, Snapshot
from skillsmith.store import files
from skillsmith.store.drafts import Draft
from skillsmith.store.git.repository import joined
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


class Guarded(Frozen):
    skill: str
    handle: str
    path: str
    """From the skill's folder."""
    in_draft: Path
    """Where the edit belongs."""
    has_draft: bool


def first_guarded(library: Library, folder: str, paths: list[str]) -> Guarded | None:
    """Of these paths in a governed skill, the first that changes only through the gate."""
    skill = library.as_typed(folder)[0]
    path = next((path for path in paths if _is_guarded(skill, path)), None)
    if path is None:
        return None
    draft = Draft(skill)
    return Guarded(skill.name, skill.handle, path, draft.folder / path, draft.exists)


def _is_guarded(skill: Skill, path: str) -> bool:
    """Whether a file changes only through the gate. The ledger and files that git ignores don't."""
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
