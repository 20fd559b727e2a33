"""python -m bench.updates REPOSITORY...: replay the history of skills over a local lesson.

Each commit that changed a SKILL.md is an update. Files are only read from git and merged in memory, so
nothing of a skill is ever run. The result is compared with the author's version word by word.
"""

from __future__ import annotations

import json
import os
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from bench.measure import header, row
from skillsmith.findings import Unusable
from skillsmith.formats import markdown
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.origin import Origin
from skillsmith.rules.merge import conflicts, origins
from skillsmith.rules.merge.folder import Merged, merge
from skillsmith.snapshot import Snapshot
from skillsmith.store.git.repository import Repository

MAIN = "SKILL.md"
SECTION = "## Self-reflection\n\nFirst read Rules in LEARNINGS.md.\n"
LESSON = "Always target the zqlesson branch."
WORD = "zqlesson"
KINDS = ("paragraph above a heading", "item in a list", "sentence at a paragraph's end", "word within a line")
IN_A_ROW = 10


@dataclass(frozen=True)
class Update:
    repository: Repository
    commit: str
    folder: str

    def files(self, commit: str) -> Snapshot:
        return self.repository.tree(commit, self.folder, stored=True).without_logs()

    @property
    def versions(self) -> tuple[Snapshot, Snapshot]:
        return self.files(f"{self.commit}^"), self.files(self.commit)


@dataclass(frozen=True)
class Taught:
    files: Snapshot
    follows: str
    """The line that the lesson is in, or follows."""


def updates(repository: Repository) -> list[Update]:
    """Oldest first, along the main line of history."""
    log = ("log", "--first-parent", "--reverse", "--diff-filter=M", "--no-renames", "--name-only")
    found = []
    for record in repository.run(*log, "--format=%x01%H", "-z", "--", f":(glob)**/{MAIN}").split("\x01")[1:]:
        commit, *paths = record.split("\0")
        found += [Update(repository, commit, os.path.dirname(path.strip())) for path in paths if path]
    return found


def teach(files: Snapshot, kind: str, chance: random.Random) -> Taught | None:
    """The skill with our section, and a lesson at a random place of this kind. None if it has no such."""
    try:
        skill_md = SkillMd(files.text(MAIN).replace("\r\n", "\n"))
    except Unusable:  # It is not UTF-8, so it could not have been adopted.
        return None
    lines, places = markdown.lines(skill_md.text.rstrip("\n") + "\n"), []
    for token in skill_md.blocks:
        start, stop = token.map or (0, 0)
        is_paragraph = token.type == "paragraph_open"
        if kind == KINDS[0] and token.type == "heading_open" and token.level == 0:
            above = [n for n in range(skill_md.head_lines, start) if lines[n].strip()]
            places += [(start, start, f"\n{LESSON}\n\n".lstrip(lines[start - 1]), n) for n in above[-1:]]
        elif kind == KINDS[1] and is_paragraph and (bullet := re.match(r"\s*[-*] ", lines[start])):
            places.append((stop, stop, f"{bullet[0]}{LESSON}\n", stop - 1))
        elif kind == KINDS[2] and is_paragraph and lines[stop - 1].endswith((".\n", "。\n")):
            places.append((stop - 1, stop, f"{lines[stop - 1][:-1]} {LESSON}\n", stop - 1))
        elif kind == KINDS[3] and is_paragraph and len(words := lines[start].split(" ")) > 5:
            words.insert(chance.randrange(2, len(words) - 1), WORD)
            places.append((start, start + 1, " ".join(words), start))
    if not places or skill_md.section:
        return None
    start, stop, text, follows = chance.choice(places)
    taught = SkillMd("".join([*lines[:start], text, *lines[stop:]]))
    return Taught(files.replacing({MAIN: taught.with_appended(SECTION).text}), lines[follows].strip())


def judge(merged: Merged, theirs: Snapshot, follows: str) -> Iterator[str]:
    yield "updates"
    if not merged.conflicts:
        yield "clean"
    if merged.findings:
        yield "adrift"
    if sum(merged.files.read(path).count(WORD.encode()) for path in merged.files) != 1:
        yield "lessons lost"
    settled = conflicts.settled_for_author(merged.files)
    if dict(settled.modes) != dict(theirs.modes) or any(
        _words(settled, path) != _words(theirs, path) for path in theirs
    ):
        yield "changes lost"
    old = [line.strip() for line in _text(theirs, MAIN).split("\n")]
    if not merged.conflicts and len(follows) > 30 and old.count(follows) == 1:
        yield "paragraph kept"
        blocks = re.split(r"\n\s*\n", _text(merged.files, MAIN))
        at = [n for n, block in enumerate(blocks) if WORD in block]
        near = " ".join(blocks[max(at[0] - 1, 0) : at[0] + 1]).replace(f" {WORD} ", " ") if at else ""
        yield from ["followed"] if " ".join(follows.split()[:3]) in " ".join(near.split()) else []


def _text(files: Snapshot, path: str) -> str:
    return files.read(path).decode(errors="surrogateescape").replace("\r\n", "\n")


def _words(files: Snapshot, path: str) -> object:
    """A file without what we added to it. Only Markdown may differ in its spacing."""
    if not path.lower().endswith((".md", ".mdx", ".markdown")):
        return files.digest_of(path)
    text = re.sub(rf"(?m)(^\s*[-*] )?{re.escape(LESSON)}|{WORD}", "", _text(files, path).replace(SECTION, ""))
    return "".join(text.split()).removesuffix("```")  # A fence that is left open is closed above our section.


def git_merges(base: Snapshot, ours: Snapshot, theirs: Snapshot) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        for name, side in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(folder, name).write_text(_text(side, MAIN), errors="surrogateescape")
        return not subprocess.run(
            ["git", "merge-file", "-q", "ours", "base", "theirs"], cwd=folder
        ).returncode


def replay_one(update: Update, kind: str, seed: int) -> list[str]:
    base, theirs = update.versions
    taught = teach(base, kind, random.Random(f"{seed} {update.commit} {update.folder}"))
    if taught is None:
        return []
    adopted = base.replacing({MAIN: SkillMd(_text(base, MAIN)).with_appended(SECTION).text})
    outcome = list(judge(merge(adopted, taught.files, theirs), theirs, taught.follows))
    return [*outcome, *["git"] * git_merges(base, taught.files, theirs)]


def replay_in_a_row(chain: list[Update], kind: str, seed: int) -> Iterator[tuple[int, list[str]]]:
    """Each base is worked out from the last merge and its seal alone. After a conflict, we teach again."""
    chance = random.Random(f"{seed} {chain[0].commit} {chain[0].folder}")
    author, ours = chain[0].versions[0], None
    for number, update in enumerate(chain, 1):
        if ours is None:
            if (taught := teach(author, kind, chance)) is None:
                return
            ours = taught.files
        origin = Origin.from_json(_as_json(origins.record(ours, author, is_authors=True)))
        theirs = update.versions[1]
        base = origins.trace_back(ours, [origin], [theirs])
        merged = merge(base, ours, theirs)
        is_exact = all(_words(base, path) == _words(author, path) for path in author) and {*base} == {*author}
        yield number, [*judge(merged, theirs, ""), *["exact base"] * is_exact]
        author, ours = theirs, None if merged.conflicts else merged.files


def _as_json(origin: Origin) -> object:
    return json.loads(json.dumps(origin.to_json()))


def main(
    repositories: Annotated[list[Path], typer.Argument(exists=True, help="Clones, with their history.")],
    each: Annotated[int, typer.Option(help="The most updates to draw from one repository.")] = 60,
    seed: int = 0,
    verbose: Annotated[bool, typer.Option(help="Name each update that went wrong.")] = False,
) -> None:
    singles: dict[str, Counter[str]] = defaultdict(Counter)
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for path in repositories:
        found = updates(Repository(path.resolve()))
        for update in random.Random(seed).sample(found, min(each, len(found))):
            for kind in KINDS:
                singles[kind].update(outcome := replay_one(update, kind, seed))
                strayed = "paragraph kept" in outcome and "followed" not in outcome
                if verbose and outcome and (strayed or "clean" not in outcome or "lost" in str(outcome)):
                    print(path.name, update.commit[:12], update.folder, KINDS.index(kind), outcome)
        by_skill = defaultdict(list)
        for update in found:
            by_skill[update.folder].append(update)
        for chain in (chain[-IN_A_ROW:] for chain in by_skill.values() if len(chain) >= IN_A_ROW):
            for kind in KINDS:
                for number, outcome in replay_in_a_row(chain, kind, seed):
                    rows["first five" if 2 * number <= IN_A_ROW else "last five"].update(outcome)
                    if verbose and ("lost" in str(outcome) or "exact base" not in outcome):
                        print(path.name, chain[0].folder, KINDS.index(kind), f"update {number}", outcome)
    common = ("Updates", "No conflict", "Of those, adrift", "Lessons lost", "Author's changes lost")
    header("The lesson is a", *common, "Beside its paragraph", "`git merge-file`")
    for kind, counts in singles.items():
        followed = f"{counts['followed']} of {counts['paragraph kept']}"
        row(kind, *_cells(counts), followed, _share(counts, "git"))
    print()
    header(f"{IN_A_ROW} in a row", *common, "Base found exactly")
    for part, counts in rows.items():
        row(part, *_cells(counts), _share(counts, "exact base"))


def _cells(counts: Counter[str]) -> tuple[object, ...]:
    return (
        counts["updates"],
        _share(counts, "clean"),
        counts["adrift"],
        counts["lessons lost"],
        counts["changes lost"],
    )


def _share(counts: Counter[str], key: str) -> str:
    return f"{counts[key] / max(counts['updates'], 1):.1%}"


if __name__ == "__main__":
    typer.run(main)
