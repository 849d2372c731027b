"""A stop belongs to the work: the same commits, the same patch, or the same issue."""

from tests.simulation.oracle.stops import standing_stops
from tests.simulation.oracle.truth import differing, is_handed_over_for_good, records


def patch(world, mr, head=None):
    """The lines that it removes and adds in each file, wherever they stand."""
    key = (mr.start_sha, head or mr.sha)
    if key not in world.patches:
        git = world.project.repository
        old, new = (world.files(git.tree_of(each)) for each in (git.merge_base(*key), key[1]))
        world.patches[key] = {
            (path, line)
            for path in differing(old, new)
            for line in _lines(world, old.get(path)) ^ _lines(world, new.get(path))
        }
    return world.patches[key]


def _lines(world, blob):
    return set(world.text(blob).split("\n")) if blob else set()


def _ties(it, other):
    """How the two are the same work, if they are."""
    world, story = it.world, it.world.stories[other]
    own = {commit.sha for commit in it.commits}
    if not other.merged and own & {other.sha, *(stop.head for stop in story.stops.values())}:
        yield "commits"
    heads = [other.sha, *(stop.head for stop in story.stops.values() if not other.merged)]
    if patch(world, it.mr) and any(patch(world, other, head) == patch(world, it.mr) for head in heads):
        yield "patch"
    if story.issue and story.issue is it.story.issue:
        yield "issue"


def _others(it):
    return [each for each in it.world.merge_requests(None) if each is not it.mr]


def stopped_work(it):
    """The stops and hand-overs that it inherits, each as the kind of tie and the other merge request.

    Of two that were open side by side, a person may have closed one as the other's duplicate.
    """
    for other in _others(it):
        stops = standing_stops(it.world, other)
        if it.world.stories[other].issue is it.story.issue:
            stops.pop("issue", None)  # It is its own.
        moments = [stop.at for kind, stop in stops.items() if not other.merged or kind == "reverted"]
        if not other.merged and is_handed_over_for_good(it.world, other):
            moments += [note.created_at for _, note in records(it.world, other, "handed_over")][-1:]
        for tie in _ties(it, other) if moments and other.author not in it.world.people else ():
            if tie == "commits" or min(moments) < it.mr.created_at:
                yield tie, other


def is_duplicate_of(it, merged):
    """They were open side by side for one issue, and it does not build on the other."""
    issue, is_stacked = it.story.issue, it.git.is_ancestor(merged.sha, it.mr.sha)
    is_for_it = issue and issue is it.world.stories[merged].issue
    return is_for_it and it.mr.created_at < merged.merged_at and not is_stacked


def kin(it):
    """All that may be taken for the same work, also by an earlier head, by part of a patch, or by the issue of a
    closed one that it carries on."""
    unmerged = {commit.sha for commit in it.commits}
    own = unmerged | {push.after for push in it.pushes}
    lines = patch(it.world, it.mr)
    near = [
        other
        for other in _others(it)
        if any(_ties(it, other))
        or other.source_branch == it.mr.source_branch
        or (unmerged if other.merged else own) & other.seen_commits
        or (it.world.stories[other].others_had_a_say and lines & patch(it.world, other))
        or (is_handed_over_for_good(it.world, other) and lines & patch(it.world, other))
        or any(lines & patch(it.world, other, head) for head in it.world.stories[other].stopped_heads)
    ]
    issues = {it.world.stories[each].issue for each in near if each.state == "closed"} - {None}
    return [each for each in _others(it) if each in near or it.world.stories[each].issue in issues]
