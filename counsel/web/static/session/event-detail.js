// All that is recorded of one event.
import { useData } from "../lib/data.js";
import { day, duration, second, spaced } from "../lib/format.js";
import { onEvents } from "../lib/live.js";
import { html, useState } from "../lib/ui.js";
import { Diff } from "../parts/diff.js";
import { Badge, Copy, Facts } from "../parts/text.js";
import { speaker, wentWrong } from "./event-list.js";
import { marking, useMarks } from "./marks.js";
import { Tag } from "./tags.js";

const FIRST_CHARACTERS = 20_000;

export const EventDetail = (given) =>
  given.event
    ? html`<${Detail} key=${given.event.id} ...${given} />`
    : html`<aside class="panel event" aria-label="Event" />`;

function Detail({ event, session, subagents, url, mark }) {
  const isCall = ["call", "shell"].includes(event.kind);
  // A recorded terminal keeps a command's whole output, and a summary of it.
  const isRunning = (change) => !event.outcome && onEvents(session.id)(change);
  const command = useData(
    session.agent === "terminal" && isCall && `/v1/commands/${event.id}`,
    isRunning,
  ).data;
  const [whole, setWhole] = useState(Boolean(mark));
  const ref = useMarks([mark, Boolean(command)]);
  const marked = marking(mark);
  const block = (title, text, kind = "") =>
    text && html`<h3 class="label">${title}</h3><pre class=${kind}>${marked(text)}</pre>`;
  const output = command?.output ?? event.output;
  const isCut = !whole && output.length > FIRST_CHARACTERS;
  // An edit's input is only the start of its new text, which a search can still have matched.
  const hasInput = !event.diff || Boolean(mark) || event.tool === "Bash";
  const started = [...subagents.values()].find((one) => one.call === event.id);
  return html`<aside class="panel event" aria-label="Event" tabindex="0" ref=${ref}>
    <header>
      <h2>${speaker(event)}</h2>
      ${event.outcome && html`<${Badge} tone=${wentWrong(event) ? "bad" : "good"}>${event.outcome}<//>`}
      ${event.marks.map((name) => html`<${Badge}>${spaced(name)}<//>`)}
      <${Copy} text=${JSON.stringify(event, null, 2)} label="Copy JSON" kind="small" />
    </header>
    <${Facts} items=${[
      `${day(event.at)}, ${second(event.at)}`,
      event.action || spaced(event.kind),
      event.millis >= 50 && duration(event.millis / 1000),
      event.exit_code !== null && `exit ${event.exit_code}`,
    ]} />
    ${event.actor && html`<${Whose} label="By" subagent=${subagents.get(event.actor) ?? { id: event.actor }} url=${url} hasCall />`}
    ${started && html`<${Whose} label="Started" subagent=${started} url=${url} />`}
    ${block("File", event.path + (event.path && event.span && `:${event.span}`))}
    ${event.diff && html`<h3 class="label">${wentWrong(event) ? "Lines that it tried to change" : "Changed lines"}</h3><${Diff} text=${event.diff} shown=${marked} />`}
    ${event.action === "write" && event.path && !event.diff && html`<${NoLines} />`}
    ${
      isCall
        ? hasInput && block(event.tool === "Bash" ? "Command" : "Input", event.text)
        : html`<p class="words">${marked(event.text)}</p>`
    }
    ${event.error !== output && block("Error", event.error, "bad")}
    ${block("Summary", command?.model_summary || command?.summary)}
    ${block("Output", isCut ? output.slice(0, FIRST_CHARACTERS) : output)}
    ${isCut && html`<button onClick=${() => setWhole(true)}>Show the whole output</button>`}
  </aside>`;
}

const NoLines = () =>
  html`<p class="words muted">No changed lines are on record. A patch that deletes a whole file lists none.</p>`;

const Whose = ({ label, subagent, url, hasCall }) =>
  html`<${Facts} items=${[
    html`${label} <${Tag} subagent=${subagent} /> ${subagent.title || subagent.id}`,
    html`<a href=${url({ subagent: subagent.id })}>Its events</a>`,
    hasCall && subagent.call && html`<a href=${url({ event: subagent.call })}>Its call</a>`,
  ]} />`;
