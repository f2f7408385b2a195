"""The commits that a call made, and the pull requests that it opened."""

import re
from typing import NamedTuple

from counsel.core.events import Event
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.path_spellings import joined
from counsel.core.patterns import regex

# What git prints when it has made a commit: "[main (root-commit) 1a2b3c4] The subject".
_MADE = regex(
    r"\[(?:(?<=^\[)|(?<=…\] \[))"  # The bracket comes first, so that the engine can skip to it.
    r"(?:detached HEAD|[^\s\]]+)(?: \([^)\n]+\))? ([0-9a-f]{4,64})\] ?(.*)",
    re.M,
)
_PULL = regex(r"https?://[^\s\"'\\]+/(?:pull|pulls|merge_requests)/\d+")
_LISTED = regex(r"^[* |]*([0-9a-f]{7,64}) (?:\((?:HEAD|tag:|origin/)[^)\n]*\) )?(.+)", re.M)
_MAKERS = ("commit", "cherry-pick", "revert", "rebase", "merge")
_NOT_MADE = regex(
    r"nothing (?:added )?to commit|no changes added to commit|^husky - .* (?:failed|exited)"
    r"|^fatal: |^error: (?:gpg|pathspec|Committing)|^Aborting commit|^- hook id: ",
    re.MULTILINE,
)
_HEREDOC = regex(r"<<-?\s*['\"\\]?\w+['\"]?[^\n]*\n\s*(.+)")
_CUT = regex(r" ?\[… [\d,]+ characters cut.*")
_OPENERS = (["gh", "pr", "create"], ["glab", "mr", "create"])
_OPENING_TOOL = regex(r"mcp__.*create_(?:pull|merge)_request$")


class Commit(NamedTuple):
    sha: str  # as much of it as was printed; "" if none was
    subject: str
    folder: str
    amends: bool = False


class Pull(NamedTuple):
    url: str
    title: str


def announcements(command: str, output: str) -> list[str]:
    """The lines that name a new commit or pull request, which must survive the output's cut."""
    found = []
    if "git " in command and "] " in output and _makers(command, ""):
        found += [made[0][:200] for made in _MADE.finditer(output)]
    if " create" in command and _opener(command):
        found += _PULL.findall(output)[-1:]
    return found[:40]


def commits_of(call: Event) -> list[Commit]:
    if call.outcome not in ("ok", "failed", "") or "git " not in call.command:
        return []
    may_make = any(verb in call.command for verb in _MAKERS)
    if not may_make or not (makers := _makers(call.command, call.cwd)):
        return []
    asked = [
        Commit("", _subject(words, call.command, place), folder, "--amend" in words)
        for place, (words, folder) in enumerate(m for m in makers if m[0][0] == "commit")
    ]
    printed = {sha: _CUT.sub("", subject).strip() for sha, subject in _MADE.findall(call.output)}
    made = []
    for sha, subject in printed.items():
        own = next((c for c in asked if c.subject.startswith(subject)), None)
        own = own or (asked[0] if len(asked) == len(printed) == 1 else None)
        whole = own.subject if own and own.subject.startswith(subject) else subject
        made.append((own or Commit("", "", makers[0][1]))._replace(sha=sha, subject=whole))
    if made:
        return made
    # It was quiet, or a hook's output buried the line. A `git log` after it may show the hash.
    listed = listed_commits(call.output)
    if call.outcome == "ok" and not _NOT_MADE.search(call.output):
        return [c._replace(sha=listed.get(c.subject, "")) for c in asked]
    is_new = not _NOT_MADE.search(call.output)
    return [c._replace(sha=listed[c.subject]) for c in asked if is_new and c.subject in listed]


def listed_commits(output: str) -> dict[str, str]:
    """The hash beside each subject, as `git log --oneline` prints them."""
    return {subject.strip(): sha for sha, subject in reversed(_LISTED.findall(output))}


def pull_of(call: Event) -> Pull | None:
    step = _opener(call.command) if " create" in call.command else None
    if not (step or _OPENING_TOOL.match(call.tool)) or call.outcome not in ("ok", "failed"):
        return None
    if "already exists" in call.output or not (urls := _PULL.findall(call.output)):
        return None
    if step:
        return Pull(urls[-1], _first_line(_value(step.words, r"--title|-t")))
    title = re.search(r'"title": "((?:[^"\\]|\\.)*)', call.text)
    return Pull(urls[0], title[1] if title else "")


def _opener(command: str) -> Step | None:
    return next((s for s in steps(command) if [s.program, *s.words[1:3]] in _OPENERS), None)


def _makers(command: str, cwd: str, *, is_nested: bool = False) -> list[tuple[list[str], str]]:
    """The words, from git's verb on, and the folder of each step that can make a commit."""
    found = []
    for step in steps(command):
        words = step.words
        if step.program in ("cd", "pushd") and words[1:]:
            cwd = joined(cwd, unquoted(words[-1]))
        elif step.program.endswith("sh") and words[1:2] in (["-c"], ["-lc"]) and not is_nested:
            found += _makers(unquoted(words[-1]), cwd, is_nested=True)
        elif step.program == "git" or (words[1:2] == ["git"] and step.program != "echo"):
            words, folder = words[1 if step.program == "git" else 2 :], cwd
            while words and words[0].startswith("-"):
                if words[0] == "-C" and words[1:]:
                    folder = joined(folder, unquoted(words[1]))
                words = words[2 if words[0] in ("-C", "-c") else 1 :]
            if words and words[0] in _MAKERS and not {"--dry-run", "--help", "-h"} & {*words}:
                found.append((words, folder))
    return found


def _subject(words: list[str], command: str, place: int) -> str:
    if message := _value(words, r"--message|-[aqsn]*m"):
        return _first_line(message)
    documents = _HEREDOC.findall(command) if _value(words, "-F|--file") else []
    return str(documents[place]).strip() if documents[place:] else ""


def _value(words: list[str], option: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if found := re.fullmatch(rf"(?:{option})(?:=?(['\"].*)|=(.*))?", word, re.DOTALL):
            return found[1] or found[2] or following
    return ""


def _first_line(word: str) -> str:
    if document := _HEREDOC.search(word):
        return document[1].strip()
    if word.startswith("$'"):
        word = word[1:].replace("\\n", "\n")
    text = unquoted(word).replace("'\\''", "'")
    text = re.sub(r'\\(["`$\\])', r"\1", text) if word.startswith('"') else text
    return "" if text.startswith("$") else text.strip().partition("\n")[0].strip()
