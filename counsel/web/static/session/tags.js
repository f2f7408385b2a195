// Subagents have long ids, so the page gives each a number and a colour.
import { html } from "../lib/ui.js";

const COLOURS = 5; // as in events.css

/** Each subagent by its id, with the number that stands for it on this page. */
export const numbered = (session) =>
  new Map(session.subagents.map((one, place) => [one.id, { ...one, number: place + 1 }]));

export const Tag = ({ subagent }) =>
  html`<i class="tag tag-${subagent?.number % COLOURS}" title=${subagent?.title}>↳${subagent?.number}</i>`;
