"""One reader for each agent's logs, and what they share."""
