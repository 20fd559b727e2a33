import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skillsmith.logs import inline, table

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"|\\`*_~[]()<>&!#-+.:$ \n\r\t\0a1字\u00a0",
    "<br>",
    "&amp;",
    "``",
    "<b>",
    "](x)",
    "-->",
    "<http://a.b>",
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text()


def markup(source):
    children = [child for token in MARKDOWN.parse(source) for child in token.children or ()]
    return [
        child for child in children if child.type not in ("text", "code_inline") and child.content != "<br>"
    ]


@settings(max_examples=1500)
@given(texts)
def test_any_text_survives_a_cell_and_stays_text(text):
    line = table.join([inline.escape(text), "end"])
    assert [inline.unescape(cell) for cell in table.split(line)] == [text, "end"]
    source = f"| a | b |\n| - | - |\n{line}\n"
    assert "<td>end</td>" in MARKDOWN.render(source)
    assert markup(source) == []


@settings(max_examples=500)
@given(texts.filter(bool))
def test_any_text_stays_one_list_item(text):
    source = inline.escape_item(text)
    assert inline.unescape(source) == text
    assert [token.type for token in MARKDOWN.parse(f"- {source}")][2:-2] == [
        "paragraph_open",
        "inline",
        "paragraph_close",
    ]
    assert markup(f"- {source}") == []


@pytest.mark.parametrize(
    "text",
    [
        "`core.*` matches core.md",
        "误删了 core.md（文档）",
        "keep_reports < 12 & ~/x",
        r"C:\temp",
        "key=[redacted]",
    ],
)
def test_ordinary_text_is_written_as_it_is(text):
    assert inline.escape(text) == text


def test_surplus_cells_are_kept():
    assert table.split("| a | `b|c` | d \\| e |\r\n") == ["a", "`b", "c`", "d | e"]


def test_setting_a_cell_leaves_the_padding_of_the_others():
    assert table.with_cells("  | a   |b| c |\r\n", {1: "x|y", 4: "z"}) == "  | a   | x\\|y | c |  | z |\r\n"
