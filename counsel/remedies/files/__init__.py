"""Changes to the user's files that can be taken back exactly."""
