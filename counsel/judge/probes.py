"""Asking the judge for the probes of rules that code cannot read, and trying what it answers."""

import re
from collections.abc import Sequence
from typing import Literal

import msgspec
from pydantic import BaseModel

from counsel.core.events import SHELL, Event
from counsel.core.redaction import redact
from counsel.core.text import one_line
from counsel.detect.broken_rules import tested_by
from counsel.judge.questions import Record, question
from counsel.judge.schema import checked
from counsel.judge.spend import Conversation
from counsel.llm.judge import Question
from counsel.setup.phrasing import is_command
from counsel.setup.rules import COMMIT, PULL_REQUEST, PUSH, Rule, RuleProbe
from counsel.store import rules as stored
from counsel.store.connection import Store

RULES_A_QUESTION = 60
_ROOT = "/project"
_SOURCES = ("a.ts", "a.py", "a.rs", "a.go")
# No rule that is stated in words forbids these, so a probe that catches one is too wide.
_EVERYDAY = ("git status", "git diff", "git log", "git add a", "gh pr view 1", "ls", "cd src")


class Written(BaseModel):
    rule: str
    kind: Literal["command", "unasked", "path", "code", "message", "before"]
    subject: str
    needs: str = ""
    breaks: list[str]
    keeps: list[str]


class Probes(BaseModel):
    probes: list[Written]


def question_for(rules: Sequence[Rule]) -> Question:
    records: list[Record] = [
        {
            "rule": f"r{number}",
            "under": one_line(f"{rule.heading} {rule.lead_in}", 200),
            "text": one_line(rule.meaning, 600),
        }
        for number, rule in enumerate(rules, 1)
    ]
    return question(["probes"], records, Probes)


def probing(db: Store, rules: Sequence[Rule]) -> Conversation:
    """Every rule is noted as seen, so that none is sent again until its words change."""
    answer = checked((yield question_for(rules)), Probes)
    written = {each.rule: each for each in answer.probes}
    with db.writing():
        for number, rule in enumerate(rules, 1):
            given = written.get(f"r{number}")
            probe = tried(given, rule) if given else None
            stored.save_probe(db, rule.key, msgspec.json.encode(probe or {}).decode())


def tried(written: Written, rule: Rule) -> RuleProbe | None:
    """Its probe, if that rests on the rule's words and sorts every example rightly."""
    subject, needs = written.subject.strip(), written.needs.strip()
    if not (written.breaks and written.keeps and _is_grounded(written, rule)):
        return None
    probe = {
        "command": RuleProbe(forbids=subject),
        "unasked": RuleProbe(unasked=(subject,)),
        "path": RuleProbe(paths=(subject,)),
        "code": RuleProbe(added=(subject,)),
        "message": RuleProbe(message=(subject,)),
        "before": RuleProbe(before=subject, needs=needs),
    }[written.kind]

    def is_broken_by(example: str) -> bool:
        events = _acted_out(written.kind, example[:1000])
        return any(not kept for _, kept in tested_by(Rule("", 0, 0, "", probe), events, _ROOT))

    harmless = [*written.keeps[:10], *(_EVERYDAY if written.kind in ("command", "unasked") else ())]
    if written.kind == "path":
        harmless.append("any/other.file")
    is_right = all(map(is_broken_by, written.breaks[:10])) and not any(map(is_broken_by, harmless))
    return probe if is_right else None


def _is_grounded(written: Written, rule: Rule) -> bool:
    subject, said = written.subject.strip(), rule.text.lower()
    if not re.fullmatch(r"[\w ./:@*!#()=-]{3,100}", subject) or redact(subject) != subject:
        return False
    if written.kind == "before":
        needs = written.needs.strip()
        is_told = is_command(needs) and needs.lower() in said
        return is_told and subject in (COMMIT, PUSH, PULL_REQUEST)
    if written.kind in ("command", "unasked"):
        is_named = all(word in said for word in subject.lower().split())
        return is_command(subject) and (is_named or bool(re.match(r"(?:git|gh) \w", subject)))
    parts = [part.strip("/") for part in subject.lower().split("*") if part.strip("/")]
    return bool(parts) and all(part in said for part in parts)


def _acted_out(kind: str, example: str) -> list[Event]:
    def edit(name: str, line: str = "x") -> Event:
        path, diff = f"{_ROOT}/{name}", f"+{line}"
        return Event("", "call", 0, "", "Edit", "write", path, outcome="ok", diff=diff)

    if kind == "path":
        return [edit(example)]
    if kind == "code":
        return [edit(name, example) for name in _SOURCES]
    ran = Event("", "call", 0, example, SHELL, outcome="ok")
    return [Event("", "prompt", 0, "go on"), *map(edit, _SOURCES), ran]
