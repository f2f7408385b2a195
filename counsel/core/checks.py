"""How much of a project a test or a check was run on."""

import posixpath
from typing import NamedTuple

from counsel.core.matching.commands import is_checked_by, step_action
from counsel.core.matching.shell import Step, steps, unquoted

# Options that leave something out. The word after one is its value.
_NARROWING = frozenset(
    """-k -m -t -g -p -C -F -run -skip --filter --grep --package --workspace --project --prefix
    --dir --cwd --directory --manifest-path --deselect --ignore --ignore-glob --exclude --skip
    --select --tag --test --tests --bin --testNamePattern --testPathPattern --testPathPatterns
    --test-name-pattern --shard -Dtest workspace""".split()  # noqa: SIM905
)
_NARROWING_ALONE = frozenset(
    """--lf --last-failed --co --collect-only --list --listTests --no-run --dry-run --changed
    --onlyChanged --lib --doc -short""".split()  # noqa: SIM905
)
_WITH_A_VALUE = frozenset(
    ["--tb", "--reporter", "--timeout", "-timeout", "-n", "--color", "-W", "-D"]
)
_VERBS = frozenset(["run", "check", "test"])  # as in `vitest run`
_FAMILIES = {
    program: family
    for family in (
        "pytest python python3 uv uvx poetry pipenv pdm hatch tox nox",
        "npm npx pnpm yarn bun bunx deno node jest vitest mocha turbo nx tsc eslint",
        "bundle rspec rake rails",
        *("go", "cargo", "dotnet", "mix", "swift"),
    )
    for program in family.split()
}
_SUFFIXES = {
    "pytest": (".py", ".pyi"),
    "npm": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
    "bundle": (".rb", ".erb"),
    "go": (".go",),
    "cargo": (".rs",),
    "dotnet": (".cs",),
    "mix": (".ex", ".exs"),
    "swift": (".swift",),
}


class Reach(NamedTuple):
    """What one run of a check took in."""

    family: str  # of tools; "" for one that could run any, as `make` can
    name: str  # of its program or task, as `pytest` or `test:unit`
    folder: str
    paths: frozenset[str]  # that it was limited to
    limits: frozenset[str]  # its other ways of choosing, as `-k total`

    def takes_in(self, other: "Reach") -> bool:
        """Whether it ran on all that the other did, whatever each of them checks."""
        if self.family and other.family and self.family != other.family:
            return False
        if not self.limits <= other.limits:
            return False
        if not other.paths:  # What a check finds by itself depends on where it starts.
            return self.folder == other.folder and self.paths <= {self.folder}
        mine = self.paths or {self.folder}
        return all(any(_holds(own, path) for own in mine) for path in other.paths)


def reach_of(step: Step, folder: str) -> Reach:
    words, action = [unquoted(word) for word in step.words], step_action(step)
    # The word that makes it a check. Those before it only launch it.
    heads = (steps(" ".join(step.words[: n + 1])) for n in range(len(words)))
    named = next((n for n, head in enumerate(heads) if head and step_action(head[0]) == action), 0)
    paths, limits = set(), set()
    rest = iter(enumerate(words))
    for place, word in rest:
        option, equals, value = word.partition("=")
        if word == "-m" and place < named:  # as in `python -m pytest`
            continue
        if option in _NARROWING or option in _WITH_A_VALUE:
            value = value if equals else next(rest, (0, ""))[1]
            if option in _NARROWING and not value.startswith("no:"):  # That turns a plugin off.
                limits.add(f"{option} {value}")
        elif word in _NARROWING_ALONE:
            limits.add(word)
        elif place > named and not (word.startswith("-") or word.isdecimal() or word in _VERBS):
            paths.add(posixpath.normpath(posixpath.join(folder, word.removesuffix("..."))))
    name = words[named].rpartition("/")[2]
    return Reach(_FAMILIES.get(step.program, ""), name, folder, frozenset(paths), frozenset(limits))


def could_run(step: Step, path: str) -> bool:
    """A tool of one language does not run a file in another. Any other tool might."""
    own = _SUFFIXES.get(_FAMILIES.get(step.program, "").partition(" ")[0])
    is_anothers = any(path.endswith(suffixes) for suffixes in _SUFFIXES.values())
    return path.endswith(own) or not is_anothers if own else is_checked_by(path, step.program)


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or inner.startswith((f"{outer.rstrip('/')}/", f"{outer}::", f"{outer}["))


def runs_on(later: Step, failed: Step) -> bool:
    """Whether one step was given all the files that another was."""
    these, those = _targets(later), _targets(failed)
    return not these or (bool(those) and all(any(this in that for this in these) for that in those))


def _targets(step: Step) -> list[str]:
    """The files and folders that it was limited to."""
    words = (unquoted(word) for word in step.words[1:] if not word.startswith("-"))
    paths = (w.removesuffix("...").strip("./") for w in words if "/" in w or "." in w)
    return [path for path in paths if path]
