"""The filters that every view of the record takes."""

from typing import NamedTuple


class Filters(NamedTuple):
    """None means any. `since` is inclusive and `until` exclusive, in epoch milliseconds."""

    user: str | None = None
    agent: str | None = None
    project: str | None = None
    model: str | None = None  # any part of its name
    since: int | None = None
    until: int | None = None
    is_whole_model: bool = False  # so gpt-5 leaves out gpt-5-codex

    def on_model(self, column: str) -> str:
        part = f"instr(lower({column}), lower(:model))"
        return f"{column} = :model" if self.is_whole_model else part

    def on_sessions(self) -> str:
        """An SQL condition on `sessions s`. Bind it with `_asdict()`."""
        conditions = {
            "user": "s.user = :user",
            "agent": "s.agent = :agent",
            "project": "s.project = :project",
            "model": f"""EXISTS (SELECT 1 FROM requests r
                WHERE r.session = s.id AND {self.on_model("r.model")})""",
            "since": "s.ended >= :since",
            "until": "s.started < :until",
        }
        given = [sql for name, sql in conditions.items() if getattr(self, name) is not None]
        return " AND ".join(given) or "1"
