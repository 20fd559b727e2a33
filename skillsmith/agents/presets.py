"""Which program an agent's name stands for, and what that program needs."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from skillsmith.evolving.replies import Unavailable
from skillsmith.findings import Finding, Unusable
from skillsmith.settings import AgentSettings
from skillsmith.store.home import SETTINGS, Home

_ORDINARY_VARIABLES = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
_MODEL_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GOOGLE_API_KEY")
_AWS = ("AWS_*",)
_GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT", "CLOUDSDK_CONFIG")


@dataclass(frozen=True)
class State:
    """A path where an agent keeps its login or its sessions, and the variable that moves it."""

    variable: str
    default: str
    inside: str = ""
    """The path from there on. That of a folder is empty or ends in `/`."""

    def moved_to(self) -> str | None:
        """Absolute, since the agent starts in another folder."""
        value = os.environ.get(self.variable)
        return os.path.abspath(os.path.expanduser(value)) if value else None

    def path(self) -> str:
        return f"{self.moved_to() or self.default}/{self.inside}"


def _xdg_state(program: str) -> tuple[State, ...]:
    folders = {
        "XDG_DATA_HOME": "~/.local/share",
        "XDG_STATE_HOME": "~/.local/state",
        "XDG_CACHE_HOME": "~/.cache",
    }
    return tuple(State(variable, default, f"{program}/") for variable, default in folders.items())


@dataclass(frozen=True)
class Preset:
    command: str = ""
    install: str = f"install it, or correct its `command` in {SETTINGS}"
    login: str = f"log in with the agent's own command, or name its key under `env` in {SETTINGS}"
    """It uses the program that `install` gives: an adapter puts no `claude` or `codex` on the PATH."""
    passes: tuple[str, ...] = ()
    """The user's variables that it gets. `*` stands for any text."""
    providers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each variable that turns on a provider of models, and those that it gets only then."""
    sets: Mapping[str, str] = field(default_factory=dict)
    """Variables that make it ask before it acts."""
    mode: str | None = None
    """The mode in which it asks."""
    logs_in_by_key: bool = True
    """If it wants a login, it may be told to use the API key that it was given."""
    state: tuple[State, ...] = ()
    model_variable: str | None = None
    folder_option: str | None = None
    """How to let it read a second folder, if not through the protocol."""

    def variables(self) -> Iterator[str]:
        """The patterns of all the variables that steer it, with the providers that are on now."""
        yield from (*self.passes, *self.providers, *(one.variable for one in self.state))
        yield from filter(None, [self.model_variable])
        for switch, needed in self.providers.items():
            if os.environ.get(switch, "").lower() in ("1", "true", "yes", "on"):
                yield from needed


PRESETS = {
    "claude": Preset(
        "claude-agent-acp",
        install="with Node.js 22 or later, run `npm install -g @agentclientprotocol/claude-agent-acp`",
        login="log in with `claude-agent-acp --cli auth login`, or set ANTHROPIC_API_KEY",
        passes=(
            *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
            *("ANTHROPIC_*BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_SKIP_*_AUTH"),
            *("ANTHROPIC_DEFAULT_*MODEL", "ANTHROPIC_SMALL_FAST_MODEL*", "CLAUDE_CODE_EXECUTABLE"),
        ),
        providers={
            "CLAUDE_CODE_USE_BEDROCK": (*_AWS, "ANTHROPIC_BEDROCK_*"),
            "CLAUDE_CODE_USE_MANTLE": (*_AWS, "ANTHROPIC_BEDROCK_*"),
            "CLAUDE_CODE_USE_ANTHROPIC_AWS": (*_AWS, "ANTHROPIC_AWS_*"),
            "CLAUDE_CODE_USE_VERTEX": (
                *_GOOGLE_CLOUD,
                "ANTHROPIC_VERTEX_*",
                "CLOUD_ML_REGION",
                "VERTEX_REGION_*",
            ),
            "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": (*_GOOGLE_CLOUD, "ANTHROPIC_GOOGLE_CLOUD_*"),
            "CLAUDE_CODE_USE_FOUNDRY": ("ANTHROPIC_FOUNDRY_*", "AZURE_*"),
        },
        mode="default",
        state=(State("CLAUDE_CONFIG_DIR", "~/.claude"), State("CLAUDE_CONFIG_DIR", "~", ".claude.json")),
        model_variable="ANTHROPIC_MODEL",
    ),
    "codex": Preset(
        "codex-acp",
        install="with Node.js 22 or later, run `npm install -g @agentclientprotocol/codex-acp`",
        login="log in with `codex-acp cli login`, or set OPENAI_API_KEY",
        passes=("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_PATH", "CODEX_CONFIG", "MODEL_PROVIDER"),
        sets={"INITIAL_AGENT_MODE": "read-only"},
        mode="read-only",
        state=(State("CODEX_HOME", "~/.codex"),),
    ),
    "gemini": Preset(
        "gemini --acp",
        install="with Node.js 20 or later, run `npm install -g @google/gemini-cli`",
        login="run `gemini` once and log in, or set GEMINI_API_KEY",
        passes=("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL"),
        providers={"GOOGLE_GENAI_USE_VERTEXAI": (*_GOOGLE_CLOUD, "GOOGLE_VERTEX_BASE_URL")},
        mode="default",
        logs_in_by_key=False,  # It uses its key unasked, and a login would rewrite the user's settings.
        state=(State("GEMINI_CLI_HOME", "~", ".gemini/"),),
        model_variable="GEMINI_MODEL",
        folder_option="--include-directories",
    ),
    "opencode": Preset(
        "opencode acp",
        install="install OpenCode, so that `opencode` is on the PATH",
        login="log in with `opencode auth login`",
        passes=_MODEL_KEYS,
        sets={"OPENCODE_PERMISSION": '{"edit": "ask", "bash": "ask", "webfetch": "ask"}'},
        mode="build",
        state=_xdg_state("opencode"),
    ),
    "goose": Preset(
        "goose acp",
        install="install goose, so that `goose` is on the PATH",
        login="choose a provider with `goose configure`",
        passes=(*_MODEL_KEYS, "GOOSE_PROVIDER"),
        sets={"GOOSE_MODE": "approve"},
        mode="approve",
        state=_xdg_state("goose"),
        model_variable="GOOSE_MODEL",
    ),
}


@dataclass(frozen=True)
class Agent:
    name: str
    words: tuple[str, ...]
    settings: AgentSettings
    preset: Preset
    root: Path
    """The folder of skillsmith.yaml, from which a relative path in it starts."""

    def without_role(self) -> Agent:
        return replace(self, settings=replace(self.settings, prompt=""))

    def command(self) -> list[str]:
        """Raises Unavailable if the program is not installed."""
        program, *args = self.words
        found = shutil.which(self.path(program) if "/" in program else program)
        if found is None:
            message = f"the agent {self.name} needs `{program}`, which is not installed"
            raise Unavailable(Finding("agent/missing", message, hint=self.preset.install))
        # The agent starts in another folder, where `./agent.py` would mean another file.
        args = [str(self.path(arg)) if arg.startswith(("./", "../", "~/")) else arg for arg in args]
        return [os.path.abspath(found), *args]

    def path(self, written: str) -> Path:
        return self.root / os.path.expanduser(written)

    def environment(self) -> dict[str, str]:
        """All that the agent gets. A secret of the user's is in it only if something names it."""
        preset, model = self.preset, self.settings.model
        names = (*_ORDINARY_VARIABLES, *preset.variables())
        env = dict(preset.sets)
        env |= {
            name: os.environ[name] for name in os.environ if name in self.settings.env or _among(name, names)
        }
        for state in preset.state:
            if folder := state.moved_to():
                env[state.variable] = folder
            else:
                env.pop(state.variable, None)
        if model and preset.model_variable:
            env[preset.model_variable] = model
        return env | {"SKILLSMITH_AGENT_RUN": "1"}

    def is_steered_by(self, variable: str) -> bool:
        """Whether the variable is the agent's own, set or not, so that no skill may set it."""
        return variable in self.environment() or _among(variable, self.preset.variables())


def _among(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def find(home: Home, name: str) -> Agent:
    """The agent that skillsmith.yaml defines by this name, or else the preset."""
    defined = home.settings.agents
    if name not in defined and name not in PRESETS:
        hint = f"choose one of {', '.join({**defined, **PRESETS})}, or define it under `agents` in {SETTINGS}"
        raise Unusable(Finding("agent/unknown", f"there is no agent `{name}`", hint=hint))
    settings = defined.get(name, AgentSettings())

    def invalid(problem: str, hint: str) -> Unusable:
        message = f"agents.{name}: {problem}"
        return Unusable(Finding("settings/invalid", message, path=str(home.root / SETTINGS), hint=hint))

    if settings.preset is not None and settings.preset not in PRESETS:
        raise invalid(f"there is no preset `{settings.preset}`", f"choose one of {', '.join(PRESETS)}")
    if any("=" in variable for variable in settings.env):
        raise invalid("`env` takes names, not values", "list the name, and set the variable in your shell")
    try:
        words = shlex.split(settings.command or "")
    except ValueError:
        raise invalid("`command` is not a command line", "close its quotes") from None
    by_program = {preset.command.split()[0]: preset for preset in PRESETS.values()}
    preset = (
        PRESETS.get(settings.preset or "")
        or by_program.get(os.path.basename(words[0]) if words else "")
        or PRESETS.get(name, Preset())
    )
    if not (words := words or preset.command.split()):
        raise invalid("nothing says how to start it", "give it a `command` or a `preset`")
    return Agent(name, tuple(words), settings, preset, home.root)
