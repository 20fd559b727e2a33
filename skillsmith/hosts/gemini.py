"""Gemini CLI.

It has an `ask`, but without a terminal that waits for ever, and its events do not say whether there is one.
So we never ask.
"""

import os

from skillsmith.hosts.host import SHARED_FOLDER, Event, Hook, Host, absolute


class GeminiEvent(Event):
    shells = ("run_shell_command",)

    def edited_paths(self) -> list[str]:
        return [self.text("tool_input", "file_path")] if self.tool in ("write_file", "replace") else []

    def used_folders(self) -> list[str]:
        said = self.text("tool_response", "returnDisplay").partition("\n")[0]
        folder = said.partition("loaded from `")[2].removesuffix("`:")
        return [folder] if folder and self.tool == "activate_skill" else []

    def used_names(self) -> list[str]:
        loaded = self.tool == "activate_skill" and not self.field("tool_response", "error")
        return [self.text("tool_input", "name")] if loaded else []

    def deny(self, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    event_type = GeminiEvent
    hooks = (
        Hook("SessionStart", "start"),
        Hook("AfterTool", "use", "^activate_skill$"),
        Hook("BeforeTool", "edit", "^(write_file|replace)$"),
        Hook("BeforeTool", "shell", "^run_shell_command$"),
        Hook("AfterAgent", "stop"),
    )
    project_folders = (SHARED_FOLDER, ".gemini/skills")
    settings_have_comments = True

    def home(self) -> str:
        return absolute(os.environ.get("GEMINI_CLI_HOME") or "~")

    def handler(self, command: str, seconds: int) -> dict[str, object]:
        """It counts milliseconds, and takes any exit code above 1 for a refusal, the shell's 127 too."""
        return {"name": "skillsmith", **super().handler(f"{command} || exit 1", seconds * 1000)}

    def caveat(self, *, user: bool) -> tuple[str, str] | None:
        return "Gemini CLI runs hooks only in a trusted folder, your own too", "say yes when it asks"
