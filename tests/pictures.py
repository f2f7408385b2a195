"""Takes the pictures in docs/ again, from the invented history: `pytest tests/pictures.py`.

The trial runs the real `claude`, against a scripted model.
"""

import io
import subprocess
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from counsel.advice.demo import FILES, invented_sessions
from counsel.cli.demo.playing import invented_month
from counsel.core import clock
from counsel.core.paths import state_dir
from tests.support.habits import old_file
from tests.support.judge_hosts import hosted
from tests.support.replays import obeying
from tests.support.served import chromium, served
from tests.trials.test_trials import grades

DOCS = Path(__file__).parents[1] / "docs"
PAGE = """<pre style="display: inline-block; margin: 0; padding: 16px 20px; color: #eee;
background: #16181d; font: 14px/1.35 'DejaVu Sans Mono', monospace">{code}</pre>"""


def typed(*words):
    """What a terminal of 100 columns would show."""
    command = ["script", "-qec", f"COLUMNS=100 TERM=xterm counsel {' '.join(words)} 2>/dev/null"]
    shown = subprocess.check_output([*command, "/dev/null"], stdin=subprocess.DEVNULL, text=True)
    return shown.strip()


def test_a_report_and_a_trial(world):
    for name, text in FILES.items():
        old_file(world.project / name, text)
    world.save(*invented_sessions(clock.now(), world.project))
    report = typed("report", "--no-judge").split("\n\n")[1]
    with hosted(world, "claude", grades("right"), *obeying("claude")):
        trial = typed("try", "1", "--yes").partition("\n\n")[2]
    assert "It helps" in trial
    console = Console(record=True, width=100, file=io.StringIO())
    for command, shown in (("report", report), ("try 1", trial)):
        console.print(Text.assemble(("$ ", "green"), (f"counsel {command}", "bold")))
        console.print(Text.from_ansi(shown), end="\n\n" if command == "report" else "")
    html = console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True)
    with chromium() as browser:
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(html)
        page.locator("pre").screenshot(path=DOCS / "report.png")


def test_the_dashboard_when_a_fix_has_lapsed(world):
    with invented_month() as month:
        for stage in month.lived():
            if stage.name != "trial":
                world.run(*stage.command.split(), input="y\n" * len(month.taken))
            if stage.name == "lapse":
                break
        world.state = state_dir()
        with served(world) as server, chromium() as browser:
            page = browser.new_page(viewport={"width": 1225, "height": 1072})
            page.goto(server.link)
            page.get_by_text("How often it happens").first.wait_for()
            page.get_by_text("Live", exact=True).wait_for()
            page.screenshot(path=DOCS / "dashboard.png")
