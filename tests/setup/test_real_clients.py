"""For setups made at random, counsel says what each real client puts into its first request.

To try more of them: LOADING_SEEDS=0-200 pytest tests/setup/test_real_clients.py
"""

import os
import re
import shutil
from collections import Counter

import pytest

from counsel.setup.project import Setup
from counsel.setup.token_counts import listing
from tests.support.first_request import PROGRAMS, first_request
from tests.support.generated_setups import MARK, Generated

SEEDS = {"claude-code": 6, "codex": 3, "copilot": 1, "opencode": 1, "gemini": 1}
ASKED = os.environ.get("LOADING_SEEDS")
RUNS = [
    (agent, seed)
    for agent, most in SEEDS.items()
    for seed in (range(*map(int, ASKED.split("-"))) if ASKED else range(most))
]
INSTALLED = {program for program in PROGRAMS.values() if shutil.which(program)}


def said_to_be_sent(world, made, agent):
    setup = Setup(world.store(), str(made.start))
    setup.agents = [agent]
    texts = [text for file in setup.files for text in file.sent_by(agent)]
    hooks = (hook for hook in setup.config.hooks if hook.event.lower() == "sessionstart")
    return "\n".join([*texts, *listing(setup, agent), *(hook.command for hook in hooks)])


def marks_in(text):
    """Claude Code's notice of a cut quotes the first line that it left out."""
    return Counter(MARK.findall(re.sub(r"starting at line \d+ \(.*", "", text)))


@pytest.mark.parametrize(("agent", "seed"), RUNS)
def test_counsel_loads_what_the_client_loads(world, tmp_path_factory, agent, seed):
    if PROGRAMS[agent] not in INSTALLED and agent not in ("claude-code", "codex"):
        pytest.skip(f"{PROGRAMS[agent]} is not on PATH")
    world.needs("node")
    world.needs(PROGRAMS[agent])
    made = Generated(world.home, seed, agent)
    said = marks_in(said_to_be_sent(world, made, agent))
    scratch = tmp_path_factory.getbasetemp() / "clients"
    sent = marks_in(first_request(agent, world.home, made.start, scratch))

    def where(marks):
        files = [path for path in world.home.rglob("*") if marks and path.is_file()]
        texts = {str(path.relative_to(world.home)): path.read_bytes() for path in files}
        return {
            n: own[:3] for n, t in texts.items() if (own := [m for m in marks if m.encode() in t])
        }

    assert {"missed": where(sent - said), "not sent": where(said - sent)} == {
        "missed": {},
        "not sent": {},
    }
