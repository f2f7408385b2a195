"""Whose words a text is, what a session is called, and where its log is."""

import json
import sys

import pytest

from counsel.agents.harness import own_words
from tests.support.rollouts import Rollout


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=None if path.suffix == ".jsonl" else 2) + "\n")


def titles(world):
    return [session["title"] for session in world.json("sessions")]


def desktop(world):
    app = "Library/Application Support" if sys.platform == "darwin" else ".config"
    return world.home / app / "Claude"


@pytest.mark.parametrize(
    "text",
    [
        "<system_instruction>\nYou are inside an app.\n</system_instruction>\n\nWiden it",
        "<ide_selection>a</ide_selection><system-reminder>b</system-reminder>Widen it",
        "Widen it\n<environment_details>\nopen tabs\n</environment_details>",
        "# Context from my IDE setup:\n\n## Active file: a.css\n\n## My request:\nWiden it\n",
        '<in-app-browser-context source="ui">x</in-app-browser-context>\n## My request:\nWiden it',
    ],
)
def test_a_wrapper_is_not_the_persons_in_any_agent(world, text):
    world.save(world.session().prompt(text))
    Rollout(world).prompt(text).save()
    assert [(event.kind, event.text) for event in world.events()] == [("prompt", "Widen it")] * 2


def test_a_notice_is_no_turn_and_talk_about_a_tag_is_left_alone(world):
    Rollout(world).prompt("<task-notification>Done</task-notification>").save()
    assert [event.is_turn for event in world.events()] == [False]
    talk = "Why is <ide_selection>a</ide_selection> in the log?"
    assert own_words(talk) == talk


def test_codexs_copy_of_another_agents_session_counts_only_from_where_it_goes_on(world):
    def copy():
        rollout = Rollout(world).event("task_started", turn_id="external-import-turn-1")
        return rollout.prompt("old").reply("Done.", 9).reply("<EXTERNAL SESSION IMPORTED>")

    copy().save()
    copy().event("task_started", turn_id="own").prompt("new").save()
    assert ([event.text for event in world.events()], titles(world)) == (["new"], ["new"])


def test_a_name_that_the_person_gave_beats_a_later_automatic_one(world):
    session = world.session().prompt("a").record("custom-title", customTitle="Mine")
    world.save(session), world.store()
    world.save(session.record("ai-title", aiTitle="Automatic"))
    assert titles(world) == ["Mine"]


@pytest.mark.parametrize("is_named_first", [False, True])
def test_a_name_kept_outside_the_log_is_found(world, is_named_first):
    def log():
        for name in ("beside", "listed", "desktop"):
            session = world.session(name=name).prompt("a").record("ai-title", aiTitle="Automatic")
            world.save(session)
        Rollout(world, id="thread").prompt("a").save()
        chat = world.home / ".cursor/projects/shop/agent-transcripts/chat.jsonl"
        write(chat, {"role": "user", "message": {"content": "a"}})

    def name():
        write(world.claude / "projects/x/beside/custom-title.json", {"customTitle": "Mine"})
        entries = [{"sessionId": "listed", "customTitle": "Mine"}]
        write(world.claude / "projects/x/sessions-index.json", {"entries": entries})
        record = {"cliSessionId": "desktop", "title": "Mine", "titleSource": "user"}
        write(desktop(world) / "claude-code-sessions/a/b/local_1.json", record)
        write(world.home / ".codex/session_index.jsonl", {"id": "thread", "thread_name": "Mine"})
        write(world.home / ".cursor/chats/ab12/chat/meta.json", {"title": "Mine"})

    for step in (name, log) if is_named_first else (log, name):
        step(), world.store()
    assert titles(world) == ["Mine"] * 5
    assert world.store().total_changes == 0


def test_cowork_is_found_once_and_its_shared_folders_can_be_excluded(world):
    root = desktop(world) / "local-agent-mode-sessions"
    session = world.session(project="/sessions/calm").prompt("Sort my notes")
    session.save(root / "org/me/local_1/.claude")
    write(root / "org/me/local_1/audit.jsonl", {"type": "user", "message": {"content": "Sort"}})
    write(root / "org/me/local_1.json", {"userSelectedFolders": [str(world.project)]})
    assert titles(world) == ["Sort my notes"]
    world.settings(f"log_folders = ['{root}']")
    assert (titles(world), world.json("sync")["logs"]) == (["Sort my notes"], 1)
    world.settings(f"exclude = ['{world.project}']")
    assert titles(world) == []


def test_several_config_folders_are_each_read_once(world, monkeypatch):
    for name in ("one", "two"):
        world.session().prompt(name).save(world.home / name)
    (world.home / "link").symlink_to(world.home / "one")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/one, ~/two,~/link")
    assert (sorted(titles(world)), world.json("sync")["logs"]) == (["one", "two"], 2)


def test_the_clients_remark_on_a_loaded_tool_is_no_prompt(world):
    loaded = {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "Read"}]}
    content = [loaded, {"type": "text", "text": "Tool loaded."}]
    world.save(world.session().prompt("go").record("user", message={"content": content}))
    assert [event.text for event in world.events()] == ["go"]
