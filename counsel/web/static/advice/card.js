// One suggestion: what keeps happening, the fix, and the decision.
import { capital, day } from "../lib/format.js";
import { useKept } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Facts, Prose } from "../parts/text.js";
import { Deciding } from "./deciding.js";
import { Evidence } from "./evidence.js";
import { hasFailed, NextRemedy, Preview, Remedy, Trial } from "./remedy.js";
import { Commands, Standing, Unwritten } from "./standing.js";
import { MEANINGS, Status } from "./status.js";
import { Verdict } from "./verdict.js";

/** The first half of a double click can put another button under the second. */
function onlyFirstClicks(click) {
  if (click.detail < 2 || !click.target.closest("button")) return;
  click.preventDefault();
  click.stopPropagation();
}

export function Card({ item, reload, full = false }) {
  // Which remedy's dry run is open, if any: "first" or "stronger".
  const [previewed, setPreviewed] = useKept(`preview ${item.id}`, "");
  const usual = hasFailed(item) && item.stronger ? "stronger" : "first";
  const shown =
    item.status === "dismissed" || !previewed ? "" : item.stronger ? previewed : "first";
  const Title = full ? "h1" : "h3";
  const title = html`<${Prose} text=${item.title} />`;
  const isOpen = ["pending", "expired"].includes(item.status);
  const isMeasured =
    item.verdict &&
    (full || item.applied || item.verdict.after.sessions > 0 || item.verdict.unread > 0);
  const facts = [
    item.words.seen || (item.source === "user" ? "Your own" : "Found in the setup's files"),
    item.words.cost && `Cost: ${item.words.cost}`,
    !item.current && isOpen && item.occurrences > 0 && "Quiet lately",
    !item.verdict && MEANINGS[item.status] && `${capital(item.status)}: ${MEANINGS[item.status]}`,
    item.snoozed_until && `Snoozed until ${day(item.snoozed_until)}`,
  ];
  return html`<article class="card panel ${item.status}" aria-label="Suggestion ${item.id}"
    tabindex="-1" onClickCapture=${onlyFirstClicks}>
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
        <${Trial} item=${item} />
        <${Standing} item=${item} />
        <${NextRemedy} item=${item} full=${full} />
        ${!shown && html`<${Unwritten} item=${item} />`}
        ${!shown && html`<${Commands} next=${isOpen && !hasFailed(item) ? "" : item.words.command} undo=${item.words.undo} />`}
        <${Deciding} item=${item} reload=${reload} onDone=${(isDue) => setPreviewed(isDue ? "first" : "")}>
          ${
            item.status !== "dismissed" &&
            html`<button class="quiet" aria-expanded=${Boolean(shown)} onClick=${() => setPreviewed(shown ? "" : usual)}>
            ${shown ? "Hide the dry run" : "Dry run"}
          </button>`
          }
        <//>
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
  ${item.cause && item.why && !item.evidence.length && html`<p class="muted"><${Prose} text=${item.why} /></p>`}
  ${item.evidence.length > 0 && html`<h4 class="label">Evidence</h4><${Evidence} items=${item.evidence.slice(0, most)} />`}
`;
