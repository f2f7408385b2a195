"""What a sweep with no judge finds on the open practice histories. The scores may not fall."""

import json
import subprocess
import sys

import pytest

from tests.support.world import SHARED

# With no repository, a project has only its instruction files. For each history: the key items
# that have to be touched, and how many suggestions may touch none.
SCORES = {
    "agent-tail": (set(), 0),
    "bmad-module-skill-forge": (set(), 0),
    "cc-backend": (set(), 0),
    "chkit": ({"worktree-setup"}, 0),
    "cipher-box": (set(), 0),
    "code-insights": ({"release-step-cd-cli", "gh-pr-diff-stat"}, 0),
    "forge": ({"lib-runs-zero-tests", "cwd-left-in-ui"}, 0),
    "git-sync": ({"codex-sandbox-go", "zsh-unquoted-globs"}, 0),
    "monodreams": ({"zsh-not-bash"}, 0),
}


def tool(name, *args, **options):
    command = [sys.executable, SHARED / "tools" / name, *args]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.timeout(300)
@pytest.mark.parametrize("name", SCORES)
def test_the_scores_hold(world, histories, name):
    world.lay_out_history(histories / name)
    world.run("sweep", "--full", "--no-judge")
    ledger, key = world.run("ledger", "--json").stdout, SHARED / f"practice/keys/{name}.json"
    score = json.loads(tool("score_advice.py", key, input=ledger))
    touched, most_unmatched = SCORES[name]
    assert set(score["touched"]) >= touched
    assert len(score["unmatched"]) <= most_unmatched
    assert score["repeats"] == []
