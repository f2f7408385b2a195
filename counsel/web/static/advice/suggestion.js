// One suggestion in full, with its history.
import { useData } from "../lib/data.js";
import { moment } from "../lib/format.js";
import { onAdvice } from "../lib/live.js";
import { up } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { Loaded } from "../parts/states.js";
import { Card } from "./card.js";

export function Suggestion({ id }) {
  useTitle(`Suggestion ${id}`);
  const found = useData(`/v1/suggestions/${encodeURIComponent(id)}`, onAdvice);
  return html`
    <a class="back" href="/" onClick=${up}>All suggestions</a>
    <${Loaded} from=${found}>${(item) => html`
      <${Card} item=${item} reload=${found.reload} full />
      <${History} item=${item} />
    `}<//>
  `;
}

function History({ item }) {
  return html`<section>
    <h2 class="label">History</h2>
    <ul class="rows panel history">
      ${item.timeline.map(
        ({ at, what, result, note }) =>
          html`<li><time class="muted">${moment(at)}</time><b>${what}${result && `: ${result}`}</b><span>${note}</span></li>`,
      )}
    </ul>
  </section>`;
}
