// All that is recorded of one event.
import { useData } from "../lib/data.js";
import { day, duration, second } from "../lib/format.js";
import { onEvents } from "../lib/live.js";
import { html, useState } from "../lib/ui.js";
import { Diff } from "../parts/diff.js";
import { Badge, Copy, Facts } from "../parts/text.js";
import { marking, useMarks } from "./marks.js";
import { Tag } from "./tags.js";
import { fieldOf, Whole } from "./whole.js";
import { remarksOn, speaker, wentWrong } from "./words.js";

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
  const part = (field, heading, drawn = (text) => html`<pre>${marked(text)}</pre>`) =>
    event[field] && html`<${Whole} ...${fieldOf(event, field)} heading=${heading}>${drawn}<//>`;
  const tone = wentWrong(event) ? "bad" : event.outcome === "ok" && !event.error ? "good" : "";
  const hasError = event.outcome === "failed" && event.kind !== "hook";
  const output = command?.output ?? event.output;
  const isCut = command && !whole && output.length > FIRST_CHARACTERS;
  // An edit's input is only the start of its new text, which a search can still have matched.
  const hasInput = !event.diff || Boolean(mark) || event.tool === "Bash";
  const started = [...subagents.values()].find((one) => one.call === event.id);
  return html`<aside class="panel event" aria-label="Event" tabindex="0" ref=${ref}>
    <header>
      <h2>${speaker(event)}</h2>
      ${event.outcome && html`<${Badge} tone=${tone}>${event.outcome}<//>`}
      <${Copy} text=${JSON.stringify(event, null, 2)} label="Copy JSON" kind="small" />
    </header>
    <${Facts} items=${[
      `${day(event.at)}, ${second(event.at)}`,
      isCall && event.action,
      event.millis >= 50 && duration(event.millis / 1000),
      event.exit_code !== null && `exit ${event.exit_code}`,
    ]} />
    ${remarksOn(event).length > 0 && html`<p class="remarks">${remarksOn(event).join(" ")}</p>`}
    ${event.actor && html`<${Whose} label="By" subagent=${subagents.get(event.actor) ?? { id: event.actor }} url=${url} hasCall />`}
    ${started && html`<${Whose} label="Started" subagent=${started} url=${url} />`}
    ${block("File", event.path + (event.path && event.span && `:${event.span}`))}
    ${part("diff", wentWrong(event) ? "Lines that it tried to change" : "Changed lines", (text) => html`<${Diff} text=${text} shown=${marked} />`)}
    ${event.action === "write" && event.path && !event.diff && html`<${NoLines} />`}
    ${
      isCall
        ? hasInput && part("text", event.tool === "Bash" ? "Command" : "Input")
        : part("text", "", (text) => html`<p class="words">${marked(text)}</p>`)
    }
    ${hasError && event.error !== output && block("Error", event.error, "bad")}
    ${block("Summary", command?.model_summary || command?.summary)}
    ${command ? block("Output", isCut ? output.slice(0, FIRST_CHARACTERS) : output) : part("output", "Output")}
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
