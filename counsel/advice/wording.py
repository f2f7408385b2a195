"""From a finding to a suggestion: the playbook's words, the store's figures and quotes."""

from collections import ChainMap, Counter
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace

from counsel.advice import causes
from counsel.advice.backtest import also_works, tested
from counsel.advice.evidence import evidence_for
from counsel.advice.findings import Finding
from counsel.advice.playbook import Entry, filled, playbook, remedies_from
from counsel.advice.spending import spending_facts
from counsel.core.clock import Window
from counsel.core.matching.commands import CHECKS, action_of, main_step, stem
from counsel.core.matching.matchers import command_matches
from counsel.core.projects import is_within, project_name
from counsel.core.suggestions import EVERYWHERE, Remedy, Suggestion
from counsel.core.text import count, inert, one_line
from counsel.setup.instructions import tools_in_force
from counsel.setup.rules import Rule
from counsel.store import signals
from counsel.store.connection import Store
from counsel.store.judging import Topic
from counsel.store.signals import Scope

_CLAUDE_ONLY = ("allow", "ask", "deny", "subagent")


@dataclass
class Setting:
    """What a project's findings are worded against."""

    db: Store
    window: Window
    rules: Sequence[Rule]
    starts: dict[Scope, list[int]] = field(default_factory=dict)

    def scope(self, finding: Finding) -> Scope:
        return Scope(finding.project, tuple(finding.agents), self.window.since, self.window.until)

    def rules_for(self, finding: Finding) -> list[Rule]:
        return [rule for rule in self.rules if rule.is_read_by(finding.agents)]

    def session_starts(self, scope: Scope) -> list[int]:
        if scope not in self.starts:
            self.starts[scope] = signals.session_starts(self.db, scope)
        return self.starts[scope]


def worded(setting: Setting, finding: Finding, topic: Topic | None) -> Suggestion | None:
    """None when there is nothing to advise. `topic` is the judge's wording, if it has any."""
    entry = playbook().patterns[finding.detector]
    scope = setting.scope(finding)
    starts = setting.session_starts(scope)
    if not entry.once and finding.has_stopped(starts):
        return None
    facts = _facts(setting, finding, len(starts))
    titles = [filled(title, facts) for title in entry.titles] or [topic.title if topic else ""]
    if not (title := next(filter(None, titles), None)):
        return None
    weight = entry.weight if titles[0] else entry.weight_if_vague or entry.weight
    item = Suggestion(
        finding.project,
        finding.detector,
        finding.subject,
        title,
        _remedies(entry, facts, topic),
        entry.per,
        about=filled(entry.about, facts) or "",
        why=topic.why if topic else filled(entry.why, facts) or "",
        sessions=finding.sessions,
        of_sessions=len(starts),
        occurrences=len(finding.occurrences),
        days=finding.days,
        last_at=finding.occurrences[-1].at,
        cost=finding.cost,
        stake=entry.stake,
        score=finding.burden * weight * (topic.confidence if topic and not entry.titles else 1),
        agents=finding.agents,
    )
    if not _squared_with_rules(setting, finding, item, facts):
        return None
    item.remedies = [
        r for r in item.remedies if _fits(item, r) and tested(setting.db, scope, item, r)
    ]
    item.evidence = evidence_for(setting.db, finding)
    return item if item.remedies else None


def _remedies(entry: Entry, facts: Mapping[str, str], topic: Topic | None) -> list[Remedy]:
    standard = list(remedies_from(entry.remedies, facts))
    if topic is None:
        return standard
    if topic.remedy.kind == "stop_guard":  # Its command is the project's check, never the judge's.
        guards = [remedy for remedy in standard if remedy.kind == "stop_guard"]
        return guards or [Remedy("rule", topic.remedy.text)]
    others = [r for r in standard if entry.titles and r.kind not in ("note", topic.remedy.kind)]
    return [replace(topic.remedy), *others]


def _squared_with_rules(
    setting: Setting, finding: Finding, item: Suggestion, facts: Mapping[str, str]
) -> bool:
    """Correct the rule that causes it, and never add a rule that is already there."""
    entry = playbook().patterns[finding.detector]
    rules = setting.rules_for(finding)
    rule = next((r for r in rules if r.key == finding.subject), None)
    if finding.detector in ("failure", "missing") and (rule := causes.harmful_rule(rules, facts)):
        item.cause = f"It follows {causes.cite(rule, item.project)}"
        item.cause_rule = rule.key
        # A rule for every project is not rewritten to suit one, which gets an exception instead.
        if item.project == EVERYWHERE or is_within(rule.file, item.project):
            stronger = [remedy for remedy in item.remedies if remedy.kind != "rule"]
            item.remedies = [causes.correction(rule, facts), *stronger]
        return True
    if not rule and item.remedies and item.remedies[0].kind == "rule":
        rule = causes.covering_rule(rules, entry, facts, item.remedies[0])
    if rule:
        item.cause = f"It goes against {causes.cite(rule, item.project)}"
        item.remedies = [r for r in item.remedies if r.kind not in ("rule", "skill")]
        return finding.after(rule.since).recurs
    return True


def _fits(item: Suggestion, remedy: Remedy) -> bool:
    if remedy.kind in _CLAUDE_ONLY and "claude-code" not in item.agents:
        return False
    if remedy.kind in ("guard", "stop_guard"):
        return bool({"claude-code", "codex"} & set(item.agents))
    if remedy.kind in ("skill", "subagent"):
        taken = tools_in_force(item.project).get(f"{remedy.kind}s", [])
        return bool(remedy.name) and remedy.name not in taken
    return True


class _UsualCheck(dict[str, str]):
    """Looks the project's check up only if a template asks for it."""

    def __init__(self, db: Store, scope: Scope) -> None:
        self._db, self._scope = db, scope

    def __missing__(self, name: str) -> str:
        if name != "check" or self._scope.project == EVERYWHERE:
            raise KeyError(name)
        runs = Counter(
            (CHECKS.index(action), stem(step))
            for action, command in signals.passing_checks(self._db, self._scope)
            if (step := main_step(command)) and action_of(stem(step)) in CHECKS
        )
        if not runs:
            raise KeyError(name)
        self[name] = min(runs, key=lambda run: (run[0], -runs[run]))[1]
        return self[name]


def _facts(setting: Setting, finding: Finding, total: int) -> Mapping[str, str]:
    root = f"{finding.project}/"
    facts = {"subject": finding.subject} | finding.facts
    for name in ("guess", "place", "file"):
        if name in facts and finding.project:
            facts[name] = facts[name].removeprefix(root)
    if project_name(facts.get("file", "")).startswith(".env"):
        facts["env_file"] = facts["file"]
    facts = {name: _quotable(value) for name, value in facts.items()}
    facts["every_wrong"] = ", ".join(f"`{_quotable(c)}`" for c in finding.commonest("wrong", 5))
    if rule := next((r for r in setting.rules if r.key == finding.subject), None):
        facts["rule"] = one_line(rule.meaning, 300)
    facts |= spending_facts(setting.db, setting.scope(finding), finding)
    if "right" in facts and finding.detector != "broken_rule":
        forbidden = (rule.probe.forbids for rule in setting.rules_for(finding) if rule.probe)
        if any(command_matches(facts["right"], form) for form in forbidden):
            del facts["right"]
        elif also_works(setting.db, setting.scope(finding), facts["wrong"], facts["right"]):
            facts["sometimes"] = facts["wrong"]
    if right := facts.get("right"):
        example = facts.get("example", "")
        facts["works"] = f"`{right}` works" + f", as in `{example}`" * example.startswith(
            f"{right} "
        )
    facts["about"] = _about(facts)
    facts["share"] = f"{finding.sessions:,} of {count(total, 'session')}"
    facts["times"] = count(len(finding.occurrences), "time")
    lookup: MutableMapping[str, str] = _UsualCheck(setting.db, setting.scope(finding))
    return ChainMap(facts, lookup)


def _quotable(fact: str) -> str:
    """Log text goes between backticks in a file that the agent obeys."""
    return one_line(inert(fact), 160).replace("`", "'")


def _about(facts: Mapping[str, str]) -> str:
    """A word that a command has whether it is typed rightly or wrongly."""
    wrong = (facts.get("wrong") or facts.get("command") or "").split()
    if "rule_check" in facts:
        return "commit"
    if "right" not in facts:
        return wrong[0] if wrong and "rule" not in facts and "program" not in facts else ""
    return next((word for word in reversed(wrong) if word in facts["right"]), "")
