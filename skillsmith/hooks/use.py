"""An agent has loaded a governed skill: count the use, and hand over what the skill has learnt."""

from __future__ import annotations

from skillsmith.hooks.context import MAX_BYTES, bullets, clipped, size
from skillsmith.hooks.conversation import REMINDERS, Conversation
from skillsmith.hooks.places import main_file
from skillsmith.hosts.host import Event
from skillsmith.loop.hooked.use import count_use, handover

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillsmith.loop.hooked.handover import Handover

HOLD_EVERY = 10
"""With `reflect: signal`, the first use of a version is held, and then one in so many."""
MAX_RECALLED = 8
"""After a compaction, so many skills share the room: those that were used last."""


def loaded(event: Event, folders: list[str]) -> str:
    skills = _governed(folders, event.cwd)
    if not skills:
        return ""
    try:
        with Conversation(event) as talk:
            _count(talk, event, skills)
    except OSError as error:
        return f"{_about_all(list(skills.values()))}\nThis use is not counted: {error.strerror}."
    return _about_all(list(skills.values()))


def after_compaction(event: Event) -> str:
    with Conversation(event) as talk:
        talk.follow_renames()
        return recalled(event, talk)


def recalled(event: Event, talk: Conversation) -> str:
    """The rules and warnings of the skills in use, to repeat after a compaction has dropped them."""
    talk.state["is_compacted"] = False
    skills = _governed(list(filter(main_file, reversed(talk.uses))), event.cwd).values()
    taught = [skill for skill in skills if skill["rules"] or skill["warnings"] or skill["journal"]]
    return _about_all(taught[:MAX_RECALLED])


def how_to_learn(handle: str) -> str:
    return f"`skillsmith learn {handle} RULE --said THEIR_WORDS`"


def _governed(folders: list[str], cwd: str) -> dict[str, Handover]:
    return {folder: skill for folder in folders if (skill := handover(folder, cwd))}


def _count(talk: Conversation, event: Event, skills: dict[str, Handover]) -> None:
    talk.catch_up()
    talk.state["turn"] = event.turn or talk.state["turn"]
    for folder, use in talk.uses.items():
        use["is_last"] = folder in skills
    for folder, skill in skills.items():
        earlier = talk.uses.get(folder)
        if not skill["counter"] or (earlier and earlier["is_this_turn"]):
            continue
        id, number = count_use(skill, event.host.name)
        was_held = bool(earlier and earlier["was_held"])
        is_due = {
            "signal": number == 1 or number % HOLD_EVERY == 0 or bool(earlier and earlier["is_due"]),
            "conversation": not was_held,
            "daily": True,
            "off": False,
        }
        talk.uses.pop(folder, None)
        talk.uses[folder] = {
            "id": id,
            "name": skill["name"],
            "handle": skill["handle"],
            "counter": skill["counter"],
            "reflect": skill["reflect"],
            "is_this_turn": True,
            "is_last": True,
            "prompts_left": REMINDERS,
            "is_watched": True,
            "is_due": is_due[skill["reflect"]],
            "was_held": was_held,
            "friction": earlier["friction"] if earlier else [],
            "friction_from": earlier["friction_from"] if earlier else 0,
        }


def _about_all(skills: list[Handover]) -> str:
    """The text for several skills. The room that one with few rules leaves goes to the others."""
    texts, room = {}, MAX_BYTES
    for done, (at, skill) in enumerate(sorted(enumerate(skills), key=lambda pair: len(pair[1]["rules"]))):
        texts[at] = _about(skill, room // (len(skills) - done) - 2)
        room -= size(texts[at]) + 2
    return clipped("\n\n".join(texts[at] for at in sorted(texts)))


def _about(skill: Handover, room: int) -> str:
    handle = skill["handle"]
    text = (
        f"skillsmith: if the user corrects how this skill works, record it at once: {how_to_learn(handle)}."
    )
    if skill["has_run_line"]:
        text += f"\nRun its script with `skillsmith run {handle} -- ARGS`, which adds a safety net."
    if skill["warnings"]:
        text += f"\nBefore you use {skill['name']}, tell the user:\n"
        text += bullets(skill["warnings"], room // 3, f"`skillsmith audit {handle}`")
    if skill["journal"]:
        text += f"\n{skill['journal']}"
    if skill["rules"]:
        text += f"\nFollow these rules of {skill['name']}. The newest is first, and the newer wins:\n"
        text += bullets(skill["rules"], room - size(text), f"`skillsmith show {handle}`")
    return text
