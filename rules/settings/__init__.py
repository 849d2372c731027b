"""The sections of the policy, as types. Their schema and the policy reference are derived from these."""
