"""Quotes. They always come from the store, never from the judge."""

import os
import re
from collections.abc import Sequence
from functools import partial

from counsel.core.events import Event
from counsel.core.matching.commands import main_step, stem
from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.core.projects import project_name, root_of
from counsel.core.suggestions import Evidence
from counsel.core.text import content_words
from counsel.core.wrapping import clipped

_MOST_LISTED = 20
_SHORT = 100  # characters
_HASH = regex(r"\b([0-9a-f]{8})[0-9a-f]{24,}\b")
# A commit's message says nothing of why the commit failed.
_HERE_DOCUMENT = regex(r"""["']?\$\(cat <<-?['"]?(\w+)['"]?\n.*?(?:\n\s*\1\s*\)["']?|\Z)""", re.S)
_BODY = regex(r"""(?<!<)<<-? ?['"]?(\w+)['"]?(?: 2>&1)?\n.*?(?:\n\s*\1(?=\n|\Z)|\Z)""", re.S)
_MESSAGE_BODY = regex(r'( (?:-a?m|--body) "[^"\n]*)\n(?:[^"\\]|\\.)*"', re.S)
_WORDS = regex(r"\w{4,}")
_PAGING = regex(r" ?\| ?(?:head|tail)(?: -n)?(?: -?\d+)?\s*\Z")
# A folder's path, and not the end or the start of a longer one.
_START, _END = r"(?<![\w./~-])", r"(?![\w./\\-])"


def cited(event: Event, root: str = "", subject: str = "") -> Evidence:
    return Evidence(event.id, event.session, event.at, quote(event, root, subject))


def latest(events: Sequence[Event]) -> list[Evidence]:
    return [cited(event) for event in events[-_MOST_LISTED:]]


def gist(call: Event) -> str:
    """What a call was asked to do, with paths from where it ran."""
    text = call.command or f"{call.tool} {project_name(call.path) or call.text}"
    text = _HERE_DOCUMENT.sub('"…"', text).replace(" 2>&1", "")
    return text.replace(f"{call.cwd}/", "") if len(call.cwd) > 1 else text


def quote(event: Event, root: str = "", subject: str = "") -> str:
    """`root` is the session's checkout, and `subject` what the quote is to be evidence of."""
    short = partial(shortened, event, root)
    if event.leaks and (line := _around_marker(event)):
        return short(line, 200)
    if event.kind != "call":
        return short(_passage_on(subject, event.text), 240)
    asked = _telling_part(event, subject)
    if event.error and event.outcome in ("ok", "failed", "denied"):
        return f"{short(asked, 110)} → {short(event.error, 130)}"
    ended = f" → {event.outcome}" if event.outcome not in ("", "ok") else ""
    return short(asked, 200) + ended


def pointed(event: Event, root: str, words: str) -> str:
    """A quote of just these words of an event."""
    short, whole = partial(shortened, event, root), " ".join(event.text.split())
    if event.kind == "call":
        is_asked = words in f"{whole} {event.path}"
        return (
            short(words, 240)
            if is_asked
            else f"{short(_telling_part(event, words), 100)} → {short(words, 180)}"
        )
    who = (
        ""
        if event.is_turn or event.kind == "shell"
        else "A hook: "
        if event.kind == "hook"
        else "The agent: "
    )
    before, after = (
        "" if is_end else "…" for is_end in (whole.startswith(words), whole.endswith(words))
    )
    return f"{who}{before}{short(words, 260)}{after}"


def shortened(event: Event, root: str, text: str, limit: int) -> str:
    """Some of an event's text on one line, with paths from its checkout and the home as ~."""
    roots = [root, root_of(event.cwd) if event.cwd not in ("", root) else ""]
    return clipped(_HASH.sub(r"\1…", _from_the_root(text[: limit * 20], roots)), limit)


def whole_call(call: Event) -> str:
    text = _without_documents(call.command or f"{call.tool} {call.path or call.text}")
    return text.replace("\\\n", " ").strip().replace("\n", " ↵ ")


def last_question(reply: Event) -> str:
    """The question that it ends with, if it does."""
    sentences = re.split(r"(?<=[.!?])\s+|\n", reply.text[-600:].replace("**", "").strip())
    questions = [each for each in sentences[-2:] if each.endswith(("?", "？"))]
    return clipped(questions[-1], 90) if questions else ""


def _telling_part(call: Event, subject: str) -> str:
    text = _PAGING.sub("", whole_call(call))
    found = [step for step in steps(call.command) if not step.is_filter]
    if len(text) <= _SHORT or sum(s.program != "cd" for s in found) < 2:
        return text
    # Of a long chain, the step whose flag, path or verb is named, or else its main one.
    said = {word.strip("'\"`:,.") for word in f"{call.error} {subject}".split()} - {"-", "--"}
    named = [s for s in found if any(word in said for word in s.words if not word.isalpha())]
    if not (named or call.error):
        named = [
            s for s in found if " " in stem(s) and stem(s).split()[-1] in _WORDS.findall(subject)
        ]
    main = main_step(call.command)
    if not (main and (named or call.error)):
        return text
    step = named[0] if named and main not in named else main
    words = _without_documents(" ".join(step.lead + step.words))
    return f"{'' if step is found[0] else '… '}{words}{'' if step is found[-1] else ' …'}"


def _passage_on(subject: str, prompt: str) -> str:
    """A long prompt, from the sentence that has most to do with the subject."""
    if len(prompt) <= _SHORT:
        return prompt
    wanted = content_words(subject)
    sentences = list(re.finditer(r"\S.*?(?:[.!?](?=\s)|$)", prompt[:20_000], re.M))
    shared = [len(wanted & content_words(each[0])) for each in sentences]
    # One word in common is chance.
    if not shared or max(shared) < max(2, shared[0] + 1):
        return prompt
    best = sentences[shared.index(max(shared))]
    return prompt if best.end() <= _SHORT else f"… {prompt[best.start() :]}"


def _without_documents(command: str) -> str:
    command = _BODY.sub(r"<<\1 …", _HERE_DOCUMENT.sub('"…"', command))
    return _MESSAGE_BODY.sub(r'\1…"', command).replace(" 2>&1", "")


def _from_the_root(text: str, roots: list[str]) -> str:
    home = os.path.expanduser("~")
    named = {root for root in roots if len(root) > 1 and root != home and root in text}
    for root in sorted(named, key=len, reverse=True):
        name = re.escape(root)
        text = re.sub(rf"""\Acd (["']?){name}/?\1 *(?:&&|;|↵)\s*""", "", text)
        text = re.sub(rf"{_START}{name}[/\\](?=[\w.@])", "", text)
        text = re.sub(rf"{_START}{name}/?{_END}", ".", text)
    return re.sub(rf"{_START}{re.escape(home)}(?=/|{_END})", "~", text) if home[1:] else text


def _around_marker(event: Event) -> str:
    marker = f"[redacted:{event.leaks.split()[0]}]"
    for text in (event.text, event.output):
        before, found, after = text.partition(marker)
        if found:
            return before[-70:].rpartition("\n")[2] + marker + after.partition("\n")[0]
    return ""
