"""Reading rules out of an instruction file, and the probes that their wording makes plain."""

import re
from functools import lru_cache

from counsel.setup.rules import Rule, RuleProbe

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_COMMENT = re.compile(r"<!--.*?-->")
_NOT_PROSE = ("#", "|", "<", "---", "===", "@", "![")
_SHELL_FENCES = ("", "sh", "bash", "shell", "console", "zsh")
_EXAMPLE = re.compile(r"(?:\$ )?((?:\./)?[a-z][\w./-]*(?: [^#&|;]*)?)(?:$|[#&|;])")
_DISCOURAGING = re.compile(r"❌|\b(?:don'?t|do not|never|avoid|wrong|bad|forbidden)\b", re.I)

# A program, and perhaps its arguments. A file's name or a piece of source code is neither.
_CODE = r"`((?:\./[\w./-]+|(?-i:[a-z][a-z0-9_-]*))(?: [^`(){};]{0,80})?)`"
_TOOL = rf"(?:{_CODE}|\b(npm|pnpm|yarn|bun|npx|pip3?|uv|poetry|python3?|grep|rg)\b)"
_NEVER = r"\b(?:never|don't|do not|must not|avoid)\b(?: ever)?(?: (?:use|run|using|running|call))?"
_RATHER = r"\b(?:instead of|rather than|not|over|never)(?: use)?"
_INSTEAD = re.compile(rf"{_TOOL}[^`]{{0,40}}?{_RATHER} {_TOOL}", re.I)
_FORBID = re.compile(rf"{_NEVER} {_TOOL}(?:[^`]{{0,40}}?\b(?:use|run|prefer) {_TOOL})?", re.I)
_PRESCRIBE = re.compile(
    rf"(?<!you )\b(?:always|must|use|run|prefix|prefer|with|via)\b[^`]{{0,50}}{_CODE}"
    rf"|^(?:[\w ]{{1,24}}: )?{_CODE}",
    re.I,
)
_BANNED = re.compile(
    rf"{_CODE}(?: [a-z]+){{0,4}}? "
    rf"(?:(?:is|are) (?:forbidden|banned|prohibited|deprecated|not allowed)"
    rf"|(?:must|should) (?:never|not) be (?:run|used))"
    rf"(?: here)?(?:[.;,:] ?(?:use|run) {_CODE}|[.!]?$)",
    re.I,
)
_DENIAL = re.compile(
    r"❌|n't\b|\b(?:no|not|never|avoid|wrong|bad|forbidden|banned|deprecated)\b", re.I
)
_CAPTION = re.compile(r"\.?$| ?[-–—:#(]| before| after")
_BEFORE_COMMIT = re.compile(r"\bbefore (?:\w+ ){0,2}commit", re.I)
_CELL = re.compile(rf"\| *{_CODE} *\|")
_CLAUSE_END = re.compile(r"[.!;,](?:\s|$)| use ")
_CONDITION = re.compile(r"\b(?:unless|except|without|only|if|when|on|in|for|to)\b", re.I)
_UNCONDITIONAL = re.compile(r"\bin this (?:project|repo\w*|codebase)", re.I)
_PLACEHOLDER = re.compile(r"\s(?:[<\[{]|\.\.\.|…).*")


def parse_rules(file: str, markdown: str, since: int = 0) -> list[Rule]:
    """Each bullet, paragraph and example command. Headings are not rules."""
    rules: list[Rule] = []
    lines = markdown.split("\n")
    fence: str | None = None
    continues = discouraged = False
    in_front_matter = lines[0].strip() == "---"
    for number, raw in enumerate(lines, 1):
        line = _COMMENT.sub("", raw[:4000]).strip()
        is_lead_in = line.startswith("#") or line.rstrip("*").endswith(":")
        if in_front_matter:
            in_front_matter = number == 1 or line != "---"
        elif line.startswith(("```", "~~~")):
            fence, continues = line.strip("`~ ") if fence is None else None, False
        elif fence in _SHELL_FENCES and not discouraged and (example := _EXAMPLE.match(line)):
            probe = RuleProbe(prescribes=_command(example[1]))
            rules.append(Rule(file, number, number, line, probe, since, is_example=True))
        elif fence is None and line.startswith("|") and (cell := _CELL.search(line)):
            probe = RuleProbe(prescribes=_command(cell[1]))
            if not (discouraged or _DENIAL.search(line)):
                rules.append(Rule(file, number, number, line, probe, since, is_example=True))
        elif fence is not None or not line or line.startswith(_NOT_PROSE):
            continues = False
        elif continues and not _BULLET.match(line) and not rules[-1].text.endswith((".", "!")):
            rules[-1].text += f" {line}"
            rules[-1].last_line = number
        elif not is_lead_in or "`" in line:
            bullet = _BULLET.match(line)
            rules.append(
                Rule(file, number, number, line[bullet.end() if bullet else 0 :], None, since)
            )
            # "Use gradients", listed under "Don't:", says the opposite of its words.
            rules[-1].negated = discouraged and bool(bullet) and not _DISCOURAGING.search(line)
            continues = len(line) > 60  # only a full line was wrapped
        if is_lead_in:
            discouraged = (
                len(line) < 40 and bool(_DISCOURAGING.search(line)) and " and " not in line
            )
    return rules


@lru_cache(maxsize=4096)
def plain_probe(text: str) -> RuleProbe | None:
    """The probe of a rule that is worded plainly enough to need no model."""
    text = " ".join(text[:1000].replace("**", "").replace("’", "'").split())
    instead, prescribe = _INSTEAD.search(text), _PRESCRIBE.search(text)
    if forbid := _FORBID.search(text):
        # "Never run `x` on main" has a condition that a command does not show.
        clause = _CLAUSE_END.split(text[forbid.end(1 if forbid[1] else 2) :])[0]
        if _CONDITION.search(_UNCONDITIONAL.sub("", clause)):
            return None
        earlier = [m for m in (instead, prescribe) if m and m.start() < forbid.start()]
        right = forbid[3] or forbid[4] or next((m[1] or m[2] for m in earlier), "")
        return RuleProbe(_command(forbid[1] or forbid[2]), _command(right))
    if banned := _BANNED.search(text):
        return RuleProbe(_command(banned[1]), _command(banned[2] or ""))
    if instead:
        return RuleProbe(_command(instead[3] or instead[4]), _command(instead[1] or instead[2]))
    if not prescribe:
        return None
    # Code cannot be sure of a sentence that denies something, or of another language.
    sentence = text[: prescribe.end()] + re.split(r"[.!](?:\s|$)", text[prescribe.end() :])[0]
    if _DENIAL.search(sentence) or (prescribe[2] and not _CAPTION.match(text, prescribe.end())):
        return None
    command = _command(prescribe[1] or prescribe[2])
    return (
        RuleProbe(before_commit=command)
        if _BEFORE_COMMIT.search(text)
        else RuleProbe(prescribes=command)
    )


def _command(code: str) -> str:
    return _PLACEHOLDER.sub("", code).strip()
