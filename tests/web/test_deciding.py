"""Deciding on a suggestion, in any order, and what each surface then says."""

from counsel.advice.phrases import seen_in
from counsel.core.settings import load_settings
from counsel.core.suggestions import Probe, Suggestion
from counsel.mcp import advice
from counsel.mcp.access import Access
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.subagent import Subagent
from counsel.remedies.registry import KINDS
from tests.support.fixes import do, planted, real_project
from tests.support.habits import mock_complaints, old_file, pattern
from tests.support.served import new_key
from tests.web.driving import go, open_at

HOOK = Hook("before_commit", "make lint")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_decisions_are_about_the_words_on_the_screen_in_any_order(world, visit, expect):
    planted(world, Rule("Use uv."), Guard("No.", "pytest"), status="pending")
    page = visit("/", allowed="409")
    status, said = page.locator(".card-tags .badge"), page.locator(".announcer")
    box, shown = page.get_by_label("The rule"), lambda: world.json("ledger")[0]

    button(page, "Edit").click()
    box.fill(" ")
    button(page, "Accept my words").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    box.fill("Use make.")
    button(page, "Accept my words").press("Enter")
    expect(said).to_contain_text("Your words are saved. Suggestion 1 is accepted.")
    expect(button(page, "Reopen")).to_be_enabled()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(button(page, "Reopen")).to_be_focused()
    assert (shown()["status"], shown()["remedy"]["text"]) == ("accepted", "Use make.")

    button(page, "Edit").click()
    box.fill("Use just.")
    button(page, "Dismiss").press("Enter")
    expect(page.get_by_label("Your reason")).to_be_focused()
    expect(button(page, "Reopen")).to_be_enabled()
    page.keyboard.type("\nWe have no tests.\n")
    expect(page.locator(".card")).to_contain_text("Your reason: We have no tests.")
    button(page, "Save").click()
    expect(said).to_have_text("Your words are saved.")
    expect(page.get_by_role("group", name="Actions")).to_be_focused()
    assert (shown()["status"], shown()["remedy"]["text"]) == ("dismissed", "Use just.")
    go(page, "Counsel")
    page.get_by_text("Put aside").click()
    expect(page.locator(".put-aside")).to_contain_text("We have no tests.")

    open_at(page, "/suggestions/1")
    button(page, "Reopen").dblclick(delay=100)
    expect(status).to_have_text("pending")
    button(page, "Edit").click()
    world.run("ledger", "edit", 1, "--text", "Theirs.")
    expect(box).to_have_value("Theirs.")
    box.fill("Mine.")
    button(page, "Snooze").click()
    expect(said).to_contain_text("is snoozed until")
    world.run("ledger", "edit", 1, "--text", "Theirs again.")
    expect(button(page, "Save mine instead")).to_be_visible()
    do(world, 1, "--stronger")
    expect(page.get_by_role("alert")).to_contain_text("your words cannot be saved")
    expect(box).to_have_value("Mine.")
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
    expect(page.locator(".history")).to_contain_text("We have no tests.")


def test_an_editor_says_what_its_text_is_and_an_undo_changes_no_history(world, visit, expect):
    planted(world, HOOK, status="pending")
    planted(world, Command("ship", "Ship a branch.", "Ship it."), status="pending")
    page = visit("/", allowed="409")
    hook, command = (page.get_by_role("article", name=f"Suggestion {n}") for n in (1, 2))
    button(hook, "Edit").click()
    box = hook.get_by_label("The shell command to run")
    expect(box).to_have_accessible_description(
        "It is no message to the agent. "
        + HOOK.described().replace("`make lint`", "this").replace("`", "")
    )
    box.fill("Always lint first")
    button(hook, "Save").click()
    expect(hook.get_by_role("alert")).to_contain_text("Always is no program here")
    box.fill("git diff --check && make lint")
    button(hook, "Save").click()
    expect(hook.locator(".remedy").first).to_contain_text("run git diff --check && make lint")

    button(command, "Edit").click()
    command.get_by_label("The command's steps").fill("# Tag a release\nThen wait.")
    button(command, "Save").click()
    expect(command.locator(".remedy").first).to_have_text(
        "/ship: Tag a release\n# Tag a release\nThen wait."
    )
    do(world, 2)
    written = world.json("ledger", "show", 2)["timeline"]
    do(world, 2, "--undo")
    expect(page.locator(".greeting")).to_contain_text("1 suggestion to decide on")
    expect(page.locator(".greeting")).to_contain_text("1 fix: 1 undone.")
    expect(page.locator(".results .badge")).to_have_text("undone")
    assert world.json("ledger", "show", 2)["timeline"][:-1] == written
    assert "apply WRITE: done" in world.run("ledger", "show", 2).stdout
    command.get_by_role("link").click()
    expect(page.locator(".history b")).to_contain_text(["apply: done", "undo: done"])
    page.go_back()
    expect(command.get_by_role("link")).to_be_focused()

    new_key("read")
    go(page, "Keys")
    button(page, "Revoke").focus()
    page.keyboard.type("\n\n\n")
    page.keyboard.press("Tab")
    expect(button(page, "Revoke for good")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="revoked")).to_be_focused()
    expect(page.locator(".announcer")).to_contain_text("is revoked")


def test_rules_show_evidence_and_applied_fixes_and_advise_only_what_is_due(world, visit, expect):
    paths = "".join(
        f"- `web/part{n}.ts` holds a part of the front end, as it says.\n" for n in range(150)
    )
    real_project(world, {f"web/part{n}.ts": "" for n in range(150)})
    text = f"- Never run `git push --force`.\n- Never edit `dist/`.\n\n# Web\n\n{paths}"
    old_file(world.project / "CLAUDE.md", text)
    world.save(world.session().run("git push --force").edit("src/a.py"))
    page = visit("/rules")
    audit, fix = page.locator(".audit"), page.locator(".command", has_text="rules --fix")
    expect(audit).to_contain_text("broken: the agent went against it")
    expect(fix).to_be_visible()
    followed = page.get_by_role("listitem").filter(has_text="Never edit")
    followed.get_by_text("Evidence").click()
    followed.get_by_role("link").click()
    expect(page.get_by_label("Event", exact=True)).to_contain_text("a.py")
    page.go_back()
    expect(followed.get_by_role("link")).to_be_focused()

    world.run("rules", "--fix", input="y\nn\n")
    expect(page.get_by_role("link", name="Its fix is applied")).to_be_visible()
    expect(audit).to_contain_text("1 thing to look at")
    world.run("ledger", "dismiss", 2)
    expect(page.get_by_role("link", name="You dismissed its fix")).to_be_visible()
    expect(fix).to_have_count(0)
    printed = world.run("rules").stdout
    assert "--fix" not in printed and "Its fix, #1, is applied." in printed

    page.get_by_role("link", name="You dismissed its fix").click()
    expect(page.locator(".card")).to_contain_text("Move a section")
    expect(page.locator(".card > header .facts")).to_have_text("Found in the setup's files")


def test_the_api_stores_or_refuses_all_that_it_is_sent(world, api):
    mock_complaints(world)
    world.judge({"answer": pattern()})
    world.run("sweep")
    admin, url = api.client("admin"), "/v1/suggestions/1"
    before = admin.get(url).json()
    for path, body in [
        (f"{url}/accept", {"reason": "Good."}),
        (f"{url}/accept", {"text": "Other words."}),
        (f"{url}/dismiss", {"why": "Bad."}),
        (f"{url}/dismiss", {"reason": "long " * 100}),
        (f"{url}/dismiss?reason=Bad", None),
        (f"{url}/snooze", {"days": 3, "reason": "Later."}),
        (f"{url}/edit", {"text": "New.", "description": "Other."}),
        ("/v1/state/read", {"up_to": 3}),
    ]:
        assert admin.post(path, json=body).status_code == 422, (path, body)
    assert admin.get(url).json() == before

    world.run("ledger", "edit", 1, "--text", "Words that were not on the screen.")
    assert admin.post(f"{url}/accept", json={"version": before["version"]}).status_code == 409
    for reason in ("A first thought.", "Mocks are quicker."):
        assert admin.post(f"{url}/dismiss", json={"reason": reason}).json()["reason"] == reason
    notes = [entry["note"] for entry in admin.get(url).json()["timeline"]]
    assert notes[-2:] == ["A first thought.", "Mocks are quicker."]
    assert "Your reason: Mocks are quicker." in world.run("ledger").stdout
    access = Access(load_settings(), str(world.project))
    with access.store() as db:
        assert advice.suggestion(db, access, 1)["reason"] == "Mocks are quicker."
    mock_complaints(world, days=(4, 5, 6))
    world.judge({"answer": pattern(title="Another way to put it.")})
    world.run("sweep")
    assert any("Mocks are quicker." in call["prompt"] for call in world.judge_calls())


def test_waking_a_suggestion_and_taking_back_a_fix_are_history(world):
    planted(world, Rule("Use uv."), status="pending")
    for words in ("snooze 1", "reopen 1", "accept 1", "done 1", "done 1 --undo"):
        world.run("ledger", *words.split())
    entries = world.json("ledger", "show", 1)["timeline"]
    assert [entry["result"] or entry["note"] for entry in entries[1:]] == [
        "snoozed for 7 days",
        "no longer snoozed",
        "",
        "done",
        "you took back that the fix was made",
    ]


def test_no_surface_is_given_a_figure_that_was_never_counted():
    item = Suggestion("/shop", "A path is gone.", [], Probe(), of_sessions=9)
    assert seen_in(item) == ""
    item.occurrences = 3
    assert seen_in(item) == "3 times"
    item.sessions = 2
    assert seen_in(item) == "3 times, in 2 of shop's last 9 sessions"


def test_every_kind_that_can_be_reworded_has_a_label_of_its_own():
    edit = Edit((Replacement("CLAUDE.md", "old", "new"),))
    worded = [Rule("a"), Guard("a", "b"), Hint("a", "b"), Repair("a"), Subagent("a", "b", "c")]
    worded += [Command("a", "b", "c"), HOOK, edit]
    assert {type(remedy) for remedy in worded} == {kind for kind in KINDS if kind.wording}
    assert len({remedy.about_wording()[0] for remedy in worded}) == len(worded)
