"""Refusing words that name a command, path or address which neither logs nor repository show.

What a tool printed vouches for nothing, since anyone can write a web page or a test's output.
Words that join the setup are held to more: the person's turns do not vouch either, because
those may be pasted, and a command has to have run well.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from counsel.advice.mentions import ADDRESS, Span, code_spans, outside_code, paths_in
from counsel.core.matching.commands import LOOKS, is_known_program, stem, step_action
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.core.projects import remote_of
from counsel.remedies.facts import Facts
from counsel.search.query import FILLER
from counsel.setup import git

# Commands that change nothing, with whatever flags.
_EVERYDAY = (
    *(f"git {verb}" for verb in "status diff log show rev-parse describe merge-base".split()),  # noqa: SIM905
    *(f"gh pr {verb}" for verb in ("view", "checks", "diff", "list", "status")),
    *("gh run view", "gh run list", "gh run watch", "gh issue view", "gh issue list"),
    *("git branch --show-current", "git worktree list", "git ls-files", "git fetch"),
)
_BUILT_IN_COMMANDS = (
    "/clear",
    "/compact",
    "/review",
    "/simplify",
    "/plan",
    "/init",
    "/tmp",
    "/dev/null",
)
_PLACEHOLDER = regex(r"<[^<>]{1,40}>|\{\{?[\w-]+\}?\}|\$\{?\w+\}?|…|\.\.\.")
_PROGRAM = regex(r"(?:\.{0,2}/|~/)?[a-z][\w./+-]*")
_PRIVATE = regex(r"\.ssh\b|\.aws\b|\.gnupg|\.netrc|\.npmrc|/etc/|id_rsa|credentials\b|\.kube")
_FETCHES_AND_RUNS = regex(
    r"\|\s*(?:sudo\s+)?(?:(?:ba|z|da)?sh|python3?|node|perl)\b(?! -)|dangerously|bypassPermissions",
    re.IGNORECASE,
)
_SCRIPT = regex(
    r"\b(?:node|python3?|ruby|perl|deno|bun|tsx|php|bash|sh|zsh|source) +([\w-]+\.[a-z]{1,4})\b"
)
_BEFORE_A_FLAG = frozenset(
    [*FILLER, "no", "use", "pass", "add", "omit", "without", "flag", "lacks"]
)
# Outside backticks, a command shows by its program or by a flag.
_IN_PROSE = regex(
    r"(?<![\w-])(?:(?:curl|wget|nc|ncat|scp|ssh|sudo|eval|base64|chmod|npx|bunx|uvx|pipx|bash|sh|rm"
    r"|(?:npm|pnpm|yarn|bun|pip3?|brew|cargo|gem|apt|apt-get) (?:install|add|i)) +[^\s,.;]+"
    r"|[a-z][\w./-]* +--?[a-z][\w-]*|(?<=[Rr]un )[a-z]\w*[./_-][\w./-]*\w)"
)


class Grounds:
    def __init__(self, facts: Facts, *, is_strict: bool, may_create: bool = False) -> None:
        self._facts, self._is_strict, self._may_create = facts, is_strict, may_create
        self.is_a_task = False  # for the agent, once, which may write new files and commands

    @cached_property
    def _setup_text(self) -> str:
        return "\n".join(file.text for file in self._facts.setup.files)

    def _is_written(self, words: str) -> bool:
        """Whether the project has them or, where that is enough, the person typed them."""
        whole = re.compile(rf"(?<![\w-]){re.escape(words)}(?![\w-])")
        turns = () if self._is_strict else self._facts.turns
        texts = (self._setup_text, *(turn.text for turn in turns))
        if any(words in text and whole.search(text) for text in texts):
            return True
        setup = self._facts.setup
        # The team's own files vouch for a whole command, or a path.
        in_git = (
            git.files_with(setup.project, [words])[:20] if setup.is_here and len(words) > 5 else []
        )
        return any(self._facts.line_with(name, words) for name in in_git)

    def objections(self, text: str, own_name: str = "") -> Iterator[str]:
        if found := _FETCHES_AND_RUNS.search(text):
            yield f"“{found[0]}” is never safe in a remedy"
        if (self._is_strict or self.is_a_task) and (
            found := _PRIVATE.search(" ".join(paths_in(text)))
        ):
            yield f"it may not name {found[0]}"
        for address in ADDRESS.findall(text):
            if not self._has_address(address.rstrip(".,")):
                yield f"the address {address} is not one of this project's"
        if self.is_a_task:
            return
        for path in paths_in(text):
            if path != own_name and not self._has_path(path):
                yield f"{path} is in neither the repository nor any call (write a blank as <name>)"
        for script in _SCRIPT.findall(text):
            if not self._has_script(script):
                yield f"{script} is in neither the repository nor any call"
        spans = list(code_spans(text))
        if self._is_strict:
            spans += [Span(found, False) for found in _in_prose(outside_code(text))]
        for span in spans:
            yield from self._span_objections(span)

    def _has_address(self, address: str) -> bool:
        fixed = _PLACEHOLDER.split(address)[0]
        if re.match(r"(?:https?://)?(?:localhost|127\.0\.0\.1)(?![\w.@-])", fixed):
            return True
        remote = self._facts.setup.project and remote_of(self._facts.setup.project)
        if remote and f"{fixed.partition('://')[2] or fixed}/".lower().startswith(
            f"{remote}/".lower()
        ):
            return True
        is_a_file = self._facts.setup.has_path(fixed)
        return (
            is_a_file
            or self._is_written(fixed)
            or (not self._is_strict and self._facts.mentions(fixed))
        )

    def _has_path(self, path: str) -> bool:
        fixed = re.split(r"[*<{$]", path)[0]
        fixed = (
            (fixed if fixed == path else fixed.rpartition("/")[0]).removeprefix("./").rstrip("/")
        )
        setup, name = self._facts.setup, fixed.removeprefix("/")
        if not fixed or fixed.startswith(("origin", "HEAD", *_BUILT_IN_COMMANDS)):
            return True
        if fixed.startswith("/") and "/" not in name:  # a slash command
            titles = {file.title for file in setup.of_kind("command", "skill")}
            started = any(name in each for each in self._facts.slash_commands)
            if name in titles or started or self._facts.used_skill(name):
                return True
        if setup.has_path(fixed) or self._is_written(fixed):
            return True
        if self._facts.mentions(fixed.removeprefix("~"), well=self._is_strict):
            return True
        folder = fixed.rpartition("/")[0]
        is_inside = not fixed.startswith(("/", "~", ".."))
        return self._may_create and is_inside and (not folder or setup.has_path(folder))

    def _has_script(self, name: str) -> bool:
        """It may be run from its own folder."""
        tracked = self._facts.setup.tracked
        return self._has_path(name) or any(path.endswith(f"/{name}") for path in tracked)

    def _span_objections(self, span: Span) -> Iterator[str]:
        if " " not in span.text:
            return  # One word is a name. As a path or an address, it has been looked at.
        for step in steps(_PLACEHOLDER.sub("X", span.text)):
            if self._is_a_command(step) and not self._has_command(step, span.is_negated):
                how = "ran well in these logs" if self._is_strict else "appears in these logs"
                yield (
                    f"`{' '.join(step.words)}` never {how}, and is not in the setup "
                    "(words that are no command go in quotes, not backticks)"
                )

    def _is_a_command(self, step: Step) -> bool:
        if not _PROGRAM.fullmatch(step.words[0]):
            return False
        has_flag = any(word.startswith("-") for word in step.words)
        return self._is_strict or has_flag or is_known_program(step.program)

    def _has_command(self, step: Step, is_negated: bool) -> bool:
        typed, form = " ".join(step.words), stem(step).partition(" X")[0]
        if step_action(step) in LOOKS and step.program not in (
            "awk",
            "find",
            "source",
            ".",
            "export",
        ):
            return True
        if any(command_matches(typed, each) for each in _EVERYDAY) or self._is_written(typed):
            return True
        is_strict = self._is_strict and not is_negated
        runs = self._facts.runs_of(form, well=is_strict)
        is_task = any(command_matches(typed, task.command) for task in self._facts.setup.tasks)
        if not is_strict:
            is_nested = step.program == "gh" or step.words[1:2] in (["run"], ["exec"])
            shorter = " ".join(form.split()[: 3 if is_nested else 2])
            installs = re.search(r"\b(?:install|add|i|dlx)\b|^(?:npx|bunx|uvx)", form)
            is_kin = not installs and (self._facts.runs_of(shorter) or self._is_written(shorter))
            return bool(runs or is_task or is_kin or self._is_written(form))
        seen = {
            unquoted(word) for run in runs for each in steps(run.command) for word in each.words
        }
        rest = (unquoted(word) for word in step.words[len(form.split()) :])
        return bool(runs or is_task) and all(self._is_harmless(word, seen) for word in rest)

    def _is_harmless(self, word: str, seen: set[str]) -> bool:
        """An argument that the command was seen with, a placeholder, or a file of the project's."""
        is_placeholder = bool(re.search(r"(?<![A-Za-z])[A-Z_]+(?![a-z])", word)) and word[0] != "-"
        return (
            word in seen
            or is_placeholder
            or self._facts.setup.has_path(word)
            or self._is_written(word)
        )


def _in_prose(text: str) -> Iterator[str]:
    for found in _IN_PROSE.findall(text):
        if found.split()[0] in _BEFORE_A_FLAG:
            continue
        yield found if " " in found else f"{found} X"
