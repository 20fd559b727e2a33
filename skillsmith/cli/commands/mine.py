from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.options import Json, Skills, finish, usage
from skillsmith.cli.terminal import near, one_line, plural, say, tell
from skillsmith.findings import SkillsmithError, some_of
from skillsmith.hosts import HOSTS
from skillsmith.hosts.transcripts.conversation import FAILED, INTERRUPTED, REJECTED
from skillsmith.store.library import Library
from skillsmith.survey.mine import Episode, Mined, MinedSkill, mine, offers

EXAMPLE = "skillsmith mine open-pr"

_KINDS = (REJECTED, INTERRUPTED, FAILED)
_STOP = "q"


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these skills, with their episodes.")
    ] = None,
    transcripts: Annotated[
        Path | None, typer.Option("--transcripts", metavar="DIR", help="Read the transcripts in this folder.")
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="Read those of all your projects.")
    ] = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Find skills' uses and friction in past conversations."""
    if transcripts and everywhere:
        raise usage("--transcripts reads all of its folder already", "leave out --everywhere")
    library = Library(skills)
    result = mine(library, names or (), transcripts=transcripts, everywhere=everywhere)

    def render(result: Mined) -> None:
        _summary(result, is_narrow=not (transcripts or everywhere))
        if terminal.is_interactive() and sys.stdout.isatty():
            _go_through(library, result, are_named=bool(names))
        elif any(skill.episodes for skill in result.skills):
            terminal.hint("what was said is shown in a terminal, which offers to learn from it, or by --json")

    finish(result, as_json, render)


def _summary(result: Mined, *, is_narrow: bool) -> None:
    if result.skills:
        rows = []
        for skill in result.skills:
            kinds = Counter(episode.kind for episode in skill.episodes)
            counts = (str(kinds[kind] or "") for kind in _KINDS)
            rows.append([skill.name, str(skill.uses), str(skill.last_used or ""), *counts])
        terminal.print_table([["SKILL", "USES", "LAST USED", *map(str.upper, _KINDS)], *rows])
        say(f"From {plural(result.transcripts, 'transcript')}.")
        return
    count = result.transcripts
    say(f"No skill was used in {plural(count, 'transcript')}." if count else "Found no transcripts.")
    if is_narrow:
        terminal.hint("only this project's are read; try --everywhere, or --transcripts DIR")


def _go_through(library: Library, result: Mined, *, are_named: bool) -> None:
    """Offer each new episode of a governed skill, the nearest to a load first. A named skill shows all."""
    groups = [(skill, alike) for skill in result.skills for alike in _alike(skill.episodes)]
    for skill, alike in sorted(groups, key=lambda group: group[1][0].prompts):
        is_offered = skill.governed and not all(episode.answered for episode in alike)
        if is_offered or are_named:
            _show(skill, alike)
        if is_offered:
            if not _offer(library, skill, alike[0]):
                return
            offers.mark_answered(*(episode.id for episode in alike))
    if others := [skill.name for skill in result.skills if skill.episodes and not skill.governed]:
        say()
        tell(f"Not governed, so nothing can be learnt yet: {some_of(others)}")
        reading = "" if are_named else "read a skill's episodes with `skillsmith mine NAME`, and "
        terminal.hint(f"{reading}govern it with `skillsmith adopt NAME`")


def _alike(episodes: list[Episode]) -> list[list[Episode]]:
    """Those with the same words, or else the same call, go together."""
    groups: dict[str, list[Episode]] = {}
    for episode in sorted(episodes, key=lambda episode: episode.prompts):
        if content := episode.said or episode.call:
            groups.setdefault(content, []).append(episode)
    return list(groups.values())


def _show(skill: MinedSkill, alike: list[Episode]) -> None:
    episode = alike[0]
    when = (
        f"{plural(episode.prompts, 'prompt')} after it was loaded" if episode.prompts else "in its own turn"
    )
    times = f", {len(alike)} times" * (len(alike) > 1)
    say()
    tell(f"{skill.name}: {episode.kind} {when}{times}", bold=True)
    tell(f"  {episode.date}, {HOSTS[episode.host].title}, {near(episode.transcript)}", dim=True)
    if episode.call:
        terminal.print_table([[episode.call]], by="  ")
    if episode.said:
        tell(f"  You said: {one_line(episode.said)}", hang="    ")


def _offer(library: Library, skill: MinedSkill, episode: Episode) -> bool:
    """False if the user has had enough. Nothing is recorded that they don't type or agree to."""
    from skillsmith.cli import render
    from skillsmith.loop.learn import learn

    while rule := terminal.ask(f"A rule to learn from it (Enter skips, {_STOP} stops):"):
        if rule.lower() == _STOP:
            return False
        quotes = episode.said and terminal.confirm("Quote your words in the ledger, which is committed?")
        try:
            learnt = learn(library, str(skill.path), rule, said=episode.said if quotes else "")
        except SkillsmithError as error:
            terminal.print_findings(error.findings, err=True)
            continue
        render.learnt(learnt)
        terminal.print_findings(learnt.findings, err=True)
        break
    return True
