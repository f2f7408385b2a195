"""Traces that any agent can write."""
