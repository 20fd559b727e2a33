import pytest

from skillsmith.agents import running


@pytest.fixture
def work(project):
    """Has the agent `bot` do a task with the prose skill `notes`."""
    project.prose("notes")

    def work(task="Write up the call.", skill="notes", agent="bot", **options):
        return running.run(project.library, skill, agent, task, **options)

    return work
