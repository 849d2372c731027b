"""Work comes back, or goes on, in another merge request: by its commits, its patch or its issue."""

from tests.simulation.moves.agents import agent_starts_over, begin, open_from
from tests.simulation.moves.stops import last_closed
from tests.simulation.moves.table import has_room, is_open, move
from tests.simulation.oracle.truth import before_landing, differing, guards_merges, landed
from tests.simulation.world import PAGES


def replayed_on_main(world, old, new):
    """The files that make on main the change that leads from one commit to another. None for a conflict."""
    git = world.project.repository
    tree = git.merge_trees(*map(git.tree_of, (old, world.project.head(), new)))
    changed = tree and differing(world.files(git.tree_of(world.project.head())), world.files(tree))
    return changed and {path: blob and world.text(blob) for path, blob in changed.items()}


def patch_of(world, mr):
    return replayed_on_main(world, world.project.repository.merge_base(mr.start_sha, mr.sha), mr.sha)


@move(20, "successors", "giving_up", when=last_closed)
def agent_opens_a_successor(world, mr):
    closed = last_closed(world)
    if world.dice.random() < 0.5:
        return f"{open_from(world, world.agent(), closed.source_branch)}, after {closed.reference}"
    return f"{begin(world, start=closed.sha)}, after {closed.reference}"


@move(6, "successors", "stacks", when=lambda world, mr: is_open(world, mr) and has_room(world, mr))
def agent_stacks_another_on_it(world, mr):
    return f"{begin(world, start=mr.sha)}, on {mr.reference}"


@move(10, "stacks", when=lambda world, mr: is_open(world, mr) and has_room(world, mr))
def agent_stacks_another_on_its_branch(world, mr):
    return f"{begin(world, start=mr.sha, target=mr.source_branch)}, into {mr.reference}"


def carried_on(world, mr):
    """A closed one that nobody stopped, and whose commits this one holds."""
    own = {commit.sha for commit in mr.commits} if is_open(world, mr) else ()
    closed = (each for each in world.merge_requests("closed") if each.sha in own)
    return next((each for each in closed if not world.stories[each].stops), None)


@move(10, "second_thoughts", when=is_open)
def agent_moves_it_to_a_new_one(world, mr):
    world.agent().close(mr)
    return f"{begin(world, start=mr.sha)}, after {mr.reference}"


@move(10, "second_thoughts", when=carried_on)
def person_objects_on_the_closed_one(world, mr):
    old = carried_on(world, mr)
    world.stop(old, "thread").start_thread(old, "This must not land.")
    return f"{old.reference}, which {mr.reference} carries on"


def last_stopped(world, mr):
    """Or closed by its own agent, which stops nothing."""
    theirs = (each for each in world.merge_requests(None) if is_open(world, each))
    ended = [each for each in theirs if world.stories[each].stops or each.state == "closed"]
    return ended[-1] if ended and has_room(world, mr) else None


@move(20, "twins", when=lambda world, mr: (old := last_stopped(world, mr)) and patch_of(world, old))
def agent_opens_the_same_patch_anew(world, mr):
    old = last_stopped(world, mr)
    return f"{begin(world, files=patch_of(world, old))}, the twin of {old.reference}"


@move(
    10, "twins", when=lambda world, mr: is_open(world, mr) and world.stories[mr].stops and patch_of(world, mr)
)
def agent_pushes_over_it_and_opens_it_anew(world, mr):
    files = patch_of(world, mr)
    world.stories[mr].stopped_heads.append(mr.sha)
    agent_starts_over(world, mr)
    world.agent().close(mr)
    return f"{begin(world, files=files)}, what {mr.reference} was"


def has_a_stopped_issue(world, mr):
    stop = is_open(world, mr) and world.stopped_issues.get(world.stories[mr].issue)
    return stop and stop.at > mr.created_at and has_room(world, mr) and patch_of(world, mr)


@move(15, "twins", when=has_a_stopped_issue)
def agent_drops_the_issue_and_opens_it_anew(world, mr):
    world.agent().edit(mr, description="A tidy-up.")
    world.agent().close(mr)
    return f"{begin(world, files=patch_of(world, mr))}, what {mr.reference} was without its issue"


@move(15, "twins", when=has_room)
def agent_takes_up_an_issue(world, mr):
    agent = world.agent()
    return begin(world, agent=agent, issue=world.person().open_issue("Tidy the pages", assignee=agent.user))


@move(20, "twins", when=lambda world, mr: (old := last_stopped(world, mr)) and world.stories[old].issue)
def agent_tries_the_issue_anew(world, mr):
    old = last_stopped(world, mr)
    return f"{begin(world, issue=world.stories[old].issue)}, after {old.reference}"


@move(
    8, "twins", when=lambda world, mr: is_open(world, mr) and world.stories[mr].issue and has_room(world, mr)
)
def agent_opens_a_duplicate(world, mr):
    return f"{begin(world, issue=world.stories[mr].issue)}, beside {mr.reference}"


@move(15, "twins", when=has_room)
def agents_take_up_one_issue_together(world, mr):
    issue = world.person().open_issue("Tidy the pages", assignee=world.agent().user)
    pages = world.dice.sample(PAGES, 2)
    return "; ".join(begin(world, files=world.edit("main", page), issue=issue) for page in pages)


def undoing(world, mr=None):
    merges = [each for each in guards_merges(world) if each.target_branch == "main" and is_open(world, each)]
    last = max(merges, key=lambda each: each.merged_at, default=None)
    files = (
        last
        and not world.stories[last].stops
        and replayed_on_main(world, landed(last), before_landing(world, last))
    )
    return (last, files) if files else None


@move(5, "twins", when=undoing)
def person_reverts_a_merge(world, mr):
    """As GitLab's Revert button words it (app/models/commit.rb), through a merge request or straight to main."""
    merged, files = undoing(world)
    person = world.stop(merged, "reverted", world.maintainer)
    title, words = f'Revert "{merged.title}"', f"This reverts merge request {merged.reference}"
    if world.dice.random() < 0.5:
        person.push("main", files, f"{title}\n\nThis reverts commit {landed(merged)}")
    else:
        world.catch_up()
        person.push(branch := f"revert-{landed(merged)[:8]}", files, f"{title}\n\n{words}")
        person.merge(person.open_merge_request(branch, title, words))
    return merged.reference
