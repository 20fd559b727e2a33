"""The names that `import skillsmith` offers. All else in the package may change."""

from skillsmith.agents.crew import evolve, run_cases_with_agent
from skillsmith.agents.running import run as run_with_agent
from skillsmith.agents.watcher import Watcher
from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable
from skillsmith.gate.proposal import Proposal, Unanswered
from skillsmith.loop.adopt import adopt
from skillsmith.loop.amend import propose_amendment
from skillsmith.loop.apply import commit, propose
from skillsmith.loop.committed import apply_committed
from skillsmith.loop.learn import learn, rule
from skillsmith.loop.link import link
from skillsmith.loop.new import new
from skillsmith.loop.reflect import observe, reflect
from skillsmith.loop.removal import release, remove
from skillsmith.loop.rename import propose_successor, rename
from skillsmith.loop.restore import restore
from skillsmith.loop.review import review
from skillsmith.loop.revise import revise
from skillsmith.loop.rollback import propose_rollback
from skillsmith.loop.run import run
from skillsmith.loop.run.runners import Script
from skillsmith.loop.testing import run_cases
from skillsmith.loop.testing.recording import record_case
from skillsmith.loop.tidy import tidy
from skillsmith.loop.undo import propose_undo, undo
from skillsmith.loop.update import update
from skillsmith.onboarding import init
from skillsmith.questions import Question
from skillsmith.store.library import Library
from skillsmith.survey.audit import audit
from skillsmith.survey.briefing import brief
from skillsmith.survey.check import check
from skillsmith.survey.listing import list_skills
from skillsmith.survey.mine import mine
from skillsmith.survey.rules import rules_in_force
from skillsmith.survey.show import show

__all__ = [
    "Finding",
    "Library",
    "Proposal",
    "Question",
    "Refused",
    "Script",
    "SkillsmithError",
    "Unanswered",
    "Unusable",
    "Watcher",
    "adopt",
    "apply_committed",
    "audit",
    "brief",
    "check",
    "commit",
    "evolve",
    "init",
    "learn",
    "link",
    "list_skills",
    "mine",
    "new",
    "observe",
    "propose",
    "propose_amendment",
    "propose_rollback",
    "propose_successor",
    "propose_undo",
    "record_case",
    "reflect",
    "release",
    "remove",
    "rename",
    "restore",
    "review",
    "revise",
    "rule",
    "rules_in_force",
    "run",
    "run_cases",
    "run_cases_with_agent",
    "run_with_agent",
    "show",
    "tidy",
    "undo",
    "update",
]
