"""Whatever happens to sessions, worktrees and exclusions, excluded text is nowhere to be had."""

import gc
import json
import os
import random
import shutil
from contextlib import suppress

import pytest

from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.mcp import advice, daily, history, terminal
from counsel.mcp.access import Access
from tests.support.habits import diagnosis, files_in
from tests.support.rollouts import Rollout
from tests.support.terminals import ran, record

REPOSITORIES = ["clients/acme", "clients/bolt", "mono", "blog"]
EXCLUDABLE = [*REPOSITORIES, "clients", "mono/deal"]


class Machine:
    """Does things at random, and knows which folder each word that it plants belongs to."""

    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.checkouts = {world.repository(name): name for name in REPOSITORIES}
        self.words, self.excluded, self.sessions = {}, [], []
        self.safe = set()  # words that were recorded, and so must never be lost

    def place(self):
        """A folder, and what it is in terms of the main checkouts."""
        checkout, name = self.random.choice(list(self.checkouts.items()))
        inner = self.random.choice(["", "/deal", "/src"])
        os.makedirs(folder := f"{checkout}{inner}", exist_ok=True)
        return folder, name + inner

    def word(self, *owners):
        self.words[word := "".join(self.random.choices("bcdfghklmnpqrtvwxz", k=12))] = owners
        return word

    def start_session(self):
        folder, owner = self.place()
        self.sessions.append((self.world.session(self.random.uniform(1, 9), folder), owner))
        self.world.save(self.sessions[-1][0].prompt(self.word(owner)).reply("On it."))

    def carry_on(self):
        if not self.sessions:
            return
        (session, home), (folder, owner) = self.random.choice(self.sessions), self.place()
        word, near = self.word(home, owner), os.path.relpath(folder, session.cwd)
        self.random.choice(
            [
                lambda: session.prompt(word, cwd=folder),
                lambda: session.run(f"cd {folder} && cat plan", word).reply(f"It says {word}."),
                lambda: session.run(f"cat {near}/plan", word, 1),
                lambda: session.call("Write", {"file_path": f"{folder}/a", "content": word}),
            ]
        )()
        self.world.save(session)

    def form_a_habit(self):
        """One that code can prove, and one that only the judge can word. It quotes both."""
        folder, owner = self.place()
        tool, error = self.word(owner), self.word(owner)
        for day in (1, 2, 3):
            session = self.world.session(day, folder).prompt(f"why mock {error} {day * 'x'}")
            session.run(f"{tool} -x", f"bash: {tool}: command not found", 127)
            session.run(f"uv run {tool} -x", "ok").run("make", f"fatal: {error} is locked", 2)
            self.world.save(session)
        answer = diagnosis(
            error, {"kind": "repair", "text": f"Have `make` unlock {error}."}, title=error
        )
        answer["topics"] = [{"title": f"Mocks of {error}", "events": [f"~{error}"]}]
        answer["look_up"] = [{"kind": "search", "about": error}]
        self.world.judge({"when": error, "answer": answer})
        for item in self.world.json("sweep")["suggestions"]:
            if decision := self.random.choice(["accept", "dismiss", None]):
                self.world.run("ledger", decision, item["id"])

    def write_setup(self):
        """Instructions, which another project's may import."""
        name, other = self.random.choice(EXCLUDABLE), self.random.choice(REPOSITORIES)
        (folder := self.world.home / name).mkdir(exist_ok=True)
        with (folder / "CLAUDE.md").open("a") as file:
            file.write(f"- Mind the {self.word(name)}.\n@~/{other}/CLAUDE.md\n")

    def run_codex(self):
        folder, owner = self.place()
        given = {"cmd": f"echo {self.word(owner)}", "workdir": folder}
        Rollout(self.world).call("exec_command", given, "").save()

    def type_in_terminal(self):
        (here, home), (folder, owner) = self.place(), self.place()
        line = self.random.choice([f"cat {folder}/plan", f"(cd {folder} && cat plan)"])
        record(ran(line, self.word(home, owner), cwd=here))

    def add_worktree(self):
        name, number = self.random.choice(REPOSITORIES), len(self.words)
        main = self.world.home / name
        tree = self.random.choice([self.world.home / "trees", main / ".claude/worktrees"])
        self.word()
        self.world.git(main, "worktree", "add", "-q", "--detach", tree := tree / f"t{number}")
        self.checkouts[tree] = name
        self.world.save(self.world.session(project=tree).prompt(self.word(name)))

    def remove_worktree(self):
        if trees := list(self.checkouts)[len(REPOSITORIES) :]:
            self.world.store()  # Of a worktree that counsel never saw, nothing may be left to tell.
            name = self.checkouts.pop(tree := self.random.choice(trees))
            self.world.git(self.world.home / name, "worktree", "remove", "--force", tree)

    def lose_logs(self):
        shutil.rmtree(self.world.claude, ignore_errors=True)

    def change_exclusions(self):
        self.exclude(self.random.sample(EXCLUDABLE, self.random.randint(0, 2)))

    def exclude(self, names):
        self.excluded = names
        self.world.settings(f"exclude = {[f'~/{name}' for name in names]}")

    def step(self):
        steps = [self.start_session, *[self.carry_on] * 4, self.run_codex, self.type_in_terminal]
        steps += [self.add_worktree, self.remove_worktree, self.lose_logs]
        steps += [self.form_a_habit, self.write_setup]
        self.random.choice([*steps, *[self.change_exclusions] * 2])()

    def private_words(self):
        return {
            word
            for word, owners in self.words.items()
            if any(f"{o}/".startswith(f"{name}/") for o in owners for name in self.excluded)
        }

    def words_in(self, text):
        return {word for word in self.words if word in text}


def served():
    """All that an agent can read over MCP, when it may see every project."""
    access = Access(load_settings(), None)
    with access.store() as db:
        replies = [terminal.recent_commands(db, access, tail=20, limit=50)]
        replies.append(history.sessions(db, access, limit=50))
        replies += [advice.lessons(db, access), advice.suggestions(db, access)]
        replies += [daily.standup(db, access, days=30), daily.limits(db, access)]
        for tool, most in ((history.event, 400), (advice.suggestion, 40)):
            for number in range(1, most):
                with suppress(CounselError):
                    replies.append(tool(db, access, number))
    return json.dumps(replies)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "4"))))
def test_excluded_text_is_in_no_file_payload_or_reply_and_nothing_recorded_is_lost(world, seed):
    machine = Machine(world, seed)
    machine.form_a_habit()
    for _ in range(6):
        for _ in range(5):
            machine.step()
        replies, payload = served(), world.run("sweep", "--show-payload").stdout
        assert not [hit for word in machine.private_words() for hit in world.json("search", word)]
        files = b"".join(filter(None, files_in(world.state).values())).decode("latin-1")
        look_ups = world.run("sweep", "--show-look-ups").stdout
        for text in (replies, payload, files, look_ups):
            assert not machine.words_in(text) & machine.private_words()
        machine.safe |= machine.words_in(replies)
    gc.collect()  # Each search has left a store open.
    machine.exclude([])
    assert machine.safe and machine.safe <= machine.words_in(served())
