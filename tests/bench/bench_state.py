"""The mood, as a status line asks for it."""

from functools import partial

from counsel.core.mood_line import FILE_NAME


def run(bench):
    bench.output("counsel-sweep --no-judge")
    # With news unread, the mood is settled before the baseline is looked at.
    bench.output("counsel-ledger")
    bench.row("state, first after a sweep", bench.time("counsel-state", runs=1))
    forget = partial((bench.state / FILE_NAME).unlink, missing_ok=True)
    for job, before in (("state --line, worked out afresh", forget), ("state --line", None)):
        ours, theirs = bench.race("counsel-state --line", "vidura-state", runs=15, before=before)
        bench.row(job, ours, "vidura-state", theirs)
