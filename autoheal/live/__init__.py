"""Checks the deployed application: waits for the commit, asks what the policy lists, and confirms each failure."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import structs

from autoheal.live.addresses import HttpRequest, base_url, request_for
from autoheal.live.client import send
from autoheal.live.command import run_command
from autoheal.live.deployment import DeployedVersion, look, same_commit, wait_for
from autoheal.live.environment import LiveEnvironment
from autoheal.live.expectations import judged
from autoheal.live.results import LiveResult, Report
from rules.errors import MergeguardError
from rules.settings.live import Live, LiveCheck
from rules.text import counted
from rules.words import Outcome

__all__ = ["LiveEnvironment", "LiveResult", "Report", "run_live"]

Probe = Callable[[], list[LiveResult]]
_LONGEST_PAUSE_SECONDS = 60


def run_live(live: Live, expected: str | None, around: LiveEnvironment) -> Report:
    """`expected` is the commit to wait for. Without it, whatever is deployed is checked."""
    if not live.configured:
        raise MergeguardError("The policy has no live checks.", "Add `live.checks` or `live.command` to it.")
    # Made first, so that a missing variable stops the run before any request or wait.
    probes: list[Probe] = [
        partial(_ask, check, request_for(check, live, around.variables), live) for check in live.checks
    ]
    outputs = [""]
    if live.command:
        probes.append(_command_probe(live, around, outputs))
    if not live.commit:
        return Report(results=_confirmed(probes, live, around), command_output=outputs[-1])
    request = request_for(LiveCheck(url=live.commit.url), live, around.variables)
    see = partial(look, request, live, live.commit, expected)
    first = wait_for(expected, see, live.commit, around) if expected else _present(see, live, around)
    report = Report(
        results=(first.result,),
        expected_commit=expected,
        deployed_commit=first.commit,
        superseded=first.superseded,
    )
    if expected and first.result.outcome is not Outcome.PASS:
        return report
    results = (first.result, *_confirmed(probes, live, around))
    report = structs.replace(report, results=results, command_output=outputs[-1])
    return _unless_superseded(report, see, around) if report.outcome is Outcome.FAIL else report


def _ask(check: LiveCheck, request: HttpRequest, live: Live) -> list[LiveResult]:
    return [judged(check, send(request, live))]


def _command_probe(live: Live, around: LiveEnvironment, outputs: list[str]) -> Probe:
    command, url = live.command, base_url(live, around.variables)
    assert command
    variables = {**around.variables, **({"LIVE_URL": url} if url else {})}

    def probe() -> list[LiveResult]:
        results, output = run_command(command, around.directory, variables)
        outputs.append(output if any(result.problems for result in results) else "")
        return results

    return probe


def _present(see: Callable[[], DeployedVersion], live: Live, around: LiveEnvironment) -> DeployedVersion:
    sightings: list[DeployedVersion] = []

    def probe() -> list[LiveResult]:
        sightings.append(see())
        return [sightings[-1].result]

    (result,) = _confirmed([probe], live, around)
    return DeployedVersion(result, sightings[-1].commit)


def _confirmed(probes: Sequence[Probe], live: Live, around: LiveEnvironment) -> tuple[LiveResult, ...]:
    """Each probe's last results. Those that failed share one pause, so the wait does not grow with their number."""
    latest = [probe() for probe in probes]
    for retry in range(live.retries):
        again = [at for at, results in enumerate(latest) if any(result.problems for result in results)]
        if not again:
            break
        pause = min(live.backoff_seconds * 2**retry, _LONGEST_PAUSE_SECONDS)
        around.tell(f"Trying {counted(len(again), 'check')} again in {pause:g} s.")
        around.sleep(pause)
        for at in again:
            latest[at] = [structs.replace(result, attempts=retry + 2) for result in probes[at]()]
    return tuple(result for results in latest for result in results)


def _unless_superseded(report: Report, see: Callable[[], DeployedVersion], around: LiveEnvironment) -> Report:
    """Skips all results if a newer deployment landed during the checks, since they may have met that."""
    before, now = report.deployed_commit, see().commit
    if before and now and not same_commit(before, now) and around.descends_from(now, before):
        results = tuple(LiveResult(name=result.name, skipped=True) for result in report.results)
        return Report(
            results=results, expected_commit=report.expected_commit, deployed_commit=now, superseded=True
        )
    return report
