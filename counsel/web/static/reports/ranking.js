import { number } from "../lib/format.js";
import { useKept } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Prose } from "../parts/text.js";

export const failed = ({ failures }) => (failures ? `${number(failures)} failed` : "");

/**
 * `rows` are {label, size, figures, href}. Each has a bar, to the scale of the largest, except
 * for a last one that `isRest`, which adds up those that were left out. Its `more` is given a
 * function that draws a row, and draws those.
 */
export function Ranking({ title, name = title, rows, none = "" }) {
  const [isOpen, setOpen] = useKept(`ranking ${name}`, false);
  const most = Math.max(...rows.map((row) => row.size ?? 0)) || 1;
  const rest = rows.find((row) => row.isRest);
  const drawn = ({ label, size, figures, href }) => html`<li>
    <span class="ranking-name">
      <i style=${{ width: `${(size / most) * 100}%` }} />
      ${href ? html`<a href=${href}>${label}</a>` : html`<span>${label}</span>`}
    </span>
    <span class="muted">${figures[0]}</span><span>${figures[1]}</span>
  </li>`;
  return html`<section class="panel ranking" aria-label=${title}>
    <h2>${title}</h2>
    ${!rows.length && html`<p class="muted"><${Prose} text=${none} /></p>`}
    <ol>
      ${rows.filter((row) => row !== rest).map(drawn)}
      ${
        rest &&
        html`<li class="muted">
        <span class="ranking-name">
          ${
            rest.more
              ? html`<button class="quiet small" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>${rest.label}</button>`
              : rest.label
          }
        </span>
        <span>${rest.figures[0]}</span><span>${rest.figures[1]}</span>
      </li>`
      }
      ${isOpen && rest?.more?.(drawn)}
    </ol>
  </section>`;
}
