// The home page: what to decide, and how the fixes that were taken are doing.
import { call, withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { focus } from "../lib/focus.js";
import { count, day, lastDays } from "../lib/format.js";
import { onAdvice, pulse } from "../lib/live.js";
import { choose, useKept } from "../lib/router.js";
import { html, useEffect, useRef, useShared, useTitle } from "../lib/ui.js";
import { projectName, Select, useChoices } from "../parts/choosing.js";
import { Empty, Loaded, NothingRecorded } from "../parts/states.js";
import { Command, Prose } from "../parts/text.js";
import { Card } from "./card.js";
import { hasFailed } from "./remedy.js";
import { Results } from "./results.js";
import { isInForce } from "./standing.js";
import { Legend, Status, statusOf } from "./status.js";

const FIRST_FEW = 6;
const DAY_MILLIS = 86_400_000;
const GROUPS = { pending: "open", accepted: "taken", adopted: "taken", lapsed: "taken" };

const groupOf = (item) => GROUPS[statusOf(item)] ?? (isInForce(item) ? "taken" : undefined);

export function Home({ query }) {
  useTitle("Counsel");
  const ledger = useData("/v1/suggestions?limit=1000", onAdvice);
  const score = useData(withQuery("/v1/results", { limit: 1000, project: query.project }), onAdvice);
  const choices = useChoices(onAdvice);
  const nameOf = (project) => (project ? projectName(choices, project) : "every project");
  const isEmpty = (change) => change.record && (state?.project === null || state?.idle_since);
  const state = useData("/v1/state", (change) => onAdvice(change) || isEmpty(change)).data;
  // The heading, the results and the cards are counts of the same things.
  const reload = () => Promise.all([ledger.reload(), score.reload()]);
  const [places] = useKept("places", new Map());
  const hasLooked = Boolean(state && ledger.data);
  useEffect(() => {
    if (hasLooked) call("/v1/state/read", { method: "POST" }).catch(() => null);
  }, [hasLooked]);

  return html`<${Loaded} from=${ledger}>${({ items }) => {
    // A card stays where it first appeared, so that nothing moves under the reader.
    for (const item of items) {
      if (!places.get(item.id)?.group)
        places.set(item.id, { group: groupOf(item), order: places.size });
    }
    const shown = items.filter((item) => !query.project || item.project === query.project || item.everywhere);
    shown.sort((one, other) => places.get(one.id).order - places.get(other.id).order);
    const group = (name) => shown.filter((item) => places.get(item.id).group === name);
    return html`
      <${Greeting} items=${shown} state=${state} score=${score.data}><${Projects} items=${items} nameOf=${nameOf} chosen=${query.project} /><//>
      ${!group("open").length && !group("taken").length && state && html`<${Quiet} state=${state} />`}
      <${Cards} title="To decide" items=${group("open")} reload=${reload} />
      <${Results} results=${score.data} nameOf=${nameOf} />
      <${Cards} title="Following through" items=${group("taken")} reload=${reload} />
      <${PutAside} items=${group(undefined)} />
    `;
  }}<//>`;
}

function headline(items) {
  const pending = items.filter((item) => statusOf(item) === "pending").length;
  const isFailing = (item) => groupOf(item) === "taken" && item.fix !== "undone" && hasFailed(item);
  const failing = items.filter(isFailing).length;
  const isOwn = (item) => statusOf(item) === "pending" && item.source === "user";
  if (items.some(isOwn)) return `${count(pending, "suggestion")} to decide on`;
  if (pending) return `${count(pending, "thing keeps", "things keep")} going wrong`;
  return failing ? `${count(failing, "fix is", "fixes are")} not working` : "Nothing to decide";
}

function Greeting({ items, state, score, children }) {
  // Looking at the page marks the news as read. The face keeps it for this visit.
  const news = useRef();
  if (["proud", "stirring"].includes(state?.mood)) news.current = state;
  const face = news.current ?? state;
  const about =
    state &&
    !state.idle_since &&
    `From your last ${count(state.days, "day")} of sessions (${lastDays(state.days, state.today)}). `;
  return html`<header class="heading greeting">
    <figure class="face" title=${face?.reason}>
      ${face && html`<img src="/faces/${face.mood}.svg" alt="Mood:" /><figcaption>${face.mood}</figcaption>`}
    </figure>
    <div>
      <h1>${headline(items)}</h1>
      <p class="muted">
        ${about}${score?.total > 0 && `${score.summary} `}
        ${state?.mood === "concerned" && html`<${Prose} text=${state.reason} />`}
      </p>
    </div>
    ${children}
  </header>`;
}

function Projects({ items, nameOf, chosen }) {
  const projects = [...new Set(items.map((item) => item.project))].filter(Boolean).sort();
  if (projects.length < 2 && !chosen) return null;
  const options = [
    ["", "All projects"],
    ...projects.map((project) => [project, nameOf(project)]),
  ];
  return html`<${Select} label="project" value=${chosen} options=${options} onChange=${(project) => choose({ project })} />`;
}

function Cards({ title, items, reload }) {
  const [most, setMost] = useKept(title, FIRST_FEW);
  if (!items.length) return null;
  function showMore({ target: { parentElement: section } }) {
    setMost(most + 4 * FIRST_FEW);
    requestAnimationFrame(() => focus(section.querySelectorAll("article")[most]));
  }
  return html`<section class="cards">
    <h2 class="label">${title}</h2>
    ${items.slice(0, most).map((item) => html`<${Card} key=${item.id} item=${item} reload=${reload} />`)}
    ${
      items.length > most &&
      html`<button onClick=${showMore}>Show more (${items.length - most})</button>`
    }
  </section>`;
}

function PutAside({ items }) {
  const [open, setOpen] = useKept("put aside", false);
  if (!items.length) return null;
  return html`<details class="put-aside" open=${open} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>Put aside (${items.length})</summary>
    <ul class="rows panel">
      ${items.map(
        (item) => html`<li key=${item.id}>
          <${Status} item=${item} />
          <div>
            <a href="/suggestions/${item.id}"><${Prose} text=${item.title} /></a>
            ${item.reason && html`<p class="muted"><${Prose} text=${item.reason} /></p>`}
          </div>
        </li>`,
      )}
    </ul>
    <${Legend} words=${items.map(statusOf)} />
  </details>`;
}

function Quiet({ state }) {
  const { reviewed } = useShared(pulse);
  if (state.project === null) return html`<${NothingRecorded} />`;
  if (state.idle_since) {
    const days = Math.ceil((Date.now() - Date.parse(state.idle_since)) / DAY_MILLIS) + state.days;
    return html`<${Empty} title="No sessions in the last ${count(state.days, "day")}">
      <p>
        Advice comes from recent work, and your newest session ended on ${day(state.idle_since)}.
        ${" "}<a href="/sessions">Your sessions</a> are all still here. To review the older ones:
      </p>
      <${Command} text="counsel report --days ${days}" />
    <//>`;
  }
  if (!reviewed)
    return html`<${Empty} title="Looking for what recurs"><p>Suggestions appear here.</p><//>`;
  return html`<${Empty} title="Nothing recurs often enough to be worth your time">
    <p>counsel keeps counting failures and repeats while this server runs.</p>
    <p><${Prose} text="\`counsel sweep\` also has a model read your corrections, which finds what counting cannot." /></p>
  <//>`;
}
