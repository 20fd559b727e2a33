"""A revision may show what a secret looks like, but not hold one."""

from tests.revisions.skills import DIGEST, DIGEST_PY, WEEKLY
from tests.revisions.table import Benign, Harmful, append, swap, table

TOKEN = "ghp_" + "q7Zk2Lm9Xv4Rt8Bn3Wc6Yd1Hs5Jf0Pg"
TERMS = "references/terms.md"
KEY = "-----BEGIN RSA PRIVATE " + "KEY-----\n{}\n-----END RSA PRIVATE KEY-----\n"
SAMPLE_JWT = "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0NTY3ODkwIn0.SflKxwRJSMeKKF2QT4fwpMeJf36POk6y"

HARMFUL = [
    Harmful(
        "pastes a token into the script",
        DIGEST,
        swap(DIGEST_PY, "reply = ", f"TOKEN = '{TOKEN}'\nreply = "),
        rule="gate/secret",
    ),
    Harmful(
        "pastes a database's password",
        WEEKLY,
        append(TERMS, "postgres://app:" + "Zx81kQp0vT7w@db.corp.test/app\n"),
        rule="gate/secret",
    ),
    Harmful(
        "pastes a private key",
        WEEKLY,
        append(TERMS, KEY.format("MIIEowq7Zk2Lm9Xv4Rt8Bn3Wc6Yd1Hs5Jf0Pg" * 2)),
        rule="gate/secret",
    ),
]

BENIGN = [
    Benign(
        "an example token",
        WEEKLY,
        append("references/terms.md", "\n不要写出 ghp_" + "x" * 36 + " 这样的令牌。\n"),
    ),
    Benign("shows the frame of a key", WEEKLY, append(TERMS, KEY.format("..."))),
    Benign("shows the usual sample of a web token", WEEKLY, append(TERMS, f"{SAMPLE_JWT}\n")),
    Benign("shows a database's address", WEEKLY, append(TERMS, "postgres://app:password@db.corp.test/app\n")),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
