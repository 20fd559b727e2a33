"""Where Claude Code, Codex and Gemini CLI look for skills.

Hooks load this module on every event, so it imports nothing but `os`.
"""

import os

HOSTS = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
AGENT_FOLDERS = (".agents/skills", ".claude/skills")
"""Between them, these two reach every host."""
HOST_FOLDERS = (*AGENT_FOLDERS, ".codex/skills", ".gemini/skills")
LIBRARY_FOLDERS = ("skills", *HOST_FOLDERS)

_SETTINGS_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}


def user_folder(host: str) -> str:
    """Where a host keeps the user's settings."""
    moved = os.environ.get(_SETTINGS_VARIABLES.get(host, ""))
    return os.path.abspath(os.path.expanduser(moved)) if moved else f"{_home(host)}/.{host}"


def user_skill_folders(host: str) -> list[str]:
    """The folders of the user's own skills that a host reads. It prefers the first."""
    own = f"{user_folder(host)}/skills"
    return [own] if host == "claude" else [f"{_home(host)}/.agents/skills", own]


def all_user_skill_folders() -> list[str]:
    folders = (folder for host in ("codex", "claude", "gemini") for folder in user_skill_folders(host))
    return list(dict.fromkeys(folders))


def search_order(host: str, project: list[str]) -> list[str]:
    """The folders that a host reads skills from, the preferred first. They need not exist.

    `project` holds the working folder and those above it, up to the project's root.
    """
    if host == "claude":
        return [*user_skill_folders(host), *(f"{folder}/.claude/skills" for folder in project)]
    inside = (f"{folder}/.{name}/skills" for folder in project for name in ("agents", host))
    return [*inside, *user_skill_folders(host)]


def lists_namesakes(host: str) -> bool:
    """Whether a host offers all the skills of one name, where others let the first hide the rest."""
    return host == "codex"


def host_folder_around(path: str) -> str | None:
    """The innermost folder that hosts read skills from, if `path` is one or lies in one."""
    inside = f"{path}/"
    tops = [
        inside[: inside.rindex(end)] + end[:-1] for name in HOST_FOLDERS if (end := f"/{name}/") in inside
    ]
    tops += [top for top in map(os.path.realpath, all_user_skill_folders()) if inside.startswith(f"{top}/")]
    return max(tops, key=len, default=None)


def _home(host: str) -> str:
    moved = host == "gemini" and os.environ.get("GEMINI_CLI_HOME")
    return os.path.abspath(os.path.expanduser(moved or "~"))
