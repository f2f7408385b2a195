"""Gathering the code that some of counsel's functions need into one text that stands alone.

Each definition is copied from counsel's own source as it is written, so there is one matcher.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

from counsel.remedies.live.actions import ACTIONS

Skipped = tuple[ast.AST, ...]
Name = tuple[str, str]  # a module, and something at its top level
_STAND_INS = "counsel.remedies.share.standalone"
_TOP = Path(__file__).parents[3]
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)


@dataclass
class _Module:
    lines: list[str]
    job: str
    definitions: dict[str, ast.stmt] = field(default_factory=dict)
    borrowed: dict[str, Name] = field(default_factory=dict)  # from counsel's other modules
    imports: dict[str, str] = field(default_factory=dict)  # from Python's: each name's module


@cache
def _module(name: str) -> _Module:
    source = _TOP.joinpath(*name.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    tree = ast.parse(source)
    module = _Module(source.split("\n"), re.split(r"(?<=\.)\s", ast.get_docstring(tree) or "")[0])
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            module.definitions[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            module.definitions |= {each.id: node for t in targets for each in _names_in(t)}
        elif isinstance(node, ast.Import):
            module.imports |= {alias.name: "" for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not _is_ours(node):
            module.imports |= {alias.name: str(node.module) for alias in node.names}
    for each in _statements(tree):
        if isinstance(each, ast.ImportFrom) and _is_ours(each):
            module.borrowed |= {alias.name: (str(each.module), alias.name) for alias in each.names}
    return module


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for part in ("body", "orelse", "handlers", "finalbody", "cases"):
        for each in getattr(node, part, ()):
            yield from (each, *_statements(each))


def _is_ours(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and str(node.module).startswith("counsel.")


@cache
def _walk(node: ast.AST, skipped: Skipped = ()) -> list[ast.AST]:
    """Without annotations, which are never evaluated."""
    found, waiting = [], [node]
    while waiting:
        found.append(each := waiting.pop())
        if not isinstance(each, ast.Name | ast.Constant):
            notes = (getattr(each, "annotation", None), getattr(each, "returns", None), *skipped)
            waiting += reversed([c for c in ast.iter_child_nodes(each) if c not in notes])
    return found


def _names_in(node: ast.AST, skipped: Skipped = ()) -> list[ast.Name]:
    return [each for each in _walk(node, skipped) if isinstance(each, ast.Name)]


@cache
def _globals_in(node: ast.AST, skipped: Skipped = ()) -> list[ast.Name]:
    local: set[ast.Name] = set()
    for function in (each for each in _walk(node, ()) if isinstance(each, _FUNCTIONS)):
        names = _names_in(function)
        bound = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        bound |= {each.arg for each in _walk(function, ()) if isinstance(each, ast.arg)}
        local |= {each for each in names if each.id in bound}
    return [each for each in _names_in(node, skipped) if each not in local]


def _resolved(module: str, name: str) -> Name | None:
    if name in _module(_STAND_INS).definitions:
        return _STAND_INS, name
    if name in _module(module).definitions:
        return module, name
    return _resolved(*other) if (other := _module(module).borrowed.get(name)) else None


class _Bundle:
    def __init__(self, roots: Sequence[Name]) -> None:
        self.attributes: set[str] = set()
        self.needed = list(roots)
        size = None
        while size != (size := len(self.needed) + len(self.attributes)):
            for name in self.needed:
                self.needed += [n for n in dict.fromkeys(self._uses(name)) if n not in self.needed]
                parts = _walk(self._node(name), self._unused(name))
                self.attributes |= {each.attr for each in parts if isinstance(each, ast.Attribute)}
        self.twice = {n for n, times in Counter(n for _, n in self.needed).items() if times > 1}

    def _node(self, name: Name) -> ast.stmt:
        return _module(name[0]).definitions[name[1]]

    def _unused(self, name: Name) -> tuple[ast.FunctionDef, ...]:
        """The methods that nothing calls."""
        body = node.body if isinstance(node := self._node(name), ast.ClassDef) else []
        methods = (each for each in body if isinstance(each, ast.FunctionDef))
        return tuple(m for m in methods if m.name not in self.attributes and m.name[:2] != "__")

    def _uses(self, name: Name, *, at_once: bool = False) -> Iterator[Name]:
        """With `at_once`, only what has to be defined above it."""
        node, skipped = self._node(name), list[ast.AST](self._unused(name))
        if at_once:
            skipped += [
                s for f in _walk(node, ()) if isinstance(f, ast.FunctionDef) for s in f.body
            ]
        found = (_resolved(name[0], each.id) for each in _globals_in(node, tuple(skipped)))
        for each in (each for each in found if each and self._node(each) is not node):
            if at_once and isinstance(node, ast.Assign | ast.AnnAssign):  # It may call that one.
                yield from self._uses(each)
            yield each

    def spelled(self, name: Name) -> str:
        """Two modules may each have a private name."""
        if name[1] not in self.twice:
            return name[1]
        module = "_".join(name[0].split(".")[-2:])
        return f"{name[1]}_{module.upper() if name[1].isupper() else module}"

    def imports(self) -> str:
        wanted: dict[str, set[str]] = {}
        for name in self.needed:
            known = _module(name[0]).imports
            for used in (each.id for each in _globals_in(self._node(name), self._unused(name))):
                if used in known and not _resolved(name[0], used):
                    wanted.setdefault(known[used], set()).add(used)
        lines = [f"import {each}" for each in sorted(wanted.pop("", ()))]
        lines += [f"from {m} import {', '.join(sorted(wanted[m]))}" for m in sorted(wanted)]
        return "\n".join(lines)

    def code(self) -> str:
        """The callers first, and each module's definitions in their own order."""
        modules = list(dict.fromkeys(module for module, _ in self.needed))
        waiting = sorted(self.needed, key=lambda n: (modules.index(n[0]), self._node(n).lineno))
        done: dict[ast.stmt, Name] = {}
        while waiting:
            if first := [
                n for n in self._uses(waiting[0], at_once=True) if self._node(n) not in done
            ]:
                waiting = first + waiting
            else:
                done.setdefault(self._node(waiting[0]), waiting.pop(0))
        text, was_short, titled = "", True, set()
        for node, name in done.items():
            if name[0] not in titled:
                titled.add(name[0])
                text, was_short = f"{text}\n\n\n# -- {_module(name[0]).job}\n", True
            is_short = not isinstance(node, ast.FunctionDef | ast.ClassDef)
            text += ("\n" if is_short and was_short else "\n\n\n") + self._source(name)
            was_short = is_short
        return text.strip()

    def _source(self, name: Name) -> str:
        node, lines = self._node(name), _module(name[0]).lines
        rows = {n: lines[n - 1].encode() for n in _span(node, lines)}
        for each in sorted(_globals_in(node, ()), key=lambda each: -each.col_offset):
            if found := _resolved(name[0], each.id):
                row, new = rows[each.lineno], self.spelled(found).encode()
                rows[each.lineno] = row[: each.col_offset] + new + row[each.end_col_offset :]
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            old, new = (f" {each}".encode() for each in (name[1], self.spelled(name)))
            rows[node.lineno] = rows[node.lineno].replace(old, new, 1)
        ours = (n for n in _walk(node, ()) if isinstance(n, ast.stmt) and _is_ours(n))
        for gone in (*self._unused(name), *ours):
            span = _span(gone, lines)
            for number in range(span.start, span.stop + (not lines[span.stop - 1])):
                rows.pop(number, None)
        text = b"\n".join(rows.values()).decode().rstrip()
        # Python 3.9's zip has no such option, and no linter of counsel's reads the copy.
        return re.sub(r", strict=False|  # (?:noqa|type): .*", "", text)


def _span(node: ast.stmt, lines: list[str]) -> range:
    """Its lines, with the decorators and the comment above it."""
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    while lines[first - 2].lstrip().startswith("#"):
        first -= 1
    return range(first, (node.end_lineno or node.lineno) + 1)


def library() -> str:
    """Its `main` hands a hook's payload to the function for the action in its first argument."""
    answers = {
        action: (f"counsel.remedies.live.{module}", function)
        for action, (module, function, kind) in ACTIONS.items()
        if kind != "rule"  # A rule is plain text.
    }
    folders = sorted(file.parent.name for file in _TOP.glob("counsel/agents/*/dialect.py"))
    dialects = {f: [(f"counsel.agents.{f}.dialect", n) for n in ("heard", "said")] for f in folders}
    bundle = _Bundle([(_STAND_INS, "main"), *answers.values(), *chain(*dialects.values())])
    rows = "".join(f'    "{action}": {bundle.spelled(name)},\n' for action, name in answers.items())
    pairs = "".join(
        f'    "{folder}": ({", ".join(map(bundle.spelled, names))}),\n'
        for folder, names in dialects.items()
    )
    head = f"from __future__ import annotations\n\n{bundle.imports()}"
    return f"{head}\n\n\n{bundle.code()}\n\n\nANSWERS = {{\n{rows}}}\nDIALECTS = {{\n{pairs}}}\n"
