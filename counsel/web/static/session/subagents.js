// A session's subagents: what each was asked, what it cost and what it reported.
import { compact, cost, count, duration, timesIn } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Empty } from "../parts/states.js";
import { Badge, Facts, Prose } from "../parts/text.js";
import { failed } from "../reports/ranking.js";
import { numbered, Tag } from "./tags.js";
import { Whole } from "./whole.js";
import { wentWrong } from "./words.js";

export function Subagents({ session, url }) {
  if (!session.subagents.length) return html`<${Empty} title="No subagent was started" />`;
  const time = timesIn(session);
  return html`<ul class="rows panel subagents">
    ${[...numbered(session).values()].map(
      (one) => html`<li key=${one.id}>
        <${Tag} subagent=${one} />
        <div>
          <header>
            <h2>${one.title || one.id}</h2>
            ${wentWrong(one) && html`<${Badge} tone="bad">${one.outcome}<//>`}
            ${one.totals.tokens > 0 && html`<b>${cost(one.totals)}</b>`}
          </header>
          <${Facts} items=${[
            time(one.started),
            one.tasks.length > 1 && count(one.tasks.length, "task"),
            one.is_background && "in the background",
            ...one.models,
            one.events ? count(one.totals.calls, "call") : "its own log is not on record",
            failed(one.totals),
            one.totals.tokens && `${compact(one.totals.tokens)} tokens`,
            one.totals.active_seconds && duration(one.totals.active_seconds),
            one.call && html`<a href=${url({ event: one.call })}>Its call</a>`,
            one.events && html`<a href=${url({ subagent: one.id })}>Its events</a>`,
          ]} />
          ${one.tasks.map(({ task, report, call, started, cut }, place) => {
            const which = one.tasks.length > 1 ? ` ${place + 1}` : "";
            const when = call ? html`<a href=${url({ event: call })}>${time(started)}</a>` : time(started);
            return html`<div class="exchange">
              <${Words} title=${html`Task${which}${which && html` · ${when}`}`} text=${task} event=${cut.task} field="text" />
              <${Words} title="Report${which}" text=${report} event=${cut.report} field=${cut.report === call ? "output" : "text"} />
            </div>`;
          })}
        </div>
      </li>`,
    )}
  </ul>`;
}

const Words = ({ title, ...part }) => html`<section>
  <${Whole} heading=${title} ...${part}>${(text) =>
    text
      ? html`<p class="words" tabindex="0"><${Prose} text=${text} /></p>`
      : html`<p class="muted">None is on record.</p>`}
  <//>
</section>`;
