"""The small reader of backticked commands. It understands a whole sentence, or nothing of it.

What any other sentence means is for the judge to say.
"""

import re
from dataclasses import replace
from functools import lru_cache

from counsel.core.matching.commands import is_known_program
from counsel.core.patterns import regex
from counsel.setup.rules import COMMIT, PUSH, RuleProbe

SPAN = regex(r"`([^`\n]+)`")
_MORE_PROGRAMS = frozenset(
    "pip pip3 pipx conda docker docker-compose podman kubectl helm terraform pulumi aws gcloud az "  # noqa: SIM905
    "sudo brew apt apt-get psql mysql sqlite3 ssh scp rsync kill pkill killall ts-node tsx prisma "
    "alembic vercel wrangler supabase firebase fly heroku pod gem rustup nvm perl ruby java".split()
)
# These are programs, but in backticks they more often stand for a word of the code.
_ALSO_CODE = frozenset(
    "type export set source . true false test [ [[ exit file which next http patch diff task "  # noqa: SIM905
    "head tail less stat tree find sleep printf mix bundle swift black".split()
)
_PLACEHOLDER = regex(r"\s(?:[<\[{$\"']|\.\.\.|…|\d?>|\\$).*")
_LONGEST = 600

_CODE = r"`[^`]+`"
_OR = rf"{_CODE}(?:(?:,? (?:or|nor|and) |, ){_CODE})*"
_AND = rf"{_CODE}(?:(?:,? and |, ){_CODE})*"
_NEVER = r"(?:never|do not|don't)"
_MOMENT = r"(?:you |every |each )?(?:commit(?:ting)?|push(?:ing)?)"
_BAN = regex(rf"{_NEVER} (?:(?P<run>run) |use )?(?P<codes>{_OR})", re.I)
_NO_EDIT = regex(rf"{_NEVER} (?:edit|modify) (?P<codes>{_OR})(?: by hand| manually)?", re.I)
_USE = regex(
    r"(?:(?:always )?(?:use|(?P<run>run)(?: \w+ with)?)|(?P<always>always) \w+(?: \w+)? with)"
    rf" (?P<right>{_CODE})(?:,? (?:not|never|instead of) (?P<codes>{_OR}))?",
    re.I,
)
_TWO_PROGRAMS = regex(r"^([Uu]se) ([a-z]+), (not|never) ([a-z]+)$")
_BEFORE = regex(
    rf"(?:always )?run (?P<codes>{_AND}) before (?P<moments>{_MOMENT}(?: (?:or|and) {_MOMENT})?)",
    re.I,
)
# A line is not whole where a heading or a caption qualifies it so, and is then left unread.
_DENIAL = regex(r"❌|n['\u2019]t\b|\b(?:not?|never|avoid|wrong|bad|forbidden)\b", re.I)
_CONDITION = regex(r"\W*(?:if|when(?:ever)?|while|during|after|in|on|for)\b", re.I)


def plain_words(text: str) -> str:
    return " ".join(text[:2000].replace("**", "").replace("\u2019", "'").split())


def is_command(code: str, *, is_run: bool = False) -> bool:
    """`is_run` says that the sentence speaks of running it."""
    if not re.fullmatch(r"(?:\./[\w./-]+|[a-z][a-z0-9_-]*)(?: [^(){};]*)?", code):
        return False
    program = code.split()[0]
    if is_run or re.search(r" --?[a-z]", code):
        return True
    if program in _ALSO_CODE:
        return " " in code and program in ("task", "mix", "bundle", "swift", "next", "black")
    return is_known_program(program) or program in _MORE_PROGRAMS


def is_path(code: str) -> bool:
    return bool(re.fullmatch(r"[\w.*@/-]+", code) and re.search(r"/|\.\w+$", code))


def bare_command(code: str) -> str:
    """Without the placeholders that stand for its arguments."""
    return _PLACEHOLDER.sub("", code).strip()


def listed_probe(command: str, captions: str) -> RuleProbe | None:
    """Of a command that stands in a shell block, with the words around it."""
    bare = bare_command(command)
    is_telling = " " in bare or bare == command.strip()  # `echo "text"` is not any `echo`.
    return RuleProbe(prescribes=bare) if is_telling and not _DENIAL.search(captions) else None


@lru_cache(maxsize=4096)
def plain_probe(text: str, heading: str = "") -> RuleProbe | None:
    if len(text) > _LONGEST or _CONDITION.match(heading):
        return None
    # A stop inside a code span has an odd number of backticks after it.
    said = re.split(r"[.;!] (?=[^`]*(?:`[^`]*`[^`]*)*$)", plain_words(text).rstrip(".!"))
    found = [_probe_of(_TWO_PROGRAMS.sub(r"\1 `\2`, \3 `\4`", sentence)) for sentence in said]
    parts = [part for part in found if part]
    told = [part for part in parts if part.prescribes]
    if told[1:] or (told and _DENIAL.search(heading)):
        return None
    if len(parts) < len(found):  # The rest may make an exception, so no breach can be counted.
        return RuleProbe(prescribes=told[0].prescribes) if told and found[0] is told[0] else None
    paths = tuple(path for part in parts for path in part.paths)
    banned = [command for part in parts for command in part.banned]
    return replace(told[0] if told else RuleProbe(), paths=paths).banning(banned)


def _probe_of(sentence: str) -> RuleProbe | None:
    if found := _NO_EDIT.fullmatch(sentence):
        paths = SPAN.findall(found["codes"])
        return RuleProbe(paths=tuple(paths)) if all(map(is_path, paths)) else None
    if found := _BAN.fullmatch(sentence):
        banned = _commands(found["codes"], is_run=bool(found["run"]))
        return RuleProbe().banning(banned) if banned else None
    if found := _USE.fullmatch(sentence):
        is_run = bool(found["run"] or found["always"])
        right = _commands(f"`{bare_command(found['right'][1:-1])}`", is_run=is_run)
        banned = _commands(found["codes"] or "", is_run=is_run)
        is_whole = right and (banned or not found["codes"])
        return RuleProbe(prescribes=right[0]).banning(banned) if is_whole else None
    if found := _BEFORE.fullmatch(sentence):
        needs = _commands(found["codes"].replace(" && ", "`, `"), is_run=True)
        moments = [each for each in (COMMIT, PUSH) if each[4:] in found["moments"].lower()]
        return RuleProbe.of_steps(needs, moments) if needs else None
    return None


def _commands(listed: str, *, is_run: bool) -> list[str]:
    """All of them or none. `rm -rf <folder>` is not `rm -rf`, and neither is a pipe its start."""
    codes = SPAN.findall(listed)
    are_plain = (
        is_command(code, is_run=is_run) and bare_command(code) == code and not {*code} & {*"|&"}
        for code in codes
    )
    return codes if all(are_plain) else []
