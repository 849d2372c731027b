"""Turns source in any of the supported languages into one small kind of tree."""
