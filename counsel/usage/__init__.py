"""Tokens, cost and time: prices, roll-ups and reports."""
