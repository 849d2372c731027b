"""Calls the webhook when a live incident opens and when the live check passes again."""

from autoheal.actions import Action, Announce, Place
from autoheal.branch.read import Case
from forge import markdown as md
from forge.webhook import Webhook
from ledger.incidents import Incident
from ledger.markers import Notice
from ledger.pipelines import is_named
from ledger.read.project import ProjectState
from ledger.read.reverts import is_live_incident
from rules.text import listed, quoted

_OPENING = Notice(topic="webhook", key="opening")
_RECOVERY = Notice(topic="webhook", key="recovery")


def openings(state: ProjectState, case: Case, webhook: Webhook | None) -> list[Action]:
    """The message comes from the pipeline: the issue may have been edited."""
    found = (each for breakage in case.breakages for each in breakage.diagnoses)
    failed = [each for each in found if is_named(each.name, [state.policy.live.job])]
    if webhook is None or not failed:
        return []
    commit, checks = failed[0].failure.run.pipeline.sha, listed(failed[0].test_names)
    news = f"the live check fails on {quoted(commit[:8])}{checks and f' ({checks})'}, and merging is frozen."
    return [
        _announcement(state, each.incident, webhook, news, _OPENING)
        for each in case.live
        if is_live_incident(state, each.incident) and not _was_told(each.incident, _OPENING)
    ]


def recoveries(state: ProjectState, case: Case, webhook: Webhook | None) -> list[Action]:
    """Also for an incident that a person closed, since the channel has heard of its opening."""
    if webhook is None:
        return []
    return [
        _announcement(state, each, webhook, "the live check passes again.", _RECOVERY)
        for each in case.ended
        if _was_told(each, _OPENING)
        and not _was_told(each, _RECOVERY)
        and all(map(state.history(case.branch).has_passed, each.opened.jobs))
    ]


def _was_told(incident: Incident, event: Notice) -> bool:
    return incident.attempts.noticed(event.topic, event.key)


def _announcement(
    state: ProjectState, incident: Incident, webhook: Webhook, news: str, event: Notice
) -> Announce:
    return Announce(
        summary=f"Called the webhook about the {event.key}.",
        place=Place("issues", incident.issue.iid),
        text=md.text(f"The webhook is being called about the {event.key}."),
        markers=(event,),
        webhook=webhook,
        message=f"{quoted(state.project.path_with_namespace)}: {news} {incident.issue.web_url}",
    )
