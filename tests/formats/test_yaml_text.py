import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from skillsmith.findings import Unusable
from skillsmith.formats import yaml_text


def load(text):
    return yaml_text.load(text, yaml_text.Source("test/yaml", "a.yaml", 10))


@pytest.mark.parametrize(
    "text", ["a: 1.10\nb: no\nc:\n", "{a: 1.10, b: no, c: }", "\ufeffa: 1.10\r\nb: no\r\nc: ~"]
)
def test_scalars_stay_text(text):
    assert load(text).data == {"a": "1.10", "b": "no", "c": None}


@pytest.mark.parametrize("comment", ["", "  # not plain, so the parser reads it"])
def test_lines_and_types(comment):
    document = load(f"a: 1{comment}\nb:\n  c:\n    - 2\n    - true\n")
    assert [document.line("b"), document.line("b", "c", 1), document.line("b", "x"), document.line("x")] == [
        11,
        14,
        11,
        10,
    ]
    assert document.typed("b") == {"c": [2, True]}
    assert document.typed("x") is None


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: c: d\n", 11, "invalid YAML"),
        ("a: 1\nb:\xa02\nc: 3\n", 11, "no-break space"),
        ("a:\n\tb: 1\n", 11, "a tab"),
        ("a: 1\nb：2\nc: 3\n", 11, "full-width"),
        ('```json\n{"a": 1}\n```\n', 10, "Markdown fence"),
        ('// mine\n{\n"a": 1}\n', 10, "no comment"),
        ("a: |\n  ```\n  注：x\n  ```\nb: 1\nc: d: e\n", 15, "not allowed here"),
        ("a: 1\na: 2\n", 11, "twice"),
        ("a:\n  - !keep.md\n", 11, "tag"),
        ("a: {{b}}\n", 10, "plain text"),
        ("a: \0\n", 10, "invalid YAML"),
        ('a: "\\U0001F600"\nb: "\\U00110000"\n', 11, "`\\U00110000`"),
        ('a: "\\UFFFFFFFF"\n', 10, "`\\UFFFFFFFF`"),
        ("%YAML 1.3\n---\na: 1\n", 10, "`%YAML 1.3`"),
        ("a: &a [*a]", 10, "limited"),
        ("[" * 50 + "]" * 50, 10, "limited"),
    ],
)
def test_faults(text, line, words):
    with pytest.raises(Unusable) as raised:
        load(text)
    [finding] = raised.value.findings
    assert (finding.rule, finding.path, finding.line) == ("test/yaml", "a.yaml", line)
    assert words in finding.message


def test_validation_names_each_place():
    shape = TypeAdapter(dict[str, list[int]]).validate_python
    assert load("a: [1]\n").validate(shape, "hint") == {"a": [1]}
    with pytest.raises(Unusable) as raised:
        load("a:\n  - 1\n  - x\nb: 2\n").validate(shape, "hint")
    assert [(f.line, f.message.partition(":")[0]) for f in raised.value.findings] == [
        (12, "a.item 2"),
        (13, "b"),
    ]


@given(st.dictionaries(st.text(max_size=10), st.lists(st.text())))
def test_json_reads_as_json(value):
    assert load(json.dumps(value)).data == value
