"""What has happened so far? Pure functions over forge's facts, shared by guard and autoheal."""
