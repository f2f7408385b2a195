"""What the judge is shown, and what is kept of its answers."""
