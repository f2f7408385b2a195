"""Checking, rebuilding, pruning and removing counsel's own data."""
