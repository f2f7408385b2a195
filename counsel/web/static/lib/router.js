// The address is the state of the page, so that every view can be bookmarked.
import { withQuery } from "./api.js";
import { finderOf, focus } from "./focus.js";
import { shared, useState } from "./ui.js";

const RESTORE_MILLIS = 1500;
const read = () => ({
  path: location.pathname,
  query: Object.fromEntries(new URLSearchParams(location.search)),
});

export const address = shared(read());

// What was unfolded on each step of the history, for when Back returns to it.
const visits = new Map();
const newVisit = () => ({ visit: crypto.randomUUID() });
history.replaceState({ ...history.state, ...newVisit() }, "");

export function go(url) {
  const from = location.pathname;
  history.replaceState({ ...history.state, top: scrollY }, "");
  history.pushState({ ...newVisit(), from }, "", url);
  address.set(read());
  if (location.pathname !== from) toTop();
}

export function toTop() {
  scrollTo(0, 0);
  focus(document.querySelector("main"));
}

/** Like `useState`, but the value belongs to this step of the history. */
export function useKept(name, initial) {
  const [, setVersion] = useState(0);
  const key = `${history.state?.visit} ${name}`;
  if (!visits.has(key)) visits.set(key, initial);
  function set(value) {
    visits.set(key, value);
    setVersion((n) => n + 1);
  }
  return [visits.get(key), set];
}

/** This page's address, with some of its query changed. */
export const here = (changed) =>
  withQuery(location.pathname, { ...address.get().query, ...changed });

/** Change the query, as a step that Back undoes. */
export const choose = (changed) => go(here(changed));

/** Change the query without a new step in the history. */
export function amend(changed) {
  history.replaceState(history.state, "", here(changed));
  address.set(read());
}

/** For a link to the page above. If that is where the person came from, they get their place back. */
export function up(click) {
  if (history.state?.from !== click.currentTarget.pathname || !isPlain(click)) return;
  click.preventDefault();
  history.back();
}

const isPlain = (click) =>
  !(click.button || click.metaKey || click.ctrlKey || click.shiftKey || click.altKey);

export const sessionUrl = (id, query = {}) =>
  withQuery(`/sessions/${encodeURIComponent(id)}`, query);

const focusKey = () => `${history.state?.visit} focus`;
addEventListener("focusin", ({ target }) => {
  if (!target.matches("main")) visits.set(focusKey(), finderOf(target));
});

addEventListener("popstate", () => {
  const [top, find] = [history.state?.top, visits.get(focusKey())];
  const main = document.querySelector("main");
  if (location.pathname !== address.get().path) focus(main);
  address.set(read());
  // The page is only whole once its data has come.
  soon(() => {
    if (top) scrollTo(0, top);
    return !top || Math.abs(scrollY - top) <= 1;
  });
  soon(() => {
    if (document.activeElement === main) focus(find?.());
    return !find || document.activeElement !== main;
  });
});

/** Try on each frame, for a while, until it gives something true. */
function soon(attempt, deadline = performance.now() + RESTORE_MILLIS) {
  requestAnimationFrame(() => attempt() || performance.now() > deadline || soon(attempt, deadline));
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([data-leaves])");
  if (!link || !isPlain(event) || event.defaultPrevented) return;
  event.preventDefault();
  focus(link); // Safari does not, and Back returns to it.
  go(link.getAttribute("href"));
});
