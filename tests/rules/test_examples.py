import re

import pytest

from skillsmith.rules.scripts.examples import matching


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d{2}:\d{2},\d{3}",
        r"^\[(?P<level>[A-Z]+)\] (\w+)$",
        r"(?i)\bINV-\d+\b",
        r"v?\d+\.\d+",
        r"[^@\s]+@\S+\.org",
    ],
)
def test_an_example_matches_its_pattern(pattern):
    (example,) = matching(f'PATTERN = re.compile(r"{pattern}")')
    assert re.search(pattern, example)


@pytest.mark.parametrize("source", ['r"cat|dog"', r'r"\d+(?=px)"', "half = total / 2 / count", 'r"[z-a]"'])
def test_what_is_no_plain_pattern_gets_none(source):
    assert matching(source) == []
