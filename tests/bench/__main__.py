"""python -m tests.bench [--mb 1 --mb 600 --mb 6000] [--practice] [TOPIC ...]"""

import tempfile
from importlib import import_module
from pathlib import Path

import click

from tests.bench.harness import Bench

TOPICS = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--mb", "sizes", type=click.IntRange(1), multiple=True, help="Copies, to this size.")
@click.option("--practice", is_flag=True, help="The practice histories, with no copies.")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="Lay the logs out here, and reuse them."
)
@click.option("--claude-only", is_flag=True, help="Leave out Codex logs, which some peers skip.")
def main(topics, sizes, practice, keep, claude_only):
    """Time counsel on real logs at each size, beside the peers that are on PATH.

    With neither --mb nor --practice, it takes 1, 600 and 6000 MB, and the practice histories.
    """
    sizes = [*sizes, 0] if practice else sizes or [1, 600, 6000, 0]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        print("| Job | Logs | counsel | Peak | Peer | Ratio |\n|---|---|---|---|---|---|")
        for mb in sizes:
            bench = Bench(folder, mb, claude_only)
            for topic in topics or TOPICS:
                import_module(f"tests.bench.bench_{topic}").run(bench)


main()
