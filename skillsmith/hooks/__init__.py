"""The loop inside Claude Code, Codex, Gemini CLI and git.

`screen` takes each event and dismisses most of them. It, `places` and the package `hosts` import next to
nothing, and a test holds them to that. Any other event goes to the module named after its moment. `use`,
`prompt` and `stop` import little more, unless a skill has changed or a stop is held.
"""
