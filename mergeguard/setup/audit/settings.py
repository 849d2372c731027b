"""Checks of an application project's settings in GitLab."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mergeguard.setup.audit.read import Application, Site
from mergeguard.setup.audit.result import Result, failure, ok, unknown, unreadable, warning
from mergeguard.setup.server import AUTOMATIC_REBASE
from rules.text import listed

_PAGE = "Settings > Merge requests"


def rebases_are_possible(app: Application) -> Iterator[Result]:
    project = app.site.project
    stuck = [
        agent.username or agent.id for agent in app.policy.agents if not agent.rebase and not agent.profile
    ]
    if project.merge_method != "merge" and stuck:
        message = (
            f"The merge method `{project.merge_method}` needs rebases, which are off for {listed(stuck)}."
        )
        yield warning(message, f'Set `rebase: true` for it, or choose "Merge commit" under {_PAGE}.')
    else:
        yield ok(f"The merge method is `{project.merge_method}`, and squashing is `{project.squash_option}`.")


def merges_are_not_rebased(app: Application) -> Iterator[Result]:
    """In beta from 19.0, and shown by the API from 19.4 (lib/api/entities/project.rb)."""
    project = app.site.project
    fix = f'Clear "Enable automatic rebase prior to merge" under {_PAGE}.'
    if project.merge_method == "merge":
        return
    if project.automatic_rebase_enabled:
        yield warning("GitLab rebases at merge with no new pipeline, so what lands can be untested.", fix)
    elif project.automatic_rebase_enabled is None and app.version and app.version >= AUTOMATIC_REBASE:
        yield unknown("This GitLab does not tell whether it rebases at merge, with no new pipeline.", fix)
    else:
        yield ok("GitLab does not rebase at merge.")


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
                    f"This GitLab does not tell `{self.name}`.", f"If it has the setting: {self.fix}"
                )
        else:
            yield ok(self.good) if bool(value) == self.wanted else self.said(self.bad, self.fix)

    def __call__(self, app: Application) -> Iterator[Result]:
        return self.of(app.site)

    @property
    def fix(self) -> str:
        return f"Turn {'on' if self.wanted else 'off'} {self.place} (API: `{self.name}`)."


MERGE_CHECKS = {
    "settings.pipelines": Switch(
        "only_allow_merge_if_pipeline_succeeds",
        True,
        "GitLab also demands a green pipeline.",
        "GitLab itself would merge without a green pipeline.",
        f'"Pipelines must succeed" under {_PAGE}',
        null_is_off=True,
    ),
    "settings.skipped": Switch(
        "allow_merge_on_skipped_pipeline",
        False,
        "A skipped pipeline does not count as green.",
        "GitLab counts a skipped pipeline as green.",
        f'"Skipped pipelines are considered successful" under {_PAGE}',
        null_is_off=True,
    ),
    "settings.threads": Switch(
        "only_allow_merge_if_all_discussions_are_resolved",
        True,
        "GitLab also demands resolved threads.",
        "A thread opened just after the guard's last look would not stop the merge.",
        f'"All threads must be resolved" under {_PAGE}',
        null_is_off=True,
    ),
}
"""`init` offers to set these."""

CHECKS: dict[str, Callable[[Application], Iterator[Result]]] = {
    "settings.merge_method": rebases_are_possible,
    "settings.logs": logs_are_private,
    "settings.automatic_rebase": merges_are_not_rebased,
    **MERGE_CHECKS,
    "settings.closing_issues": Switch(
        "autoclose_referenced_issues",
        True,
        "GitLab tells which issues a merge request closes.",
        "GitLab does not tell which issues a merge request closes, so the guard misses those that only a commit names.",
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
