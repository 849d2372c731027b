"""Writing to the repository through the API: making and deleting a branch, and the revert of a commit."""

from sandbox import pushes, views
from sandbox.errors import Refusal, forbidden, not_found
from sandbox.model import DEVELOPER
from sandbox.objects import Signature
from sandbox.pushes import RefUpdate
from sandbox.repository import HEADS
from sandbox.routes.call import Call
from sandbox.routes.router import PROJECT, route
from sandbox.web import Reply


@route("POST", f"{PROJECT}/repository/branches")
def create_branch(call: Call) -> object:
    project, name, ref = call.code, call.required("branch"), call.required("ref")
    if not project.allows(call.user, DEVELOPER):
        raise forbidden()
    if project.repository.branch(name):
        raise Refusal(400, "Branch already exists")
    start = project.repository.resolve(ref)
    if start is None:
        raise Refusal(400, f"Invalid reference name: {ref}")
    update = RefUpdate(HEADS + name, None, start)
    if objection := pushes.objection(project, call.user, update):
        raise Refusal(400, objection)
    pushes.apply(project, call.user, [update])
    return views.branch(project, name, call.user)


@route("DELETE", f"{PROJECT}/repository/branches/:name")
def delete_branch(call: Call) -> object:
    if not call.code.repository.branch(call.path["name"]):
        raise not_found("Branch")
    call.project.as_user(call.user).delete_branch(call.path["name"])
    return Reply.raw(b"", status=204)


@route("POST", f"{PROJECT}/repository/commits/:sha/revert")
def revert(call: Call) -> object:
    """A merge commit is reverted against its first parent."""
    project, name = call.code, call.required("branch")
    repository = project.repository
    if not project.may_push(call.user, name):
        raise forbidden("You are not allowed to push into this branch")
    sha, tip = repository.resolve(call.path["sha"]), repository.branch(name)
    if sha is None or tip is None:
        raise not_found("Branch" if sha else "Commit")
    commit, current = repository.objects.commit(sha), repository.tree_of(tip)
    before = (
        repository.tree_of(commit.parents[0]) if commit.parents else repository.objects.edit_tree(None, {})
    )
    tree = repository.merge_trees(commit.tree, current, before)
    if tree is None or tree == current:
        refusal = {"message": "This commit cannot be reverted automatically."}
        return Reply.json(refusal | {"error_code": "empty" if tree else "conflict"}, 400)
    author = Signature(call.user.username, call.user.email, call.gitlab.clock.now())
    message = f'Revert "{commit.title}"\n\nThis reverts commit {sha}'
    reverted = repository.objects.write_commit(tree, [tip], message, author, author)
    pushes.push(project, call.user, [RefUpdate(HEADS + name, tip, reverted)])
    return views.commit(project, repository.objects.commit(reverted))
