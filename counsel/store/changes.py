"""What has changed, for pages that stay open."""

from counsel.store.connection import Store


def grown_since(db: Store, revision: int, most: int) -> list[str]:
    query = "SELECT id FROM sessions WHERE revision > ? ORDER BY revision DESC LIMIT ?"
    return [row[0] for row in db.execute(query, (revision, most))]


def last_event(db: Store) -> int:
    return int(db.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()[0])
