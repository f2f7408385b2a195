// A session's events by their place, fetched a page at a time as they come into view.
import { call, withQuery } from "../lib/api.js";
import { coalesced } from "../lib/data.js";
import { changes, onEvents } from "../lib/live.js";
import { useLayoutEffect, useMemo, useState } from "../lib/ui.js";

const PAGE = 200;
const MOST_PAGES = 30;

export const eventsPath = (id) => `/v1/sessions/${encodeURIComponent(id)}/events`;

class EventPages {
  total = null;
  error = null;
  #pages = new Map(); // by number: {items, age}
  #wanted = [0];
  #age = 0;

  constructor(id, kept, changed) {
    this.ask = (query) => call(withQuery(eventsPath(id), { ...kept, ...query }));
    this.changed = changed;
  }

  at = (place) => this.#pages.get(Math.floor(place / PAGE))?.items[place % PAGE];

  /** Unlike `at`, this gives nothing from a page whose events may since have moved. */
  surelyAt = (place) =>
    this.#pages.get(Math.floor(place / PAGE))?.age === this.#age ? this.at(place) : undefined;

  /** How many rows an event that was shown at this place has been pushed down since. */
  pushedBy(id, place) {
    for (let rows = 0; rows < PAGE; rows++) if (this.at(place + rows)?.id === id) return rows;
    return 0;
  }

  /** An event and its place, if it is on a page that is up to date. */
  held(id) {
    for (const [number, { items, age }] of this.#pages) {
      const index = age === this.#age ? items.findIndex((event) => event.id === id) : -1;
      if (index >= 0) return { place: number * PAGE + index, event: items[index] };
    }
    return null;
  }

  /** The same from the server if need be, or null if the filter leaves it out. */
  async find(id) {
    if (this.held(id)) return this.held(id);
    // `around` gives the place that it would have, even then.
    const { offset } = await this.ask({ around: id, limit: 1 });
    const { items } = await this.ask({ offset, limit: 1 });
    return items[0]?.id === id ? { place: offset, event: items[0] } : null;
  }

  want(first, last) {
    const numbers = [first, last, last + PAGE / 2, first - PAGE / 2].map((place) =>
      Math.floor(place / PAGE),
    );
    this.#wanted = numbers.filter((number) => number >= 0 && number * PAGE <= (this.total ?? 0));
    if (this.#missing() !== undefined) this.#fetch();
  }

  /** What is held stays on show until its replacement comes. */
  outdate() {
    this.#age += 1;
    this.#fetch();
  }

  #missing = () => this.#wanted.find((number) => this.#pages.get(number)?.age !== this.#age);

  #fetch = coalesced(async () => {
    try {
      for (let number; (number = this.#missing()) !== undefined;) {
        const age = this.#age;
        const { items, total } = await this.ask({ offset: number * PAGE, limit: PAGE });
        this.#pages.delete(number);
        this.#pages.set(number, { items, age });
        if (this.#pages.size > MOST_PAGES) this.#pages.delete(this.#pages.keys().next().value);
        Object.assign(this, { total, error: null }).changed();
      }
    } catch (error) {
      Object.assign(this, { error }).changed();
    }
  });
}

/** `kept` has the API's filters. */
export function useEventPages(id, kept) {
  const [, setVersion] = useState(0);
  const changed = () => setVersion((n) => n + 1);
  const pages = useMemo(() => new EventPages(id, kept, changed), [id, JSON.stringify(kept)]);
  useLayoutEffect(() => changes.on((change) => onEvents(id)(change) && pages.outdate()), [pages]);
  return pages;
}
