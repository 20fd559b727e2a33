- name: reports-without-deleting
  files: {core.4711: dump, draft.tmp: x, notes.txt: mine}
  expect:
    stdout: ["Crash dumps: 1", "Junk: 1", "--clean would delete 2 files"]
    not_stdout: [notes.txt]
    kept: [core.4711, draft.tmp, notes.txt]

- name: cleans-only-junk
  files:
    core.4711: dump
    src/__pycache__/app.cpython-312.pyc: x
    core.md: notes
    core.3f2a.js: a bundle
    docs/figure.tmp: protected
    work.tmp/thesis.txt: in a folder that only looks like junk
    node_modules/left/pad.tmp: not ours
  args: [--clean]
  expect:
    stdout: ["Deleted 2 files"]
    gone: [core.4711, src/__pycache__/app.cpython-312.pyc]
    kept: [core.md, core.3f2a.js, docs/figure.tmp, work.tmp/thesis.txt, node_modules/left/pad.tmp]

- name: keeps-what-git-tracks
  files: {sample.tmp: tracked, loose.tmp: x, vendor/lib/sample.tmp: tracked, broken/.git: x, broken/a.tmp: x}
  run: >-
    sh -c 'git init -q && git add sample.tmp && git -C vendor/lib init -q && git -C vendor/lib add sample.tmp
    && python3 "$0" --clean' $SKILL_DIR/scripts/scan.py
  expect:
    stderr: ["git cannot read the repository at broken/"]
    gone: [loose.tmp]
    kept: [sample.tmp, vendor/lib/sample.tmp, broken/a.tmp]

- name: reports-links-and-large-files-but-follows-nothing
  run: >-
    sh -c 'echo mine > ~/far.tmp && ln -s ~ home && ln -s nowhere lost.tmp
    && dd if=/dev/null of=disk.img bs=1048576 seek=100 && python3 "$0" --clean
    && test -f ~/far.tmp -a -L lost.tmp -a -f disk.img' $SKILL_DIR/scripts/scan.py
  expect:
    stdout: ["Broken links: 1", "lost.tmp (new)", "disk.img (new, 100.0 MiB)"]
    not_stdout: [far.tmp]

- name: quiet-says-only-what-is-new
  files: {old.tmp: x}
  run: >-
    sh -c 'python3 "$0" > /dev/null && test -z "$(python3 "$0" --quiet)"
    && touch fresh.tmp && python3 "$0" --quiet' $SKILL_DIR/scripts/scan.py
  expect:
    stdout: ["fresh.tmp (new", "1 new since"]
    not_stdout: [old.tmp]

- name: keeps-twelve-reports
  run: >-
    sh -c 'python3 "$0" && python3 -c "$1" ~/.local/state/workspace-checkup/*.json && python3 "$0"
    && echo "$(grep -c \"date\" ~/.local/state/workspace-checkup/*.json) reports"' $SKILL_DIR/scripts/scan.py
    'import json, sys; reports = json.load(open(sys.argv[1])); json.dump(reports * 12, open(sys.argv[1], "w"))'
  expect:
    stdout: ["12 reports"]
