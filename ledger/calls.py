"""Which causes people have been called about. A call lasts as long as its cause does."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from forge.facts import Note
from ledger.accounts import Accounts
from ledger.markers import Called, Judged, Marked, latest, recorded
from rules.codes import catalogue
from rules.reasons import Reason
from rules.words import Verdict

_UNREAD = frozenset({"identity.unproven", "read.failed"})
_UNTESTED = frozenset({"pipeline.running", "pipeline.not_for_head", "pipeline.before_retarget"})


def is_shared(reason: Reason) -> bool:
    """Whether its cause lies with the project, and can block many merge requests."""
    return bool(_shared_name(reason.code))


def cause_of(reason: Reason) -> str:
    """The same on every head. A held finding's remedy has its name, where its message can have a version."""
    entry = catalogue().get(reason.code)
    if entry is None or entry.family != "guard":
        detail = reason.remedy
    elif entry.shared == "freeze":
        detail = reason.url
    else:
        detail = reason.message if reason.code == "pipeline.job_missing" else ""
    digest = hashlib.sha256(detail.encode(errors="replace")).hexdigest()[:8] if detail else ""
    return f"{_shared_name(reason.code) or reason.code} {digest}".strip()


def standing_calls(
    notes: Sequence[Note], accounts: Accounts, cause: str, codes: Collection[str]
) -> list[Marked[Called]]:
    """Those about this cause since which it has not been seen gone. `codes` are the reasons that it gives."""
    found = latest(notes, Judged, accounts)
    if found is None:
        return []
    shared = {_shared_name(code) for code in codes} - {""}
    # While a pipeline runs, much that will be said about the head is not known yet.
    blind = _UNREAD if all(code.startswith(("freeze.", "caps.")) for code in codes) else _UNREAD | _UNTESTED
    gone = [
        each
        for each in found.marker.verdicts
        if blind.isdisjoint(each.codes)
        and not any(c in codes or _shared_name(c) in shared for c in each.codes)
    ]

    def has_ended(call: Note) -> bool:
        """Whoever has not yet come to a merge request that stayed on hold needs no second call to it."""
        later = {each.verdict for each in gone if each.at >= call.created_at}
        if shared or later != {Verdict.HOLD}:
            return bool(later)
        return any(note.id > call.id and not accounts.is_machine(note.author) for note in notes)

    calls = recorded(notes, Called, accounts)
    return [call for call in calls if _is_about(call.marker, cause, codes) and not has_ended(call.note)]


def told_among(notes: Sequence[Note], accounts: Accounts, reasons: Iterable[Reason]) -> set[str]:
    """The causes of these reasons that have a standing call on another merge request, whose notes these are."""
    causes = {cause_of(each): each.code for each in reasons}
    return {cause for cause, code in causes.items() if standing_calls(notes, accounts, cause, [code])}


def _is_about(call: Called, cause: str, codes: Collection[str]) -> bool:
    """A record of the first release names only codes."""
    return cause in call.causes if call.causes else any(code in codes for code in call.codes)


def _shared_name(code: str) -> str:
    entry = catalogue().get(code)
    return entry.shared if entry else ""
