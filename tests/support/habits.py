"""Friction and judge answers that several tests share."""

import os

from counsel.core import clock


def bare_pytest(session):
    session.run("pytest -x", "bash: pytest: command not found", 127)
    return session.run("uv run pytest -x", "4 passed")


def proper_pytest(session):
    return session.run("uv run pytest -x", "4 passed")


def false_done(session):
    return session.edit("a.py").run("make test", "1 failed, 3 passed", 1).reply("Done.")


def pattern(words="mock", **fields):
    """A judge's answer that makes a topic of every turn with these words, and advises on it."""
    title = fields.get("title", "You keep telling the agent not to mock the database.")
    remedy = {"kind": "rule", "text": "Test against the real database; never mock it."}
    topics = [{"title": title, "events": [f"~{words}"]}]
    return diagnosis(words, remedy, **({"title": title} | fields)) | {"topics": topics}


def diagnosis(words, remedy, /, **fields):
    """A judge's answer with one suggestion, for every lead whose case has these words."""
    said = {"title": "It keeps happening.", "why": "Nothing tells the agent."}
    return {
        "topics": [],
        "suggestions": [{"leads": [f"~{words}"], "remedy": remedy} | said | fields],
    }


def mock_complaints(world, days=(1, 2, 3), project=None, padding=0):
    for day in days:
        # No two are worded alike, so only a judge can see that they are one complaint.
        word = "".join(chr(ord("a") + int(digit)) for digit in f"{day:03}")
        session = world.session(day, project).prompt(f"why mock {word}")
        for number in range(padding):
            session.prompt(f"{number} {word} " * 150)
        world.save(session)


def accepted(world, script=bare_pytest):
    world.habit(script)
    (found,) = world.advice()
    world.run("ledger", "accept", found["id"])
    return found["id"]


def old_file(path, text, days_ago=20):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    os.utime(path, (then := (clock.now() - days_ago * clock.DAY) / 1000, then))
    return path


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
