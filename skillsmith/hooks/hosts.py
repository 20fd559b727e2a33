"""What each agent calls the moments that concern us, and how it wants to be answered."""

EVENTS = {
    "claude": {
        "SessionStart": ("start", "startup|clear"),
        "PostToolUse": ("use", "Skill"),
        "UserPromptExpansion": ("use", None),
        "PreToolUse": ("edit", "Edit|MultiEdit|Write|NotebookEdit"),
        "Stop": ("stop", None),
    },
    "codex": {
        "SessionStart": ("start", "startup|clear"),
        "PostToolUse": ("use", "Bash"),
        "UserPromptSubmit": ("use", None),
        "PreToolUse": ("edit", "apply_patch"),
        "Stop": ("stop", None),
    },
    "gemini": {
        "SessionStart": ("start", None),
        "AfterTool": ("use", "^activate_skill$"),
        "BeforeTool": ("edit", "^(write_file|replace)$"),
        "AfterAgent": ("stop", None),
    },
}
"""For each event, its moment and the matcher that is installed with it."""

BEFORE_SHELL = {
    "claude": ("PreToolUse", "Bash", "Bash(*--accept*)"),
    "codex": ("PreToolUse", "Bash", None),
    "gemini": ("BeforeTool", "^run_shell_command$", None),
}
"""The event and matcher that show a shell command before it runs, and a filter if the host has any."""

_UNASKING_MODES = ("auto", "bypassPermissions", "dontAsk")
"""In these modes of Claude Code, a hook's `ask` is not sure to reach a person."""

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace")
_SHELLS = ("Bash", "shell", "local_shell", "shell_command", "exec_command", "run_shell_command")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Event:
    """One call from a host. A field that is missing, or of another type than we know, reads as empty."""

    def __init__(self, host: str, payload: object) -> None:
        self.host = host
        self._payload = payload
        self.name = self._text("hook_event_name")
        self.moment = EVENTS[host].get(self.name, ("", None))[0]
        self.cwd = self._text("cwd") or "."
        self.conversation = self._text("session_id")
        self.is_new = self._text("source") in ("", "startup", "clear")
        self.was_held = self._field("stop_hook_active") is True
        self._tool = self._text("tool_name")
        if self.moment == "edit" and self._tool in _SHELLS:  # One event comes before both kinds of tool.
            self.moment = "shell"

    @property
    def can_ask(self) -> bool:
        """Whether the host will ask its user on our word.

        Codex has no `ask`. Gemini CLI has one, but without a terminal it waits for ever, and its event
        does not say whether there is one.
        """
        return self.host == "claude" and self._text("permission_mode") not in _UNASKING_MODES

    def answers_a_question(self) -> bool:
        """Whether the shell command is one of ours with `--accept`."""
        if not any("--accept" in word for word in self._command()):
            return False
        from skillsmith.hooks.shell import accepts, as_line

        return accepts(as_line(self._command()))

    def edited_paths(self) -> list[str]:
        if self._tool in _EDITORS:
            return [self._text("tool_input", "file_path") or self._text("tool_input", "notebook_path")]
        patch = "\n".join(self._command()) if self._tool == "apply_patch" else ""
        lines = (line.strip() for line in patch.split("\n"))
        return [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]

    def used_folders(self) -> list[str]:
        """Where the skills that were loaded are, if the event says so."""
        if self._tool == "activate_skill":
            said = self._text("tool_response", "returnDisplay").partition("\n")[0]
            return [folder] if (folder := said.partition("loaded from `")[2].removesuffix("`:")) else []
        command = self._command() if self._tool in _SHELLS else []
        if "skill.md" not in " ".join(command).lower():
            return []
        from skillsmith.hooks.shell import as_line, skills_read

        return skills_read(as_line(command), self._text("tool_input", "workdir"))

    def used_names(self) -> list[str]:
        if self._tool == "Skill":
            return [self._text("tool_input", "skill").removeprefix("/")]
        if self._tool == "activate_skill" and not self._field("tool_response", "error"):
            return [self._text("tool_input", "name")]
        if self.name == "UserPromptSubmit":
            words = (word.lstrip("[(").partition("](")[0] for word in self._text("prompt").split())
            return [word[1:].rstrip(".,:;!?)") for word in words if word.startswith("$")]
        return [self._text("command_name").removeprefix("/")]

    def reply(self, text: str, *, ask: bool = False) -> dict[str, object]:
        """Context for a start or a use, a hold for a stop, and for a tool a refusal, unless we `ask`."""
        if self.moment == "stop":
            return {"decision": "block", "reason": text}
        if self.moment not in ("edit", "shell"):
            said = {"additionalContext": text}
        elif self.host == "gemini":
            return {"decision": "deny", "reason": text}
        else:
            said = {"permissionDecision": "ask" if ask else "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": self.name, **said}}

    def _command(self) -> list[str]:
        """One line, or a program and its arguments."""
        given = self._field("tool_input", "command") or self._field("tool_input", "cmd")
        return [word for word in (given if isinstance(given, list) else [given]) if isinstance(word, str)]

    def _field(self, *keys: str) -> object:
        value = self._payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _text(self, *keys: str) -> str:
        value = self._field(*keys)
        return value if isinstance(value, str) else ""
