"""What `remove` and `release` share: say what ends, ask, and do it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from skillsmith.cli import terminal
from skillsmith.cli.approval import can_ask, require_yes
from skillsmith.cli.options import finish, usage
from skillsmith.cli.terminal import near, say, tell
from skillsmith.loop.removal import Parting


def part(act: Callable[..., Parting], question: str, done: str, *, yes: bool, as_json: bool) -> NoReturn:
    """`question` and `done` have `{}` for the skill."""
    if not yes:
        plan = act(dry_run=True)
        if not can_ask(as_json):
            raise usage("there is nobody to ask", "add --yes")
        for row in plan.open:
            tell(f"Still open: {terminal.SIGNALS[row.signal]} {row.id} {row.text}", hang="    ")
        for link in plan.links:
            say(f"Its link goes too: {near(link)}")
        require_yes(question.format(f"{near(plan.path)} {plan.version}"))

    def show(result: Parting) -> None:
        say(f"Committed {(result.commit or '')[:7]}. {done.format(result.handle)}", colour="green")
        for path in result.set_aside:
            say(f"Set aside: {near(path)}")

    finish(act(), as_json, show)
