"""One reading of a project's past, shared by `trace`, `replay` and `report`. It only ever reads."""
