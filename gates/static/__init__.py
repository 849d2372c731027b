"""Gates that read the change and never run it. The guard runs these again itself."""

from gates.runner import Gate

STATIC_GATES: tuple[Gate, ...] = (
    Gate("human_only_files", "gates.static.human_only_files", agents_only=True),
    Gate("task_files", "gates.static.task_files"),
    Gate("security_gate", "gates.static.security_gate"),
    Gate("test_integrity", "gates.static.test_integrity", agents_only=True),
    Gate("itemator", "gates.static.itemator", agents_only=True),
)
