// One session: its heading and timeline, over the summary, the files, the subagents or the events.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { moment, titleOf } from "../lib/format.js";
import { onEvents, onFigures } from "../lib/live.js";
import { sessionUrl } from "../lib/router.js";
import { html, useRef, useTitle } from "../lib/ui.js";
import { projectName, useChoices } from "../parts/choosing.js";
import { Loaded } from "../parts/states.js";
import { Facts, Tabs } from "../parts/text.js";
import { eventsPath } from "./event-pages.js";
import { Events } from "./events.js";
import { Files } from "./files.js";
import { Subagents } from "./subagents.js";
import { Summary } from "./summary.js";
import { Timeline } from "./timeline.js";

const VIEWS = new Map([
  ["events", Events],
  ["files", Files],
  ["subagents", Subagents],
]);

export function Session({ id, query }) {
  // The address may hold only the start of the id.
  const whole = useRef(id);
  const found = useData(`/v1/sessions/${encodeURIComponent(id)}`, onFigures(whole.current));
  // A long session's figures lag behind its events, and this count should not.
  const size = useData(
    found.data && withQuery(eventsPath(id), { limit: 1 }),
    onEvents(whole.current),
  ).data?.total;
  const choices = useChoices(() => false);
  useTitle(found.data ? titleOf(found.data) : "Session");
  const view =
    query.view ?? (query.event || query.subagent ? "events" : query.file ? "files" : "summary");
  const tab = view === "live" ? "events" : view;
  const View = VIEWS.get(tab) ?? Summary;
  // Where the events were left, so that their tab leads back there.
  const left = useRef({ query: { view: "events" } }).current;
  if (tab === "events") left.query = { ...query, view };
  if (found.data) whole.current = found.data.id;
  const url = (to) => sessionUrl(id, to);
  return html`<${Loaded} from=${found}>${(session) => html`
    <header class="session-heading">
      <h1 title=${titleOf(session)}>${titleOf(session)}</h1>
      <${Facts} items=${[
        session.project &&
          html`<a href="/sessions?project=${encodeURIComponent(session.project)}"
          title=${session.project}>${projectName(choices, session.project)}</a>`,
        session.branch && `branch ${session.branch}`,
        session.agent,
        session.user,
        moment(session.started),
        html`<code>${session.short_id}</code>`,
      ]} />
    </header>
    <${Timeline} session=${session} url=${url} />
    <${Tabs} label="This session" items=${[
      [url({}), "Summary", View === Summary],
      [url({ view: "files" }), "Files", View === Files, session.files.length],
      session.subagents.length && [
        url({ view: "subagents" }),
        "Subagents",
        View === Subagents,
        session.subagents.length,
      ],
      [url(left.query), "Events", View === Events, size ?? session.counts.events],
    ].filter(Boolean)} />
    <${View} key=${session.id} session=${session} query=${query} url=${url} left=${left} />
  `}<//>`;
}
