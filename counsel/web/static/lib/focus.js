// Keeping the keyboard's place, and telling a screen reader what an action did.
import { shared } from "./ui.js";

const REPEAT_MILLIS = 50;

export const announcement = shared("");

/** It is cleared first, since the same words twice would be no change. */
export function announce(words) {
  announcement.set("");
  setTimeout(() => announcement.set(words), REPEAT_MILLIS);
}

export const focus = (element) => element?.focus({ preventScroll: true });

// When what has the focus is taken off the page, the nearest thing around it takes over.
let around = [];
addEventListener("focusin", (event) => (around = event.composedPath()));
new MutationObserver(() => {
  if (around[0]?.isConnected !== false || document.activeElement !== document.body) return;
  focus(around.find((each) => each.isConnected && each.hasAttribute?.("tabindex")));
}).observe(document.body, { childList: true, subtree: true });

/** A function that finds this control again, on a page that has been drawn afresh. */
export function finderOf(element) {
  const nameOf = (each) => each.getAttribute("href") ?? each.ariaLabel ?? each.textContent;
  const [tag, name] = [element.localName, nameOf(element)];
  const alike = () => [...document.getElementsByTagName(tag)].filter((e) => nameOf(e) === name);
  const place = alike().indexOf(element);
  return () => alike()[place];
}
