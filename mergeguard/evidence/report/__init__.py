"""How the agents and the guard have done, as one static page and as JSON."""
