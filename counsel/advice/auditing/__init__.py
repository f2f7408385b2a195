"""The parts of the audit of a setup. `counsel.advice.audit` puts them together."""
