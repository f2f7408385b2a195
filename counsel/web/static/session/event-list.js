// Only the rows in view exist, so that a session of any length scrolls smoothly.
import { second, timesIn } from "../lib/format.js";
import { html, reveal, useLayoutEffect, useRef, useSize, useState } from "../lib/ui.js";
import { Tag } from "./tags.js";
import { speaker, wentWrong } from "./words.js";

const ROW = 32; // pixels, as in events.css
const SPARE_ROWS = 12;

export function EventList({
  pages,
  chosen,
  choose,
  step,
  fromEnd,
  onLeave,
  isCited,
  session,
  subagents,
}) {
  const [ref, { height }] = useSize();
  const [topRow, setTopRow] = useState(0);
  // `isReturning` holds a list at its end while the event that was chosen there is found again.
  const view = useRef({ atEnd: fromEnd, isReturning: fromEnd && isCited }).current;
  const place = chosen?.place ?? null;
  const total = pages.total ?? 0;
  const rows = Math.ceil(height / ROW);
  const first = Math.max(0, topRow - SPARE_ROWS);
  const last = Math.min(total, topRow + rows + SPARE_ROWS);
  view.onLeave = onLeave;

  function scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = ref.current;
    view.atEnd = scrollHeight - scrollTop - clientHeight < ROW / 2;
    setTopRow(Math.floor(scrollTop / ROW));
  }

  useLayoutEffect(() => {
    // A link to an event leads on to the keys that move from it.
    if (isCited && document.activeElement.matches("main, body"))
      ref.current.focus({ preventScroll: true });
    return () => view.onLeave(view.atEnd);
  }, []);
  useLayoutEffect(() => pages.want(first, last), [pages, first, last]);
  // New events move a list that was at its end. Any other stays on the rows that it shows.
  useLayoutEffect(() => {
    const shift = view.top && pages.pushedBy(view.top.id, view.top.place);
    if (view.atEnd && total !== view.total) ref.current.scrollTop = total * ROW;
    else if (shift && !view.atEnd) ref.current.scrollTop += shift * ROW;
    const top = Math.floor(ref.current.scrollTop / ROW);
    Object.assign(view, { total, top: pages.at(top) && { id: pages.at(top).id, place: top } });
  });
  useLayoutEffect(() => {
    if (place === null || !total) return;
    if (view.isReturning) {
      view.isReturning = false;
      return;
    }
    const list = ref.current;
    const [lowest, highest] = [(place + 1) * ROW - list.clientHeight, place * ROW];
    const nearest = Math.max(lowest, Math.min(highest, list.scrollTop));
    list.scrollTop =
      Math.abs(nearest - list.scrollTop) > 2 * ROW ? (lowest + highest) / 2 : nearest;
    view.top = null;
    scrolled();
  }, [chosen?.turn, total > 0]);

  function move(event) {
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: rows,
      PageUp: -rows,
      End: total,
      Home: -total,
    };
    if (
      !Object.hasOwn(steps, event.key) ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !total
    )
      return;
    event.preventDefault();
    step((from) => Math.max(0, Math.min(total - 1, (from ?? topRow - 1) + steps[event.key])));
  }

  function press(n) {
    choose(n, pages.at(n));
    reveal(".event > header", "center");
  }

  const places = Array.from({ length: Math.max(0, last - first) }, (_, n) => first + n);
  const time = timesIn(session, second);
  return html`<div class="event-list" ref=${ref} tabindex="0" role="listbox" aria-label="Events"
    aria-activedescendant=${places.includes(place) ? `event-${place}` : null} onScroll=${scrolled} onKeyDown=${move}>
    ${pages.total === 0 && html`<p class="loading">There are no such events in this session.</p>`}
    <div role="none" style=${{ height: `${total * ROW}px`, paddingTop: `${first * ROW}px` }}>
      ${places.map((n) => {
        const event = pages.at(n);
        const isChosen = chosen?.event ? event?.id === chosen.event.id : n === place;
        return html`<div key=${n} id="event-${n}" role="option" aria-selected=${isChosen} aria-posinset=${n + 1}
          aria-setsize=${total} class="event-row kind-${event?.kind}" onClick=${() => press(n)}>
          ${event && cells(event, time, session.project, subagents)}
        </div>`;
      })}
    </div>
  </div>`;
}

const cells = (event, time, root, subagents) => html`
  <time>${time(event.at)}</time>
  ${event.actor && html`<${Tag} subagent=${subagents.get(event.actor)} />`}
  <b title=${speaker(event)}>${speaker(event).replace(/^mcp__.+?__/, "")}</b>
  ${
    event.path
      ? html`<span class="path"><bdi>${root ? event.path.replace(`${root}/`, "") : event.path}</bdi></span>`
      : html`<span>${event.text.slice(0, 300)}</span>`
  }
  ${wentWrong(event) && html`<em>${event.outcome}</em>`}
`;
