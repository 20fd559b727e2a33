"""Gemini CLI.

A hook can make it ask the user, but without a terminal that waits for ever, and its events do not say whether
there is one. So we never ask.
"""

import os

from skillsmith.hosts.host import SHARED_FOLDER, Event, Hook, Host, absolute


class GeminiEvent(Event):
    shells = ("run_shell_command",)

    @property
    def turn(self) -> str:
        return self.text("timestamp")

    def edited_ending(self) -> str:
        changes_text = self.tool == "replace" and self.field("tool_input", "old_string") != ""
        path = self.text("tool_input", "file_path")
        return path if changes_text and not os.path.isabs(path) else ""

    def edited_paths(self) -> list[str]:
        return [self.text("tool_input", "file_path")] if self.tool in ("write_file", "replace") else []

    def used_folders(self) -> list[str]:
        said = self.text("tool_response", "returnDisplay").partition("\n")[0]
        folder = said.partition("loaded from `")[2].removesuffix("`:")
        return [folder] if folder and self.tool == "activate_skill" else []

    def used_names(self) -> list[str]:
        loaded = self.tool == "activate_skill" and not self.field("tool_response", "error")
        return [self.text("tool_input", "name")] if loaded and not self.used_folders() else []

    def tell(self, text: str) -> dict[str, object]:
        """Gemini CLI escapes angle brackets in context, so say so: a rule may have to be followed exactly."""
        note = "\n(Above, &lt; and &gt; stand for plain angle brackets.)"
        return super().tell(text + note * ("<" in text or ">" in text))

    def deny(self, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    event_type = GeminiEvent
    hooks = (
        Hook("SessionStart", "start"),
        Hook("BeforeAgent", "prompt"),
        # With the trigger `auto` it comes before every request to the model, and most often nothing follows.
        Hook("PreCompress", "compacting", "manual"),
        Hook("AfterTool", "use", "^activate_skill$"),
        Hook("BeforeTool", "edit", "^(write_file|replace)$"),
        Hook("BeforeTool", "shell", "^run_shell_command$"),
        Hook("AfterAgent", "stop"),
    )
    project_folders = (SHARED_FOLDER, ".gemini/skills")
    settings_have_comments = True

    def home(self) -> str:
        return absolute(os.environ.get("GEMINI_CLI_HOME") or "~")

    def plugin_folders(self) -> list[str]:
        return [f"{self.user_folder()}/extensions"]

    def handler(self, command: str, seconds: int) -> dict[str, object]:
        """Gemini CLI takes its time-out in milliseconds."""
        return {"name": "skillsmith", **super().handler(command, seconds * 1000)}

    def caveat(self, *, user: bool) -> tuple[str, str, str] | None:
        message = "Gemini CLI runs hooks only in a trusted folder, your own too"
        return "hooks/trust", message, "say yes when it asks"
