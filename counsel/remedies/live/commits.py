"""What one command commits or pushes, and whether it runs a check on that itself."""

import os
from typing import NamedTuple

from counsel.core.git import output_of
from counsel.core.matching.commands import is_a_tool, step_action
from counsel.core.matching.routes import Stop, route
from counsel.core.matching.shell import Step, unquoted
from counsel.core.matching.spellings import command_matches, is_same_command
from counsel.core.path_spellings import native, real_path
from counsel.core.patterns import regex
from counsel.remedies.live.approval import checkout_for
from counsel.remedies.live.payloads import GIT_VERBS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from counsel.remedies.live.payloads import Payload

_CHANGES_FILES = (
    "am apply checkout cherry-pick clean merge mv pull rebase restore revert rm stash switch"
)
_ELSEWHERE = ("docker", "podman", "kubectl", "ssh")
_ONLY_THE_INDEX = ("--staged", "--cached", "list", "show")
_REWRITES = ("--fix", "--write", "--in-place", "-exec", "-delete")
# A shell runs what these hold, though to the splitter it is only text.
_NESTED = regex(r"\w+=\$(?=\()|(?<![\w.-])(?:ba|z)?sh +<<-? *\S+")


class Shipment(NamedTuple):
    root: str  # of the checkout
    step: Step  # that commits or pushes
    before: list[Step]
    writer: str  # an earlier step that changes the files, if there is one


def shipments(entry: "Payload", command: str, cwd: str) -> "Iterator[Shipment]":
    """Each commit or push of an approved checkout that the command does not check itself."""
    stops, _ = route(_NESTED.sub("", command), cwd)
    for place, stop in enumerate(stops):
        if not _ships(stop, entry["matcher"]["commands"]):
            continue
        before = stops[:place]
        for folder in _folders(stop, before, cwd):
            if not (root := checkout_for(entry, folder)):
                continue
            written = max((n + 1 for n, s in enumerate(before) if _writes(s, root)), default=0)
            # The writer may be the check itself, as a script with a name of its own is.
            starts = range(max(0, written - len(entry["run"].split("&&"))), place)
            if not any(_gates(before[n:], entry["run"], root) for n in starts):
                writer = before[written - 1].step.typed[:80] if written else ""
                yield Shipment(root, stop.step, [each.step for each in before], writer)


def _ships(stop: Stop, commands: list[str]) -> bool:
    """Also behind a launcher such as `uv run`, or an alias of git's."""
    words = stop.step.words
    if "git" in words[1:] and not (is_a_tool(stop.step.program) or stop.step.program in _ELSEWHERE):
        words = words[words.index("git") :]
    if words[0] == "git" and words[1:] and words[1].isalpha() and words[1] not in GIT_VERBS:
        alias = output_of((*stop.folders, ".")[0], "config", f"alias.{words[1]}").strip()
        words = [alias[1:] if alias[:1] == "!" else f"git {alias or words[1]}", *words[2:]]
    typed = " ".join(words).replace("git merge --continue", "git commit")
    is_a_look = not {"-h", "--help"}.isdisjoint(words[2:3])
    return not is_a_look and any(command_matches(typed, each) for each in commands)


def _folders(stop: Stop, before: "Sequence[Stop]", cwd: str) -> "Sequence[str]":
    """A `cd` that fails leaves the shell where it was, unless its folder is made on the way."""
    folders = [*map(native, stop.acts_in)]  # Git Bash writes D:\ as /d/.
    if folders and all(map(os.path.isdir, folders)):
        return folders
    is_new = any(s.step.words[:2] in (["git", "init"], ["git", "clone"]) for s in before)
    return [] if is_new else [cwd]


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
        and [*map(real_path, stop.folders)] == [*map(real_path, want.folders)]
        for stop, want in zip(stops, wanted, strict=False)
    )


def _writes(stop: Stop, root: str) -> bool:
    step, action = stop.step, step_action(stop.step)

    def is_inside(path: str) -> bool:
        path = real_path(path) + os.sep
        return path.startswith(root + os.sep) and f"{os.sep}.git{os.sep}" not in path

    if step.writes and any(map(is_inside, stop.paths[-len(step.writes) :])):
        return True
    if step.program == "git":
        is_a_new_branch = not {"-b", "-c"}.isdisjoint(step.words[2:3]) and len(step.words) == 4
        verbs = [*_CHANGES_FILES.split(), "reset --hard", "worktree add"]
        changes = any(command_matches(step.typed, f"git {verb}") for verb in verbs)
        is_harmless = is_a_new_branch or any(word in _ONLY_THE_INDEX for word in step.words[2:4])
        return changes and not is_harmless and any(map(is_inside, stop.acts_in))
    in_place = step.program == "sed" and any(w[0] == "-" and "i" in w[1:4] for w in step.words)
    if in_place or any(word in _REWRITES for word in step.words):
        return any(map(is_inside, [*stop.folders, *stop.paths]))
    if action == "write" or step.program in ("tee", "xargs"):
        return not step.writes and (not stop.paths or any(map(is_inside, stop.paths)))
    return action == "command" and any(map(is_inside, [*stop.folders, *stop.paths]))


def other_branch(shipment: Shipment) -> str:
    """A branch that is pushed and is not the one whose files are here."""
    words = shipment.step.words
    if "push" not in words or not {"-d", "--delete"}.isdisjoint(words):
        return ""
    if any(
        step.program == "git" and step.words[1] not in ("add", "status") for step in shipment.before
    ):
        return ""  # Which branch is where by then is not known now.
    sources = [
        w.lstrip("+").partition(":")[0] for w in words[words.index("push") + 1 :] if w[0] != "-"
    ]
    head = output_of(shipment.root, "rev-parse", "HEAD")
    tips = {
        name: output_of(shipment.root, "rev-parse", "-q", "--verify", f"refs/heads/{name}")
        for name in sources[1:]
    }
    return next((name for name, tip in tips.items() if tip and tip != head), "")


def leaves_out_changes(shipment: Shipment) -> bool:
    """Whether the working files have changes that would not go with it."""
    verbs = {word for step in (*shipment.before, shipment.step) for word in step.words[1:]}
    takes_all = "add" in verbs or any(
        command_matches(s.typed, "git commit -a") for s in (*shipment.before, shipment.step)
    )
    if takes_all and "commit" in verbs:
        return False
    status = output_of(shipment.root, "status", "--porcelain", "-uno").splitlines()
    return any(line[1] != " " or "commit" not in verbs for line in status)
