"""Which merge a live failure points to, and whether a merge request is exactly its revert."""

from datetime import timedelta

from msgspec import Struct

from forge.facts import MergeRequest
from forge.reverting import undone
from ledger.incidents import Incident
from ledger.markers import Reverted, recorded
from ledger.pipelines import is_named
from ledger.pushes import Authorship, Whose, is_unbroken
from ledger.read.live import live_results, tip_before
from ledger.read.project import ProjectState
from rules.reverts import incident_of
from rules.settings.live import RevertMode
from rules.text import listed, quoted

_OLDEST_SUSPECT = timedelta(days=7)


class Suspect(Struct, frozen=True, kw_only=True):
    mr: MergeRequest
    before: str
    landed: str


class Revert(Struct, frozen=True, kw_only=True):
    """A merge request from a revert's branch. It is proven only if `work` is taken for an agent's."""

    work: Authorship = Authorship(whose=Whose.UNPROVEN)
    flaw: str = ""
    is_needed: bool = False
    """The live check's latest result is a failure of the target's present tip."""


def is_live_incident(state: ProjectState, incident: Incident) -> bool:
    opened = incident.opened
    jobs = [state.policy.live.job]
    return opened.branch == state.default_branch and any(is_named(name, jobs) for name in opened.jobs)


def sole_suspect(state: ProjectState, incident: Incident) -> Suspect | None:
    """The guard's merge that is all the difference between the last live pass and the first failure after it."""
    first_bad = last_good = None
    for result in live_results(state):
        if result.passed:
            last_good = result.commit
            break
        first_bad = result.commit
    if not (first_bad and last_good):
        return None
    merged = state.merged_since(incident.issue.created_at - _OLDEST_SUSPECT)
    suspect = next((_suspect(state, mr) for mr in merged if mr.landed_sha == first_bad), None)
    return suspect if suspect and suspect.before == last_good else None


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
        return _proven(state, mr, records[0].marker.suspect, records[0].note.author.id)
    if work.whose is Whose.PERSON:
        return None
    return Revert(flaw="Its branch has a name that is reserved for the guard's own reverts.")


def _proven(state: ProjectState, mr: MergeRequest, suspect_iid: int, healer: int) -> Revert:
    pushes = state.push_log.history(mr.source_branch)
    if others := [push.username for push in pushes if push.user_id != healer]:
        return Revert(flaw=f"{listed(dict.fromkeys(others))} pushed to the revert's branch.")
    if mr.target_branch != state.default_branch:
        return Revert(flaw=f"The revert was pointed at {quoted(mr.target_branch)}.")
    if not (mr.sha and is_unbroken(pushes, mr.sha) and state.tips.get(mr.source_branch) == mr.sha):
        return Revert()
    mirror, tip = state.mirror, state.tips[mr.target_branch]
    suspect = _suspect(state, state.reader.merge_request(suspect_iid))
    if suspect is None:
        return Revert(
            flaw=f"!{suspect_iid} is not a merge by the guard that {quoted(mr.target_branch)} holds."
        )
    wanted, offered = undone(mirror, tip, suspect.before, suspect.landed), mirror.merged(tip, mr.sha)
    if wanted is None or offered is None or wanted.conflicts or offered.conflicts:
        return Revert(flaw=f"Later changes on {quoted(mr.target_branch)} conflict with the revert.")
    if offered.tree != wanted.tree:
        return Revert(flaw=f"Merging it would not give exactly the revert of !{suspect_iid}.")
    results = live_results(state)
    latest = next(results, None)
    # The incident stays open until `request-fix` sees a pass, and by then something else may fail.
    last_pass = (
        next((each for each in results if each.passed), None) if latest and not latest.passed else None
    )
    if last_pass and mirror.contains(last_pass.commit, suspect.landed):
        return Revert(flaw=f"The live check has passed since !{suspect_iid}, so this failure is another.")
    red = state.health.failing([state.policy.live.job])
    is_settled = bool(red) and not any(each.retrying for each in red)
    return Revert(
        work=Authorship(whose=Whose.AGENT, pushes=tuple(pushes)),
        is_needed=is_settled and latest is not None and not latest.passed and latest.commit == tip,
    )


def _suspect(state: ProjectState, mr: MergeRequest) -> Suspect | None:
    if mr.merger_id not in state.mergers or mr.target_branch != state.default_branch or not mr.landed_sha:
        return None
    before = tip_before(state, mr)
    if before is None or not state.mirror.contains(state.tips[mr.target_branch], mr.landed_sha):
        return None
    return Suspect(mr=mr, before=before, landed=mr.landed_sha)
