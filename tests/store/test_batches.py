"""Working through sessions outside a transaction."""

from counsel.store import record
from counsel.store.batches import work_through


def test_what_was_worked_out_for_a_session_that_has_since_grown_is_not_kept(world):
    growing = world.session(name="growing").prompt("one")
    world.save(growing, world.session(name="still").prompt("two"))
    world.run("sync")
    db, kept = world.store(), {}

    def work(session, events, rest):
        if session.id == "growing":
            world.save(growing.prompt("three"))
            world.run("sync")
        return len(events)

    work_through(
        db,
        ["growing", "pruned", "still"],
        lambda session: (record.event_rows(db, session.id), None),
        work,
        lambda session, size: kept.update({session.id: size}),
    )
    assert kept == {"still": 1}
