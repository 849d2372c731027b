"""Sums up what has been read of a project's past."""

from datetime import timedelta

from ledger.checkpoint import OVERLAP, Checkpoint, Work
from ledger.incidents import freezing_jobs
from ledger.pushes import Authorship, Push, Whose, is_unbroken
from ledger.read.authorship import with_sources
from ledger.read.former_issues import issues_of_other
from ledger.read.freezes import label_ids, read_freezes
from ledger.read.project import ProjectState
from ledger.read.related import what_stopped
from ledger.read.work import known_work
from ledger.trials import LABEL

_READS_WORTH_A_WRITE = 8
_MOST_PUSHES_OF_A_BRANCH = 300
_ENDED_TRIALS = timedelta(days=14)


def is_due(state: ProjectState) -> bool:
    """It goes by what this run has read, and reads nothing."""
    return state.backlog.has_news or len(state.backlog.reads) >= _READS_WORTH_A_WRITE


def new_checkpoint(state: ProjectState) -> Checkpoint:
    old, freezes, history = state.checkpoint, read_freezes(state), state.history(state.default_branch)
    _ = history.health
    work = [each for each in known_work(state) if _is_worth_keeping(state, each)]
    branches = _agents_branches(state, {each.sha for each in work if each.state == "opened"})
    tip = state.tips[state.default_branch]
    traced = {
        name: with_sources(state, Authorship(whose=Whose.AGENT, pushes=tuple(pushes)), name, tip)
        for name, pushes in branches.items()
    }
    sharing = {name: state.push_log.history(name) for each in traced.values() for name in each.sharing}
    trials = (
        push
        for push in state.push_log.of_agents_and_trials()
        if push.branch.startswith(LABEL)
        and (push.branch in state.tips or push.at > state.now() - _ENDED_TRIALS)
    )
    whole = [pushes for name, pushes in (sharing | branches).items() if _fits(pushes, state.tips[name])]
    # A renamed label keeps its id, which is all that tells of a freeze that it carried.
    labels = {*label_ids(state), *(old.freeze_label_ids if old and freezes else ())}
    return Checkpoint(
        at=state.began - OVERLAP,
        tip=tip,
        agents=tuple(sorted({*state.accounts.agents, *(old.agents if old else ())} - state.accounts.guard)),
        freeze_label=state.policy.freeze.label.casefold(),
        freeze_label_ids=tuple(sorted(labels)),
        freezes=tuple(each.issue.iid for each in freezes),
        watched_jobs=tuple(freezing_jobs(state.policy)),
        pipelines=tuple(history.decisive.values()),
        pushes=tuple(
            sorted({*trials, *(push for pushes in whole for push in pushes)}, key=lambda push: push.id)
        ),
        traced_tips=tuple(
            state.tips[name] for name, each in traced.items() if name not in each.unproven_branches
        ),
        first_pushes=tuple({push: None for each in traced.values() for push in each.foreign}),
        work=tuple(work),
        pause=state.pause,
    )


def _is_worth_keeping(state: ProjectState, work: Work) -> bool:
    """A closed one that nobody stopped is listed again if somebody comments on it, but not for a stop on its issue."""
    if work.state != "closed" or work.issues_ever or (state.checkpoint and work in state.checkpoint.work):
        return True
    [mr] = (each for each in state.unsettled_merge_requests if each.iid == work.iid)
    if not state.is_known_machine(mr.closed_by):
        return True
    stop = what_stopped(state, mr)
    if stop.stopped_at or stop.handed_over or state.attempts_on(mr.iid).requests:
        return True
    return bool(issues_of_other(state, mr, state.reader.merge_request_notes(mr.iid)))


def _agents_branches(state: ProjectState, open_heads: set[str]) -> dict[str, list[Push]]:
    pushed = {
        push.branch for push in state.push_log.of_agents_and_trials() if push.user_id in state.accounts.agents
    }
    names = (name for name, tip in state.tips.items() if name in pushed or tip in open_heads)
    return {name: state.push_log.history(name) for name in names if name != state.default_branch}


def _fits(pushes: list[Push], tip: str) -> bool:
    return len(pushes) <= _MOST_PUSHES_OF_A_BRANCH and is_unbroken(pushes, tip)
