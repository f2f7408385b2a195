"""A report or a sweep: the whole pipeline, run by a person or in the background."""
