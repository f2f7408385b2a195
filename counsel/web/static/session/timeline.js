// The session's phases in order, as wide as their calls, with friction marked where it happened.
import { baseName, count, moment, timesIn } from "../lib/format.js";
import { html, useMemo } from "../lib/ui.js";
import { FRICTION, Terms } from "../parts/text.js";
import { PHASES } from "./words.js";

const NAMES = Object.keys(PHASES);
const MOST_STRETCHES = 240;

/** More phases than there is room for are joined. `shares` has the calls of each kind. */
function stretchesOf(phases, calls) {
  const least = phases.length > MOST_STRETCHES ? calls / MOST_STRETCHES : 0;
  const stretches = [];
  let before = 0;
  for (const phase of phases) {
    const last = stretches.at(-1);
    const name = phase.name === "verify" && phase.failures ? "failed" : phase.name;
    if (last && last.calls < least) {
      last.shares[name] = (last.shares[name] ?? 0) + phase.calls;
      last.calls += phase.calls;
      last.failures += phase.failures;
      last.ended = phase.ended;
    } else {
      stretches.push({ ...phase, before, shares: { [name]: phase.calls } });
    }
    before += phase.calls;
  }
  return stretches;
}

/** One mark for each half percent of the width. */
function marksOf(friction, stretches, calls) {
  const marks = new Map();
  for (const item of friction) {
    const stretch = stretches.findLast(({ started }) => started <= item.at) ?? stretches[0];
    const [start, end, at] = [stretch.started, stretch.ended, item.at].map(Date.parse);
    const within = Math.max(0, Math.min(1, (at - start) / (end - start || 1)));
    const place = Math.round(((stretch.before + within * stretch.calls) / calls) * 200) / 2;
    if (!marks.has(place)) marks.set(place, item);
  }
  return [...marks];
}

const describe = (stretch, time) =>
  `${Object.keys(stretch.shares).map((name) => PHASES[name][0]).join(" and ")}, ${time(stretch.started)}: ${count(stretch.calls, "call")}` +
  (stretch.failures ? `, ${stretch.failures} failed` : "") +
  (stretch.files.length ? `\n${stretch.files.map(baseName).join(", ")}` : "");

/** The band is one stop for the Tab key, and the arrows move along it. */
function along(event) {
  const next = {
    ArrowLeft: event.target.previousElementSibling,
    ArrowRight: event.target.nextElementSibling,
  };
  next[event.key]?.focus();
}

export function Timeline({ session, url }) {
  return useMemo(() => {
    if (!session.phases.length) return null;
    const calls = session.phases.reduce((sum, phase) => sum + phase.calls, 0);
    const stretches = stretchesOf(session.phases, calls);
    const time = timesIn(session);
    const names = NAMES.filter((name) => stretches.some((stretch) => stretch.shares[name]));
    const terms = [
      ["width", "A band is as wide as its calls are many. Choose one to see them."],
      ...names.map((name) => PHASES[name]),
      ["friction", FRICTION],
    ];
    return html`<section class="timeline" aria-label="Timeline">
      <div class="timeline-marks" onKeyDown=${along}>
        ${marksOf(session.friction, stretches, calls).map(
          (
            [place, item],
            n,
          ) => html`<a href=${url({ event: item.event })} style=${{ left: `${place}%` }}
            title=${item.text} aria-label="Friction: ${item.text}" tabindex=${n ? -1 : 0} />`,
        )}
      </div>
      <div class="timeline-band" onKeyDown=${along}>
        ${stretches.map(
          (stretch, n) => html`<a href=${url({ event: stretch.first_event })}
            style=${{ flexGrow: stretch.calls }} title=${describe(stretch, time)} aria-label=${describe(stretch, time)}
            tabindex=${n ? -1 : 0}>
            ${NAMES.map(
              (name) =>
                stretch.shares[name] &&
                html`<i class="phase-${name}" style=${{ flexGrow: stretch.shares[name] }} />`,
            )}
          </a>`,
        )}
      </div>
      <div class="timeline-key">
        <time>${moment(session.started)}</time>
        <ul class="legend">
          ${names.map((name) => html`<li class="phase-${name}">${PHASES[name][0]}</li>`)}
          ${session.friction.length > 0 && html`<li class="friction">friction</li>`}
        </ul>
        <time>${moment(session.ended)}</time>
      </div>
      <${Terms} items=${terms} />
    </section>`;
  }, [session]);
}
