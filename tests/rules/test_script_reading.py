"""Python, JavaScript and the shell are read into the same kinds of statement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.rules.scripts.reading.program import Program, read
from skillsmith.rules.scripts.reading.statement import MAX_DEPTH, Ending, walk
from skillsmith.snapshot import Snapshot


def statements(name, source):
    return read(Snapshot.of({name: source.encode()}), name)


def shape(block):
    return [(one.form, shape(one.body), shape(one.otherwise)) for one in block]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "if not ready:\n    sys.exit(1)"),
        ("a.py", "if not ready: raise Stop()"),
        ("a.js", "if (!ready) { process.exit(1); }"),
        ("a.js", "if (!ready)\n  throw new Error('}')"),
        ("a.sh", 'if [ -z "$ready" ]; then\n  exit 1\nfi'),
        ("a.sh", '[ -n "$ready" ] || { echo no >&2; exit 1; }'),
    ],
)
def test_a_check_reads_alike_in_each_language(name, source):
    (check,) = statements(name, source)
    assert (check.form, check.ending, "ready" in check.names) == ("if", Ending.FAILS, True)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "try:\n    os.remove(x)\nexcept OSError:\n    pass"),
        ("a.py", "with suppress(OSError):\n    os.remove(x)"),
        ("a.js", "try { fs.unlinkSync(x) } catch {}"),
        ("a.js", "fs.unlink(x).catch(() => {})"),
        ("a.sh", "rm x || true"),
    ],
)
def test_a_swallowed_error_reads_alike_in_each_language(name, source):
    (tried,) = statements(name, source)
    (step,), (handler,) = tried.body, tried.otherwise
    assert (tried.form, step.acts, handler.form, handler.ending) == ("try", True, "catch", Ending.GOES_ON)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'print("os.remove(x)")  # os.remove(y)'),
        ("a.js", "console.log('rm(x)') /* fs.rm(y) */ // fs.rm(z)"),
        ("a.sh", "echo 'a; rm x' # ; rm y"),
        ("a.sh", "echo <<EOF\nrm x\nEOF\n"),
    ],
)
def test_strings_and_comments_are_no_code(name, source):
    assert [(one.is_message, one.acts) for one in statements(name, source)] == [(True, False)]


@pytest.mark.parametrize(
    "source",
    [
        "f() { rm a; }",
        "f(){\n  rm a\n}",
        "f ( )\n{ rm a; }",
        "function f { rm a; }",
        "function f(){ rm a; }",
        "f() (\n  rm a\n)",
    ],
)
def test_each_spelling_of_a_shell_function_is_one(source):
    function, call = statements("a.sh", f"{source}\nf\n")
    assert (function.form, function.sets, call.text) == ("function", ("f",), "f")
    assert [one.text for one in function.body] == ["rm a"]


@pytest.mark.parametrize(
    ("name", "lead"),
    [
        ("a.sh", "x=$(cat <<'EOF'\nIt's (nearly\nEOF\n)\n"),
        ("a.sh", 'x="$(cat <<-EOF\n1) a " sign\n\tEOF)"\n'),
        ("a.sh", "x=$(\n  # Don't\n  ls\n)\n"),
        ("a.sh", "x=(\n  a  # It's first\n)\n"),
        ("a.sh", "x=$'it\\'s'\n"),
        ("a.sh", "x=$((1 << n))\n"),
        ("a.js", "x = y.replace(\n  /`/g, '')\n"),
        ("a.js", "x = [\n  /\\/*/,\n]\n"),
        ("a.js", "x = a\n  / b\n"),
        ("a.js", "function f(){return/`/}"),
    ],
)
def test_a_statement_does_not_swallow_the_next(name, lead):
    _, step = statements(name, f"{lead}rm `a`\n")
    assert (step.text, step.line) == ("rm `a`", lead.count("\n") + 1)


def test_a_case_that_falls_through_keeps_its_branches():
    branches = statements("a.sh", "case $x in\na) one ;&\nb) two ;;&\nc) three\nesac")
    assert [[step.text for step in one.body] for one in branches] == [["one"], ["two"], ["three"]]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'if __name__ == "__main__":\n    main()\nelse:\n    os.remove(x)'),
        ("a.py", "match x:\n    case 1 if os.remove(x):\n        main()"),
        ("a.py", 'x = """a\\""" b""" + os.remove(x) + """c"""'),
        ("a.js", "if (require.main === module) main()\nelse fs.rmSync(x)"),
        ("a.js", 'require("fs").rmSync(x)'),
        ("a.js", 'fs.rmSync(require("./paths").out)'),
    ],
)
def test_no_step_is_left_out(name, source):
    assert any(one.acts for one in walk(statements(name, source)))


def test_a_function_acts_through_those_that_it_calls_even_in_a_circle():
    source = "def a(): b()\ndef b():\n    a()\n    os.remove(x)\ndef c(): c()\na()\nc()"
    program = Program([statements("a.py", source)])
    assert [program.does([one], lambda step: step.acts) for one in program.top[-2:]] == [True, False]
    assert [one.text for one in program.in_running_order()][:3] == ["a()", "os.remove(x)", "b()"]


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.py", "def ("), ("a.py", "x = \0"), ("a.js", "if (a) " * MAX_DEPTH + "b"), ("a.sh", "x\n" * 600_000)],
    ids=["syntax", "a NUL", "nesting", "size"],
)
def test_what_is_broken_or_past_a_limit_is_not_read(name, source):
    assert statements(name, source) is None


TREES = st.recursive(
    st.just(("plain", [], [])),
    lambda inner: st.tuples(
        st.sampled_from(["if", "loop"]), st.lists(inner, min_size=1, max_size=3), st.just([])
    ),
    max_leaves=8,
)
SPELLINGS = {
    "a.py": {"plain": "work(x)", "if": "if x:\n{}", "loop": "for x in xs:\n{}"},
    "a.js": {"plain": "work(x)", "if": "if (x) {{\n{}\n}}", "loop": "for (const x of xs) {{\n{}\n}}"},
    "a.sh": {"plain": 'work "$x"', "if": 'if [ "$x" ]; then\n{}\nfi', "loop": "for x in *; do\n{}\ndone"},
}


def written(block, spelling, indent=""):
    lines = (indent + spelling[form].format(written(body, spelling, indent + " ")) for form, body, _ in block)
    return "\n".join(lines)


@pytest.mark.parametrize("name", SPELLINGS)
@given(st.lists(TREES, min_size=1, max_size=3))
def test_any_nesting_is_read_back_with_its_lines(name, block):
    source = written(block, SPELLINGS[name])
    found = statements(name, source)
    assert shape(found) == block
    assert all(source.splitlines()[one.line - 1].split()[0] == one.text.split()[0] for one in walk(found))


WORDS = """if then else elif fi for in do done case esac function try catch class => ( ) { } [ ] [[ ]]
$( ${ $(( ` ' " \\ ; ;; | || && & < << > = / /* # // x f() 1 -r exit return 中"""


@pytest.mark.parametrize("name", ["a.js", "a.sh"])
@given(st.lists(st.sampled_from([*WORDS.split(), "\n"]), max_size=25), st.sampled_from(["", " "]))
def test_any_jumble_is_read_to_its_end(name, words, gap):
    source = gap.join(words)
    found = statements(name, source)
    assert found is not None
    assert all(1 <= one.line <= source.count("\n") + 1 and one.ending in Ending for one in walk(found))
