"""The probe of a rule that is worded plainly enough to need no model.

Each pattern has to account for its whole clause. A word that is left over may be a condition
that the logs do not show, and then the rule gets no probe.
"""

import re
from dataclasses import replace
from functools import lru_cache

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
from counsel.setup.rules import COMMIT, PULL_REQUEST, PUSH, RuleProbe

_CODE = r"`[^`]{1,100}`"
_BARE = r"\b(?:npm|pnpm|yarn|bun|npx|pip3?|uv|poetry|python3?|grep|rg|sudo)\b"
_ITEM = rf"(?:{_CODE}|{_BARE})"
_LIST = rf"{_ITEM}(?:(?:,? (?:or|and|nor) |, ?| ?/ ?){_ITEM})*"
# Where a clause that gives an order can start. "Hooks do not run it" describes.
START = r"(?:^\W*|[,;:(—–] ?| - |\b(?:and|but|so|please|you|agents?|claude) )"
NEVER = rf"{START}(?:(?:must|should) (?:never|not)|never|don't|do not|avoid|not|no)(?: ever)?"
END = regex(
    r"(?: (?:directly|manually|by hand|here|ever|again|at all|anywhere|yourself|commands?|types?"
    r"|files?|folder|directory|flag|statements?|in (?:this|the) (?:project|repo\w*|codebase)"
    r"|for (?:anything|package management)|under any circumstances))*"
    r"(?:[.!)]*$|[;:]| ?[—–]| -{1,2} | \(|,? (?:because|since|as it|as they)\b"
    r"|, (?:use|run|always|it|they|prefer|never|only)\b"
    # A remark after a comma, if no word in it could start a condition.
    r"|,(?: (?!(?:unless|except|with\w*|if|when\w*|while|on|in\w*|for|to|at|from|before|after"
    r"|during|until|but|outside|against|other|under|provided)\b)[a-z']+)+[.!]?$)",
    re.I,
)
_UNASKED = regex(
    r"(?:,? (?:or|and) \w+(?: \w+)?| \w+){0,3}?,? (?:unless|until|without)\b[^.]{0,40}?"
    r"\b(?:ask|told|tell|request|instruct|permission|approv|confirm|say)",
    re.I,
)
EXCEPTION = regex(
    r"\b(?:unless|except(?:ion)?s?|only (?:if|when|for|in)|(?:is|are|it's) (?:fine|ok|okay|allowed"
    r"|acceptable))\b",
    re.I,
)
CONDITION = regex(
    r"(?:^\W*|: )(?:if|when(?:ever)?|while|during|once|after|inside|within|(?:for|in|on)"
    r"(?! (?:this|all|every|general)\b))\b",
    re.I,
)
_BAN = regex(
    rf"{NEVER}(?P<verb> (?:use|using|run|running|call|invoke|execute|add|write|leave|pass"
    rf"|(?:commit|push) with))?(?: (?:the|a|bare|plain|raw))? (?P<items>{_LIST})",
    re.I,
)
_BANNED = regex(
    rf"^(?P<items>{_LIST})(?P<verb>)(?: on its own| alone)? (?:(?:is|are) (?:forbidden|banned"
    r"|prohibited|deprecated|not allowed)|(?:must|should) (?:never|not) be (?:run|used))",
    re.I,
)
_INSTEAD = regex(
    rf"{START}(?:always |only )?(?P<verb>use|run|prefer) {_ITEM}"
    r"(?: (?!when|if|for|in|on)[a-z]+){0,4}?,? "
    rf"\(?(?:instead of|rather than|over) (?P<items>{_LIST})",
    re.I,
)
# What may stand before ", not `x`", so that the contrast holds everywhere.
_CONTRAST = regex(
    rf"(?:^|[:.] )\W*(?:[\w ]{{1,24}}: |(?:always |only |we |this \w+ )*"
    r"(?:uses?|run|prefer|install)"
    rf"(?: \w+){{0,2}}? )(?:{_LIST})(?: (?:only|always|for (?:everything|python|packages|package "
    r"management|dependencies|all \w+)))?\W*(?:and|but)?\W*$",
    re.I,
)
_RIGHT = regex(
    rf"{START}(?:always |only )?(?:use|run|prefer) (?:\w+ (?:with|via) )?({_ITEM})", re.I
)
_ACTS = {
    r"force[- ]push": "git push --force",
    r"amend(?: commits)?": "git commit --amend",
    r"merge (?:a |the |your own )?(?:PRs?|pull requests?)": "gh pr merge",
    r"(?:skip|bypass) (?:the )?(?:git |pre-commit )?hooks": "git commit --no-verify",
    r"(?:git )?commit(?: changes)?": COMMIT,
    r"(?:git )?push(?: changes)?": PUSH,
}
_EDIT = rf"{NEVER}(?: (?:manually|directly))? (?:hand[- ])?(?:edit|modify|change|touch|write to)"
_PATHS = regex(
    rf"{_EDIT}(?: (?:the|any|anything|generated|files?|code|in|under|inside))* ({_LIST})", re.I
)
_THAT_PATH = regex(rf"^({_CODE}) (?:[a-z]+ ){{0,4}}(?:is|are) [^`]*?{_EDIT} (?:it|them)\b", re.I)
_TRAILER = regex(
    rf"{NEVER}(?: (?:add|include|put|use|append))?(?: (?:an?|the|any))? [`\"']?"
    r"(co-authored-by|signed-off-by|generated with)\b",
    re.I,
)
_IN_MESSAGE = regex(
    rf"{NEVER}(?: (?:add|include|put|use|mention|reference))? ({_LIST}) in (?:a |the )?commit",
    re.I,
)
_MOMENT = regex(
    r"\b(?:before|prior to) (?:(?:you|every|each|any|a|an|the|creating|opening|submitting|making"
    r"|create|open|submit|running|git) )*(?:(?P<commit>commit(?:s|ting)?)|(?P<push>push(?:es|ing)?)"
    r"|(?P<pr>PRs?|pull[- ]requests?)|`(?P<code>[^`]+)`)(?= ?[.,:;!(—–]| (?:or|and|to|run|you"
    r"|always|changes|code|any)\b|$)",
    re.I,
)
_TO_RUN = regex(
    rf"(?:{START}|\b(?:always|must) )run:? ({_LIST})|^({_LIST}) (?:must|has to|should) pass", re.I
)
_CHANGESET = regex(rf"{START}(?:always )?(?:(?:add|create|write|include) )?a changeset\b", re.I)
_PRESCRIBE = regex(
    r"(?<!you )\b(?:always|must|use|run|prefix|prefer|with|via)\b[^`]{0,50}`([^`]+)`"
    r"|^(?:[\w ]{1,24}: )?`([^`]+)`(?=\.?$| ?[-–—:#(]| before| after)",
    re.I,
)
AUTOMATIC = regex(r"\b(?:hooks?|CI|husky|automatically|auto-\w+|runs|uses)\b", re.I)


@lru_cache(maxsize=4096)
def plain_probe(text: str, lead_in: str = "", heading: str = "") -> RuleProbe | None:
    said = sentences(text)
    is_conditional = any(CONDITION.match(plain_words(above)) for above in (lead_in, heading))
    for place, sentence in enumerate(() if is_conditional else said):
        probe = _order_in(sentence, lead_in or heading) or _ban_in(sentence, said)
        rest = SPAN.sub("X", " ".join(said[place:]))
        if probe and (probe.unasked or not EXCEPTION.search(rest)):
            return probe
    return next(filter(None, map(_prescription_in, said)), None)


def example_probe(command: str, remark: str, lead_in: str, heading: str) -> RuleProbe:
    """A command under "Before committing, run:" is a step that has to come first."""
    above = plain_words(lead_in)
    is_firm = re.search(r"\b(?:must|always|run)\b", above, re.I) and not AUTOMATIC.search(above)
    is_open = re.search(r"\b(?:if|when|or|optional\w*|only|for)\b", f"{above} {remark}", re.I)
    moment = _moment_in(above)
    if moment and is_firm and not is_open and is_command(command) and not CONDITION.match(heading):
        return RuleProbe(prescribes=command, before=moment, needs=command)
    return RuleProbe(prescribes=command)


def _moment_in(text: str) -> str:
    if not (found := _MOMENT.search(text)):
        return ""
    if found["code"]:
        return bare_command(found["code"]) if is_command(found["code"]) else ""
    return COMMIT if found["commit"] else PUSH if found["push"] else PULL_REQUEST


def _order_in(sentence: str, above: str) -> RuleProbe | None:
    above = plain_words(above)
    moment = _moment_in(sentence) or ("" if AUTOMATIC.search(above) else _moment_in(above))
    words = SPAN.sub("X", sentence)
    is_open = re.search(
        r"\b(?:if|when|for|after|optional\w*|consider|may|can)\b|X,? or X", words, re.I
    )
    if not moment or is_open or denies(sentence) or AUTOMATIC.search(words):
        return None
    if _CHANGESET.search(sentence):
        return RuleProbe(before=moment, needs_file=".changeset/*.md")
    found = _TO_RUN.search(sentence)
    commands = [bare_command(code) for code in _items(found[1] or found[2])] if found else []
    if not commands or not all(is_command(c.split(" && ")[0], is_run=True) for c in commands):
        return None
    return RuleProbe(prescribes=commands[0], before=moment, needs=" && ".join(commands))


def _ban_in(sentence: str, said: list[str]) -> RuleProbe | None:
    if CONDITION.search(SPAN.sub("X", sentence)):
        return None
    if found := _TRAILER.search(sentence):
        return RuleProbe(message=(found[1],))
    if found := _IN_MESSAGE.search(sentence):
        return RuleProbe(message=tuple(_items(found[1])))
    if found := _PATHS.search(sentence) or _THAT_PATH.search(sentence):
        paths = _items(found[1])
        is_plain = END.match(sentence, found.end()) and all(map(is_path, paths))
        return RuleProbe(paths=tuple(paths)) if is_plain else None
    for pattern in (_BAN, _BANNED, _INSTEAD):
        if (found := pattern.search(sentence)) and (probe := _of_items(found, sentence, said)):
            return probe
    for act, command in _ACTS.items():
        if found := re.search(rf"{NEVER} {act}\b", sentence, re.I):
            probe = _of_commands([command], sentence, found.end())
            # A bare "do not commit" is about one file or one moment.
            return probe if probe and probe.forbids not in (COMMIT, PUSH) else None
    return None


def _of_items(found: re.Match[str], sentence: str, said: list[str]) -> RuleProbe | None:
    items, verb = _items(found["items"]), (found["verb"] or "").strip().lower()
    start = sentence[: found.start()]
    if (
        found.re.pattern == _BAN.pattern
        and not verb
        and SPAN.sub("X", start).strip()
        and not _CONTRAST.search(start)
    ):
        return None
    if items == ["--no-verify"]:
        items = [f"{command} --no-verify" for command in (COMMIT, PUSH)]
    is_run = verb in ("run", "running", "execute")
    if commands := [bare_command(item) for item in items if is_command(item, is_run=is_run)]:
        # `rm -rf <anything outside>` is not `rm -rf`.
        if any(re.search(r"[\"'$]", item) for item in items):
            return None
        probe = _of_commands(commands, sentence, found.end())
        told = (code for each in said for m in _RIGHT.finditer(each) for code in _items(m[1]))
        right = next((code for code in told if code not in items and is_command(code)), "")
        return probe and replace(probe, prescribes=bare_command(right))
    is_firm = verb != "prefer" and not re.search(r"\bavoid\b", found[0], re.I)
    is_order = (
        verb
        or re.match(r"\W*(?:no|never)\b", sentence, re.I)
        or found.re.pattern == _BANNED.pattern
    )
    if is_firm and is_order and END.match(sentence, found.end()) and all(map(_is_code, items)):
        return RuleProbe(added=tuple(item.removesuffix(")") for item in items))
    return None


def _of_commands(commands: list[str], sentence: str, end: int) -> RuleProbe | None:
    if _UNASKED.match(sentence, end):
        return RuleProbe(unasked=tuple(commands))
    if not END.match(sentence, end):
        return None
    return RuleProbe(commands[0], also_forbids=tuple(commands[1:]))


def _is_code(text: str) -> bool:
    """Whether it can be told from prose and from a file's name, wherever it stands in a line."""
    if text in ("any", "as any", "var", "debugger"):
        return True
    is_marked = re.fullmatch(r"\.?[\w.:]+(?:\(\)|!(?:\(\))?)|@ts-[\w-]+|console\.\w+", text)
    return bool(is_marked) or text in ("eslint-disable", "# type: ignore", "# noqa")


def _prescription_in(sentence: str) -> RuleProbe | None:
    found = _PRESCRIBE.search(sentence)
    # Code cannot be sure of a sentence that denies something, or that describes a machine.
    if not found or denies(sentence) or AUTOMATIC.search(SPAN.sub("X", sentence[: found.end()])):
        return None
    code = found[1] or found[2]
    is_run = bool(re.search(r"\b(?:run|prefix \w+ with) `[^`]+`$", found[0], re.I))
    return RuleProbe(prescribes=bare_command(code)) if is_command(code, is_run=is_run) else None


def _items(listed: str) -> list[str]:
    return [
        item.strip("`") if item[0] == "`" else item.lower()
        for item in re.findall(_ITEM, listed, re.I)
    ]
