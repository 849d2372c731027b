"""Where one merge request stands in the queue, and in a stack."""

from collections.abc import Callable
from dataclasses import dataclass, field

from guard.snapshot import Parent, Place, Snapshot
from guard.source import Source
from ledger.markers import Blame
from ledger.read.authorship import may_be_agents
from ledger.read.batches import is_held, pause_in_force, running_batch
from ledger.read.project import ProjectState


@dataclass
class Findings:
    """What the queue has established in this run. A later run establishes it anew."""

    cleared: dict[str, Callable[[ProjectState], bool]] = field(default_factory=dict)
    """Batches, by commit, whose members have all been judged again. Each reads whether it still passes."""
    blamed: dict[int, Blame] = field(default_factory=dict)


def findings(state: ProjectState) -> Findings:
    return state.reader.once("queue", Findings)


def read_place(source: Source, snapshot: Snapshot) -> Place:
    state, mr = source.state, snapshot.mr
    draft, blame = running_batch(state, mr.target_branch), findings(state).blamed.get(mr.iid)
    if draft is None or draft.record is None:
        return Place(pause=pause_in_force(state, mr.target_branch), blame=blame)
    batch = draft.record
    own = next((each for each in batch.members if (each.iid, each.head) == (mr.iid, mr.sha)), None)
    if own is None:
        return Place(batch_is_running=True, blame=blame)
    is_next, still_passes = False, findings(state).cleared.get(batch.commit)
    if still_passes and not is_held(state, draft) and still_passes(state):
        tip, tree_of = state.tips[mr.target_branch], state.mirror.tree_of
        diff, conflicts = source.change(snapshot)
        merged = diff and not conflicts and (tree_of(own.head) if diff.head.id == own.head else diff.head.id)
        is_next = (batch.merged_so_far(tree_of(tip)), merged) == (batch.members.index(own), own.tree)
    return Place(
        batch_is_running=True,
        batch=draft.mr.iid,
        url=draft.mr.web_url,
        waits_for=batch.waits_for,
        is_next=is_next,
        blame=blame,
    )


def read_parents(source: Source, snapshot: Snapshot) -> tuple[Parent, ...]:
    """Agents' merge requests from the branch that this one targets: those open, or else the last if it merged."""
    state, branch = source.state, snapshot.mr.target_branch
    found = [mr for mr in state.reader.merge_requests("all", source_branch=branch) if not mr.is_fork]
    still_open = [mr for mr in found if mr.state in ("opened", "locked")]
    merged = [mr for mr in found[-1:] if mr.state == "merged" and mr.sha == state.tips.get(branch)]
    return tuple(
        Parent(iid=mr.iid, target=mr.target_branch, has_merged=mr.state == "merged")
        for mr in still_open or merged
        if may_be_agents(state, mr) and mr.target_branch != snapshot.mr.source_branch
    )
