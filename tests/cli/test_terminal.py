import pytest

from skillsmith.cli.terminal import wrapped


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("  one two three four", ["  one two", "  three four"]),
        ("try `skillsmith audit`, then", ["try", "  `skillsmith audit`,", "  then"]),
        ("🟡 123456 abc", ["🟡 123456", "  abc"]),
        ("合并提交也算，导致数量偏多", ["合并提交也", "  算，导致数", "  量偏多"]),
        ("see\xa0this long-word-kept", ["see\xa0this", "  long-word-kept"]),
    ],
)
def test_wrapping_counts_columns_and_keeps_commands_whole(text, lines):
    assert wrapped(text, 12, "  ").split("\n") == lines
