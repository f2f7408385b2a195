"""How each session bore on its project's setup. A session is read again only when it has grown."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal

import msgspec

from counsel.advice.detection_workers import examine_sessions
from counsel.core.clock import Window
from counsel.core.events import TERMINAL, Event, Request, Session, key_of
from counsel.core.matching.failures import signature
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.core.versions import VERSION
from counsel.detect.broken_rules import tested_by
from counsel.detect.recoveries import got_going
from counsel.detect.signals import interleaved
from counsel.setup.project import Setup
from counsel.setup.rules import SetupRule
from counsel.store import derived
from counsel.store import rules as stored
from counsel.store.connection import Store
from counsel.store.stamps import Stamp
from counsel.usage.skills import skill_of

_NAME = f"setup_uses/{VERSION}"
RAN_NO_TEST = "ran no test"
_SETUP_FILE = regex(r"[\w./-]{1,300}\.md\b|\.\w{1,20}/settings[\w.]*")
_AGENTS_OWN = regex(r"(?:^|/)\.\w+/|[A-Z]{4}")  # in a hidden folder, or named in capitals
Moment = tuple[int, int]  # an event's id and time
Run = Literal["passed", "judged the code", "failed"]


class Tests(msgspec.Struct, omit_defaults=True):
    kept: list[Moment] = []
    broken: list[Moment] = []
    stopped: int = 0  # of the breaches, by a hook or by the person
    failed: dict[str, list[Moment]] = {}  # calls that did as told, by how they went wrong
    runs: dict[str, list[Run]] = {}  # of each command that it tells the agent to run


class Use(msgspec.Struct, omit_defaults=True):
    session: str
    agent: str
    started: int
    ended: int
    rules: dict[str, Tests] = {}  # by `name_of`
    started_by_name: set[str] = set()  # commands and skills
    servers: set[str] = set()
    read: set[str] = set()  # documents
    written: dict[str, list[Moment]] = {}  # edits to the files that only a log may show
    misses: dict[str, list[Moment]] = {}  # failed calls, by the thing that is gone
    # For each model and tier, the main conversation's requests that read their start from the
    # cache, that wrote it there for five minutes or for an hour, and that did neither.
    requests: list[tuple[str, str, int, int, int, int]] = []


def name_of(rule: SetupRule) -> str:
    # One command can stand under two different rules.
    return f"{key_of(f'{rule.file}{rule.probe}'):x}/{rule.key}/{rule.until}"


def uses_in(
    db: Store, setup: Setup, rules: Sequence[SetupRule], gone: list[str], window: Window
) -> list[Use]:
    """The oldest first. `gone` has the paths and tasks that the setup names in vain."""
    project = setup.project
    counted = list({name_of(r): r for r in rules if r.probe}.values())
    basis = [(name_of(r), r.probe, r.only_under, r.equivalents) for r in counted]
    stamp = Stamp("uses", basis, gone, project=project)
    stale = derived.stale_in_project(db, _NAME, project, window.since, stamp)

    def keep(session: Session, body: bytes) -> None:
        stored.save_uses(db, session.id, body)

    examine_sessions(db, _NAME, stale, partial(_examine, counted, gone), keep)
    found = map(msgspec.json.Decoder(Use).decode, stored.uses_in(db, project, window.since))
    return [use for use in found if use.agent != TERMINAL and use.started <= window.until]


def _examine(
    rules: list[SetupRule],
    gone: list[str],
    session: Session,
    events: list[Event],
    requests: list[Request],
) -> bytes:
    use = use_of(rules, gone, session, interleaved(events))
    use.requests = list(_requests(requests))
    return msgspec.json.encode(use)


def use_of(
    rules: list[SetupRule], gone: list[str], session: Session, events: Sequence[Event]
) -> Use:
    use = Use(session.id, session.agent, session.started, session.ended)
    _note_calls(use, events, gone)
    said = "\n".join(event.command for event in events if event.kind == "call")
    for rule in rules:
        if _may_bear(rule, said) and (tests := _tests(rule, events, session.root)) != Tests():
            use.rules[name_of(rule)] = tests
    return use


def _may_bear(rule: SetupRule, said: str) -> bool:
    """Most examples name a command that a session never ran, which is quick to see."""
    if rule.probe is None or rule.can_be_broken:
        return rule.can_be_broken
    return all(word in said for word in _plain_words(rule.probe.prescribes))


@cache
def _plain_words(command: str) -> list[str]:
    spelled_apart = ("run", "install", "test", "i", "t")
    return [word for word in command.split() if word.isalpha() and word not in spelled_apart]


def _tests(rule: SetupRule, events: Sequence[Event], root: str) -> Tests:
    tests = Tests()
    for call, kept in tested_by(rule, events, root):
        (tests.kept if kept else tests.broken).append((call.id, call.at))
        tests.stopped += not kept and call.outcome in ("blocked", "rejected", "denied")
        if kept and not rule.can_be_broken and (how := _went_wrong(rule, call)):
            tests.failed.setdefault(how, []).append((call.id, call.at))
    ended = [e for e in events if e.kind == "call" and e.outcome in ("ok", "failed")]
    for told in rule.equivalents or ([rule.probe.prescribes] if rule.probe else []):
        if runs := [_run(call) for call in ended if command_matches(call.command, told)]:
            tests.runs[told] = runs
    return tests


def _run(call: Event) -> Run:
    if not got_going(call):
        return "failed"
    return "passed" if call.outcome == "ok" else "judged the code"


def _went_wrong(rule: SetupRule, call: Event) -> str:
    """A check that fails has done its job, and a step in a chain may not be the one to blame."""
    if call.has("empty"):
        flags = re.findall(r"(?<![\w-])--[\w-]+", rule.text)
        if told := [flag for flag in flags if flag in call.command.split()]:
            return f"with `{told[0]}` {RAN_NO_TEST}"
    own = [step for step in steps(call.command) if not step.is_filter and step.program != "cd"]
    is_as_told = rule.probe and [step.words for step in own] == [rule.probe.prescribes.split()]
    if not is_as_told or got_going(call):
        return ""
    return RAN_NO_TEST if call.has("empty") else " ".join(signature(call.error).split()[:4])


def _note_calls(use: Use, events: Sequence[Event], gone: list[str]) -> None:
    for event in events:
        name = event.text.split()[0][1:] if event.kind == "slash" and event.text.strip() else ""
        if name := name or skill_of(event):
            use.started_by_name.add(name.rpartition(":")[2])
        if event.kind != "call":
            if event.is_turn:  # The person may attach one.
                use.read.update(re.findall(r"@([\w./-]+\.md)\b", event.text[:2000]))
            continue
        if event.tool.startswith("mcp__"):
            use.servers.add(event.tool.split("__")[1])
        named = f"{event.path} {event.command[:1000]}"
        if event.outcome == "failed":
            for subject in (subject for subject in gone if subject in named):
                if not event.command or subject.split()[-1] in f"{event.error} {event.output}":
                    use.misses.setdefault(subject, []).append((event.id, event.at))
        elif ".md" in named or "/settings" in named:
            for path in _SETUP_FILE.findall(named):
                if event.action != "write":
                    use.read.add(path)
                elif _AGENTS_OWN.search(path):
                    use.written.setdefault(path, []).append((event.id, event.at))


def _requests(requests: Sequence[Request]) -> Iterator[tuple[str, str, int, int, int, int]]:
    counts: dict[tuple[str, str], list[int]] = {}
    for request in (request for request in requests if not request.actor):
        ways = (
            request.cache_read,
            request.cache_write - request.cache_write_1h,
            request.cache_write_1h,
            request.input,
        )
        if any(ways):
            way = next(place for place, tokens in enumerate(ways) if tokens)
            counts.setdefault((request.model, request.tier), [0, 0, 0, 0])[way] += 1
    for (model, tier), (read, written, long_lived, plain) in counts.items():
        yield model, tier, read, written, long_lived, plain
