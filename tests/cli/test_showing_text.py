import os
import re

import pytest

from tests.support.habits import pattern
from tests.support.planted_secrets import secrets

NASTY = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\r[bold red]x[/nope] :smile: <script>"


def test_log_text_is_shown_as_inert_text(world):
    world.habit(
        lambda s: s.prompt(f"mock {NASTY} {s.id}").run("./go", f"fatal: {NASTY}", 1),
        project=f"/p{NASTY}",
    )
    world.judge(
        {
            "answer": pattern(
                title=f"You mock {NASTY.replace('2J', 'J').replace('0;', '').replace('31', '')}"
            )
        }
    )
    shown = world.run("sweep", "--show-payload").output + world.run("sweep").output
    world.run("ledger", "accept", 1)
    for args in (["ledger"], ["ledger", "--json"], ["ledger", "show", 1], ["do", 1], ["lessons"]):
        shown += world.run(*args).output
    assert "[bold red]x[/nope] :smile:" in shown
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", shown)


def test_a_secret_anywhere_is_absent_from_the_store_the_payload_and_every_view(world):
    planted = secrets(11)
    token = next(p.value for p in planted if p.kind == "vcs.github_classic")
    session = world.session(project=f"/work/{token}", gitBranch=token)
    session.record("ai-title", aiTitle=f"use {token}").read(f"{token}.txt")
    for secret in planted:
        session.prompt(secret.line).reply(secret.line).run(secret.line, secret.line, 1)
    # The cut falls inside the secret, and the last call and queued prompt stay in the cursor.
    session.run("cat log", f"{'x ' * 140}{token} {'y ' * 900}").run(f"echo {token}")
    session.records.pop()
    world.save(session.record("queue-operation", operation="enqueue", content=f"try {token}"))

    shown = world.run("sweep", "--show-payload").output + world.run("report").output
    shown += world.run("ledger", "--json").output + world.run("ledger", "show", 1).output
    for view in ("show --markdown", "show --events --full", "sessions", "usage --by session --csv"):
        shown += world.run(*view.split()).output
    shown += world.run("search", "password").output
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    everything = shown + stored.decode(errors="ignore")
    assert "[redacted:github-token]" in shown
    assert [p.kind for p in planted if p.value[-10:] in everything] == []
    assert token[:14] not in everything


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_terminal_that_is_not_utf8_gets_what_it_can_show(world, encoding):
    world.save(world.session().prompt("Café 你好").reply("Done."))
    for view in ("sessions", "usage", "show"):
        process = world.spawn(view, env=os.environ | {"PYTHONIOENCODING": encoding}, text=False)
        assert (process.communicate()[1], process.returncode) == (b"", 0)
