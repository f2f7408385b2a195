"""Counting each of Claude Code's requests once, though a gateway may give them all one id."""

from counsel.agents.claude.log_format import Record, Relayed, Response, Usage
from counsel.agents.reader import Reader
from counsel.core.events import key_of

# Anything shorter, such as "msg_1", is not unique across sessions.
_UNIQUE_LENGTH = 20
# Their tokens are left out of a response's own counts.
_APART = ("advisor_message", "compaction")


class Requests:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._state = reader, reader.state
        self._last: object = None
        self._last_key = 0

    def prompted(self) -> None:
        self._last = None
        if latest := self._state.memory.get("responses", {}).get(self._state.actor):
            latest["ended"] = True

    def count(self, response: Response, record: Record | Relayed) -> int:
        """Returns the request's key."""
        usage = response.usage
        if usage is None or response.model == "<synthetic>":
            return 0
        if response.id and (response.id, record.requestId, usage) == self._last:
            return self._last_key  # Each block repeats it.
        self._last, model = (response.id, record.requestId, usage), response.model or "unknown"
        identity = self._identity(response.id, record, usage)
        self._last_key = self._add(identity, model, usage)
        for place, part in enumerate(usage.iterations or ()):
            if part.type in _APART:
                self._add(f"{identity} {place}", part.model or model, part)
        return self._last_key

    def _identity(self, given: str | None, record: Record | Relayed, usage: Usage) -> str:
        state = self._state
        plain = given or record.uuid or f"{state.session}{state.at}"
        if not plain.startswith("msg"):  # Some exports blank their ids.
            plain += record.requestId or ""
        if not given:
            return plain
        # The state is saved, and a log can put any text in an id.
        name, request = key_of(plain), key_of(record.requestId) if record.requestId else 0
        sent = (usage.input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        sent = (sent + (usage.cache_creation_input_tokens or 0)) % 2**63
        responses = state.memory.setdefault("responses", {})
        latest = responses.get(state.actor)
        if latest and latest["name"] == name:
            is_next = _differ(latest["request"], request)
            # With no request id to trust, a prompt or a longer context shows the next response.
            if not request or latest["reused"]:
                is_next = is_next or latest["ended"] or _differ(latest["sent"], sent)
            if is_next and state.at > latest["at"]:
                if not latest["reused"]:
                    self._reader.rename_request(plain, f"{plain} {latest['at']}")
                latest.update(at=state.at, ended=False, reused=True)
            latest["sent"], latest["request"] = sent or latest["sent"], request
        else:
            latest = responses[state.actor] = {
                "name": name,
                "at": state.at,
                "ended": False,
                "sent": sent,
                "request": request,
                "reused": len(plain) < _UNIQUE_LENGTH,
            }
            if latest["reused"]:
                self._reader.retract_request(plain)
        return f"{plain} {latest['at']}" if latest["reused"] else plain

    def _add(self, identity: str, model: str, usage: Usage) -> int:
        writes = usage.cache_creation
        return self._reader.usage(
            identity,
            model,
            "fast" if usage.speed == "fast" else "",
            usage.input_tokens or 0,
            usage.output_tokens or 0,
            usage.cache_read_input_tokens or 0,
            usage.cache_creation_input_tokens or 0,
            (writes and writes.ephemeral_1h_input_tokens) or 0,
        )


def _differ(one: int, other: int) -> bool:
    """Zero stands for not known."""
    return bool(one and other and one != other)
