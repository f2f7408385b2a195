"""All that steers an agent in a project: reading it and dating it."""
