"""The parts of the audit of a setup. `counsel.audit.current` puts them together."""
