"""For each language a test file, and edits of it by the finding that they cause. None stands for silence."""
