// Small ways of showing text.
import { number } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";

// Code comes first, so that the stars of a glob inside it are left alone.
const MARKED = /(`[^`\n]+`|(?<!\S)\*\*[^\s*/][^*\n]*\*\*)/;

/** Words in which `backticks` mark code, and **stars** stress. */
export const Prose = ({ text }) =>
  text.split(MARKED).map((part, place) => {
    if (place % 2 === 0) return part;
    if (part.startsWith("`")) return html`<code>${part.slice(1, -1)}</code>`;
    return html`<b><${Prose} text=${part.slice(2, -2)} /></b>`;
  });

export const Badge = ({ tone = "", children }) =>
  html`<span class="badge ${tone}">${children}</span>`;

/** Short facts on one line, with dots between them. */
export const Facts = ({ items }) =>
  html`<p class="facts">${items.filter(Boolean).map((item) => html`<span>${item}</span>`)}</p>`;

export const FRICTION =
  "A moment when the work was held up: a command failed, a call was refused, or the like. A failing test is ordinary work, and does not count.";
export const FIGURES = [
  ["Cost", "What the tokens would cost at API prices. A + means that some have no known price."],
  ["Active time", "The time in which you or the agent were at work, without pauses of over 5 minutes."],
  ["Friction", FRICTION],
];

/** `items` are [term, meaning]. It opens by touch and by keyboard, as a tooltip would not. */
export const Terms = ({ items }) => html`<details class="terms">
  <summary>What these mean</summary>
  <dl>${items.map(([term, meaning]) => html`<dt>${term}</dt><dd>${meaning}</dd>`)}</dl>
</details>`;

export function Copy({ text, label = "Copy", kind = "" }) {
  const [said, setSaid] = useState("");
  async function copy() {
    setSaid(
      await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Select it to copy",
      ),
    );
    setTimeout(() => setSaid(""), 2000);
  }
  return html`<button class=${kind} onClick=${copy} aria-live="polite">${said || label}</button>`;
}

export const Command = ({ text }) =>
  html`<div class="command"><code>${text}</code><${Copy} text=${text} kind="small" /></div>`;

export const Heading = ({ title, about, children }) => html`
  <header class="heading">
    <div><h1>${title}</h1>${about && html`<p class="muted">${about}</p>`}</div>
    ${children}
  </header>
`;

/** `items` are [name, value, note]. */
export const Tiles = ({ items }) => html`
  <dl class="tiles">
    ${items.map(
      ([name, value, note]) =>
        html`<div><dt>${name}</dt><dd>${value}</dd><dd class="note">${note}</dd></div>`,
    )}
  </dl>
`;

/** `items` are [address, words, whether it is the current one, a size]. */
export const Tabs = ({ label, items }) => html`<nav class="tabs" aria-label=${label}>
  ${items.map(
    ([
      href,
      words,
      isCurrent,
      size,
    ]) => html`<a key=${words} href=${href} aria-current=${isCurrent ? "page" : null}>
      ${words} ${size !== undefined && html`<span class="muted">${number(size)}</span>`}
    </a>`,
  )}
</nav>`;
