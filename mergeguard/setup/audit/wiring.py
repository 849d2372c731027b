"""Checks that the CI files connect the projects: the ring, webhooks, the guard's reach, and where jobs install from."""

from collections.abc import Iterator, Mapping

from mergeguard.setup.audit.read import Application, GuardProject, Site
from mergeguard.setup.audit.result import Result, failure, ok, unknown, unreadable, warning
from mergeguard.setup.ci.pipelines import JobDefinition
from mergeguard.setup.hooks import CHANGES, COMMENTS, accounts_in, takes_events
from mergeguard.setup.includes import JOBS_PATH, SOURCE_VARIABLE
from rules.text import listed, quoted

LONGEST_QUIET = 9999
_USUAL_QUIET = 2
_UPDATE = "Run `mergeguard init --update` in its repository, with the guard's two tokens exported."


def ring_quiet_minutes(inputs: Mapping[str, object]) -> int:
    given = str(inputs.get("quiet_minutes", _USUAL_QUIET))
    return int(given) if given.isdecimal() else 0


def ring_hears_agents(app: Application) -> Iterator[Result]:
    if not app.guard_has_trigger:
        return
    ring = next((inputs for inputs in app.site.include_inputs if "user_ids" in inputs), None)
    wanted = [*app.agents, *([app.site.healer.id] if app.site.healer else [])]
    if ring is None:
        message = (
            f"Neither the CI file nor {JOBS_PATH} includes the ring. Without one, only the schedule runs."
        )
        yield warning(message, "Run `mergeguard init --update --guard-project PROJECT` in its repository.")
    elif silent := [number for number in wanted if str(number) not in ring["user_ids"].split("|")]:
        fix = f'Set the ring\'s input `user_ids` to "{"|".join(map(str, wanted))}".'
        yield warning(f"The pipelines of the accounts {listed(silent)} do not ring.", fix)
    elif (
        (pipelines := app.site.ci.pipelines) and (job := pipelines.blocking_job) and not _is_early(ring, job)
    ):
        fix = f"Set the ring's input `stage` to {quoted(job.stage)}."
        yield warning(f"A pipeline that waits for {quoted(job.name)} never reaches the ring.", fix)
    elif ring_quiet_minutes(ring) < min(app.policy.quiet_minutes, LONGEST_QUIET):
        fix = "Set the ring's input `quiet_minutes` to the policy's, rounded up."
        yield warning("The guard starts before a draft is quiet, so that waits for the schedule.", fix)
    else:
        yield ok("The ring is included, for every agent.")


def answers_start_the_guard(app: Application) -> Iterator[Result]:
    """Without the list, `ring.webhooks` has said so."""
    site = app.site
    if not app.guard_has_trigger or site.hooks is None:
        return
    own = [hook for hook in site.hooks if hook.name in (COMMENTS, CHANGES) and hook.calls_a_trigger]
    quiet = [*app.agents, *([site.merger.id] if site.merger else [])]
    quiet += [site.healer.id] if site.healer and site.healer.bot else []
    if not (any(hook.note_events for hook in own) and any(hook.merge_requests_events for hook in own)):
        yield warning("Without both webhooks, comments or approvals wait for the schedule.", _UPDATE)
    elif stopped := [hook.name for hook in own if not hook.is_working]:
        fix = f"Its recent events under Settings > Webhooks say why. {_UPDATE}"
        yield failure(f"GitLab has stopped {listed(stopped)}, whose calls kept failing.", fix)
    elif unknown_ids := [number for number in quiet if any(number not in accounts_in(hook) for hook in own)]:
        message = f"The webhooks take the accounts {listed(unknown_ids)} for people, which costs runner time."
        yield warning(message, _UPDATE)
    else:
        yield ok("A person's comment or approval starts the guard.")


def guard_takes_events(guard: GuardProject) -> Iterator[Result]:
    if not guard.triggers or guard.is_application or guard.site.ci_file is None:
        return
    if takes_events(guard.site.ci_file):
        yield ok("The pipeline takes the webhooks' hints.")
    else:
        yield warning("The pipeline refuses the webhooks' hints.", "Run `mergeguard init guard --update`.")


def _is_early(ring: dict[str, str], blocking: JobDefinition) -> bool:
    stages = blocking.pipeline.stages
    return ring.get("stage") in stages[: stages.index(blocking.stage) + 1]


def source_is_set(site: Site) -> Iterator[Result]:
    """`init` leaves a variable where it knows no address."""
    if all(inputs.get("source") != f"${SOURCE_VARIABLE}" for inputs in site.include_inputs):
        return
    places = [site.variables, *site.group_variables.values()]
    if any(each.key == SOURCE_VARIABLE for variables in places for each in variables or ()):
        yield ok(f"Jobs install mergeguard from {SOURCE_VARIABLE}.")
    elif None in places:
        yield unreadable(f"whether {SOURCE_VARIABLE} is set", "an Owner of the group")
    else:
        fix = "Set that CI/CD variable to `git+URL@COMMIT`, or write that as the input `source`."
        yield failure(f"Jobs cannot install mergeguard, because {SOURCE_VARIABLE} is not set.", fix)


def guard_reaches_all(guard: GuardProject) -> Iterator[Result]:
    if guard.site.ci_file is None or not guard.applications:
        return
    if guard.unserved is None:
        fix = "Check by hand that its jobs name each project, or the group."
        yield unknown("The CI file does not give the guard template a `group` or `projects`.", fix)
    elif guard.unserved:
        fix = "Add to the input `projects` in the guard project's CI file, or set its input `group`."
        yield failure(f"The guard is not set up for {listed(guard.unserved)}.", fix)
    else:
        yield ok("The guard is set up for every project that was checked and lists an agent.")
