"""The fixes that earlier versions wrote: putting each in today's form, and marking its faults."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from counsel.agents.codex.profile import codex_home
from counsel.capture.excluded import set_aside
from counsel.capture.excluded.hidden_advice import Hidden
from counsel.core.errors import CounselError
from counsel.core.guards import GUARDS
from counsel.core.suggestions import Suggestion
from counsel.remedies.files import edits
from counsel.remedies.files.changes import Exclusion
from counsel.remedies.files.lines import BOM
from counsel.setup.hook_rules import is_dead_condition
from counsel.setup.phrasing import is_command
from counsel.setup.rules import RuleProbe
from counsel.store import ledger
from counsel.store.connection import Store
from counsel.store.forgetting import ask_for_review
from counsel.upkeep.upgrade import columns, guard_files, mended_hooks

Json = dict[str, Any]
# How 0.1.0 worded the rule that it made of any repeated request.
_QUOTED_ORDER = re.compile(r"(?i)(?:without being asked|do this now)\W*[\"“]")


def upgrade(db: Store) -> None:
    with db.writing():
        for attempt in ledger.attempts(db):
            old = json.loads(attempt.changes)
            new = [each for change in old for each in _converted(change, db.folder)]
            ledger.rewrite_attempt(db, attempt.id, msgspec.json.encode(new))
            if fault := next(_faults(old), ""):
                columns.mark_fault(db, attempt.id, fault)
        for item in filter(_mark_quoted_orders, ledger.suggestions(db)):
            ledger.save(db, item)
        columns.drop_probes(db, _is_unsound)
        ask_for_review(db)
    for file in db.folder.glob(f"{set_aside.FOLDER}/*.advice"):
        with suppress(CounselError):  # A damaged one must not stop every command.
            if _mark_quoted_orders((hidden := set_aside.read(file, Hidden)).item):
                set_aside.write(file, hidden)


def _converted(change: Json, folder: Path) -> list[object]:
    kind, path = change["type"], Path(change["path"])
    if kind == "Block" and path.match("info/exclude"):  # It would have gone while its file stayed.
        return [Exclusion(change["path"], "", (change["body"],), change["root"])]
    if kind == "OwnFile" and path.parent == folder / GUARDS:
        return [change | {"content": guard_files.converted(path.name, change["content"])}]
    if kind == "Amendment" and change.get("rival") is None:
        return [_with_line_ends(change)]
    if kind == "Rematch" and change.get("matcher") is None:
        return [*mended_hooks.recalled(change, folder)]
    return [change]


def _with_line_ends(change: Json) -> Json:
    """The last line had none. Nothing says how like it others were, so only an exact one is it."""
    texts = (change["original"], change["corrected"])
    old, new = (text.removeprefix(BOM).removesuffix("\r") for text in texts)
    # What follows the last line end of a file counted as one more line.
    if not (new.endswith("\n") and (old.endswith("\n") or _text_of(change).endswith(new))):
        old, new = f"{old}\n", f"{new}\n"
    return change | {"original": old, "corrected": new, "rival": 100}


def _text_of(change: Json) -> str:
    with suppress(CounselError, OSError):
        return (edits.read(Path(change["path"]), change["root"]) or "").replace("\r\n", "\n")
    return ""


def _faults(changes: list[Json]) -> Iterator[str]:
    mended = {was for change in changes for _, was, _ in change.get("handlers", ())}
    for change in changes:
        kind, rule = change["type"], change.get("rule", "")
        if kind == "Rematch" and change.get("matcher") is None:
            if is_dead_condition(rule) and rule not in mended:
                yield "The hook still cannot fire, because its `if` has several rules."
        # A `*` that is glued to a flag matches other words, and `./` only holds from the root.
        elif kind == "Permission" and (" *-" in rule or rule.startswith("Read(./")):
            yield f"The permission {rule} does not match what it was meant to."
        elif kind == "Block":
            yield from _misplaced(Path(change["path"]), change["body"])


def _misplaced(file: Path, rule: str) -> Iterator[str]:
    if file.name == "CLAUDE.local.md":
        yield "CLAUDE.local.md reaches no other worktree, and can hide AGENTS.md."
    elif rule.startswith("- In `") and file == codex_home() / "AGENTS.md":
        yield "It is in Codex's file for every project."


def _mark_quoted_orders(item: Suggestion) -> bool:
    offers = [o for o in item.remedies if o.kind == "rule" and _QUOTED_ORDER.search(o.text)]
    for offer in offers:
        offer.objection = "it turns words that were once typed into a standing order"
    return bool(offers)


def _is_unsound(body: str) -> bool:
    """0.1.0 kept a rule's probe untried, so that any word could pass for a program."""
    probe = msgspec.json.decode(body, type=RuleProbe)
    is_a_word = probe.forbids and " " not in probe.forbids and not is_command(probe.forbids)
    return bool(is_a_word) or probe == RuleProbe()
