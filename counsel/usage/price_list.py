"""Each model's rates, kept in the store so that the library is seldom imported."""

import json
import os
from collections.abc import Mapping
from importlib.util import find_spec

from counsel.core.events import Request
from counsel.core.settings import Price
from counsel.store.connection import Store
from counsel.usage.prices import Rate, Rates, cost_of, rates_for

_RULES = 2  # Raise it when `rates_for` changes, and all history is priced again.


class PriceList:
    def __init__(self, db: Store, overrides: Mapping[str, Price]) -> None:
        self._db, self._overrides = db, overrides
        self._rates: dict[tuple[str, str], Rates] = {}
        # Importing the library to ask its version would take longer than the whole command.
        library = find_spec("genai_prices")
        installed = os.stat(library.origin).st_mtime_ns if library and library.origin else 0
        self.edition = f"{_RULES} {installed} {overrides!r}"  # changes whenever a price may have

    def cost(self, request: Request) -> int | None:
        return cost_of(request, self.rates(request.model, request.tier))

    def rates(self, model: str, tier: str) -> Rates:
        if (sold := (model, tier)) not in self._rates:
            self._rates[sold] = self._kept(model, tier)
        return self._rates[sold]

    def _kept(self, model: str, tier: str) -> Rates:
        fact = f"derived:price:{model}:{tier}"
        edition, kept = json.loads(self._db.get(fact, "[null, null]"))
        if edition == self.edition:
            return [Rate(*rate) for rate in kept]
        rates = rates_for(model, self._overrides, tier)
        self._db.put(fact, json.dumps([self.edition, rates]))
        return rates
