"""Slips of the hand, signing out and the API's examples, in Chromium."""

import subprocess

from tests.support.habits import bare_pytest
from tests.support.served import client, new_key
from tests.web.driving import PHONE, open_at


def test_a_double_click_does_not_revoke_a_key_and_a_blank_name_is_explained(api, visit, expect):
    secret = new_key("read")
    page = visit("/keys")
    page.set_viewport_size(PHONE)
    revoke = page.get_by_role("button", name="Revoke")
    expect(revoke).to_be_in_viewport(ratio=1)
    revoke.dblclick(delay=60)
    page.get_by_label("Name").fill("   ")
    page.get_by_role("button", name="Create key").click()
    expect(page.get_by_role("alert")).to_contain_text("Give the key a name")
    assert client(api.url, secret).get("/v1/sessions").status_code == 200


def test_a_mistyped_address_is_explained_and_signing_out_ends_the_token(api, visit, expect):
    page = visit("/sessions/%E0", allowed="422|401")
    expect(page.locator("main")).to_contain_text("There is no such page")
    for path, words in [
        ("/sessions?since=20270-01-01", "a year of four digits"),
        ("/suggestions/abc", "There is no such page"),
        ("/sessions?sort=oldest", "a “sort” that cannot be used"),
    ]:
        open_at(page, path)
        expect(page.locator("main")).to_contain_text(words)
    signed_in = client(api.url, page.evaluate("localStorage.token"))
    assert signed_in.get("/v1/keys").status_code == 200
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".empty")).to_contain_text("Sign in from your terminal")
    assert signed_in.get("/v1/keys").status_code == 401


def test_every_example_runs_as_it_is_pasted(world, api, visit, expect):
    world.needs("curl")
    world.habit(bare_pytest)
    world.advice()
    page = visit("/docs")
    expect(page.locator(".command code", has_text="/v1/rules?project=")).to_be_attached()
    expect(page.locator(".command code", has_text="/1/preview")).to_be_attached()
    unfilled = page.locator("details", has_text="to get the command")
    expect(unfilled.locator("summary > code")).to_contain_text(
        ["commands", "edit", "snooze", "decision", "keys"]
    )
    for route in unfilled.filter(has_text="/v1/suggestions/").element_handles():
        route.query_selector("summary").click()
        route.query_selector("input").fill("1")
    commands = page.locator(".command code").all_text_contents()
    # The stream never ends.
    script = [f"{line} | grep -m1 data:" if "/live" in line else line for line in commands]
    script = ['curl() { command curl -s --fail-with-body --max-time 2 "$@"; }', *script]
    done = subprocess.run(["bash", "-exc", "\n".join(script)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-300:] + done.stdout[-300:]
    assert len(commands) > 20 and world.json("ledger", "show", 1)["status"] == "accepted"
