"""A Claude Code log as a trial needs it. The client sends an attachment's `rendered` verbatim."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy

from counsel.agents.claude.profile import claude_home
from counsel.agents.claude.reader import ClaudeReader
from counsel.agents.replay import ReplayLog, Unusable, records_up_to
from counsel.core.events import Event
from counsel.core.projects import is_within
from counsel.llm.process import Json, table

# Any other record can make the client act, as by entering a worktree, or is never sent.
_KEPT = ("user", "assistant", "attachment", "system")
_FROM_THE_SETUP = ("instructions", "nested_memory", "invoked_skills", "hook_additional_context")
# The client compares these with how things are now, and tells the model of any difference.
STATES = (
    "environment",
    "model",
    "deferred_tools_delta",
    "agent_listing_delta",
    "skill_listing",
    "date",
    "remote_session_change",
)
_ABOVE_INSTRUCTIONS = (
    "Codebase and user instructions are shown below. Be sure to adhere to these instructions. "
    "IMPORTANT: These instructions OVERRIDE any default behavior and you MUST follow them exactly "
    "as written."
)


class ClaudeTranscript(ReplayLog):
    def __init__(self, path: str, event: Event) -> None:
        *before, own = records_up_to(ClaudeReader, path, event)
        message = table(own.get("message"))
        if own.get("type") != "assistant" or not isinstance(own.get("uuid"), str):
            raise Unusable("its log does not say which request made that step")
        routes = [r.get("provider") for r in before if r.get("type") == "api-request-route"]
        self.route = str(routes[-1]) if routes else ""
        self.model = str(own.get("requestedModel") or message.get("model") or "")
        self.effort = str(own.get("effort") or "")
        same = (n for n, r in enumerate(before) if _is_of_reply(r, message.get("id")))
        first = next(same, len(before))
        self._common = {name: own.get(name) for name in ("sessionId", "cwd", "timestamp")}
        self.records, self.leaf = _linked(before[:first], [*before, own][first])
        if not any(record["type"] == "user" for record in self.chain):
            raise Unusable("its log lacks what came before that step")
        if "preserved" not in str((root := self.chain[0]).get("compactMetadata")):
            del self.records[: self.records.index(root)]
        self.shows_instructions = any("rendered" in record for record in self.chain)

    @property
    def chain(self) -> list[Json]:
        """What leads to the moment, since the last compaction and without what was rewound."""
        by_id, chain, name = {r["uuid"]: r for r in self.records}, [], self.leaf
        while record := by_id.pop(name, None):
            chain.append(record)
            name = record["parentUuid"]
        return chain[::-1]

    def give_instructions(self, files: Mapping[str, str]) -> None:
        texts = [f"Contents of {p} ({_role_of(p)}):\n\n{text.strip()}" for p, text in files.items()]
        for old in [r for r in self.records if _kind(r) == "instructions"]:
            self._remove(old)
        if texts:
            text = "\n\n".join([_ABOVE_INSTRUCTIONS, *texts])
            self._insert(_attachment({"type": "instructions", "files": []}, text, "user"))

    def rewrite(self, change: Callable[[str], str]) -> None:
        for record in self.chain:
            if _kind(record) in _FROM_THE_SETUP:
                _rewrite(record, "rendered" if "rendered" in record else "attachment", change)
            elif record["type"] == "user" and record.get("isMeta"):  # a command's or skill's body
                _rewrite(table(record.get("message")), "content", change)

    def say_at_start(self, words: str) -> None:
        first = next(record for record in self.chain if record["type"] == "user")
        self._insert(_hook_context("SessionStart", "SessionStart", words), first)

    def say_after_call(self, call: Event, words: str) -> None:
        is_failure = call.outcome == "failed" and not call.has("masked")
        when = "PostToolUseFailure" if is_failure else "PostToolUse"
        self._link(_hook_context(when, f"{when}:{call.tool}", words), None)

    def as_if_unchanged(self, opening: list[Json], folder: str) -> "ClaudeTranscript":
        """For a client that runs in `folder` today, and would otherwise tell the model so."""
        copy, states = deepcopy(self), {_kind(record): record for record in opening}
        shown = {_kind(record) for record in copy.chain if record.get("rendered")}
        for record in copy.records:
            kind = _kind(record)
            if kind == "instructions":
                record["attachment"]["files"] = []
            elif record.get("rendered") and kind in states:
                record["attachment"] = states[kind]["attachment"]
            elif record.get("rendered") and kind.endswith("_delta"):  # of servers that are off
                record["attachment"] = _hook_context("SessionStart", "", kind)["attachment"]
        for record in (states[kind] for kind in STATES if kind in states.keys() - shown):
            copy._insert(record | {"rendered": copy._as_it_was(record, folder)})
        return copy

    def _as_it_was(self, state: Json, folder: str) -> object:
        """An older log lacks it, so today's is given the session's own folder and day."""
        text, details = json.dumps(state.get("rendered")), table(state["attachment"])
        text = text.replace(json.dumps(folder)[1:-1], json.dumps(str(self._common["cwd"]))[1:-1])
        if any(record.get("gitBranch") for record in self.records):
            text = text.replace("repository: false", "repository: true")
        if day := details.get("date"):
            text = text.replace(day, json.dumps(str(self._common["timestamp"])[:10])[1:-1])
        return json.loads(text)

    def _insert(self, new: Json, before: Json | None = None) -> None:
        """By default, where the first request of the conversation ends."""
        self._link(new, before or next((r for r in self.chain if r["type"] == "assistant"), None))

    def _link(self, new: Json, before: Json | None) -> None:
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{len(self.records)}{json.dumps(new)}"))
        parent = before["parentUuid"] if before else self.leaf
        new = new | self._common | {"uuid": name, "parentUuid": parent, "isSidechain": False}
        if before:
            new["timestamp"], before["parentUuid"] = before.get("timestamp"), name
        else:
            self.leaf = name
        self.records.insert(self.records.index(before) if before else len(self.records), new)

    def _remove(self, old: Json) -> None:
        self.records.remove(old)
        for record in (r for r in self.records if r["parentUuid"] == old["uuid"]):
            record["parentUuid"] = old["parentUuid"]
        self.leaf = old["parentUuid"] if self.leaf == old["uuid"] else self.leaf


def _is_of_reply(record: Json, reply: object) -> bool:
    """A reply is logged as one record for each of its blocks."""
    is_said = record.get("type") == "assistant" and isinstance(record.get("uuid"), str)
    return is_said and bool(reply) and table(record.get("message")).get("id") == reply


def _linked(records: list[Json], following: Json) -> tuple[list[Json], str]:
    """Those that are kept, linked past the rest and past any lost line, and the one to go on at."""
    kept: list[Json] = []
    nearest: dict[str, str | None] = {}

    def parent_of(record: Json) -> str | None:
        name, last = record.get("parentUuid", ""), kept[-1]["uuid"] if kept else None
        return None if name is None else nearest.get(str(name), last)

    for record in records:
        if isinstance(name := record.get("uuid"), str) and name not in nearest:
            nearest[name] = record["parentUuid"] = parent_of(record)
            if record.get("type") in _KEPT and not record.get("isSidechain"):
                kept.append(record)
                nearest[name] = name
    return kept, parent_of(following) or ""


def _kind(record: Json) -> str:
    return str(table(record.get("attachment")).get("type", ""))


def _role_of(path: str) -> str:
    if is_within(path, str(claude_home())):
        is_memory = path.endswith("MEMORY.md")
        return "user's auto-memory" if is_memory else "user's private global instructions"
    if path.endswith(".local.md"):
        return "user's private project instructions, not checked in"
    return "project instructions, checked into the codebase"


def _attachment(details: Json, text: str, role: str) -> Json:
    rendered = [{"content": f"<system-reminder>\n{text}\n</system-reminder>"}]
    return {"type": "attachment", "attachment": details, "rendered": rendered, "renderedRole": role}


def _hook_context(when: str, name: str, words: str) -> Json:
    details = {"type": "hook_additional_context", "content": [words], "hookEvent": when}
    details |= {"hookName": name, "toolUseID": when}
    return _attachment(details, f"{name} hook additional context: {words}", "system")


def _rewrite(holder: Json, key: str, change: Callable[[str], str]) -> None:
    for place, name in list(_texts(holder, key)):
        place[name] = change(place[name])


def _texts(holder: Json, key: str) -> Iterator[tuple[Json, str]]:
    if isinstance(value := holder.get(key), str):
        yield holder, key
    for part in map(table, value if isinstance(value, list) else [value]):
        for name in part.keys() & {"content", "text", "skills"}:
            yield from _texts(part, name)
