import os

import click

from counsel.cli.output import json_option, print_json, say, warn
from counsel.cli.search_results import embed_aloud
from counsel.cli.stores import opened_store, synced_store
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.core.text import count
from counsel.search import models
from counsel.search.hits import update_index
from counsel.search.semantic_switch import save_model
from counsel.store import search_vectors

_VARIABLE = "COUNSEL_SEMANTIC_MODEL"


@click.group("semantic", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Turn search by meaning on or off, or show its status."""
    if context.invoked_subcommand is None:
        context.invoke(status, as_json=as_json)


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Show the model, and how much is embedded."""
    db, model, problem = opened_store(), load_settings().semantic_model, ""
    if model:
        update_index(db)
        try:
            models.require_extra()
            models.weights_of(model)
        except CounselError as error:
            problem = f"{error.message} {error.hint}"
    passages, waiting = search_vectors.count(db), len(search_vectors.waiting(db)) if model else 0
    if as_json:
        state = {"on": bool(model), "model": model or None, "problem": problem or None}
        print_json(state | {"passages": passages, "waiting": waiting})
    elif not model:
        say("Search by meaning is off. Turn it on with: counsel semantic on")
    else:
        rest = f"; {count(waiting, 'event')} to go" if waiting else ""
        say(problem or f"On, with {model}: {count(passages, 'passage')} embedded{rest}.")


@command.command()
@click.option(
    "--model",
    metavar="MODEL",
    help=f"An ONNX sentence model: a folder or OWNER/NAME.  [default: {models.DEFAULT_MODEL}]",
)
@click.pass_context
def on(context: click.Context, model: str | None) -> None:
    """Download the model if need be, and embed the record."""
    models.require_extra()
    if model and (os.path.isdir(model) or not models.is_hub_name(model.strip())):
        model = os.path.abspath(os.path.expanduser(model))
    model = (model or load_settings().semantic_model or models.DEFAULT_MODEL).strip()
    _refuse_override(model)
    db, _ = synced_store()
    if models.is_hub_name(model) and not models.weights_in(models.folder_of(model)):
        warn(f"Downloading {model} from the Hugging Face hub.")
        models.download(model)
    from counsel.search.embedding import embedder

    embedder(model)  # A model that does not load must not become the setting.
    save_model(model)
    embed_aloud(db, model)
    context.invoke(status)


@command.command()
def off() -> None:
    """Go back to keywords alone, and delete the embeddings."""
    _refuse_override("")
    save_model("")
    search_vectors.use_model(opened_store(), "")
    say("Search by meaning is off.")


def _refuse_override(model: str) -> None:
    if os.environ.get(_VARIABLE, "").strip() not in ("", model):
        raise CounselError(f"{_VARIABLE} is set, and overrides the setting.", f"unset {_VARIABLE}")
