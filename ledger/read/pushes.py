"""Reads who pushed what: events from GitLab, and from git what each push really did."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import islice

from msgspec import structs

from forge.facts import Event
from forge.mirror import Mirror
from ledger.pushes import Authorship, Push, ancestors, first_to_bring, is_unbroken, push_from, since_creation

_RECENT = timedelta(days=14)
_MOST_PAGES = 100


class PushLog:
    """A project's pushes, read backwards only as far as some question needs."""

    def __init__(self, pages: Iterator[list[Event]], now: datetime) -> None:
        self._pages = islice(pages, _MOST_PAGES)
        self._recent_since = now - _RECENT
        self._now = self._reached = now
        self._broken: Exception | None = None
        self._by_branch: defaultdict[str, dict[int, Push]] = defaultdict(dict)

    def history(self, branch: str, *, recent_only: bool = False) -> list[Push]:
        known = self._by_branch[branch]
        while all(push.before is not None for push in known.values()):
            if (recent_only and self._reached < self._recent_since) or not self._read_page():
                break
        return since_creation(known.values())

    def history_until(self, branch: str, moment: datetime) -> list[Push]:
        """Of the branch that last bore this name by then, even if it has been deleted."""
        known = self._by_branch[branch]
        while not any(push.before is None and push.at <= moment for push in known.values()):
            if not self._read_page():
                break
        return since_creation(push for push in known.values() if push.after and push.at <= moment)

    def recent(self) -> list[Push]:
        """Those of the last two weeks, and any older ones that have been read."""
        self.since(self._recent_since)
        return self._known()

    def since(self, moment: datetime) -> list[Push]:
        while self._reached >= moment and self._read_page():
            pass
        return [push for push in self._known() if push.at >= moment]

    def _known(self) -> list[Push]:
        return [push for pushes in self._by_branch.values() for push in pushes.values()]

    def _read_page(self) -> bool:
        # After an error the pages would simply end, and half a log must not pass for the whole.
        if self._broken:
            raise self._broken
        try:
            page = next(self._pages, None)
        except Exception as error:
            self._broken = error
            raise
        for event in page or ():
            self._reached = min(self._reached, event.created_at or self._now)
            if push := push_from(event, self._now):
                self._by_branch[push.branch][push.id] = push
        return page is not None


def with_harmless_marked(
    pushes: list[Push], mirror: Mirror, target: str, agents: Collection[int]
) -> list[Push]:
    return [
        push
        if push.user_id in agents
        else structs.replace(push, harmless=_adds_nothing(push, mirror, target))
        for push in pushes
    ]


def with_borrowed_commits(
    work: Authorship,
    log: PushLog,
    tips: dict[str, str],
    graph: dict[str, tuple[str, ...]],
    agents: Collection[int],
) -> Authorship:
    """An unbroken chain proves who pushed this branch, not who first pushed the commits on it."""
    branch = work.pushes[0].branch
    own = ancestors(tips[branch], graph)
    sharing = [
        name for name, tip in tips.items() if name != branch and not own.isdisjoint(ancestors(tip, graph))
    ]
    unproven = tuple(name for name in sharing if not is_unbroken(log.history(name), tips[name]))
    accepted = {push.id for push in work.pushes}
    first = first_to_bring(own, log.recent(), graph)
    foreign = tuple(push for push in first if push.user_id not in agents and push.id not in accepted)
    return structs.replace(
        work,
        foreign=foreign,
        foreign_commits=tuple(
            sorted({each for push in foreign for each in own & ancestors(push.after or "", graph)})
        ),
        commits=frozenset(own),
        began_at=min(push.at for push in (*first, *work.pushes)),
        unproven_branches=unproven,
    )


def _adds_nothing(push: Push, mirror: Mirror, target: str) -> bool:
    """A rebase is the old change replayed on a newer base: the same tree, and no new commit."""
    if not (push.after and mirror.obtain(push.after)):
        return False
    base = mirror.merge_base(target, push.after)
    if push.before is None or base is None:
        return base == push.after
    replayed = mirror.merged(base, push.before) if mirror.obtain(push.before) else None
    if replayed is None or replayed.conflicts or replayed.tree != mirror.tree_of(push.after):
        return False
    old, new = (
        Counter((commit.author_email, commit.message) for commit in mirror.commits(head, f"^{target}"))
        for head in (push.before, push.after)
    )
    return new <= old
