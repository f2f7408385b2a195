"""What trials have paid for."""

from counsel.store.connection import Store


def answer(db: Store, key: int) -> bytes | None:
    row = db.execute("SELECT body FROM trial_answers WHERE key = ?", (key,)).fetchone()
    return bytes(row[0]) if row else None


def keep(db: Store, key: int, trial: int, body: bytes) -> None:
    with db.writing():
        db.execute("INSERT OR REPLACE INTO trial_answers VALUES (?, ?, ?)", (key, trial, body))


def forget(db: Store, trial: int | None = None) -> None:
    db.execute("DELETE FROM trial_answers WHERE ?1 IS NULL OR trial = ?1", (trial,))
