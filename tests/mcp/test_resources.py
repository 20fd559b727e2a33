import base64
import hashlib
import time

import pytest
from mcp import MCPError, types
from mcp.extensions.skills import types as extension

import skillsmith
from skillsmith.mcp.resources import PAGE
from tests.harness import SWEEPER, write
from tests.mcp.clients import in_process


def prose(name, more=""):
    return {"SKILL.md": f"---\nname: {name}\ndescription: Take notes.\n{more}---\nTake notes.\n"}


def entries(agent, cursor=None):
    return agent.request(extension.LIST_SKILLS, extension.ListSkillsRequestParams(cursor=cursor))


def entry(agent, uri):
    return agent.request(extension.GET_SKILL, extension.GetSkillRequestParams(uri=uri)).skill


def read(agent, uri):
    (item,) = agent.read_resource(uri).contents
    return item.text.encode() if hasattr(item, "text") else base64.b64decode(item.blob)


def test_skills_rules_and_ledgers_are_resources(project):
    folder = project.adopt()
    write(project.folder("plain"), prose("plain"))
    skillsmith.rule(project.library, "sweeper", "Report, never guess.")
    with in_process(project, "inspect") as agent:
        assert [resource.uri for resource in agent.list_resources().resources] == [
            "skill://plain/SKILL.md",
            "skill://sweeper/SKILL.md",
            "skillsmith://sweeper/rules",
            "skillsmith://sweeper/ledger",
        ]
        assert read(agent, "skillsmith://sweeper/rules") == b"- Report, never guess.\n"
        assert read(agent, "skillsmith://sweeper/ledger") == (folder / "LEARNINGS.md").read_bytes()
        assert read(agent, "skillsmith://sweeper/changelog") == (folder / "CHANGELOG.md").read_bytes()
        template = types.ResourceTemplateReference(uri="skillsmith://{name}/rules")
        assert agent.complete(template, {"name": "name", "value": "sw"}).completion.values == ["sweeper"]


def test_the_manifest_matches_what_is_served_and_outlives_a_run(project):
    extras = {
        "a b/图.png": b"\x89PNG\0\xff",
        "latin.txt": b"caf\xe9 password=hunter2000\n",
        "crlf.md": b"a\r\n",
    }
    write(project.folder("sweeper"), {**SWEEPER, **extras})
    project.commit_all()  # Or `adopt` would ask about the password.
    project.adopt(files={})
    with in_process(project) as agent:
        assert extension.EXTENSION_ID in agent.client.server_capabilities.extensions
        (skill,) = entries(agent).skills
        served = {resource.uri: read(agent, resource.uri) for resource in skill.resources}
        skillsmith.run(project.library, "sweeper")
        assert entry(agent, "skill://sweeper/SKILL.md") == skill
    assert len(served) == 5
    assert served["skill://sweeper/a%20b/%E5%9B%BE.png"] == extras["a b/图.png"]
    assert served["skill://sweeper/latin.txt"] == b"caf\xe9 password=[redacted]\n"
    for resource in skill.resources:
        data = served[resource.uri]
        assert (resource.size, resource.digest) == (len(data), f"sha256:{hashlib.sha256(data).hexdigest()}")


def test_a_kept_digest_follows_an_edit_and_a_new_secret(project, monkeypatch):
    def listed_as_served():
        time.sleep(0.1)  # Nothing is kept about a file that has only just changed.
        with in_process(project) as agent:
            (resource,) = entry(agent, "skill://notes/SKILL.md").resources
            assert resource.digest == f"sha256:{hashlib.sha256(read(agent, resource.uri)).hexdigest()}"
        return resource.digest

    write(project.folder("notes"), prose("notes"))
    project.commit_all()
    digests = [listed_as_served(), listed_as_served()]
    write(project.folder("notes"), prose("notes", "license: swordfish-42\n"))
    digests.append(listed_as_served())
    monkeypatch.setenv("NOTES_TOKEN", "swordfish-42")
    digests.append(listed_as_served())
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_nothing_but_a_skills_own_files_is_served(project, tmp_path):
    write(tmp_path, {"private.txt": "private"})
    folder = project.folder("notes")
    write(folder, {**prose("notes"), ".env": "A=b", "LEARNINGS.md": "# Notes"})
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    project.commit_all()
    with in_process(project) as agent:
        for path in (".env", "link.txt", "LEARNINGS.md", "../../../private.txt", "..%2F..%2F.git/config", ""):
            with pytest.raises(MCPError, match="there is no resource"):
                agent.read_resource(f"skill://notes/{path}")
        assert [resource.uri for resource in entries(agent).skills[0].resources] == ["skill://notes/SKILL.md"]


def test_odd_skills_never_stop_the_rest(project):
    write(project.folder("typed"), prose("typed", "since: 2026-01-01\nhidden: true\ntries: 3\nreply: no\n"))
    write(project.folder("lower"), {"skill.md": prose("lower")["SKILL.md"]})
    write(project.folder("renamed"), prose("other"))
    write(project.folder("broken"), {"SKILL.md": b"---\nname: [\xff\n---\n"})
    write(project.folder("a/twin"), prose("twin"))
    write(project.folder("b/twin"), prose("twin"))
    with in_process(project) as agent:
        skills = entries(agent).skills
        assert sorted(skill.name for skill in skills) == ["lower", "twin", "twin", "typed"]
        assert all(entry(agent, skill.uri) == skill and read(agent, skill.uri) for skill in skills)
        assert len(agent.list_resources().resources) == 6
        with pytest.raises(MCPError, match="skillsmith check"):
            entry(agent, "skill://renamed/SKILL.md")
    typed = {"since": "2026-01-01", "hidden": True, "tries": 3, "reply": "no"}
    assert skills[-1].frontmatter == {"name": "typed", "description": "Take notes.", **typed}


def test_listings_come_in_pages(project):
    with in_process(project) as agent:
        assert entries(agent).skills == agent.list_resources().resources == []
        for number in range(PAGE + 1):
            write(project.folder(f"s{number:03}"), prose(f"s{number:03}"))
        first = entries(agent)
        second = entries(agent, first.next_cursor)
        with pytest.raises(MCPError, match="no cursor"):
            entries(agent, "-1")
    assert (len(first.skills), second.next_cursor) == (PAGE, None)
    assert [skill.name for skill in second.skills] == [f"s{PAGE:03}"]
