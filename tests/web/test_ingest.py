import json

import pytest

from counsel.core import clock
from tests.support.served import api_server

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
USAGE = {"model": "claude-sonnet-4-5", "input": 1000, "output": 1000}


def add(writer, *events, session="run"):
    return writer.post(f"/v1/sessions/{session}/events", json={"events": events})


def said(seq, text="hello", **more):
    return {"seq": seq, "kind": "prompt", "text": text, **more}


@pytest.fixture
def writer(api):
    made = api.client("ingest", "read")
    assert made.post("/v1/sessions", json={"id": "run", "project": "/srv/shop"}).status_code == 201
    return made


def test_an_ingested_session_is_on_record_like_any_other(world, writer):
    add(
        writer,
        said(0, "Fix the cart"),
        {"seq": 1, "kind": "call", "tool": "edit_file", "path": "/srv/shop/cart.py"},
        {"seq": 2, "kind": "call", "text": "pytest", "exit_code": 1, "output": "Error: no cart"},
        {"seq": 3, "kind": "reply", "text": "Done.", "usage": USAGE},
    ).raise_for_status()
    summary = writer.post("/v1/sessions/run/summarize").json()
    assert (summary["id"], summary["title"]) == ("api-run", "Fix the cart")
    assert summary["totals"]["cost_usd"] == pytest.approx(0.018)
    assert "cart.py" in summary["recap"]
    assert writer.get("/v1/sessions/run").json() == summary == world.json("show", "api-run")
    calls = [(event.action, event.outcome) for event in world.events() if event.kind == "call"]
    assert calls == [("write", "ok"), ("test", "failed")]


def test_the_first_event_of_each_seq_stands(world, writer):
    first = add(writer, said(2, "b"), said(1, "a", usage=USAGE), said(2, "twice"))
    again = add(writer, said(1, "changed", usage=USAGE | {"input": 9999}), said(3, "c"))
    assert (first.json(), again.json()) == (
        {"stored": 2, "repeated": 1},
        {"stored": 1, "repeated": 1},
    )
    assert [event.text for event in world.events()] == ["a", "b", "c"]
    assert world.json("usage")["totals"]["input"] == 1000
    restarted = writer.post("/v1/sessions", json={"id": "run", "project": "/elsewhere"})
    assert (restarted.status_code, restarted.json()) == (200, {"id": "api-run"})
    assert writer.get("/v1/sessions/api-run").json()["project"] == "/srv/shop"


def test_a_bad_event_is_named_and_none_of_its_batch_is_stored(world, writer):
    for bad in ({"kind": "dream"}, {"at": "soon"}, {"txt": "x"}, {"seq": -1}, {"millis": 2**70}):
        answer = add(writer, said(0), said(1) | bad)
        assert answer.status_code == 422
        assert answer.json()["problems"][0]["at"][:4] == ["body", "events", 1, *bad]
    assert add(writer, *map(said, range(1001))).status_code == 422
    assert add(writer, said(0), session="other").status_code == 404
    assert world.events() == []


def test_times_and_text_are_read_as_clients_write_them(world, writer):
    stamps = ["2026-12-01T10:00:00Z", "2026-12-01 11:00+01:00", 1796119200, 1796119200000]
    events = [said(n, "cut \ud83d", at=stamp) for n, stamp in enumerate(stamps)]
    body = b"\xef\xbb\xbf" + json.dumps({"events": events}).encode()
    # This is the type that `curl -d` sends.
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    writer.post("/v1/sessions/run/events", content=body, headers=headers).raise_for_status()
    stored = {(clock.iso(event.at), event.text) for event in world.events()}
    assert stored == {("2026-12-01T10:00:00Z", "cut \ufffd")}


def test_a_secret_in_any_field_is_never_stored_or_repeated(world, writer):
    fields = ("id", "agent", "title", "project", "user", "branch")
    started = writer.post("/v1/sessions", json=dict.fromkeys(fields, TOKEN))
    call = dict.fromkeys(("text", "tool", "path", "output", "actor"), TOKEN)
    call |= {"seq": 0, "kind": "call", "outcome": "failed", "usage": {"model": TOKEN}}
    answers = [started, add(writer, call, session=TOKEN), add(writer, said(1) | {TOKEN: TOKEN})]
    answers += [writer.get(f"/v1/sessions/{name}") for name in (TOKEN, f"x/{TOKEN}")]
    assert [answer.status_code for answer in answers] == [201, 200, 422, 200, 404]
    stored = b"".join(path.read_bytes() for path in world.state.glob("counsel.db*"))
    everything = stored.decode("latin-1") + "".join(answer.text for answer in answers)
    assert "[redacted:github-token]" in everything and TOKEN[4:].lower() not in everything.lower()
    other = writer.post("/v1/sessions", json={"id": TOKEN[:-1] + "9"})
    assert other.status_code == 201 and other.json() != started.json()


def test_no_key_can_alter_a_session_that_came_from_a_log(world, api):
    logged, later = world.session().prompt("mine"), world.session().prompt("later")
    lookalike = world.session(name="api-gateway").prompt("also mine")
    world.save(logged, lookalike)
    before, admin = world.events(), api.client("admin")
    for session in (logged.id, "api-gateway", "gateway"):
        assert add(admin, said(0), session=session).status_code == 403
        assert admin.post(f"/v1/sessions/{session}/summarize").status_code == 403
    assert admin.post("/v1/sessions", json={"id": "gateway", "title": "x"}).status_code == 403
    assert world.events() == before
    admin.post("/v1/sessions", json={"id": later.id}).raise_for_status()
    world.save(later)
    add(admin, said(0), session=later.id).raise_for_status()
    assert [event.text for event in world.events() if event.session == later.id] == ["later"]


def test_one_ingest_key_cannot_write_or_read_the_session_of_another(api, writer):
    other = api.client("ingest")
    assert add(other, said(0)).status_code == 403
    assert other.post("/v1/sessions/run/summarize").status_code == 403
    assert other.post("/v1/sessions", json={"id": "run"}).status_code == 403
    assert add(api.client("admin"), said(0)).status_code == 200


def test_an_excluded_project_is_not_recorded(world):
    world.settings(f'exclude = ["{world.project}"]')
    with api_server() as api:
        given = {"project": f"{world.project}/src"}
        assert api.client("ingest").post("/v1/sessions", json=given).status_code == 403
    assert world.json("sessions") == []


def test_an_exclusion_holds_from_the_next_request_and_for_work_done_from_outside(world, writer):
    world.save(world.session(name="private").prompt("zebrafish"))
    world.store()
    assert writer.get("/v1/sessions/private").status_code == 200
    world.settings(f'exclude = ["{world.project}"]')
    assert writer.get("/v1/sessions/private").status_code == 404
    add(writer, said(0), said(1, f"cat {world.project}/zebrafish", kind="call"))
    assert "zebrafish" not in writer.get("/v1/sessions/api-run/events").text
    assert [event.text for event in world.events()] == ["hello"]


def test_ingested_friction_becomes_advice(world, writer):
    for day in (1, 2, 3):
        call = {"kind": "call", "at": clock.now() - day * clock.DAY}
        given = {"id": f"d{day}", "project": str(world.project), "started": call["at"]}
        writer.post("/v1/sessions", json=given)
        failed = {"seq": 0, "text": "pytest -x", "output": "bash: pytest: command not found"}
        worked = {"seq": 1, "text": "uv run pytest -x", "output": "4 passed"}
        add(writer, call | failed | {"exit_code": 127}, call | worked, session=f"d{day}")
    assert "uv run pytest" in world.advice()[0]["title"]


@pytest.mark.parametrize(
    "project", ["/a\0b", "/" + "a" * 4000, "", "shop", "C:\\work\\shop"], ids=len
)
def test_a_project_that_is_no_folder_here_breaks_no_report(world, api, project):
    admin = api.client("admin")
    admin.post("/v1/sessions", json={"id": "run", "project": project}).raise_for_status()
    add(admin, said(0)).raise_for_status()
    assert world.json("report", "--no-judge")["coverage"]["prompts"] == 1
