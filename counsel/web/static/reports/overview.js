// Sessions, cost and friction over time, and where they come from.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { compact, cost, count, duration, number, percent } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose, here } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { Filters, filtersOf, projectName, Select, useChoices } from "../parts/choosing.js";
import { Loaded } from "../parts/states.js";
import { FIGURES, Heading, Prose, Terms, Tiles } from "../parts/text.js";
import { NoMatch } from "./no-match.js";
import { failed, Ranking } from "./ranking.js";
import { ReportTabs } from "./tabs.js";
import { Trends } from "./trends.js";

const USUAL_DAYS = "30";
const PERIODS = ["day", "week", "month"].map((period) => [period, `By ${period}`]);
const FIRST_FEW = 8;
const EVERY_ROW = 1_000_000;
const reportPath = (asked, top) => withQuery("/v1/stats/overview", { ...asked, top });

export function Overview({ query }) {
  useTitle("Overview");
  const choices = useChoices();
  const filters = filtersOf(query, USUAL_DAYS);
  const period = query.period ?? (["365", "all"].includes(query.days) ? "week" : "day");
  const asked = { ...filters, period };
  const report = useData(reportPath(asked, FIRST_FEW), onRecord);
  return html`
    <${Heading} title="Overview" about="What your agents did, and what it would cost at API prices.">
      <a class="button" href=${withQuery("/sessions", filters)}>These sessions</a>
    <//>
    <${ReportTabs} />
    <${Filters} query=${query} usual=${USUAL_DAYS} choices=${choices}>
      <${Select} label="Period" value=${period} options=${PERIODS} onChange=${(to) => choose({ period: to })} />
    <//>
    <${Loaded} from=${report}>${(data) =>
      data.totals.sessions
        ? html`<${Report} data=${data} asked=${asked} choices=${choices} />`
        : html`<${NoMatch} choices=${choices} />`}
    <//>
  `;
}

function Report({ data, asked, choices }) {
  const { totals } = data;
  const unpriced = totals.unpriced_models.join(", ");
  const tiles = [
    ["Sessions", number(totals.sessions), count(totals.prompts, "prompt")],
    [
      "Cost",
      cost(totals),
      unpriced ? `no price for ${unpriced}` : count(totals.requests, "request"),
    ],
    [
      "Tokens",
      compact(totals.tokens),
      `${percent(totals.cache_read / (totals.tokens || 1))} read from cache`,
    ],
    [
      "Active time",
      duration(totals.active_seconds),
      `${count(totals.calls, "call")}, ${number(totals.failures)} failed`,
    ],
    [
      "Friction",
      number(data.friction),
      `${((100 * data.friction) / (totals.calls || 1)).toFixed(1)} in 100 calls`,
    ],
  ];
  const withRest = (name, rowOf, figuresOf) => {
    const [rows, rest] = [data[name].map(rowOf), data.rest[name]];
    if (!rest) return rows;
    const more = (drawn) =>
      html`<${Rest} asked=${asked} name=${name} drawn=${(row) => drawn(rowOf(row))} />`;
    const label = `${number(rest.rows)} more`;
    return [...rows, { label, isRest: true, figures: figuresOf(rest), more }];
  };
  const byCost = (name, filter) =>
    withRest(
      name,
      (row) => ({
        label: (filter === "project" && projectName(choices, row.key)) || row.label,
        size: data[name][0].cost_usd ? (row.cost_usd ?? 0) : row.sessions,
        figures: [count(row.sessions, "session"), cost(row)],
        href: filter && row.key && here({ [filter]: row.key }),
      }),
      (rest) => ["", cost(rest)],
    );
  const byUse = (name, filter) =>
    withRest(
      name,
      (row) => ({
        label: row.label,
        size: row.uses,
        figures: [filter ? count(row.sessions, "session") : failed(row), count(row.uses, "use")],
        href: filter && here({ [filter]: row.key }),
      }),
      (rest) => [filter ? "" : failed(rest), count(rest.uses, "use")],
    );
  const friction = data.friction_kinds.map((kind) => ({
    label: kind.label,
    size: kind.occurrences,
    figures: [count(kind.sessions, "session"), count(kind.occurrences, "time")],
  }));
  return html`
    <${Tiles} items=${tiles} />
    <${Terms} items=${FIGURES} />
    <${Trends} series=${data.series} period=${data.period} />
    ${data.findings.map((finding) => html`<p class="notice"><${Prose} text=${finding.text} /></p>`)}
    <div class="rankings">
      <${Ranking} title="Projects" rows=${byCost("projects", "project")} />
      <${Ranking} title="Tools" rows=${byUse("tools")} none="No tool was called." />
      <${Ranking} title="Models" rows=${byCost("models", "model")} none="No usage was logged." />
      <${Ranking} title="Friction" rows=${friction} none="None was detected." />
      <${Ranking} title="Agents" rows=${byCost("agents", "agent")} />
      <${Ranking} title="Users" rows=${byCost("users", "user")} />
      <${Ranking} title="Topics" rows=${byCost("topics")} none="\`counsel sweep\` gives each session a topic." />
      <${Ranking} title="Skills" rows=${byUse("skills", "skill")} none="No skill was used." />
    </div>
  `;
}

/** The rows of a ranking that come after its first few. They are fetched only when it is opened. */
function Rest({ asked, name, drawn }) {
  const { data, error } = useData(reportPath(asked, EVERY_ROW), onRecord);
  return data
    ? data[name].slice(FIRST_FEW).map(drawn)
    : html`<li class="muted" role="status">${error?.message ?? "Loading…"}</li>`;
}
