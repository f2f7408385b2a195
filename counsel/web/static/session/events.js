// The raw events: a list to move through, beside the one that is chosen.
import { count } from "../lib/format.js";
import { choose } from "../lib/router.js";
import { html, useMemo } from "../lib/ui.js";
import { Select } from "../parts/choosing.js";
import { Failure } from "../parts/states.js";
import { EventDetail } from "./event-detail.js";
import { EventList } from "./event-list.js";
import { useEventPages } from "./event-pages.js";
import { useSelection } from "./selection.js";
import { numbered } from "./tags.js";

const SHOWN = {
  "": ["All events", []],
  talk: ["Conversation", ["prompt", "slash", "feedback", "reply", "interrupt"]],
  calls: ["Tool calls", ["call", "shell"]],
  changes: ["Changes", ["write"]],
  checks: ["Tests and checks", ["test", "check", "build"]],
  trouble: [
    "What went wrong",
    ["failed", "rejected", "denied", "blocked", "stopped", "interrupt", "api_error"],
  ],
};

export function Events({ session, query, url, left }) {
  const only = Object.hasOwn(SHOWN, query.only) ? SHOWN[query.only][1] : [];
  const pages = useEventPages(session.id, { only, subagent: query.subagent });
  const cited = Number(query.event) || 0;
  const { chosen, choose: select, step, error } = useSelection(pages, cited);
  const subagents = useMemo(() => numbered(session), [session]);
  const options = Object.entries(SHOWN).map(([name, [words]]) => [name, words]);
  const actors = [...subagents.values()].map((one) => [one.id, `↳${one.number} ${one.title}`]);
  // A list that was left at its end is there again, unless a link has led elsewhere since.
  const list = JSON.stringify([query.only, query.subagent, cited]);
  const following = (left.list === list && left.atEnd) || (query.view === "live" && !cited);
  const note = (atEnd) => Object.assign(left, { atEnd, list });
  const event = chosen ? chosen.event : pages.at(query.view === "live" ? pages.total - 1 : 0);
  return html`
    <${Failure} error=${error ?? pages.error} />
    <div class="events">
      <section class="panel">
        <header>
          <${Select} label="Show" value=${query.only} options=${options} onChange=${(to) => choose({ only: to })} />
          ${
            (actors.length > 0 || query.subagent) &&
            html`<${Select} label="Whose" value=${query.subagent} options=${[["", "Everyone"], ...actors]}
            onChange=${(subagent) => choose({ subagent })} />`
          }
          <span class="muted">${pages.total !== null && count(pages.total, "event")}</span>
        </header>
        <${EventList} key="${query.only} ${query.subagent}" pages=${pages} chosen=${chosen} choose=${select} step=${step}
          fromEnd=${following} onLeave=${note} isCited=${cited > 0} session=${session} subagents=${subagents} />
      </section>
      <${EventDetail} event=${event} session=${session} subagents=${subagents} url=${url} mark=${chosen && query.mark} />
    </div>
  `;
}
