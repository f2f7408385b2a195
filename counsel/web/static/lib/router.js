// The address is the state of the page, so that every view can be bookmarked.
import { withQuery } from "./api.js";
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
  history.pushState(newVisit(), "", url);
  address.set(read());
  if (location.pathname !== from) toTop();
}

export function toTop() {
  scrollTo(0, 0);
  document.querySelector("main").focus({ preventScroll: true });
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

export const sessionUrl = (id, query = {}) =>
  withQuery(`/sessions/${encodeURIComponent(id)}`, query);

addEventListener("popstate", () => {
  address.set(read());
  const [top, deadline] = [history.state?.top, performance.now() + RESTORE_MILLIS];
  // The page is only tall enough once its data has come.
  const restore = () => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) > 1 && performance.now() < deadline) requestAnimationFrame(restore);
  };
  if (top) requestAnimationFrame(restore);
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([data-leaves])");
  if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey)
    return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
