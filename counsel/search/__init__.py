"""Search over the record, recall, and the optional mirror."""
