// One suggestion: what keeps happening, the fix, and the decision.
import { call } from "../lib/api.js";
import { useAction } from "../lib/data.js";
import { capital, day } from "../lib/format.js";
import { useKept } from "../lib/router.js";
import { html, useRef, useState } from "../lib/ui.js";
import { Failure } from "../parts/states.js";
import { Badge, Facts, Prose } from "../parts/text.js";
import { Evidence } from "./evidence.js";
import { Editor, hasFailed, NextRemedy, Preview, Remedy, Trial } from "./remedy.js";
import { Commands, Standing, Unwritten } from "./standing.js";
import { Verdict } from "./verdict.js";

const TONES = { pending: "warn", accepted: "accent", adopted: "good", lapsed: "bad" };
const DECISIONS = {
  pending: ["accept", "dismiss", "snooze"],
  snoozed: ["accept", "dismiss", "reopen"],
  expired: ["accept", "dismiss"],
  accepted: ["reopen", "dismiss"],
  lapsed: ["reopen", "dismiss"],
  adopted: ["dismiss"],
  dismissed: ["reopen"],
  withdrawn: ["reopen"],
};

export const statusOf = (item) => (item.snoozed_until ? "snoozed" : item.status);

export const Status = ({ item }) =>
  item.verdict?.relapsed
    ? html`<${Badge} tone="bad">relapsed<//>`
    : html`<${Badge} tone=${TONES[statusOf(item)]}>${statusOf(item)}<//>`;

// The buttons change with the status, so the second half of a double click is ignored.
export function Card({ item, reload, full = false }) {
  // Which remedy's dry run is open, if any: "first" or "stronger".
  const [previewed, setPreviewed] = useKept(`preview ${item.id}`, "");
  const [editing, setEditing] = useState(false);
  const editButton = useRef();
  const usual = hasFailed(item) && item.stronger ? "stronger" : "first";
  const shown =
    item.status === "dismissed" || !previewed ? "" : item.stronger ? previewed : "first";
  function stopEditing() {
    setEditing(false);
    editButton.current.focus();
  }
  const [act, { busy, error }] = useAction(async (verb, body = {}) => {
    await call(`/v1/suggestions/${item.id}/${verb}`, { method: "POST", body });
    setPreviewed(["accept", "edit"].includes(verb) ? "first" : "");
    await reload();
    if (verb === "edit") stopEditing();
  });
  const Title = full ? "h1" : "h3";
  const title = html`<${Prose} text=${item.title} />`;
  const isOpen = ["pending", "expired"].includes(item.status);
  const canAct = !["dismissed", "withdrawn"].includes(item.status);
  const isMeasured =
    item.verdict &&
    (full || item.applied || item.verdict.after.sessions > 0 || item.verdict.unread > 0);
  const facts = [
    item.words.seen,
    item.words.cost && `Cost: ${item.words.cost}`,
    !item.current && isOpen && "Quiet lately",
    item.snoozed_until && `Snoozed until ${day(item.snoozed_until)}`,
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
        ${editing && html`<${Editor} text=${item.words.editable} save=${(text) => act("edit", { text })} cancel=${stopEditing} />`}
        <${Trial} item=${item} />
        <${Standing} item=${item} />
        <${NextRemedy} item=${item} full=${full} />
        ${!shown && html`<${Unwritten} item=${item} />`}
        ${!shown && html`<${Commands} next=${isOpen && !hasFailed(item) ? "" : item.words.command} undo=${item.words.undo} />`}
        <div class="actions">
          ${DECISIONS[statusOf(item)].map(
            (
              verb,
              place,
            ) => html`<button key=${place} class=${verb === "accept" ? "primary" : ""} aria-disabled=${busy}
              onClick=${(click) => click.detail < 2 && act(verb)}>${capital(verb)}</button>`,
          )}
          ${
            canAct &&
            item.words.editable !== null &&
            html`<button key="edit" ref=${editButton} class="quiet" aria-expanded=${editing} onClick=${() => setEditing(!editing)}>Edit</button>`
          }
          ${
            item.status !== "dismissed" &&
            html`<button key="preview" class="quiet" aria-expanded=${Boolean(shown)} onClick=${() => setPreviewed(shown ? "" : usual)}>
            ${shown ? "Hide the dry run" : "Dry run"}
          </button>`
          }
        </div>
        <${Failure} error=${error} />
      </section>
    </div>
    ${shown && html`<${Preview} item=${item} which=${shown} setWhich=${setPreviewed} />`}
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
