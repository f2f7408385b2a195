// The words that a search found, marked in the event that it leads to.
import { html, useLayoutEffect, useRef } from "../lib/ui.js";

const NEAR = 60; // pixels
const MOST_COMPARED = 300;

/** A function that marks a text. `mark` has the words, with spaces between them. */
export function marking(mark) {
  const words = (mark || "").split(" ").filter(Boolean);
  if (!words.length) return (text) => text;
  const escaped = words
    .sort((one, other) => other.length - one.length)
    .map(
      (word) =>
        word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + (/[a-z]$/.test(word) ? "(?![a-z])" : ""),
    );
  const pattern = new RegExp(`(${escaped.join("|")})`);
  return (text) =>
    text.split(pattern).map((part, place) => (place % 2 ? html`<mark>${part}</mark>` : part));
}

/** A ref for an element, which is scrolled to where the most different words stand together. */
export function useMarks(changes) {
  const ref = useRef();
  useLayoutEffect(() => {
    const marks = [...ref.current.querySelectorAll("mark")].map((node) => ({
      node,
      top: node.getBoundingClientRect().top,
    }));
    const near = (mark, place) =>
      marks.slice(place, place + MOST_COMPARED).filter(({ top }) => top - mark.top < NEAR);
    const worth = marks.map(
      (mark, place) =>
        new Set(near(mark, place).map(({ node }) => node.textContent.toLowerCase())).size,
    );
    const best = marks[worth.indexOf(worth.reduce((most, each) => Math.max(most, each), 0))];
    best?.node.scrollIntoView({ block: "center" });
  }, changes);
  return ref;
}
