"""A rule."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from counsel.agents.fixes import fixes_of
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.guards import load_guards
from counsel.core.text import inert, restates
from counsel.detect.leads import Tally
from counsel.remedies.agent_hooks import agents_for, hookings, status
from counsel.remedies.facts import Facts
from counsel.remedies.files.agent_settings import ListItem
from counsel.remedies.files.changes import CREATED, Block
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.remedies.team_files import team_files

_LONGEST = 800
# Past 10,000, a client gives the model only a part of what a hook says.
_MOST_SAID = 9_000


class Rule(Remedy, frozen=True, tag="rule"):
    """A preference or fact that the agent needs beforehand: a few imperative sentences."""

    label = "Add a rule"

    text: str

    def lesson(self) -> str:
        return self.text

    def about_wording(self) -> tuple[str, str]:
        return "The rule", "The agent is given these words at the start of every session."

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if len(self.text) > _LONGEST:
            yield f"a rule is paid for in every request, so keep it under {_LONGEST} characters"
        for rule in facts.setup.rules:
            is_same = self.text in rule.text or restates(self.text, rule.text)
            if is_same and rule.is_read_by(tally.agents):
                yield f"{facts.setup.name_of(rule.file)} line {rule.line} already says so"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        words = inert(target.shareable(" ".join(self.text.split())))
        text = as_instruction(words)
        if target.team:
            for file in team_files(target.project, target.agents, len(text.encode())):
                yield _block(target.number, file, target.project, text)
            return
        by_hook, checkouts = [], list(filter(None, target.checkouts))
        for agent in target.agents:
            fixes = fixes_of(agent)
            if files := fixes.own_files(checkouts):
                yield from (_block(target.number, file, "", text) for file in files)
            elif checkouts and (own := fixes.rule_file(target.number, text)):
                yield from target.own_file(own)
                if listing := fixes.listing_for_rules():
                    yield ListItem(str(listing.file), "", listing.key, listing.item)
            elif agent in agents_for("rule"):
                by_hook.append(agent)
        if by_hook:
            _check_that_there_is_room(target, words)
        yield from replace(target, agents=by_hook).through_our_hook("rule", "rule", message=words)


def _check_that_there_is_room(target: Target, text: str) -> None:
    others = [r for r in load_guards(str(target.folder), "rule") if r["id"] != str(target.number)]
    # Every agent with the hook gets every rule.
    in_bytes = any(
        agent in target.agents or "SessionStart" in status(agent, None, target.folder).events
        for agent, hooks in hookings().items()
        if hooks.counts_bytes
    )
    for project in {target.project} if target.project else {"", *(r["project"] for r in others)}:
        said = "\n- ".join([*(r["message"] for r in others if r["project"] in ("", project)), text])
        if len(said.encode() if in_bytes else said) > _MOST_SAID:
            unit = "bytes" if in_bytes else "characters"
            raise CounselError(
                f"Your personal rules here would pass {_MOST_SAID:,} {unit}, and be cut off.",
                "Shorten this one, undo another, or move one to the team's file with --team.",
            )


def _block(number: int, path: Path, root: str, text: str) -> Block:
    body = f"- {text}"
    # Ledgers number from 1, and a team's file may hold a teammate's blocks.
    name = f"counsel:{number} {key_of(body) & 0xFFFFFF:06x}"
    return Block(str(path), root, f"<!-- {name} -->", body, f"<!-- /{name} -->", CREATED)
