"""From a session's events to signs of friction."""
