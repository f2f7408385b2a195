import re
import time

import pytest

from counsel.store import keys
from counsel.store.connection import open_store
from counsel.web import rate_limits, signin
from counsel.web.gate import BODY_LIMIT
from tests.support.served import api_server, client, new_key

INGEST = {"/v1/sessions", "/v1/sessions/{id}/events", "/v1/sessions/{id}/summarize"}


def needed(method, path):
    """The scope that the docs promise, worked out apart from the app's own declarations."""
    if method == "post" and path in INGEST:
        return "ingest"
    is_for_admins = path.startswith("/v1/keys") or path.endswith("/whole")
    return "read" if method == "get" and not is_for_admins else "admin"


def signed_in(api, code=None, held=""):
    code = code or signin.new_code("secret of this test")
    return client(api.url, held).post("/sign-in", json={"code": code})


def test_every_route_refuses_a_missing_wrong_revoked_or_narrow_key(api):
    anyone = api.client()
    paths = anyone.get("/openapi.json").json()["paths"]
    assert [path for path in paths if not path.startswith("/v1/")] == ["/health"]
    revoked, secret = keys.create(open_store(), "old", ["admin"])
    keys.revoke(open_store(), revoked.id)
    scoped = {scope: new_key(scope) for scope in keys.SCOPES}
    routes = [(method, path) for path in paths if path != "/health" for method in paths[path]]
    assert len(routes) >= 20
    for method, path in routes:

        def status(key, method=method, path=path):
            # The body is not JSON, so that a refusal shows that the key was checked first.
            url, headers = re.sub(r"{\w+}", "77", path), {"x-api-key": key}
            with anyone.stream(method, url, headers=headers, content=b"{") as answer:
                return answer.status_code

        assert [status(key) for key in ("", "counsel_wrong", secret)] == [401] * 3, path
        for scope, key in scoped.items():
            is_enough = scope in ("admin", needed(method, path))
            assert (status(key) not in (401, 403)) if is_enough else status(key) == 403, path
        assert paths[path][method]["security"][0] == {"HTTPBearer": [needed(method, path)]}


def test_a_key_works_in_either_header_and_not_in_the_address(api):
    key, anyone = new_key("read"), api.client()
    for header in ({"Authorization": f"Bearer {key}"}, {"authorization": f"bearer  {key}"}):
        assert anyone.get("/v1/lessons", headers=header).status_code == 200
    assert anyone.get("/v1/lessons", headers={"X-API-Key": key}).status_code == 200
    refused = anyone.get("/v1/lessons", params={"key": key, "x-api-key": key})
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


def test_the_page_and_the_docs_need_no_key_and_hold_no_data(world, api):
    world.save(session := world.session().prompt("the secret plan"))
    world.store()
    anyone = api.client()
    pages = [anyone.get(path) for path in ("/", "/docs", f"/sessions/{session.id}")]
    assert {(page.status_code, page.text) for page in pages} == {(200, pages[0].text)}
    assert "script-src 'self';" in pages[0].headers["content-security-policy"]
    assert anyone.get("/health").json()["status"] == "ok"
    assert anyone.get("/static/main.js").headers["content-type"].startswith("text/javascript")
    assert anyone.get("/static/%2e%2e/app.py").status_code == 404


def test_a_key_is_shown_once_stored_hashed_and_refused_once_revoked(world, api):
    admin = api.client("admin")
    made = admin.post("/v1/keys", json={"name": " reports ", "scopes": ["read"]}).json()
    reader = client(api.url, made["key"])
    assert reader.get("/v1/sessions").status_code == 200
    assert made["key"] not in admin.get("/v1/keys").text + world.run("keys").stdout
    stored = b"".join(path.read_bytes() for path in world.state.glob("counsel.db*"))
    assert b"reports" in stored and made["key"][-40:].encode() not in stored
    assert admin.delete(f"/v1/keys/{made['id']}").json()["revoked"]
    assert reader.get("/v1/sessions").status_code == 401
    assert admin.delete(f"/v1/keys/{2**70}").status_code == 404


def test_counsel_keys_manages_the_same_keys(world, api):
    secret = world.run("keys", "create", "[b]bot", "--scope", "Read, ingest").stdout.strip()
    assert client(api.url, secret).get("/v1/sessions").status_code == 200
    assert "[b]bot" in world.run("keys", "list").stdout
    assert world.json("keys")[0]["scopes"] == ["ingest", "read"]
    world.run("keys", "revoke", 1)
    assert client(api.url, secret).get("/v1/sessions").status_code == 401
    assert "no key 9" in world.run("keys", "revoke", 9, exit=1).stderr
    world.run("keys", "create", "bot", "--scope", "root", exit=2)


def test_limits_are_per_key_and_never_trip_the_dashboard(world):
    world.settings("rate_limit = 2")
    with api_server() as api:
        usual, other = (api.client("read", rate_limit=None) for _ in range(2))
        own = api.client("read", rate_limit=3)
        dashboard = client(api.url, signed_in(api).json()["token"])

        def served(caller):
            return sum(caller.get("/v1/lessons").is_success for _ in range(5))

        assert [served(caller) for caller in (usual, other, own, dashboard)] == [2, 2, 3, 5]
        refused = usual.get("/v1/lessons")
        assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 30


def test_an_allowance_refills_evenly_and_only_up_to_a_minute(monkeypatch):
    allowances, now = rate_limits.Allowances(), [0.0]
    monkeypatch.setattr(rate_limits.time, "monotonic", lambda: now[0])
    for now[0], waits in [(0, [0, 0, 30]), (31.5, [0, 29]), (3600, [0, 0, 30])]:
        assert [allowances.spend(1, 2) for _ in waits] == waits


def test_other_hosts_and_origins_are_refused_even_with_a_key(api):
    admin, port = api.client("admin"), api.url.rpartition(":")[2]
    for headers, status in [
        ({"Host": f"rebound.example:{port}"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": api.url}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),  # through a tunnel
    ]:
        for path in ("/", "/health", "/v1/keys"):
            answer = admin.get(path, headers=headers)
            assert answer.status_code == status, headers
            assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(api, chunked):
    body, writer = b'{"title": "%s"}' % (b"x" * BODY_LIMIT), api.client("ingest")
    answer = writer.post("/v1/sessions", content=iter([body]) if chunked else body)
    assert (answer.status_code, answer.json()["error"]) == (413, "The body is over 8 MB.")


def test_a_link_works_once_and_a_second_party_signs_the_first_out(api):
    code = signin.new_code("secret of this test")
    token = signed_in(api, code).json()["token"]
    assert signed_in(api, code, held=token).json()["token"] == token  # the same browser again
    assert client(api.url, token).get("/v1/keys").status_code == 200
    assert client(api.url, code).get("/v1/keys").status_code == 401
    assert signed_in(api, code).status_code == 401
    assert client(api.url, token).get("/v1/keys").status_code == 401


def test_an_old_altered_or_foreign_link_is_refused(api, monkeypatch):
    with monkeypatch.context() as patch:
        then = time.time() - signin.LINK_SECONDS - 2
        patch.setattr(signin.time, "time", lambda: then)
        old = signin.new_code("secret of this test")
    for code in (old, f"9{old}", signin.new_code("an earlier run"), "é.é.é", "."):
        assert signed_in(api, code).status_code == 401
