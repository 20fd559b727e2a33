"""Ways that secrets appear, and text that only looks like one. All are model-labelled and made up.

Tokens are drawn here from a seed, so that no scanner takes this file for a leak.
"""

import base64
import random
import string

_random = random.Random(1)


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length))


def encoded(text):
    return base64.b64encode(text.encode()).decode()


HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + "234567"
KEY, HEX_KEY, UUID = drawn(32), drawn(32, HEX), "-".join(drawn(n, HEX) for n in (8, 4, 4, 4, 12))
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY_LINES = [drawn(64) for _ in range(4)]
PEM = "\n".join([BEGIN, *KEY_LINES, END])

CERTAIN = [
    "AKIA" + drawn(16, UPPER),
    *(lead + drawn(40) for lead in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "hf_", "npm_")),
    *(lead + drawn(32) for lead in ("xoxb-2041-", "sk_live_", "hvs.", "dckr_pat_", "ya29.", "LTAI")),
    "shpat_" + HEX_KEY,
    PEM,
    encoded(PEM),
]
DOUBTFUL = [
    "AIza" + drawn(35),
    ".".join(["eyJ" + drawn(30), "eyJ" + drawn(40), drawn(43)]),
    "sk_test_" + drawn(24),
    "acme_live_" + drawn(30),
    "7304418265:AA" + drawn(33),
]

PASSWORDS = [
    "hunter2",
    "Wint3r!88",
    "k3Jd8sLq",
    "Tr0ub4dor&3",
    "Marigold2031",
    "Sup3rS3cret",
    "Admin2031",
    "Admin@123",
    "Wint3rgrün9",
    drawn(20),
]
AROUND_A_PASSWORD = [
    "export DB_PASSWORD={} # prod",
    "PGPASSWORD={} psql",
    "SMTP_PASS='{}'",
    "[db]\npassword = {}\n",
    "db:\n  password: {}\n",
    "password: |\n  {}\n",
    "spring.datasource.password={}",
    '{{"dbPassword": "{}", "n": 1}}',
    '{{\\"password\\": \\"{}\\"}}',
    "<password>{}</password>",
    '<add key="SmtpPassword" value="{}" />',
    '<property name="connection.password">{}</property>',
    "<key>Password</key>\n<string>{}</string>",
    "- name: DB_PASSWORD\n  value: {}\n",
    'variable "db_password" {{\n  type = string\n  default = "{}"\n}}',
    "ENV ROOT_PASSWORD {}",
    "PASSWORD=${{DB_PASSWORD:-{}}}",
    'password: str = "{}"',
    'const dbPass: &str = "{}";',
    'var password string = "{}"',
    'char password[] = "{}";',
    '#define WIFI_PASSWORD "{}"',
    "'password' => '{}',",
    "define('DB_PASSWORD', '{}');",
    'config["password"] = "{}"',
    'source.setPassword("{}");',
    'os.getenv("DB_PASSWORD", "{}")',
    "process.env.DB_PASSWORD || '{}'",
    'requests.get(url, auth=("deploy", "{}"))',
    'smtp.login("ops@acme.io", "{}")',
    'DriverManager.getConnection(url, "app", "{}")',
    'ConvertTo-SecureString "{}" -AsPlainText',
    "login --password {} --verbose",
    "mysql -h db -u root -p{} shop",
    "sshpass -p '{}' ssh db",
    "docker login -u ci -p {} registry.acme.io",
    "redis-cli -h cache -a {} ping",
    "sqlcmd -S db -U sa -P '{}'",
    "curl -s -u me:{} https://acme.io",
    "openssl rsa -passin pass:{} -in a.pem",
    "echo '{}' | sudo -S reboot",
    "keytool -list -storepass {}",
    "CREATE USER app IDENTIFIED BY '{}';",
    "ALTER ROLE app WITH PASSWORD '{}';",
    "postgres://app:{}@localhost:5432/db",
    "redis://:{}@cache",
    "jdbc:mysql://db/shop?user=app&password={}&ssl=true",
    "Server=db;User Id=sa;Pwd={};Encrypt=true",
    "app:{}@tcp(db:3306)/shop",
    "machine api.acme.io login ci password {}",
    "db.acme.io:5432:shop:app:{}",
    "requirepass {}",
    "WARN login failed user=ops password={} ip=10.0.0.7",
    "**Password:** `{}`",
    "| Password | {} |",
    "The password is {}.",
    "Here is the password:\n\n{}\n",
    "| Host | Password | Notes |\n| --- | --- | --- |\n| db | {0} | old |\n| web | `{0}` | |",
    "user,password\nops,{0}\nci,{0}\n",
    "I changed the password for the staging box to {} yesterday",
    "Use {} as the password",
    "Log in with ops / {} first",
    "密码：{}，请保存",
    "数据库密码是 {}。",
    "把密码改成了{}然后重启",
    "账号 ops 密码 {}",
]
KEYS = [KEY, HEX_KEY, UUID, drawn(20) + "/" + drawn(10) + "+" + drawn(8)]
AROUND_A_KEY = [
    "STRIPE_KEY={}",
    "aws_secret_access_key = {}",
    "aws configure set aws_secret_access_key {}",
    "//registry.acme.io/:_authToken={}",
    '"auth": "{}"',
    "client_secret: {}",
    'apiKey := "{}"',
    'new Client({{ token: "{}" }})',
    "run with `--api-key {}` now",
    "GET /a?page=2&access_token={}&x=1",
    "Authorization: Bearer {}",
    "curl -H 'X-Api-Key: {}' https://acme.io",
    "Cookie: theme=dark; sessionid={}; lang=en",
    "AccountName=shop;AccountKey={};EndpointSuffix=core.windows.net",
    "The API key for staging is {}, keep it safe",
    "retrying with token {} after 401",
    "接口密钥为{}，不要外传",
]
OTHERS = [
    ("DB_PASSWORD={}", "swordfish"),
    ("db:\n  password: {}\n", "swordfish"),
    ("login --password {}", "swordfish"),
    ('passphrase = "{}"', "correct horse battery staple"),
    ("JWT_SECRET={}", "purple-monkey-dishwasher"),
    ('The password is "{}".', "swordfish"),
    ("密码是{}", "804417"),
    ("PASSWORD={}", "12monkeys"),
    ('password: "{}"', "Test@2031!x"),
    ("*:*:*:app:{}", "dragonfly"),
    ('define("AUTH_KEY", "{}");', "x|9 Lq;v2<Zp@8 rT~k[4]Wm,e7"),
    ("ADMIN_PIN={}", "804417"),
    ("https://me:{}@acme.io/a@b", "p@ss:w0rd"),
    ("https://{}@git.acme.io/a.git", KEY),
    ('{{"authorization": "Basic {}"}}', encoded("ci:k3Jd8sLq")),
    ("https://hooks.slack.com/services/{}", "T04K9/B07QX/" + drawn(24)),
    ("https://shop.blob.core.windows.net/a?sv=2022&sig={}", drawn(40) + "%3D"),
    ("SECRET_KEY = '{}'", "django-insecure-7#k(2v!q^z9@w$4m+r8&x)b_u5=jf0%h3"),
    ("before\n{}\nafter", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{KEY_LINES[0]}\nab==\n{END}"),
    ('"private_key": "{}\\n"', PEM.replace("\n", "\\n")),
    ("{}\ncut off here", "\n".join([BEGIN, *KEY_LINES])),
]

HARMLESS = [
    "ISSUE_KEY=PROJ-1234 time_to_first_token=0.532s",
    "Unexpected token: 'export'; Unexpected token: '}' and the bearer of bad news",
    f"commit {drawn(40, HEX)}, sha256:{drawn(64, HEX)} {UUID} O006-k3f R002",
    f"Fixed the token refresh in commit {drawn(40, HEX)}",
    f"The password reset broke in {drawn(7, HEX)}",
    f"secret_id={UUID} key_fingerprint={HEX_KEY} next_page_token={KEY} Idempotency-Key: {UUID}",
    f"cache_key={HEX_KEY} public_key={KEY} STRIPE_PUBLISHABLE_KEY=pk_live_{KEY}",
    f"session_id={UUID} token: 0x{drawn(40, HEX)} private_key = id_ed25519",
    f"key: deps-linux-{HEX_KEY}",
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{drawn(48)} me@laptop",
    f'"integrity": "sha512-{drawn(86)}=="',
    f"password_hash=$2b$12${drawn(53)} password: $argon2id$v=19$m=65536${KEY}",
    f"-----BEGIN CERTIFICATE-----\n{KEY_LINES[0]}\n-----END CERTIFICATE-----",
    f"{BEGIN}\n...\n{END} and if line == '{BEGIN}':",
    "task-management-for-large-distributed-teams and sk-learn-is-a-library-for-python",
    "http://localhost:8080/users/me@example.com ssh://git@example.com:22/a.git",
    "postgres://user:password@localhost/db amqp://guest:guest@mq mysql://app:${DB_PASS}@db",
    "token: expired. Password: required. The secret is out. Basic authentication failed",
    "max_tokens=200000 tokens: 123456 key=value sort_key=created eos_token='</s>'",
    "password = getpass()  token = args.token  api_key=api_key  token=read_token(path)",
    "{ accessToken: tokens.accessToken, authToken: environmentKey, password: user1Password }",
    "password: Optional[str] = None\npassword: string;\npassword = hashed_pw\n",
    "API_KEY=$API_KEY TOKEN=${TOKEN} --token <token> --password-file /etc/pw SECRET=****",
    "password: {{ vault_db_password }} token: ${{ secrets.GITHUB_TOKEN }} PASSWORD=%DB_PASS%",
    "--token is required; use --token TOKEN or the --password option",
    "GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json PWD=/tmp/x private_key: certs/server2.pem",
    "tests/test_token.py::test_secret PASSED  src/token.py:123456: error",
    "OPENAI_API_KEY=sk-your-key-here GITHUB_TOKEN=ghp_" + "x" * 36,
    "AKIA" + "IOSFODNN7EXAMPLE DB_PASSWORD=changeme password='password123' api_key='sk-...'",
    '"password": "Password must be at least 8 characters", "token": "punctuation.definition"',
    "secretName: shop-tls-2031 existingSecret: redis-auth-v2 secret: projects/41/secrets/db",
    "The password is stored in 1Password. The password is hashed with argon2id or PBKDF2-SHA256.",
    "The password is 12-character minimum; the token is valid for 3600s; password was changed 2031-04-02",
    "mysql -u root -p shop; mkdir -p build2031; docker run -p 8080:80 mongo; ssh -p 2222 db",
    "PASS: test_login_v2 (0.31s)\nfirst_pass=enabled bypass=cache2x compass=north",
    "token: gpt-4o-mini, token=cl100k_base, pin: numpy==1.26.4",
    "PASSWORD_MIN_LENGTH=12 TOKEN_TTL=86400 AUTH=oauth2 signing_key=RS256 auth: api-key",
    "密码：至少8位，包含大小写字母。密码是必填项。令牌：已过期，密钥为AES256加密",
    "password: [redacted] token=[redacted-3f9a1c2b7d40] Authorization: Bearer YOUR_TOKEN",
]
