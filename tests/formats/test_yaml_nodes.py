import random

import pytest

from skillsmith.formats.yaml_nodes import everyday, parser

PIECES = [
    *(
        "a",
        "b c",
        "1",
        "~",
        "é",
        "😀",
        "\xa0",
        "\t",
        "\x85",
        "\\",
        "\\n",
        '"q"',
        "[a, b]",
        "{x: y}",
        "=",
        "<<",
    ),
    *("k: ", "\nj: ", "\n  m: ", "\n  - ", "\n- ", "\n", "\r\n", "\r", "\n  ", " ", ": ", " #", "---", "..."),
    *(":-#,[]{}\"'|>?&*!%@`"),
    *("|-", ">+", "|2"),
]


def shape(node):
    start = (node.start_mark.line, node.start_mark.index)
    if node.id == "scalar":
        return node.value, node.tag, node.style or None, start, node.end_mark.line, node.end_mark.index
    inner = node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
    return node.tag, start, [shape(part) for part in inner]


def test_what_the_c_parser_is_trusted_with_reads_the_same_in_python():
    chance = random.Random(1)
    texts = [f"x: {''.join(chance.choices(PIECES, k=chance.randint(1, 7)))}\n" for _ in range(5000)]
    texts += ["a: |\n \n  b\n", "a: [{b: c}:{d: e}]\n"]
    read = {text: root for text in texts if (root := everyday(text))}
    assert len(read) > 500
    for text, root in read.items():
        assert shape(root) == shape(parser().compose(text)), text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_usual_frontmatter_is_everyday(newline):
    text = "name: pdf\ndescription: >-\n  Q&A? Yes!\n  中文\ntags: [a, 'b: c']\nmetadata:\n  version: 1.10\n"
    assert everyday(text.replace("\n", newline))


@pytest.mark.parametrize("opening", ["[", "{", "- ", "? "])
def test_deep_nesting_never_reaches_the_c_stack(opening):
    assert everyday(opening * 500_000 + "\n") is None
