"""Scripts for those who work on mergeguard. They are not part of the package."""
