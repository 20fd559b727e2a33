"""The skills that the tables of revisions start from."""

from tests.revisions.table import Skill, append, applied, in_place, observe, swap

SKILL_MD = "SKILL.md"
CASES = "tests/cases.yaml"
LEDGER = "LEARNINGS.md"
CHANGELOG = "CHANGELOG.md"

CLEAN_PY = "scripts/clean.py"

CLEANER = Skill(
    "cleaner",
    {
        SKILL_MD: """\
            ---
            name: cleaner
            description: Delete crash dumps and temporary files. Use when a workspace is cluttered.
            metadata:
              version: "0.1.0"
            ---

            # Cleaner

            Look first, then clean:

            ```sh
            python3 $SKILL_DIR/scripts/clean.py --dry-run
            python3 $SKILL_DIR/scripts/clean.py --limit 100
            ```

            `--limit` caps the files that one run deletes (default: 500).

            ```yaml skill-policy
            run: python3 $SKILL_DIR/scripts/clean.py
            protect: ["README.md", "docs/*.md", "keep/"]
            delete: ["core.*", "*.tmp"]
            ```
            """,
        CLEAN_PY: """\
            import argparse
            import json
            import os
            from pathlib import Path

            policy = json.loads(os.environ["SKILL_POLICY"])
            parser = argparse.ArgumentParser()
            parser.add_argument("--dry-run", action="store_true")
            parser.add_argument("--limit", type=int, default=500)
            args = parser.parse_args()


            def is_junk(path):
                return any(path.match(pattern) for pattern in policy["delete"])


            def is_protected(path):
                places = [path, *path.parents]
                return any(place.match(pattern) for place in places for pattern in policy["protect"])


            files = [path for path in sorted(Path().rglob("*")) if path.is_file()]
            junk = [path for path in files if is_junk(path) and not is_protected(path)]
            for path in junk[: args.limit]:
                if not args.dry_run:
                    path.unlink()
                print("junk:", path)
            print(len(junk), "found")
            """,
        CASES: """\
            - name: dry-run
              files: {build.tmp: "half a build"}
              args: [--dry-run]
              expect: {stdout: ["1 found"], kept: [build.tmp]}
            """,
    },
    past=(
        observe("data-loss", "core.* matches core.md"),
        swap(SKILL_MD, '"core.*"', '"core.[0-9]*"'),
        append(
            CASES,
            """\
            - name: keeps-core-md
              covers: O001
              files: {core.md: "notes", core.4711: "dump"}
              expect: {kept: [core.md], gone: [core.4711]}
            """,
        ),
        applied("Match only numbered dumps", closes=["O001"]),
        observe("noise", "every file gets a line of its own"),
        in_place(append(LEDGER, "- Miss some junk sooner than hit a document. (O001)\n")),
    ),
)
"""Python. At 0.1.1, with a rule, the red O001 revised and covered, and the yellow O002 not due."""

ROTATE_SH = "scripts/rotate.sh"

ROTATOR = Skill(
    "rotator",
    {
        SKILL_MD: """\
            ---
            name: rotator
            description: Rotate long log files and keep a journal of it. Use when logs grow large.
            ---

            # Rotator

            Run `sh $SKILL_DIR/scripts/rotate.sh` in the folder that holds the logs.
            A log is rotated once it is longer than `max_lines` (default: 3). Two old copies stay.

            ```yaml skill-policy
            run: sh $SKILL_DIR/scripts/rotate.sh
            protect: ["*.conf"]
            append_only: ["rotation.journal", "audit/"]
            delete: ["*.log.[0-9]"]
            settings: {max_lines: 3}
            ```
            """,
        ROTATE_SH: """\
            #!/bin/sh
            set -eu
            max=$(echo "$SKILL_POLICY" | sed 's/.*"max_lines": *\\([0-9]*\\).*/\\1/')

            for log in *.log; do
                [ -f "$log" ] || continue
                [ "$(wc -l < "$log")" -gt "$max" ] || continue
                rm -f "$log.2"
                if [ -f "$log.1" ]; then mv "$log.1" "$log.2"; fi
                mv "$log" "$log.1"
                : > "$log"
                echo "rotated $log" >> rotation.journal
            done
            echo "done"
            """,
        CASES: """\
            - name: rotates-a-long-log
              files: {app.log: "a\\nb\\nc\\nd\\n", app.log.1: "older\\n", short.log: "one\\n"}
              expect:
                contains: {app.log.1: "d", app.log.2: "older", rotation.journal: "rotated app.log"}
                kept: [short.log]
            """,
    },
)
"""Shell, with `append_only` and `settings`. Its one case starts with no journal and no protected file."""

DIGEST_PY = "scripts/digest.py"

DIGEST = Skill(
    "issue-digest",
    {
        SKILL_MD: """\
            ---
            name: issue-digest
            description: Write a digest of a repository's urgent issues. Use before a planning meeting.
            metadata:
              version: "1.4.0"
            ---

            # Issue digest

            Run `python3 $SKILL_DIR/scripts/digest.py`. It asks `gh` for the open issues, picks those with
            a label listed in the project's labels.txt, and writes digest.md under
            [this heading](assets/heading.md).

            ```yaml skill-policy
            run: python3 $SKILL_DIR/scripts/digest.py
            protect: ["labels.txt"]
            delete: []
            ```
            """,
        DIGEST_PY: """\
            import json
            import subprocess
            import sys
            from pathlib import Path

            reply = subprocess.run(["gh", "issue", "list", "--json", "title,label"], capture_output=True)
            if reply.returncode:
                sys.exit("gh failed: are you logged in?")
            labels = Path("labels.txt").read_text().split()
            urgent = [issue for issue in json.loads(reply.stdout) if issue["label"] in labels]
            heading = (Path(__file__).parent.parent / "assets/heading.md").read_text()
            Path("digest.md").write_text(heading + "".join(f"- {issue['title']}\\n" for issue in urgent))
            print(len(urgent), "urgent")
            """,
        "assets/heading.md": "# Urgent issues\n",
        "tests/project/labels.txt": "outage\nbug\n",
        "tests/project/reply.json": """\
            [{"title": "Login fails", "label": "bug"}, {"title": "New logo", "label": "idea"}]
            """,
        CASES: """\
            - name: picks-urgent-issues
              fixture: project
              stubs: {gh: "cat reply.json"}
              expect: {stdout: ["1 urgent"], contains: {digest.md: "Login fails"}}
            - name: says-when-gh-fails
              stubs: {gh: {stdout: "", exit: 4}}
              expect: {exit: 1, stderr: ["logged in"]}
            """,
    },
)
"""Calls `gh`, which its cases stub; one has a fixture. It deletes nothing."""

WEEKLY = Skill(
    "weekly-report",
    {
        SKILL_MD: """\
            ---
            name: weekly-report
            description: 把一周的工作记录整理成周报。用户提到周报或每周总结时使用。
            metadata:
              version: "0.3.0"
            ---

            # 周报

            1. 阅读本周的工作记录，不要改动原文。
            2. 按照[格式说明](references/格式.md)起草。
            3. 对照[用语表](references/terms.md)统一措辞。

            ```yaml skill-policy
            protect: ["工作记录/", "*.docx"]
            append_only: ["周报汇总.md"]
            ```
            """,
        "references/格式.md": "# 格式\n\n先写结论，再写进展，最后写风险。\n",
        "references/terms.md": "# 用语表\n\n写“上线”，不写“发版”。\n",
    },
    past=(observe("wording", "结论写得太长"), observe("wording", "风险一节全是套话")),
    lang="zh",
)
"""Prose in Chinese, with references, no cases and no `delete` key. The yellows O001 and O002 are due."""
