import pytest

from counsel.core.matching.matcher import Matcher


@pytest.mark.parametrize(
    ("command", "is_named"),
    [("ls App", True), ("cat App/a.cs", True), ("ls App.Core", False), ("ls Apple App_x", False)],
)
def test_a_path_is_not_named_by_a_longer_name(world, command, is_named):
    world.save(world.session().run(command))
    (call,) = world.events()
    assert Matcher(names="App").matches(call, "") == is_named
