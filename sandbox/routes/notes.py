"""Notes, discussions and resource events, on issues and merge requests alike."""

from sandbox import edits, views, writing
from sandbox.errors import bad_parameter, not_found
from sandbox.model import Note, Thread
from sandbox.routes.call import Call
from sandbox.routes.router import ISSUE, MERGE_REQUEST, route
from sandbox.web import Reply


def _both(suffix: str) -> tuple[str, str]:
    return f"{ISSUE}/{suffix}", f"{MERGE_REQUEST}/{suffix}"


def _note(call: Call) -> Note:
    return call.find("note", {note.id: note for note in call.subject.notes}, "Note")


def _thread(call: Call) -> Thread:
    for thread in call.subject.threads:
        if thread.id == call.path["thread"]:
            return thread
    raise not_found("Discussion")


def _only_commands() -> Reply:
    return Reply.json({"commands_changes": {}, "summary": ["Commands applied"]}, 202)


@route("GET", *_both("notes"))
def notes(call: Call) -> object:
    return call.page(
        call.ordered(call.subject.notes, "created_at", "updated_at"), views.note, may_be_short=True
    )


@route("POST", *_both("notes"), *_both("discussions/:thread/notes"))
def add_note(call: Call) -> object:
    internal = bool(call.flag("internal"))
    note = writing.comment(
        _thread(call) if "thread" in call.path else call.subject, call.user, call.required("body")
    )
    if note is None:
        return _only_commands()
    note.internal = internal
    return views.note(note)


@route("GET", *_both("notes/:note"))
def one_note(call: Call) -> object:
    return views.note(_note(call))


@route("PUT", *_both("notes/:note"))
def edit_note(call: Call) -> object:
    writing.edit_note(_note(call), call.user, call.required("body"))
    return one_note(call)


@route("GET", *_both("discussions"))
def discussions(call: Call) -> object:
    return call.page(call.subject.threads, views.discussion, may_be_short=True)


@route("POST", *_both("discussions"))
def start_thread(call: Call) -> object:
    note = writing.comment(call.subject, call.user, call.required("body"), start_thread=True)
    return views.discussion(note.thread) if note else _only_commands()


@route("PUT", f"{MERGE_REQUEST}/discussions/:thread")
def resolve_thread(call: Call) -> object:
    resolved = call.flag("resolved")
    if resolved is None:
        raise bad_parameter("resolved is missing")
    edits.resolve(_thread(call), call.user, resolved)
    return views.discussion(_thread(call))


@route("GET", *_both("resource_label_events"))
def label_events(call: Call) -> object:
    subject = call.subject
    return call.page(
        subject.label_events, lambda event: views.resource_event(subject, event), may_be_short=True
    )


@route("GET", *_both("resource_state_events"))
def state_events(call: Call) -> object:
    subject = call.subject
    return call.page(subject.state_events, lambda event: views.resource_event(subject, event))
