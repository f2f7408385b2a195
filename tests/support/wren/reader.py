import msgspec

from counsel.agents.reader import Reader
from counsel.agents.tools import Tools
from counsel.core.events import SHELL


class Line(msgspec.Struct):
    chat: str
    folder: str
    at: int
    said: str = ""
    ran: str = ""
    code: int = 0
    output: str = ""


class WrenReader(Reader):
    record_type = Line

    def read(self, line):
        self.locate(line.chat, line.at, line.folder)
        name, tools = f"{line.chat} {line.at}", Tools(self, {"run": SHELL}, {})
        if line.said:
            self.add("prompt", name, line.said)
        else:
            tools.start(name, name, "run", {"command": line.ran}, 0)
            tools.end(name, "ok", line.output, line.code)
