"""Codex. It has no tool for skills: the user names one with `$`, or the model prints its SKILL.md."""

from skillsmith.hosts.host import SHARED_FOLDER, Event, Hook, Host

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class CodexEvent(Event):
    shells = ("Bash", "shell", "local_shell", "shell_command", "exec_command")

    def edited_paths(self) -> list[str]:
        patch = "\n".join(self.command()) if self.tool == "apply_patch" else ""
        lines = (line.strip() for line in patch.split("\n"))
        return [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]

    def used_folders(self) -> list[str]:
        command = self.command() if self.tool in self.shells else []
        if "skill.md" not in " ".join(command).lower():
            return []
        from skillsmith.hosts.shell import as_line, skills_read

        return skills_read(as_line(command), self.text("tool_input", "workdir"))

    def used_names(self) -> list[str]:
        words = (word.lstrip("[(").partition("](")[0] for word in self.text("prompt").split())
        return [word[1:].rstrip(".,:;!?)") for word in words if word.startswith("$")]


class Codex(Host):
    name = "codex"
    title = "Codex"
    event_type = CodexEvent
    hooks = (
        Hook("SessionStart", "start", "startup|clear"),
        Hook("PostToolUse", "use", "Bash"),
        Hook("UserPromptSubmit", "use"),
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

    def caveat(self, *, user: bool) -> tuple[str, str] | None:
        return "Codex skips a new hook until you trust it", "open `/hooks` in Codex"
