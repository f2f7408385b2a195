"""The shape of the code, where import-linter does not look."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in ROOT.glob("counsel/**/*.py")
}


def imported_by(file):
    """Also inside a function, or only for its types."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in FILES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_files_import_each_other_even_by_way_of_others():
    graph = {name: FILES.keys() & imported_by(file) for name, file in FILES.items()}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("counsel.core.errors") < order.index("counsel.cli.program")


def test_no_surface_opens_a_store_that_may_still_need_its_upgrade():
    surfaces = ("counsel.cli", "counsel.mcp", "counsel.pet", "counsel.web", "counsel.upkeep")
    opening = {
        name.removeprefix("counsel.")
        for name, file in FILES.items()
        if name.startswith(surfaces) and "open_store(" in file.read_text(encoding="utf-8")
    }
    assert opening == {
        "upkeep.store_opening",
        "cli.stores",  # for `state --line`, which quotes nothing
        "cli.commands.rules",  # a scratch one
        "cli.demo.playing",  # likewise
        "web.site",  # `cli.server` has opened it first
    }
