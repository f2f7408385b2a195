// The audit of a project's setup: what to do, what is fine, and what it all costs.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count, day, dollars, number } from "../lib/format.js";
import { onAdvice, onRecord } from "../lib/live.js";
import { choose, useKept } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { optionsOf, Select, useChoices } from "../parts/choosing.js";
import { Empty, Loaded, NothingRecorded } from "../parts/states.js";
import { Badge, Command, Facts, Heading, Prose, Tiles } from "../parts/text.js";
import { Evidence } from "./evidence.js";
import { Legend } from "./status.js";

const TONES = { harmful: "bad", dead: "bad", followed: "good", used: "good" };
const MEANINGS = {
  harmful: "doing as it says goes wrong",
  dead: "it cannot run, or lies where the agent does not look",
  broken: "the agent went against it",
  stale: "the project contradicts it, or lacks what it names",
  "not loaded": "no agent that you use reads it",
  conflict: "another line says otherwise",
  "to mend": "it should be corrected",
  heavy: "it is sent with every request, and is needed in few",
  unused: "no session used it",
  followed: "the agent did as it says",
  used: "a session started, opened or called it",
  "never relevant": "nothing that it is about came up",
  "not checkable": "the logs cannot show whether it is kept",
};
const FIXES = {
  applied: "Its fix is applied",
  undone: "Its fix was undone",
  missing: "Its fix is missing from disk",
  "handed over": "Its fix was handed to your agent",
  dismissed: "You dismissed its fix",
};
const LONGEST_TEXT = 260;
const MOST_SECTIONS = 5;

export function Rules({ query }) {
  useTitle("Rules");
  const options = optionsOf(useChoices(), "project");
  const state = useData("/v1/state", (change) => change.record && !project).data;
  // The project that matters most can change, and the page must not change under the reader.
  const [first] = useKept("first project", {});
  first.project ||= state && (state.project || options[0]?.[0]);
  const project = query.project || first.project;
  const audit = useData(
    project && withQuery("/v1/rules", { project, limit: 1000 }),
    (change) => onAdvice(change) || onRecord(change),
  );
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

function Audit({ items, total, caveat, costs, awaits_judge, applied }) {
  if (!items.length && !costs.length && !applied.length) {
    return html`<${Empty} title="Nothing to audit"><p>${caveat}</p><//>`;
  }
  const troubles = items.filter((mark) => mark.needs_attention);
  const fine = items.filter((mark) => TONES[mark.status] === "good" && !mark.removed);
  const mended = items.filter((mark) => mark.is_mended && !mark.removed);
  const rest = items.filter((mark) => ![troubles, fine, mended].some((some) => some.includes(mark)));
  const otherFixes = applied.filter(({ id }) => !mended.some((mark) => mark.suggestion === id));
  const loaded = costs.filter((cost) => cost.is_always_loaded);
  const sum = (field) => loaded.reduce((all, cost) => all + cost[field], 0);
  const isPriced = loaded.some((cost) => cost.usd_a_month !== null);
  const tiles = [
    ["To look at", troubles.length, "lines that need a change"],
    ["Fine", fine.length, "followed or used"],
    ["Tokens", number(sum("tokens")), "loaded at the start, estimated"],
    ["A month", dollars(isPriced ? sum("usd_a_month") : null), "at your rate and list prices"],
  ];
  const canFix = troubles.some((mark) => mark.can_fix);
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
      awaits_judge &&
      html`<p class="muted">Only what code can prove is marked. To have the judge, a model that runs through your own agent, check the rest:</p>
      <${Command} text="counsel rules --judge" />`
    }
    ${
      mended.length + otherFixes.length > 0 &&
      html`<h2>Fixes that are applied</h2><${Marks} marks=${mended} /><${Fixes} fixes=${otherFixes} />`
    }
    ${fine.length > 0 && html`<h2>Followed or used</h2><${Marks} marks=${fine} />`}
    ${costs.length > 0 && html`<h2>What it costs</h2><${Costs} costs=${costs} />`}
    ${
      rest.length > 0 &&
      html`<${Folded} name="other lines" summary="${count(rest.length, "other line")}: not checkable, never relevant, not loaded or taken out">
      <${Marks} marks=${rest} />
    <//>`
    }
    ${total > items.length && html`<p class="muted"><code>counsel rules --all</code> lists all ${number(total)}.</p>`}
  </div>`;
}

/** It stays open when Back returns to it. */
function Folded({ name, summary, children }) {
  const [open, setOpen] = useKept(name, false);
  return html`<details open=${open} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>${summary}</summary>${children}
  </details>`;
}

// Not by its line, which moves whenever one above it comes or goes.
const nameOf = (mark) => `${mark.file} ${mark.status} ${mark.text} ${mark.removed}`;

const Marks = ({ marks }) =>
  marks.length > 0 &&
  html`<${Legend} words=${marks.map((mark) => mark.status)} meanings=${MEANINGS} />
    <ul class="rows panel rules">${marks.map((mark) => html`<${Mark} key=${nameOf(mark)} mark=${mark} />`)}</ul>`;

function Mark({ mark }) {
  const text = mark.text.length > LONGEST_TEXT ? `${mark.text.slice(0, LONGEST_TEXT)}…` : mark.text;
  const summary = mark.summary && html`<${Prose} text=${mark.summary} />`;
  const isOpen = mark.needs_attention;
  const next = mark.suggestion
    ? html`<a href="/suggestions/${mark.suggestion}">${FIXES[mark.fix] ?? "See the fix"}</a>`
    : mark.todo && html`<${Prose} text=${mark.todo} />`;
  const evidence = mark.evidence.length > 0 && html`<${Evidence} items=${mark.evidence} />`;
  const tone = mark.is_mended ? "" : (TONES[mark.status] ?? (isOpen ? "warn" : ""));
  return html`<li tabindex="-1">
    <${Badge} tone=${tone}>${mark.status}<//>
    <div>
      <p><${Prose} text=${text || mark.place} /></p>
      <${Facts} items=${[text && mark.place, summary]} />
      ${isOpen ? evidence : evidence && html`<${Folded} name=${nameOf(mark)} summary="Evidence">${evidence}<//>`}
      ${(isOpen || mark.is_mended) && next && html`<p class="next">${next}</p>`}
    </div>
  </li>`;
}

const Fixes = ({ fixes }) =>
  fixes.length > 0 &&
  html`<ul class="rows panel rules">${fixes.map(
    ({ id, title, in_force }) => html`<li key=${id}>
      <${Badge} tone="good">applied<//>
      <div><a href="/suggestions/${id}"><${Prose} text=${title} /></a><${Facts} items=${[in_force]} /></div>
    </li>`,
  )}</ul>`;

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
