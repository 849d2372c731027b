"""The policy, the shared words and the rule tables. No network, no git."""
