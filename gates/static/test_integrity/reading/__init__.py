"""Reads tests, their assertions, skips and table rows from the neutral tree."""
