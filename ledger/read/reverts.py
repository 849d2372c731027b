"""Whether a merge request is exactly the guard's revert of what broke the default branch."""

from msgspec import Struct

from forge.facts import MergeRequest
from forge.reverting import undone
from ledger.markers import Reverted, recorded
from ledger.pushes import Authorship, Whose, is_unbroken
from ledger.read.live import job_results
from ledger.read.project import ProjectState
from ledger.read.suspects import guards_merge, joined
from rules.reverts import incident_of
from rules.settings.live import RevertMode
from rules.text import listed, quoted


class Revert(Struct, frozen=True, kw_only=True):
    """A merge request from a revert's branch. It is proven only if `work` is taken for an agent's."""

    work: Authorship = Authorship(whose=Whose.UNPROVEN)
    flaw: str = ""
    is_needed: bool = False
    """The job's latest result is a failure of the target's present tip."""


def read_revert(state: ProjectState, mr: MergeRequest, work: Authorship) -> Revert | None:
    """None if the usual rules apply: it is no revert, or one that is left to a person."""
    number = incident_of(mr.source_branch)
    if number is None or mr.is_fork:
        return None
    incident = next((each for each in state.incidents if each.issue.iid == number and each.is_live), None)
    records = recorded(incident.notes, Reverted, state.accounts) if incident else []
    if (
        incident
        and records
        and records[0].marker.by == mr.iid
        and state.policy.live.revert is RevertMode.MERGE
    ):
        return _proven(state, mr, records[0].marker, records[0].note.author.id)
    if work.whose is Whose.PERSON and mr.author.id not in state.accounts.agents:
        return None
    return Revert(flaw="Its branch has a name that is reserved for the guard's own reverts.")


def _proven(state: ProjectState, mr: MergeRequest, record: Reverted, healer: int) -> Revert:
    pushes = state.push_log.history(mr.source_branch)
    if others := [push.username for push in pushes if push.user_id != healer]:
        return Revert(flaw=f"{listed(dict.fromkeys(others))} pushed to the revert's branch.")
    if mr.target_branch != state.default_branch:
        return Revert(flaw=f"The revert was pointed at {quoted(mr.target_branch)}.")
    if not (mr.sha and is_unbroken(pushes, mr.sha) and state.tips.get(mr.source_branch) == mr.sha):
        return Revert()
    mirror, tip = state.mirror, state.tips[mr.target_branch]
    numbers = [*record.batch, record.suspect]
    merges = [guards_merge(state, state.reader.merge_request(iid)) for iid in numbers]
    suspect = joined(list(filter(None, merges))) if all(merges) else None
    if suspect is None:
        names = ", ".join(f"!{iid}" for iid in numbers)
        return Revert(flaw=f"{names} is not a merge by the guard that {quoted(mr.target_branch)} holds.")
    wanted, offered = undone(mirror, tip, suspect.before, suspect.landed), mirror.merged(tip, mr.sha)
    if wanted is None or offered is None or wanted.conflicts or offered.conflicts:
        return Revert(flaw=f"Later changes on {quoted(mr.target_branch)} conflict with the revert.")
    if offered.tree != wanted.tree:
        return Revert(flaw=f"Merging it would not give exactly the revert of {suspect.names}.")
    job = record.job or state.policy.live.job
    results = job_results(state, job)
    latest = next(results, None)
    if latest and not latest.passed:
        # The incident stays open until `request-fix` sees a pass, and by then something else may fail.
        last_pass = next((each for each in results if each.passed), None)
        if last_pass is None or last_pass.after_gap:
            return Revert(
                flaw=f"{quoted(job)} has run too often since {suspect.names} to tell if it ever passed."
            )
        if mirror.contains(last_pass.commit, suspect.landed):
            return Revert(flaw=f"{quoted(job)} has passed since {suspect.names}, so this failure is another.")
    red = state.health.failing([job])
    is_settled = bool(red) and not any(each.retrying for each in red)
    return Revert(
        work=Authorship(whose=Whose.AGENT, pushes=tuple(pushes)),
        is_needed=is_settled and latest is not None and not latest.passed and latest.commit == tip,
    )
