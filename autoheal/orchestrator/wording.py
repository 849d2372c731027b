"""The words of a task's issue."""

from forge import markdown as md
from forge.markdown import Markdown
from ledger.attempts import GIVE_UP
from rules.tasks import Task


def brief(task: Task, path: str) -> Markdown:
    rules = [
        md.own(
            "In the same merge request, set `status: done` in {}, and change nothing else there.",
            md.code(path),
        ),
        md.own("Do only what is asked. Run `mergeguard check` before you push, and weaken no test."),
        md.own(
            "If it cannot be done, reply here with {} and the reason. A person takes over; that is a good outcome.",
            md.code(GIVE_UP),
        ),
    ]
    return md.paragraphs(
        md.own("Task: {}", md.code(task.id)),
        md.block(f"{task.title}\n\n{task.description}".strip()),
        md.own("#### Done when" if task.acceptance else ""),
        md.bullets(map(md.text, task.acceptance)),
        md.own("#### Paths that the work may touch" if task.scope else ""),
        md.bullets(map(md.code, task.scope)),
        md.own("#### Rules"),
        md.bullets(rules),
    )


def request(task: Task, branch: str, issue: int, brief_again: Markdown | None) -> Markdown:
    """`brief_again` is for a description that no longer says what the task file does."""
    how = md.own(
        "Please do the task {} on a new branch from {}, and open a merge request that says `Closes #{}`.",
        md.code(task.id),
        md.code(branch),
        issue,
    )
    return md.paragraphs(how, brief_again or md.own("The task and the rules are in the description."))
