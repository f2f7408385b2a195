import { html } from "../lib/ui.js";

const CHANGES = [
  [/^\+/, "added"],
  [/^-/, "removed"],
  [/^…/, "place"],
];
const PATCH = [[/^(\+\+\+ |--- |@@)/, "place"], ...CHANGES];

/** An edit's changed lines or, with `isPatch`, a unified diff. `shown` draws a line's text. */
export function Diff({ text, isPatch = false, shown = (line) => line }) {
  const kindOf = (line) => (isPatch ? PATCH : CHANGES).find(([start]) => start.test(line))?.[1];
  const lines = text.trimEnd().split("\n");
  return html`<pre class="diff" tabindex="0">${lines.map(
    (line) => html`<span class=${kindOf(line)}>${shown(line)}${"\n"}</span>`,
  )}</pre>`;
}
