"""The record's pages say what is so, in plain words, and hold nothing back that they have."""

import json

from counsel.core import clock
from tests.sessions.test_errors_and_ids import FIELDS
from tests.sessions.test_whole_text import long
from tests.web.driving import PHONE, detail, fits, open_at, tab


def test_a_sessions_cut_texts_errors_marks_and_failed_checks(world, api, visit, expect):
    session = world.session(name="aaaabbbb-cccc").run("gh pr view --json merged", FIELDS, 1)
    session.run("pytest | tail", "1 failed").run("go test", "no tests to run")
    session.call("Write", {"file_path": f"{world.project}/a.py", "content": long("mid-file", 200)})
    task = {"description": "Look", "prompt": long("mid-task", 50)}
    session.call("Agent", task, long("mid-report"), toolUseResult={"agentId": "one"})
    for number in range(7):
        session.call(f"Tool{number}", {})
    many = world.session(name="many")
    for number in range(403):
        many.read(f"f{number}.py")
    log = world.save(many, session)
    checks = [{"command": "pytest", "exitCode": code, "timestamp": clock.now()} for code in (0, 1)]
    lines = [{"run": {"id": "trace"}}, *checks]
    (trace := world.root / "trace.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
    world.run("import", trace)

    page = visit("/sessions?q=aaaabbbb")
    page.locator(".hit-title").click()
    page.get_by_role("button", name="2 more").press("Enter")
    expect(page.get_by_role("region", name="Tools").get_by_role("link")).to_have_count(10)
    tab(page, "Subagents")
    for part, words in zip((0, 1), ("mid-task", "mid-report"), strict=True):
        section = page.locator(".exchange section").nth(part)
        section.get_by_role("button", name="Show all").press("Enter")
        expect(section).to_contain_text(words)
        expect(section.get_by_role("button", name="Show less")).to_be_focused()
    tab(page, "Files")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".file .added")).to_have_count(401)

    tab(page, "Events")
    expect(detail(page).locator("pre.bad")).to_have_text('Unknown JSON field: "merged"')
    said = {"pytest": "output shows that it failed", "go test": "no test ran", "a.py": "more lines"}
    for row, words in said.items():
        page.get_by_role("listbox").get_by_text(row).click()
        expect(detail(page)).to_contain_text(words)
    log.unlink()
    page.set_viewport_size(PHONE)
    detail(page).get_by_role("button", name="Show all").click()
    expect(detail(page).get_by_role("status")).to_contain_text("log that it came from is gone")
    assert fits(page)

    open_at(page, "/sessions/many?view=files")
    page.get_by_role("button", name="Show 3 more").click()
    expect(page.locator(".treemap button")).to_have_count(403)
    open_at(page, "/sessions/trace")
    expect(page.locator(".timeline-band i")).to_have_class(["phase-verify", "phase-failed"])
    page.get_by_text("What these mean").press("Enter")
    expect(page.get_by_text("A test, check or build that failed.")).to_be_visible()
    refusal = api.client("read").get("/v1/sessions/trace/events?around=999").json()
    assert (refusal["error"], refusal["hint"]) == ("Event 999 is not in this session.", "")


def test_rankings_open_and_compare_offers_only_what_it_can_compare(world, visit, expect):
    for number, model in enumerate(["opus"] * 12 + ["gpt-5", "gpt-5-mini"]):
        session = world.session(project=world.root / f"p{number:02}").prompt("Go")
        session.model = model
        session.run("go test", "no tests to run").reply("That failure is pre-existing.")
        session.model = "helper"
        session.reply("Done.").records[-1] |= {"isSidechain": True, "agentId": "one"}
        world.save(session)
    page = visit("/overview")
    projects = page.get_by_role("region", name="Projects")
    projects.get_by_role("button", name="6 more").click()
    expect(projects.get_by_role("link")).to_have_count(14)
    kinds = page.get_by_role("region", name="Friction").locator(".ranking-name")
    assert {*kinds.all_inner_texts()} == {
        "A test command ran no tests",
        "The agent waved a problem off",
    }

    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Compare", exact=True).select_option("Two models")
    first, second = (page.get_by_label(f"{side} model") for side in ("first", "second"))
    expect(first.locator("option")).to_have_count(3)
    second.select_option("gpt-5")
    expect(page.locator("th b")).to_have_text(["opus", "gpt-5"])
    second.select_option("opus")
    expect(page.locator("th b")).to_have_text(["gpt-5", "opus"])
    page.get_by_label("project").select_option(label="p00")
    expect(page.locator(".empty h2")).to_have_text("Only opus has led a session in this project")
    open_at(page, "/compare?first=helper&second=opus")
    expect(page.locator(".empty h2")).to_have_text("helper led no session")
    open_at(page, "/compare?first=2020-01&second=2020-02")
    expect(page.locator(".empty h2")).to_have_text("No session in either period")
