"""The table of moves, and the choice of one that is possible just now."""

from collections.abc import Callable
from dataclasses import dataclass

from sandbox import Refusal

MOST_OPEN = 3
MOVES = []


@dataclass(frozen=True)
class Move:
    act: Callable
    weight: float
    themes: tuple[str, ...]
    """It is made only in an episode with one of these; with none, in any."""
    when: Callable


def move(weight, *themes, when=lambda world, mr: True):
    def add(act):
        MOVES.append(Move(act, weight, themes, when))
        return act

    return add


def is_open(world, mr):
    return mr is not None and mr.source_project is world.project and mr.author not in world.people


def has_room(world, mr):
    return len(world.merge_requests()) < MOST_OPEN


def play(world, themed_weight, mr=None, among=()):
    """Returns the move's name, or `refused` if GitLab would not have it. `among` takes the themes' place."""
    mr = mr or world.dice.choice(world.merge_requests() or [None])
    if mr and not world.project.repository.branch(mr.target_branch):
        mr = None  # It was stacked on a batch, whose branch is gone. Only the guard has it in hand now.
    chosen_ones = [each for each in MOVES if each.act in among and each.when(world, mr)]
    possible = chosen_ones or [
        each
        for each in MOVES
        if (not each.themes or not world.themes.isdisjoint(each.themes)) and each.when(world, mr)
    ]
    weights = [each.weight * (themed_weight if each.themes else 1) for each in possible]
    [chosen] = world.dice.choices(possible, weights)
    name = chosen.act.__name__
    try:
        detail = chosen.act(world, mr)
    except Refusal as refusal:
        world.note(f"{name} was refused: {refusal}")
        return "refused"
    world.note(f"{name} {mr.reference if detail is None else detail}")
    return name
