"""Suggestions in Chromium: what is in force, and what can be done about it."""

import shutil

from counsel.core import clock
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from tests.support.fixes import do, planted
from tests.support.habits import bare_pytest, old_file, proper_pytest
from tests.support.served import served
from tests.web.driving import copied, dashboard, go

GUARD = Guard("Use uv.", "pytest")


def test_a_card_gives_each_state_with_its_command_and_keeps_a_dismissed_guard(world, visit, expect):
    number = planted(world, GUARD)
    apply, undo = f"counsel do {number}", f"counsel do {number} --undo"
    page = visit("/")

    def stands(state, *commands):
        expect(page.locator(".standing .badge")).to_have_text(state)
        expect(page.locator(".card .command code")).to_have_text(commands)

    stands("not applied", apply)
    do(world, number)
    stands("applied", undo)
    shutil.rmtree(world.state / "guards")
    stands("missing", apply, undo)
    do(world, number)
    stands("applied", undo)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".card-tags .badge")).to_have_text("dismissed")
    go(page, "Keys")
    go(page, "Counsel")
    expect(page.locator(".card .notice")).to_contain_text("stays in force")
    assert copied(page, page.locator(".card .command")) == undo
    do(world, number, "--undo")
    stands("undone")


def test_copy_gives_the_command_of_the_remedy_that_is_previewed(world, visit, expect):
    planted(world, Rule("Use uv."), GUARD)
    page = visit("/")
    page.get_by_role("button", name="Dry run").click()
    expect(page.locator(".card .command code")).to_have_text(["counsel do 1"])
    page.get_by_label("Remedy").select_option("stronger")
    expect(page.locator(".card .command code")).to_have_text(["counsel do 1 --stronger"])
    assert copied(page, page.locator(".card .command")) == "counsel do 1 --stronger"


def test_an_edit_a_setting_and_a_command_are_previewed_as_diffs(world, visit, expect):
    file = old_file(world.project / "CLAUDE.md", "Run `pytest`.\n")
    planted(world, Edit((Replacement(str(file), "Run `pytest`.", "Run `make`."),)))
    planted(world, Setting((Option("allow", "make lint"),)))
    planted(world, Command("ship", "Ship a branch.", "Ship $ARGUMENTS with care.", "[branch]"))
    page = visit("/")
    for number, added in enumerate(("Run `make`.", "Bash(make lint", "with care"), 1):
        card = page.get_by_role("article", name=f"Suggestion {number}")
        card.get_by_role("button", name="Dry run").click()
        expect(card.locator(".diff .added", has_text=added)).to_be_visible()
    expect(page.locator(".diff .removed")).to_have_text(["-Run `pytest`."])
    expect(page.get_by_role("button", name="Edit")).to_have_count(2)


def test_a_remedy_is_reworded_and_a_suggestion_snoozed(world, visit, expect):
    planted(world, Rule("Use uv."), status="pending")
    page = visit("/", allowed="409")
    page.get_by_role("button", name="Edit").click()
    expect(page.get_by_label("The rule")).to_have_value("Use uv.")
    page.get_by_label("The rule").fill(" ")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    page.get_by_label("The rule").clear()
    page.keyboard.type("Use uv and/or make.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".preview .remedy", has_text="and/or make")).to_be_visible()
    expect(page.get_by_role("button", name="Edit")).to_be_focused()
    assert world.json("ledger", "show", 1)["remedy"]["text"] == "Use uv and/or make."

    page.get_by_role("button", name="Snooze").click()
    expect(page.locator("h1")).to_have_text("Nothing to decide")
    assert world.json("ledger", "show", 1)["snoozed_until"]
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator("h1")).to_have_text("1 suggestion to decide on")


def test_new_words_for_an_applied_fix_are_not_called_written(world, visit, expect):
    do(world, planted(world, Rule("Use uv.")))
    # The page may ask for a preview while `do` is changing the fix.
    page = visit("/", allowed="409")
    world.run("ledger", "edit", 1, "--text", "Use make.")
    expect(page.locator(".card .notice")).to_contain_text("earlier words")
    do(world, 1)
    expect(page.locator(".card .command code")).to_have_text(["counsel do 1 --undo"])


def test_rules_give_the_days_that_they_rest_on_and_admit_an_unseen_project(world, visit, expect):
    old_file(world.project / "CLAUDE.md", "- Never run `git push --force`.\n", days_ago=90)
    world.habit(lambda session: session.run("git push --force"), days=(2, 3, 50))
    world.habit(proper_pytest, project=world.root / "elsewhere")
    page = visit("/rules?project=shop")
    expect(page.locator(".heading p")).to_contain_text(clock.day(clock.now() - 3 * clock.DAY))
    expect(page.locator(".rules .evidence a")).to_have_count(2)
    page.get_by_label("project").select_option(label="elsewhere")
    expect(page.locator("main")).to_contain_text("not on this machine")
    old_file((idle := world.root / "idle") / "CLAUDE.md", "- Be brief.\n")
    world.habit(proper_pytest, days=(50,), project=idle)
    world.store()
    page.get_by_label("project").select_option(label="idle")
    expect(page.locator(".audit")).to_contain_text("1 other line")
    expect(page.locator(".command")).to_have_count(0)


def test_back_returns_to_the_card_that_was_being_read(world, visit, expect):
    for number in range(9):
        planted(world, Rule(f"Rule {number}."), status="pending")
    page = visit("/")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("article").nth(6)).to_be_focused()
    last = page.get_by_role("article").nth(8)
    last.get_by_role("link").click()
    expect(page.locator(".history")).to_be_visible()
    page.go_back()
    expect(last).to_be_in_viewport()


def test_figures_follow_logs_that_are_copied_in_or_say_when_they_are_from(world, browser, expect):
    world.habit(bare_pytest, days=(50, 51, 52))
    with served(world) as server, dashboard(browser, server) as page:
        expect(page.locator(".empty h2")).to_have_text("No sessions in the last 30 days")
        reach = page.locator(".empty code").inner_text().split()[1:]
        world.habit(bare_pytest)
        facts = page.locator(".card > header .facts")
        expect(facts).to_contain_text("all of shop's last 3")
        world.habit(proper_pytest, days=(4, 5))
        expect(facts).to_contain_text("3 of shop's last 5")
        page.get_by_role("button", name="Accept").click()
        expect(facts).to_contain_text("When you decided: 3 times")
    assert reach[:2] == ["report", "--days"] and int(reach[2]) > 52
