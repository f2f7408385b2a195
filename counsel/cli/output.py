"""Writing to the terminal. Everything passes through `inert`, since log text is untrusted."""

import json
import sys
from typing import TYPE_CHECKING

import click

from counsel.core.text import inert
from counsel.core.wrapping import hanging_indent, screen_width, wrapped

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.text import Text

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: str = "") -> None:
    click.echo(fitted(text, screen_width()))


def verbatim(text: str) -> None:
    """Never wrapped: something to copy, or for a program to read."""
    click.echo(inert(text))


def fitted(text: str, width: int) -> str:
    rows = inert(text).split("\n")
    return "\n".join(part for row in rows for part in wrapped(row, width, hanging_indent(row)))


def warn(text: str) -> None:
    from counsel.core.redaction import redact

    # Warnings can name paths and errors that never passed through the store.
    click.echo(fitted(redact(text), screen_width(2)), err=True)


def print_json(value: object) -> None:
    """ASCII JSON, in which every control character is escaped."""
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def console(*, stderr: bool = False) -> "Console":
    """A rich console that treats no text as markup. Give it text from `styled`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_blocks(*blocks: "RenderableType", stderr: bool = False) -> None:
    """Into a pipe, lines are neither wrapped nor padded, so that they can be searched."""
    out = console(stderr=stderr)
    out.width = min(screen_width(2) if stderr else screen_width(), 5000)
    click.echo(_rendered(out, blocks), color=out.is_terminal, err=stderr)


def as_text(*blocks: "RenderableType", width: int) -> str:
    from rich.console import Console

    return _rendered(Console(width=width, color_system=None, markup=False, emoji=False), blocks)


def _rendered(out: "Console", blocks: "tuple[RenderableType, ...]") -> str:
    from rich.text import Text

    from counsel.cli.prose import Prose

    with out.capture() as captured:
        for block in blocks:
            out.print(Prose(block) if isinstance(block, Text) else block)
    return "\n".join(map(str.rstrip, captured.get().splitlines()))


def styled(*parts: str | tuple[str, str]) -> "Text":
    """Inert rich text, from plain strings and (text, style) pairs."""
    from rich.text import Text

    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((inert(text), style) for text, style in pairs))


def confirmed(question: str) -> bool:
    """Ask y/N on stdin. No stdin means no."""
    click.echo(fitted(f"{question} [y/N]", screen_width(2) - 2) + " ", nl=False, err=True)
    answer = sys.stdin.readline() if sys.stdin and not sys.stdin.closed else ""
    if not (answer.endswith("\n") and sys.stdin.isatty()):
        click.echo(err=True)
    return answer.strip().lower() in ("y", "yes")
