"""A document is read section by section, and each section only once. That changes no sentence."""

import re
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.rules.text import reading
from skillsmith.rules.text.sentences import sentences

LINES = [
    *("", "\n# Title", "\n## Never", "\n### Steps", "\n#tag", "\n# never do:"),
    *("```", "```md", "```skill-policy", "rm a \\", "<!--", "-->"),
    *("Never:", "- Push.", "  - Pull.", "| a |", "One. Two"),
]


def test_the_same_section_means_what_its_place_makes_of_it():
    section = "\n\n### Steps\n- Push."
    last = [sentences(before + section)[-1] for before in ("## Do", "## Never\n\nThese.", "```sh")]
    assert [(one.text, one.line, one.kind, one.stance) for one in last] == [
        ("Push.", 4, "prose", "do"),
        ("Push.", 6, "prose", "dont"),
        ("- Push.", 4, "code", "do"),
    ]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=20).map("\n".join))
def test_sections_read_as_the_whole_does(text):
    with patch.object(reading, "_SECTION", re.compile("(?!)")):
        whole = sentences(text)
    assert sentences(text) == whole
