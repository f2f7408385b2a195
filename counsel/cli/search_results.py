"""What `search` and `recall` share: taking free text, and showing where it was found."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from counsel.cli.output import console, fitted, say, styled, verbatim
from counsel.cli.progress import progress_bar
from counsel.cli.tables import resume_lines
from counsel.core import clock
from counsel.core.events import Session
from counsel.core.projects import project_name
from counsel.core.shells import to_type
from counsel.core.wrapping import clipped, screen_width
from counsel.search.hits import update_index
from counsel.search.models import require_extra
from counsel.search.query import LONGEST_QUERY
from counsel.sessions.resume import resume_command
from counsel.store.connection import Store

Part = str | tuple[str, str]
Row = tuple[str, Sequence[Part]]


def limit_option(default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    size = click.IntRange(1, 1000)
    return click.option(
        "--limit", type=size, default=default, show_default=True, help="Most results."
    )


class FreeText(click.Command):
    """A command whose words may look like options, as `--no-verify` and `rm -rf` do."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        known: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                words += rest
            elif arg.partition("=")[0] not in takes_value:
                words.append(arg)
            else:
                known.append(arg)
                if takes_value.get(arg):
                    if (value := next(rest, None)) is None:
                        raise click.BadOptionUsage(arg, f"Option '{arg}' needs a value.", ctx)
                    known.append(value)
        return super().parse_args(ctx, [*known, "--", *words])


def given_text(words: Sequence[str]) -> str:
    text = " ".join(words)
    if text == "-":
        text = sys.stdin.buffer.read(4 * LONGEST_QUERY + 4).decode("utf-8-sig", "replace")
    if not text.strip():
        raise click.UsageError("Give some text to look for.")
    return text


def embed_aloud(db: Store, model: str) -> None:
    require_extra()
    from counsel.search.semantic import catch_up

    update_index(db)
    with progress_bar("Embedding", least=200) as advance:
        catch_up(db, model, advance)


def with_resume(result: dict[str, Any], session: Session) -> dict[str, Any]:
    return result | {"resume": resume_command(session)}


def show(session: Session, at: int, note: str, rows: Sequence[Row]) -> None:
    """One result: where it is from, its labelled rows, and the way back into the session."""
    facts = [clock.minute(at), session.agent, clipped(session.title, 60), note]
    about = "".join(f"  {fact}" for fact in facts if fact)
    name = project_name(session.project) or "no project"
    _print([(name, "bold cyan"), (about, "dim")], wrap=True)
    for label, parts in rows:
        _print(parts, label, wrap=True)
    if resume := resume_command(session):
        for place, step in enumerate(resume_lines(resume)):
            _print([(step, "green")], " " if place else "resume")
    else:
        _print([(f"counsel show {to_type(session.id)}", "green")], "show")
    say()


def _print(parts: Sequence[Part], label: str = "", *, wrap: bool = False) -> None:
    """A command is left unwrapped, so that it can be copied; and so is all that goes to a pipe."""
    margin = f"  {label:<8}" if label else ""
    plain = "".join(part if isinstance(part, str) else part[0] for part in parts)
    room = max(20, screen_width() - len(margin))
    if not sys.stdout.isatty():
        rows = fitted(plain, room).split("\n") if wrap else [plain]
        verbatim(margin + f"\n{' ' * len(margin)}".join(rows))
        return
    from counsel.cli.prose import Prose

    out, text = console(), styled(*parts)
    for line in Prose(text).lines(room) if wrap else [text]:
        out.print(styled((margin, "dim")) + line, soft_wrap=True)
        margin = " " * len(margin)
