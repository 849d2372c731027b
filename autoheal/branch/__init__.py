"""A failure on a branch, which becomes an incident."""
