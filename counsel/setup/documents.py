"""A setup's files as data. The agents need these too, so they are in `core/`."""

from counsel.core.documents import data_in, front_matter, listed, table, texts

__all__ = ["data_in", "front_matter", "listed", "table", "texts"]
