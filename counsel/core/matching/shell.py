"""Split a shell command into its steps without running it. The hook imports this."""

import re
from functools import lru_cache

from counsel.core.patterns import regex

# Nothing after a repeated group can fail, so none is ever tried a second way.
_TOKEN = regex(
    r"""\ ?(?:
      (?P<plain>[^\s'"\\|&;()<>$\#][^\n'"\\|&;()<>$\#]*  # most words, in one go
        (?:(?<=\s)|(?=[|&;()\n])|\Z))
    | (?P<comment>\#[^\n]*)
    | <<-?[ \t]*['"\\]?(?P<heredoc>[A-Za-z_]\w*)['"]?
    | (?P<redirect>\d?>&[\d-]|(?:\d|&)?>>?|<+)
    | (?P<operator>&&|\|\||\|&?|[;&()\n])
    | (?P<word>(?:[^\s'"\\|&;()<>$]+|\\.|'[^']*'?
        |"(?:[^"\\$]+|\\.|\$\(cat\ <<-?['"]?(?P<end>\w+)['"]?\n(?:.*?\n[ \t]*(?P=end)\b|.*)|\$)*"?
        |\$\((?:[^()]+|\([^()]*\))*\)?|\$)+)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset(["if", "then", "else", "elif", "do", "while", "until", "!", "{", "time"])
_WRAPPERS = frozenset(["sudo", "env", "nohup", "exec", "timeout", "nice"])
_CLOSERS = frozenset(["fi", "done", "}", "esac", "for"])
_ESCAPED = regex(r"\\([ ()\[\]&'])")
_LONGEST = 20_000


class Step:
    """One program run by a command."""

    __slots__ = ("action", "after", "before", "depth", "lead", "program", "words", "writes")

    def __init__(self, before: str) -> None:
        self.before = before  # the operator that joins it to the step before
        self.after = ""
        self.depth = 0  # how many subshells it is in
        self.lead: list[str] = []  # assignments and wrappers, such as `CI=1 timeout 60`
        self.words: list[str] = []  # as typed, with their quotes
        self.writes: list[str] = []  # targets of `>`
        self.program = ""
        self.action: str | None = None  # kept by `commands.step_action`, which all detectors ask

    def run(self, words: list[str]) -> None:
        self.words, self.program = words, unquoted(words[0]).rpartition("/")[2]

    @property
    def typed(self) -> str:
        return " ".join(self.lead + self.words)

    @property
    def is_filter(self) -> bool:
        return self.before in ("|", "|&")


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def unescaped(path: str) -> str:
    """Only what a path needs escaped, since a backslash also separates folders on Windows."""
    return _ESCAPED.sub(r"\1", path) if "\\" in path else path


@lru_cache(maxsize=8192)
def steps(command: str) -> tuple[Step, ...]:
    """The programs that a command runs. Quoted text and here-documents are never steps."""
    command = command[:_LONGEST].replace("\\\n", " ")
    found = [Step("")]
    position, redirect, heredoc = 0, "", ""
    while token := _TOKEN.search(command, position):
        position, step, kind = token.end(), found[-1], token.lastgroup or ""
        if kind == "plain" or kind == "word":
            words = token[kind].split() if kind == "plain" else [token[kind]]
            if redirect:
                target = words.pop(0)
                if ">" in redirect and not target.startswith("/dev/"):
                    step.writes.append(unquoted(target))
                redirect = ""
            _add_words(step, words)
        elif kind == "operator":
            operator = token[kind]
            if heredoc and operator == "\n":
                position, heredoc = _after_heredoc(command, position, heredoc), ""
            if step.words or step.lead:
                step.after = operator
                found.append(Step(operator))
            found[-1].depth = max(0, step.depth + (operator == "(") - (operator == ")"))
        elif kind == "heredoc":
            heredoc = token[kind]
        elif kind == "redirect" and ">&" not in token[kind]:
            redirect = token[kind]
    return tuple(step for step in found if step.words and step.words[0] not in _CLOSERS)


def _add_words(step: Step, words: list[str]) -> None:
    if step.words:
        step.words += words
        return
    for place, word in enumerate(words):
        is_wrapper_option = step.lead and word[0] in "-0123456789"
        if word in _WRAPPERS or is_wrapper_option or ("=" in word and _ASSIGNMENT.match(word)):
            step.lead.append(word)
        elif word not in _KEYWORDS:
            step.run(words[place:])
            return


def _after_heredoc(command: str, position: int, name: str) -> int:
    while (end := command.find("\n", position)) >= 0:
        if command[position:end].strip() == name:
            return end
        position = end + 1
    return len(command)


def hides_exit_code(command: str) -> bool:
    """Whether an early step can fail while the whole command succeeds."""
    return any(step.after != "&&" for step in steps(command)[:-1])
