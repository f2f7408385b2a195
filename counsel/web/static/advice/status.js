// A suggestion's status, and what each one means.
import { html } from "../lib/ui.js";
import { Badge } from "../parts/text.js";

const TONES = { pending: "warn", accepted: "accent", adopted: "good", lapsed: "bad", relapsed: "bad" };
// Only those that a newcomer could not guess.
export const MEANINGS = {
  adopted: "it has clearly happened less since the fix",
  lapsed: "it has not clearly happened less since the fix",
  relapsed: "it stopped after the fix, and has come back",
  "too early": "too few sessions have passed to tell",
  expired: "it stopped happening before you decided",
  withdrawn: "counsel no longer suggests it",
};

export const statusOf = (item) => (item.snoozed_until ? "snoozed" : item.status);

export function Status({ item }) {
  const word = item.verdict?.relapsed && item.status === "adopted" ? "relapsed" : statusOf(item);
  return html`<${Badge} tone=${TONES[word]}>${word}<//>`;
}

/** What those of `words` mean that are in `meanings`, each once. */
export function Legend({ words, meanings = MEANINGS }) {
  const known = [...new Set(words)].filter((word) => meanings[word]);
  return (
    known.length > 0 &&
    html`<p class="legend-words muted">${known.map((word) => html`<span><b>${word}:</b> ${meanings[word]}.</span> `)}</p>`
  );
}
