"""Setting the guard up, and auditing that set-up."""
