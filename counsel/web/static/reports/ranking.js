import { number } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Prose } from "../parts/text.js";

export const failed = ({ failures }) => (failures ? `${number(failures)} failed` : "");

/**
 * `rows` are {label, size, figures, href}. Each has a bar, to the scale of the largest,
 * except for one that `isRest`, which adds up those that were left out.
 */
export function Ranking({ title, rows, none = "" }) {
  const most = Math.max(...rows.map((row) => row.size ?? 0)) || 1;
  return html`<section class="panel ranking" aria-label=${title}>
    <h2>${title}</h2>
    ${!rows.length && html`<p class="muted"><${Prose} text=${none} /></p>`}
    <ol>
      ${rows.map(
        ({ label, size, figures, href, isRest }) => html`<li class=${isRest ? "muted" : ""}>
          <span class="ranking-name" title=${label}>
            ${!isRest && html`<i style=${{ width: `${(size / most) * 100}%` }} />`}
            ${href ? html`<a href=${href}>${label}</a>` : html`<span>${label}</span>`}
          </span>
          <span class="muted">${figures[0]}</span><span>${figures[1]}</span>
        </li>`,
      )}
    </ol>
  </section>`;
}
