// The list of sessions, or the sessions that match a search.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { compact, cost, duration, moment, titleOf } from "../lib/format.js";
import { onRecord } from "../lib/live.js";
import { choose, sessionUrl } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { Filters, filtersOf, Pager, projectName, Select, useChoices } from "../parts/choosing.js";
import { Loaded } from "../parts/states.js";
import { Badge, Facts, FIGURES, Heading, Prose, Terms } from "../parts/text.js";
import { NoMatch } from "./no-match.js";
import { Results, SearchBox } from "./search.js";

const PAGE = 50;
const SORTS = [
  ["", "Newest first"],
  ["cost", "Highest cost"],
  ["tokens", "Most tokens"],
  ["time", "Longest first"],
  ["friction", "Most friction"],
];

export function Sessions({ query }) {
  useTitle("Sessions");
  const choices = useChoices();
  const [filters, offset, words] = [
    filtersOf(query, "all"),
    Number(query.offset) || 0,
    query.q?.trim(),
  ];
  return html`
    <${Heading} title="Sessions"><${SearchBox} value=${query.q ?? ""} /><//>
    <${Filters} query=${query} usual="all" choices=${choices} without=${words && "skill"}>
      ${
        !words &&
        html`<${Select} label="Order" value=${query.sort} options=${SORTS} onChange=${(sort) => choose({ sort, offset: null })} />`
      }
    <//>
    ${
      words
        ? html`<${Results} words=${words} filters=${{ ...filters, skill: null }} offset=${offset} choices=${choices} />`
        : html`<${List} asked=${{ ...filters, sort: query.sort, offset, limit: PAGE }} choices=${choices} />`
    }
  `;
}

function List({ asked, choices }) {
  const list = useData(withQuery("/v1/sessions", asked), onRecord);
  return html`<${Loaded} from=${list}>${(page) =>
    page.items.length
      ? html`
          <${Terms} items=${FIGURES} />
          <ul class="rows panel sessions">${page.items.map((item) => html`<${Row} key=${item.id} item=${item} choices=${choices} />`)}</ul>
          <${Pager} offset=${asked.offset} size=${PAGE} page=${page} />
        `
      : html`<${NoMatch} choices=${choices} />`}
  <//>`;
}

const Row = ({ item, choices }) => html`<li>
  <div>
    <a class="session-title" href=${sessionUrl(item.id)}>${titleOf(item)}</a>
    ${item.title && html`<p class="session-recap"><${Prose} text=${item.written_recap ?? item.recap} /></p>`}
    <${Facts} items=${[moment(item.ended), projectName(choices, item.project), item.agent, item.models[0], item.topic]} />
  </div>
  <div class="session-figures">
    ${item.totals.tokens > 0 && html`<b>${cost(item.totals)}</b>`}
    <${Facts} items=${[item.totals.tokens && `${compact(item.totals.tokens)} tokens`, duration(item.totals.active_seconds)]} />
    ${item.friction_count > 0 && html`<${Badge} tone="warn">friction ${item.friction_count}<//>`}
  </div>
</li>`;
