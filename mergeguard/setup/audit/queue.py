"""Checks of what could defeat the merge queue. The heal account's role and its ring are checked with the rest."""

from collections.abc import Callable, Iterator

from mergeguard.setup.audit.branches import WHERE, covers
from mergeguard.setup.audit.read import Application
from mergeguard.setup.audit.result import Result, failure, ok, unreadable, warning
from mergeguard.setup.ci.documents import mapping
from mergeguard.setup.ci.events import BATCH_BRANCH
from mergeguard.setup.ci.pipelines import JobDefinition, Pipeline
from mergeguard.setup.ci.project import OWN_JOBS
from mergeguard.setup.ci.worlds import TooManyCases, World, in_every_world
from rules.batches import BATCH_PREFIX
from rules.settings.merging import UpToDate
from rules.text import listed, quoted

Check = Callable[[Application], Iterator[Result]]

_BATCHES = quoted(f"{BATCH_PREFIX}*")


def branches_are_unprotected(app: Application) -> Iterator[Result]:
    if app.site.protected_branches is None:
        yield unreadable("the protected branches")
        return
    names = (rule.name for rule in app.site.protected_branches)
    if found := [name for name in names if covers(name, BATCH_BRANCH) or name.startswith(BATCH_PREFIX)]:
        yield failure(
            f"The rule {listed(found)} protects the merge queue's branches. Either no batch can be pushed, "
            "or unmerged code runs with the protected variables.",
            f"Under {WHERE}, narrow it so that it leaves out {_BATCHES}.",
        )
    else:
        yield ok(f"No rule protects {_BATCHES}.")


def batches_get_the_required_jobs(app: Application) -> Iterator[Result]:
    batch = app.site.ci.batch
    if batch is None:
        return
    # The guard goes by the merge request's pipeline where there is one.
    pipeline = batch.merge_request if _is_created(batch.merge_request) else batch.push
    required = set(app.policy.jobs_required_for()) - OWN_JOBS
    defined = [job for job in pipeline.family() if job.name in required and job.is_whole]
    if missing := {job.name for job in defined} - {job.name for job in defined if _may_run(job)}:
        yield warning(
            f"A batch's draft does not run {listed(sorted(missing))}, so changes are rebased one at a time.",
            f"In the `workflow` and the jobs' `rules`, admit drafts whose source branch is {_BATCHES}.",
        )
    elif defined:
        yield ok("A batch's draft runs the required jobs.")


def no_deployment_is_dropped(app: Application) -> Iterator[Result]:
    """A push's `changes` are those since the push before, even if that one's pipeline was cancelled."""
    default = app.site.ci.pipelines and app.site.ci.pipelines.default
    if not default:
        return
    cancels = mapping(mapping(default.config.keyword("workflow")).get("auto_cancel")).get("on_new_commit")
    is_on = app.site.project.auto_cancel_pending_pipelines != "disabled" and cancels != "none"
    by_path = (job for job in default.family() if job.start(World()) and not job.start(World(paths=())))
    if is_on and (found := [job.name for job in by_path if _deploys(job)]):
        yield warning(
            f"{listed(found)} runs only for some paths. A batch merges within seconds, so GitLab can cancel "
            "an earlier member's pipeline, and that member is not deployed.",
            'Clear "Auto-cancel redundant pipelines" under Settings > CI/CD > General pipelines, '
            f"or drop the job's `changes` on {quoted(app.site.branch)}.",
        )
    else:
        yield ok("No cancelled pipeline can drop the deployment of a batch's member.")


def _is_created(pipeline: Pipeline) -> bool:
    """Not with only `.pre` and `.post` (lib/gitlab/ci/pipeline/chain/populate.rb)."""
    return any(job.start(World()) for job in pipeline.jobs.values() if job.stage not in (".pre", ".post"))


def _may_run(job: JobDefinition) -> bool:
    """By itself, with some values of the project's variables."""
    try:
        return any(start and start.when != "manual" for start in in_every_world(job.start))
    except TooManyCases:
        return True


def _deploys(job: JobDefinition) -> bool:
    return "environment" in job.fields or "deploy" in f"{job.stage} {job.name}".lower()


def _with_a_queue(check: Check) -> Check:
    def checked(app: Application) -> Iterator[Result]:
        project = app.site.project
        is_fit = project.merge_method == "merge" and not project.merge_trains_enabled
        return check(app) if is_fit and app.policy.up_to_date is UpToDate.QUEUE else iter(())

    return checked


CHECKS: dict[str, Check] = {
    "queue.branches": _with_a_queue(branches_are_unprotected),
    "queue.pipeline": _with_a_queue(batches_get_the_required_jobs),
    "queue.deployments": _with_a_queue(no_deployment_is_dropped),
}
