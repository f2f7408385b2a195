// A suggestion's fix, its backtest and its dry run. Applying it is left to the terminal.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { onAdvice } from "../lib/live.js";
import { html } from "../lib/ui.js";
import { Select } from "../parts/choosing.js";
import { Diff } from "../parts/diff.js";
import { Loaded } from "../parts/states.js";
import { Badge, Copy, Prose } from "../parts/text.js";
import { Evidence } from "./evidence.js";
import { Commands } from "./standing.js";

const PROMISES = { WRITE: "would write this", RUN: "would run this", COPY: "would copy this" };

/** Its remedy did not work, so the next one is what matters. */
export const hasFailed = (item) => item.words.wants_more;

/** A summary could hide the very words that the person changed. */
export const Remedy = ({ item, full }) => html`
  <${Step} label="Fix" remedy=${item.remedy} words=${item.words.remedy} full=${full}
    isWhole=${item.words.is_reworded} />
`;

export const NextRemedy = ({ item, full }) => html`
  ${item.milder && html`<${Step} label="Not done" remedy=${item.milder} words=${item.words.milder} full=${full} />`}
  ${item.words.answer && html`<p class="notice"><${Prose} text=${item.words.answer} /></p>`}
  ${
    item.stronger &&
    (full || hasFailed(item)) &&
    html`<${Step} label="Stronger" remedy=${item.stronger} words=${item.words.stronger} full=${full} />`
  }
`;

const Step = ({ label, remedy, words, full, isWhole }) => html`
  <h4 class="label">${label} · ${words.name}</h4>
  <p class="remedy"><${Prose} text=${(!full && !isWhole && words.summary) || remedy.text} /></p>
  ${
    remedy.backtest &&
    html`<p class="backtest muted"><b>In your past sessions</b> it <${Prose} text=${remedy.backtest.summary} />.</p>`
  }
  ${full && remedy.backtest?.good_calls.length > 0 && html`<${Evidence} items=${remedy.backtest.good_calls} />`}
`;

const TRIAL_TONES = { helps: "good", hurts: "bad" };

/** A trial spends tokens, so only the terminal starts one. */
export const Trial = ({ item: { trial, words } }) =>
  trial
    ? html`<p class="standing trial">
        <${Badge} tone=${TRIAL_TONES[trial.verdict] ?? "warn"}>trial<//>${" "}
        <span class="muted"><${Prose} text=${words.trial} /></span>
      </p>`
    : words.try &&
      html`<p class="muted trial">To have your agent replay past moments with and without it, run <code>${words.try}</code>.</p>`;

export function Preview({ item, which, setWhich }) {
  const stronger = which === "stronger";
  const plan = useData(withQuery(`/v1/suggestions/${item.id}/preview`, { stronger }), onAdvice);
  const choices = [
    ["first", (item.words.milder ?? item.words.remedy).name],
    ["stronger", `Stronger: ${item.words.stronger?.name}`],
  ];
  const flag = stronger ? " --stronger" : "";
  const isDue = plan.data?.applied === false && !plan.stale;
  return html`<section class="preview">
    <header>
      <p class="muted">
        <b>Dry run.</b>${" "}
        ${isDue && html`<code>counsel do ${item.id}${flag}</code> ${PROMISES[plan.data.tier]}, after asking. `}
        This page changes no file.
      </p>
      ${item.stronger && html`<${Select} label="Remedy" value=${which} options=${choices} onChange=${setWhich} />`}
    </header>
    <${Loaded} from=${plan}>${({ tier, preview, in_words, left_out, note, applied }) => html`
      ${applied && html`<p>It is already in your files.</p>`}
      ${!applied && in_words && html`<p class="remedy"><${Prose} text=${in_words} /></p>`}
      ${!applied && preview && (tier === "WRITE" ? html`<${Diff} text=${preview} isPatch />` : html`<pre class="diff" tabindex="0"><span>${preview}</span></pre>`)}
      ${tier === "COPY" && html`<div><${Copy} text=${preview} label="Copy this text" kind="small" /></div>`}
      ${(applied ? [note] : [left_out, note]).map((said) => said && html`<p class="muted"><${Prose} text=${said} /></p>`)}
    `}<//>
    <${Commands} next=${isDue && item.words.apply ? item.words.apply + flag : ""} undo=${item.words.undo} />
  </section>`;
}
