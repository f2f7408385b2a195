"""What the words of a line say: whether it gives an order, and what its code spans name."""

import re

from counsel.core.matching.commands import is_known_program
from counsel.core.patterns import regex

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
_VERBS = (
    "use|run|prefer|avoid|keep|make|write|add|follow|check|ensure|be|put|read|update|create|ask|"
    "include|call|name|treat|place|commit|verify|document|remove|delete|return|handle|import|stop|"
    "wait|prefix|fix|leave|set|start|pass|wrap|validate|respond|reply|answer|explain|test|give|"
    "remember|match|mock|split|open|push|review|generate|install|define|store|limit|stick|favou?r"
)
_IMPERATIVE = regex(
    rf"(?:^|[.!:;—] |^(?:if|when|before|after|for|in)\b[^.]{{0,120}}, )(?:please |only |then )?"
    rf"(?:always|never|don't|do not|(?<!. )no|{_VERBS}) (?![-–—:(|=])",
    re.I,
)
_MODAL = regex(
    r"\b(?:must|should|shall|(?:is|are) (?:forbidden|banned|prohibited|required|not allowed))\b"
    r"|(?-i:\b(?:NEVER|ALWAYS|DO NOT|BLOCKED|FORBIDDEN|REQUIRED)\b)"
    r"|\b(?:jamais|toujours|doit|nunca|siempre|sempre|debe|deve|niemals|immer|muss|никогда|всегда)\b"
    r"|必须|必須|禁止|不要|不得|务必|務必|请|請|一律|ないこと|ないで|ください|すること|금지|반드시|마세요",
    re.I,
)
_DENIAL = regex(
    r"❌|n't\b|\b(?:no|not|never|avoid|wrong|bad|forbidden|banned|deprecated|without|instead of"
    r"|rather than)\b",
    re.I,
)


def plain_words(text: str) -> str:
    return " ".join(text[:2000].replace("**", "").replace("’", "'").split())


def sentences(text: str) -> list[str]:
    """Code spans are never split."""
    masked = SPAN.sub(lambda span: "x" * len(span[0]), text := plain_words(text))
    stops = [stop.end() for stop in re.finditer(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?: |$)", masked)]
    parts = (text[a:b].strip() for a, b in zip([0, *stops], [*stops, len(text)], strict=True))
    return list(filter(None, parts))


def is_order(text: str, *, in_table: bool = False) -> bool:
    words = SPAN.sub("X", plain_words(text))
    if in_table:  # "Run the tests" in a cell says what a command does.
        return bool(_MODAL.search(words) or re.search(r"\| (?:never|always|do not) ", words, re.I))
    return bool(_MODAL.search(words) or _IMPERATIVE.search(words))


def denies(text: str) -> bool:
    return bool(_DENIAL.search(SPAN.sub("X", text)))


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


def commands_told(text: str) -> list[str]:
    """The commands that a line speaks well of."""
    return [
        bare_command(span[1])
        for sentence in sentences(text)
        for span in SPAN.finditer(sentence)
        if is_command(span[1])
        and not denies(re.sub(r"\([^()]*\)", "", sentence))
        and is_order(sentence)
    ]
