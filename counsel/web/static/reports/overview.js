// Sessions, cost and friction over time, and where they come from.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { capital, compact, cost, count, duration, number, percent, spaced } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose, here } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { Filters, filtersOf, projectName, Select, useChoices } from "../parts/choosing.js";
import { Loaded } from "../parts/states.js";
import { Heading, Prose, Tiles } from "../parts/text.js";
import { NoMatch } from "./no-match.js";
import { failed, Ranking } from "./ranking.js";
import { ReportTabs } from "./tabs.js";
import { Trends } from "./trends.js";

const USUAL_DAYS = "30";
const PERIODS = ["day", "week", "month"].map((period) => [period, `By ${period}`]);

export function Overview({ query }) {
  useTitle("Overview");
  const choices = useChoices();
  const filters = filtersOf(query, USUAL_DAYS);
  const period = query.period ?? (["365", "all"].includes(query.days) ? "week" : "day");
  const report = useData(withQuery("/v1/stats/overview", { ...filters, period, top: 8 }), onRecord);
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
        ? html`<${Report} data=${data} choices=${choices} />`
        : html`<${NoMatch} choices=${choices} />`}
    <//>
  `;
}

function Report({ data, choices }) {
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
  const withRest = (name, rows, drawn) => {
    const rest = data.rest[name];
    return rest
      ? [...rows, { label: `${number(rest.rows)} more`, isRest: true, ...drawn(rest) }]
      : rows;
  };
  const byCost = (name, filter) =>
    withRest(
      name,
      data[name].map((row) => ({
        label: (filter === "project" && projectName(choices, row.key)) || row.label,
        size: data[name][0].cost_usd ? (row.cost_usd ?? 0) : row.sessions,
        figures: [count(row.sessions, "session"), cost(row)],
        href: filter && row.key && here({ [filter]: row.key }),
      })),
      (rest) => ({ figures: ["", cost(rest)] }),
    );
  const byUse = (name, filter) =>
    withRest(
      name,
      data[name].map((row) => ({
        label: row.label,
        size: row.uses,
        figures: [filter ? count(row.sessions, "session") : failed(row), count(row.uses, "use")],
        href: filter && here({ [filter]: row.key }),
      })),
      (rest) => ({ figures: [filter ? "" : failed(rest), count(rest.uses, "use")] }),
    );
  const friction = data.friction_kinds.map((kind) => ({
    label: capital(spaced(kind.detector)),
    size: kind.occurrences,
    figures: [count(kind.sessions, "session"), count(kind.occurrences, "time")],
  }));
  return html`
    <${Tiles} items=${tiles} />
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
