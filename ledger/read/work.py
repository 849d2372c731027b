"""What is known of agents' merge requests and of reverts: heads, earlier versions and patches."""

from datetime import datetime
from functools import partial
from itertools import starmap

from msgspec import structs

from forge.closing import OWN, Reference, said_to_close
from forge.diff import Diff
from forge.facts import MergeRequest
from forge.patches import patch_of
from ledger.checkpoint import Version, Work
from ledger.pushes import Push
from ledger.read.authorship import hints_at_agent
from ledger.read.live import tip_before
from ledger.read.project import ProjectState
from rules.batches import is_batch_branch
from rules.reverts import incident_of

_MOST_MERGED = 100
"""A merge that was taken back without git's usual message is recognised among this many."""
_MOST_OLD_REVERTS = 200
_MOST_ISSUES_KEPT = 100


def known_work(state: ProjectState) -> list[Work]:
    """Agents' open, stopped and lately merged merge requests, and every revert."""
    return state.once("work", lambda: [*_of_merge_requests(state), *_of_reverts(state)])


def work_of(state: ProjectState, iid: int) -> Work | None:
    return state.once("work by number", lambda: {each.iid: each for each in known_work(state)}).get(iid)


def as_work(mr: MergeRequest) -> Work:
    state = "opened" if mr.state == "locked" else mr.state
    return Work(iid=mr.iid, sha=mr.sha or "", state=state, target=mr.target_branch)


def is_agents(state: ProjectState, mr: MergeRequest) -> bool:
    if mr.author.id in state.accounts.guard and (
        is_batch_branch(mr.source_branch) or incident_of(mr.source_branch)
    ):
        return False
    pushers = state.once("pushers", partial(_branches_of_agents, state))
    return hints_at_agent(state, mr) or (mr.source_branch in pushers and not mr.is_fork)


def _is_shed_batch(state: ProjectState, mr: MergeRequest) -> bool:
    """An agent can close a batch's draft. A person's stop on that then passes to its members."""
    closer = mr.closed_by if mr.state == "closed" and state.is_batch(mr) else None
    return closer is not None and closer.id in state.accounts.agents


def _branches_of_agents(state: ProjectState) -> set[str]:
    pushes = state.push_log.of_agents_and_trials()
    return {push.branch for push in pushes if push.user_id in state.accounts.agents}


def _of_merge_requests(state: ProjectState) -> list[Work]:
    known = state.checkpoint
    works = {each.iid: each for each in (known.work if known else ()) if each.iid}
    changed: dict[int, MergeRequest] = {}
    for mr in state.unsettled_merge_requests:
        old = works.get(mr.iid)
        if known and mr.updated_at < known.at:
            continue
        if _is_shed_batch(state, mr):
            works[mr.iid] = structs.replace(as_work(mr), is_batch=True)
        if state.is_batch(mr) or not (old or is_agents(state, mr)):
            continue
        new = structs.replace(as_work(mr), earlier=_earlier_versions(state, mr, old))
        if not _has_landed(state, new):
            new = _with_issues(new, *(old.issues if old else ()), *_said_in_its_text(state, mr))
        # Once it is edited out, nothing leads from another project's issue back to this merge request.
        state.backlog.has_news |= any(
            path != OWN for path, _ in set(new.issues).difference(old.issues if old else ())
        )
        if not old or structs.replace(old, patch=()) != new:
            works[mr.iid], changed[mr.iid] = new, mr
    merged = sorted(iid for iid, each in works.items() if each.state == "merged")
    for iid in merged[:-_MOST_MERGED]:
        del works[iid]
    state.mirror.obtain_all(mr.sha or "" for iid, mr in changed.items() if iid in works)
    spans = {iid: span_of(state, mr) for iid, mr in changed.items() if iid in works}
    state.mirror.prefetch_trees(*(side for span in spans.values() for side in span or ()))
    for iid, span in spans.items():
        state.backlog.add(span or iid, changed[iid].updated_at)
        works[iid] = structs.replace(works[iid], patch=patch_between(state, span))
        if not _has_landed(state, works[iid]):
            works[iid] = _with_issues(works[iid], *works[iid].issues, *_said_in_commits(state, span))
    return list(works.values())


def references_of(state: ProjectState, mr: MergeRequest) -> list[Reference]:
    """The issues that it says it closes. It takes no call."""
    span = state.once(("span", mr.iid, mr.sha, mr.target_branch), partial(span_of, state, mr))
    return list(dict.fromkeys([*_said_in_its_text(state, mr), *_said_in_commits(state, span)]))


def _said_in_its_text(state: ProjectState, mr: MergeRequest) -> list[Reference]:
    project = state.project
    return said_to_close(f"{mr.title}\n{mr.description or ''}", project.path_with_namespace, project.web_url)


def _said_in_commits(state: ProjectState, span: tuple[str, str] | None) -> list[Reference]:
    def read() -> list[Reference]:
        commits, project = state.mirror.commits(span[1], f"^{span[0]}") if span else (), state.project
        text = "\n".join(each.message for each in commits)
        return said_to_close(text, project.path_with_namespace, project.web_url)

    return state.reader.once(("references", span), read)


def _has_landed(state: ProjectState, work: Work) -> bool:
    return work.state == "merged" and work.target == state.default_branch


def _with_issues(work: Work, *issues: Reference) -> Work:
    return structs.replace(work, issues=tuple(dict.fromkeys(issues))[:_MOST_ISSUES_KEPT])


def _earlier_versions(state: ProjectState, mr: MergeRequest, old: Work | None) -> tuple[Version, ...]:
    """An agent can push something else over what a person has stopped, and bring that anew."""
    if mr.state == "merged":
        return ()
    kept = old.earlier if old else ()
    replaced = _replaced_heads(state, mr, {each.sha: each.until for each in kept})
    state.mirror.obtain_all(replaced)
    spans = {sha: span_of(state, structs.replace(mr, sha=sha)) for sha in replaced}
    state.mirror.prefetch_trees(*(side for span in spans.values() for side in span or ()))
    for sha, span in spans.items():
        # The checkpoint may not keep a closed one, which is read again for as long as it is listed.
        state.backlog.add(span or sha, mr.updated_at if mr.state == "closed" else replaced[sha])

    def version(sha: str, span: tuple[str, str] | None) -> Version:
        issues = tuple(_said_in_commits(state, span)[:_MOST_ISSUES_KEPT])
        return Version(sha, replaced[sha], patch_between(state, span), issues)

    return (*kept, *starmap(version, spans.items()))


def _replaced_heads(state: ProjectState, mr: MergeRequest, kept: dict[str, datetime]) -> dict[str, datetime]:
    """Each with the time when it was replaced, unless that is kept already."""
    end = mr.closed_at if mr.state == "closed" else None
    every = state.once("pushes by branch", partial(_pushes_by_branch, state)).get(mr.source_branch, ())
    pushes = [push for push in every if end is None or push.at <= end]
    found = {push.before: push.at for push in pushes if push.before}
    last = pushes[-1] if pushes and not mr.is_fork else None
    # The event of the push that replaced the last one can be late.
    if (
        last
        and last.after
        and last.after != mr.sha
        and kept.get(last.after, last.at) <= last.at < mr.updated_at
    ):
        found[last.after] = mr.updated_at
    return {sha: at for sha, at in found.items() if at > kept.get(sha, mr.created_at)}


def _pushes_by_branch(state: ProjectState) -> dict[str, list[Push]]:
    found: dict[str, list[Push]] = {}
    for push in sorted(state.push_log.of_agents_and_trials(), key=lambda push: push.id):
        found.setdefault(push.branch, []).append(push)
    return found


def _of_reverts(state: ProjectState) -> list[Work]:
    known, branch = state.checkpoint, state.default_branch
    since = (
        f"^{known.tip}" if known and state.mirror.obtain(known.tip) else f"--max-count={_MOST_OLD_REVERTS}"
    )
    works = {each.sha: each for each in (known.work if known else ()) if not each.iid}
    spans = [span for span in state.mirror.reverts(state.tips[branch], since) if span[0] not in works]
    state.mirror.prefetch_trees(*(side for span in spans for side in span))
    for span in spans:
        state.backlog.add(span)
        works[span[0]] = Work(sha=span[0], state="reverted", target=branch, patch=patch_between(state, span))
    return list(works.values())


def span_of(state: ProjectState, mr: MergeRequest) -> tuple[str, str] | None:
    """The two commits between which its change lies. None if the server no longer has them."""
    if mr.state == "merged":
        before = tip_before(state, mr)
        return (before, mr.landed_sha) if before and mr.landed_sha else None
    tip = state.tips.get(mr.target_branch) or state.tips[state.default_branch]
    base = state.mirror.merge_base(tip, mr.sha) if mr.sha and state.mirror.obtain(mr.sha) else None
    return (base, mr.sha) if base and mr.sha else None


def patch_between(state: ProjectState, span: tuple[str, str] | None) -> tuple[str, ...]:
    return state.reader.once(("patch", span), lambda: patch_of(Diff(state.mirror, *span))) if span else ()
