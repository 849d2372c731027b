"""Asks the guard's own rules about the past. It writes nothing."""
