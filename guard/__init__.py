"""May this merge? Read a snapshot, decide a verdict, then undraft and merge."""
