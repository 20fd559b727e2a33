"""python -m bench.replay REPOSITORY...: what the gate would ask about real commits that change only text.

It reads git objects and calls the rules for text. Nothing is checked out, and no skill's script is run.
"""

from __future__ import annotations

import json
import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from bench.measure import header, row
from skillsmith.findings import Finding, SkillsmithError, errors
from skillsmith.questions import put, questions, refusals
from skillsmith.rules import revision
from skillsmith.rules.text import asking
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import DOCUMENTS
from skillsmith.store.git.repository import Repository


@dataclass
class Replayed:
    """One commit's change to one skill."""

    commit: str
    folder: str
    findings: list[Finding]


def text_changes(git: Repository, per_commit: int) -> Iterator[tuple[str, str]]:
    """Each commit, newest first, with the skills that it changed in their documents alone."""
    log = git.run(
        "-c", "core.quotePath=false", "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H"
    )
    for entry in log.split("\0")[1:]:
        commit, *paths = filter(None, entry.split("\n"))
        if not any(path.lower().endswith(DOCUMENTS) for path in paths) or not git.commit_of(f"{commit}^"):
            continue
        listed = git.names("ls-tree", "-r", "-z", "--name-only", commit)
        skills = {posixpath.dirname(path) for path in listed if posixpath.basename(path) == "SKILL.md"}
        owners = (next((str(up) for up in Path(path).parents if str(up) in skills), "") for path in paths)
        changed = dict.fromkeys(filter(None, owners))
        folders = [
            folder
            for folder in changed
            if all(path.lower().endswith(DOCUMENTS) for path in paths if path.startswith(f"{folder}/"))
            and git.read(f"{commit}^:{folder}/SKILL.md") is not None
        ]
        yield from ((commit, folder) for folder in folders[:per_commit])


def replay(root: Path, per_commit: int) -> Iterator[Replayed]:
    git = Repository(root)
    for commit, folder in text_changes(git, per_commit):
        before, after = (git.tree(at, folder).without_logs() for at in (f"{commit}^", commit))
        outside = set(git.names("ls-tree", "-r", "-z", "--name-only", commit))

        def nearby(path: str, folder: str = folder, outside: set[str] = outside) -> bool:
            return any(
                posixpath.normpath(f"{up}/{path}") in outside for up in (folder, *Path(folder).parents)
            )

        name = posixpath.basename(folder)
        try:
            found = [
                *revision.faults(before, after, nearby, name, name),
                *asking.questions(Comparison(before, after)),
            ]
        except SkillsmithError as error:
            found = error.findings
        yield Replayed(commit, folder, put(errors(found), name))


def main(
    repositories: Annotated[list[Path], typer.Argument(exists=True, help="Git repositories with skills.")],
    per_commit: Annotated[int, typer.Option(help="Of a commit that changes many skills, take so many.")] = 1,
    listing: Annotated[Path | None, typer.Option("--list", help="Write each finding here, as JSON.")] = None,
) -> None:
    header("Repository", "Changes", "Asked", "Most questions", "Refused", "By rule")
    every: dict[str, list[Replayed]] = {}
    for root in repositories:
        every[root.name] = list(replay(root.absolute(), per_commit))
        _summary(root.name, every[root.name])
    _summary("All", [one for changes in every.values() for one in changes])
    if listing:
        found = [
            {"repository": name, "commit": one.commit, "folder": one.folder, **finding.to_json()}
            for name, changes in every.items()
            for one in changes
            for finding in one.findings
        ]
        listing.write_text(json.dumps(found, ensure_ascii=False, indent=1))


def _summary(name: str, changes: list[Replayed]) -> None:
    counts = [len(questions(one.findings)) for one in changes]
    rules = Counter(rule for one in changes for rule in {finding.rule for finding in one.findings})
    asked = sum(map(bool, counts))
    row(
        name,
        len(changes),
        f"{asked} ({asked / max(len(changes), 1):.1%})",
        max(counts, default=0),
        sum(bool(refusals(one.findings)) for one in changes),
        ", ".join(f"{rule} {count}" for rule, count in rules.most_common()),
    )


if __name__ == "__main__":
    typer.run(main)
