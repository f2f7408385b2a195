// The audit of a project's setup: what to do, what is fine, and what it all costs.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count, day, dollars, number } from "../lib/format.js";
import { onAdvice } from "../lib/live.js";
import { choose } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { optionsOf, Select, useChoices } from "../parts/choosing.js";
import { Empty, Loaded, NothingRecorded } from "../parts/states.js";
import { Badge, Command, Facts, Heading, Prose, Tiles } from "../parts/text.js";
import { Evidence } from "./evidence.js";

const TONES = { harmful: "bad", dead: "bad", followed: "good", used: "good" };
const LONGEST_TEXT = 260;
const MOST_SECTIONS = 5;

export function Rules({ query }) {
  useTitle("Rules");
  const options = optionsOf(useChoices(), "project");
  const state = useData("/v1/state", (change) => change.record && !project).data;
  const project = query.project || (state && (state.project || options[0]?.[0]));
  const audit = useData(project && withQuery("/v1/rules", { project, limit: 1000 }), onAdvice);
  return html`
    <${Heading} title="Rule audit" about=${audit.data?.basis}>
      ${
        project &&
        html`<${Select} label="project" value=${project} options=${options}
        onChange=${(to) => choose({ project: to })} />`
      }
    <//>
    ${
      state && !project
        ? html`<${NothingRecorded} />`
        : html`<${Loaded} from=${audit}>${(found) => html`<${Audit} ...${found} />`}<//>`
    }
  `;
}

function Audit({ items, total, caveat, costs, is_judged }) {
  if (!items.length && !costs.length) {
    return html`<${Empty} title="Nothing to audit"><p>${caveat}</p><//>`;
  }
  const troubles = items.filter((mark) => mark.needs_attention);
  const fine = items.filter((mark) => TONES[mark.status] === "good" && !mark.removed);
  const rest = items.filter((mark) => !troubles.includes(mark) && !fine.includes(mark));
  const loaded = costs.filter((cost) => cost.is_always_loaded);
  const sum = (field) => loaded.reduce((all, cost) => all + cost[field], 0);
  const isPriced = loaded.some((cost) => cost.usd_a_month !== null);
  const tiles = [
    ["To look at", troubles.length, "harmful, broken, stale or idle"],
    ["Fine", fine.length, "followed or used"],
    ["Tokens", number(sum("tokens")), "loaded at the start, estimated"],
    ["A month", dollars(isPriced ? sum("usd_a_month") : null), "at your rate and list prices"],
  ];
  const canFix = troubles.some((mark) => mark.can_fix || mark.suggestion);
  return html`<div class="audit">
    ${caveat && html`<p class="muted">${caveat}</p>`}
    <${Tiles} items=${tiles} />
    <h2>${troubles.length ? `${count(troubles.length, "thing")} to look at` : "Found nothing that needs your attention"}</h2>
    <${Marks} marks=${troubles} />
    ${
      canFix &&
      html`<p class="muted">To go through the fixes one diff at a time, run this in the project:</p>
      <${Command} text="counsel rules --fix" />`
    }
    ${
      !is_judged &&
      html`<p class="muted">Only what code can prove is marked. To have the judge check the rest:</p>
      <${Command} text="counsel rules --judge" />`
    }
    ${fine.length > 0 && html`<h2>Followed or used</h2><${Marks} marks=${fine} />`}
    ${costs.length > 0 && html`<h2>What it costs</h2><${Costs} costs=${costs} />`}
    ${
      rest.length > 0 &&
      html`<details>
      <summary>${count(rest.length, "other line")}: not checkable, never relevant, not loaded or taken out</summary>
      <${Marks} marks=${rest} />
    </details>`
    }
    ${total > items.length && html`<p class="muted"><code>counsel rules --all</code> lists all ${number(total)}.</p>`}
  </div>`;
}

const Marks = ({ marks }) =>
  marks.length > 0 &&
  html`<ul class="rows panel rules">${marks.map((mark) => html`<${Mark} mark=${mark} />`)}</ul>`;

function Mark({ mark }) {
  const text = mark.text.length > LONGEST_TEXT ? `${mark.text.slice(0, LONGEST_TEXT)}…` : mark.text;
  const summary = mark.summary && html`<${Prose} text=${mark.summary} />`;
  const next = mark.suggestion
    ? html`<a href="/suggestions/${mark.suggestion}">See the fix</a>`
    : html`<${Prose} text=${mark.todo} />`;
  const isOpen = mark.needs_attention;
  return html`<li>
    <${Badge} tone=${TONES[mark.status] ?? (isOpen ? "warn" : "")}>${mark.status}<//>
    <div>
      <p><${Prose} text=${text || mark.place} /></p>
      <${Facts} items=${[text && mark.place, summary]} />
      ${isOpen && mark.evidence.length > 0 && html`<${Evidence} items=${mark.evidence} />`}
      ${isOpen && (mark.suggestion || mark.todo) && html`<p class="next">${next}</p>`}
    </div>
  </li>`;
}

const Costs = ({ costs }) => html`<div class="table panel"><table class="costs wrapping">
  <thead><tr><th>In every request</th><th>Tokens</th><th>A month</th><th>Growth</th></tr></thead>
  <tbody>${costs.map((cost) => [
    html`<${Cost} cost=${cost} />`,
    heaviest(cost).map((section) => html`<${Cost} cost=${section} isPart />`),
  ])}</tbody>
</table></div>`;

const heaviest = ({ sections, is_always_loaded }) =>
  sections.length > 1 && is_always_loaded
    ? sections.toSorted((a, b) => b.tokens - a.tokens).slice(0, MOST_SECTIONS)
    : [];

function Cost({ cost, isPart }) {
  const grown = cost.tokens_before === null ? 0 : cost.tokens - cost.tokens_before;
  const since = isPart || !grown ? "" : ` since ${day(`${cost.before}T12:00`)}`;
  return html`<tr class=${isPart ? "part muted" : ""}>
    <td>${cost.name}</td>
    <td>${number(cost.tokens)}</td>
    <td>${cost.is_always_loaded ? dollars(cost.usd_a_month) : "not loaded"}</td>
    <td>${grown ? `${grown > 0 ? "+" : ""}${number(grown)}${since}` : ""}</td>
  </tr>`;
}
