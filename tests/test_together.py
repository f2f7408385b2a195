"""Hooks, the server, a recorded shell, the SDK and sweeps, all on one store at once."""

import json
import subprocess
import sys

from counsel.remedies.hook_command import command_for
from counsel.sdk import Client
from tests.support.habits import accepted, bare_pytest, mock_complaints, pattern
from tests.support.served import client, new_key, served
from tests.support.terminals import Terminal, eventually, recorded, start_up_file

ROUNDS = 6


def test_everything_at_once_loses_and_repeats_nothing(world):
    accepted(world)
    world.run("do", 1, "--stronger", input="y\n")
    mock_complaints(world)
    world.judge({"answer": pattern(), "sleep": 1})
    start_up_file(world.home, "bash")
    call = {"cwd": str(world.project), "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    key = new_key("admin")

    def hook(action):
        command, payload = command_for(action, world.state), json.dumps(call)
        return subprocess.run(command, shell=True, input=payload, capture_output=True, text=True)

    with served(world) as server, Client(key, server.url) as sdk:
        terminal = Terminal([sys.executable, "-m", "counsel", "shell", world.needs("bash")])
        try:
            terminal.expect()
            sweeps, run = [], sdk.start("bot")
            for number in range(ROUNDS):
                world.habit(bare_pytest, [number + 4])
                sweeps.append(world.spawn("sweep", "--json"))
                run.reply(f"round {number}")
                terminal.run(f"echo round{number}")
                assert "deny" in hook("before-call").stdout
                assert client(server.url, key).get("/v1/stats/overview").is_success
            ended = [(s.communicate()[1], s.returncode) for s in sweeps]
            assert not any(code for _, code in ended), "\n".join(said for said, _ in ended)
            terminal.leave()
        finally:
            terminal.close()
    eventually(lambda: len(recorded()) == ROUNDS)

    events = world.events()
    assert sum(event.text.startswith("round") for event in events) == ROUNDS
    assert sum(event.text == "pytest -x" for event in events) == 3 + ROUNDS
    assert len(world.judge_calls("reader")) == 1
    assert [item["status"] for item in world.json("ledger")] == ["accepted", "pending"]
    assert world.json("ledger", "show", 1)["verdict"]["catches"] == ROUNDS
    assert world.store().execute("PRAGMA integrity_check").fetchone() == ("ok",)
