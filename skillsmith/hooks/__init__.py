"""The loop inside Claude Code, Codex, Gemini CLI and git.

`screen` takes each event and dismisses most of them. It, `places` and the package `hosts` import next to
nothing, and a test holds them to that. The rest go to the module of their moment. Of those, `use`, `prompt`
and `stop` stay nearly as light unless a skill has changed or a stop is held.
"""
