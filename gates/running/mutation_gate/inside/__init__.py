"""What runs in the project's interpreter: Python 3.9 or later with pytest and coverage, and nothing of ours.

It is loaded by its path under a private name, so imports within it are relative.
"""
