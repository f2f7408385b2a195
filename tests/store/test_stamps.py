from counsel.store import stamps
from counsel.store.stamps import Stamp


def test_data_holds_only_for_its_own_basis_project_and_position(world):
    db = world.store()
    Stamp("audit", "rules", 1, project="/a").keep(db, 7)
    assert Stamp("audit", "rules", 1, project="/a").holds(db, 7)
    assert not Stamp("audit", "rules", 1, project="/a").holds(db, 8)
    assert Stamp("audit", "rules", 1, project="/a").reached(db) == 7
    assert Stamp("audit", "rules", 2, project="/a").reached(db) is None
    assert Stamp("audit", "rules", 1, project="/b").reached(db) is None


def test_dropping_one_name_leaves_the_others(world):
    db, kept = world.store(), [Stamp("rules", project="/a"), Stamp("vectors")]
    for stamp in kept:
        stamp.keep(db)
    stamps.drop_all(db, "rules")
    assert [stamp.holds(db) for stamp in kept] == [False, True]
