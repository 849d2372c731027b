"""Checks of an application project's policy, pipelines and settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ledger.pipelines import is_named
from mergeguard.setup.audit.read import Application, Site, own_ci_path
from mergeguard.setup.audit.result import Result, failure, ok, unknown, unreadable, warning
from mergeguard.setup.audit.wiring import ring_hears_agents, source_is_set
from mergeguard.setup.policy_audit import policy_warnings
from rules.group_policy import gates_in_project_jobs
from rules.policy import POLICY_PATH
from rules.settings.base import Level
from rules.text import counted, listed, quoted

GATES_JOB = "mergeguard_gates"
SCAN_JOB = "security_gate"
_MERGE_CHECKS = "Settings > Merge requests"


def policy_is_valid(app: Application) -> Iterator[Result]:
    if app.policy_error:
        yield failure(f"Nothing is judged here: {app.policy_error.cause}", app.policy_error.remedy)
    elif not app.policy.agents:
        fix = f"Run `mergeguard init` in its repository, list the agents, and merge {POLICY_PATH}."
        yield warning(f"No agent is listed on {quoted(app.site.branch)}, so the guard leaves it alone.", fix)
    else:
        yield ok(f"The policy is valid: {app.policy.mode} mode, {counted(len(app.policy.agents), 'agent')}.")


def policy_is_complete(app: Application) -> Iterator[Result]:
    gaps = policy_warnings(app.policy)
    yield from (warning(gap, f"Set that key in {POLICY_PATH}.") for gap in gaps)
    if not gaps:
        yield ok("The policy names required jobs and owners, and protects itself.")


def scanners_count(app: Application) -> Iterator[Result]:
    """The guard has no scanner's report of its own, so only a required job can enforce one."""
    if not any(app.policy.for_agent(each).gates.security_gate.expected_reports for each in app.policy.agents):
        return
    if SCAN_JOB in app.policy.jobs_required_for():
        yield ok(f"The job `{SCAN_JOB}`, which reads the scanners' reports, is required.")
    else:
        message = (
            f"`expected_reports` is set, but the job `{SCAN_JOB}` is not required, so it can be left out."
        )
        yield warning(message, f"Add `{SCAN_JOB}` to `required_jobs`, and give the gates template `scans`.")


def holds_can_be_answered(app: Application) -> Iterator[Result]:
    if GATES_JOB in app.policy.jobs_required_for():
        message = (
            f"`{GATES_JOB}` is required. It does not pass on a hold, so a person's answer cannot lift one."
        )
        yield warning(message, "Take it out of `required_jobs`: the guard runs those gates itself.")
    else:
        yield ok(f"`{GATES_JOB}` is not required, so a person's answer can lift a hold.")


def pipeline_sees_its_settings(app: Application) -> Iterator[Result]:
    if app.policy == app.own_policy:
        return
    unseen = [
        f"gates.{gate}"
        for gate in gates_in_project_jobs(app.policy)
        if (wanted := app.policy.gates.named(gate)).level is not Level.OFF
        and wanted != app.own_policy.gates.named(gate)
    ]
    unseen += ["live"] * (app.policy.live.configured and app.policy.live != app.own_policy.live)
    if unseen:
        message = f"The group policy sets {listed(unseen)}, which the project's own jobs cannot read."
        yield warning(message, f"Repeat those settings in {POLICY_PATH}.")
    else:
        yield ok("The project's jobs need nothing from the group policy.")


def required_jobs_run(app: Application) -> Iterator[Result]:
    required = app.policy.jobs_required_for()
    if not required:
        return
    if app.recent_jobs is None:
        yield unknown(
            f"There is no pipeline yet in which to look for {listed(required)}.", "Run one, then ask again."
        )
        return
    sometimes = {job.name for job in app.policy.required_jobs if job.changes}
    for name in required:
        if any(is_named(job, [name]) for job in app.recent_jobs):
            yield ok(f"Recent pipelines had the job {quoted(name)}.")
            continue
        fix = (
            "Correct `required_jobs`, or give the job `rules` that add it to merge request pipelines. "
            f"They had {listed(sorted(app.recent_jobs), most=8) or 'no job'}."
        )
        said = warning if name in sometimes else failure
        yield said(f"No recent pipeline had the required job {quoted(name)}.", fix)


def has_ci_file(site: Site, fix: str) -> Iterator[Result]:
    path = own_ci_path(site.project)
    if path is None:
        yield ok("The CI file is kept outside the repository.")
    elif site.ci_file is None:
        yield failure(f"The CI file {quoted(path)} is not on the default branch.", fix)
    else:
        yield ok(f"The CI file is {quoted(path)}.")


def check_has_history(app: Application) -> Iterator[Result]:
    """The templates fetch it themselves."""
    text = app.site.ci_file or b""
    if b"mergeguard check" not in text:
        return
    if b"GIT_DEPTH" in text or app.site.project.ci_default_git_depth == 0:
        yield ok("The job that runs `mergeguard check` chooses its clone depth.")
    else:
        yield warning(
            "`mergeguard check` may get a clone too shallow to hold the base.",
            "Set `GIT_DEPTH: 0` in its job.",
        )


def rebases_are_possible(app: Application) -> Iterator[Result]:
    project = app.site.project
    stuck = [
        agent.username or agent.id for agent in app.policy.agents if not agent.rebase and not agent.profile
    ]
    if project.merge_method != "merge" and stuck:
        message = (
            f"The merge method `{project.merge_method}` needs rebases, which are off for {listed(stuck)}."
        )
        yield warning(message, f'Set `rebase: true` for it, or choose "Merge commit" under {_MERGE_CHECKS}.')
    else:
        yield ok(f"The merge method is `{project.merge_method}`, and squashing is `{project.squash_option}`.")


def logs_are_private(app: Application) -> Iterator[Result]:
    if app.site.project.public_jobs and app.site.project.visibility != "private":
        fix = 'Clear "Project-based pipeline visibility" under Settings > CI/CD > General pipelines.'
        yield warning("People outside the project can read job logs, with the gates' security findings.", fix)
    else:
        yield ok("Only members can read job logs.")


@dataclass(frozen=True)
class Switch:
    """A project setting that should be on, or off."""

    name: str
    wanted: bool
    good: str
    bad: str
    place: str
    said: Callable[[str, str], Result] = warning
    null_is_off: bool = False

    def of(self, site: Site) -> Iterator[Result]:
        value = getattr(site.project, self.name)
        if value is None and not self.null_is_off:
            if site.variables is None:
                yield unreadable(f"the setting `{self.name}`")
            else:
                yield unknown(
                    f"This GitLab does not tell `{self.name}`.", f"If it has the setting: {self._fix}"
                )
        else:
            yield ok(self.good) if bool(value) == self.wanted else self.said(self.bad, self._fix)

    def __call__(self, app: Application) -> Iterator[Result]:
        return self.of(app.site)

    @property
    def _fix(self) -> str:
        return f"Turn {'on' if self.wanted else 'off'} {self.place} (API: `{self.name}`)."


CHECKS: dict[str, Callable[[Application], Iterator[Result]]] = {
    "policy.complete": policy_is_complete,
    "policy.scanners": scanners_count,
    "policy.gates_job": holds_can_be_answered,
    "policy.group": pipeline_sees_its_settings,
    "ci.file": lambda app: has_ci_file(app.site, "Add it, or correct its path under Settings > CI/CD."),
    "ci.required_jobs": required_jobs_run,
    "ci.source": lambda app: source_is_set(app.site),
    "ring.job": ring_hears_agents,
    "ci.depth": check_has_history,
    "settings.merge_method": rebases_are_possible,
    "settings.logs": logs_are_private,
    "settings.pipelines": Switch(
        "only_allow_merge_if_pipeline_succeeds",
        True,
        "GitLab also demands a green pipeline.",
        "GitLab itself would merge without a green pipeline.",
        f'"Pipelines must succeed" under {_MERGE_CHECKS}',
        null_is_off=True,
    ),
    "settings.skipped": Switch(
        "allow_merge_on_skipped_pipeline",
        False,
        "A skipped pipeline does not count as green.",
        "GitLab counts a skipped pipeline as green.",
        f'"Skipped pipelines are considered successful" under {_MERGE_CHECKS}',
        null_is_off=True,
    ),
    "settings.threads": Switch(
        "only_allow_merge_if_all_discussions_are_resolved",
        True,
        "GitLab also demands resolved threads.",
        "A thread opened just after the guard's last look would not stop the merge.",
        f'"All threads must be resolved" under {_MERGE_CHECKS}',
        null_is_off=True,
    ),
    "settings.closing_issues": Switch(
        "autoclose_referenced_issues",
        True,
        "GitLab tells which issues a merge request closes.",
        "GitLab does not tell which issues a merge request closes, so the guard cannot see what was asked for.",
        '"Auto-close referenced issues on default branch" under Settings > Repository > Branch defaults',
    ),
    "settings.job_token_push": Switch(
        "ci_push_repository_for_job_token_allowed",
        False,
        "A job's token cannot push.",
        "Code in a job can push in the name of whoever started the job, the guard's accounts included.",
        '"Allow Git push requests to the repository" under Settings > CI/CD > Job token permissions',
        said=failure,
    ),
    "settings.caches": Switch(
        "ci_separated_caches",
        True,
        "Protected branches have caches of their own.",
        "A merge request can write the caches that the default branch's jobs use.",
        '"Use separate caches for protected branches" under Settings > CI/CD > General pipelines',
    ),
}
