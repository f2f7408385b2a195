"""Installing a program."""

import shlex
import shutil
import sys
from collections.abc import Iterator

from counsel.core.paths import bundled
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.remedy import Remedy


class Install(Remedy, frozen=True, tag="install"):
    """Install a common program that was not found. counsel chooses the command."""

    label = "Run"
    tier = "RUN"
    wording = ""

    program: str

    def described(self) -> str:
        return shlex.join(self.argv)

    @property
    def argv(self) -> list[str]:
        """Empty unless this machine lacks the program, and can install it."""
        import tomllib

        for manager, entry in tomllib.loads(bundled("prompts", "installers.toml")).items():
            is_listed = sys.platform in entry["platforms"] and self.program in entry["packages"]
            if is_listed and shutil.which(manager) and not shutil.which(self.program):
                words = [*entry["command"], entry["packages"][self.program]]
                return words[1:] if words[0] == "sudo" and not shutil.which("sudo") else words
        return []

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if not self.argv:
            yield f"{self.program} is installed, or counsel has no command that installs it"
        elif not any(call.outcome == "failed" for call in facts.runs_of(self.program)):
            yield f"no call failed for want of {self.program}"
