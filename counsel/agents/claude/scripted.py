"""Writes invented sessions in Claude Code's format, for the demo and for tests."""

import json
import re
import uuid
from pathlib import Path
from typing import Any, Self

from counsel.core import clock

_REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class ScriptedSession:
    def __init__(self, cwd: str | Path, at: int, name: str = "", **common: Any) -> None:
        """`common` is added to every record, for instance `entrypoint`."""
        self.id = name or str(uuid.uuid4())
        self.cwd, self.at, self.model = str(cwd), at, "claude-sonnet-4-5"
        self.records: list[dict[str, Any]] = []
        self._common = common

    def record(self, kind: str, **fields: Any) -> Self:
        self.at += 6000
        head = {"type": kind, "uuid": self._new_id(), "sessionId": self.id, "cwd": self.cwd}
        self.records.append(head | {"timestamp": clock.iso(self.at)} | self._common | fields)
        return self

    def prompt(self, text: str, **fields: Any) -> Self:
        return self.record("user", message={"role": "user", "content": text}, **fields)

    def reply(self, text: str) -> Self:
        return self._respond({"type": "text", "text": text})

    def call(
        self,
        tool: str,
        given: dict[str, Any],
        output: str = "",
        *,
        failed: bool = False,
        **fields: Any,
    ) -> Self:
        call = f"toolu_{self._new_id()}"
        self._respond({"type": "tool_use", "id": call, "name": tool, "input": given})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.record("user", message={"role": "user", "content": [result]}, **fields)

    def run(self, command: str, output: str = "", code: int = 0, **fields: Any) -> Self:
        output = f"Exit code {code}\n{output}" if code else output
        return self.call("Bash", {"command": command}, output, failed=bool(code), **fields)

    def rejected(self, command: str, reason: str = "") -> Self:
        said = f" To tell you how to proceed, the user said:\n{reason}" if reason else ""
        return self.call("Bash", {"command": command}, _REJECTION + said, failed=True)

    def read(self, path: str, text: str = "1\tpass") -> Self:
        return self.call("Read", {"file_path": f"{self.cwd}/{path}"}, text)

    def edit(self, path: str, new: str = "pass") -> Self:
        given = {"file_path": f"{self.cwd}/{path}", "old_string": "...", "new_string": new}
        return self.call("Edit", given, "The file has been updated.")

    def lines(self) -> list[bytes]:
        return [json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in self.records]

    def save(self, claude_home: Path) -> Path:
        path = claude_home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)[:200]
        path.mkdir(parents=True, exist_ok=True)
        (path := path / f"{self.id}.jsonl").write_bytes(b"".join(self.lines()))
        return path

    def _respond(self, block: dict[str, Any]) -> Self:
        usage = {"input_tokens": 40, "output_tokens": 180, "cache_creation_input_tokens": 900}
        usage["cache_read_input_tokens"] = 18_000 + 500 * len(self.records)
        message = {"id": f"msg_{self._new_id()}", "role": "assistant", "model": self.model}
        return self.record("assistant", message=message | {"content": [block], "usage": usage})

    def _new_id(self) -> str:
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{self.id}/{len(self.records)}").hex
