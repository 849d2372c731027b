"""A local GitLab stand-in."""
