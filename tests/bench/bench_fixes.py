"""A fix from its suggestion to its results, and the judge's tools, inside one project."""

import json
import shlex

from tests.bench.projects import one_more_project

TOOLS = {
    "query": {"sql": "SELECT tool, count(*) FROM events WHERE outcome = 'failed' GROUP BY 1"},
    "read": {"path": "CLAUDE.md"},
    "grep": {"pattern": "test"},
    "log": {},
}
# A trial is timed up to its question. The rest is a wait for the model.
DECLINED = " 2>&1 | grep 'Nothing was sent'"


def run(bench):
    with one_more_project(bench) as project:
        bench.forget()
        first = json.loads(bench.output("counsel report --no-judge --json"))["suggestions"][0]["id"]
        failing = "npm run test" if bench.mb == 1 else "bun run test"
        bench.output(f"counsel ledger add 'Never run `{failing}`.'")
        own = max(item["id"] for item in json.loads(bench.output("counsel ledger --all --json")))
        for job in ("report --no-judge --leads", "ledger --all", "help all", "results --demo"):
            bench.row(job, bench.time(f"counsel {job}", runs=3))
        bench.row("report --show-payload", bench.time("counsel report --show-payload", runs=3))
        for tool, given in TOOLS.items():
            command = f"counsel judge call {tool} {shlex.quote(json.dumps(given))}"
            bench.row(f"judge call {tool}", bench.time(command, runs=3))
        _time_trials(bench, project, own)
        bench.row("show --full", bench.time("counsel show --events --full", runs=3))
        everywhere = f"counsel do {own} --everywhere --dry-run"
        bench.row("do --everywhere --dry-run", bench.time(everywhere, runs=3))
        bench.row("do", bench.time(f"counsel do {first} {own}", runs=1, stdin="y\ny\n"))
        for job, runs in (("results, first", 1), ("results", 5), ("share --dry-run", 3)):
            bench.row(job, bench.time(f"counsel {job.partition(',')[0]}", runs=runs))
        bench.row("share", bench.time("counsel share", runs=1, stdin="y\n"))
        bench.row("do --undo", bench.time(f"counsel do {own} --undo", runs=1, stdin="y\n"))
        bench.row("ledger done", bench.time(f"counsel ledger done {own}", runs=1))


def _time_trials(bench, project, number):
    bench.row("try", bench.time(f"counsel try {number}{DECLINED}", runs=3, stdin="n\n"))
    before = (file := project / "CLAUDE.md").read_text()
    file.write_text(f"{before}\n- Be brief.\n")
    changes = bench.time(f"counsel try --changes{DECLINED}", runs=3, stdin="n\n")
    bench.row("try --changes", changes)
    file.write_text(before)
