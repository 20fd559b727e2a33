"""Claude Code."""

import os

from skillsmith.hosts.host import Event, Hook, Host, Task, absolute, project_around

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_UNASKING_MODES = ("auto", "bypassPermissions", "dontAsk")
"""In these modes, a hook's `ask` is not sure to reach a person."""


class ClaudeEvent(Event):
    shells = ("Bash",)

    @property
    def can_ask(self) -> bool:
        return self.text("permission_mode") not in _UNASKING_MODES

    @property
    def turn(self) -> str:
        """The prompt's ID, so that a typed `/name`, which comes as a use and as a prompt, counts once.

        Older versions send no ID, so the text of such a prompt stands in.
        """
        prompt = self.text("prompt")
        return self.text("prompt_id") or (prompt if prompt.startswith("/") else "")

    @property
    def is_typed(self) -> bool:
        return not self.text("prompt").startswith("<task-notification>")

    def background(self) -> list[Task]:
        tasks = self.field("background_tasks")
        return [
            Task(
                str(task.get("id")),
                f"{task.get('command', '')} {task.get('description', '')}",
                is_agent=task.get("type") in ("subagent", "workflow"),
            )
            for task in (tasks if isinstance(tasks, list) else ())
            if isinstance(task, dict)
        ]

    def edited_paths(self) -> list[str]:
        if self.tool not in _EDITORS:
            return []
        return [self.text("tool_input", "file_path") or self.text("tool_input", "notebook_path")]

    def used_names(self) -> list[str]:
        if self.name == "SubagentStart":
            return _preloaded(self.text("agent_type"), self._own_folders())
        given = self.text("tool_input", "skill") if self.tool == "Skill" else self.text("command_name")
        name = given.removeprefix("/")
        return [name] if name and not self._is_command(name) else []

    def loaded_from(self, project: list[str]) -> list[str] | None:
        """A typed `/name` may be a plugin's or the host's own command, with the name of a skill of ours."""
        sources = {
            "": None,
            "projectSettings": self.host.folders_in(project),
            "userSettings": self.host.user_skill_folders(),
        }
        return sources.get(self.text("command_source"), [])

    def hold(self, text: str) -> dict[str, object]:
        """Add context to hold the stop. `decision: block` would too, but is shown to the user as an error."""
        return self.tell(text)

    def _is_command(self, name: str) -> bool:
        """Whether it is a file in `commands`. A skill of the same name would come first."""
        tops = self._own_folders()
        has_file = any(os.path.isfile(f"{top}/commands/{name}.md") for top in tops)
        return has_file and not any(os.path.isdir(f"{top}/skills/{name}") for top in tops)

    def _own_folders(self) -> list[str]:
        return [*(f"{top}/.claude" for top in project_around(self.cwd)), self.host.user_folder()]


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    event_type = ClaudeEvent
    hooks = (
        Hook("SessionStart", "start", "startup|clear|compact"),
        Hook("PostToolUse", "use", "Skill"),
        Hook("UserPromptExpansion", "use"),
        Hook("SubagentStart", "use"),
        Hook("UserPromptSubmit", "prompt"),
        Hook("PreToolUse", "edit", "|".join(_EDITORS)),
        Hook("PreToolUse", "shell", "Bash", only="Bash(*--accept*)"),
        Hook("Stop", "stop"),
    )
    project_folders = (".claude/skills",)
    loads_from_packages = True
    folder_variable = "CLAUDE_CONFIG_DIR"

    def user_skill_folders(self) -> list[str]:
        return [f"{self.user_folder()}/skills"]

    def plugin_folders(self) -> list[str]:
        top = absolute(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{self.user_folder()}/plugins")
        return [f"{top}/cache"]

    def search_order(self, project: list[str]) -> list[str]:
        return [*self.user_skill_folders(), *self.folders_in(project)]

    def plugin_skill(self, name: str, project: list[str]) -> str | None:
        import json

        plugin, _, skill = name.partition(":")
        for top in project:
            for root in (top, f"{top}/plugins/{plugin}"):
                try:
                    manifest = json.loads(_start_of(f"{root}/.claude-plugin/plugin.json"))
                except ValueError:
                    continue
                if isinstance(manifest, dict) and manifest.get("name") == plugin:
                    return f"{root}/skills/{skill}"
        return None

    def caveat(self, *, user: bool) -> tuple[str, str, str] | None:
        message = "Claude Code reads this file only when it is started in this very folder"
        hint = "if you start it in subfolders too, run `skillsmith hooks install claude --user`"
        return None if user else ("hooks/subfolder", message, hint)


def _preloaded(agent: str, folders: list[str]) -> list[str]:
    """The `skills:` of a subagent's definition. The first with its `name:` counts.

    A YAML parser would take several times as long to load as this event does in all.
    """
    import re

    for folder in folders if agent else ():
        for path in (f"{top}/{name}" for top, _, names in os.walk(f"{folder}/agents") for name in names):
            front = _start_of(path).partition("\n---")[0] if path.endswith(".md") else ""
            front = re.sub(r"(?m)(?<!\S)#.*", "", front)
            if re.search(rf"(?m)^name:[ \t'\"]*{re.escape(agent)}[ \t'\"]*$", front):
                listed = re.search(r"(?m)^skills:(.*(?:\n(?:[ \t\]-].*)?$)*)", front)
                return re.findall(r"\w[\w:./-]*", listed[1]) if listed else []
    return []


def _start_of(path: str) -> str:
    """Empty if it can't be read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(2**16)
