"""The four questions. They are fixed, so that reflections on any two runs can be compared."""

from skillsmith.logs.rows import RED_CATEGORIES, YELLOW_CATEGORIES

QUESTIONS = {
    "consistency": "Does it do what its text says: options, paths, output, exit codes, thresholds?",
    "accuracy": "Was anything reported wrongly, or missed?",
    "noise": "Are its classes, levels, thresholds and wording useful to a reader?",
    "surprises": "Any errors, slowness, bypassed guardrail or security risk?",
}

LIKELY_CATEGORIES = {
    "consistency": ("drift",),
    "accuracy": ("false-positive", "false-negative", "data-loss"),
    "noise": ("noise", "threshold", "classification", "wording"),
    "surprises": ("experience", "slow", "crash", "guardrail", "security"),
}

EXAMPLE = """\
{"consistency": {"checked": "WHAT YOU COMPARED WITH WHAT"},
 "accuracy": {"observations": [
   {"category": "false-positive", "text": "WHAT IS WRONG",
    "evidence": "WHERE IT SHOWS", "action": "AN IDEA"}]},
 "noise": {"checked": "..."}, "surprises": {"checked": "..."}, "rules": []}"""

INSTRUCTIONS = f"""\
For each question give an observation with its evidence, or say exactly what you checked.
Finding nothing is fine; do not invent a fault. "All good" and the like are refused.
Red categories: {", ".join(RED_CATEGORIES)}.
Yellow categories: {", ".join(YELLOW_CATEGORIES)}.
If an observation repeats an earlier one, add "same_as": its ID."""
