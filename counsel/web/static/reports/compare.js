// Two periods or two models side by side, with what chance alone could explain.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count, day, dollars } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { optionsOf, Select, useChoices } from "../parts/choosing.js";
import { Loaded } from "../parts/states.js";
import { Badge, Facts, Heading } from "../parts/text.js";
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

export function Compare({ query }) {
  useTitle("Compare");
  const choices = useChoices();
  const { first, second, project } = query;
  const found = useData(withQuery("/v1/stats/compare", { first, second, project }), onRecord);
  const models = optionsOf(choices, "model");
  const isByModel = models.some(([model]) => model === first);
  function by(kind) {
    const [one, other] =
      kind === "models" ? models.slice(-2).map(([model]) => model) : kind.split(" ");
    choose({ first: one, second: other });
  }
  const kinds = models.length > 1 ? [...PERIODS, ["models", "Two models"]] : PERIODS;
  const side = (
    name,
  ) => html`<${Select} label="${name} model" value=${query[name]} options=${models}
    onChange=${(model) => choose({ [name]: model })} />`;
  return html`
    <${Heading} title="Compare" about="A period against the one before it, or one model against another." />
    <${ReportTabs} />
    <div class="filters">
      <${Select} label="Compare" value=${isByModel ? "models" : [first, second].join(" ").trim()} options=${kinds} onChange=${by} />
      ${isByModel && ["first", "second"].map(side)}
      <${Select} label="project" value=${project} options=${[["", "All projects"], ...optionsOf(choices, "project")]}
        onChange=${(to) => choose({ project: to })} />
    </div>
    <${Loaded} from=${found}>${(data) => html`<${Comparison} ...${data} />`}<//>
  `;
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
    <p class="muted">
      Brackets hold 95% intervals. A correction is what you typed after refusing a call.
      Interrupts and corrections are counted for each prompt, and cost is at API prices.
      ${" "}The work differed too, so a difference does not show its cause.
    </p>
  `;
}

function figure(name, { value, low, high }) {
  if (value === null) return "–";
  const shown = name === "cost_per_prompt" ? dollars : (share) => `${(share * 100).toFixed(1)}%`;
  return html`<b>${shown(value)}</b> ${low !== null && html`<span class="muted">(${shown(low)} to ${shown(high)})</span>`}`;
}
