"""Is this change sound? Each gate is a function from a change and a policy to a result."""
