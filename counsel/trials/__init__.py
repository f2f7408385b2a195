"""Trials: replaying the moments when the agent went wrong, with a fix and without it."""
