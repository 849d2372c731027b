"""The only code that talks to GitLab or runs git: typed facts in, named writes out."""
