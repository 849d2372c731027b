"""The `check` command: gates on a local repository, in a terminal or a CI job."""
