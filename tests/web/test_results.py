"""The score on the first page, and a failed fix's card."""

import os
from unittest import mock

from counsel.core import clock
from counsel.core.trials import Steps, Trial
from counsel.store import ledger
from counsel.trials.trial import keep
from tests.support.fixes import do
from tests.support.habits import bare_pytest, diagnosis, proper_pytest
from tests.support.outcomes import ruled
from tests.web.driving import PHONE, copied, fits

HINT = {"kind": "hint", "error": "pytest: command not found", "text": "Run `uv run pytest`."}


def three_weeks_of(world, script):
    # Freezing time would also stop the server's own clock.
    with mock.patch.dict(os.environ, COUNSEL_NOW=clock.iso(clock.now() - 21 * clock.DAY)):
        ruled(world)
    world.habit(script, range(1, 21))


def test_the_page_and_the_api_give_what_the_command_gives(world, api, visit, expect):
    three_weeks_of(world, proper_pytest)
    printed = world.json("results")
    with api.client("read") as client:
        answer = client.get("/v1/results").json()
    assert answer["saved"] == printed["saved"]
    assert answer["items"][0].items() >= printed["fixes"][0].items()
    page = visit("/")
    row = page.get_by_role("table", name="Fixes").get_by_role("row").last
    for words in ("adopted", "10 of 20", "0 of 20", "7 calls", "tokens"):
        expect(row).to_contain_text(words)
    expect(row.get_by_role("img").locator("i")).to_have_count(len(printed["fixes"][0]["rates"]))
    expect(page.locator(".greeting")).to_contain_text("an estimated 7 calls")
    page.set_viewport_size(PHONE)
    assert fits(page)


def test_a_lapsed_fix_shows_the_judges_remedy_and_its_command(world, visit, expect):
    three_weeks_of(world, bare_pytest)
    world.judge({"answer": diagnosis("did not work", HINT, why="The rule comes too early.")})
    world.run("report")
    page = visit("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("1 fix is not working")
    expect(page.locator(".card .notice")).to_contain_text("The rule comes too early.")
    expect(page.locator(".card")).to_contain_text("Stronger · Add a hint")
    assert copied(page, page.locator(".results .command").first) == "counsel do 1 --stronger"


def test_a_trial_shows_on_the_card_and_in_the_results(world, visit, expect):
    world.habit(bare_pytest)
    world.advice()
    page = visit("/")
    expect(page.locator(".card .trial")).to_contain_text("run counsel try 1")
    key = ledger.existing(db := world.store(), 1).remedy.key
    keep(db, 1, Trial("helps", "", 3, Steps(mistakes=5), Steps(right=5), remedy=key))
    expect(page.locator(".card .trial")).to_contain_text("Helps: wrong in 5 of 5")
    do(world, 1)
    world.run("results")
    expect(page.get_by_role("table", name="Fixes")).to_contain_text("trial: helps")
