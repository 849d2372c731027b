"""Whether one commit came after another, asked in a CI job's checkout, which is shallow and lacks later commits."""

from forge.git import Repository

_GIVE_UP_ON_A_STALL = ("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30")
_MOVE_NO_REF = ("--no-tags", "--refmap=", "--no-write-fetch-head")
_NOTHING_ELSE = ("--quiet", "--no-recurse-submodules", "--no-auto-maintenance")
_FETCH = (*_GIVE_UP_ON_A_STALL, "fetch", *_MOVE_NO_REF, *_NOTHING_ELSE, "--end-of-options", "origin")


def descends_from(repository: Repository, commit: str, ancestor: str, branch: str) -> bool | None:
    """`commit` may be abbreviated, and is looked for on `branch` of `origin`. None if git cannot tell."""
    if _is_ancestor(repository, ancestor, commit):
        return True
    if _is_ancestor(repository, commit, ancestor):
        return False
    fetched = repository.attempt(*_FETCH, branch).returncode == 0
    if _is_ancestor(repository, ancestor, commit):
        return True
    if not repository.commit_id(ancestor):
        return None
    # All that came after `ancestor` on the branch is here now, so what is still missing did not.
    complete = repository.text("rev-parse", "--is-shallow-repository") == "false"
    return False if fetched or (complete and repository.commit_id(commit)) else None


def _is_ancestor(repository: Repository, first: str, second: str) -> bool:
    return (
        repository.attempt("merge-base", "--is-ancestor", "--end-of-options", first, second).returncode == 0
    )
