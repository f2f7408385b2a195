"""Whether a value that a rule has found is really a secret, and of what kind."""

import re
from functools import cache
from typing import NamedTuple

from counsel.core.prefilter import has_any
from counsel.core.redaction.secret_patterns import ROTATE_KINDS, Proof, SecretPattern

_PIECES = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_UNSPEAKABLE = r"^[^aeiouy]*$|[^aeiouy]{5}|q[^ul]|[^aeiouybn][jz]|[jvz][^aeiouys]"
_REFERENCE = (
    r"\$[{(]|\$(?:[a-z_]+|[A-Z_][A-Z0-9_]*|[a-z]+(?:[A-Z][a-z]+)+|\d)(?:$|[/:.\s-])|[#%]?\{.*\}"
    r"|\{\{|<.*>|<[a-zA-Z_-]+$|<[%<]|%\w+%$|%\(|%[sv]$|\[[\w ]+\]?$|--?[a-z-]+$|\W+$|(.)\1+$"
    r"|~/|\.\.?/|/[a-z._-]{3,}(?:/|$)|/Users/|[A-Z]:\\|\w+://|arn:|ENC\[|!vault|(?:env|file):"
    r"|[~^>=]*\d+\.\d+\.\d"
)
_PLACEHOLDER = (
    r"(?i)\$\{|\{[a-z_.]+\}|\.\.\.|\xe2\x80[\xa2\xa6]|\*\*\*|xxxx|\byour|[_ -]here$|change.?me"
    r"|placeholder|redacted|replace.?(?:me|with)|\.(?:pem|key|json|txt|ya?ml|p12|md|py|[jt]sx?)$"
)
_ORDINARY_WORD = (
    r"(?i)(?:true|false|null|none|nil|str(?:ing)?|text|bytes|bool(?:ean)?|number|unknown|optional"
    r"|hidden|empty|unset|default|incorrect|invalid|wrong|[a-z]+(?:ed|ing|ion|ly)|value|example"
    r"|test|token|secret|pass|varchar|(?:[a-z]+[ _-]?)?(?:passw(?:or)?d|api[ _-]?key)s?"
    r"|base64|sha-?\d+|utf-?8|argon2\w*|pbkdf2\w*|oauth2)[.:!?]?"
)
_CODE = r"[@$&*:!]{0,2}[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?(?:[(\[{<]|$)|[(\[{=>]"
_VARIABLE = r"[a-z_]\w*(?:Secret|Key|Token|Password|_(?:secret|key|token|password))\d?"
_PHRASE = r"(?i)(?!.*\b(?:password|must|enter|invalid|characters)\b)\w[\w !#%&*?@-]{9,200}"
_FIXTURE = r"(?i:example|fake|dummy|sample|test|xxxx|abcd)|0000|1234|([^A])\1{5}"
_ID_PREFIX = (
    r"(?:[a-z]*toolu|call|ctc|rs|ws|msg|req|resp|chatcmpl|run|step|thread|asst|file|batch|org|user|acct"
    r"|cus|sub|si|pi|pm|ch|in|evt|price|prod|txn|cs|pk|dpl|prj|proj|team|session|task|job|trace"
    r"|span|id|sha\d*|md5|commit|tmp|index|chunk|cache|build|ssh|phc)[_.-](?!.*_secret_)"
    r"|(?:ses|prt)_[0-9a-f]{12}[0-9A-Za-z]{14}$"  # OpenCode's: a time, then random letters
)
_ABOUT_A_SECRET = (
    r"\b(?:name|file|path|dir|url|uri|(?<!secret )(?<!^session )ids?|type|hash|digest|sha \d+|ref"
    r"|arn|address|field|label|header|prefix|length|count|env|var|fingerprint|pattern|regex|version)$"
    r"|\b(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|row"
    r"|site|host|gpg|page|next|continuation|sync|cursor|existing|dedupe?) (?:key|token|secret)"
)
_NOT_ABOUT_KEYS = (
    r"(?i)\b(?:cache|commit|sha\d*|hash|digest|checksum|fingerprint|public|primary|idempotency"
    r"|gpg|ids?|uuid|request|file|type|ssh-\w+)\b| (?:in|at|by|from|since|after|before|of|on|for) $"
)
_SECRET_WORDS = {
    "secret",
    "key",
    "token",
    "password",
    "credential",
    "login",
    "jwt",
    "cipher",
    "hmac",
}
_HASH_WORDS = {"git", "gh", "commit", "hash", "sha", "digest", "checksum", "fingerprint", "cache"}
_HASH_WORDS |= {
    "public",
    "pub",
    "publishable",
    "ssh",
    "gpg",
    "idempotency",
    "primary",
    "site",
    "page",
}
_ID_WORDS = {"id", "ids", "kid", "uuid", "etag", "ref", "rev", "version", "address", "name", "file"}
_ID_WORDS |= {"in", "at", "by", "from", "since", "of", "on", "for"}
_PASS_AS_VERB = r"--- PASS: $|\bpass `$|(?i:pass(?:value)?)\([\"']$"
_END = r"(?: (?:\d+|base|value|string|prod|production|dev|staging|test|old|new|admin|root))*$"
_PASSWORD_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|\b(?:pg|store|key|ssh|db)?pass|pwd|\bpw|psk|\bpin|mnemonic"
    r"|seed phrase)" + _END
)
_SECRET_NAME = r"(?:secret|(?:api|secret|access|private|signing|encryption|master|license) ?key)"


class Value(NamedTuple):
    text: str
    quoted: bool
    lead: str  # The cue, and a little of what comes before it.
    ends_line: bool


@cache
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def judge(value: Value, rule: SecretPattern) -> str | None:
    """Return the kind under which to redact `value`, or None to leave it."""
    text = value.text
    match rule.proof:
        case Proof.FORMAT:
            return "example-key" if rule.kind in ROTATE_KINDS and _is_fixture(text) else rule.kind
        case Proof.LITERAL:
            secret = bool(text)
        case Proof.MIXED:
            secret = _is_mixed(text) and not _is_code(value)
        case Proof.TOKEN:
            secret = _is_token(text)
        case Proof.SPOKEN:
            secret = _is_token(text) and not regex(_NOT_ABOUT_KEYS).search(value.lead[-60:])
        case Proof.PREFIXED:
            secret = _is_prefixed_token(text)
        case _:
            secret = _is_random(text)
    return rule.kind if secret and _is_literal(text) else None


def judge_named(value: Value, link_size: int) -> str | None:
    """Judge an assigned value: the more its name promises a secret, the less it has to show."""
    text, link = value.text, value.lead[-link_size:]
    if (
        len(text) < 4
        or f"{link}{text}".startswith("::")
        or _is_code(value)
        or not _is_literal(text)
    ):
        return None
    name = regex(r"[^\w.-]|\\[nrt]").split(value.lead[:-link_size][-60:])[-1]
    words = " ".join(regex(_PIECES).findall(name)).lower()
    if regex(_ABOUT_A_SECRET).search(words) or regex(_PASS_AS_VERB).search(value.lead):
        return None
    if regex(_PASSWORD_NAME).search(words):
        return "password" if _is_chosen(value, name, link) else None
    if regex(_SECRET_NAME + _END).search(words) or regex(r"[A-Z_]*TOKEN$").match(name):
        chosen = len(text) >= 8 and " " not in text and _is_chosen(value, name, link)
        return "secret" if chosen else None
    # A session's UUID only names it, and a bare `key` is mostly that of a map or a cache.
    if regex(r"(?:session|session id|^key)$").search(words) and regex(r"(?:\w+-){4}").match(text):
        return None
    if words.endswith("token"):
        return "token" if _is_token(text, shortest=12) else None
    return "secret" if _is_token(text) else None


def judge_nearby(text: str, before: str, after: str) -> str | None:
    is_secret = _speaks_of_a_secret(before, after) and _is_token(text) and _is_literal(text)
    return "secret" if is_secret else None


def may_speak_of_a_secret(text: str) -> bool:
    return " -k " in text or has_any(text.lower(), _SECRET_WORDS)


def _speaks_of_a_secret(before: str, after: str) -> bool:
    """Look along the line, or at the line above a value that stands alone."""
    above, _, line = before.rpartition("\n")
    rest = after.partition("\n")[0]
    if not line.strip() and not rest.strip():
        line = above.rstrip().rpartition("\n")[2]
        if " " not in line:  # Both are lines of one blob.
            line = ""
    if not may_speak_of_a_secret(f"{line[-100:]}\n{rest}"):
        return False
    words = [piece.lower() for piece in regex(_PIECES).findall(line[-100:])]
    later = [w.lower() for w in regex(_PIECES).findall(rest)] if line.endswith(('"', "'")) else []
    named = _SECRET_WORDS.intersection(words[-9:] + later[:8]) or line.endswith(" -k ")
    is_id = not _ID_WORDS.isdisjoint(words[-2:]) and "," not in line[-4:]
    return bool(named) and not is_id and _HASH_WORDS.isdisjoint(words)


def _is_chosen(value: Value, name: str, link: str) -> bool:
    """Tell whether a person could have chosen this value, under a name that promises a secret."""
    text = value.text
    if " " in text:
        is_phrase = regex("[A-Z]{4}|(?i:phrase|mnemonic|psk)").search(name) or regex(r"\d").search(
            text
        )
        return bool(is_phrase and regex(_PHRASE).fullmatch(text))
    if _is_mixed(text):
        return not regex(r"[A-Z]+(?:_[A-Z]+\d?)+").fullmatch(text)
    if not regex(r"[A-Za-z][a-z_-]+|[A-Za-z]+|\d+").fullmatch(text) or name.lower() == "pass":
        return False
    if value.quoted:
        return bool(regex("[=:>]").search(link)) or (name.isupper() and "PASS" in name)
    # A bare word is a variable in code, and a password in an env file or on a line of config.
    in_config = value.ends_line and link.strip() in ("=", ":") and "." not in name
    return bool(regex(r"[a-z-]+|\d+").fullmatch(text)) and (
        (name.isupper() and link == "=") or (in_config and len(text) >= 8)
    )


def _is_literal(text: str) -> bool:
    if regex(_REFERENCE).match(text[:200]) or regex(_ORDINARY_WORD).fullmatch(text[:40]):
        return False
    return len(text) > 80 or not regex(_PLACEHOLDER).search(text)


def _is_code(value: Value) -> bool:
    """Tell a call, a subscript or an attribute from a bare value that has stray punctuation."""
    code = None if value.quoted else regex(_CODE).match(value.text[:200])
    if not code or regex(r"[A-Z][a-z]+\w*\d\d!$").match(value.text):
        return False
    if regex(r"\w+").fullmatch(value.text):
        return value.lead.endswith(" ") and bool(regex(_VARIABLE).fullmatch(value.text[:60]))
    if _word_share(value.text) < 0.4 and regex(r"[a-z][A-Z]").search(value.text[:200]):
        return False
    return _word_share(code[0]) >= 0.6 or not regex(r"\d|[A-Z].?[A-Z]").search(code[0])


def _is_mixed(text: str) -> bool:
    """Tell whether a value has more to it than words do: digits, symbols or random letters."""
    if len(text) < 6 or " " in text or not regex("[A-Za-z]").search(text):
        return False
    return bool(regex(r"\d|[!#$%&*+@^~]\w|\w[#$%@^]").search(text)) or _is_random(text, 12)


def _is_random(text: str, shortest: int = 16) -> bool:
    head = text[:200]
    if len(head) < shortest or " " in head or not head.isascii() or len(set(head)) < 8:
        return False
    # Words of three letters and more do turn up by chance, but not between so many digits.
    turns = len(regex(r"\d[A-Za-z]|[a-z][A-Z]{2}").findall(head))
    share = _word_share(head)
    return share < 0.3 + 0.2 * min(turns, 3) and (turns > 0 or head.isalnum())


def _is_token(text: str, shortest: int = 16) -> bool:
    is_slug = regex(r"(?:.*?[-_/.][a-z]{3,}(?=[-_/.])){2}").match("-" + text[:40])
    is_id = regex(_ID_PREFIX).match(text) or (is_slug and "-" in text)
    return not is_id and _is_random(text, shortest)


def _is_prefixed_token(text: str) -> bool:
    parts = regex(r"(?:(?:[A-Za-z][a-z\d]{0,11}|[A-Z\d]{1,8})[_.-]){1,4}(.{24,})").match(text[:200])
    if not parts or regex(_ID_PREFIX).match(text):
        return False
    return _word_share(parts[1]) < 0.6 and len(regex("[a-z][A-Z]").findall(parts[1])) >= 2


def _is_fixture(text: str) -> bool:
    head = text[:120]
    return bool(regex(_FIXTURE).search(head)) or len(set(head)) < 10 or _word_share(head) > 0.85


def _word_share(text: str) -> float:
    """Return the share of the letters and digits that lie in pronounceable words."""
    pieces, unspeakable = regex(_PIECES).findall(text[:200]), regex(_UNSPEAKABLE).search
    words = [piece for piece in pieces if len(piece) > 2 and not unspeakable(piece.lower())]
    return len("".join(words)) / max(1, len("".join(pieces)))
