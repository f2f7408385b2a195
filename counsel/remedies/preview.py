"""What the person reads before a yes: their own files as a diff, and counsel's own in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from counsel.agents.registry import agent_name
from counsel.core.errors import CounselError
from counsel.core.guards import GUARDS
from counsel.core.paths import shown
from counsel.core.wrapping import listed
from counsel.remedies.apply import RUN_SECONDS
from counsel.remedies.files.agent_settings import Hooks, parsed, pruned
from counsel.remedies.files.changes import Exclusion
from counsel.remedies.files.edits import FileEdit
from counsel.remedies.handover import Handover
from counsel.remedies.live.jobs import SECONDS
from counsel.remedies.plan import Plan

_ENDED = f"It is ended after {SECONDS // 60} minutes, which counts as a failure."
# What counsel's hook does about each kind of remedy, or at each moment, and when it gives up.
_CONDUCT = {
    "rule": "counsel's hook tells the agent this when a session or a subagent starts.",
    "hint": "It says so after each such failure, and stops nothing.",
    "guard": "It stops the call however often the agent tries. If counsel's hook itself fails, "
    "the call goes ahead.",
    "after_edit": "It is ended after a minute. If it fails, the agent is not told, and carries on.",
    "new_worktree": f"{_ENDED} After a failure the agent is told why, and carries on.",
    "before_stop": f"Then it gives up until the files change again. {_ENDED}",
}
_PLAIN = ("rule", "edit", "command", "subagent")  # Their diff has their very words.
_MOST_RUNS = 8  # lines about what a hook runs
_BEFORE_SHIPPING = f"It never gives up, and never stops what you run yourself. {_ENDED}"


@dataclass(frozen=True)
class Preview:
    action: str  # such as "WRITE: Add a rule"
    words: str  # what it does, where the exact part does not say so
    exact: str  # the diff, command or text
    left_out: str  # the changes that are not in the diff, unless it is asked for in full
    notes: str


def preview_of(plan: Plan, *, full: bool = False) -> Preview:
    ours = [] if full else [edit for edit in plan.edits if _is_ours(edit, plan)]
    diff = "\n".join(edit.diff for edit in plan.edits if edit not in ours)
    backtest = not plan.is_undo and plan.remedy.backtest
    notes = [f"Backtest: it {backtest.summary}." if backtest else "", plan.note]
    return Preview(
        f"{plan.tier}: {_action(plan)}",
        "\n".join(filter(None, _words(plan, full))),
        diff if plan.tier == "WRITE" else plan.preview,
        _in_short(ours),
        "\n".join(filter(None, notes)),
    )


def _action(plan: Plan) -> str:
    if isinstance(plan, Handover):
        if not plan.agent:
            return "Hand this task to the agent in this session"
        return f"Start {agent_name(plan.agent)} in {shown(plan.folder)} with this task"
    if plan.tier == "RUN":
        return f"{plan.remedy.label}, with no shell, for at most {RUN_SECONDS} s"
    is_everywhere = plan.tier == "WRITE" and (plan.remedy.is_everywhere or not plan.item.project)
    return ("Undo" if plan.is_undo else plan.remedy.label) + ", in every project" * is_everywhere


def _words(plan: Plan, full: bool) -> Iterator[str]:
    remedy = plan.remedy
    if isinstance(plan, Handover):
        yield "It works under your usual permissions. counsel cannot undo what it changes."
    elif not any(_is_for_the_hook(edit) and (edit.after or plan.is_undo) for edit in plan.edits):
        is_plain = plan.is_undo or remedy.kind in _PLAIN or plan.tier != "WRITE"
        yield "" if is_plain else remedy.text
    elif plan.is_undo:
        yield f"This goes: {remedy.text}"
    else:
        yield remedy.text
        if instead := remedy.fields.get("instead"):
            yield f"It lets `{instead}` through."
        moment = remedy.fields.get("when", remedy.kind)
        yield _CONDUCT.get(moment, _BEFORE_SHIPPING if remedy.kind == "hook" else "")
    runs = plan.runs.splitlines()
    most = len(runs) if full or len(runs) <= _MOST_RUNS + 1 else _MOST_RUNS
    yield from runs[:most]
    if runs[most:]:
        yield f"  and {len(runs) - most} more. counsel do {plan.item.id} --full shows all."


def _is_for_the_hook(edit: FileEdit) -> bool:
    return not edit.root and edit.path.match(f"{GUARDS}/[0-9]*.json")


def _is_ours(edit: FileEdit, plan: Plan) -> bool:
    """Whether only counsel's own machinery changes. What the team will get is always shown."""
    own = [change for change in plan.changes if change.path == str(edit.path)]
    if _is_for_the_hook(edit) or (own and all(isinstance(c, Exclusion) for c in own)):
        return True
    if plan.team or edit.path.suffix != ".json" or not edit.is_settings:
        return False
    try:
        return _theirs(edit, edit.before) == _theirs(edit, edit.after)
    except CounselError:
        return False


def _theirs(edit: FileEdit, text: str | None) -> object:
    """The settings without the entries that run counsel's hook."""
    hooks = parsed(str(edit.path), text).get("hooks")
    ours = Hooks(str(edit.path), edit.root, hooks if isinstance(hooks, dict) else {})
    return pruned(parsed(str(edit.path), ours.taken_back(text)))


def _in_short(ours: list[FileEdit]) -> str:
    settings = [edit for edit in ours if edit.is_settings]
    lists = [shown(edit.path) for edit in ours if not (edit.is_settings or _is_for_the_hook(edit))]
    parts = [
        "counsel's own file" if any(map(_is_for_the_hook, ours)) else "",
        f"counsel's hook in {listed([shown(e.path) for e in settings])}" if settings else "",
        f"the lines in {listed(lists)} that keep personal files out of git" if lists else "",
    ]
    return f"Not shown: {listed([part for part in parts if part])}." if ours else ""
