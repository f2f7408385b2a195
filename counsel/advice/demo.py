"""An invented month of work, to show what counsel does before it has read anything real."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from counsel.agents.claude.scripted import ScriptedSession
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.store.connection import Store, open_store

PROJECT = "/demo/shop"
_TASKS = [
    ("cart", "The cart total ignores quantity"),
    ("coupons", "Expired coupons are still accepted"),
    ("tax", "Round tax per line, not per order"),
    ("search", "Search should match product codes"),
    ("invoices", "Put the customer's VAT number on invoices"),
    ("stock", "Reserve stock while an order is unpaid"),
    ("refunds", "Partial refunds leave the order marked as paid"),
    ("shipping", "Offer free shipping over 50 euros"),
    ("cart", "Keep a guest's cart after they sign in"),
    ("emails", "The order email shows the wrong currency"),
    ("search", "Rank in-stock products first"),
    ("coupons", "Limit a coupon to one use per customer"),
    ("export", "Export orders as CSV for the accountant"),
    ("tax", "Books are taxed at the reduced rate"),
    ("stock", "Warn us when fewer than five are left"),
    ("invoices", "Invoice numbers must have no gaps"),
    ("refunds", "Restock items when a refund is approved"),
    ("shipping", "Reject addresses with no postcode"),
    ("emails", "Attach the invoice to the receipt"),
    ("export", "Dates in the export are off by a day"),
    ("cart", "Show the delivery estimate in the cart"),
]
_FAILED = "FAILED tests/test_{0}.py::test_{0} - AssertionError\n1 failed, 41 passed in 2.10s"
_HOMES = ("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COUNSEL_HOME")


def invented_sessions(now: int, project: str = PROJECT) -> Iterator[ScriptedSession]:
    for number, (module, task) in enumerate(_TASKS):
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"demo {number}"))
        session = ScriptedSession(
            project, now - (len(_TASKS) + 1 - number) * clock.DAY + 20 * clock.HOUR, name
        )
        session.prompt(task)
        session.read(f"shop/{module}.py").edit(f"shop/{module}.py")
        if number % 3 != 1:
            session.run(f"pytest tests/test_{module}.py", "bash: pytest: command not found", 127)
        if number % 5 == 0:
            session.run(f"uv run pytest tests/test_{module}.py", _FAILED.format(module), 1)
            session.edit(f"shop/{module}.py").reply("Fixed. The tests pass now.")
            session.prompt(f"No. test_{module} is red.")
            session.edit(f"shop/{module}.py")
        session.run(f"uv run pytest tests/test_{module}.py", "42 passed in 2.04s")
        session.reply(f"The change is in shop/{module}.py, and its tests pass.")
        if number % 4 == 0:
            session.prompt("commit, and update the changelog")
            session.edit("CHANGELOG.md").run(
                "git commit -am 'Fix ticket'", "[main 4f2a9c1] Fix ticket"
            )
            session.reply("Committed.")
        yield session


@contextmanager
def demo_store() -> Iterator[Store]:
    """A synced store in a temporary home, so that nothing of the user's is read or changed."""
    saved = {name: os.environ.get(name) for name in _HOMES}
    with tempfile.TemporaryDirectory(prefix="counsel-demo-") as folder:
        try:
            os.environ.update(dict.fromkeys(_HOMES, folder))
            for session in invented_sessions(clock.now()):
                session.save(Path(folder))
            with closing(open_store()) as db:
                sync(db, Settings())
                yield db
        finally:
            for name, value in saved.items():
                os.environ.pop(name)
                os.environ.update({name: value} if value is not None else {})
