"""What one command commits or pushes, and whether it runs a check on that itself."""

import os

from counsel.core.matching.commands import step_action
from counsel.core.matching.routes import Stop, route
from counsel.core.matching.shell import unquoted
from counsel.core.matching.spellings import command_matches, is_same_command
from counsel.remedies.live.approval import checkout_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from counsel.remedies.live.payloads import Payload

_CHANGES_FILES = (
    "am apply checkout cherry-pick clean merge mv pull rebase reset restore revert rm stash switch"
)


def shipments(entry: "Payload", command: str, cwd: str) -> "Iterator[tuple[str, str]]":
    """Each checkout that would be shipped unchecked, with an earlier step that writes in it."""
    stops, _ = route(command, cwd)
    for place, stop in enumerate(stops):
        if not any(command_matches(stop.step.typed, each) for each in entry["matcher"]["commands"]):
            continue
        for folder in stop.acts_in or (cwd,):
            if not (root := checkout_for(entry, folder)):
                continue
            before = stops[:place]
            written = max((n + 1 for n, s in enumerate(before) if _writes(s, root)), default=0)
            # The writer may be the check itself, as a script with a name of its own is.
            starts = range(max(0, written - len(entry["run"].split("&&"))), place)
            if not any(_gates(before[n:], entry["run"], root) for n in starts):
                yield root, before[written - 1].step.typed[:80] if written else ""


def checked_by(entry: "Payload", check: str, command: str, cwd: str) -> str:
    """The checkout on which a command ran that check and nothing else, so that its exit is its."""
    stops, entered = route(command, cwd)
    # The client reports the folder that the shell ended in, from which a `cd` cannot be followed.
    if len(entered) > 1 and not os.path.isabs(unquoted(command.split()[1])):
        return ""
    root = checkout_for(entry, stops[0].folders[0]) if stops and stops[0].folders else ""
    is_all = root and len(stops) == len(route(check, root)[0]) and _starts_with(stops, check, root)
    return (
        root if is_all and _are_chained(stops[:-1]) and stops[-1].step.after in ("", "\n") else ""
    )


def _gates(stops: "Sequence[Stop]", check: str, root: str) -> bool:
    """Whether these start with the check, and nothing after them runs unless it passes."""
    return _starts_with(stops, check, root) and _are_chained(stops)


def _are_chained(stops: "Sequence[Stop]") -> bool:
    return all(s.step.after == "&&" and s.step.before not in ("||", "|") for s in stops)


def _starts_with(stops: "Sequence[Stop]", check: str, root: str) -> bool:
    wanted, _ = route(check, root)
    return len(stops) >= len(wanted) and all(
        is_same_command(stop.step.typed, want.step.typed)
        and [*map(os.path.realpath, stop.folders)] == [*map(os.path.realpath, want.folders)]
        for stop, want in zip(stops, wanted, strict=False)
    )


def _writes(stop: Stop, root: str) -> bool:
    step, action = stop.step, step_action(stop.step)

    def is_inside(path: str) -> bool:
        path = os.path.realpath(path) + os.sep
        return path.startswith(root + os.sep) and f"{os.sep}.git{os.sep}" not in path

    if step.writes and any(map(is_inside, stop.paths[-len(step.writes) :])):
        return True
    if step.program == "git":
        is_a_new_branch = not {"-b", "-c"}.isdisjoint(step.words[2:3]) and len(step.words) == 4
        verbs = (f"git {verb}" for verb in _CHANGES_FILES.split())
        changes = any(command_matches(step.typed, verb) for verb in verbs)
        return changes and not is_a_new_branch and any(map(is_inside, stop.acts_in))
    if action == "write" or step.program in ("tee", "xargs"):
        return not step.writes and (not stop.paths or any(map(is_inside, stop.paths)))
    return action == "command" and any(map(is_inside, [*stop.folders, *stop.paths]))
