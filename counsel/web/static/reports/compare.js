// Two periods or two models side by side, with what chance alone could explain.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count, day, dollars } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { optionsOf, Select, useChoices } from "../parts/choosing.js";
import { Empty, Loaded } from "../parts/states.js";
import { Badge, Facts, Heading, Terms } from "../parts/text.js";
import { ReportTabs } from "./tabs.js";

const PERIODS = [
  ["", "Last 7 days"],
  ["last-week this-week", "This week"],
  ["last-month this-month", "This month"],
];
const MEASURES = {
  failed_calls: "Failed calls",
  interrupts: "Interrupts",
  corrections: "Corrections",
  cost_per_prompt: "Cost a prompt",
};
const TONES = { higher: "bad", lower: "good" };
const TERMS = [
  ["Failed calls", "The share of tool calls that failed."],
  ["Interrupts", "How often you stopped the agent, as a share of your prompts."],
  ["Corrections", "How often you refused a call and then typed something, likewise."],
  ["Cost a prompt", "What a prompt's work would cost at API prices."],
  ["Brackets", "A 95% interval: the range that chance alone could explain."],
  ["too little data", "Each side needs 5 sessions, and 30 prompts or calls."],
  ["Models", "Only those that led a session are offered. One that only ran subagents is not."],
];
// A day, a month, a range of days, or a name such as this-week.
const PERIOD = /^\d{4}-\d\d|^(this|last)-(week|month)$|^(today|yesterday)$/;

export function Compare({ query }) {
  useTitle("Compare");
  const choices = useChoices();
  const { first, second, project } = query;
  const isByModel = Boolean(first) && !PERIOD.test(first);
  const offered = useData(withQuery("/v1/stats/compare/models", { project }), onRecord);
  const models = offered.data ?? [];
  const problem = isByModel && offered.data && !offered.stale && problemWith(models, query);
  const canAsk = !isByModel || (!offered.stale && !problem);
  const asked = withQuery("/v1/stats/compare", { first, second, project });
  const found = useData(canAsk && asked, onRecord);
  function by(kind) {
    const [one, other] = kind === "models" ? models : kind.split(" ");
    choose({ first: one, second: other });
  }
  const kinds = isByModel || models.length > 1 ? [...PERIODS, ["models", "Two models"]] : PERIODS;
  // Choosing the other side's model makes the two change places.
  const side = (name, other) => html`<${Select} label="${name} model" value=${query[name]}
    options=${models.map((model) => [model, model])}
    onChange=${(model) => choose({ [name]: model, ...(model === query[other] && { [other]: query[name] }) })} />`;
  return html`
    <${Heading} title="Compare" about="A period against the one before it, or one model against another." />
    <${ReportTabs} />
    <div class="filters">
      <${Select} label="Compare" value=${isByModel ? "models" : [first, second].join(" ").trim()} options=${kinds} onChange=${by} />
      ${isByModel && [side("first", "second"), side("second", "first")]}
      <${Select} label="project" value=${project} options=${[["", "All projects"], ...optionsOf(choices, "project")]}
        onChange=${(to) => choose({ project: to })} />
    </div>
    ${
      problem
        ? html`<${Empty} title=${problem[0]}><p>${problem[1]}</p><//>`
        : found.error?.status === 422 && !found.stale && !offered.error
          ? html`<${Empty} title="These cannot be compared"><p>Choose two periods or two models above.</p><//>`
          : html`<${Loaded} from=${offered.error ? offered : found.stale && found.error ? {} : found}>
            ${(data) => html`<${Comparison} ...${data} />`}
          <//>`
    }
  `;
}

/** Why two models cannot be compared, and what to do. */
function problemWith(models, { first, second, project }) {
  const where = project ? " in this project" : "";
  if (models.length < 2) {
    const only = models.length ? `Only ${models[0]} has` : "No model has";
    return [`${only} led a session${where}`, `Compare two periods${project ? ", or choose another project" : ""}.`];
  }
  if (!second || first === second) return ["It takes two models", "Choose a second one above."];
  const absent = [first, second].find((model) => !models.includes(model));
  return absent && [`${absent} led no session${where}`, "Choose another model above."];
}

function Comparison({ by, first, second, measures }) {
  const name = (side) =>
    by === "model"
      ? side.models.join(", ")
      : side.label
          .split("..")
          .map((date) => day(`${date}T12:00`))
          .join(" to ");
  const head = (side) => html`<th>
    <b>${name(side)}</b>
    <${Facts} items=${[count(side.sessions, "session"), count(side.prompts, "prompt"), count(side.calls, "call")]} />
  </th>`;
  if (!first.sessions && !second.sessions) {
    return html`<${Empty} title="No session in either period">
      <p>They are ${name(first)}, and ${name(second)}. Choose others above.</p>
    <//>`;
  }
  return html`
    <div class="panel table" tabindex="0"><table class="wrapping comparison">
      <thead><tr><td />${head(first)}${head(second)}</tr></thead>
      <tbody>${measures.map(
        (measure) => html`<tr>
          <td>${MEASURES[measure.name]}</td>
          <td>${figure(measure.name, measure.first)}</td>
          <td>${figure(measure.name, measure.second)} <${Badge} tone=${TONES[measure.verdict]}>${measure.verdict}<//></td>
        </tr>`,
      )}</tbody>
    </table></div>
    <p class="muted">The work differed too, so a difference does not show its cause.</p>
    <${Terms} items=${TERMS} />
  `;
}

function figure(name, { value, low, high }) {
  if (value === null) return "–";
  const shown = name === "cost_per_prompt" ? dollars : (share) => `${(share * 100).toFixed(1)}%`;
  return html`<b>${shown(value)}</b> ${low !== null && html`<span class="muted">(${shown(low)} to ${shown(high)})</span>`}`;
}
