"""What the commands that name a suggestion share."""

import click

from counsel.advice import ledger
from counsel.cli.output import warn
from counsel.cli.stores import private_store, synced_store
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.store.connection import Store


def suggestion_number(given: str) -> int:
    """A suggestion's id, with or without the # that it is printed with."""
    if not (digits := given.removeprefix("#").removesuffix(",")).isdecimal():
        raise click.BadParameter("give a suggestion's number, as counsel ledger lists it.")
    return int(digits)


number_argument = click.argument("number", metavar="N", type=suggestion_number)
numbers_argument = click.argument(
    "numbers", metavar="N...", type=suggestion_number, nargs=-1, required=True
)


def ledger_store() -> Store:
    db, settings = private_store()
    ledger.review_if_asked(db, settings)
    return db


def synced_ledger() -> tuple[Store, Settings]:
    db, settings = synced_store()
    ledger.review_if_asked(db, settings)
    return db, settings


def leading_with(project: str | None, items: list[Suggestion]) -> list[Suggestion]:
    """What is for every project is for this one too."""
    return sorted(items, key=lambda s: bool(project) and s.project not in (project, EVERYWHERE))


def reworded(db: Store, item: Suggestion, text: str | None = None) -> Suggestion:
    """With no text, the user's editor is opened."""
    from counsel.advice.rewording import about_wording, reword, wording_of

    if text is None:
        words = wording_of(item)
        warn(". ".join(about_wording(item)))
        try:
            text = click.edit(f"{words}\n", extension=".md", require_save=False)
        except click.ClickException as error:
            raise CounselError(f"{error.message}.", "Set EDITOR, or give --text.") from error
        except UnicodeDecodeError as error:
            raise CounselError(
                "The editor did not save it as UTF-8.", "Nothing was changed."
            ) from error
    return reword(db, item.id, text or "")
