"""Finding a command, in the first five minutes."""

import re

from counsel.cli.help_groups import GROUPS, NAMES


def described(text):
    return re.findall(r"^  (\w+)  +[A-Z]", text, re.MULTILINE)


def test_help_describes_a_dozen_commands_on_one_screen_and_names_the_rest(world):
    text = world.run("--help").stdout
    assert described(text)[:3] == ["report", "try", "do"]
    assert len(described(text)) == 12
    assert len(text.splitlines()) <= 32
    assert set(NAMES) <= set(re.findall(r"\w+", text))


def test_each_group_can_be_listed_and_all_at_once(world):
    for group, names in GROUPS.items():
        assert described(world.run("help", group).stdout) == names.split()
    assert described(world.run("help", "all").stdout) == list(NAMES)
    assert not GROUPS.keys() & NAMES


def test_help_explains_one_command_as_its_own_option_does(world):
    assert world.run("help", "ledger", "add").stdout == world.run("ledger", "add", "--help").stdout
    assert world.run("help").stdout == world.run("--help").stdout


def test_a_slip_of_the_finger_is_answered_with_the_nearest_name(world):
    assert "Did you mean report?" in world.run("reprot", exit=2).stderr
    assert "Did you mean history?" in world.run("help", "histroy", exit=2).stderr
    assert "counsel help all" in world.run("help", "ledger", "zzz", exit=2).stderr
