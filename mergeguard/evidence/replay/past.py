"""Runs the guard's own read and decide steps on a project as it stood when a merge request ended."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from forge.facts import MergeRequest
from forge.reader import Server
from forge.remembering import RememberingTransport
from guard.read import Reading
from guard.snapshot import Place
from ledger.pushes import Whose, is_unbroken
from ledger.read.authorship import may_be_agents
from ledger.read.project import Access, ProjectState
from mergeguard.evidence.history.read import History
from mergeguard.evidence.history.stories import ended_at
from mergeguard.evidence.replay.past_reader import PastReader
from mergeguard.evidence.replay.results import UNKNOWN, Lost, Replayed, replayed
from rules.policy import Policy
from rules.reverts import incident_of
from rules.text import listed

READ_AS_TODAY = "Project settings, members' roles and issues' labels are read as they are today."
_SHARED_COMMITS = timedelta(days=14)


class Past:
    def __init__(self, access: Access) -> None:
        self._access = replace(
            access, server=Server(RememberingTransport(access.server.transport.connection))
        )
        self.history = History(ProjectState(self._access))

    def last_ended(self, most: int) -> list[MergeRequest]:
        """Oldest first, and without the merge queue's drafts."""
        found = [mr for state in ("merged", "closed") for mr in _last_ended(self.history, state, most)]
        return sorted(found, key=_end)[-most:]

    def replay(self, mr: MergeRequest, policy: Policy) -> Replayed:
        then = _PastState(replace(self._access, read_policy=lambda _: policy), self.history, mr)
        was = then.past.as_it_was()
        is_revert = incident_of(mr.source_branch) is not None
        may_be_judged = bool(policy.agents) and (is_revert or may_be_agents(then, was)) and not mr.is_fork
        if may_be_judged and not {mr.source_branch, mr.target_branch} <= then.tips.keys():
            why = "The server no longer has its commits, or those that its target branch stood at."
            return Replayed(verdict=UNKNOWN, lost=(Lost("commits", why),))
        # It left the train by being merged, which must not read as having been dropped from it.
        reading = Reading.of(then, was)
        reading.note(left_train=True)
        # A batch's draft and branch are gone, and what people merged themselves was never queued.
        reading.see(place=Place(is_next=True))
        snapshot = reading.snapshot
        if snapshot.authorship.whose is Whose.UNPROVEN and not (
            mr.is_fork or is_unbroken(then.pushes, mr.sha)
        ):
            why = "The push events of its branch have expired, or were never all recorded."
            then.past.lost.append(Lost("pushes", why, ("identity.unproven",)))
        return replayed(reading.decide(), then.past.lost)


class _PastState(ProjectState):
    def __init__(self, access: Access, history: History, mr: MergeRequest) -> None:
        self._history, self._mr, self._moment = history, mr, _end(mr)
        super().__init__(access)
        self.pushes = [] if mr.is_fork else history.pushes(mr)
        own = {push.id for push in self.pushes}
        self.reader = self.past = PastReader(access.server.transport, mr, self._moment, own)

    def now(self) -> datetime:
        return self._moment

    @cached_property
    def checkpoint(self) -> None:
        """Today's sums up what came later."""

    @property
    def healer_is_developer(self) -> bool:
        """Without the heal token, a needed rebase is still a wait and not a fault of the set-up."""
        return self.access.healer is None or super().healer_is_developer

    @cached_property
    def tips(self) -> dict[str, str]:
        """Those that can still be had."""
        mr, mirror = self._mr, self._history.state.mirror
        target = self._history.target_tip(mr)
        if target and mr.state == "merged" and mirror.contains(target, mr.sha or ""):
            target = None  # The push that merged it is not on record.
        others = self._peoples_branches()
        if gone := [name for name, tip in others.items() if not mirror.obtain(tip)]:
            why = f"The commits of {listed(gone)} are gone, so it is not known whether it borrowed any."
            self.past.lost.append(Lost("other_branches", why))
        default = self._history.tip_at(self.default_branch, self._moment)
        tips = {**others, self.default_branch: default, mr.target_branch: target, mr.source_branch: mr.sha}
        return {name: tip for name, tip in tips.items() if tip and mirror.obtain(tip)}

    def _peoples_branches(self) -> dict[str, str]:
        """Where commits that are not the agent's can have come from."""
        pushes = sorted(self.push_log.since(self._moment - _SHARED_COMMITS), key=lambda push: push.id)
        theirs = {push.branch for push in pushes if push.user_id not in self.accounts.agents}
        theirs -= {self.default_branch, self._mr.target_branch, self._mr.source_branch}
        tips = {push.branch: push.after for push in pushes if push.branch in theirs}
        return {name: tip for name, tip in tips.items() if tip}


def _last_ended(history: History, state: str, most: int) -> list[MergeRequest]:
    """GitLab orders them by their last update, which is never before their end."""
    found: dict[int, MergeRequest] = {}
    for page in history.state.reader.merge_request_pages(state):
        found |= {mr.iid: mr for mr in page if not history.is_batch(mr)}
        if page and sum(_end(mr) >= page[-1].updated_at for mr in found.values()) >= most:
            break
    return list(found.values())


def _end(mr: MergeRequest) -> datetime:
    return ended_at(mr) or mr.updated_at
