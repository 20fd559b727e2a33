"""Codex. It has no tool for skills: the user names one with `$`, or the model prints its SKILL.md."""

import os

from skillsmith.hosts.host import SHARED_FOLDER, Event, Hook, Host

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class CodexEvent(Event):
    shells = ("Bash", "shell", "local_shell", "shell_command", "exec_command")

    @property
    def turn(self) -> str:
        return self.text("turn_id")

    def edited_paths(self) -> list[str]:
        patch = "\n".join(self.command()) if self.tool == "apply_patch" else ""
        lines = (line.strip() for line in patch.split("\n"))
        return [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]

    def used_folders(self) -> list[str]:
        command = self.command() if self.tool in self.shells else []
        if "skill.md" not in " ".join(command).lower():
            paths = (path.strip().removeprefix("skill://") for _, path in self._mentions())
            return [os.path.dirname(path) for path in paths if os.path.basename(path).lower() == "skill.md"]
        from skillsmith.hosts.shell import as_line, skills_read

        return skills_read(as_line(command), self.text("tool_input", "workdir"))

    def used_names(self) -> list[str]:
        return [name.rstrip(":") for name, path in self._mentions() if not path]

    def _mentions(self) -> list[tuple[str, str]]:
        """Each `$name` in the prompt, whatever is around it; and for `[$name](path)`, the path."""
        if "$" not in self.text("prompt"):
            return []
        import re

        return re.findall(r"\$([A-Za-z0-9_:-]+)(?:\]\s*\(([^)\n]{1,4096})\))?", self.text("prompt"))


class Codex(Host):
    name = "codex"
    title = "Codex"
    event_type = CodexEvent
    hooks = (
        Hook("SessionStart", "start", "startup|clear|compact"),
        Hook("PostToolUse", "use", "Bash"),
        Hook("UserPromptSubmit", "prompt"),
        Hook("PreToolUse", "edit", "apply_patch"),
        Hook("PreToolUse", "shell", "Bash"),
        Hook("Stop", "stop"),
    )
    project_folders = (SHARED_FOLDER, ".codex/skills")
    lists_namesakes = True
    folder_variable = "CODEX_HOME"
    settings_file = "hooks.json"

    def bundled_folders(self) -> list[str]:
        return [f"{self.user_folder()}/skills/.system"]

    def caveat(self, *, user: bool) -> tuple[str, str, str] | None:
        return "hooks/trust", "Codex skips a new hook until you trust it", "open `/hooks` in Codex"
