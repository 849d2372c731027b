"""What about this failure? Triage it, and ask the agent or a person, within caps."""
