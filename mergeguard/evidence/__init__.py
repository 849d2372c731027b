"""Shows what the guard did and what it would do. Nothing here changes a verdict."""
