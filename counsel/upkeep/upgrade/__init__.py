"""All that is done, once, to what an earlier version left. No other code knows its formats."""
