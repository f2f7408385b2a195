import os
from collections import Counter

import click

from counsel.advice.audit import STANDINGS, audit
from counsel.advice.ledger import bring_up_to_date
from counsel.cli.cards import Row, labelled, quoted
from counsel.cli.options import days_option
from counsel.cli.output import json_option, print_blocks, print_json, styled
from counsel.cli.progress import synced_store
from counsel.core import clock
from counsel.core.paths import shown
from counsel.core.projects import project_of
from counsel.core.text import count
from counsel.sessions.filters import chosen_project
from counsel.setup.rules import cited

_STYLES = dict(zip(STANDINGS, ("bold red", "red", "green", "yellow", "dim"), strict=True))


@click.command("rules")
@click.option("--project", metavar="PATH|NAME", help="[default: the one you are in]")
@days_option
@click.option(
    "--all", "everything", is_flag=True, help="List the rules that cannot be checked too."
)
@json_option
def command(project: str | None, days: int | None, everything: bool, as_json: bool) -> None:
    """Audit your instruction files: which rules are followed, broken or harmful."""
    db, settings = synced_store()
    here = project_of(os.path.abspath(project or "."))
    root = here if os.path.isdir(project or ".") else chosen_project(db, project) or here
    window = clock.last_days(days or settings.days)
    bring_up_to_date(db, window)
    audited = audit(db, root, window)
    if as_json:
        print_json([entry.as_json() for entry in audited])
        return
    if not audited:
        print_blocks(styled(f"Found no rules for {shown(root)}. Try --project."))
        return
    tally = Counter(entry.standing for entry in audited)
    summary = ", ".join(f"{tally[name]} {name}" for name in STANDINGS if tally[name])
    print_blocks(styled(f"{shown(root)}, last {count(window.days, 'day')}: {summary}.\n"))
    listed = [entry for entry in audited if everything or entry.standing != "not checkable"]
    rows: list[Row] = []
    for entry in listed:
        rows.append(
            (
                styled((entry.standing, _STYLES[entry.standing])),
                styled(cited(entry.rule, shown(entry.rule.file.removeprefix(f"{root}/")))),
            )
        )
        if entry.summary:
            see = f"; see counsel-ledger show {entry.suggestion}" if entry.suggestion else ""
            rows.append(("", styled((entry.summary + see, "bold"))))
        rows += [
            ("", quoted(e)) for e in entry.evidence[: 1 if entry.standing == "followed" else 3]
        ]
    print_blocks(labelled(rows))
    if len(listed) < len(audited):
        print_blocks(
            styled(("\nOnly rules about commands can be counted. --all lists the rest.", "dim"))
        )
