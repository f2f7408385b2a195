"""This version beside the last one, which has to be on PATH as `counsel-0.3.0`."""

from tests.bench.projects import one_more_project

OLD = "counsel-0.3.0"


def run(bench):
    runs, old = 7 if bench.mb <= 600 else 3, f"COUNSEL_HOME={bench.home / OLD} {OLD}"

    def race(job, words, **options):
        ours, theirs = bench.race(f"counsel {words}", f"{old} {words}", **options)
        bench.row(job, ours, OLD, theirs)

    def report_once():
        bench.forget()
        bench.race("counsel report", f"{old} report", runs=1)

    def catch_up():
        """While turns are unread, a report sends the next of them, and is no repeat."""
        for words in ("sweep --full", "report"):
            bench.race(f"counsel {words}", f"{old} {words}", runs=2)

    race("first search", "search 'syntax error'", runs=runs, before=bench.forget)
    race("first report", "report", runs=runs, before=bench.forget)
    race("second report", "report", runs=runs // 2, before=report_once)
    catch_up()
    race("repeat report", "report", runs=15)
    race("repeat report --no-judge", "report --no-judge", runs=15)
    with one_more_project(bench):
        race("first report, inside a project", "report", runs=runs, before=bench.forget)
        catch_up()
        race("repeat report, inside a project", "report", runs=15)
