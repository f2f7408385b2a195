"""Orders that only the audit counts: a protected branch, a step after an edit, a file to read.

As with plain probes, a pattern has to account for its whole clause.
"""

import re
from dataclasses import replace

from counsel.core.patterns import regex
from counsel.setup.phrasing import (
    SPAN,
    bare_command,
    denies,
    is_command,
    is_path,
    plain_words,
    sentences,
)
from counsel.setup.plain_probes import AUTOMATIC, CONDITION, END, EXCEPTION, NEVER
from counsel.setup.rules import COMMIT, PUSH, Duty, Edits, Rule

_CODE = r"`[^`]{1,200}`"
_AND = r"(?:,? (?:or|and|nor) |, | ?/ ?)"
_BRANCH = r"(?:`[\w./-]+`|(?:main|master|trunk|develop|dev|staging|production)\b)"
_SEND = r"`?(?:git )?(?:commit(?:s|ting)?|push(?:es|ing)?)`?"
_PROTECTS = regex(
    rf"{NEVER}(?: make)?(?: direct(?:ly)?)? (?P<acts>{_SEND}(?:{_AND}{_SEND})?)"
    r"(?: (?:changes|code|anything|commits|work))?(?: (?:directly|straight))? (?:to|on|onto|into)"
    rf"(?: the)? (?P<names>{_BRANCH}(?:{_AND}{_BRANCH})*)(?: branch(?:es)?)?",
    re.I,
)
_CHANGE = (
    r"(?:chang|modif|edit|touch|updat|add|creat|remov|writ|implement|mak)"
    r"(?:e|es|s|y|ies|ying|ing|ed|ied|ications?)?\b"
)
_AFTER = r"(?:after|when(?:ever)?|if|(?:every|each|any) ?time)"
_RUN = r"(?:(?:always|please|you must|make sure to|be sure to|remember to) )*(?:re-?)?run:? "
_COMMANDS = rf"(?P<commands>{_CODE}(?:(?:,? and(?: then)? |, (?:then )?){_CODE})*)"
_PURPOSE = r"(?: (?:to|so) [^`]*|[;:] .*| ?[—–].*| - .*)?[.!]?$"
_THEN_RUN = (
    regex(rf"\W*{_RUN}{_COMMANDS} {_AFTER} (?P<what>.+?)(?: to (?=[a-z]+ the )[^`]*)?[.!]?$", re.I),
    regex(rf"\W*{_AFTER} (?P<what>.+?)[,:]? {_RUN}{_COMMANDS}{_PURPOSE}", re.I),
)
_ABOVE_A_BLOCK = regex(
    rf"{_AFTER} (?P<what>.+?),? (?:always |you must )?(?:re-?)?(?:run|generate|build)\b[^`]*:$",
    re.I,
)
_FILE = r"(?:\[`?[^\]]{1,200}\]\((?P<link>[^)#]+)\)|`@?(?P<code>[^`]+)`|@?(?P<bare>[\w./-]+\.\w+))"
_READ = rf"(?:(?:always|first|please|you must),? )*read (?:the )?{_FILE}(?: file)?(?: in full)?"
_TO_READ = (
    regex(rf"\W*{_READ}(?: first,?)? before (?P<what>.+?)[.!]?$", re.I),
    regex(rf"\W*{_READ} first(?P<what>){_PURPOSE}", re.I),
    regex(rf"\W*before (?P<what>.+?)[,:] {_READ}(?: first)?{_PURPOSE}", re.I),
)
_LANGUAGES = {
    "python": "py",
    "typescript": "ts tsx",
    "javascript": "js jsx mjs",
    "go": "go",
    "rust": "rs",
    "ruby": "rb",
    "java": "java",
    "kotlin": "kt",
    "swift": "swift",
    "c#": "cs",
    "php": "php",
    "sql": "sql",
    "css": "css",
    "markdown": "md",
    "proto": "proto",
    "terraform": "tf",
}
# Parts of a program after which files and folders are usually named.
_ROLES = regex(
    r"(component|controller|dto|endpoint|entit|factor(?=y|ies)|handler|message|migration|model"
    r"|resolver|route|schema|screen|service|system|template|test|view)(?:s|y|ies)?"
)
_LARGE = ("significant", "significantly", "substantial", "substantially", "major", "non-trivial")
_STARTING = regex(
    r"start(?:ing)?|begin(?:ning)?|work(?:ing)?|tasks?|anything|coding|implementation"
)
_FILLER = regex(
    rf"{_CHANGE}|you|you've|have|a|an|the|any|every|each|all|that|or|and|to|in|on|under|inside|of"
    r"|do|doing|else|new|files?|code|source|folder|directory|this|repo|repository|project|codebase"
)
_LISTED = regex(r"(?:[^`]{1,60}(?::| [—–-]) )?`([^`]+ [^`]+)`")
_WITHIN = regex(r"when working (?:on|in) (?:the )?`([^`]+)`(?: \w+)?: ?", re.I)


_GENERAL = regex(
    r"(?:\W|\d|(?:agents?|ai|and|before|build(?:ing)?|checks?|claude|code|coding|commands?"
    r"|conventions|critical|dev|development|first|for|general|getting|guidelines|important"
    r"|instructions|lint(?:ing)?|md|notes|overview|project|quality|read|reading|required|rules"
    r"|standards|start(?:ed)?|style|test(?:s|ing)?|verification|workflow|you)\b)*",
    re.I,
)


def duty_in(rule: Rule, title: str = "") -> Duty | None:
    """`title` is the heading of its whole file."""
    lead_in, within = plain_words(rule.lead_in), ""
    if (found := _WITHIN.match(lead_in)) and is_path(found[1]):
        lead_in, within = lead_in[found.end() :], found[1]
    if CONDITION.match(plain_words(rule.heading)):
        return None
    if rule.is_example:
        duty = _of_example(rule, lead_in)
    else:
        duty = None if CONDITION.match(lead_in) else _of_prose(rule)
    if duty and within:
        return replace(duty, edits=replace(duty.edits, within=within)) if duty.edits else None
    if duty and duty.edits == Edits():
        # Under "Database", "read this first" is not about every edit.
        above = (rule.heading if rule.heading != title else "", "" if rule.is_example else lead_in)
        return duty if all(map(_GENERAL.fullmatch, above)) else None
    return duty


def _of_example(rule: Rule, lead_in: str) -> Duty | None:
    found = _ABOVE_A_BLOCK.match(lead_in)
    # A remark may be a condition, and a second command an alternative.
    if not (found and rule.probe and rule.is_alone) or re.search(r"[#&|;<]", rule.text):
        return None
    is_open = re.search(r"\b(?:if|when|or|optional\w*)\b", lead_in[found.end("what") :], re.I)
    if is_open or EXCEPTION.search(lead_in) or denies(lead_in):
        return None
    return _after(found["what"], [rule.probe.prescribes])


def _of_prose(rule: Rule) -> Duty | None:
    said = sentences(rule.meaning)
    if not said or EXCEPTION.search(SPAN.sub("X", " ".join(said))):
        return None
    for sentence in said:
        if duty := _branch_in(sentence) or _step_in(sentence) or _reading_in(sentence):
            # An earlier sentence may have said what it is about.
            return None if duty.edits == Edits() and sentence != said[0] else duty
    return None if rule.probe or rule.is_order else _command_in(said[0])


def _branch_in(sentence: str) -> Duty | None:
    found = _PROTECTS.search(sentence)
    if not found or CONDITION.search(sentence) or not END.match(sentence, found.end()):
        return None
    names = (name.strip("`") for name in re.findall(_BRANCH, found["names"], re.I))
    acts = (act for act in (COMMIT, PUSH) if act.split()[1] in found["acts"].lower())
    return Duty(branches=tuple(name.removeprefix("origin/") for name in names), acts=tuple(acts))


def _step_in(sentence: str) -> Duty | None:
    for pattern in _THEN_RUN:
        if found := pattern.match(sentence):
            commands = SPAN.findall(found["commands"])
            if all(is_command(command, is_run=True) for command in commands):
                return _after(found["what"], [bare_command(command) for command in commands])
    return None


def _after(what: str, commands: list[str]) -> Duty | None:
    # "After adding a file" and "after removing one" are not about every edit.
    is_any_edit = re.search(r"\b(?:chang|modif|edit|touch|updat)", SPAN.sub("X", what), re.I)
    edits = _edits_in(what) if is_any_edit else None
    return Duty(edits=edits, runs=tuple(commands)) if edits else None


def _reading_in(sentence: str) -> Duty | None:
    for pattern in _TO_READ:
        if found := pattern.match(sentence):
            name = re.sub(r"^(?:\.{1,2}/)+", "", found["link"] or found["code"] or found["bare"])
            edits = _edits_in(found["what"])
            if edits and re.fullmatch(r"[\w./-]+\.\w+", name):
                return Duty(edits=edits, reads=name)
    return None


def _edits_in(what: str) -> Edits | None:
    """None if any word is not understood, since it may narrow the order."""
    folders: list[str] = []
    names, roles = [], []
    for code in SPAN.findall(what):
        if re.fullmatch(r"\.\w{1,7}", code):
            names.append(f"*{code}")
        elif not is_path(code):
            return None
        else:
            (names if re.search(r"\.\w+$", code) else folders).append(code)
    words = re.findall(r"[^\s,]+", SPAN.sub(" ", what).lower())
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in _LANGUAGES:
            names += [f"*.{suffix}" for suffix in _LANGUAGES[word].split()]
        elif role := _ROLES.fullmatch(word):
            roles.append(role[1])
        elif word == "api" and _ROLES.fullmatch(following):
            continue
        elif not (word in _LARGE or _FILLER.fullmatch(word) or _STARTING.fullmatch(word)):
            return None
    is_large = any(word in _LARGE for word in words)
    is_new = any(re.match(r"add|creat|remov|new", word) for word in words)
    if is_new and not re.search(r"chang|modif|edit|touch|updat", " ".join(words)):
        return None
    return Edits(tuple(folders), tuple(names), tuple(roles), is_large=is_large)


def _command_in(sentence: str) -> Duty | None:
    """A paragraph that opens with a command, perhaps after a label, offers it for use."""
    found = _LISTED.match(sentence)
    if not found or denies(sentence) or AUTOMATIC.search(SPAN.sub("X", sentence[: found.end()])):
        return None
    command = bare_command(found[1])
    return Duty(runs=(command,)) if " " in command and is_command(command) else None
