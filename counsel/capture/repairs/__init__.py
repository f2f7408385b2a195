"""Applying today's rules, once, to what an earlier version stored from logs that may be gone."""
