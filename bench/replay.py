"""python -m bench.replay REPOSITORY...: what the gate would ask about real commits.

It takes the commits that change only text, or with `--scripts` those that change a script. It reads git
objects and calls the rules that go by text. Nothing is checked out, and no skill's script is run.
"""

from __future__ import annotations

import json
import os
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from bench.measure import header, row
from skillsmith.findings import Finding, SkillsmithError, errors
from skillsmith.gate.made_tests import own_suite
from skillsmith.questions import put, questions, refusals
from skillsmith.rules import revision
from skillsmith.rules.scripts import languages, mentions
from skillsmith.rules.scripts.edits import asking as script_edits
from skillsmith.rules.text import asking
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import DOCUMENTS, Snapshot
from skillsmith.store.git.repository import Repository


@dataclass
class Replayed:
    """One commit's change to one skill."""

    commit: str
    folder: str
    findings: list[Finding]


def commits(
    git: Repository, is_wanted: Callable[[Sequence[str]], bool]
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each commit, newest first, with the skills that it revised and whose changed paths are wanted."""
    log = git.run(
        "-c", "core.quotePath=false", "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H"
    )
    for entry in log.split("\0")[1:]:
        commit, *paths = filter(None, entry.split("\n"))
        if any(is_wanted([path]) for path in paths) and git.commit_of(f"{commit}^"):
            yield commit, _revised(git, commit, paths, is_wanted)


def _revised(
    git: Repository, commit: str, paths: Sequence[str], is_wanted: Callable[[Sequence[str]], bool]
) -> Iterator[str]:
    listed = git.names("ls-tree", "-r", "-z", "--name-only", commit)
    skills = {posixpath.dirname(path) for path in listed if posixpath.basename(path) == "SKILL.md"}
    owners = (next((str(up) for up in Path(path).parents if str(up) in skills), "") for path in paths)
    for folder in dict.fromkeys(filter(None, owners)):
        own = [path for path in paths if path.startswith(f"{folder}/")]
        if is_wanted(own) and git.read(f"{commit}^:{folder}/SKILL.md") is not None:
            yield folder


def of_text(git: Repository, per_commit: int) -> Iterator[Replayed]:
    for commit, folders in commits(git, lambda paths: all(p.lower().endswith(DOCUMENTS) for p in paths)):
        for folder in islice(folders, per_commit):
            yield Replayed(commit, folder, _text_findings(git, commit, folder))


def _text_findings(git: Repository, commit: str, folder: str) -> list[Finding]:
    before, after = _versions(git, commit, folder)
    outside = set(git.names("ls-tree", "-r", "-z", "--name-only", commit))

    def nearby(path: str) -> bool:
        return any(posixpath.normpath(f"{up}/{path}") in outside for up in (folder, *Path(folder).parents))

    name = posixpath.basename(folder)
    try:
        found = [
            *revision.faults(before, after, nearby, name, name),
            *asking.questions(Comparison(before, after)),
        ]
    except SkillsmithError as error:
        found = error.findings
    return put(errors(found), name)


def of_scripts(git: Repository, per_commit: int) -> Iterator[Replayed]:
    for commit, folders in commits(git, lambda paths: any(p.endswith(languages.SUFFIXES) for p in paths)):
        replayed = (_script_edit(git, commit, folder) for folder in folders)
        yield from islice(filter(None, replayed), per_commit)


def _script_edit(git: Repository, commit: str, folder: str) -> Replayed | None:
    """None if only tests or samples changed, or scripts were only removed."""
    before, after = _versions(git, commit, folder)
    if not any(mentions.is_own_script(after, path) for path in after.changes_from(before)):
        return None
    found = script_edits.questions(before, after, is_meant=own_suite.has_grown(before, after))
    return Replayed(commit, folder, put(found, posixpath.basename(folder)))


def _versions(git: Repository, commit: str, folder: str) -> tuple[Snapshot, Snapshot]:
    return git.tree(f"{commit}^", folder).without_logs(), git.tree(commit, folder).without_logs()


def main(
    repositories: Annotated[list[Path], typer.Argument(exists=True, help="Git repositories with skills.")],
    per_commit: Annotated[int, typer.Option(help="Of a commit that changes many skills, take so many.")] = 1,
    scripts: Annotated[bool, typer.Option("--scripts", help="Take the changes of scripts instead.")] = False,
    listing: Annotated[Path | None, typer.Option("--list", help="Write each finding here, as JSON.")] = None,
) -> None:
    header("Repository", "Changes", "Asked", "Most questions", "Refused", "By rule")
    every: dict[str, list[Replayed]] = {}
    replay = of_scripts if scripts else of_text
    for root in repositories:
        name = os.path.relpath(root, os.path.commonpath([one.absolute().parent for one in repositories]))
        every[name] = list(replay(Repository(root.absolute()), per_commit))
        _summary(name, every[name])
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
