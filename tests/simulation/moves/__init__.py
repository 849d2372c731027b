"""What agents, people, runners and time can do. Importing a module of moves adds them to the table."""

from tests.simulation.moves import agents, people, pipelines, stops
from tests.simulation.moves.table import MOVES, play

__all__ = ["MOVES", "agents", "people", "pipelines", "play", "stops"]
