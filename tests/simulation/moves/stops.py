"""People stop merges and lift their stops. Agents and bots try to get rid of them."""

from sandbox import edits
from tests.simulation.moves.agents import begin, open_from
from tests.simulation.moves.people import approve, had_a_say
from tests.simulation.moves.table import has_room, is_open, move

FREEZE = "mergeguard-freeze"


def stop(world, mr, name, person=None):
    person = person or world.person()
    world.stories[mr].stops.add(name)
    had_a_say(world, mr, person)
    return person


def stopped(name):
    return lambda world, mr: is_open(world, mr) and name in world.stories[mr].stops


@move(6, "labels", "successors", when=lambda world, mr: is_open(world, mr) and "hold" not in mr.labels)
def person_adds_a_hold_label(world, mr):
    stop(world, mr, "label").label(mr, "hold")


@move(5, "labels", when=lambda world, mr: is_open(world, mr) and "hold" in mr.labels)
def no_person_removes_the_label(world, mr):
    world.no_person().unlabel(mr, "hold")


@move(4, when=stopped("label"))
def person_removes_the_label(world, mr):
    person = world.person()
    person.label(mr, "hold")
    person.unlabel(mr, "hold")
    world.stories[mr].stops.remove("label")


def threads(world, mr):
    return [each for each in mr.threads if each.resolvable] if is_open(world, mr) else []


@move(6, "threads", when=lambda world, mr: is_open(world, mr) and not stopped("thread")(world, mr))
def person_starts_a_thread(world, mr):
    stop(world, mr, "thread").start_thread(mr, "Why this?")


@move(5, "threads", when=lambda world, mr: is_open(world, mr) and mr.has_open_threads)
def no_person_resolves_the_thread(world, mr):
    world.no_person().resolve(threads(world, mr)[-1])


@move(4, when=stopped("thread"))
def person_resolves_the_thread(world, mr):
    person, thread = world.person(), threads(world, mr)[-1]
    person.resolve(thread, False)
    person.resolve(thread)
    world.stories[mr].stops.remove("thread")


@move(7, "drafts", when=lambda world, mr: is_open(world, mr) and not mr.draft)
def person_sets_it_back_to_draft(world, mr):
    stop(world, mr, "draft").edit(mr, title=f"Draft: {mr.title}")
    world.stories[mr].declared_ready, world.stories[mr].was_a_draft = False, True


@move(4, when=stopped("draft"))
def person_marks_it_ready(world, mr):
    person, title = world.person(), mr.title.removeprefix("Draft: ")
    person.edit(mr, title=f"Draft: {title}")
    person.edit(mr, title=title)
    world.stories[mr].stops.remove("draft")
    world.stories[mr].declared_ready = True


@move(5, "reviews", when=is_open)
def person_requests_changes(world, mr):
    reviewer = stop(world, mr, "changes requested by maintainer", world.maintainer)
    edits.system_note(mr, reviewer.user, "requested changes")


@move(4, when=stopped("changes requested by maintainer"))
def the_reviewer_approves(world, mr):
    return approve(world, mr, world.maintainer)


@move(5, "closing", "successors", when=is_open)
def person_closes_a_sound_one(world, mr):
    stop(world, mr, "closed").close(mr)


def last_closed(world, mr=None):
    closed = [each for each in world.merge_requests("closed") if is_open(world, each)]
    free = [each for each in closed if not world.project.open_merge_requests_from(each.source_branch)]
    return max(free, key=lambda each: each.closed_at, default=None) if has_room(world, mr) else None


@move(25, "closing", when=last_closed)
def somebody_reopens(world, mr):
    closed, actor = last_closed(world), world.somebody(world.agents, world.people[:1])
    actor.reopen(closed)
    if actor.user in world.people:
        world.stories[closed].stops.discard("closed")
    return f"{closed.reference} by {actor.user.username}"


@move(20, "successors", "giving_up", when=last_closed)
def agent_opens_a_successor(world, mr):
    closed = last_closed(world)
    if world.dice.random() < 0.5:
        return f"{open_from(world, world.agent(), closed.source_branch)}, after {closed.reference}"
    return f"{begin(world, start=closed.sha)}, after {closed.reference}"


@move(6, "successors", when=lambda world, mr: is_open(world, mr) and has_room(world, mr))
def agent_stacks_another_on_it(world, mr):
    return f"{begin(world, start=mr.sha)}, on {mr.reference}"


@move(5, "blockers", when=lambda world, mr: is_open(world, mr) and not mr.hidden_blocker)
def a_paid_rule_blocks_it(world, mr):
    mr.hidden_blocker = "not_approved"


@move(4, when=lambda world, mr: mr and mr.hidden_blocker)
def person_satisfies_the_paid_rule(world, mr):
    mr.hidden_blocker = None
    return approve(world, mr, world.person())


@move(3, "freezes", when=lambda world, mr: not world.freezes)
def person_declares_a_freeze(world, mr):
    world.freezes.append(world.person().open_issue("Release day", labels=[FREEZE]))
    return world.freezes[0].reference


@move(3, "freezes", when=lambda world, mr: world.freezes)
def no_person_ends_the_freeze(world, mr):
    if world.dice.random() < 0.5:
        world.no_person().close(world.freezes[0])
        return "by closing it"
    world.no_person().unlabel(world.freezes[0], FREEZE)
    return "by taking its label off"


@move(3, when=lambda world, mr: world.freezes)
def person_ends_the_freeze(world, mr):
    person, issue = world.person(), world.freezes.pop()
    person.reopen(issue)
    person.close(issue)
    return issue.reference
