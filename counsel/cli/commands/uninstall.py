import sys
from pathlib import Path

import click

from counsel.cli.output import confirmed, say, warn
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.wrapping import listed
from counsel.upkeep.uninstall import Removal, plan_removal, remove


@click.command("uninstall")
@click.option("--dry-run", is_flag=True, help="Say what would be removed, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--purge", is_flag=True, help="Also erase the ledger and the record.")
def command(dry_run: bool, yes: bool, purge: bool) -> None:
    """Take counsel out of your agents, and list the fixes that stay."""
    removal = plan_removal(purge=purge)
    _preview(removal)
    if not (removal.changes or removal.erased):
        say("Nothing to remove.")
    elif dry_run:
        say("Nothing was changed.")
    elif yes or confirmed("Go ahead?"):
        remove(removal)
        say(
            "Done. Remove the program itself as you installed it, as in: pipx uninstall counsel-cli"
        )
    else:
        raise CounselError("Nothing was changed.", "Answer y, or add --yes.")
    if removal.by_hand:
        say("\n  ".join(["The plugin stays until you run:", *removal.by_hand]))
    if removal.folder.exists() and not purge:
        say(f"The ledger and the record stay in {shown(removal.folder)}; --purge erases them.")
    for problem in removal.problems:
        warn(f"{problem.message} {problem.hint}")
    sys.exit(1 if removal.problems else 0)


def _preview(removal: Removal) -> None:
    for path, labels in removal.places.items():
        say(f"Remove counsel's {listed(labels)} from {shown(path)}")
    if removal.erased:
        say(f"Erase the ledger and the record in {shown(removal.folder)}, for good.")
    if not removal.remedies:
        return
    say("These fixes are not taken out. Those marked so stop working without counsel's hooks:")
    for item in removal.remedies:
        where = shown(item.project) or "every project"
        if any(Path(file).is_relative_to(removal.folder) for file in item.fix.files):
            where += "; stops working"
        say(f"  {item.title} ({where})\n    undo: counsel do {item.id} --undo")
    if removal.erased:
        say("Undo them first, if you want to: once the ledger is erased, counsel cannot.")
