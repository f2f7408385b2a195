from pathlib import Path

from counsel.agents.fixes import File, Fixes
from counsel.agents.hooking import Hooking


class WrenHooking(Hooking):
    template = Path(__file__).with_name("hooks.json")
    file, project_file = "wren.json", ".wren/wren.json"


class WrenFixes(Fixes):
    hooks = WrenHooking()
    folders = (".wren",)

    def team_files(self, root):
        return ["WREN.md"]

    def rule_file(self, number, text):
        return File(f".wren/rule-{number}.md", f"{text}\n")


FIXES = WrenFixes()
