"""Giving fixes to the team: scripts that need no counsel, a branch, and retiring the rest."""
