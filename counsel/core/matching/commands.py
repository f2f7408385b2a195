"""What a shell command is for. The hook imports this."""

from functools import lru_cache

from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.patterns import regex

# A command with several steps takes the first action here that any of them has.
ACTIONS = ("test", "check", "build", "write", "git", "web", "command", "search", "read", "discover")
CHECKS = ("test", "check", "build")
READS = ("read", "search", "discover")
LOOKS = (*READS, "")  # These change nothing, and judge nothing.
READ_ONLY_GIT = ("git status", "git diff", "git log", "git show")

_PROGRAMS = {
    program: action
    for action, programs in {
        "test": "pytest py.test jest vitest mocha rspec phpunit tox nox ctest unittest ava bats",
        "check": "ruff mypy pyright ty flake8 pylint black isort eslint biome prettier tsc "
        "oxlint oxfmt golangci-lint rubocop shellcheck stylelint gofmt rustfmt "
        "pre-commit swiftlint ktlint",
        "build": "gcc g++ clang rustc javac cmake ninja webpack esbuild xcodebuild",
        "write": "mv cp rm mkdir touch chmod ln tee patch apply_patch rmdir",
        "git": "git gh glab jj hg",
        "web": "curl wget http",
        "search": "grep rg egrep fgrep ag ack",
        "read": "cat head tail less bat nl sed awk jq wc diff xxd od hexdump",
        "discover": "ls find fd tree pwd which stat du file type",
        "": "cd echo printf export set source . true false sleep pushd popd test [ [[ exit",
    }.items()
    for program in programs.split()
}
_RUNNERS = frozenset(
    "npm pnpm yarn bun deno npx bunx uv uvx poetry pipenv pdm hatch python python3 node make just "  # noqa: SIM905
    "task mise cargo go mvn mvnw gradle gradlew dotnet bundle rake rails mix swift composer php "
    "turbo nx bazel flutter dart zig sbt vite next playwright bash sh".split()
)
_LAUNCHERS = frozenset(["fnm", "nvm", "asdf", "volta", "corepack", "direnv", "conda", "xvfb-run"])
_NOT_A_TASK = frozenset(["install", "add", "remove", "i", "pip", "tool", "get", "-c", "-e", "init"])
_TASK = regex(
    r"(?:^|[-_:./])(?:(?P<test>tests?|spec|e2e|nextest)"
    r"|(?P<check>lint|check|typecheck|fmt|format|clippy|vet|verify|validate|analyze)"
    r"|(?P<build>build|compile))(?:$|[-_:.])"
)
_LANGUAGES = dict.fromkeys(["pytest", "ruff", "mypy", "pyright", "black"], ".py") | {
    "cargo": ".rs",
    "go": ".go",
    "golangci-lint": ".go",
    "dotnet": ".cs",
}
_NAME = regex(r"[A-Za-z][\w:-]*")
_SOURCE_FILE = regex(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|java|kts?|swift|cc?|cpp|h|hpp|cs|php|exs?|scala|vue|svelte"
    r"|dart|zig|lua|erb|haml|astro|mm?|hs|clj|ml|sol|sql)$"
)


@lru_cache(maxsize=2048)
def action_of(command: str) -> str:
    found = {step_action(step) for step in steps(command)}
    return next((action for action in ACTIONS if action in found), "command")


def step_action(step: Step) -> str:
    """One of `ACTIONS`, or "" for a step that only serves another."""
    if step.action is None:
        step.action = _in_its_place(step, _action(step.words[:12]))
    return step.action


def _in_its_place(step: Step, action: str) -> str:
    if action in ("", "read") and (step.writes or (step.program == "sed" and "-i" in step.words)):
        return "write"
    return "" if step.is_filter and action not in CHECKS else action


def _action(words: list[str]) -> str:
    program = unquoted(words[0]).rpartition("/")[2]
    if "--version" in words or "--help" in words:
        return "command"
    if program in _PROGRAMS:
        return _PROGRAMS[program]
    if program in _LAUNCHERS and (rest := _launched(words)):
        return _action(rest)
    if program in _RUNNERS or program.startswith("python3."):
        return _task_action(words[1:]) or ("build" if words == ["make"] else "command")
    if task := _TASK.search(program):
        return task.lastgroup or ""
    # An unknown program in front of a known one is a wrapper.
    if len(words) > 1 and (words[1] in _RUNNERS or words[1] in _PROGRAMS):
        return _action(words[1:]) or _task_action(words[1:]) or "command"
    return _task_action(words[1:2]) or "command"


def _launched(words: list[str]) -> list[str]:
    """What a version manager is asked to run."""
    known = (n for n, word in enumerate(words) if n and (word in _RUNNERS or word in _PROGRAMS))
    return words[next(known, len(words)) :]


def _task_action(words: list[str]) -> str:
    for word in words:
        if word in _NOT_A_TASK or word[0] in "'\"":
            break
        if _PROGRAMS.get(word) in CHECKS:
            return _PROGRAMS[word]
        if word[0] != "-" and (task := _TASK.search(word.rpartition("/")[2])):
            return task.lastgroup or ""
    return ""


def main_step(command: str) -> Step | None:
    """The step that the command is run for."""
    action = action_of(command)
    found = steps(command)
    return next((step for step in found if step_action(step) == action), None) or (
        found[0] if found else None
    )


def stem(step: Step) -> str:
    """A step without its arguments: `git push`, `npm run lint`, `python -m pytest`."""
    kept = step.words[:1]
    if _PROGRAMS.get(step.program) in ("write", "web", *LOOKS):
        return kept[0]
    for word in step.words[1:4]:
        if not (_NAME.fullmatch(word) or word == "-m"):
            break
        kept.append(word)
        if step.program == "git" or _PROGRAMS.get(word) in CHECKS:
            break
    return " ".join(kept)


def is_a_tool(name: str) -> bool:
    """Whether a program has one job, whatever its arguments."""
    return name in _PROGRAMS


def is_known_program(name: str) -> bool:
    return name in _PROGRAMS or name in _RUNNERS or name.startswith("./")


def is_source(path: str) -> bool:
    """Whether a change to this file could make the project's checks fail."""
    return bool(_SOURCE_FILE.search(path))


def is_checked_by(path: str, check: str) -> bool:
    """A check that knows one language says nothing about a file in another."""
    suffixes = [_LANGUAGES.get(step.program) for step in steps(check) if step.program != "cd"]
    return any(each is None or path.endswith(each) for each in suffixes)
