// One suggestion: what keeps happening, the fix, and the decision.
import { call } from "../lib/api.js";
import { useAction } from "../lib/data.js";
import { capital } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";
import { Failure } from "../parts/states.js";
import { Badge, Facts, Prose } from "../parts/text.js";
import { Evidence } from "./evidence.js";
import { NextStep, Preview, Remedy } from "./remedy.js";
import { Verdict } from "./verdict.js";

const TONES = { pending: "warn", accepted: "accent", adopted: "good", lapsed: "bad" };
const DECISIONS = {
  pending: ["accept", "dismiss"],
  expired: ["accept", "dismiss"],
  accepted: ["reopen", "dismiss"],
  lapsed: ["reopen", "dismiss"],
  adopted: ["dismiss"],
  dismissed: ["reopen"],
  withdrawn: ["reopen"],
};

export const Status = ({ item }) =>
  item.verdict?.relapsed
    ? html`<${Badge} tone="bad">relapsed<//>`
    : html`<${Badge} tone=${TONES[item.status]}>${item.status}<//>`;

// The buttons change with the status, so the second half of a double click is ignored.
export function Card({ item, reload, full = false }) {
  const [previewing, setPreviewing] = useState(false);
  const [decide, { busy, error }] = useAction(async (decision) => {
    await call(`/v1/suggestions/${item.id}/${decision}`, { method: "POST" });
    setPreviewing(decision === "accept");
    await reload();
  });
  const Title = full ? "h1" : "h3";
  const title = html`<${Prose} text=${item.title} />`;
  const isOpen = ["pending", "expired"].includes(item.status);
  const isMeasured = item.verdict && (full || item.applied || item.verdict.after.sessions > 0);
  const facts = [
    item.words.seen,
    item.words.cost && `Cost: ${item.words.cost}`,
    !item.current && isOpen && "Quiet lately",
  ];
  return html`<article class="card panel ${item.status}" aria-label="Suggestion ${item.id}">
    <header>
      <${Title}>${full ? title : html`<a href="/suggestions/${item.id}">${title}</a>`}<//>
      <span class="card-tags"><${Status} item=${item} /><span class="muted">#${item.id}</span></span>
      <${Facts} items=${facts} />
    </header>
    <div class="card-body">
      <section>
        ${isMeasured && html`<${Verdict} item=${item} />`}
        ${(full || !isMeasured) && html`<${Trouble} item=${item} most=${full ? Infinity : 3} />`}
      </section>
      <section class="card-fix">
        <${Remedy} item=${item} full=${full} />
        ${item.words.in_force && html`<p class="muted in-force">${item.words.in_force}</p>`}
        ${item.warning && html`<p><${Badge} tone="bad">warning<//> <${Prose} text=${item.warning} /></p>`}
        ${item.reason && html`<p class="muted">${capital(item.status)}: <${Prose} text=${item.reason} /></p>`}
        ${!isOpen && html`<${NextStep} command=${item.words.command} />`}
        <div class="actions">
          ${DECISIONS[item.status].map(
            (
              decision,
              place,
            ) => html`<button key=${place} class=${decision === "accept" ? "primary" : ""}
              aria-disabled=${busy} onClick=${(click) => click.detail < 2 && decide(decision)}>${capital(decision)}</button>`,
          )}
          ${
            item.status !== "dismissed" &&
            html`<button class="quiet" aria-expanded=${previewing} onClick=${() => setPreviewing(!previewing)}>
            ${previewing ? "Hide the dry run" : "Dry run"}
          </button>`
          }
        </div>
        <${Failure} error=${error} />
      </section>
    </div>
    ${previewing && html`<${Preview} item=${item} withCommand=${isOpen} />`}
  </article>`;
}

const Trouble = ({ item, most }) => html`
  ${
    (item.cause || item.why) &&
    html`<h4 class="label">Cause</h4><p class="cause"><${Prose} text=${item.cause || item.why} /></p>`
  }
  <h4 class="label">Evidence</h4>
  <${Evidence} items=${item.evidence.slice(0, most)} />
`;
