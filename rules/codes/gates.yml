gate.error:
  meaning: A gate could not decide, which never counts as a pass.
  remedy: Remove the cause that the message names, then run the gate again.
