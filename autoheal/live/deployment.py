"""Which commit the application runs, and the wait for the right one."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from autoheal.live.addresses import HttpRequest
from autoheal.live.client import Reply, send
from autoheal.live.environment import LiveEnvironment
from autoheal.live.expectations import beginning, field_of, json_of
from autoheal.live.results import LiveResult, Problem, undecided
from rules.settings.live import DeployedCommit, Live

NAME = "the deployed commit"
# Alone, or inside a version such as `1.4.0+3f2a9c1` or `v1.4-7-g3f2a9c1`.
_COMMIT = re.compile(r"(?:(?<![0-9a-z])|(?<=-g))[0-9a-f]{7,64}(?![0-9a-z])")
_USUAL_FIELDS = ("commit", "sha", "revision", "git_sha", "commit_sha", "git.commit.id")


@dataclass(frozen=True)
class DeployedVersion:
    """The result of asking the application which commit it runs."""

    result: LiveResult
    commit: str | None = None
    superseded: bool = False


def look(request: HttpRequest, live: Live, where: DeployedCommit, expected: str | None) -> DeployedVersion:
    reply = send(request, live)
    if isinstance(reply, Problem):
        return DeployedVersion(LiveResult(name=NAME, problems=(reply,)))
    if reply.status != 200:
        problem = Problem("live.status", f"The status is {reply.status}, not 200.")
    elif commit := _commit_in(reply, where, expected):
        return DeployedVersion(LiveResult(name=NAME, seconds=reply.seconds), commit)
    else:
        problem = Problem("live.no_commit", "The reply does not name one commit.")
    return DeployedVersion(LiveResult(name=NAME, problems=(problem,), evidence=beginning(reply)))


def wait_for(
    expected: str, see: Callable[[], DeployedVersion], where: DeployedCommit, around: LiveEnvironment
) -> DeployedVersion:
    """While a deployment rolls out, the application may be down or old. Only the last look counts."""
    began = around.now()
    later: dict[str, bool | None] = {}
    around.tell(f"Waiting up to {where.wait_seconds:g} s for commit {expected[:8]} to be deployed.")
    while True:
        seen = see()
        left = where.wait_seconds - (around.now() - began)
        if seen.commit and same_commit(seen.commit, expected):
            return DeployedVersion(structs.replace(seen.result, seconds=around.now() - began), seen.commit)
        if seen.commit:
            if seen.commit not in later or (later[seen.commit] is None and left <= 0):
                later[seen.commit] = around.descends_from(seen.commit, expected)
            if later[seen.commit]:
                return DeployedVersion(LiveResult(name=NAME, skipped=True), seen.commit, superseded=True)
        if left <= 0:
            return _not_deployed(expected, seen.commit, later[seen.commit]) if seen.commit else seen
        around.sleep(min(where.poll_seconds, left))


def same_commit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _not_deployed(expected: str, deployed: str, is_later: bool | None) -> DeployedVersion:
    runs = f"The application runs {deployed[:8]}, not {expected[:8]}"
    if is_later is None:
        cause = f"{runs}, and git cannot tell which is later. Run this in a checkout that can fetch `origin`."
        return DeployedVersion(undecided(NAME, cause), deployed)
    return DeployedVersion(
        LiveResult(name=NAME, problems=(Problem("live.not_deployed", f"{runs}."),)), deployed
    )


def _commit_in(reply: Reply, where: DeployedCommit, expected: str | None) -> str | None:
    if where.header:
        text = reply.headers.get(where.header, "")
    else:
        document = json_of(reply)
        values = (field_of(document, name) for name in ([where.field] if where.field else _USUAL_FIELDS))
        text = next(
            (str(one) for one in values if isinstance(one, str | int)), "" if where.field else reply.text
        )
    found: set[str] = set(_COMMIT.findall(text.lower()))
    # A build number or a date is also made of hexadecimal digits.
    likely = {
        one for one in found if not one.isdecimal() or (expected and same_commit(one, expected))
    } or found
    longest = max(likely, key=len, default="")
    return longest if likely and all(longest.startswith(one) for one in likely) else None
