"""Events as each host sends them, put to `hooks run` in a real process."""

import json

from skillsmith.hooks import screen
from skillsmith.hosts import HOSTS as BY_NAME

HOSTS = ["claude", "codex", "gemini"]


def use(host, name):
    if host == "codex":
        return shell(f"sed -n '1,200p' .agents/skills/{name}/SKILL.md")
    if host == "claude":
        return {"hook_event_name": "PostToolUse", "tool_name": "Skill", "tool_input": {"skill": name}}
    return {"hook_event_name": "AfterTool", "tool_name": "activate_skill", "tool_input": {"name": name}}


def shell(command):
    return {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


def before_shell(host, command):
    event, tool = ("BeforeTool", "run_shell_command") if host == "gemini" else ("PreToolUse", "Bash")
    return {"hook_event_name": event, "tool_name": tool, "tool_input": {"command": command}}


def write_to(host, path):
    if host == "codex":
        return patch(f"*** Update File: {path}\n@@\n-old\n+new")
    event, tool = ("PreToolUse", "Write") if host == "claude" else ("BeforeTool", "write_file")
    return {"hook_event_name": event, "tool_name": tool, "tool_input": {"file_path": str(path)}}


def patch(body):
    command = f"*** Begin Patch\n{body}\n*** End Patch\n"
    return {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": command}}


def prompt(host, text):
    return {"hook_event_name": "BeforeAgent" if host == "gemini" else "UserPromptSubmit", "prompt": text}


def stop(host, held=False):
    return {"hook_event_name": "AfterAgent" if host == "gemini" else "Stop", "stop_hook_active": held}


def start(source="startup"):
    return {"hook_event_name": "SessionStart", "source": source}


def payload(project, event, session="one"):
    return {"session_id": session, "cwd": str(project.root), **event}


def send(project, host, event, session="one", env=None):
    """The reply, or None."""
    done = project.cli("hooks", "run", host, stdin=json.dumps(payload(project, event, session)), env=env)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def context(reply):
    """What the model reads of a reply, be it context or the reason for a hold."""
    return reply.get("reason") or reply["hookSpecificOutput"]["additionalContext"]


def answer(project, event, session="one", host="claude"):
    """The same text, in this process."""
    return screen.answer(BY_NAME[host].event(payload(project, event, session)))
