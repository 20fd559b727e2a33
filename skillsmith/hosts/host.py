"""What we must know of a host. The defaults here are what most of them do."""

import os

SHARED_FOLDER = ".agents/skills"


class Hook:
    """One entry in a host's settings, and the moment that its event stands for.

    The moments are `start`, `prompt`, `use`, `edit`, `shell`, `stop`, and `compacting` for a host that has no
    `start` after a compaction.
    """

    def __init__(self, event: str, moment: str, matcher: str | None = None, only: str | None = None) -> None:
        self.event = event
        self.moment = moment
        self.matcher = matcher
        self.only = only
        """A further filter, where the host has any, that saves starting us."""


class Task:
    """Work that goes on in the background after the agent has stopped."""

    def __init__(self, id: str, words: str, *, is_agent: bool) -> None:
        self.id = id
        self.words = words
        """Its command and its description."""
        self.is_agent = is_agent


class Event:
    """One call from a host. A field that is missing, or of another type than we know, reads as empty."""

    shells: tuple[str, ...] = ()
    """The names of the tools that run a command."""

    def __init__(self, host: "Host", payload: object) -> None:
        self.host = host
        self._payload = payload
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.moment = next((hook.moment for hook in host.hooks if hook.event == self.name), "")
        if self.moment == "edit" and self.tool in self.shells:  # One event comes before both kinds of tool.
            self.moment = "shell"
        self.cwd = self.text("cwd") or "."
        self.conversation = self.text("session_id")
        self.is_new = self.text("source") in ("", "startup", "clear")
        self.is_compacted = self.text("source") == "compact"
        self.transcript = self.text("transcript_path")
        self.was_held = self.field("stop_hook_active") is True

    @property
    def can_ask(self) -> bool:
        """Whether the host will ask its user when our hook tells it to."""
        return False

    @property
    def turn(self) -> str:
        """The same in all calls about one prompt. Empty if the host does not say."""
        return ""

    @property
    def is_typed(self) -> bool:
        """Whether a prompt is the user's, and not the host's own message."""
        return True

    def background(self) -> list[Task]:
        return []

    def edited_ending(self) -> str:
        """A relative path that the host will look for at any depth, if it is not in the working folder."""
        return ""

    def edited_paths(self) -> list[str]:
        """The files that a tool is about to write."""
        return []

    def used_folders(self) -> list[str]:
        """Where the skills that were loaded are, if the event says so."""
        return []

    def used_names(self) -> list[str]:
        """The other skills that were loaded, by the names that the host has for them."""
        return []

    def loaded_from(self, project: list[str]) -> list[str] | None:
        """The folders that hold the skills of `used_names`, if the event narrows that down."""
        return None

    def answers_a_question(self) -> bool:
        """Whether the shell command is one of ours with `--accept`."""
        if not any("--accept" in word for word in self.command()):
            return False
        from skillsmith.hosts.shell import accepts, as_line

        return accepts(as_line(self.command()))

    def tell(self, text: str) -> dict[str, object]:
        """The reply that puts text before the model."""
        return self._specific(additionalContext=text)

    def hold(self, text: str) -> dict[str, object]:
        """The reply to a stop that gives the model another turn."""
        return {"decision": "block", "reason": text}

    def deny(self, reason: str) -> dict[str, object]:
        return self._specific(permissionDecision="deny", permissionDecisionReason=reason)

    def ask(self, reason: str) -> dict[str, object]:
        """The reply that has the user confirm a tool. Only if `can_ask`."""
        return self._specific(permissionDecision="ask", permissionDecisionReason=reason)

    def command(self) -> list[str]:
        """A shell tool's input: one line, or a program and its arguments."""
        given = self.field("tool_input", "command") or self.field("tool_input", "cmd")
        return [word for word in (given if isinstance(given, list) else [given]) if isinstance(word, str)]

    def field(self, *keys: str) -> object:
        value = self._payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *keys: str) -> str:
        value = self.field(*keys)
        return value if isinstance(value, str) else ""

    def _specific(self, **said: str) -> dict[str, object]:
        return {"hookSpecificOutput": {"hookEventName": self.name, **said}}


class Host:
    name: str
    """As typed in `hooks install`. Its settings are in the folder `.NAME`."""
    title: str
    hooks: tuple[Hook, ...]
    event_type: type[Event]

    project_folders: tuple[str, ...]
    """Where it reads a project's skills, the preferred first."""
    lists_namesakes = False
    """Whether it offers all the skills of one name, where others let the first hide the rest."""
    loads_from_packages = False
    """Whether it also loads skills from below the working folder, as `apps/web:deploy` if need be."""
    folder_variable = ""
    """The environment variable that moves the user's settings."""

    settings_file = "settings.json"
    settings_have_comments = False

    def event(self, payload: object) -> Event:
        return self.event_type(self, payload)

    def home(self) -> str:
        return absolute("~")

    def user_folder(self) -> str:
        """Where it keeps the user's settings."""
        moved = os.environ.get(self.folder_variable)
        return absolute(moved) if moved else f"{self.home()}/.{self.name}"

    def user_skill_folders(self) -> list[str]:
        """Where it reads the user's own skills, the preferred first."""
        return [f"{self.home()}/{SHARED_FOLDER}", f"{self.user_folder()}/skills"]

    def bundled_folders(self) -> list[str]:
        return []

    def plugin_folders(self) -> list[str]:
        """Where it keeps the plugins that it has installed."""
        return [f"{self.user_folder()}/plugins/cache"]

    def search_order(self, project: list[str]) -> list[str]:
        """The folders that it reads skills from, the preferred first. They need not exist.

        `project` holds the working folder and those above it, up to the project's root.
        """
        return [*self.folders_in(project), *self.user_skill_folders()]

    def folders_in(self, project: list[str]) -> list[str]:
        return [f"{folder}/{name}" for folder in project for name in self.project_folders]

    def plugin_skill(self, name: str, project: list[str]) -> str | None:
        """The folder of `plugin:skill`, where the project is that plugin's source."""
        return None

    def handler(self, command: str, seconds: int) -> dict[str, object]:
        """How its settings say to run a command."""
        return {"type": "command", "command": command, "timeout": seconds}

    def caveat(self, *, user: bool) -> tuple[str, str, str] | None:
        """What may keep newly installed hooks from running: a finding's rule, message and hint."""
        return None


def upwards(folder: str) -> list[str]:
    """A folder and those above it, the file system's root left out."""
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:count]) for count in range(len(parts), 1, -1)]


def project_around(cwd: str) -> list[str]:
    """The working folder and those above it, up to the repository's root."""
    project = []
    for folder in upwards(os.path.realpath(cwd)):
        project.append(folder)
        if os.path.exists(f"{folder}/.git"):
            break
    return project


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
