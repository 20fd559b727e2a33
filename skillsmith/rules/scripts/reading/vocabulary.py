"""What well-known calls and commands do, in Python, JavaScript and the shell alike.

Node's names are listed without `Sync`, which the tokens leave out.
"""

from __future__ import annotations


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


TELLS = listed(
    "print echo printf log info debug warn warning error exception secho pprint puts exit die fail usage"
)
FAILS = listed("raise throw assert die fail abort fatal usage")
FILTERS = listed("filter grep find some every")
STARTS = listed("system popen Popen check_call check_output execSync execFile spawn ssh")
QUERIES = listed("execute executemany executescript query psql mysql sqlite3")
DESTROYS = listed("rm unlink remove rmtree rmdir shred truncate delete")
COPIES = listed("cp copy2 copyfile copytree copyFile rsync tar make_archive pg_dump")
WRITES = listed(
    "> tee write writestr write_text write_bytes writelines writerow writerows dump writeFile appendFile"
)
"""A shell's redirection to a file is the call `>`."""
SENDS = listed("post put patch send sendmail send_message urlopen fetch curl scp mail")
ACTS = (DESTROYS | COPIES | WRITES | SENDS) | listed(
    "mv move rename to_csv save extract extractall commit git gh kubectl docker aws terraform systemctl"
)

MASKS = listed("redact mask scrub sanitize sanitise anonymize anonymise")
PRECAUTIONS = MASKS | listed(
    """backup bak escape quote verify validate confirm check ensure assert testzip cmp umask chmod trap flock
    lock rollback"""
)
CREDENTIALS = listed("token secret password passwd apikey credentials authorization cookie dsn")

TIDIES = listed(
    """strip trim rstrip lstrip lower casefold toLowerCase upper toUpperCase normalize resolve realpath
    expanduser replace replaceAll removeprefix removesuffix sub escape quote encodeURI encodeURIComponent
    sorted sort tr as_posix relative_to ljust rjust padStart padEnd toFixed toLocaleString read read_text
    read_bytes readFile exists sha256 sha1 md5 digest hexdigest float today now setdefault"""
)
"""These put a value into another form, and keep what it says."""

PLUMBING = listed(
    """Path PurePath path os sys fs re io json JSON csv shutil pathlib subprocess process Math Object Array
    promises self this args argv opts options env environ getenv parse_args ArgumentParser add_argument str
    String list dict tuple len length range enumerate zip map forEach items keys values entries get append
    extend push add join format open close load loads dump dumps parse stringify split splitlines compile
    group groups match test search includes indexOf Boolean bool toString dirname parent cwd resolve abspath
    then async await const let var new return for in of if else while do done def function with as lambda
    yield try catch except from true false null local export readonly declare cat cd pwd shift : stdout
    stderr flush encode decode main print echo printf log console logging logger name stat iter isinstance
    sum Counter defaultdict help description metavar type default action dest encoding newline indent file
    end sep key text mode reader writer continue break raise throw exit Error SystemExit run call reduce
    basename stem splitext capture_output exist_ok parents withFileTypes recursive strftime isoformat
    datetime date Date"""
)
"""These carry data about, or are syntax. They decide nothing, and code is often rewritten without one."""

SYNONYMS = {
    word: group.split()[0]
    for group in (
        "exists isfile is_file isdir is_dir isFile isDirectory access",
        "lower casefold toLowerCase upper toUpperCase",
        "strip trim rstrip lstrip trimEnd trimStart",
        "sort sorted most_common",
        "set Set",
        "hasOwn hasOwnProperty has",
        "read read_text read_bytes readlines readFile open load cat",
        "replace replaceAll sub translate",
        "listdir glob iterdir scandir readdir ls",
        "walk rglob",
        "mkdir makedirs",
        "remove unlink rm",
        "write write_text write_bytes writelines writeFile writerow writerows dump",
        "copy copy2 copyfile copyFile",
        "move rename",
        "suffix extname endswith endsWith",
        "st_mtime getmtime mtime mtimeMs",
        "st_size getsize size",
        "now utcnow today time",
        "Number parseFloat float",
    )
    for word in group.split()
}
"""For each call, the first of those that do the same job."""
