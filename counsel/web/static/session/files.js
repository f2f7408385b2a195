// The files that a session touched: those that it changed, all of them as a map, and one's detail.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { baseName, count, number, timesIn } from "../lib/format.js";
import { onFigures } from "../lib/live.js";
import { amend, useKept } from "../lib/router.js";
import { html, reveal } from "../lib/ui.js";
import { Diff } from "../parts/diff.js";
import { Empty, Loaded } from "../parts/states.js";
import { Badge, Facts } from "../parts/text.js";
import { eventsPath } from "./event-pages.js";
import { Treemap } from "./treemap.js";
import { fieldOf, Whole } from "./whole.js";
import { FILE_LABELS, wentWrong } from "./words.js";

const PAGE = 100;
const TONES = {
  verified: "good",
  modified: "warn",
  "modified-without-reading": "bad",
  "rechecked-after-failure": "bad",
};

export function Files({ session, query, url }) {
  if (!session.files.length) return html`<${Empty} title="No file was read or changed" />`;
  const file = session.files.find(({ path }) => path === query.file) ?? session.files[0];
  const changed = session.files.filter(({ writes }) => writes);
  const choose = (path) => amend({ file: path });
  const press = (click) =>
    click.detail > 0 && click.target.closest("button") && reveal(".file", "start");
  return html`<div class="files ${changed.length ? "with-changes" : ""}">
    ${changed.length > 0 && html`<${Changed} files=${changed} chosen=${file.path} choose=${choose} onClick=${press} />`}
    <${Treemap} files=${session.files} chosen=${file.path} choose=${choose} onClick=${press} />
    <${Detail} key=${file.path} file=${file} session=${session} url=${url} />
  </div>`;
}

const Changed = ({ files, chosen, choose, onClick }) => html`
  <section class="panel changed" aria-label="Changed files" onClick=${onClick}>
    <h2>${count(files.length, "file")} changed</h2>
    <ul>
      ${files
        .toSorted((one, other) => one.path.localeCompare(other.path))
        .map(
          ({ path, writes }) => html`<li key=${path}>
          <button aria-pressed=${path === chosen} title=${path} onClick=${() => choose(path)}>
            <b>${baseName(path)}</b><span class="muted">${count(writes, "change")}</span>
            <span class="path muted"><bdi>${path.slice(0, -baseName(path).length)}</bdi></span>
          </button>
        </li>`,
        )}
    </ul>
  </section>
`;

function Detail({ file, session, url }) {
  const neighbour = (path) => html`<li>
    <a href=${url({ file: path })} title=${path}>${path.split("/").slice(-2).join("/")}</a>
  </li>`;
  return html`<aside class="panel file" aria-label="File">
    <h2><code>${file.path}</code></h2>
    <${Facts} items=${[count(file.reads, "read"), count(file.writes, "change")]} />
    <p class="badges">${file.labels.map((label) => html`<${Badge} tone=${TONES[label]}>${FILE_LABELS[label]}<//>`)}</p>
    <h3 class="label">${file.writes ? "Reads and changes, in order" : "Reads"}</h3>
    <${Calls} path=${file.path} session=${session} url=${url} offset=${0} />
    ${
      file.worked_with.length > 0 &&
      html`<h3 class="label">Worked on with</h3>
      <ul>${file.worked_with.map(neighbour)}</ul>`
    }
  </aside>`;
}

/** A page of a file's calls, and then the next if it is asked for. */
function Calls({ path, session, url, offset }) {
  const asked = withQuery(eventsPath(session.id), { file: path, limit: PAGE, offset });
  const calls = useData(asked, onFigures(session.id));
  const [more, setMore] = useKept(asked, false);
  const time = timesIn(session);
  return html`<${Loaded} from=${calls}>${({ items, total, next }) => html`
    <ul class="evidence">
      ${items.map(
        (call) => html`<li key=${call.id}>
          <a href=${url({ event: call.id })}>
            <time>${time(call.at)}</time>
            <span>${call.path ? `${call.tool} ${call.span}` : call.text}${wentWrong(call) && ` → ${call.outcome}`}</span>
          </a>
          ${call.diff && html`<${Whole} ...${fieldOf(call, "diff")}>${(text) => html`<${Diff} text=${text} />`}<//>`}
        </li>`,
      )}
    </ul>
    ${
      next !== null &&
      (more
        ? html`<${Calls} path=${path} session=${session} url=${url} offset=${next} />`
        : html`<button class="quiet" onClick=${() => setMore(true)}>Show more (${number(total - next)})</button>`)
    }
  `}<//>`;
}
