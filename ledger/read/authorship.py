"""Whose work a merge request is, as far as it takes calls to tell."""

from datetime import timedelta

from msgspec import structs

from forge.facts import MergeRequest
from ledger.pushes import Authorship, Whose, authorship, is_unbroken
from ledger.read.project import VERDICT_LABEL, ProjectState
from ledger.read.pushes import Graph, with_borrowed_commits, with_harmless_marked

_DAY = timedelta(days=1)


def may_be_agents(state: ProjectState, mr: MergeRequest) -> bool:
    """A cheap first test, which leaves a person's merge request alone without a call of its own."""
    if state.is_batch(mr):
        return False
    if mr.is_fork:
        return mr.author.id in state.accounts.agents
    pushes = state.push_log.history(mr.source_branch, recent_only=not hints_at_agent(state, mr))
    if any(push.user_id in state.accounts.agents for push in pushes):
        return True
    if is_unbroken(pushes, mr.sha):
        return False
    return hints_at_agent(state, mr) or (not pushes and state.now() - mr.updated_at < _DAY)


def read_authorship(state: ProjectState, mr: MergeRequest) -> Authorship:
    agents = state.accounts.agents
    if not may_be_agents(state, mr):
        return Authorship(whose=Whose.PERSON)
    if mr.is_fork:
        return Authorship(whose=Whose.UNPROVEN)
    pushes = state.push_log.history(mr.source_branch)
    if not pushes and not hints_at_agent(state, mr):
        return Authorship(whose=Whose.PERSON)
    if not (target := state.tips.get(mr.target_branch)):
        return Authorship(whose=Whose.UNPROVEN)
    work = authorship(with_harmless_marked(pushes, state.mirror, target, agents), mr.sha, agents)
    if work.whose not in (Whose.AGENT, Whose.UNPROVEN):
        return work
    if state.tips.get(mr.source_branch) != mr.sha:
        return structs.replace(work, whose=Whose.UNPROVEN)
    if not work.agent_ids:
        work = structs.replace(work, agent_ids=tuple(sorted(_named_agents(state, mr))))
    return with_sources(state, work, mr.source_branch, target)


def with_sources(state: ProjectState, work: Authorship, branch: str, target: str) -> Authorship:
    graph: Graph = state.once(("graph", target), lambda: state.mirror.graph(state.tips.values(), target))
    return with_borrowed_commits(
        work, branch, state.push_log, state.mirror, state.tips, target, graph, state.accounts.agents
    )


def hints_at_agent(state: ProjectState, mr: MergeRequest) -> bool:
    """Whether there is a sign of an agent: no proof, but a reason to read further back."""
    return bool(_named_agents(state, mr)) or any(each.startswith(VERDICT_LABEL) for each in mr.labels)


def _named_agents(state: ProjectState, mr: MergeRequest) -> frozenset[int]:
    starter = mr.head_pipeline and mr.head_pipeline.user
    return state.accounts.agents & {mr.author.id, starter.id if starter else None}
