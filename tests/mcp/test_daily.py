"""The tools for every day, as an agent's client calls them."""

import json

from tests.mcp.test_server import converse, stdio


def test_each_answers_over_stdio(world):
    session = world.session().prompt("round the totals to the cent").edit("cart.py")
    world.save(session.run("make", "error: no rule for walrus", 2))
    calls = [("blame", {"target": "cart.py"}), ("standup", {}), ("limits", {}), ("compare", {})]
    _, answers = converse(stdio(cwd=world.project), *calls, ("recall", {}))
    words = ["round the totals", "**Asked**", "estimated_share", "too little data", "walrus"]
    for word, answer in zip(words, answers, strict=True):
        assert word in json.dumps(answer)
