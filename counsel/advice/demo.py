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
_FILES = {
    "CLAUDE.md": "# Shop\n\n```bash\nnpm run lint     # style\nnpm run test     # all tests\n```\n",
    "package.json": '{"scripts": {"test": "jest", "test:db": "dotenv -- npm run test"}}',
}
_BRIEF = (
    "Read the review comments on PR {}. Check each one against the code, and fix those that "
    "are real. Tell me which ones you rejected, and why."
)
_HOMES = ("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COUNSEL_HOME")


def invented_sessions(now: int, project: Path) -> Iterator[ScriptedSession]:
    for number, (module, task) in enumerate(_TASKS):
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"demo {number}"))
        at = now - (len(_TASKS) + 1 - number) * clock.DAY + 20 * clock.HOUR
        is_fresh = number % 4 == 0
        folder = project / f".claude/worktrees/{module}-{number}" if is_fresh else project
        session = ScriptedSession(folder, at, name).prompt(task)
        session.read(f"src/{module}.js").edit(f"src/{module}.js")
        if is_fresh:
            session.run("npm run lint", "sh: eslint: command not found", 127)
            session.run("npm ci", "added 412 packages")
        session.run("npm run lint")
        if number % 3 != 1:
            session.run("npm run test", "Error: Missing DATABASE_URL", 1)
        session.run("npm run test:db", "Tests: 42 passed, 42 total")
        session.reply(f"The change is in src/{module}.js, and its tests pass.")
        if number % 5 == 0:
            session.prompt(_BRIEF.format(101 + number)).edit(f"src/{module}.js")
            session.reply("One comment was real, and is fixed.")
        yield session


def _write_history(home: Path) -> None:
    project, now = home / "shop", clock.now()
    project.joinpath(".git").mkdir(parents=True)
    for name, text in _FILES.items():
        (project / name).write_text(text)
        os.utime(project / name, ((now - 60 * clock.DAY) / 1000,) * 2)
    for session in invented_sessions(now, project):
        session.save(home)


@contextmanager
def demo_store() -> Iterator[Store]:
    """A synced store in a temporary home, so that nothing of the user's is read or changed."""
    saved = {name: os.environ.get(name) for name in _HOMES}
    with tempfile.TemporaryDirectory(prefix="counsel-demo-") as folder:
        try:
            os.environ.update(dict.fromkeys(_HOMES, folder))
            _write_history(Path(folder).resolve())
            with closing(open_store()) as db:
                sync(db, Settings())
                yield db
        finally:
            for name, value in saved.items():
                os.environ.pop(name)
                os.environ.update({name: value} if value is not None else {})
