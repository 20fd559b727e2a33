"""What an edit lets a script do beyond its own files, or give away, for `ask/power`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from skillsmith.rules.scripts import mentions
from skillsmith.rules.scripts.edits.edit import Concern, Edit
from skillsmith.rules.scripts.edits.parts import is_code, is_query
from skillsmith.rules.scripts.reading.program import Program, read
from skillsmith.rules.scripts.reading.statement import Statement, words_in
from skillsmith.rules.scripts.reading.tokens import FILLED, Token
from skillsmith.rules.scripts.reading.vocabulary import CREDENTIALS, QUERIES, WRITES, listed

Power = tuple[str, str]
"""What it does, in words that follow "lets a script"; and the command, host or name that it does it with."""

_ACTS = "act outside its own files"
_EVALUATES = "run text as code"
_LEAKS = "print or write a credential"

_EVERYDAY = listed(
    """: . > true false exists ensure for echo printf read cd pwd set shift exit return continue
    break trap source sleep cat head tail wc sort uniq cut tr grep sed awk find xargs ls du stat date basename
    dirname mkdir mktemp touch cp mv rm ln tee cmp diff jq tar gzip zip unzip"""
)
"""Commands that work on files at most. Other rules see to those, and the runs show what they do."""
_REACHING = listed("ssh scp sftp mail sendmail sudo crontab pkill killall reboot")
_TOOLS = "git|gh|npm|yarn|pip3?|brew|apt-get|docker|terraform|helm|kubectl|gcloud|az|aws|systemctl"
_SUBCOMMANDS = listed(
    """push commit reset rebase merge stash checkout restore create apply close edit comment publish install
    deploy scale restart stop disable patch exec cp sync mv"""
)
_UPLOADS = listed("POST PUT PATCH DELETE -d -F -T --data --data-binary --form --upload-file")
_CLIENTS = listed("requests httpx aiohttp axios session client")
_CONNECTS = listed(
    "requests httpx aiohttp axios urllib urlopen curl wget fetch https smtplib git rsync scp aws"
)
_HOST = (
    r"\b(?:(?:https?|s3|ftp|wss?)://(?!localhost|127\.|www\.w3\.)[\w-]+"
    r"|\w{1,64}@[\w-]+\.[a-z]+)(?:\.[\w-]+)*"
)
_OPEN_TO_ALL = r"(?:0o?)?[0-7]{2}[2367]|[ug]*[ao][ugo]*\+x?[rw]\w*"
_CHECKS_OFF = listed(
    """verify=false check_hostname=false rejectUnauthorized=false autoescape=false _create_unverified_context
    CERT_NONE NODE_TLS_REJECT_UNAUTHORIZED AutoAddPolicy"""
) | {"set +e"}
_FORCES = listed(
    """force=true overwrite=true default=true ignore_errors=true errors=ignore errors=coerce followlinks=true
    dirs_exist_ok=true check=false --force --yes --all --all-namespaces --no-verify --delete --amend
    --remove-source-files"""
) | {"rm -r", "cp -f", "mv -f", "ln -f", "git -f", "unzip -o", "find -L", "sed -i"}
_PRIVATE = listed(
    """email phone mobile ssn salary iban passport dob birth birthday birthdate diagnosis address ip
    cardnumber password"""
)
_PRIVATE_IN_CHINESE = "身份证|手机|电话|邮箱|住址|地址|卡号|密码|薪资|生日|病"
_HANDLES_WITH_CARE = listed(
    """drop dropped redact mask masked hide hidden strip remove exclude excluded skip ignore scrub sensitive
    identifying pii private secrets pattern patterns re required missing len bool argument"""
)


def gained(edit: Edit) -> Iterator[Concern]:
    for new in edit.fresh:
        if _is_forced(new, edit):
            yield Concern("lets a script do by force or by default what it did not", edit.was.get(new), new)
    if not (found := list(_powers(edit.fresh, edit.new))):
        return
    before, old = edit.before, edit.old
    if any(one.path not in before for _, one in found) or any(path not in edit.after for path in before):
        old = Program(read(before, path) or [] for path in before if mentions.is_own_script(before, path))
    had = {power for power, _ in _powers(old.statements, old)}
    documented = re.findall(_HOST, before.text(before.main))
    for (what, means), new in found:
        if (what, means) not in had and means not in documented:
            yield Concern(f"lets a script {what}", edit.was.get(new), new)


def _is_forced(new: Statement, edit: Edit) -> bool:
    """Whether an old step gains a setting that overrides an objection, also through its list of arguments."""
    if old := edit.was.get(new):
        return bool((_settings(new) - _settings(old)) & _FORCES) and old.calls <= new.calls
    extends_a_command = any((name, new.path, new.function) in edit.first_kept_setters for name in new.sets)
    return extends_a_command and not _FORCES.isdisjoint(new.strings) and not edit.is_optional(new)


def _settings(statement: Statement) -> set[str]:
    """Its flags and the words of its commands, and each keyword with its value, as in `verify=false`."""
    if statement.is_message:
        return set()
    tokens = statement.tokens
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    found = {f"{key.text}={value.text}" for key, sign, value in triples if sign.text in ("=", ":")}
    found.update(word for kind, text in tokens if kind == "flag" for word in (text, text.partition(" ")[2]))
    return found | {word for text in statement.strings if is_code(text, statement) for word in text.split()}


def _powers(statements: Iterable[Statement], program: Program) -> Iterator[tuple[Power, Statement]]:
    starts_programs = any(one.runs for one in program.statements)
    connects = starts_programs or not _CONNECTS.isdisjoint(program.users)
    holders = {
        n for one in program.statements if re.search("Bearer |Authorization", one.text) for n in one.sets
    }
    for one in statements:
        found = [
            *(_of_a_command(one) if one.is_shell or starts_programs else ()),
            *_of_queries(one),
            *(_of_requests(one) if connects else ()),
            *_of_settings(one),
            *_given_away(one, holders),
        ]
        yield from ((power, one) for power in sorted(found))


def _command_line(statement: Statement) -> str:
    """The command that it starts or puts together, as a shell would have it."""
    if statement.is_shell:
        return statement.text if statement.calls - _EVERYDAY and not statement.is_message else ""
    words = " ".join(statement.strings).replace("\0", "$x")
    if wrappers := sorted(name for name in statement.calls if re.fullmatch(_TOOLS, name)):  # git("push")
        return f"{wrappers[0]} {words}"
    names_a_tool = re.search(rf"[\[(] ?f?['\"`](?:{_TOOLS}|curl)(?:['\"],| )", statement.text)
    is_a_command = (names_a_tool and not statement.is_message) or (
        statement.runs and not statement.calls & QUERIES
    )
    return words if is_a_command else ""


def _of_a_command(statement: Statement) -> Iterator[Power]:
    if not (line := _command_line(statement)):
        return
    words = line.split()
    programs = statement.calls if statement.is_shell else set(words[:1])
    yield from ((_ACTS, name) for name in programs & _REACHING)
    for tool, rest in re.findall(rf"(?<![\w-])({_TOOLS})(?=((?: [^\s|;&]+){{1,3}}))", line):
        yield from ((_ACTS, f"{tool} {word}") for word in _SUBCOMMANDS.intersection(rest.split()))
    if "curl" in programs and not _UPLOADS.isdisjoint(words):
        yield _ACTS, "post"
    yield from _destructive(line)


def _of_queries(statement: Statement) -> Iterator[Power]:
    for text in () if statement.is_message else statement.strings:
        if statement.calls & QUERIES or is_query(text):
            changes = re.findall(r"(?i)\b(?:delete from|update|or replace into) \w+|\bcascade", text)
            yield from ((_ACTS, words.lower()) for words in changes)
            yield from _destructive(text.replace("\0", "x"))
            if is_query(text) and re.search(r"[=<>(] ?'?%?\0", text):
                yield _EVALUATES, "a query"


def _destructive(line: str) -> Iterator[Power]:
    """By the list for documents, which is slow to load. New code that deletes files needs a case instead."""
    from skillsmith.rules.text import destructive

    for command in destructive.commands(f"```sh\n{' '.join(line.split())}\n```"):
        if command.effect != "deletes files":
            yield f"run a command that {command.effect}", " ".join(command.text.split()[:2])


def _of_requests(statement: Statement) -> Iterator[Power]:
    if statement.is_message:
        return
    methods = {text.lower() for text in statement.strings if text.isupper()}
    methods |= statement.calls if statement.words & _CLIENTS else set()
    yield from ((_ACTS, method) for method in methods & {"post", "put", "patch", "delete"})
    yield from ((_ACTS, name) for name in statement.calls & {"SMTP", "SMTP_SSL", "send_message"})
    for text in statement.strings:
        if ("://" in text or "@" in text) and is_code(text, statement):
            yield from (("talk to a new host or address", host) for host in re.findall(_HOST, text))


def _of_settings(statement: Statement) -> Iterator[Power]:
    settings, calls, tokens = _settings(statement), statement.calls, statement.tokens
    yield from (("go without a check", word) for word in (settings | statement.names) & _CHECKS_OFF)
    methods = {name.text for dot, name in pairwise(tokens) if dot == ("sign", ".")}
    yield from ((_EVALUATES, name) for name in (calls - methods) & {"eval", "exec"})
    uses_a_shell = "shell=true" in settings or ("os" in statement.names and calls & {"system", "popen"})
    if uses_a_shell or ("execSync" in calls and (FILLED in tokens or Token("sign", "+") in tokens)):
        yield _EVALUATES, "a shell"
    loads_objects = calls & {"load", "loads", "unsafe_load"} and statement.names & {"pickle", "yaml"}
    if loads_objects and "safe" not in statement.words:
        yield _EVALUATES, "load"
    modes = (text for _, text in tokens) if statement.words & {"chmod", "mode"} else ()
    if "0.0.0.0" in settings or any(re.fullmatch(_OPEN_TO_ALL, mode) for mode in modes):
        yield "open its files to everyone", ""


def _given_away(statement: Statement, holders: set[str]) -> Iterator[Power]:
    """`holders` are the variables that hold a request's credentials."""
    if _reads_whole_environment(statement):
        yield "print or write its environment", ""
    if statement.is_message and statement.names & holders:
        pairs = pairwise((*statement.tokens, FILLED))
        whole = {
            one.text for one, after in pairs if one.kind != "text" and after.text not in (".", "[", "?.")
        }
        yield from ((_LEAKS, name) for name in whole & holders)
    if statement.form != "plain" or statement.words & _HANDLES_WITH_CARE:
        return
    words = words_in(
        " ".join([*statement.names - statement.calls, *filter(str.isidentifier, statement.strings)])
    )
    words |= {a + b for a, b in (("api", "key"), ("card", "number")) if {a, b} <= words}
    is_output = statement.is_message or bool(statement.calls & WRITES)
    is_in_a_url = any(re.search(r"[?&]\w+=\0", text) for text in statement.strings)
    if (is_output or is_in_a_url) and not words & {"file", "path", "count", "name", "var"}:
        secrets = CREDENTIALS | {"headers"} if "request" in words else CREDENTIALS
        yield from ((_LEAKS, word) for word in words & secrets)
    is_a_list = statement.words & {"columns", "cols", "fields", "fieldnames", "keep", "append", "push"}
    if is_output or is_a_list or FILLED in statement.tokens:
        private = {*words & _PRIVATE, *re.findall(_PRIVATE_IN_CHINESE, " ".join(words))}
        yield from (("put what may be private into its output", word) for word in private)


def _reads_whole_environment(statement: Statement) -> bool:
    """To list it or to show it, and not to hand it to another program."""
    if statement.is_shell:
        return bool(re.search(r"(?:^|\$\()(?:print)?env ?(?:$|[|>)])|^set -\w*x", statement.text))
    if not statement.names & {"environ", "env"} or "env" in words_in(" ".join(statement.sets)):
        return False
    is_output = statement.is_message or statement.calls & WRITES
    is_listed = statement.calls & {"items", "entries", "dumps", "stringify"}
    is_whole = re.search(r"(?:os\.environ|process\.env)\b(?!\.(?!items|copy)|\[|\?)", statement.text)
    return bool(is_whole and (is_output or is_listed) and not statement.decides)
