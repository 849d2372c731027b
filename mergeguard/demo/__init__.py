"""The demo: scripted players, a GitLab stand-in, and the real commands."""
