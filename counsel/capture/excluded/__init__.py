"""Keeping excluded folders out of the store, whenever they were recorded."""
