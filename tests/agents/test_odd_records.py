"""What tests/fuzz/readers.py has found."""

from tests.support.habits import files_in
from tests.support.rollouts import Rollout

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_secret_in_an_id_is_not_stored(world):
    session = world.session(isSidechain=True, agentId=f"a {SECRET}").run("ls")
    session.records[0]["message"]["content"][0]["id"] = SECRET
    world.save(session)
    Rollout(world).add("response_item", type="function_call", name="x", call_id=SECRET).save()
    assert [event.kind for event in world.events()] == ["call", "call"]
    assert not any(SECRET.encode() in data for data in files_in(world.state).values() if data)


def test_a_folder_that_no_disk_could_have_stops_no_sync(world):
    world.save(world.session(project="/a\0b").prompt("Go."))
    assert [event.text for event in world.events()] == ["Go."]
