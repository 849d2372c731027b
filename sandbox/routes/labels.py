"""A project's labels. One exists from its first use until it is deleted."""

from sandbox import edits
from sandbox.errors import forbidden, not_found
from sandbox.model import REPORTER
from sandbox.project import Project
from sandbox.routes.call import Call
from sandbox.routes.router import PROJECT, route
from sandbox.web import Reply


def _names(project: Project) -> list[str]:
    subjects = [*project.issues.values(), *project.merge_requests.values()]
    names = {
        name for each in subjects for name in (*each.labels, *(event.label for event in each.label_events))
    }
    return sorted(filter(None, names))


@route("GET", f"{PROJECT}/labels")
def labels(call: Call) -> object:
    numbered = list(enumerate(_names(call.project), 1))
    return call.page(numbered, lambda label: {"id": label[0], "name": label[1], "is_project_label": True})


@route("DELETE", f"{PROJECT}/labels/:name")
def delete_label(call: Call) -> object:
    project, name = call.project, call.path["name"]
    if not project.allows(call.user, REPORTER):
        raise forbidden()
    if name not in _names(project):
        raise not_found("Label")
    for subject in (*project.issues.values(), *project.merge_requests.values()):
        edits.forget_label(subject, name)
    return Reply.raw(b"", status=204)
