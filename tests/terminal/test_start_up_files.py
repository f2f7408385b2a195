"""The recorder beside what people already have in their start-up files."""

import os
import subprocess

import pytest

from tests.support.terminals import SHELL_COMMAND, Terminal, settled, start_up_file

# The hooks choose their method by version, so a new bash can be made to use an old one's.
every_bash = pytest.mark.parametrize("bash", ["", "__counsel_version=500", "__counsel_version=302"])


def bash_version(world):
    ask = "echo $((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))"
    return int(subprocess.check_output([world.needs("bash"), "-c", ask]))


def texts():
    return [(command.text, output) for command, output in settled()]


@pytest.mark.parametrize("bash", ["", "__counsel_version=302"])
@pytest.mark.parametrize("control", ["", "ignoreboth", "ignoredups"])
def test_repeats_are_recorded_and_the_history_is_as_it_would_be(
    world, open_terminal, control, bash
):
    history = world.home / ".bash_history"
    history.write_text("old\nold\n")
    rc = f"{bash}\nHISTCONTROL={control}; HISTIGNORE='pwd:*exit'; PROMPT_COMMAND='history -a'"
    terminal = open_terminal(rc=rc)
    for line in ("", "echo a", "echo a", " echo hidden", "pwd", "echo b", "echo b", "echo b"):
        terminal.run(line)
    terminal.leave()
    a, b = (1, 1) if control and (bash or bash_version(world) < 404) else (2, 3)
    assert texts() == [("echo a", "a")] * a + [("echo b", "b")] * b
    assert (
        history.read_text().splitlines()[2:]
        == {
            "": ["echo a", "echo a", " echo hidden", "echo b", "echo b", "echo b"],
            "ignoreboth": ["echo a", "echo b"],
            "ignoredups": ["echo a", " echo hidden", "echo b"],
        }[control]
    )


@every_bash
def test_their_prompt_command_and_debug_trap_see_what_they_always_saw(world, open_terminal, bash):
    rc = f"""{bash}
    set -u; alias printf=false local=false; HISTCONTROL=ignorespace
    before() {{ [ "$BASH_COMMAND" = "$PROMPT_COMMAND" ] || echo "$BASH_COMMAND" >> ~/trapped; }}
    after() {{ echo "status $?"; history -n; }}
    PROMPT_COMMAND=after
    trap before DEBUG"""
    terminal = open_terminal(rc=rc)
    (world.home / "trapped").write_text("")
    assert b"status 3" in terminal.run("sh -c 'exit 3' last-word")
    terminal.run("")
    terminal.run(" echo 'from another window' >> ~/.bash_history")
    assert b"hidden" in terminal.run(" echo hidden")
    terminal.leave()
    assert texts() == [("sh -c 'exit 3' last-word", "")]
    trapped = (world.home / "trapped").read_text().splitlines()
    assert [line.split()[0] for line in trapped] == ["sh", "echo", "echo", "exit"]


@every_bash
def test_the_last_argument_and_statuses_reach_the_next_command(open_terminal, bash):
    terminal = open_terminal(rc=bash)
    terminal.run("false last-word")
    terminal.run("echo $? $_")
    terminal.run("false | true")
    terminal.run("echo ${PIPESTATUS[*]}")
    terminal.leave()
    assert [output for _, output in texts()] == ["", "1 last-word", "", "1 0"]


@every_bash
def test_their_prompt_and_the_rest_of_a_line_see_each_status_of_a_pipeline(open_terminal, bash):
    terminal = open_terminal(rc=bash + "\nPROMPT_COMMAND='echo -n \"[$? ${PIPESTATUS[*]}]\"'")
    assert b"[0 1 0]" in terminal.run("false | true")
    assert b"[3 0 1 3]" in terminal.run("true | false | sh -c 'exit 3'")
    assert b"[1 " in terminal.run("! true | true")
    assert b"<1 0>" in terminal.run('false | true; echo "<${PIPESTATUS[*]}>"')


def test_recording_survives_a_reloaded_bashrc_and_a_pasted_block(world, open_terminal):
    if bash_version(world) < 501:
        pytest.skip("needs bash 5.1")
    terminal = open_terminal(rc="PROMPT_COMMAND='echo -n \"[${PIPESTATUS[*]}]\"'")
    assert b"[1 0]" in terminal.run("false | true")
    terminal.run(" source ~/.bashrc")
    assert terminal.run("echo again").count(b"[0]") == 1
    terminal.type("\x1b[200~echo one; false\n echo hidden\necho two\x1b[201~\r")
    terminal.expect()
    terminal.run("(echo in a subshell)")
    terminal.leave()
    assert [(c.text, c.exit_code, output) for c, output in settled()][1:] == [
        ("echo again", 0, "again"),
        ("echo one; false", 1, "one"),
        ("echo two", 0, "two"),
        ("(echo in a subshell)", 0, "in a subshell"),
    ]


@pytest.mark.parametrize(
    ("shell", "rc", "reset", "after"),
    [
        ("bash", "__counsel_version=500", "PROMPT_COMMAND=:", []),
        ("bash", "__counsel_version=302", "PROMPT_COMMAND=:", [("echo next", "next")]),
        ("zsh", "", "precmd_functions=()", [("echo next", "next")]),
    ],
)
def test_when_the_hooks_are_removed_typing_is_not_taken_for_output(
    open_terminal, shell, rc, reset, after
):
    terminal = open_terminal(shell, rc)
    for line in (reset, " echo hidden", "echo next"):
        terminal.run(line)
    terminal.leave()
    assert texts() == [(reset, ""), *after]


def test_what_is_typed_to_an_inner_shell_is_not_kept_as_output(open_terminal):
    terminal = open_terminal()
    terminal.run("bash")
    terminal.run(" echo hidden")
    terminal.run("exit")
    terminal.run("exec bash")
    terminal.run(" echo hidden")
    terminal.leave()
    assert texts() == [("bash", ""), ("exec bash", "")]


def test_zsh_keeps_its_own_folder_hooks_and_history_options(world):
    world.needs("zsh")
    folder = world.home / "my zsh"
    folder.mkdir()
    rc = """setopt hist_ignore_space hist_reduce_blanks hist_ignore_all_dups no_unset
    before() { echo "about to run" }; after() { echo "status $?" }
    preexec_functions=(before); precmd_functions=(after)"""
    start_up_file(folder, "zsh", rc)
    terminal = Terminal([*SHELL_COMMAND, "zsh"], os.environ | {"ZDOTDIR": str(folder)})
    terminal.expect()
    assert b"status 1" in terminal.run("echo $ZDOTDIR; false")
    terminal.run("  echo   hidden")
    terminal.run("echo twice")
    terminal.run("echo twice")
    terminal.leave()
    assert texts() == [("echo $ZDOTDIR; false", str(folder))] + [("echo twice", "twice")] * 2


def test_a_login_bash_reads_the_profile(world, open_terminal):
    (world.home / ".bash_profile").write_text("WHO=profile; . ~/.bashrc")
    terminal = open_terminal(argv=[*SHELL_COMMAND, "--login", "bash"])
    terminal.run("echo $WHO")
    terminal.leave()
    assert texts() == [("echo $WHO", "profile")]
