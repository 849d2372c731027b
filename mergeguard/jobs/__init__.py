"""The trusted jobs: they hold a write token and run none of a project's code."""
