"""Merging what the detectors and the judge have found into the ledger."""

from collections.abc import Iterator, Mapping

from counsel.advice import detection
from counsel.advice.findings import Finding, grouped
from counsel.advice.playbook import playbook
from counsel.advice.verdicts import BASELINE, fixed_at, follow_through
from counsel.advice.wording import Setting, worded
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.suggestions import EVERYWHERE, TAKEN, Suggestion
from counsel.setup.instructions import rules_in_force
from counsel.store import judging, ledger, signals
from counsel.store.connection import Store
from counsel.store.signals import TOPIC, Occurrence

EXPIRY = 30 * clock.DAY
# Two findings that share this much of their evidence are one piece of advice.
_OVERLAP = 0.5
# For each project. A longer list would not be read.
_MOST_PENDING = 10
Probe = tuple[str, str, str]


def review_projects(db: Store, window: Window, projects: Mapping[str, bool]) -> None:
    """Review each project, EVERYWHERE last. True marks one in which sessions have only grown."""
    fixes = [fixed_at(db, s) for s in ledger.suggestions(db) if s.status in TAKEN]
    since = min([window.since, *(fix - BASELINE for fix in fixes)])
    rules = {project: rules_in_force(db, project) for project in projects}
    detection.refresh(db, rules, since)
    with db.writing():
        # Most new lines hold no friction, and change no advice.
        stirred = signals.take_stirred(db, projects)
        due = [p for p, only_grew in projects.items() if p in stirred or not only_grew]
        if not due:
            return
        review = _Review(db, window)
        for project in due:
            review.project(project, Setting(db, window, rules[project]))
        review.add_new()


class _Review:
    def __init__(self, db: Store, window: Window) -> None:
        self.db, self.window = db, window
        self.known = {(s.project, s.detector, s.subject): s for s in ledger.suggestions(db)}
        self.topics = judging.topics(db)
        self.better = {topic.finding: topic for topic in self.topics.values() if topic.finding}
        self.new: list[Suggestion] = []

    def project(self, project: str, setting: Setting) -> None:
        findings = {(project, f.detector, f.subject): f for f in self._findings(project)}
        decided = [
            finding.events
            for probe, finding in findings.items()
            if probe in self.known and self.known[probe].status not in ("pending", "expired")
        ]
        raised = list(self._worth_raising(setting, findings))
        current = set()
        # What is already in the ledger keeps its place against a newcomer.
        for item, finding in sorted(raised, key=lambda pair: (not pair[0].id, -pair[0].score)):
            least = _OVERLAP * len(finding.events)
            urgent = playbook().patterns[item.detector].once
            if urgent or all(len(finding.events & other) < least for other in decided):
                decided += [] if urgent else [finding.events]
                current.add(item.id)
                self._keep(item)
        for probe, item in self.known.items():
            if item.project == project and item.id not in current:
                self._not_raised(item, findings.get(probe))

    def add_new(self) -> None:
        for item in sorted(self.new, key=lambda item: -item.score):
            ledger.save(self.db, item)

    def _findings(self, project: str) -> Iterator[Finding]:
        patterns = playbook().patterns
        if project != EVERYWHERE:
            yield from grouped(project, signals.occurrences(self.db, project, self.window))
            return
        # Only what recurs in no project by itself adds up across them.
        pooled = [name for name, entry in patterns.items() if entry.pooled]
        by_project: dict[str, list[Occurrence]] = {}
        for occurrence in signals.pooled_occurrences(self.db, pooled, self.window):
            by_project.setdefault(occurrence.project, []).append(occurrence)
        loose = [
            occurrence
            for own, found in by_project.items()
            for finding in grouped(own, found)
            if own == EVERYWHERE or self._is_loose(finding)
            for occurrence in finding.occurrences
        ]
        loose.sort(key=lambda occurrence: occurrence.at)
        for finding in grouped(EVERYWHERE, loose):
            projects = {o.project for o in finding.occurrences}
            if len(projects) > 1 or projects == {EVERYWHERE}:
                yield finding

    def _is_loose(self, finding: Finding) -> bool:
        if (finding.project, finding.detector, finding.subject) in self.known:
            return False
        return (EVERYWHERE, finding.detector, finding.subject) in self.known or not finding.recurs

    def _worth_raising(
        self, setting: Setting, findings: dict[Probe, Finding]
    ) -> Iterator[tuple[Suggestion, Finding]]:
        """All that are in the ledger, and newcomers while there is room."""
        patterns = playbook().patterns
        due = [p for p, f in findings.items() if f.recurs or patterns[f.detector].once]
        due.sort(key=lambda p: (p not in self.known, -findings[p].burden * patterns[p[1]].weight))
        room = _MOST_PENDING
        for probe in due:
            has_place = (
                room > 0 or probe in self.known or patterns[probe[1]].once or probe[1] == TOPIC
            )
            if has_place and (item := self._raised(setting, probe, findings[probe])):
                room -= 1
                yield item, findings[probe]

    def _raised(self, setting: Setting, probe: Probe, finding: Finding) -> Suggestion | None:
        known = self.known.get(probe)
        if known and known.status not in ("pending", "expired"):
            return None
        wider = self.known.get((EVERYWHERE, finding.detector, finding.subject))
        if not known and wider and wider.status != "expired":
            return None
        topic = self.better.get(known.id) if known else None
        if finding.detector == TOPIC and not (topic := self.topics[int(finding.subject)]).settled:
            return None
        item = worded(setting, finding, topic)
        if item and known:
            item.id = known.id
        return item

    def _keep(self, item: Suggestion) -> None:
        if item.id:
            ledger.save(self.db, item, "it happened again")
        else:
            self.new.append(item)

    def _not_raised(self, item: Suggestion, finding: Finding | None) -> None:
        if item.status in TAKEN:
            follow_through(self.db, item)
        elif item.status == "pending":
            reopened = [change.at for change in ledger.history(self.db, item.id)[1:]]
            last = max(item.last_at, finding.occurrences[-1].at if finding else 0, *reopened)
            item.current = False
            if last < clock.now() - EXPIRY:
                item.status = "expired"
            ledger.save(self.db, item, "no occurrence for 30 days")
