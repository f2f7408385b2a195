import sys
from dataclasses import asdict, replace

import click

from counsel.cli.output import console, json_option, print_json, styled
from counsel.core.redaction import redact
from counsel.upkeep.doctor import examine


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Test the logs, store, judge and hooks, and say how to fix what fails.

    It asks no model anything, and exits 1 if a check fails.
    """
    checks, screen = [], console()
    for found in examine():
        # Details name paths and errors that never passed through the store.
        check = replace(found, detail=redact(found.detail), fix=redact(found.fix))
        checks.append(check)
        if as_json:
            continue
        verdict = ("PASS", "green") if check.passed else ("FAIL", "bold red")
        screen.print(styled(verdict, f"  {check.name:<18}  {check.detail}"), soft_wrap=True)
        if check.fix:
            lead = "optional:" if check.passed else "fix:"
            screen.print(styled((f"{lead:>24}  ", "dim"), check.fix), soft_wrap=True)
    passed = all(check.passed for check in checks)
    if as_json:
        print_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    sys.exit(0 if passed else 1)
