"""Three invented weeks of work, to show what counsel does before it has read anything real."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from counsel.agents.claude.scripted import ScriptedSession
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.store.connection import Store, open_store

TASKS = [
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
FILES = {
    "CLAUDE.md": "# Shop\n\n```bash\nnpm run lint     # style\nnpm run test     # all tests\n```\n",
    "package.json": '{"scripts": {"test": "jest", "test:db": "dotenv -- npm run test"}}',
}
_BRIEF = (
    "Read the review comments on PR {}. Check each one against the code, and fix those that "
    "are real. Tell me which ones you rejected, and why."
)
SEED = ("python seed.py", "bash: python: command not found", "python3 seed.py")
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
# Any other variable could lead to the user's logs, settings or repository.
_KEPT = ("PATH", "PATHEXT", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "CI")
_KEPT_TO_PRINT = ("TERM", "COLORTERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR")


def invented_sessions(now: int, project: Path) -> Iterator[ScriptedSession]:
    for number, (module, task) in enumerate(TASKS):
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"demo {number}"))
        at = now - (len(TASKS) + 1 - number) * clock.DAY + 20 * clock.HOUR
        is_fresh = number % 4 == 0
        folder = project / f".claude/worktrees/{module}-{number}" if is_fresh else project
        session = ScriptedSession(folder, at, name).prompt(task)
        session.read(f"src/{module}.js").edit(f"src/{module}.js")
        if is_fresh:
            session.run("npm run lint", "sh: eslint: command not found", 127)
            session.run("npm ci", "added 412 packages")
        session.run("npm run lint")
        if number % 7 in (1, 3, 6):
            session.run(SEED[0], SEED[1], 127).run(SEED[2], "Seeded 40 products")
        if number % 3 != 1:
            session.run("npm run test", "Error: Missing DATABASE_URL", 1)
        session.run("npm run test:db", "Tests: 42 passed, 42 total")
        session.reply(f"The change is in src/{module}.js, and its tests pass.")
        if number % 5 == 0:
            session.prompt(_BRIEF.format(101 + number)).edit(f"src/{module}.js")
            session.reply("One comment was real, and is fixed.")
        yield session


@contextmanager
def invented_project(days_ago: int = 0) -> Iterator[Path]:
    """In a temporary home, so that nothing of the user's is read, changed or sent."""
    saved, now = dict(os.environ), clock.now() - days_ago * clock.DAY
    with tempfile.TemporaryDirectory(prefix="counsel-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        (project := home / "shop").joinpath(".git").mkdir(parents=True)
        for name, text in FILES.items():
            (project / name).write_text(text, "utf-8")
            os.utime(project / name, ((now - 60 * clock.DAY) / 1000,) * 2)
        for session in invented_sessions(now, project):
            session.save(home / ".claude")
        try:
            for name in saved.keys() - {*_KEPT, *_KEPT_TO_PRINT}:
                del os.environ[name]
            os.environ.update(dict.fromkeys(_HOMES, str(home)), COUNSEL_NOW=clock.iso(now))
            os.environ.update(COUNSEL_HOME=str(home / "counsel"), COUNSEL_JUDGE="off")
            with chdir(project):
                yield project
        finally:
            os.environ.clear()
            os.environ.update(saved)


@contextmanager
def demo_store() -> Iterator[Store]:
    with invented_project(), closing(open_store()) as db:
        sync(db, Settings())
        yield db
