"""Decides what a change took away from the tests."""
