from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from skillsmith.formats import plain_yaml

VALUES = [
    *(
        "",
        "",
        "",
        "a",
        "a b ",
        "1.10",
        "no",
        "~",
        "null",
        "中文",
        "a:b",
        "a: b",
        "a:",
        "a #b",
        "a#b",
        "-a",
        "=",
        "<<",
    ),
    *('"a"', '"a\\"b\\\\"', '"a\\n"', '""', "'a''b'", "'null'", '"a" b', "'a", "*a", "&a b", "!a", "a\tb"),
    *(
        "[]",
        "[ ]",
        "[a, 'b', \"c,d\"]",
        "[a,]",
        "[a b , null]",
        "[a: b]",
        "[[a]]",
        "{}",
        ">",
        ">-",
        "|",
        "|-",
        "|+",
    ),
]
INDENTS = st.sampled_from(["", "", "", " ", "  ", "  ", "    "])
STARTS = st.sampled_from(["a: ", "b: ", "c: ", "d-e: ", "null: ", "f:", "- ", "- ", "", "# "])
LINES = st.tuples(INDENTS, STARTS, st.sampled_from(VALUES)).map("".join)


def parsed(node, keys, lines):
    if node.id == "scalar":
        return None if node.tag.endswith(":null") else node.value
    if node.id == "sequence":
        lines.update({(*keys, index): item.start_mark.line for index, item in enumerate(node.value)})
        return [parsed(item, (*keys, index), lines) for index, item in enumerate(node.value)]
    lines.update({(*keys, key.value): key.start_mark.line for key, _ in node.value})
    return {key.value: parsed(value, (*keys, key.value), lines) for key, value in node.value}


@settings(max_examples=1000)
@given(st.sampled_from(["k:", "k: v", "k: >", "k: |-", "k:\n  j: |"]), st.lists(LINES, max_size=3))
def test_whatever_it_reads_the_parser_reads_the_same(first, others):
    text = "\n".join([first, *others, ""])
    if result := plain_yaml.read(text):
        lines = {}
        assert result == (parsed(YAML(typ="safe", pure=True).compose(text), (), lines), lines)


def test_usual_frontmatter_takes_the_short_cut():
    text = 'name: tidy\ndescription: >-\n  Tidies\n  up.\nmetadata:\n  tags: [a, "b"]\ntools:\r\n- Read\r\n'
    data, lines = plain_yaml.read(text)
    assert data == {
        "name": "tidy",
        "description": "Tidies up.",
        "metadata": {"tags": ["a", "b"]},
        "tools": ["Read"],
    }
    assert (lines["metadata", "tags"], lines["tools", 0]) == (5, 7)
