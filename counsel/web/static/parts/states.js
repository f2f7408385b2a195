// What a page shows when it has nothing else to.
import { pulse } from "../lib/live.js";
import { html, useShared } from "../lib/ui.js";
import { Prose } from "./text.js";

export const Empty = ({ title, children }) =>
  html`<div class="empty"><h2>${title}</h2>${children}</div>`;

export const Missing = ({ title = "There is no such page" }) => html`<${Empty} title=${title}>
  <p>Try <a href="/">the suggestions</a> or <a href="/sessions">the sessions</a>.</p>
<//>`;

export const Failure = ({ error }) =>
  error &&
  html`<p class="notice bad" role="alert">
    <${Prose} text=${error.message} /> ${error.hint && html`<span class="muted"><${Prose} text=${error.hint} /></span>`}
  </p>`;

/** `children` is a function of the data that `useData` has fetched. */
export function Loaded({ from, children }) {
  if (from.error?.status === 404) return html`<${Missing} title=${from.error.message} />`;
  if (from.error) return html`<${Failure} error=${from.error} />`;
  if (!from.data) return html`<p class="loading" role="status">Loading…</p>`;
  return html`<div class="loaded" aria-busy=${from.stale}>
    <${Failure} error=${from.failure} />${children(from.data)}
  </div>`;
}

export function NothingRecorded() {
  if (useShared(pulse).reading !== null) {
    return html`<${Empty} title="Reading your logs"><p>This page fills in as it goes.</p><//>`;
  }
  return html`<${Empty} title="No sessions yet">
    <p>Work with Claude Code, Codex or Cursor, and the session appears here as it happens.</p>
    <p>
      <${Prose} text="\`counsel doctor\` shows where it looks for logs, and \`counsel open FILE\` reads a trace." />
      ${" "}Your own agent can report through <a href="/docs">the API</a>.
    </p>
  <//>`;
}
