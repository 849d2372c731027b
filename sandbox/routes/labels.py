"""A project's labels. One exists from its first use on, and none is ever deleted."""

from sandbox.routes.call import Call
from sandbox.routes.router import PROJECT, route


@route("GET", f"{PROJECT}/labels")
def labels(call: Call) -> object:
    subjects = [*call.project.issues.values(), *call.project.merge_requests.values()]
    names = {
        name for each in subjects for name in (*each.labels, *(event.label for event in each.label_events))
    }
    numbered = list(enumerate(sorted(filter(None, names)), 1))
    return call.page(numbered, lambda label: {"id": label[0], "name": label[1], "is_project_label": True})
