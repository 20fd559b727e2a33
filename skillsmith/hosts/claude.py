"""Claude Code."""

from skillsmith.hosts.host import Event, Hook, Host

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_UNASKING_MODES = ("auto", "bypassPermissions", "dontAsk")
"""In these modes, a hook's `ask` is not sure to reach a person."""


class ClaudeEvent(Event):
    shells = ("Bash",)

    @property
    def can_ask(self) -> bool:
        return self.text("permission_mode") not in _UNASKING_MODES

    def edited_paths(self) -> list[str]:
        if self.tool not in _EDITORS:
            return []
        return [self.text("tool_input", "file_path") or self.text("tool_input", "notebook_path")]

    def used_names(self) -> list[str]:
        name = self.text("tool_input", "skill") if self.tool == "Skill" else self.text("command_name")
        return [name.removeprefix("/")]


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    event_type = ClaudeEvent
    hooks = (
        Hook("SessionStart", "start", "startup|clear"),
        Hook("PostToolUse", "use", "Skill"),
        Hook("UserPromptExpansion", "use"),
        Hook("PreToolUse", "edit", "|".join(_EDITORS)),
        Hook("PreToolUse", "shell", "Bash", only="Bash(*--accept*)"),
        Hook("Stop", "stop"),
    )
    project_folders = (".claude/skills",)
    loads_from_packages = True
    folder_variable = "CLAUDE_CONFIG_DIR"

    def user_skill_folders(self) -> list[str]:
        return [f"{self.user_folder()}/skills"]

    def search_order(self, project: list[str]) -> list[str]:
        return [*self.user_skill_folders(), *self.folders_in(project)]
