"""A made-up agent, which a test adds to a copy of counsel."""
