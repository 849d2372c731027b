"""A failure on an agent's merge request."""
