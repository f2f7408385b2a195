import sys
from dataclasses import asdict, replace

import click

from counsel.cli.output import json_option, print_json, say
from counsel.cli.tables import paragraph
from counsel.core.redaction import redact
from counsel.upkeep.doctor import examine


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Test the logs, store, judge and set-up, and say what to mend.

    It asks no model anything, and exits 1 if a check fails.
    """
    checks = []
    for found in examine():
        # Details name paths and errors that never passed through the store.
        check = replace(found, detail=redact(found.detail), fix=redact(found.fix))
        checks.append(check)
        if as_json:
            continue
        verdict, color = ("PASS", "green") if check.passed else ("FAIL", "red")
        paragraph(check.detail, f"{verdict}  {check.name:<23}  ", label_color=color)
        if check.fix and not check.passed:
            paragraph(check.fix, f"{'fix:':>29}  ")
    passed = all(check.passed for check in checks)
    if as_json:
        print_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    elif optional := dict.fromkeys(check.fix for check in checks if check.passed and check.fix):
        say("\n  ".join(["\nTo add what is optional:", *optional]))
    sys.exit(0 if passed else 1)
