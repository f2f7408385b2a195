"""Copilot CLI's token counts."""

from typing import Any

from counsel.agents.copilot.billing import GITHUB, own_provider
from counsel.agents.copilot.log_format import Data, Usage
from counsel.agents.intake import redacted_name
from counsel.agents.reader import Reader

_MOST_TOKENS = 2**40


class Requests:
    """Newer versions log each request. Older ones log its output, and give totals when they end."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._memory = reader, reader.state.memory

    @property
    def latest(self) -> int:
        """The key of the request behind what the present actor does next."""
        return int(self._memory.get("requests", {}).get(self._reader.state.actor, 0))

    def logged(self, identity: str, usage: Usage) -> None:
        is_local = (usage.byokKind or "").startswith("local")
        own = own_provider(usage.providerType or "", usage.model or "", is_local=is_local)
        self._memory["provider"] = redacted_name(own) if usage.isByok or usage.byokKind else GITHUB
        self._count(identity, usage.model, usage.counts())
        self._memory["logged"] = _bounded(usage)

    def compacted(self, identity: str, usage: Usage, model: str | None) -> None:
        if _bounded(usage) != self._memory.get("logged") and any(usage.counts()):
            self._count(identity, usage.model or model, usage.counts())

    def replied(self, identity: str, reply: Data) -> None:
        if reply.outputTokens is None or "logged" in self._memory:
            return
        self._memory["provider"] = GITHUB if reply.serviceRequestId else ""
        model = self._count(identity, reply.model, [0, reply.outputTokens, 0, 0])
        state = self._reader.state
        lacking = self._memory.setdefault("lacking", {}).setdefault(model, [])
        lacking.append([identity, state.at, state.actor])

    def ended(self, totals: Data) -> None:
        """Share the input among its requests. As one sum, it would be priced as a long context."""
        earlier: dict[str, list[int]] = self._memory.setdefault("totals", {})
        for name, metrics in (totals.modelMetrics or {}).items():
            model, now = redacted_name(name), _bounded(metrics.usage or Usage())
            new = [n - old for n, old in zip(now, earlier.get(model, [0] * 4), strict=True)]
            earlier[model] = now
            # A version that counts afresh on resuming can give less than before.
            self._share(model, now if min(new) < 0 else new)

    def _share(self, model: str, counts: list[int]) -> None:
        state = self._reader.state
        present: tuple[Any, Any] = state.at, state.actor
        lacking = self._memory.get("lacking", {}).pop(model, [])
        for place, (identity, state.at, state.actor) in enumerate(lacking):
            fresh, _, read, written = ((count + place) // len(lacking) for count in counts)
            self._reader.usage(identity, model, "", fresh, 0, read, written, 0)
        state.at, state.actor = present

    def _count(self, identity: str, model: str | None, counts: list[int]) -> str:
        model = redacted_name(model or self._memory.get("model") or "unknown")
        provider = self._memory.get("provider", "")
        key = self._reader.usage(identity, model, "", *counts, 0, provider=provider)
        self._memory.setdefault("requests", {})[self._reader.state.actor] = key
        self._memory["model"] = model
        return model


def _bounded(usage: Usage) -> list[int]:
    return [count if 0 <= count < _MOST_TOKENS else 0 for count in usage.counts()]
