"""Gates that execute the change. They run only where there is no write token."""

from gates.runner import Gate

RUNNING_GATES: tuple[Gate, ...] = (
    Gate("mutation_gate", "gates.running.mutation_gate"),
    Gate("red_check", "gates.running.red_check"),
)
