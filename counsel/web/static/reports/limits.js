// Plan limits: the vendor's own figures, and counsel's estimates under names that say so.
import { useAlarm, useData } from "../lib/data.js";
import { count, duration, moment, percent } from "../lib/format.js";
import { sessionUrl } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { projectName, useChoices } from "../parts/choosing.js";
import { Empty, Loaded } from "../parts/states.js";
import { Command, Facts, Heading } from "../parts/text.js";
import { Ranking } from "./ranking.js";
import { ReportTabs } from "./tabs.js";

const MOST_SHARES = 5;

export function Limits() {
  useTitle("Limits");
  const choices = useChoices();
  const found = useData("/v1/stats/limits");
  const statusLines = useData("/v1/state", () => false).data?.status_lines ?? {};
  useAlarm(found.data?.windows.map((limit) => limit.resets_at) ?? [], found.reload);
  return html`
    <${Heading} title="Limits" about="How much of your plan is used, and by what." />
    <${ReportTabs} />
    <${Loaded} from=${found}>${({ windows, hits, days, titles }) => html`
      ${!windows.length && html`<${Empty} title="No request to Claude or Codex is on record in the past week" />`}
      ${windows.map((limit) => html`<${Limit} key=${limit.agent + limit.name} limit=${limit} titles=${titles} choices=${choices} />`)}
      ${
        windows.some((limit) => limit.requests) &&
        html`<p class="muted">
        Shares are estimates. They divide the recorded requests by API cost, and leave out other devices and excluded folders.
      </p>`
      }
      ${Object.entries(statusLines).map(
        ([agent, { words, command }]) =>
          windows.some((limit) => limit.agent === agent && limit.used_percent === null) &&
          html`<p class="muted">${words}</p>${command && html`<${Command} text=${command} />`}`,
      )}
      <${Hits} hits=${hits} span="in the last ${count(days, "day")}" />
    `}<//>
  `;
}

function Limit({ limit, titles, choices }) {
  const { used_percent: used, estimated_full_at: fullAt, requests_since_report: late } = limit;
  const atReset = limit.estimated_percent_at_reset;
  const facts =
    used === null
      ? [
          "No current figure from the vendor",
          `${count(limit.requests, "request")} since ${moment(limit.since)}`,
        ]
      : [
          `Resets ${moment(limit.resets_at)}`,
          `The vendor's figure of ${moment(limit.reported_at)}`,
          late && `${count(late, "request")} since`,
          !fullAt && atReset !== null && `At this pace, ${atReset}% by the reset (estimate)`,
        ];
  const tone = fullAt || used >= 100 ? "bad" : "accent";
  return html`<section class="panel limit">
    <header><h2>${limit.agent}, ${limit.name} limit</h2>${used !== null && html`<b>${used}% used</b>`}</header>
    ${used !== null && html`<div class="gauge ${tone}"><i style=${{ width: `${Math.min(used, 100)}%` }} /></div>`}
    <${Facts} items=${facts} />
    ${fullAt && html`<p class="notice bad">At this pace it runs out at ${moment(fullAt)} (estimate).</p>`}
    ${
      limit.requests > 0 &&
      html`<div class="rankings">
      <${Ranking} title="Projects" name="${limit.agent} ${limit.name} projects" rows=${ranked(limit.projects, (path) => projectName(choices, path) || "(unknown)")} />
      <${Ranking} title="Sessions" name="${limit.agent} ${limit.name} sessions" rows=${ranked(limit.sessions, (id) => titles[id] || id, sessionUrl)} />
    </div>`
    }
  </section>`;
}

function ranked(shares, nameOf, urlOf) {
  const rows = shares.map(({ key, estimated_share: size }) => ({
    label: nameOf(key),
    size,
    figures: ["", percent(size)],
    href: urlOf?.(key),
  }));
  const [first, rest] = [rows.slice(0, MOST_SHARES), rows.slice(MOST_SHARES)];
  const beyond = (some) => Math.max(0, 1 - some.reduce((sum, row) => sum + row.size, 0));
  // The server names only the largest shares.
  const unnamed = { label: "Smaller ones", size: 0, figures: ["", percent(beyond(rows))] };
  const more = (drawn) => [...rest, ...(beyond(rows) >= 0.01 ? [unnamed] : [])].map(drawn);
  const others = { label: "Others", isRest: true, figures: ["", percent(beyond(first))], more };
  return rest.length ? [...first, others] : rows;
}

const wait = ({ at, resets_at }) =>
  resets_at ? duration(Math.max(0, Date.parse(resets_at) - Date.parse(at)) / 1000) : "unknown";

const Hits = ({ hits, span }) =>
  hits.length
    ? html`<h2>A limit was hit ${count(hits.length, "time")} ${span}</h2>
      <div class="panel table" tabindex="0"><table class="wrapping">
        <thead><tr>${["When", "Agent", "Limit", "Until the reset"].map((name) => html`<th>${name}</th>`)}</tr></thead>
        <tbody>${hits.map(
          (hit) =>
            html`<tr>${[moment(hit.at), hit.agent, hit.name ?? "not named", wait(hit)].map((cell) => html`<td>${cell}</td>`)}</tr>`,
        )}</tbody>
      </table></div>`
    : html`<p class="muted">The logs show no limit being hit ${span}.</p>`;
