// Controls that narrow a page. Each keeps its choice in the address.
import { useData } from "../lib/data.js";
import { baseName, lastDays, number } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose, here, toTop } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Field } from "./field.js";

const SLICES = ["project", "agent", "model", "user", "skill"];
const RANGES = [
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
  ["all", "All time"],
  ["dates", "Choose dates"],
];

export const useChoices = (concerns = onRecord) => useData("/v1/stats/choices", concerns).data;
export const projectName = (choices, path) => choices?.project_labels[path] ?? baseName(path);

/** `options` are [value, words]. A value from a bookmark is shown even if it is not among them. */
export function Select({ label, value = "", options, onChange }) {
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  return html`<select aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
    ${all.map(([known, words]) => html`<option key=${known} value=${known}>${words}</option>`)}
  </select>`;
}

export function optionsOf(choices, name) {
  const words = (value) => (name === "project" ? choices.project_labels[value] : value);
  const options = (choices?.[`${name}s`] ?? [])
    .filter(Boolean)
    .map((value) => [value, words(value)]);
  return options.sort((one, other) => one[1].localeCompare(other[1]));
}

const rangeOf = (query, usual) => query.days ?? (query.since || query.until ? "dates" : usual);

/** The API's filters, from a page's query. */
export function filtersOf(query, usual) {
  const range = rangeOf(query, usual);
  const dates =
    range === "dates"
      ? { since: query.since, until: query.until }
      : { days: Number(range) || null };
  return { ...Object.fromEntries(SLICES.map((name) => [name, query[name]])), ...dates };
}

export function Filters({ query, usual, choices, without, children }) {
  const range = rangeOf(query, usual);
  const narrow = (changed) => choose({ ...changed, offset: null });
  const offered = SLICES.filter(
    (name) => name !== without && (query[name] || optionsOf(choices, name).length),
  );
  const cleared = Object.fromEntries(
    [...SLICES, "days", "since", "until"].map((name) => [name, null]),
  );
  function clear(click) {
    click.target.parentElement.querySelector("select").focus(); // This button is about to go.
    narrow(cleared);
  }
  return html`<div class="filters">
    <${Select} label="Dates" value=${range} options=${RANGES}
      onChange=${(days) => narrow({ days, since: null, until: null })} />
    ${choices && range >= 1 && range <= 36_500 && html`<span class="muted">${lastDays(range, choices.today)}</span>`}
    ${
      range === "dates" &&
      ["since", "until"].map(
        (
          name,
        ) => html`<${Field} key=${name} type="date" aria-label=${name} min="1970-01-01" max="9999-12-31"
        value=${query[name] ?? ""} onSettled=${(date) => narrow({ days: "dates", [name]: date })} />`,
      )
    }
    ${offered.map(
      (name) => html`<${Select} key=${name} label=${name} value=${query[name]}
        options=${[["", `All ${name}s`], ...optionsOf(choices, name)]}
        onChange=${(value) => narrow({ [name]: value })} />`,
    )}
    ${
      Object.keys(cleared).some((name) => query[name]) &&
      html`<button class="quiet" onClick=${clear}>Clear</button>`
    }
    ${children && html`<span class="filters-end">${children}</span>`}
  </div>`;
}

export function Pager({ offset, size, page }) {
  if (!offset && page.next === null) return null;
  const step = (to, words) =>
    html`<a class="button" href=${here({ offset: to || null })} onClick=${() => requestAnimationFrame(toTop)}>${words}</a>`;
  const of = page.total === undefined ? "" : ` of ${number(page.total)}`;
  return html`<nav class="pager" aria-label="More results">
    <span class="muted">${number(offset + 1)}–${number(offset + page.items.length)}${of}</span>
    ${offset > 0 && step(Math.max(0, offset - size), "Previous")} ${page.next !== null && step(page.next, "Next")}
  </nav>`;
}
