from counsel.remedies import hook_command
from counsel.upkeep.hook_runs import hook_failure, status_line_failure


def test_doctor_notices_a_hook_that_only_seems_to_succeed(world, monkeypatch):
    assert (hook_failure(world.state), status_line_failure(world.state)) == ("", "")
    monkeypatch.setattr(hook_command, "_PACKAGE", world.root / "counsel")
    world.claude.mkdir()
    world.run("setup", "--yes")
    said = world.run("doctor", exit=1).stdout
    assert "they do not run" in said
    assert "it does not run" in said
