import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.secrets import redact

# Made up, and joined here so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5" * 4
TOKENS = [
    "AKIA" + "A1B2C3D4" * 2,
    *(
        lead + TAIL
        for lead in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "hf_", "npm_", "AIza")
    ),
    "xoxb-" + "1234-" + TAIL,
    "sk_live_" + TAIL,
    ".".join(["eyJ" + TAIL] * 3),
]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("around", ["{}", "got '{}' back", "\x1b[31m{}\x1b[0m", "a\\n{} b", "密钥是{}。"])
def test_known_shapes(token, around):
    assert redact(around.format(token), {}) == around.format("[redacted]")


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://app:{}@localhost:5432/db", "hunter2"),
        ("https://me:{}@example.com/a@b", "p@ss:word"),
        ("redis://:{}@localhost", "123456"),
        ("Authorization: Bearer {}", "abcdefghij"),
        ('{{"authorization": "Basic {}"}}', "dXNlcjpwdw=="),
        ("Cookie: {}", "session=abc; theme=dark"),
        ("curl -s -u me:{} example.com", "hunter2"),
        ("GET /a?page=2&access_token={}&x=1", "abcd1234"),
        ("https://hooks.slack.com/services/{}", "T000/B000/" + TAIL),
        ("export DB_PASSWORD={} # prod", "swordfish"),
        ("PGPASSWORD={} psql", "correct(horse"),
        ("STRIPE_KEY={}", TAIL),
        ("aws_secret_access_key = {}", "/a1B2+c3D4/e5"),
        ('{{"apiKey": "{}", "n": 1}}', "two words"),
        ('{{\\"password\\": \\"{}\\"}}', "swordfish"),
        ("error: password: {}", "hunter2"),
        ("login --password {} --verbose", "hunter2"),
        ("login --password {}", "swordfish"),
        ("db:\n  password: {}\n", "swordfish"),
        ("login --token={}", "swordfish"),
        ("run with `--api-key {}` now", TAIL),
        ("密码：{}，请保存", "hunter2"),
        ("before\n{}\nafter", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{TAIL}\nab==\n{END}"),
        ("{}\ncut off here", f"{BEGIN}\n{TAIL}\n{TAIL}"),
    ],
)
def test_secrets_known_by_their_place(around, secret):
    masked = around.format("[redacted]")
    assert redact(around.format(secret), {}) == masked
    assert redact(masked, {}) == masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, sha256:" + "0f" * 32,
        "123e4567-e89b-12d3-a456-426614174000 O006-k3f R002",
        "task-management-for-large-distributed-teams and sk-learn-is-a-library-for-python",
        "http://localhost:8080/users/me@example.com ssh://git@example.com:22/a.git",
        "token: expired. Password: required. The secret is out. Basic authentication failed",
        "max_tokens=200000 tokens: 123456 next_page_token=abc123def key=value sort_key=created",
        "password = getpass()  token = args.token  api_key=api_key  token=read_token(path)",
        "{ accessToken: tokens.accessToken, authToken: environmentKey }",
        "API_KEY=$API_KEY TOKEN=${TOKEN} --token <token> --password-file /etc/pw SECRET=****",
        "--token is required; use --token TOKEN or the --password option",
        "GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json PWD=/tmp/x",
        "tests/test_token.py::test_secret PASSED  src/token.py:123456: error",
        "Unexpected token: '}' and the bearer of bad news",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text, {}) == text


def test_values_of_secret_variables():
    environ = {"MY_TOKEN": "q7/Zp+x=1", "DB_PASS": "postgres", "APP_KEY_PROD": "line one is long enough\nb"}
    text = "q7/Zp+x=1 q7%2FZp%2Bx%3D1 postgres postgresql; line one is long enough"
    assert redact(text, environ) == "[redacted] [redacted] [redacted] postgresql; [redacted]"


@pytest.mark.parametrize("value", ["$wordfish", "[open sesame", '{"id": "made-up"}'])
def test_a_variable_that_looks_like_a_placeholder_is_none(value):
    assert redact(f"got {value}.", {"DB_PASSWORD": value}) == "got [redacted]."


def test_values_of_other_variables_stay():
    environ = {
        "PWD": "/home/me/work",
        "SSH_AUTH_SOCK": "/run/agent",
        "SSH_KEY": "/home/me/.ssh/id",
        "GIT_AUTHOR_NAME": "Test Author",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "MAX_TOKENS": "200000",
        "USE_AUTH": "enabled",
        "KEYMAP": "dvorak",
        "EMPTY_SECRET": "",
    }
    text = " ".join(environ.values())
    assert redact(text, environ) == text


def test_the_real_environment_is_the_default(monkeypatch):
    monkeypatch.setenv("DEPLOY_SECRET", "made-up-value")
    assert redact("it is made-up-value") == "it is [redacted]"


@given(st.lists(st.sampled_from([*TOKENS[:3], *" =:\"'\n@", "token", "://a:", "made-up-value", "x1y2z3"])))
def test_twice_is_once(pieces):
    environ = {"A_TOKEN": "made-up-value", "B_TOKEN": "redacted"}
    once = redact("".join(pieces), environ)
    assert "made-up-value" not in once
    assert redact(once, environ) == once
