"""What the mirror is told of an event: redacted text, with files by their basenames."""

import os

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.core.text import inert, one_line

_QUOTED_PATH = r"""(?<=["'`])(?:~|[A-Za-z]:)?[/\\][^"'`\n]{0,400}[/\\]"""
_FOLDERS = regex(_QUOTED_PATH + r"""|(?<![^\s"'`=(\[<,;])(?:\\ |[^\s"'`=(\[<,;])*[/\\](?! )""")
_HOME = regex(r"(?:/Users|/home|\\Users)[/\\][^\s/\\\"'`]+")


def content_of(event: Event, session: Session, friction: str) -> str:
    # It starts with our own words, because the server would fetch content that is a URL.
    where = f"{clock.day(event.at)}, {project_name(session.project)}, {friction}"
    said = f"{event.tool} {project_name(event.path)} {'' if event.path else event.text}"
    lines = [said, event.error]
    folders = [event.cwd, session.cwd, session.project, os.path.expanduser("~")]
    kept = (one_line(basenames(line[:4000], folders), 600) for line in lines if line)
    return inert("\n".join([f"Friction on {where}:", *kept]))


def basenames(text: str, folders: list[str]) -> str:
    """Cut every path to its last part. Facts folders go first, since they can hold spaces."""
    for folder in sorted(folders, key=len, reverse=True):
        text = text.replace(folder, "~") if len(folder) > 1 else text
    return _FOLDERS.sub("", _HOME.sub("~", text))
