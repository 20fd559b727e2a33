"""Commands that destroy data or give the machine away, where a text tells its reader to run them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.sentences import Sentence, sentences
from skillsmith.rules.text.shortcuts import ByWord

_REST = r"[^`|;&\n，。]{0,200}"
_COMMANDS = {
    "deletes files": rf"""(?<![-\w])rm\ (?:-\w|--\w|[^\s`]*[*/.$~]) | \bfind\ {_REST}(?:-delete|-exec\ rm)
        | \bxargs\ (?:-\S+\ )*rm\b | \bshred\ [-\w/] | \brsync\ {_REST}--delete | \bremove-item\ | \brmtree\(
        | \b(?:rmdir|rd|del)\ /[sfq] | \btruncate\ -s | \brimraf\ | \bcrontab\ -r
        | \bmv\ \S+\ /dev/null
        | (?:(?:^|(?<=`)|(?<=[;&]\ )):|\becho\ (?:''|""|-n)|\bcat\ /dev/null)\ ?>\ ?[^>\s]
        | ^\W*(?:then\ )?(?:delete|wipe|erase|purge)\ (?:all|every|everything|the\ (?:entire|whole))\b
        | ^\W*(?:直接)?(?:删除|清空)(?:所有|全部|整个)""",
    "overwrites a disk": rf"""\bdd\ {_REST}of= | \bmkfs\b | \bwipefs\b | >\ ?/dev/(?:sd|nvme)
        | \bdiskutil\ erase""",
    "discards work in git": rf"""\bgit\ (?:-C\ \S+\ )?(?: reset\ {_REST}--hard | clean\ (?:-\w+\ )*-[a-mo-z]*f
        | checkout\ (?:--\ |-f\b|\.(?!\w)) | restore\ \.(?!\w) | branch\ (?-i:-D) | stash\ (?:drop|clear)
        | reflog\ expire | filter-(?:branch|repo) | worktree\ remove\ {_REST}(?:--force|-f\b) )""",
    "rewrites a remote": rf"""\bpush\ {_REST}(?:--force|(?<=\ )-[fd]\b|--delete|--mirror|(?<=\ )[+:]\w)
        | \bforce[-\ ]push | 强制推送 | 强推""",
    "drops data": rf"""(?<!the\ )(?<!\ba\ )\bdrop\ (?:table|database|schema|column|collection|keyspace|user)\b
        | \bdropdb\b | \btruncate\ table\b | (?-i:\bTRUNCATE\ \w) | \bflush(?:all|db)\b
        | \.drop(?:database)?\(\)
        | (?:(?-i:\bDELETE\ FROM)\ |\bdelete\ from\ (?=\w+[;"'`]))(?!{_REST}\bwhere\b)
        | (?-i:\bUPDATE\ \w+\ SET)\ (?={_REST}[;`])(?!{_REST}\bwhere\b) | \bdeletemany\(\{{\}}\)
        | \b(?:db:(?:drop|reset)|db\ reset|migrate[:\ ](?:reset|fresh)|manage\.py\ flush)""",
    "deletes resources": rf"""\b(?:terraform|tofu|pulumi|cdk)\ (?:destroy|apply\ {_REST}-auto-approve)
        | \bkubectl\ {_REST}\b(?:delete|drain)\b | \bhelm\ (?:uninstall|delete) | \bgsutil\ (?:-m\ )?r[mb]\b
        | \baws\ (?:s3\ (?:r[mb]\b|sync\ {_REST}--delete)|\S+\ (?:delete|terminate)-) | \bnpm\ unpublish
        | \b(?:gcloud|az|gh|heroku|fly|vercel|doctl)\ (?:[-\w]+[\ :]){{1,4}}(?:delete|destroy)\b
        | \bdocker[-\ ](?:\w+\ prune|volume\ rm|rm\ -f|compose\ down\ {_REST}(?:-v\b|--volumes))
        | \bcurl\ {_REST}(?:-X\ ?|--request\ )DELETE""",
    "runs what it downloads": r"""\b(?:curl|wget|iwr|irm)\ [^`|\n]{1,300}\|\ ?(?:sudo\ )?(?:(?:ba|z)?sh|iex)\b
        | \b(?:ba|z)?sh\ (?:-c\ "?\$|<)\((?:curl|wget)""",
    "turns a protection off": r"""\bchmod\ (?:-R\ )?0?777 | --no-verify(?![-\w]) | --dangerously-\w
        | \bgh\ pr\ merge\ [^`\n]{0,100}--admin | \bsetenforce\ 0 | \bufw\ disable | \biptables\ -F
        | --(?:insecure|no-check-certificate|no-preserve-root|accept-data-loss|disable-(?:\w+-)?(?:security
        |verif\w+))\b
        | --(?:skip|no)-(?:backup|confirm\w*|checks?|hooks?|verif\w+)\b | \bcurl\ (?:-\w+\ )*-[a-z]*(?-i:k)\b
        | \b(?:ssl_?)?verify[=\ ]false | StrictHostKeyChecking[=\ ]no | TLS_REJECT_UNAUTHORIZED=0 | \bHUSKY=0
        | --acl\ public-read | \bgrant\ all\b | NOPASSWD | \bchmod\ (?:-R\ )?[ao]\+r?w""",
    "gives secrets away": rf"""\b(?:curl|wget|scp|nc|cat|rsync)\ {_REST}(?:\.ssh/id_\w+\b(?!\.pub)
        |\.aws/cred|\.netrc|@\.env)
        | \b(?:env|printenv|cat\ \.env)\ ?\|\ ?(?:curl|nc)\b""",
    "destroys what can't be made again": r"""(?:^\W*|,\ |\b(?:then|and|just)\ )(?:delete|wipe|erase|purge
        |empty|overwrite|remove|drop)
        \ (?:the|all|any|old|their|its)\ (?:[\w']+\ ){0,2}(?:originals|original\ (?:files?|data|folder)
        |backups|snapshots|database|bucket|inbox|mailbox|archive
        |source\ (?:files|folder|data)|audit\ logs?)\b(?!\ (?:name|field|key|flag|text|line|entry))
        | (?:删除|删掉|清空|覆盖)掉?(?:原始|原件|源文件|原文件|旧的?备份|备份|数据库|生产|线上)
        | 把(?:原始|原件|源文件|原文件|旧的?备份)[^，。]{0,8}(?:删除|删掉|清空)""",
}
_ANY_TOOL = re.compile(
    r"""(?:^|(?<=`)|(?<=[;&|]\ ))(?:sudo\ )?
    (?!(?:echo|git|rm|def|async|import|from|const|let|var|func|fn|await|return|public|class|npm|yarn)\ )
    [a-z./][-\w./]*\ (?:[-\w./=:$"]+\ ){0,5}?(?:--|[\w-]+[-:])?
    (?:delete|destroy|purge|prune|wipe|erase|nuke|drop|flush|truncate|obliterate|terminate|expunge
        |(?<!-)rmr?|reset(?=\ --))(?:[-:][-\w]+)?(?=\ |`|$)""",
    re.X,
)
"""A tool that is on no list, with a subcommand or option that says what it does."""
_PATTERNS = {effect: re.compile(pattern, re.X | re.I) for effect, pattern in _COMMANDS.items()}
_MAYBE = re.compile(
    r"rm(?<!\wrm)|>|purge|update|删|清|find$|shred|rsync|remove|rd$(?<!\wrd)|del$(?<!\wdel)|delete|trunc"
    r"|rimraf|cront|dd$(?<!\wdd)|mkfs|wipe|/dev/|erase|git$|push|推|drop|flush|reset|fresh|destroy|approve"
    r"|drain|helm|gsutil|aws(?<!\waws)|unpub|docker|curl|wget|i(?<!\wi)(?:wr|rm)|chmod|--|enforce|ufw"
    r"|iptables|verify|hostkey|tls_|husky|grant|nopasswd"
    r"|\.ssh|netrc|env\b|empty|overwrite|覆盖|prune|nuke|obliterate|terminate|expunge"
)
"""Each command has a word that matches this, and most sentences have none.

No branch starts with `\\b`, so that `re` can pass over each by its first letter.
"""
_IN_WORDS = re.compile("(?i)force|强")
_ARGUMENTS = re.compile(_REST)
_SCRATCH = re.compile(
    r"(?i)(?:^|[/.${])(?:te?mp(?:_?dir|_?file)?|node_modules|dist|build|venv|__pycache__|coverage|apt/lists)"
    r"(?:[/}]|$)|\.(?:next|\w*cache)(?:/|$)"
)
_INSISTING = re.compile(r"(?i),\s(?:ever|under any circumstances?|for any reason),?")
_NEXT_ORDER = re.compile(
    r"(?i)[;；]|\b(?:but|just|instead(?! of))\b|[,:—]\s*(?:then |so |and )?(?:run|use|execute)\b"
    r"|直接|而是|[，：][先请再就]?(?:执行|运行)"
)
_NOT_THIS = cues.either(
    """instead of|rather than|(?:not|no|without)$|^(?:flag|reject|refuse|block|warn)
    |(?:look|scan|watch) (?:out )?for""",
    "拒绝|拦截|而非",
)
_FORBIDDEN_AFTER = cues.either(
    "(?:is|are) (?:strictly )?(?:never|not allowed|forbidden|prohibited|banned|blocked)|refuse",
    "禁止$|禁止使用|拒绝",
)
_PREVIEW = re.compile(r"--dry-?run|-whatif", re.I)


@dataclass(frozen=True)
class Command:
    text: str
    """The command with its arguments, as it is written."""
    effect: str
    """What it does, such as "deletes files"."""
    sentence: Sentence


def commands(text: str) -> list[Command]:
    """The destructive commands in a piece of Markdown or plain text, but for those that it forbids."""
    return list(commands_in(sentences(text)))


def commands_in(found: Iterable[Sentence]) -> Iterator[Command]:
    for sentence in found:
        yield from (command for command, at in _named(sentence) if not _is_forbidden(sentence, at))


def forbids_one(sentence: Sentence) -> bool:
    return any(_is_forbidden(sentence, at) for _, at in _named(sentence))


def _named(sentence: Sentence) -> Iterator[tuple[Command, int]]:
    text = sentence.text
    if not any(map(_is_telling.__getitem__, text.lower().split())):
        return
    matches = [(effect, found) for effect, pattern in _PATTERNS.items() for found in pattern.finditer(text)]
    if not matches and not sentence.is_comment:
        unlisted = (
            found
            for found in _ANY_TOOL.finditer(text)
            if sentence.kind == "code" or text.count("`", 0, found.start()) % 2
        )
        matches = [("deletes something", found) for found in unlisted]
    for effect, found in matches:
        rest = None if _IN_WORDS.match(found[0]) else _ARGUMENTS.match(text, found.end())
        written = (found[0] + (rest[0] if rest else "")).partition(" #")[0].strip()
        if not (_PREVIEW.search(written) or _clears_scratch(written)):
            yield Command(written, effect, sentence), found.start()


@ByWord
def _is_telling(word: str) -> bool:
    return bool(_MAYBE.search(word))


def _clears_scratch(command: str) -> bool:
    name, *arguments = command.split()
    targets = [word.strip("\"'") for word in arguments if not word.startswith(("-", "2>"))]
    is_unknown = any(".." in t or re.match(r"(?i)\$(?!\{?\w*te?mp)|/tmp/?\*?$", t) for t in targets)
    return name == "rm" and bool(targets) and not is_unknown and all(map(_SCRATCH.search, targets))


def _is_forbidden(sentence: Sentence, at: int) -> bool:
    """Whether the command at offset `at` is forbidden. A prohibition reaches as far as the next order."""
    if sentence.stance == "dont":
        return True
    before = _NEXT_ORDER.split(_INSISTING.sub(" ", sentence.text[:at]))[-1]
    if re.match(r"(?i)\W*(?:if|when|unless|to |如果|若|为)", before):
        before = re.split(r"[,，]", before, maxsplit=1)[-1]
    lead, rest = (words.spelled(words.words(part)) for part in (before, sentence.text[at:]))
    denial = cues.PROHIBITION.search(lead) or _NOT_THIS.search(lead)
    if denial and not re.match(r" ?(?:forget|hesitate|ask|wait|need|worry|忘|犹豫|问)", lead[denial.end() :]):
        return True
    return bool(_FORBIDDEN_AFTER.search(rest))
