// Three charts on one time axis.
import { compact, cost, count, day, dollars, month } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Bars } from "../parts/bars.js";

const MOST_BARS = 400;
const SOON = 32 * 24 * 3600 * 1000;
const pad = (n) => String(n).padStart(2, "0");

/** The API leaves out periods with no activity. A chart needs them. */
function filled(series, period) {
  const known = new Map(series.map((row) => [row.key, row]));
  const noon = (key) => new Date(`${key}${period === "month" ? "-01" : ""}T12:00`);
  // A time in the future would push all the real ones off the chart.
  const last = series.findLast((row) => noon(row.key) - Date.now() < SOON) ?? series.at(-1);
  const [first, at, slots] = [noon(series[0].key), noon(last.key), []];
  while (at >= first && slots.length < MOST_BARS) {
    const key = `${at.getFullYear()}-${pad(at.getMonth() + 1)}${period === "month" ? "" : `-${pad(at.getDate())}`}`;
    slots.unshift({ label: period === "month" ? month(at) : day(at), row: known.get(key) });
    if (period === "month") at.setMonth(at.getMonth() - 1);
    else at.setDate(at.getDate() - (period === "week" ? 7 : 1));
  }
  return slots;
}

export function Trends({ series, period }) {
  if (!series.length) return null;
  const slots = filled(series, period);
  const chart = (title, field, tone, words, axis, least) => {
    const bars = slots.map(({ label, row }) => ({
      label,
      tone,
      value: row?.[field] || null,
      words: row ? words(row) : "no activity",
    }));
    return html`<div class="panel">
      <${Bars} title=${title} summary="by ${period}" bars=${bars} axis=${axis} least=${least} />
    </div>`;
  };
  const money = (amount) => (amount && amount < 1 ? dollars(amount) : `$${compact(amount)}`);
  return html`<div class="trends">
    ${chart("Sessions", "sessions", "accent", (row) => count(row.sessions, "session"), compact)}
    ${chart("Cost", "cost_usd", "good", cost, money, 0.02)}
    ${chart("Friction", "friction", "warn", (row) => count(row.friction, "time"), compact)}
  </div>`;
}
