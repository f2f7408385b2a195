// The score: one row for each fix, as `counsel results` gives it.
import { day, number, percent } from "../lib/format.js";
import { useKept } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Badge, Command, Prose } from "../parts/text.js";
import { Legend } from "./status.js";

const FIRST_FEW = 8;
const TONES = { adopted: "good", lapsed: "bad", relapsed: "bad", "too early": "accent" };
const HEADS = ["Fix", "Verdict", "Before", "After", "Rate", "Saved (estimate)", "Context"];

export function Results({ results, nameOf }) {
  const [all, setAll] = useKept("all results", false);
  const rows = results?.items ?? [];
  if (!rows.length) return null;
  const hasProjects = new Set(rows.map((row) => row.project)).size > 1;
  return html`<section class="cards" aria-label="Results" tabindex="-1">
    <h2 class="label">Results</h2>
    <div class="panel results">
      <div role="table" aria-label="Fixes">
        <div role="row">${HEADS.map((head) => html`<span role="columnheader" class="label">${head}</span>`)}</div>
        ${rows.slice(0, all ? Infinity : FIRST_FEW).map(
          (row) => html`<${Row} key=${row.id} row=${row} where=${hasProjects && nameOf(row.project)} />`,
        )}
      </div>
      <${Legend} words=${rows.map((row) => row.words.verdict)} />
      <p class="muted">
        Before and after count the sessions that were affected. Context is what a fix's words add
        to every request. ${rows.some((row) => row.saved) && results.method}
      </p>
    </div>
    ${!all && rows.length > FIRST_FEW && html`<button onClick=${() => setAll(true)}>Show all ${rows.length}</button>`}
  </section>`;
}

function Row({ row, where }) {
  const cell = (place, content) =>
    html`<div role="cell" data-head=${HEADS[place]} class=${content ? "" : "blank"}>${content || "–"}</div>`;
  const commands = row.next?.split("  or  ") ?? [];
  return html`<div role="row">
    <div role="rowheader">
      <a href="/suggestions/${row.id}"><${Prose} text=${row.title} /></a>
      <span class="muted">#${row.id} · ${row.kind}${row.trial && ` · trial: ${row.trial.verdict}`}${where && ` · ${where}`}</span>
    </div>
    ${cell(1, html`<${Badge} tone=${TONES[row.verdict]}>${row.words.verdict}<//>`)}
    ${cell(2, share(row.before))}
    ${cell(3, share(row.after))}
    ${cell(4, row.rates.some((bar) => bar.rate !== null) && html`<${Plot} row=${row} />`)}
    ${cell(5, row.words.saved)}
    ${cell(6, row.words.context)}
    ${
      (row.notes.length > 0 || commands.length > 0) &&
      html`<div role="cell" class="remarks">
        ${row.notes.map((note) => html`<p class="muted"><${Prose} text=${note} /></p>`)}
        ${commands.length > 0 && html`<div>${commands.map((text) => html`<${Command} key=${text} text=${text} />`)}</div>`}
      </div>`
    }
  </div>`;
}

const share = (period) =>
  period?.sessions > 0 &&
  html`<b>${percent(period.affected / period.sessions)}</b>
    <span class="muted">${number(period.affected)} of ${number(period.sessions)}</span>`;

function Plot({ row }) {
  const top = Math.max(...row.rates.map((bar) => bar.rate ?? 0)) || 1;
  const words = (bar) =>
    `From ${day(bar.from)}: ${bar.rate === null ? "no activity" : `${+(100 * bar.rate).toPrecision(2)}%`}`;
  const side = (isAfter, tone) => html`<span class=${tone}>
    ${row.rates
      .filter((bar) => bar.is_after === isAfter)
      .map(
        (bar) => html`<i title=${words(bar)} class=${bar.rate === null ? "idle" : ""}
          style=${{ height: `${(100 * (bar.rate ?? 0)) / top}%` }} />`,
      )}
  </span>`;
  const label = `How often it happens. The fix began on ${day(row.since)}. ${row.rates.map(words).join(". ")}`;
  return html`<span class="plot" role="img" aria-label=${label}>
    ${side(false, "plain")}${side(true, TONES[row.verdict])}
  </span>`;
}
