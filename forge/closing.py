"""The issues that a text says it closes. GitLab lists them only where a merge would really close them."""

import re

from forge.facts import Issue, MergeRequest, Project

_VERB = re.compile(
    r"\b(?:(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?):? +", re.IGNORECASE
)
"""The words of doc/user/project/issues/managing_issues.md, "Default closing pattern"."""
_NEXT_REFERENCE = re.compile(
    r"(?:issues? +)?"
    r"(?:(?P<path>[\w./-]{0,255})#|(?P<url>https?://\S{1,500}?)(?:/-)?/(?:issues|work_items)/)(?P<iid>\d{1,9})\b"
    r"[ ,]*(?:and +)?"
)
OWN = ""

Reference = tuple[str, int]
"""A project's path, or `OWN` for that of the text, and an issue's number in it."""


def is_listed_by_gitlab(mr: MergeRequest, project: Project) -> bool:
    return mr.target_branch == project.default_branch and project.autoclose_referenced_issues is not False


def reference_to(issue: Issue, project: Project) -> Reference:
    if issue.project_id == project.id:
        return OWN, issue.iid
    found = said_to_close(f"Closes {issue.web_url}", project.path_with_namespace, project.web_url)
    return found[0] if found else (issue.web_url, issue.iid)


def said_to_close(text: str, project_path: str, project_url: str) -> list[Reference]:
    own = project_path.lower()
    server, found = project_url.lower().removesuffix(own), dict[Reference, None]()
    for verb in _VERB.finditer(text):
        at = verb.end()
        while reference := _NEXT_REFERENCE.match(text, at):
            at, where = reference.end(), (reference["url"] or reference["path"] or own).lower()
            if reference["url"] and not where.startswith(server):
                continue
            path = where.removeprefix(server) if "/" in where else f"{own.rpartition('/')[0]}/{where}"
            found[OWN if path == own else path, int(reference["iid"])] = None
    return list(found)
