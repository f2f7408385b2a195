"""The reports of subagents, as their parent hears of them. It may hear of one several times."""

from typing import Any

from counsel.agents.codex.log_format import Item
from counsel.agents.codex.text import parsed
from counsel.agents.reader import Reader
from counsel.core.events import key_of
from counsel.core.redaction import redact

_NOTICE = "<subagent_notification>"
_FINAL = "Message Type: FINAL_ANSWER\n"
_MOST_REMEMBERED = 100


def actor_of(thread: str) -> str:
    return redact(thread[:200])[:64]


class Reports:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        # The actor that a path names, and the last report that each gave ahead of its notice.
        self._known: dict[str, Any] = reader.state.memory.setdefault("subagents", {})

    def named(self, path: str, thread: str) -> None:
        self._remember(f"path {key_of(path)}", actor_of(thread))

    def statuses(self, statuses: Any) -> None:
        """By thread, as a wait returns them."""
        for thread, status in statuses.items() if isinstance(statuses, dict) else ():
            if (text := _completed(status)) and self._take(actor := actor_of(thread), text):
                self._remember(actor, key_of(text))

    def ended(self, item: Item) -> None:
        """The client's own note of a call to a subagent, with how that one stood just before."""
        one = {item.receiver_thread_id: item.status} if item.receiver_thread_id else None
        self.statuses(item.agents_states or item.statuses or one)

    def notice(self, message: str) -> None:
        """It can come after the next task was given, and is then no answer to that one."""
        if not message.startswith(_NOTICE):
            return
        said = parsed(message.removeprefix(_NOTICE).rpartition("</")[0])
        if isinstance(said, dict) and (text := _completed(said.get("status"))):
            actor = actor_of(str(said.get("agent_path") or said.get("agent_id")))
            if self._known.pop(actor, None) != key_of(text):
                self._take(actor, text)

    def letter(self, author: str, message: str) -> None:
        """Newer clients deliver a report as a message from the subagent's path."""
        if message.startswith(_FINAL) and (actor := self._known.get(f"path {key_of(author)}")):
            self._take(actor, message.partition("\nPayload:\n")[2])

    def _take(self, actor: str, text: str) -> bool:
        if call := self._reader.waiting(f"task {actor}"):
            millis = call.millis  # The parent may hear hours later, which was not time at work.
            self._reader.report(actor, "ok", text)
            call.millis = millis
        return call is not None

    def _remember(self, name: str, value: object) -> None:
        self._known[name] = value
        if len(self._known) > _MOST_REMEMBERED:
            del self._known[next(iter(self._known))]


def _completed(status: Any) -> str:
    text = status.get("completed") if isinstance(status, dict) else None
    return text if isinstance(text, str) else ""
