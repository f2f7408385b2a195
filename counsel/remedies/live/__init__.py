"""What the hook does while an agent runs. No database, and the standard library only."""
