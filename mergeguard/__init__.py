"""The face: the command line, and the sweep over projects."""
