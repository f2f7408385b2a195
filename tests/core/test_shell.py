import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.core.events import SHELL, Event
from counsel.core.matching.commands import action_of
from counsel.core.matching.failures import masked_failure
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import command_matches


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cd web && CI=1 timeout 60 npm run test:unit 2>&1 | tail -5", "test"),
        ("uv run python -m pytest -x", "test"),
        ("fnm exec --using=24 -- corepack pnpm exec vitest run x", "test"),
        ("wrapper bun run lint:fix", "check"),
        ("cargo build --release", "build"),
        ("git commit -m 'run pytest'", "git"),
        ("pip install pytest", "command"),
        ("cat > a.py <<'EOF'\npytest\nEOF", "write"),
        ("sed -n 1,5p a.py | grep x", "read"),
        ("rg pytest tests/", "search"),
        ("ls -la", "discover"),
        ("curl -s localhost | jq .", "web"),
    ],
)
def test_a_command_is_classified_by_what_it_is_run_for(command, action):
    assert action_of(command) == action


@pytest.mark.parametrize(
    ("command", "pattern", "matches"),
    [
        ("cd x && FOO=1 tool bun test | tail", "tool bun", True),
        ("git push origin main --force", "git push --force", True),
        ("git push --force-with-lease", "git push --force", False),
        ("echo 'tool bun test'", "tool bun", False),
        ('git commit -m "$(cat <<\'EOF\'\nsay "no" to (\ntool bun\nEOF\n)"', "tool bun", False),
        ("cat <<EOF\ntool bun\nEOF\ntool bun test", "tool bun", True),
        ("# tool bun\nls", "tool bun", False),
        ("kubectl -n prod --quiet delete pod x", "kubectl delete", True),
        ("kubectl -n prod get delete", "kubectl delete", False),
        ("tool bundle", "tool bun", False),
        (".venv/bin/pytest", "pytest", True),
    ],
)
def test_a_pattern_matches_steps_and_never_quoted_text(command, pattern, matches):
    assert command_matches(command, pattern) is matches


def test_the_working_form_does_not_match_the_wrong_one_inside_it():
    working = "source .venv/bin/activate && pytest"
    matcher = Matcher(commands=["pytest"], unless=working)
    for command, matches in (("pytest -x", True), (f"{working} -x", False)):
        call = Event("s", "call", 0, command, SHELL)
        assert matcher.matches(call) is matches


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("tool x 2>&1 | tail", "error: unrecognized subcommand 'x'", True),
        ("pytest | tail -1", "2 failed, 3 passed in 1s", True),
        ("pytest | tail -1", "error: logged by a test\n0 failed, 3 passed", False),
        ("cat log.txt | head", "error: unknown option 'x'", False),
        ("grep -rn 'command not found' . | head", "a.sh:3: echo command not found", False),
        ("tool x", "error: unrecognized subcommand 'x'", False),
    ],
)
def test_a_failure_is_seen_behind_a_pipe_but_not_in_text_that_mentions_one(command, output, failed):
    assert masked_failure(command, output) is failed


@given(
    st.lists(st.sampled_from([*"ab \n\t\r'\"\\|&;()<>$#=-", "<<E", "$(cat <<E\n", "\nE"])).map(
        "".join
    )
)
def test_any_text_can_be_split_and_classified(command):
    assert all(step.words for step in steps(command))
    assert action_of(command)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("make 2>&1", [["make"]]),
        (
            'git commit -m"a b" && echo "$(date)"',
            [["git", "commit", '-m"a b"'], ["echo", '"$(date)"']],
        ),
        ("ls a" + " " * 19_000, [["ls", "a"]]),
    ],
    ids=["redirect", "quotes", "spaces"],
)
def test_a_word_ends_only_where_the_shell_ends_it(command, words):
    assert [step.words for step in steps(command)] == words
