"""Output that is a secret because of the command that printed it, whatever it looks like."""

import re

from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.patterns import regex
from counsel.core.prefilter import has_any

_MARKER = "[redacted:secret]"
_WORD = (
    r"pass(?:word|wd|phrase)?|pwd|secrets?|token|(?:api|access|private)?key|credentials?|pat|dsn"
)
_NAME = regex(rf"(?:^|[_./-]|(?<=[a-z])(?=[A-Z]))(?i:{_WORD})(?:$|[_.-])|PASSWORD")
# These say where a secret is, or what kind it is.
_ABOUT = regex(
    r"^PWD$|(?i:public|[_.-](?:file|path|dir|id|name|url|type|count|limit|length|ttl|expiry)$)"
)
_VARIABLE = regex(r"\$(?:env:)?(\w+)|\$\{(\w+)(?:\}|:?[-=?]|:\d)", re.IGNORECASE)
_MAY_PRINT = (
    *("pass", "pwd", "secret", "token", "key", "credential", "_pat", "dsn", "op "),
    *("vault", "with-decryption", "oc whoami", "totp"),
)
_PRINTERS = ("echo", "printf", "print", "Write-Output", "Write-Host")
_QUIET = (*_PRINTERS, "cd", "source", ".", "export", "set", "[", "test", "true")
_REVEALS = regex(
    r"gh auth token|(?:gcloud|az) .*(?:print-\w+-token|get-access-token)|aws ecr get-login-password"
    r"|gcloud secrets versions access|aws secretsmanager get-secret-value|op read |keyring get"
    r"|aws ssm get-parameter.*--with-decryption|az keyvault secret show|heroku auth:token"
    r"|vault (?:kv get|read|print token)|(?:go)?pass show |bw get (?:password|totp)|oc whoami -t"
    r"|security find-\w+-password.* -[wg]\b|kubectl .*get secrets? .*(?:-o|--output)"
    r"|kubectl create token|op item get .*(?:--reveal|password)|fly(?:ctl)? auth token"
    r"|secret-tool lookup|doppler secrets get"
)
_GETTER = regex(r"(?:\S+ )+?(?:config(?:ure)?[ :](?:--)?get|output -raw|getenv) +(\S+)")
_LOOKUP = regex(
    r"(?:print|log|puts| -p)\W+(?:os\.)?(?:environ(?:\.get)?|getenv|process\.env|ENV)\W{1,3}(\w+)"
)
# What these let through is no longer the secret.
_MEASURES = regex(r"wc|\w*sum|shasum|pbcopy|xclip|wl-copy|docker|gh|curl|helm|podman")
_FILES = ("cat", "head", "tail")
_HARMLESS = regex(r"(?i:(?:not |un)?set|yes|no|true|false|none|null|ok|missing|empty|undefined)")


def without_printed(command: str, output: str) -> str:
    """`output` with a marker for each secret that the command asked to see."""
    if not output or not has_any(command.lower(), _MAY_PRINT):
        return output
    found = steps(command)
    printing = [step for at, step in enumerate(found) if _prints(step) and _shown(found[at:])]
    if not printing:
        return output
    # With other programs' output around it, a secret is told by being a line's only word.
    is_alone = all(s in printing or s.is_filter or s.program in _QUIET for s in found)
    labels = sorted(
        {_label(step) for step in found if step.program in _PRINTERS} - {""}, key=len, reverse=True
    )
    return "\n".join(_line(line, labels, is_alone) for line in output.split("\n"))


def _line(line: str, labels: list[str], is_alone: bool) -> str:
    text = line.strip()
    label = next((label for label in labels if text.startswith(label)), "")
    value = text.removeprefix(label).strip()
    if not value or _HARMLESS.fullmatch(value) or re.fullmatch(r"\[redacted:[\w-]+\]", value):
        return line
    if not (is_alone or label) and " " in value:
        return line
    # A marker that is already there names a key to rotate.
    markers = re.findall(r"\[redacted:[\w-]+\]", value)
    return line[: line.rindex(value)] + (" ".join(markers) or _MARKER)


def _prints(step: Step) -> bool:
    words = [unquoted(word) for word in step.words]
    program, line = step.program, " ".join([step.program, *words[1:]])
    if program in _PRINTERS or words[0].lower().startswith("$env:"):
        expanded = " ".join(word for word in step.words if not word.startswith("'"))
        names = [plain or braced for plain, braced in _VARIABLE.findall(expanded)]
    elif program == "printenv" or "printenv" in words:  # also inside a container
        names = words[1:]
    elif program in _FILES:
        files = [word for word in words[1:] if "/secrets/" in word or "." not in word.lstrip("./~")]
        return any("/run/secrets/" in file or _is_secret(file.rpartition("/")[2]) for file in files)
    elif words[1:2] in (["-c"], ["-lc"], ["-e"], ["-p"]) and len(words) > 2:
        if program.endswith("sh"):
            return any(map(_prints, steps(words[-1]))) if words[-1] != step.words[-1] else False
        names = _LOOKUP.findall(line)
    elif _REVEALS.match(line):
        return True
    else:
        names = [found[1]] if (found := _GETTER.match(line[:300])) else []
    return any(map(_is_secret, names))


def _is_secret(name: str) -> bool:
    return bool(_NAME.search(name)) and not _ABOUT.search(name)


def _shown(pipeline: tuple[Step, ...]) -> bool:
    """Whether what the first step prints reaches the screen."""
    for at, step in enumerate(pipeline):
        if at and not step.is_filter:
            break
        if step.writes or (at and _MEASURES.fullmatch(step.program)):
            return False
    return True


def _label(step: Step) -> str:
    """The fixed text with which an `echo` starts."""
    words = [unquoted(word) for word in step.words[1:] if word not in ("-n", "-e")]
    return re.split(r"[$%]", " ".join(words))[0].strip()
