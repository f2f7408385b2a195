// Searching the record. Each passage leads to its event.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count, moment, number } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { amend, choose, sessionUrl, useKept } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { Pager, projectName } from "../parts/choosing.js";
import { Field } from "../parts/field.js";
import { Empty, Failure, Loaded } from "../parts/states.js";
import { Facts } from "../parts/text.js";

const PAGE = 20;
const MORE_MATCHES = 200;

// Starting a search is a step that Back undoes. Each further letter is not.
export const SearchBox = ({ value }) => html`
  <${Field} type="search" aria-label="Search" aria-keyshortcuts="/" maxlength="1000" value=${value}
    placeholder="Search prompts, commands, errors or an id"
    onSettled=${(q) => (value ? amend : choose)({ q, offset: null })} />
`;

export function Results({ words, filters, offset, choices }) {
  const asked = { q: words, ...filters };
  const found = useData(withQuery("/v1/search", { ...asked, offset, limit: PAGE }), onRecord);
  const row = (hit) =>
    html`<${Hit} key=${hit.session} hit=${hit} asked=${asked} choices=${choices} />`;
  return html`<${Loaded} from=${found}>${(page) =>
    page.items.length
      ? html`
          <ul class="rows panel sessions">${page.items.map(row)}</ul>
          <${Pager} offset=${offset} size=${PAGE} page=${page} />
        `
      : html`<${Empty} title="Nothing matches"><p>Try other words, or fewer filters.</p><//>`}
  <//>`;
}

function Hit({ hit, asked, choices }) {
  const path = withQuery(`/v1/search/${encodeURIComponent(hit.session)}`, asked);
  const [pages, setPages] = useKept(path, 0);
  const best = [hit, ...hit.more];
  const left = hit.matches - (pages ? pages * MORE_MATCHES : best.length);
  const more =
    left > MORE_MATCHES || pages
      ? `Show more (${number(left)})`
      : `Show all ${number(hit.matches)}`;
  return html`<li>
    <div>
      <a class="hit-title" href=${sessionUrl(hit.session)}>${hit.title}</a>
      <${Facts} items=${[
        moment(hit.at),
        projectName(choices, hit.project),
        hit.agent,
        count(hit.matches, "match", "matches"),
        hit.missing.length > 0 && `without ${hit.missing.join(", ")}`,
      ]} />
      <ul class="evidence passages">
        ${!pages && passages(hit.session, best)}
        ${Array.from(
          { length: pages },
          (_, n) =>
            html`<${Matches} session=${hit.session} path="${path}&limit=${MORE_MATCHES}&offset=${n * MORE_MATCHES}" />`,
        )}
      </ul>
      ${
        (left > 0 || pages > 0) &&
        html`<button class="quiet small" onClick=${() => setPages(left > 0 ? pages + 1 : 0)}>
        ${left > 0 ? more : "Show only the best"}
      </button>`
      }
    </div>
  </li>`;
}

function Matches({ session, path }) {
  const { data, error } = useData(path);
  return error
    ? html`<li><${Failure} error=${error} /></li>`
    : data && passages(session, data.items);
}

const passages = (session, items) =>
  items.map((passage) => {
    const parts = partsOf(passage);
    const mark = [...new Set(parts.filter((_, place) => place % 2))].join(" ");
    return html`<li key=${passage.event}>
      <a href=${sessionUrl(session, passage.kind === "id" ? {} : { event: passage.event, mark })}>
        <time>${passage.kind === "brief" ? "task" : passage.kind}</time>
        <span>${parts.map((part, place) => (place % 2 ? html`<mark>${part}</mark>` : part))}</span>
      </a>
    </li>`;
  });

/** Its text in pieces, of which every second one is a match. */
function partsOf({ text, highlights }) {
  const letters = [...text]; // Highlights count code points.
  const cuts = [0, ...highlights.flat(), letters.length];
  return cuts.slice(1).map((end, place) => letters.slice(cuts[place], end).join(""));
}
