// What happened in a session, and what it cost.
import { compact, cost, count, duration, number, timesIn } from "../lib/format.js";
import { useKept } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Command, Prose, Tiles } from "../parts/text.js";
import { failed, Ranking } from "../reports/ranking.js";

const TOKENS = {
  input: "Input",
  output: "Output",
  cache_read: "Cache read",
  cache_write: "Cache write",
};
const USES = {
  tools: "Tools",
  skill_uses: "Skills",
  slash_commands: "Slash commands",
  mcp_tools: "MCP tools",
};
const FIRST_FEW = 8;

export function Summary({ session, url }) {
  const { totals, counts } = session;
  const tiles = [
    ["Cost", cost(totals), `${compact(totals.tokens)} tokens`],
    ["Active time", duration(totals.active_seconds), count(counts.turns, "turn")],
    ["Tool calls", number(totals.calls), `${number(totals.failures)} failed`],
    ["Files changed", number(counts.files_changed), `${number(counts.files_read)} read`],
    ["Checks passed", number(counts.checks_passed), `${number(counts.checks_failed)} failed`],
  ];
  return html`
    <section class="panel recap">
      ${session.written_recap && html`<p><${Prose} text=${session.written_recap} /></p>`}
      <p class=${session.written_recap ? "muted" : ""}><${Prose} text=${session.recap} /></p>
      ${session.resume && html`<${Command} text=${session.resume} />`}
    </section>
    <${Tiles} items=${tiles} />
    ${session.findings.map((finding) => html`<p class="notice"><${Prose} text=${finding.text} /></p>`)}
    ${session.by_model.length > 0 && html`<${Models} rows=${session.by_model} />`}
    <div class="rankings">
      <${Friction} items=${session.friction} time=${timesIn(session)} url=${url} />
      ${Object.entries(USES).map(
        ([field, title]) =>
          session[field].length > 0 &&
          html`<${Ranking} title=${title} rows=${ranked(session[field], url)} />`,
      )}
    </div>
  `;
}

function ranked(uses, url) {
  const figures = (use) => [failed(use), count(use.uses, "use")];
  const rows = uses.map((use) => ({
    label: use.name,
    size: use.uses,
    figures: figures(use),
    href: url({ event: use.first_event }),
  }));
  const rest = uses.slice(FIRST_FEW);
  const sum = (field) => rest.reduce((all, use) => all + use[field], 0);
  const others = figures({ uses: sum("uses"), failures: sum("failures") });
  const more = (drawn) => rows.slice(FIRST_FEW).map(drawn);
  const last = { label: `${rest.length} more`, isRest: true, figures: others, more };
  return rest.length ? [...rows.slice(0, FIRST_FEW), last] : rows;
}

const Models = ({ rows }) => html`<div class="panel table" tabindex="0">
  <table class="figures">
    <thead>
      <tr><th>Model</th><th>Requests</th>${Object.values(TOKENS).map((name) => html`<th>${name}</th>`)}<th>Cost</th></tr>
    </thead>
    <tbody>
      ${rows.map(
        (row) => html`<tr>
          <td>${row.label}</td>
          ${["requests", ...Object.keys(TOKENS)].map((field) => html`<td>${number(row[field])}</td>`)}
          <td><b>${cost(row)}</b></td>
        </tr>`,
      )}
    </tbody>
  </table>
</div>`;

function Friction({ items, time, url }) {
  const [most, setMost] = useKept("friction", FIRST_FEW);
  return html`<section class="panel ranking">
    <h2>Friction</h2>
    ${!items.length && html`<p class="muted">None was detected.</p>`}
    <ul class="evidence passages">
      ${items.slice(0, most).map(
        (item) => html`<li>
          <a href=${url({ event: item.event })}><time>${time(item.at)}</time><span><${Prose} text=${item.text} /></span></a>
        </li>`,
      )}
    </ul>
    ${
      items.length > most &&
      html`<button class="quiet" onClick=${() => setMost(most + 100)}>Show more (${number(items.length - most)})</button>`
    }
  </section>`;
}
