import json
import random
from itertools import count, product

from counsel.detect.signals import interleaved
from counsel.store import ledger, record
from tests.support.habits import bare_pytest, old_file, proper_pytest
from tests.support.served import client, new_key

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_the_api_gives_the_figures_that_the_commands_do(world, api):
    world.habit(lambda session: bare_pytest(session.prompt("mend the basket")))
    world.habit(proper_pytest, days=[40], project=world.root / "blog")
    listed, reader = world.json("sessions"), api.client("read")
    assert reader.get("/v1/sessions").json() == {"items": listed, "total": 4, "next": None}
    totals = reader.get("/v1/stats/overview", params={"project": "shop"}).json()["totals"]
    assert totals == world.json("usage", "--project", "shop")["totals"]
    assert reader.get("/v1/sessions", params={"days": 30}).json()["total"] == 3
    for path, project in product(("sessions", "rules", "lessons"), ("nowhere", "a\0b")):
        assert reader.get(f"/v1/{path}", params={"project": project}).status_code == 422
    hits = reader.get("/v1/search", params={"q": "basket", "limit": 2}).json()
    assert ([hit["title"] for hit in hits["items"]], hits["next"]) == (["mend the basket"] * 2, 2)


def test_pages_cover_every_event_once(world, api):
    session = world.session(name="odd id")
    for number in range(7):
        session.prompt(f"step {number}")
    world.save(session.edit("a.py"))
    events, reader, seen, offset = world.events(), api.client("read"), [], 0

    def page(**query):
        return reader.get("/v1/sessions/odd id/events", params=query).json()

    while offset is not None:
        found = page(limit=3, offset=offset)
        seen, offset = seen + [item["id"] for item in found["items"]], found["next"]
    assert seen == [event.id for event in events]
    assert page(around=events[5].id, limit=1)["offset"] == 5
    assert page(only="write")["items"] == page(file="a.py")["items"] == page(offset=7)["items"]


def test_a_dry_run_and_a_decision_change_no_file(world, api):
    world.habit(bare_pytest)
    old_file(world.project / "CLAUDE.local.md", f"Deploy with {TOKEN}\n\n- Run `pytest`.\n")
    world.advice()
    admin = api.client("admin")
    files = {path: path.read_bytes() for path in world.project.rglob("*") if path.is_file()}
    preview = admin.get("/v1/suggestions/1/preview").json()["preview"]
    assert "uv run pytest" in preview and "Deploy with [redacted:" in preview
    assert admin.post("/v1/suggestions/1/accept").json()["words"]["command"] == "counsel do 1"
    assert admin.post("/v1/suggestions/1/apply").status_code == 422
    assert admin.post("/v1/suggestions/9/accept").status_code == 404
    assert admin.get("/v1/lessons").json()["markdown"] == world.run("lessons").stdout
    admin.post("/v1/suggestions/1/dismiss").raise_for_status()
    assert admin.post("/v1/suggestions/1/accept").status_code == 409
    assert files == {path: path.read_bytes() for path in world.project.rglob("*") if path.is_file()}
    assert ledger.attempts(world.store()) == []


def test_a_kept_audit_follows_an_edit_at_once_and_new_work_soon(world, api):
    old_file(world.project / "CLAUDE.md", "- Never run `git push --force`.\n")
    world.save(world.session().run("git push --force"))
    db, reader = world.store(), api.client("read")

    def audited():
        found = reader.get("/v1/rules", params={"project": "shop"}).json()
        return [rule["broken"] for rule in found["items"]], found["behind"]

    assert audited() == ([1], False)
    world.save(world.session().run("git push --force"))
    world.store()
    assert audited() == ([1], True)
    api.site.audits.catch_up(db, api.site.window)
    assert audited() == ([2], False)
    (world.project / "CLAUDE.md").write_text("")
    assert audited() == ([], False)


def test_the_stream_names_what_grew_and_ends_when_its_key_is_revoked(world, api):
    with client(api.url, new_key("read")).stream("GET", "/v1/live") as stream:
        messages = (json.loads(line[5:]) for line in stream.iter_lines() if line[:5] == "data:")
        assert next(messages)["sessions"] is None
        world.save(session := world.session().prompt("hello"))
        world.store()
        assert next(messages)["sessions"] == [session.id]
        world.run("keys", "revoke", 1)
        assert list(messages) == []


def test_an_order_that_is_extended_equals_one_made_afresh(world, api):
    chance, reader, seq = random.Random(7), api.client("admin"), count()
    reader.post("/v1/sessions", json={"id": "s"}).raise_for_status()
    for step in range(25):
        times = (1_700_000_000 + 10 * step + chance.uniform(-12, 9) for _ in range(3))
        actors = (chance.choice(["", "a", "b"]) for _ in count())
        new = [{"seq": next(seq), "kind": "reply", "at": t, "actor": next(actors)} for t in times]
        reader.post("/v1/sessions/s/events", json={"events": new}).raise_for_status()
        served = [event["id"] for event in reader.get("/v1/sessions/s/events").json()["items"]]
        assert served == [event.id for event in interleaved(record.events_of(api.site.db, "api-s"))]
