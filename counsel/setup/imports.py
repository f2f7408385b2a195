"""Imports that load nothing, though the file that they mean is there."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from counsel.agents.loading import Loaded, beside, kind_of
from counsel.agents.registry import agent_name
from counsel.core.path_spellings import relative
from counsel.core.patterns import regex
from counsel.setup.fault import Fault, Kind
from counsel.setup.file import SetupFile
from counsel.setup.outline import passages
from counsel.setup.phrasing import SPAN
from counsel.setup.project import Setup

_MENTION = regex(r"(?<![^\W_])(?<![\\/.])@([\w~./-]{1,300}\.[A-Za-z]{2,8})(?![^\W_])")


def faults(setup: Setup) -> Iterator[Fault]:
    for agent in setup.agents:
        taken = [(f, load) for f in setup.files for a, load in f.taken() if a == agent]
        loaded = {os.path.realpath(load.path) for _, load in taken}
        named = [(load, *each) for _, load in taken for each in (load.imports or {}).items()]
        # Another line may import the same file soundly, or it may be left out on purpose.
        sound = {_target(load, name) for load, name, remark in named if not remark}
        for file, load in taken:
            if load.imports is None or file.kind != "instructions" or file.logged:
                continue
            for line, name in _mentions(file):
                target, remark = _target(load, name), load.imports.get(name)
                fault = Fault("idle import", file.name, f"@{name}", line=line, agent=agent)
                if target in sound:
                    continue
                if target in loaded:
                    if remark:
                        yield fault._replace(kind="frail import", why=f"It loads, but {remark}.")
                elif os.path.isfile(target):
                    why = remark or f"{agent_name(agent)} sees no import in it as it is written"
                    kind: Kind = "idle import" if remark else "frail import"
                    yield fault._replace(kind=kind, why=f"`@{name}` loads nothing: {why}.")
                elif (meant := _meant(setup, name)) and os.path.realpath(meant) not in loaded:
                    folder = setup.look.resolved(load.path).parent
                    now = relative(meant, folder)
                    why = f"`@{name}` loads nothing: an import starts from the folder of its file."
                    yield fault._replace(kind="stray import", now=f"@{now}", why=why)


def _target(load: Loaded, name: str) -> str:
    return os.path.realpath(beside(Path(os.path.realpath(load.path)), name))


def _mentions(file: SetupFile) -> Iterator[tuple[int, str]]:
    """Only of documents. People often point to a source file in this way, and mean no import."""
    for passage in passages(file.text) if "@" in file.text else ():
        for number in range(passage.line, passage.last_line + 1) if passage.kind != "code" else ():
            row = "".join(file.lines[number - 1 : number])
            for name in dict.fromkeys(_MENTION.findall(SPAN.sub(" ", row))):
                if f"@{name}" in passage.text and kind_of(Path(name)) == "instructions":
                    yield number, name


def _meant(setup: Setup, name: str) -> str:
    """The file of that name from the project's root, or else the only one that ends so."""
    name = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(name))
    ending = [each for each in setup.tracked if each.endswith(f"/{name}")]
    paths = (os.path.join(setup.project, each) for each in [name, *ending[: len(ending) == 1]])
    return next((path for path in paths if setup.is_here and os.path.isfile(path)), "")
