"""One file for each kind of remedy: its fields, objections, backtest and changes."""
